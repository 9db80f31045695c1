/* What NVML's readings of one GPU mean, for `accept` and `health` alike. */
#pragma once

#include "judge/rules/rules.h"

typedef struct fb_gpu_finding {
    enum { FB_GPU_SOUND, FB_GPU_DOUBTFUL, FB_GPU_FAULTY } level;
    char text[256]; /* empty if there is nothing to judge */
    const char *remedy;
} fb_gpu_finding;

fb_gpu_finding fb_make_gpu_finding(int level, const char *remedy, const char *format, ...)
    FB_PRINTF(3, 4);

/* For each model among these records, what most of its GPUs have. */
json_t *fb_usual_gpus(const json_t *gpus);

/* `inventory` may be NULL. What it states takes the place of the maximum and of `usual`. */
fb_gpu_finding fb_judge_pcie(const json_t *gpu, const json_t *usual, const fb_inventory *inventory);
fb_gpu_finding fb_judge_nvlinks(const json_t *gpu, const json_t *usual,
                                const fb_inventory *inventory);
/* Unless it is `strict`, errors that a link has recovered from are only doubtful. */
fb_gpu_finding fb_judge_gpu_errors(const json_t *gpu, bool strict);
/* Has a text only if NVML could not read the GPU. */
fb_gpu_finding fb_judge_nvml(const json_t *gpu, const fb_rules *rules,
                             const fb_inventory *inventory);

/* Which models the nodes of these records have. */
json_t *fb_gpu_census(const json_t *gpus);
/* Has a text only if no more GPUs of its node are of its model than of another, and most nodes are
 * not built so. Unless it is `strict`, that is only doubtful. */
fb_gpu_finding fb_judge_gpu_model(const json_t *gpu, const json_t *census, bool strict);
