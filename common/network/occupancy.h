/* The flows of one round, and whether they share a cable. */
#pragma once

#include "network/fabric.h"

typedef struct fb_occupancy {
    const fb_fabric *fabric;
    int *flows;      /* by part, up to the hidden routes */
    int *spread;     /* the same, for flows that may take any of a group's uplinks */
    int leaving;     /* flows that may leave a switch */
    int unrouted;    /* flows whose cables are not known */
    int unaccounted; /* flows that may go anywhere */
} fb_occupancy;

fb_occupancy fb_occupancy_of(const fb_fabric *fabric);
void fb_occupancy_free(fb_occupancy *taken);
/* `change` is 1, or -1 to take the flow back. */
void fb_add_flow(fb_occupancy *taken, const fb_fabric_path *path, int change);
/* Whether the path shares nothing with the flows so far, as far as is known. */
bool fb_is_clear(const fb_occupancy *taken, const fb_fabric_path *path);

/* A pair has a flow each way, since pairs do not turn round at the same time. */
void fb_add_pair(fb_occupancy *taken, int a, int b, int change);
bool fb_pair_fits(const fb_occupancy *taken, int a, int b);
/* Whether that is certain. Without routes, flows of different leaves may still meet further on. */
bool fb_pair_is_alone(const fb_occupancy *taken, int a, int b);

static inline bool fb_is_busy(const fb_occupancy *taken, int end)
{
    return taken->flows[2 * (size_t)end] > 0;
}

/* Where a cable is on the way from a leaf's ends to another end. */
typedef struct fb_crossing {
    int leaf, to;
} fb_crossing;

enum { FB_CROSSINGS_KEPT = 32 };

/* For each lane, how many routes between the ends cross it, and a random few of those. */
typedef struct fb_crossings {
    size_t *counts;
    fb_crossing (*kept)[FB_CROSSINGS_KEPT];
    size_t unrouted; /* how many ways from a leaf to an end the tables lack */
} fb_crossings;

/* For a fabric with routes. Only the ends that are `present` count, or all if that is NULL. */
fb_crossings fb_find_crossings(const fb_fabric *fabric, const bool *present);
void fb_crossings_free(fb_crossings *crossings);
