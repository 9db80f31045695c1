/* Noisy cores. */
#pragma once

#include "judge/accept/checks.h"

/* The one metric of noise that is held against the other cores'. The rest differ widely between
 * sound ones. */
#define FB_NOISE_OF_PEERS "usual_loss"

/* The loss above which a core stands out from these, in percent; NaN if they are too few. */
double fb_noisy_core_bound(const double *sorted, size_t count);
/* Makes suspects of the nodes of these cores, which fail the latest check. They are in the order of
 * their nodes. */
void fb_blame_cores(fb_acceptance *acceptance, const fb_figures *poor);
