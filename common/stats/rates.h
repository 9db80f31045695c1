/* How often something fails. */
#pragma once

#include "stats/summary.h"

/* Clopper-Pearson, 95%. With no failure the bound is one-sided, about 3 in `trials`. */
fb_interval fb_rate_interval(size_t failures, size_t trials);
/* Fisher's exact test, one-sided: the chance that a group gets this many of all the failures, or
 * more, by luck. */
double fb_excess_p(size_t failures, size_t trials, size_t all_failures, size_t all_trials);
