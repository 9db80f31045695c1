/* Results in memory, grouped so that only like launches are ever pooled. */
#pragma once

#include "results/model/link_grid.h"
#include "results/model/store.h"

/* Runs that were set up alike: they agree in every field of their key. See series_key.h. */
typedef struct fb_series {
    fb_fields key;
    const char *key_text;      /* see fb_key_text */
    const fb_run_setup *setup; /* of its latest run */
    json_t *record;            /* that setup's */
    const char *benchmark;
    bool partial;        /* from a log or a launch that died early, so some fields are unknown */
    bool unvalidated;    /* some of its points are */
    size_t good, failed; /* runs that count, and runs that did not end well */
    const char *failure; /* the status of one that failed */
    size_t first_curve, curve_count;
    size_t first_side_curve, side_curve_count;
} fb_series;

/* Results that were lost, and that leave no run incomplete. One may be the figure that fails. */
typedef struct fb_loss {
    const char *detail; /* with the file and line */
    bool in_log;
} fb_loss;

typedef struct fb_row {
    int64_t size;
    const fb_sample *samples; /* the good ones first, by run */
    size_t good, count;
    fb_sample *copies; /* the same, where a part of a curve has its own */
} fb_row;

/* One metric of one series, by rising size. */
typedef struct fb_curve {
    const fb_series *series;
    const char *metric, *unit;
    bool higher_is_better, has_links;
    bool has_cores; /* a sample's `src` is a node, and its `dst` one of that node's cores */
    fb_row *rows;
    size_t row_count;
    struct fb_curve *parts; /* see split_curve.h */
    size_t part_count;
    int path; /* of a part: its kind of path between GPUs */
} fb_curve;

struct fb_results {
    fb_series *series;
    fb_run *runs;
    fb_sample *samples;
    fb_curve *curves;
    size_t series_count, run_count, sample_count, curve_count;
    /* Bus bandwidth and overlap, where they were written beside another figure. They follow the
     * other samples and curves, and are only reached through fb_find_curve. */
    size_t side_sample_count, side_curve_count;
    /* Runs as they were, that a retest has measured again in whole or in part. What is left of a
     * sweep is among `runs`, as a run of its own. */
    fb_run *superseded;
    const fb_launch **launches; /* of `runs`, after those of other programs, which have no run */
    fb_loss *losses;
    size_t superseded_count, launch_count, runless_count, loss_count;
    const fb_stored_plan *plan; /* the first, or an empty one */
    fb_map plans;               /* a `pointer` to each, by its folder with the slash */
    json_t *others;             /* plan, retest and unread records, and the `others` of every run */
    size_t loose_count;         /* the first of `others`, which belong to no run */
    fb_link_grid **grids;
    size_t grid_count;
    fb_strings files; /* that were read */
    fb_map strings;   /* of the samples */
    fb_store store;
};

#define FB_FOR_RUNS(run, results) \
    for (const fb_run *(run) = (results)->runs; \
         (run) && (run) < (results)->runs + (results)->run_count; (run)++)

/* Free the results even after a failure. */
fb_status fb_results_load(fb_results *results, const fb_strings *paths, fb_error *error);
/* The same, but each point goes to `take` as it was written, and there are no samples. It may
 * turn out to be of a copy; then no run of the results has its run's `number`. */
typedef void fb_take_point(void *state, const fb_run *run, const fb_parsed_point *point);
fb_status fb_results_list(fb_results *results, const fb_strings *paths, fb_take_point *take,
                          void *state, fb_error *error);
void fb_results_free(fb_results *results);
/* The settings of its runner's shell, which the plan has even if no rank came to say what it had.
 * `items` is NULL if they are not on record. */
fb_fields fb_inherited_by(const fb_results *results, const fb_run *run);

/* A series' curve of that metric, side ones too; or NULL. A NULL `unit` matches any. */
const fb_curve *fb_find_curve(const fb_results *results, const fb_series *series,
                              const char *metric, const char *unit);

/* Whether its figures are parameters of a fit. Their rows and values differ between sound launches.
 */
bool fb_is_fitted(const fb_series *series);

double fb_median_or_mean(const fb_sample *sample);
/* One value for each good launch of a row: its median or its mean. A
 * launch with many links gives the median link. `values` and `floors` (or NULL) have room for
 * row->good. */
size_t fb_launch_values(const fb_row *row, bool use_median, double *values, double *floors);
/* Whether the benchmark marked the figure as not to be trusted. Stalls do not move a median. */
bool fb_is_doubtful(const fb_sample *sample, bool use_median);
bool fb_row_has_medians(const fb_row *row);

typedef struct fb_spread {
    double middle, low,
        high; /* between launches: the quartiles, or below 5 launches the extremes */
    size_t launches;
} fb_spread;
fb_spread fb_row_spread(const fb_row *row);
/* The first size sent by rendezvous after an eager one, or FB_NO_SIZE. */
int64_t fb_protocol_switch(const fb_curve *curve);
