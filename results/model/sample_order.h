/* Sorts samples into curves and rows. */
#pragma once

#include "results/model/sample.h"

/* 0 for two of one curve. */
int fb_curve_order(const fb_sample *a, const fb_sample *b);
/* By curve and size, the good ones first, and then by run. */
void fb_sort_samples(fb_sample *samples, size_t count);
