/* Puts what was read in order, as the last step of loading. */
#pragma once

#include "results/model/results.h"

/* Moves the superseded runs aside, and drops the runs that are `duplicates` (by their place, or
 * NULL). Then it decides what counts, and builds the occasions and curves anew. */
void fb_group_results(fb_results *results, const bool *duplicates);
void fb_free_curves(fb_results *results);
bool fb_is_higher_better(const char *benchmark, const fb_sample *sample);
/* Sets each run's `occasion` and `order`. */
void fb_find_occasions(fb_results *results);
