/* Measures one link of many: its latency at 8 bytes, then its bandwidth at each size. */
#pragma once

#include "harness/pattern.h"

typedef struct fb_link_trial {
    fb_job *job; /* the link's ends */
    fb_gpu *gpu;
    const fb_settings *settings;
    const fb_pattern *latency, *bandwidth;
    fb_variant variant;
    const fb_sizes *sizes;
} fb_link_trial;

/* Collective. `points` has room for one more than the sizes. After a failure, the last of the
 * `count` points is the one that failed, and it is not `validated`. */
fb_status fb_measure_link(const fb_link_trial *trial, fb_point *points, size_t *count,
                          fb_error *error);
