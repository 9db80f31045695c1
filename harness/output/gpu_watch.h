/* The health of the GPUs of a run, and how their error counters change over it. */
#pragma once

#include "harness/job/job.h"
#include "harness/output/gpu_health.h"

typedef struct fb_gpu_watch {
    fb_nvml nvml;
    struct fb_watched_gpu *gpus; /* that this rank answers for */
    size_t count;
    int own_number; /* by which results call this rank's GPU */
} fb_gpu_watch;

/* Collective. `gpu` is this rank's, or NULL on every rank. */
void fb_gpu_watch_start(fb_gpu_watch *watch, const fb_job *job, fb_gpu *gpu);
/* One more, unless it is watched already. It must stay open until the watch has finished. */
void fb_gpu_watch_add(fb_gpu_watch *watch, fb_gpu *gpu, int number);
/* Collective. On rank 0, the health of each GPU with its `host` and `device`; trouble is also put
 * in `warnings`. */
json_t *fb_gpu_watch_finish(fb_gpu_watch *watch, const fb_job *job, fb_strings *warnings);

/* Collective. The lowest rank that runs on another NUMA node than its GPU, or -1. */
int fb_rank_far_from_gpu(const fb_job *job, const fb_gpu *gpu);
