/* For sweeps that measure one benchmark after another, on parts of the job. */
#pragma once

#include "harness/launch_state.h"

typedef struct fb_part {
    fb_job *job; /* the part */
    fb_launch *launch;
    const fb_settings *settings;
    fb_variant variant;
    fb_point *points; /* the caller frees them */
    size_t count;
    fb_warmth warmth;
    double allotted; /* by a gate, or 0 */
} fb_part;

enum { FB_LATENCY_BYTES = 8 };

/* Collective over the part. Proves, times and validates another benchmark with the part's settings,
 * at `sizes` or else at 8 bytes, and adds the points. After a failure, the last point that it
 * added, if any, is the one that failed, and is not `validated`. */
fb_status fb_measure_part(fb_part *part, const fb_benchmark *benchmark, const fb_benchmark_ops *ops,
                          const fb_sizes *sizes, fb_error *error);
