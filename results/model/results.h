/* Results in memory, grouped so that only like launches are ever pooled. */
#pragma once

#include "base/map.h"
#include "results/model/impossible_figures.h"
#include "results/model/link_grid.h"

/* Runs that agree in every field of their key. Fields are strings under "benchmark", "api",
 * "ranks", "transport", "labels.NAME" and "params.NAME", and the incidental ones "carrier",
 * "stack.ucx" and "stack.mpi". */
typedef struct fb_series {
    json_t *key;
    const char *key_text; /* see fb_key_text */
    json_t *record;       /* of its latest run */
    const char *benchmark;
    bool partial; /* from a log or a launch that died early, so some fields are unknown */
    bool simulated;
    bool unvalidated; /* some of its points are */
    size_t good, failed;
    const char *failure; /* the status of one that failed */
    size_t first_curve, curve_count;
    size_t first_side_curve, side_curve_count;
} fb_series;

typedef struct fb_run {
    json_t *record;     /* without id and time, so that like runs share one */
    json_t *ports;      /* from its end record */
    json_t *others;     /* its launch, stopped, node, link, interval, ports and gpu records */
    json_t *launch;     /* the runner's record of its launch, or NULL; borrowed */
    json_t *warnings;   /* from its end record */
    bool complete;      /* a sweep of links that reached its end */
    bool compact;       /* it has a grid of links */
    bool removed;       /* see fb_results_regroup */
    const char *status; /* "incomplete" without an end record, or "stopped" with its runner */
    const char *time, *path;
    const char *error; /* from its end record, or NULL */
    size_t series;
} fb_run;

typedef struct fb_row {
    int64_t size;
    const fb_sample *samples; /* the good ones first, by run */
    size_t good, count;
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
    json_t *plan;       /* of `fabricbench run`, or NULL */
    json_t *plans;      /* every one, by its folder with the slash */
    json_t *others;     /* plan, retest and unread records, and the `others` of every run */
    size_t loose_count; /* the first of `others`, which belong to no run */
    fb_link_grid **grids;
    size_t grid_count;
    fb_strings files; /* that were read */
    fb_map strings, series_index;
};

/* Free the results even after a failure. */
fb_status fb_results_load(fb_results *results, const fb_strings *paths, fb_error *error);
/* The same, for a summary: other tools' logs give only the points that fb_quoted_row may need. */
fb_status fb_results_load_quoted(fb_results *results, const fb_strings *paths, fb_error *error);
void fb_results_free(fb_results *results);

/* Drops the runs that are marked `removed`, the samples whose `run` is FB_NO_SAMPLE_RUN, and the
 * series that are then empty, and builds the curves anew. */
void fb_results_regroup(fb_results *results);
#define FB_NO_SAMPLE_RUN UINT32_MAX

/* The run's last record of this type, or NULL. */
const json_t *fb_record_of(const fb_run *run, const char *type);
/* A series' curve of that metric, side ones too; or NULL. A NULL `unit` matches any. */
const fb_curve *fb_find_curve(const fb_results *results, const fb_series *series,
                              const char *metric, const char *unit);

/* Whether its figures are parameters of a fit. Their rows and values differ between sound launches.
 */
bool fb_is_fitted(const fb_series *series);

/* The same text for the same key. The caller frees it. */
char *fb_key_text(const json_t *fields);

/* Why a sample's figure must not be believed, or NULL. Other tools' logs are seldom validated,
 * which is no fault of one sample. */
const char *fb_sample_fault(const fb_results *results, const fb_sample *sample);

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
