/* The paths of a GPU node differ by nature, so a median over them all means nothing. Such a curve
 * has a part for each kind of path, with copies of its samples. A median would also hide one noisy
 * core, so there the one part has each run's worst. Any other curve is its own only part. */
#pragma once

#include "records/gpus.h"
#include "results/model/results.h"

/* Whether its points are paths between GPUs, or between them and their host. */
bool fb_has_gpu_paths(const fb_curve *curve);

/* The kind of path between these ends of a run. */
fb_path_kind fb_path_of(const fb_run *run, const char *src, const char *dst);

void fb_split_curve(const fb_results *results, fb_curve *curve);
void fb_free_parts(fb_curve *curve);

#define FB_FOR_PARTS(part, curve) \
    for (const fb_curve *(part) = (curve)->parts ? (curve)->parts : (curve); \
         (part) < ((curve)->parts ? (curve)->parts + (curve)->part_count : (curve) + 1); (part)++)

/* ", host paths" or ", worst core" for a part, or else "". */
fb_word fb_part_suffix(const fb_curve *part);
