/* Starts launches, waits for them, and says how each ended. It stores nothing. */
#pragma once

#include "launch/runner.h"

#define FB_PROBE_STEM "probe"

typedef struct fb_launch_order {
    const fb_cell *cell;
    const char *stem;         /* of the names of its files */
    const fb_strings *flags;  /* further ones for the benchmark, or NULL */
    fb_launch_result *result; /* which has its layout already */
} fb_launch_order;

/* Starts them in this order, and lets them run at once. */
fb_status fb_execute(fb_runner *runner, const fb_launch_order *orders, size_t count,
                     fb_error *error);
