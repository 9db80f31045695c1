/* Finds the series of a side that are most like a given one, without visiting them all. */
#pragma once

#include "results/model/results.h"

typedef struct fb_series_list {
    const fb_series **items;
    size_t count;
} fb_series_list;

typedef struct fb_series_index {
    const char *side_field; /* in which the sides differ anyway, or NULL */
    fb_map shapes;
} fb_series_index;

/* Takes in those of `series` that have a good launch. */
fb_series_index fb_index_series(const fb_series *const *series, size_t count,
                                const char *side_field);
void fb_series_index_free(fb_series_index *index);

/* Up to `most` of those that are equally near, and none if all are unlike it. Free the items. */
fb_series_list fb_nearest_series(const fb_series_index *index, const fb_series *series,
                                 size_t most);
