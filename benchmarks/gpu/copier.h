/* Copies on a GPU's stream, by a copy engine or by a kernel, timed with events. */
#pragma once

#include "harness/benchmark_ops.h"
#include "harness/memory/cuda_driver.h"

typedef struct fb_copier {
    fb_gpu *gpu;
    CUstream stream;   /* the GPU's own, unless the caller replaces it */
    CUfunction kernel; /* NULL for the copy engine */
    CUfunction gate;   /* NULL where launches block, so that nothing could be queued behind it */
    unsigned most_blocks;
    CUevent start, end;
} fb_copier;

/* A kernel of kernels.ptx, loaded now: loading it behind a gate would deadlock. */
CUfunction fb_load_kernel(fb_gpu *gpu, const char *name);

void fb_copier_open(fb_copier *copier, fb_gpu *gpu, bool by_kernel);
/* For one of several streams that copy on the GPU at once. */
void fb_share_processors(fb_copier *copier, unsigned streams);
void fb_copier_close(fb_copier *copier);
void fb_launch_copy(const fb_copier *copier, char *to, const char *from, size_t bytes);

/* Blocks the copier's stream until `*flag` is set, which this clears. */
void fb_hold_stream(const fb_copier *copier, volatile uint32_t *flag);

/* A window of blocks, `stride` apart, to be copied on one stream. */
typedef struct fb_copies {
    const fb_copier *copier;
    char *to;
    const char *from;
    size_t stride;
    bool background; /* it only loads the paths, and is not on the clock */
} fb_copies;

/* Copies all the windows at once, `iterations` times, and sets the clock to the slowest one's time.
 */
void fb_time_copies(const fb_copies *all, size_t count, fb_bench_args *t, size_t iterations);
/* Ends the job if the events gave a timed batch no time at all. */
void fb_require_elapsed(const fb_bench_args *t);
