/* Finds the copies of a run, so that it counts once. */
#pragma once

#include "results/points/parsed_round.h"

/* What has been read of each run. They are numbered from 0. A zeroed one is empty. */
typedef struct fb_seen_runs {
    struct fb_seen_run *runs;
    size_t count;
} fb_seen_runs;

/* Returns a hash of how it was set up: of the record, less what names this one run. `path` must
 * last. */
uint64_t fb_see_run(fb_seen_runs *seen, json_t *record, const char *path);
void fb_see_point(fb_seen_runs *seen, size_t run, const fb_parsed_point *point);
void fb_see_round(fb_seen_runs *seen, size_t run, const fb_parsed_round *round);
void fb_see_record(fb_seen_runs *seen, size_t run, json_t *record);

/* For each run, whether another counts in its place, with a warning. It empties `seen`, and the
 * caller frees the array. */
bool *fb_find_duplicates(fb_seen_runs *seen);
