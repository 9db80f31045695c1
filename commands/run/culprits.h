/* Finds the nodes that make a launch fail, or slow, by trying it on groups of them. */
#pragma once

#include "base/text.h"

typedef struct fb_trials {
    void *state;
    /* One step: the groups share no node, and are tried at once. Sets each one's cost, which is
     * infinite if it failed. Returns false to end the search. */
    bool (*try_groups)(void *state, const fb_strings *groups, size_t count, double *costs);
    /* A group is slow at this many times the least cost of its like. With 0, only failures count.
     */
    double margin;
} fb_trials;

typedef struct fb_culprit {
    const char *node, *partner; /* the latter is sound, and they did badly together */
    double with, without; /* if it is slow: a group's cost with it, and with another in its place */
} fb_culprit;

/* Its names are those of the hosts. */
typedef struct fb_culprits {
    fb_culprit *items;
    size_t count;
    bool any_sound, cut_short;
} fb_culprits;

fb_culprits fb_find_culprits(const fb_trials *trials, const fb_strings *hosts);
void fb_culprits_free(fb_culprits *culprits);
