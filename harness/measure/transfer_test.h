/* A short, validated transfer through one device of this node, with no MPI. */
#pragma once

#include "harness/memory/memory.h"

typedef struct fb_transfer {
    fb_buffer from, to;
    /* Moves `from` into `to`, whole. */
    fb_status (*move)(struct fb_transfer *transfer, fb_error *error);
    void *state;
} fb_transfer;

/* For processes and threads that test devices side by side, so that one is timed at a time. */
void fb_share_timing(void);
/* Called by a test after each timing, out of its turn. Says whether to time once more. */
typedef bool fb_retiming_rule(int timings);
void fb_on_timed(fb_retiming_rule *wants_another);
/* Allocates and frees the buffers, of the kinds that they name. `bandwidth` is that of the best of
 * several moves, in MB/s. */
fb_status fb_test_transfer(fb_transfer *transfer, double *bandwidth, fb_error *error);
