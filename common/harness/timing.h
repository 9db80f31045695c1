/* Times a pattern at one size; see docs/method.md. All times are seconds per iteration. */
#pragma once

#include "harness/rig.h"

enum { FB_KEPT_BATCHES = 1024, FB_MOST_SAMPLES = 10000 };

typedef struct fb_timing {
    uint64_t iterations, warmup, batches;
    double mean, median, low, high;
    bool converged;
    double own[FB_CLOCKS]; /* this rank's means */
    double floor;          /* on rank 0 */
    double *samples;       /* single iterations, sorted; the caller frees them */
    size_t sample_count;
} fb_timing;

/* Collective. The rig is armed for timing. */
void fb_time(fb_rig *rig, int64_t size, fb_timing *timing);
