/* The time for a cache line to pass between two ranks of one node: the machine's share of a
 * latency. */
#pragma once

#include "harness/job/job.h"

#include <stdatomic.h>

typedef struct fb_floor {
    _Atomic uint64_t *line; /* NULL where there is no floor to take */
    uint64_t samples;
    bool leads;
} fb_floor;

/* Collective. Only two ranks on separate cores of one node get a floor. */
void fb_floor_open(fb_floor *probe, const fb_job *job);
void fb_floor_close(fb_floor *probe);
/* Both ranks call it, just after a collective. Seconds one way on rank 0; NaN if the peer did not
 * answer in time. */
double fb_floor_sample(fb_floor *probe);
