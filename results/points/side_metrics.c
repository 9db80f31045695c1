#include "results/points/side_metrics.h"

#include "results/points/other_benchmarks.h"

#include <math.h>
#include <string.h>

const fb_metric fb_bus_bandwidth_metric = {.name = "bus_bandwidth",
                                           .unit = "MB/s",
                                           .higher_is_better = true},
                fb_overlap_metric = {.name = "overlap", .unit = "%", .higher_is_better = true};
static const fb_metric post_time = {.name = "post_time", .unit = "us"},
                       completion_time = {.name = "completion_time", .unit = "us"},
                       cpu_time = {.name = "cpu_time", .unit = "us"},
                       cpu_saved = {.name = "cpu_saved", .unit = "%", .higher_is_better = true};
/* In the order of a point's numbers. */
const fb_metric *const fb_side_metrics[] = {&fb_bus_bandwidth_metric,
                                            &fb_overlap_metric,
                                            &post_time,
                                            &completion_time,
                                            &cpu_time,
                                            &cpu_saved,
                                            NULL};
_Static_assert(FB_COUNT(fb_side_metrics) - 1 == FB_SLICES - FB_BUS_BANDWIDTH,
               "one for each number");

/* The group of the option that gives this figure, or NULL if it needs none. */
static const char *option_for(const fb_metric *metric)
{
    return metric == &post_time || metric == &completion_time ? "blocks"
           : metric == &cpu_time || metric == &cpu_saved      ? "wait"
                                                              : NULL;
}

static bool can_have(const char *name, const fb_metric *metric)
{
    const fb_benchmark *benchmark;
    fb_error unknown;
    if (!name || fb_find_benchmark(name, &benchmark, &unknown))
        return true;
    if (option_for(metric))
        return fb_list_has(benchmark->options, option_for(metric));
    if (metric == &fb_overlap_metric)
        return benchmark->columns.overlap;
    return benchmark->columns.ranks && benchmark->sizes.kind != FB_WITHOUT_SIZE;
}

static bool is_metric(const fb_metric *metric, const char *name, const char *unit)
{
    return (!name || !strcmp(name, metric->name)) && (!unit || !strcmp(unit, metric->unit));
}

const fb_metric *fb_find_result_metric(const char *benchmark, const char *name, const char *unit)
{
    const fb_metric *own = fb_find_metric(benchmark, name, unit);
    const fb_benchmark *other = fb_other_benchmark(benchmark);
    for (size_t i = 0; other && other->metrics[i] && !own; i++)
        own = is_metric(other->metrics[i], name, unit) ? other->metrics[i] : NULL;
    for (const fb_metric *const *m = fb_side_metrics; *m && !own; m++)
        if (is_metric(*m, name, unit) && (name || !option_for(*m)) && can_have(benchmark, *m))
            return *m;
    return own;
}

bool fb_side_point(const fb_parsed_point *point, const fb_metric *metric, fb_parsed_point *side)
{
    double figure = NAN;
    for (int i = 0; fb_side_metrics[i]; i++)
        figure = metric == fb_side_metrics[i] ? point->numbers[FB_BUS_BANDWIDTH + i] : figure;
    /* A completion that posting has left nothing of is no impossible figure. */
    if (isnan(figure) || (metric == &completion_time && figure < 1e-3))
        return false;
    *side = *point;
    for (int i = 0; i < FB_NUMBER_COUNT; i++)
        if (i != FB_SIZE && i != FB_ATTEMPT && i != FB_ITERATIONS && i != FB_FLOOR)
            side->numbers[i] = NAN;
    side->numbers[FB_MEAN] = figure;
    FB_SET_TEXT(side->strings[FB_METRIC], metric->name);
    FB_SET_TEXT(side->strings[FB_UNIT], metric->unit);
    return true;
}
