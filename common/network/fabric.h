/* The fabric between the ends of a sweep, and the parts of it that each path crosses. The sweep
 * plans by it, and `accept` blames by it. See docs/fabric.md. */
#pragma once

#include "network/wiring.h"

/* Each knows more than the one before. */
typedef enum fb_knowledge {
    FB_KNOWS_NOTHING,
    FB_INFERS_SWITCHES, /* from latencies */
    FB_KNOWS_SWITCHES,
    FB_KNOWS_CABLES,
    FB_KNOWS_ROUTES
} fb_knowledge;

enum { FB_NO_GROUP = -1 };
/* From here on, a bandwidth hardly depends on the length of the path. */
enum { FB_LARGE_MESSAGE = 256 << 10 };

/* The ends on one leaf switch, or below some higher ones. All that leaves it takes its uplinks. */
typedef struct fb_end_group {
    const char *name; /* NULL if it was inferred */
    int level;        /* 0 for a leaf */
    int parent;
    int device; /* a leaf's switch, or -1 */
    int *ends;
    size_t count;
    size_t built;   /* how many nodes it has, with those that are not among the ends */
    double uplinks; /* how many nodes' traffic its cables can carry; 0 if that is unknown */
} fb_end_group;

/* Parts are numbered kind by kind. Those of the first four kinds come in twos, of which the even
 * one leads outwards or upwards, so `part ^ 1` is the other direction. A switch has only its even
 * one. */
typedef enum fb_part_kind {
    FB_OWN_CABLE, /* of an end, with its adapter */
    FB_CABLE,     /* a lane between switches */
    FB_UPLINKS,   /* of a group, all together */
    FB_CROSSBAR,  /* a switch itself */
    /* Whatever cables lead from a leaf to an end, where the routes do not say. A switch forwards by
     * destination, so all ends of the leaf take the same. */
    FB_HIDDEN_ROUTE,
    FB_PART_KINDS
} fb_part_kind;

typedef struct fb_fabric {
    const fb_wiring *wiring;
    fb_knowledge knowledge;
    int ends;
    int *lanes;           /* by end: the one that leaves it, or FB_NO_LANE */
    int *leaves;          /* by end: its group, or FB_NO_GROUP */
    int *order;           /* the ends, with those of a group together */
    fb_end_group *groups; /* the leaves first */
    size_t group_count, leaf_count;
    int *levels;        /* by device: how far above the leaves, or -1 */
    int *leaf_at;       /* by device: the group of which it is the switch, or FB_NO_GROUP */
    uint8_t *distances; /* between leaves, in switches; or NULL */
    int first_part[FB_PART_KINDS + 1];
} fb_fabric;

/* Takes over `lanes`, which has one for each end, or is NULL for a fabric of which nothing is
 * known. Without `follows_routes` they are left aside, as for traffic that takes several rails at
 * once. */
void fb_fabric_open(fb_fabric *fabric, const fb_wiring *wiring, int ends, int *lanes,
                    bool follows_routes);
void fb_fabric_free(fb_fabric *fabric);

/* Calls `take` for each latency, in us, and may be asked to several times. */
typedef void fb_take_latency(void *state, int a, int b, double latency);
typedef void fb_list_latencies(const void *source, fb_take_latency *take, void *state);
/* For a fabric of which nothing is known. It stays so unless the latencies fall into clear classes.
 */
void fb_infer_switches(fb_fabric *fabric, fb_list_latencies *list, const void *source);

/* For the makers of a fabric. Ends with the same label, which lies under `range`, form a group one
 * level above their present ones. A label of -1 is none. Returns the first new group. */
size_t fb_add_groups(fb_fabric *fabric, const int *labels, size_t range, int level);
void fb_number_parts(fb_fabric *fabric);

enum { FB_UNKNOWN_LENGTH = 0, FB_SAME_SWITCH = 1, FB_LENGTHS = 8, FB_MOST_PARTS = 64 };

/* How many switches a path crosses, up to FB_LENGTHS - 1. */
int fb_path_length(const fb_fabric *fabric, int from, int to);

typedef struct fb_fabric_path {
    int parts[FB_MOST_PARTS];
    int count;
    enum { FB_EXACT, FB_BY_UPLINKS, FB_ANYWHERE } known; /* which cables it takes */
} fb_fabric_path;

void fb_find_path(const fb_fabric *fabric, int from, int to, fb_fabric_path *path);
#define FB_ALONG(part, path) \
    for (int part##_at = 0, (part); \
         part##_at < (path)->count && ((part) = (path)->parts[part##_at], true); part##_at++)

static inline fb_part_kind fb_kind_of_part(const fb_fabric *fabric, int part)
{
    fb_part_kind kind = FB_OWN_CABLE;
    while (part >= fabric->first_part[kind + 1])
        kind++;
    return kind;
}

/* The end, cable, group or switch that it is of. The switches are the leaves' groups, and then the
 * devices. */
static inline int fb_owner_of_part(const fb_fabric *fabric, int part)
{
    return (part - fabric->first_part[fb_kind_of_part(fabric, part)]) / 2;
}

static inline size_t fb_part_count(const fb_fabric *fabric)
{
    return (size_t)fabric->first_part[FB_PART_KINDS];
}

/* `names` are those of the ends. A group that was inferred goes by its first one, as "switch@n016".
 * The caller frees these. */
char *fb_group_name(const fb_fabric *fabric, int group, char *const *names);
/* "n005", "leaf1[10]", "leaf1" or "the uplinks of leaf1"; not for a hidden route. */
char *fb_part_name(const fb_fabric *fabric, int part, char *const *names);

/* Joins sets of numbers. `sets` starts as 0, 1, 2, ... */
static inline int fb_set_of(int *sets, int member)
{
    while (sets[member] != member)
        member = sets[member] = sets[sets[member]];
    return member;
}
