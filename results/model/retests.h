/* A retest supersedes earlier results of its folder, but only those that it has measured again in
 * full: the same configuration, as often, under the same settings, on the same nodes or their
 * replacements. */
#pragma once

#include "results/model/results.h"

/* The `retest` records, oldest first. */
json_t *fb_list_retests(const fb_results *results);
/* Marks what was superseded, and adds to each `retest` record the number of
 * `superseded_runs`, whether whole or in part, and that of its own `launches_on_file`.
 * `not_replaced` has a reason for each cell whose earlier runs stand. */
void fb_apply_retests(fb_results *results);
/* For a new retest's `launches_before`: the times of the folder's own launches of those cells. */
json_t *fb_list_launches(const fb_results *results, const fb_strings *cells);
