#include "results/model/group.h"

#include "catalog/catalog.h"
#include "results/model/cluster.h"
#include "results/model/sample_order.h"
#include "results/model/split_curve.h"
#include "results/points/side_metrics.h"

#include <string.h>

#define NO_PLACE UINT32_MAX

static void remove_runs(fb_results *results, const bool *duplicates)
{
    FB_AUTO_FREE uint32_t *places = fb_alloc(results->run_count, sizeof *places);
    size_t runs = 0, samples = 0;
    for (size_t i = 0; i < results->run_count; i++) {
        const fb_run *run = &results->runs[i];
        places[i] = run->superseded_by || (duplicates && duplicates[i]) ? NO_PLACE : (uint32_t)runs;
        if (run->superseded_by)
            FB_PUSH(results->superseded, results->superseded_count, *run);
        if (places[i] != NO_PLACE)
            results->runs[runs++] = *run;
    }
    for (size_t i = 0; i < results->sample_count; i++) {
        fb_sample *sample = &results->samples[i];
        sample->run = places[sample->run];
        if (sample->run != NO_PLACE && !(sample->doubts & FB_SUPERSEDED) && samples++ != i)
            results->samples[samples - 1] = *sample;
    }
    results->run_count = runs;
    results->sample_count = samples;
}

/* A record from another tool or a later release may have a metric that no benchmark here has. Then
 * a rate is taken as better when higher. */
bool fb_is_higher_better(const char *benchmark, const fb_sample *sample)
{
    const fb_metric *metric = fb_find_result_metric(benchmark, sample->metric, NULL);
    return metric ? metric->higher_is_better : fb_ends_with(sample->unit, "/s");
}

static fb_columns columns_of(const fb_series *series)
{
    const fb_benchmark *benchmark;
    fb_error unknown;
    return fb_find_benchmark(series->benchmark, &benchmark, &unknown) ? (fb_columns){0}
                                                                      : benchmark->columns;
}

bool fb_is_fitted(const fb_series *series)
{
    return columns_of(series).fitted;
}

static void build_curves(fb_results *results)
{
    for (size_t i = 0; i < results->sample_count; i++) {
        const fb_sample *sample = &results->samples[i];
        fb_series *series = &results->series[sample->series];
        if (!i || fb_curve_order(sample - 1, sample)) {
            size_t *first = sample->side ? &series->first_side_curve : &series->first_curve,
                   *count = sample->side ? &series->side_curve_count : &series->curve_count;
            *first = (*count)++ ? *first : results->curve_count;
            results->side_curve_count += sample->side;
            FB_PUSH(results->curves, results->curve_count,
                    (fb_curve){.series = series,
                               .metric = sample->metric,
                               .unit = sample->unit,
                               .has_cores = columns_of(series).cores,
                               .higher_is_better = fb_is_higher_better(series->benchmark, sample)});
        }
        fb_curve *curve = &results->curves[results->curve_count - 1];
        if (!curve->row_count || curve->rows[curve->row_count - 1].size != sample->size)
            FB_PUSH(curve->rows, curve->row_count,
                    (fb_row){.size = sample->size, .samples = sample});
        curve->rows[curve->row_count - 1].good += sample->good;
        curve->rows[curve->row_count - 1].count++;
        curve->has_links |= (*sample->src && !curve->has_cores) || sample->grid;
        series->unvalidated |= !sample->validated;
        results->side_sample_count += sample->side;
    }
    results->sample_count -= results->side_sample_count;
    results->curve_count -= results->side_curve_count;
    for (size_t i = 0; i < results->curve_count; i++)
        fb_split_curve(results, &results->curves[i]);
}

const fb_curve *fb_find_curve(const fb_results *results, const fb_series *series,
                              const char *metric, const char *unit)
{
    for (size_t i = 0; i < series->curve_count + series->side_curve_count; i++) {
        const fb_curve *curve =
            &results->curves[i < series->curve_count
                                 ? series->first_curve + i
                                 : series->first_side_curve + i - series->curve_count];
        if (!strcmp(curve->metric, metric) && (!unit || !strcmp(curve->unit, unit)))
            return curve;
    }
    return NULL;
}

static void remove_empty_series(fb_results *results)
{
    FB_AUTO_FREE size_t *places = fb_alloc(results->series_count, sizeof *places);
    size_t kept = 0;
    for (size_t i = 0; i < results->run_count; i++)
        places[results->runs[i].series] = 1;
    for (size_t i = 0; i < results->series_count; i++) {
        fb_series series = results->series[i];
        series.good = series.failed = series.curve_count = series.side_curve_count = 0;
        series.unvalidated = false;
        if (places[i])
            results->series[places[i] = kept++] = series;
    }
    results->series_count = kept;
    for (size_t i = 0; i < results->run_count; i++)
        results->runs[i].series = places[results->runs[i].series];
}

void fb_free_curves(fb_results *results)
{
    results->curve_count += results->side_curve_count;
    results->sample_count += results->side_sample_count;
    results->side_curve_count = results->side_sample_count = 0;
    while (results->curve_count) {
        fb_curve *curve = &results->curves[--results->curve_count];
        fb_free_parts(curve);
        free(curve->rows);
    }
}

/* A sweep that met a faulty link ends badly, but has measured all the others. */
static bool has_swept(const fb_run *run, const fb_series *series)
{
    bool met_fault = run->status == FB_RUN_CORRUPT || run->status == FB_RUN_UNAVAILABLE ||
                     (run->status == FB_RUN_ERROR && run->complete);
    return met_fault && fb_reach_of(series->benchmark) == FB_ALL_LINKS;
}

static void count_run(fb_results *results, fb_run *run)
{
    fb_series *series = &results->series[run->series];
    run->doubts &= ~FB_FAILED_RUN;
    if (!fb_ended_well(run)) {
        run->doubts |= has_swept(run, series) ? 0 : FB_FAILED_RUN;
        series->failure = run->status_word;
        series->failed++;
    }
    series->good += !run->doubts;
    series->setup = run->setup;
    series->record = run->record;
    json_array_extend(results->others, run->others);
    if (run->ends_launch)
        FB_PUSH(results->launches, results->launch_count, run->launch);
}

void fb_group_results(fb_results *results, const bool *duplicates)
{
    fb_free_curves(results);
    remove_runs(results, duplicates);
    remove_empty_series(results);
    fb_settle_grids(results);
    fb_find_occasions(results);
    results->launch_count = results->runless_count;
    while (json_array_size(results->others) > results->loose_count)
        json_array_remove(results->others, json_array_size(results->others) - 1);
    for (size_t i = 0; i < results->run_count; i++)
        count_run(results, &results->runs[i]);
    for (size_t i = 0; i < results->sample_count; i++) {
        fb_sample *sample = &results->samples[i];
        const fb_run *run = &results->runs[sample->run];
        sample->series = (uint32_t)run->series;
        sample->doubts = (sample->doubts & ~FB_FAILED_RUN) | run->doubts;
        sample->good = !sample->doubts && !sample->attempt && !(run->compact && *sample->src);
    }
    fb_sort_samples(results->samples, results->sample_count);
    build_curves(results);
}
