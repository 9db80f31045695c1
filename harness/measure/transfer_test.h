/* A short, validated transfer through one device of this node, with no MPI. */
#pragma once

#include "harness/memory/memory.h"

/* For another process to watch. */
typedef struct fb_transfer_progress {
    volatile double moving_since; /* 0 between moves */
    volatile double bandwidth;    /* of the best move so far, in MB/s */
} fb_transfer_progress;

typedef struct fb_transfer {
    fb_buffer from, to;
    /* Moves `from` into `to`, whole. */
    fb_status (*move)(struct fb_transfer *transfer, fb_error *error);
    void *state;
} fb_transfer;

/* For processes that test devices side by side, so that one is timed at a time. */
void fb_share_timing(void);
/* Called by a test after each timing, out of its turn. Says whether to time once more. */
typedef bool fb_retiming_rule(int timings);
void fb_on_timed(fb_retiming_rule *wants_another);
/* Allocates and frees the buffers, of the kinds that they name. FB_UNAVAILABLE if there is no room
 * for them. */
fb_status fb_test_transfer(fb_transfer *transfer, fb_transfer_progress *progress, fb_error *error);
