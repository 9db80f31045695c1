/* The launches of a run or a soak: how often each cell failed, with what signatures, and what that
 * goes with. */
#pragma once

#include "formats/document.h"
#include "results/model/results.h"

/* The launches of one cell, or those that failed with one signature. */
typedef struct fb_launch_group {
    const char *name;
    const fb_launch **launches;
    size_t count, outcomes[FB_OUTCOME_COUNT];
    const fb_launch *example; /* the first that has a log, or else the last */
} fb_launch_group;

typedef struct fb_failures {
    size_t launches, failed, unavailable;
    fb_launch_group *cells, *signatures; /* in natural order */
    size_t cell_count, signature_count;
    fb_map settings; /* the `number` of launches with each NAME=VALUE */
} fb_failures;

fb_failures fb_count_failures(const fb_results *results);
void fb_failures_free(fb_failures *failures);
void fb_write_failures(const fb_failures *failures, fb_document *doc);
json_t *fb_failures_json(const fb_failures *failures);
