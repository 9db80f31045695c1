/* What the record of a retest says. A text that is not on record is "". */
#pragma once

#include "results/model/results.h"

typedef struct fb_retest_record {
    const char *id, *previous, *time, *nodes;
    int number;
    fb_fields replaced;     /* each old host, and the one in its place */
    fb_fields not_replaced; /* each cell whose earlier runs stand, and why */
    fb_fields suspects_before, suspects_after;
    int launches, launches_on_file, superseded_runs;
    bool finished, had_rules, accepted;
    const char *failed_check;
    json_t *record; /* to be written out as it is */
} fb_retest_record;

/* The store owns its texts and lists. */
fb_retest_record fb_read_retest(fb_store *store, json_t *record);
/* Oldest first. The caller frees the array. */
fb_retest_record *fb_read_retests(fb_store *store, const fb_results *results, size_t *count);
