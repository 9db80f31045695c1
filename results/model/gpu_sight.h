/* How much a run saw of its GPUs. A fault that is merely out of sight is not repaired. */
#pragma once

#include "results/model/results.h"

/* "3 GPUs where there were 4", or NULL if `later` saw no less. The caller frees it. */
char *fb_gpu_sight_lost(const fb_run *earlier, const fb_run *later);
