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
/* A far rack adds this many us, with 500 m of cable. */
#define LONGEST_CABLE 2.5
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
    return curve->has_links ? fb_reach_of(series->benchmark) == FB_ALL_LINKS
                            : on_each_node || fb_key_has(series, "labels.switch");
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
} value_list;

/* One list for all figures, or with `by_class` one for each class of link. */
typedef struct value_lists {
    const fb_figures *figures;
    bool by_class;
    value_list *lists;
    size_t count;
    size_t *places; /* with one vote for each sender and class: where its value is, plus 1 */
} value_lists;

static void add_value(void *state, const fb_figure *figure)
{
    value_lists *all = state;
    const fb_figures *figures = all->figures;
    value_list *list = &all->lists[all->by_class ? fb_link_class(figures, figure->ends) : 0];
    /* A link that was not retested has no best attempt to hold against those of the others. */
    bool takes_worst = figures->rule->gives_benefit && figures->curve->has_links &&
                       !figures->curve->higher_is_better;
    size_t *place = all->places
                        ? &all->places[figure->ends.from * all->count + (size_t)(list - all->lists)]
                        : &(size_t){0};
    if (*place)
        list->items[*place - 1] = fmax(list->items[*place - 1], figure->value);
    else if (!isnan(figure->value)) {
        FB_PUSH(list->items, list->count, takes_worst ? figure->worst : figure->value);
        *place = list->count;
    }
}

static value_lists sorted_values(const fb_figures *figures, bool by_class)
{
    value_lists all = {figures, by_class, .count = by_class ? fb_link_classes(figures) : 1};
    all.lists = fb_alloc(all.count, sizeof *all.lists);
    /* A sweep of the cables adds pairs wherever it is in doubt, so its slow parts would set the
     * median. */
    if (by_class && figures->curve->higher_is_better &&
        fb_key_has(figures->curve->series, "params.cover"))
        all.places = fb_alloc(figures->evidence->cluster.count * all.count, sizeof *all.places);
    fb_sample_figures(figures, add_value, &all);
    free(all.places);
    for (size_t i = 0; i < all.count; i++)
        fb_sort_values(all.lists[i].items, all.lists[i].count);
    return all;
}

static void value_lists_free(value_lists *all)
{
    for (size_t i = 0; i < all->count; i++)
        free(all->lists[i].items);
    free(all->lists);
}

/* Uses the list up. */
static double peer_bound(const fb_figures *figures, value_list peers)
{
    const fb_limit *limit = &figures->rule->limit;
    if (figures->curve->has_cores && limit->kind == FB_OUTLIER) {
        double usual = peers.count < 2 ? NAN : peers.items[(peers.count - 1) / 2];
        return fmax(usual + CORE_EXCESS, usual * CORE_FACTOR);
    }
    if (peers.count < FB_FEWEST_PEERS)
        return NAN;
    if (limit->kind == FB_OUTLIER)
        return outlier_bound(peers.items, peers.count, figures);
    return fb_median_of_sorted(peers.items, peers.count) *
           (figures->curve->higher_is_better ? 1 - limit->value : 1 + limit->value);
}

/* For the paths between two kinds of node, by length. A large message is as quick on any, so the
 * best of them set the bound for all. A length with too few links takes that of the others. */
static void bound_lengths(const fb_figures *figures, const value_list *peers, double *bounds,
                          double *usuals)
{
    bool rising = figures->curve->higher_is_better, is_time = !strcmp(figures->curve->unit, "us"),
         seeks_outliers = figures->rule->limit.kind == FB_OUTLIER,
         all_alike = figures->items->sample->size >= FB_LARGE_MESSAGE;
    double (*better)(double, double) = rising ? fmax : fmin,
                             (*worse)(double, double) = rising ? fmin : fmax;
    double best = NAN, strictest = NAN, laxest = NAN;
    FB_AUTO_FREE double *pooled = NULL;
    size_t count = 0;
    for (int length = 0; length < FB_LENGTHS; length++) {
        for (size_t i = 0; i < peers[length].count && count < FEW_LINKS; i++)
            FB_PUSH(pooled, count, peers[length].items[i]);
        usuals[length] = fb_median_of_sorted(peers[length].items, peers[length].count);
        bounds[length] = peer_bound(figures, peers[length]);
        best = better(best, isnan(bounds[length]) ? NAN : usuals[length]);
        strictest = better(strictest, bounds[length]);
        laxest = worse(laxest, bounds[length]);
    }
    fb_sort_values(pooled, count);
    if (isnan(best)) {
        best = fb_median_of_sorted(pooled, count);
        strictest = laxest = peer_bound(figures, (value_list){pooled, count});
    }
    for (int length = 0; length < FB_LENGTHS; length++) {
        usuals[length] = all_alike || isnan(bounds[length]) ? best : usuals[length];
        bounds[length] = all_alike ? strictest : isnan(bounds[length]) ? laxest : bounds[length];
        if (is_time && seeks_outliers && length != FB_SAME_SWITCH &&
            figures->rail->fabric.knowledge && !isnan(bounds[length]))
            bounds[length] = fmin(fmax(bounds[length], usuals[length] + LONGEST_CABLE),
                                  best * (1 + MOST_EXCESS) + LONGEST_CABLE);
    }
}

void fb_set_bounds(fb_figures *figures)
{
    const fb_limit *limit = &figures->rule->limit;
    bool by_peers = limit->kind >= FB_OF_FLEET;
    figures->bound = by_peers ? NAN : limit->value;
    if (!by_peers && !figures->rail)
        return;
    FB_AUTO(value_lists) peers = sorted_values(figures, figures->rail);
    if (!figures->rail) {
        figures->bound = peer_bound(figures, peers.lists[0]);
        return;
    }
    double *bounds = fb_keep(&figures->store, fb_alloc(3 * peers.count, sizeof(double))),
           *medians = bounds + 2 * peers.count, *usuals = bounds + peers.count;
    for (size_t i = 0; i < peers.count; i++)
        medians[i] = fb_median_of_sorted(peers.lists[i].items, peers.lists[i].count);
    for (size_t first = 0; first < peers.count; first += FB_LENGTHS)
        bound_lengths(figures, peers.lists + first, bounds + first, usuals + first);
    for (size_t i = 0; by_peers && i < peers.count; i++)
        figures->bound =
            (figures->curve->higher_is_better ? fmax : fmin)(figures->bound, bounds[i]);
    figures->bounds = by_peers ? bounds : NULL;
    figures->usuals = usuals;
    figures->medians = medians;
}

/* Paths of one length may fall into several classes of latency, which a file does not tell apart.
 */
double fb_slowest_usual(const fb_figures *links)
{
    FB_AUTO(value_lists) peers = sorted_values(links, true);
    double slowest = NAN;
    for (size_t i = 0; i < peers.count; i++) {
        const value_list *own = &peers.lists[i];
        if (own->count && links->curve->higher_is_better)
            slowest = fmin(slowest, links->usuals[i]);
        else if (own->count)
            slowest = fmax(slowest,
                           fmin(fb_percentile(own->items, own->count, 90), 1.5 * links->usuals[i]));
    }
    return slowest;
}

double fb_better_figure(const fb_figures *figures)
{
    FB_AUTO(value_lists) all = sorted_values(figures, false);
    size_t count = all.lists->count;
    return count < FB_FEWEST_PEERS ? NAN : all.lists->items[count - 1 - FB_MAX(count / 16, 1)];
}
