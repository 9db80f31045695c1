/* What a fact or a finding is about. There is one of each, so their pointers can be compared. */
#pragma once

#include "results/model/cluster.h"

typedef enum fb_subject_kind {
    FB_SWITCH,
    FB_NODE,
    FB_PORT,
    FB_GPU,
    FB_CORE,
    FB_SOCKET, /* where a cable ends, such as "leaf1[10]" */
    FB_PATH    /* a link, or between sockets or switches a cable */
} fb_subject_kind;

typedef struct fb_subject {
    fb_subject_kind kind;
    const char *name;     /* "n1", "n1/gpu3", or for a path "n1 n2" */
    const char *own_name; /* within its node */
    const char *address;  /* on the PCI bus, or "" */
    size_t index;         /* among all subjects */
    uint32_t node;        /* the number of the node that it is, or is in; or FB_NO_NODE */
    /* A port, GPU or core is part of a node, and a node of its leaf switch, if those are known. */
    struct fb_subject *whole, **parts;
    size_t part_count;
    struct fb_subject *ends[2];     /* of a path, in the order of their names */
    bool is_slow_from[2];           /* of a cable, by those ends */
    const struct fb_subject *cable; /* of a node, if that is what is suspect */
    int lane;                       /* of a socket: the one that leaves it */
    size_t family;                  /* of a node: its kind, within which it has its peers */
    bool left_out; /* a node outside the rules' hosts, or a port outside the inventory */
} fb_subject;

static inline bool fb_is_judged(const fb_subject *subject)
{
    return !subject->left_out && !(subject->whole && subject->whole->left_out);
}

/* The end of a cable from which alone it is slow, or -1. */
static inline int fb_slow_end(const fb_subject *cable)
{
    return cable->is_slow_from[0] == cable->is_slow_from[1] ? -1 : cable->is_slow_from[1];
}

/* A zeroed one is empty. */
typedef struct fb_subjects {
    fb_map by_name;
} fb_subjects;

/* These add the subject if it is new. `whole` may be NULL. */
fb_subject *fb_subject_at(fb_subjects *all, fb_subject_kind kind, fb_subject *whole,
                          const char *name);
fb_subject *fb_path_between(fb_subjects *all, fb_subject *a, fb_subject *b);
void fb_subjects_free(fb_subjects *all);
