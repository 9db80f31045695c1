#include "harness/measure/measure.h"

#include "catalog/sizes.h"
#include "harness/contents.h"
#include "harness/measure/batches.h"
#include "harness/measure/validate.h"
#include "harness/reuse.h"
#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>

/* Converts seconds per iteration. */
typedef struct scale {
    const fb_metric *metric;
    fb_work work;
} scale;

static double figure(scale unit, double seconds)
{
    return unit.metric->figure(unit.work, seconds);
}

static void set_figures(const fb_bench_args *t, const fb_timing *timing, scale unit,
                        fb_point *point)
{
    bool inverse = unit.metric->higher_is_better;
    point->mean = figure(unit, timing->mean);
    point->median = figure(unit, timing->median);
    point->low = figure(unit, inverse ? timing->high : timing->low);
    point->high = figure(unit, inverse ? timing->low : timing->high);
    point->p50 = figure(unit, fb_percentile(timing->samples, timing->sample_count, 50));
    point->p90 = figure(unit, fb_percentile(timing->samples, timing->sample_count, 90));
    point->p99 = figure(unit, fb_percentile(timing->samples, timing->sample_count, 99));
    point->worst = figure(unit, fb_percentile(timing->samples, timing->sample_count, 100));
    for (size_t i = 0; i < t->settings->tail_count; i++)
        point->tails[i] = figure(
            unit, fb_percentile(timing->samples, timing->sample_count, t->settings->tails[i]));
    point->iterations = timing->iterations;
    point->warmup = timing->warmup;
    point->batches = timing->batches;
    point->samples = timing->sample_count;
    point->converged = timing->converged;
    point->unsteady = timing->unsteady;
    point->disturbed = timing->disturbed;
    for (; point->discarded_count < timing->discarded_count; point->discarded_count++)
        point->discarded[point->discarded_count] =
            figure(unit, timing->discarded[point->discarded_count]);
    point->slices = timing->slices;
    point->slice_spread = timing->slice_spread;
    point->floor = timing->floor * 1e6;
    const fb_metric *second = fb_second_metric(t->settings->benchmark);
    point->second_mean = second ? second->figure(unit.work, timing->mean) : NAN;
}

static void set_rank_extremes(const fb_bench_args *t, const fb_timing *timing, scale unit,
                              fb_point *point)
{
    double own =
        t->counted ? timing->own[t->settings->start == FB_BY_CLOCK ? FB_OWN_END : FB_TOTAL] : NAN;
    struct {
        double value;
        int rank;
    } extremes[2] = {{isnan(own) ? -INFINITY : own, t->job->rank},
                     {isnan(own) ? -INFINITY : -own, t->job->rank}};
    fb_job_reduce(t->job, extremes, 2, MPI_DOUBLE_INT, MPI_MAXLOC);
    point->min = fmin(figure(unit, extremes[0].value), figure(unit, -extremes[1].value));
    point->max = fmax(figure(unit, extremes[0].value), figure(unit, -extremes[1].value));
    point->own_mean = figure(unit, own);
    point->slowest_rank = extremes[0].rank;
    FB_SET_TEXT(point->slowest_host, t->job->host);
    PMPI_Bcast(point->slowest_host, sizeof point->slowest_host, MPI_CHAR, point->slowest_rank,
               t->job->control);
}

static void set_overlap(const fb_bench_args *t, const fb_timing *timing, fb_point *point)
{
    double means[FB_CLOCKS + 1], own_pure = timing->own[FB_PURE] * 1e6;
    double pure[2] = {t->counted ? own_pure : -INFINITY, t->counted ? -own_pure : -INFINITY};
    for (int c = 0; c < FB_CLOCKS; c++)
        means[c] = t->counted ? timing->own[c] * 1e6 : 0;
    means[FB_CLOCKS] = t->counted;
    fb_job_reduce(t->job, means, FB_CLOCKS + 1, MPI_DOUBLE, MPI_SUM);
    fb_job_reduce(t->job, pure, 2, MPI_DOUBLE, MPI_MAX);
    for (int c = 0; c < FB_CLOCKS; c++)
        means[c] /= means[FB_CLOCKS];
    point->overlap = (fb_overlap_times){
        .compute = means[FB_COMPUTE],
        .start = means[FB_START],
        .test = means[FB_TEST],
        .wait = means[FB_WAIT],
        .pure = means[FB_PURE],
        .pure_min = -pure[1],
        .pure_max = pure[0],
        .percent = fmax(0, 100 - 100 * (means[FB_TOTAL] - means[FB_COMPUTE]) / means[FB_PURE]),
    };
}

static void set_post_time(const fb_bench_args *t, const fb_timing *timing, double messages,
                          fb_point *point)
{
    double sums[3] = {t->counted * timing->own[FB_START], t->counted * timing->own[FB_TOTAL],
                      t->counted};
    fb_job_reduce(t->job, sums, 3, MPI_DOUBLE, MPI_SUM);
    /* Of a round trip's two messages, a rank posts one. */
    double in_turn = t->flow == FB_ROUND_TRIP ? messages : t->window;
    point->post_time = sums[0] / sums[2] / t->window * 1e6;
    point->completion_time = fmax(sums[1] / sums[2] / in_turn * 1e6 - point->post_time, 0);
}

static void set_cpu_time(const fb_bench_args *t, const fb_timing *timing, double messages,
                         fb_point *point)
{
    double sums[2] = {timing->own[FB_PROCESSOR], timing->own[FB_WALL]};
    fb_job_reduce(t->job, sums, 2, MPI_DOUBLE, MPI_SUM);
    point->cpu_time = sums[0] / t->job->ranks / messages * 1e6;
    point->cpu_saved = fmax(100 - 100 * sums[0] / sums[1], 0);
}

static void summarise(const fb_bench_instance *instance, const fb_timing *timing, fb_point *point)
{
    const fb_bench_args *t = &instance->args;
    const fb_benchmark *benchmark = t->settings->benchmark;
    double messages = instance->ops->messages ? instance->ops->messages(t) : 1;
    bool overlaps = benchmark->columns.overlap;
    point->transmit_size = point->size < 0 ? 0 : fb_transmit_size(t->settings, t->element, t->size);
    scale unit = {point->metric,
                  {messages, messages * (double)point->transmit_size,
                   FB_MAX(fb_pair_count(t->settings, t->ranks), 1)}};
    set_figures(t, timing, unit, point);
    if (benchmark->columns.ranks || benchmark->ranks == &fb_pairs)
        set_rank_extremes(t, timing, unit, point);
    if (overlaps)
        set_overlap(t, timing, point);
    if (fb_sends_lists(t->settings))
        set_post_time(t, timing, messages, point);
    if (t->settings->wait != FB_UNSET)
        set_cpu_time(t, timing, messages, point);
    if (instance->ops->bus_bytes && t->size) {
        double microseconds = overlaps ? point->overlap.pure : timing->mean / messages * 1e6;
        point->bus_bandwidth = instance->ops->bus_bytes(t) * (double)point->transmit_size /
                               (double)t->size / microseconds;
    }
}

fb_status fb_measure(fb_bench_instance *instance, fb_point *point, fb_error *error)
{
    fb_bench_args *t = &instance->args;
    fb_instance_setup_size(instance, point->size, FB_FOR_TIMING);
    bool repeatable =
        fb_fill_for_timing(instance) && t->settings->root != FB_ROTATE && !instance->ops->varies;
    /* The clocks' error while nothing was timed does not count. */
    if (instance->start.by_clock)
        fb_start_take_error(&instance->start);
    fb_timing timing = fb_time_batches(instance, point->size);
    summarise(instance, &timing, point);
    free(timing.samples);
    if (instance->start.by_clock) {
        point->late_starts =
            (uint64_t)llround(timing.own[FB_LATE_STARTS] * (double)timing.iterations);
        point->clock_error = fb_start_take_error(&instance->start) * 1e6;
    }
    /* The last timed messages are still in the buffers, so they are checked too. */
    fb_status status = repeatable ? fb_check_blocks(instance, 0, error) : FB_OK;
    status = fb_job_agree(t->job, status, error);
    fb_instance_teardown_size(instance);
    FB_TRY(status);
    FB_TRY(fb_validate(instance, point->size, timing.iterations, error));
    point->validated = true;
    return FB_OK;
}
