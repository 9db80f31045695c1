#include "judge/accept/peers.h"

#include "results/evidence/read_runs.h"
#include "stats/summary.h"

#include <string.h>

/* An outlier is this many robust deviations from the median, and at least as far as fb_links
 * retests. */
#define DEVIATIONS (6 * 1.4826)
#define LEAST_SHORTFALL 0.2
#define MOST_SHORTFALL 0.5
#define EXCESS_PER_SHORTFALL 5
#define MOST_EXCESS 4.0
/* Every system has a timer tick, so a core must lose this many percent of its time more than the
 * usual one, and this many times as much. */
#define CORE_EXCESS 1.0
#define CORE_FACTOR 1.5
enum { FEW_LINKS = 30 };

bool fb_curve_has_peers(const fb_curve *curve)
{
    const fb_series *series = curve->series;
    bool on_each_node = fb_key_has(series, "labels.node");
    /* The other metrics of noise differ widely between sound cores. */
    if (curve->has_cores)
        return !strcmp(curve->metric, "usual_loss");
    if (fb_is_fitted(series))
        return false;
    /* Other tools' logs do not say which of a node's paths are alike. */
    if (fb_has_gpu_paths(curve))
        return !*series->setup->tool &&
               (on_each_node || fb_gpus_used(series->setup) >= FB_FEWEST_PEERS);
    return curve->has_links ? fb_reach_of(series->benchmark) == FB_ALL_LINKS : on_each_node;
}

static const char *model_of(const fb_run_evidence *own, const char *end)
{
    for (size_t i = 0; fb_starts_with(end, "gpu") && i < own->gpu_count; i++)
        if (strtoll(end + strlen("gpu"), NULL, 10) == own->gpus[i].ordinal)
            return own->gpus[i].model;
    return "";
}

char *fb_path_likeness(const fb_figure *path)
{
    if (!path->src)
        return NULL;
    fb_path_kind kind = fb_kind_of_path(path->src, path->dst);
    const fb_gpu_pair *pair = fb_pair_of(path->run, path->src, path->dst);
    const char *from = model_of(path->run, path->src), *to = model_of(path->run, path->dst);
    if (kind == FB_NETWORK_PATH)
        return fb_format("%d", kind);
    if (kind != FB_PEER_PATH)
        return fb_format("%d %d %s%s", kind, fb_starts_with(path->src, "gpu"), from, to);
    return pair ? fb_format("%d %d %d %g %g %s, %s", kind, pair->link, pair->peer_access,
                            pair->rank, pair->link == FB_NVLINK_PATH ? 0 : pair->distance, from, to)
                : NULL;
}

bool fb_is_equal_by_design(const fb_figure *path)
{
    const fb_gpu_pair *pair = fb_pair_of(path->run, path->src, path->dst);
    return !strcmp(path->src, path->dst) || (pair && pair->link == FB_NVLINK_PATH);
}

/* How far from the median is too far, as a share of it. `sorted` is used up. */
static double outlier_share(double *sorted, size_t count)
{
    double median = fb_median_of_sorted(sorted, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = fabs(sorted[i] - median);
    return DEVIATIONS * fb_median(sorted, count) / median;
}

/* Among a few nodes, one bad node has half of the links or more and so sets the median. There the
 * better half of the links are the peers. `sorted` is used up. */
static double outlier_bound(double *sorted, size_t count, const fb_figures *figures)
{
    const fb_curve *curve = figures->curve;
    double least =
        fmax(LEAST_SHORTFALL, fb_latest_run(figures->evidence, curve->series)->tolerance);
    bool few = curve->has_links && count <= FEW_LINKS;
    if (curve->higher_is_better) {
        size_t left_out = few ? count / 2 : 0;
        double median = fb_median_of_sorted(sorted + left_out, count - left_out),
               share = fmax(least, outlier_share(sorted + left_out, count - left_out));
        return median * (1 - fmin(share, MOST_SHORTFALL));
    }
    double median = fb_median_of_sorted(sorted, count),
           most = (few ? fb_percentile(sorted, count, 25) : median) * (1 + MOST_EXCESS);
    return fmin(most,
                median * (1 + fmax(EXCESS_PER_SHORTFALL * least, outlier_share(sorted, count))));
}

typedef struct value_list {
    double *items;
    size_t count;
    bool takes_worst;
} value_list;

static void add_value(void *state, const fb_figure *figure)
{
    value_list *values = state;
    if (!isnan(figure->value))
        FB_PUSH(values->items, values->count, values->takes_worst ? figure->worst : figure->value);
}

static double *sorted_values(const fb_figures *figures, size_t *count)
{
    /* A link that was not retested has no best attempt to hold against those of the others. */
    value_list values = {.takes_worst = figures->rule->gives_benefit && figures->curve->has_links &&
                                        !figures->curve->higher_is_better};
    fb_sample_figures(figures, add_value, &values);
    fb_sort_values(values.items, *count = values.count);
    return values.items;
}

double fb_peer_bound(const fb_figures *figures)
{
    const fb_limit *limit = &figures->rule->limit;
    size_t count;
    FB_AUTO_FREE double *values = sorted_values(figures, &count);
    if (figures->curve->has_cores && limit->kind == FB_OUTLIER) {
        double usual = count < 2 ? NAN : values[(count - 1) / 2];
        return fmax(usual + CORE_EXCESS, usual * CORE_FACTOR);
    }
    if (count < FB_FEWEST_PEERS)
        return NAN;
    if (limit->kind == FB_OUTLIER)
        return outlier_bound(values, count, figures);
    return fb_median_of_sorted(values, count) *
           (figures->curve->higher_is_better ? 1 - limit->value : 1 + limit->value);
}

double fb_better_figure(const fb_figures *figures)
{
    size_t count;
    FB_AUTO_FREE double *values = sorted_values(figures, &count);
    return count < FB_FEWEST_PEERS ? NAN : values[count - 1 - FB_MAX(count / 16, 1)];
}
