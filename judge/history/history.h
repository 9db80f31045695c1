/* Dated results as figures over time, and the points at which they moved; see docs/history.md. */
#pragma once

#include "formats/document.h"
#include "results/model/results.h"
#include "stats/steps.h"

#define FB_HISTORY_THRESHOLD 0.02

/* Launches that were made together, such as one `fabricbench run`. */
typedef struct fb_night {
    double time, value;
    const fb_sample *sample; /* of its first launch */
} fb_night;

/* One metric at one size, over time. */
typedef struct fb_track_row {
    const fb_curve *curve;
    int64_t size;
    fb_night *nights;
    size_t count;
    fb_steps steps; /* of the logarithms */
} fb_track_row;

/* Series that follow one another in time, as across an upgrade. */
typedef struct fb_track {
    char *name;
    fb_fields key; /* the fields that all its series share */
    const fb_series **series;
    size_t series_count;
    fb_track_row *rows; /* by metric, then size */
    size_t row_count;
} fb_track;

typedef struct fb_history {
    const fb_results *results;
    fb_track *tracks;
    size_t count;
    size_t undated, failed; /* runs, which are left out */
    size_t most_nights, changes, spikes, short_rows, rows;
    double threshold;
    double latest; /* the time of the last run, however it ended */
} fb_history;

void fb_find_history(fb_history *history, const fb_results *results, double threshold);
void fb_history_free(fb_history *history);
/* Fills in the tracks' names and series. */
void fb_group_tracks(fb_history *history);

typedef struct fb_cause {
    char *what, *old, *new;
    double time;
    bool often; /* it changed more than once around the step */
} fb_cause;

typedef struct fb_causes {
    fb_cause *items;
    size_t count;
} fb_causes;

/* What else differs across the step. */
fb_causes fb_changes_beside(const fb_results *results, const fb_track_row *row,
                            const fb_step *step);
void fb_causes_free(fb_causes *causes);

void fb_write_history(const fb_history *history, fb_document *doc);
json_t *fb_history_json(const fb_history *history);
