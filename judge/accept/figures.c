/* From the samples of a row to one figure for each link, or for the series.
 *
 * A figure is the worst of its trials, so no old result outvotes a new one, and no new one an old
 * one. Within a trial it is the median: of a link's attempts in one sweep, or of the launches of
 * one `fabricbench run`. */
#include "base/alloc.h"
#include "base/units.h"
#include "judge/accept/gpus.h"
#include "judge/accept/rule_cases.h"
#include "results/model/impossible_figures.h"
#include "results/model/series_key.h"
#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Launches differ by this much with nothing wrong. */
#define SCATTER 0.2
enum { NEARBY = 4 }; /* sizes within this factor */

typedef struct attempt {
    fb_link_ends ends; /* numbers of nodes; for a path between GPUs, of strings */
    uint32_t order;
    const fb_sample *sample;
} attempt;

typedef struct tally {
    const fb_evidence *evidence;
    const fb_rule *rule;
    const fb_curve *curve;
    const fb_row *row;
    const char *node; /* of a run on each node, or NULL */
    double sign;      /* a figure times this is a cost: higher is worse */
    double *costs;
} tally;

static int by_link_and_time(const void *first, const void *second)
{
    const attempt *a = first, *b = second;
    if (a->ends.from != b->ends.from)
        return FB_ORDER(a->ends.from, b->ends.from);
    if (a->ends.to != b->ends.to)
        return FB_ORDER(a->ends.to, b->ends.to);
    return a->order != b->order ? FB_ORDER(a->order, b->order)
                                : FB_ORDER(a->sample->attempt, b->sample->attempt);
}

/* NaN, with `fault` set, if the sample has no figure that the rule can use. */
static double cost_of(const tally *t, const fb_sample *sample, const char **fault)
{
    const fb_rule *rule = t->rule;
    double usual = fb_median_or_mean(sample),
           figure = rule->statistic < 0 ? usual : sample->figures[rule->statistic];
    const char *own = fb_sample_fault(sample);
    if (!own && isnan(figure))
        own = "lacks that statistic";
    if (!own && sample->size != 0 && !fb_figure_can_be(figure, sample->unit))
        own = "has an impossible value for that statistic";
    if (!own && rule->limit.kind == FB_OF_LINE_RATE && isnan(sample->line_rate_share))
        own = "has no line rate on record";
    if (own) {
        *fault = own;
        return NAN;
    }
    double cost =
        rule->statistic == FB_WORST ? fmax(t->sign * figure, t->sign * usual) : t->sign * figure;
    return rule->limit.kind == FB_OF_LINE_RATE
               ? cost * sample->line_rate_share / sample->figures[FB_MEAN]
               : cost;
}

static bool is_far_off(double cost, double median)
{
    return cost > median + SCATTER * fabs(median);
}

static bool launch_is_far_off(const tally *t, const fb_row *row, uint32_t run)
{
    FB_AUTO_FREE double *costs = fb_alloc(row->good, sizeof *costs);
    double own = NAN;
    size_t count = 0;
    for (const fb_sample *s = row->samples; s < row->samples + row->good; s++) {
        if (t->evidence->runs[s->run].trial == t->evidence->runs[run].trial)
            costs[count++] = t->sign * fb_median_or_mean(s);
        own = s->run == run ? t->sign * fb_median_or_mean(s) : own;
    }
    return is_far_off(own, fb_median(costs, count));
}

/* Whether one slow launch is more than a passing disturbance. Among hundreds of nodes or sizes, one
 * is always disturbed, so it must also be slow at a size next to this, if there is any. */
static bool counts_alone(const tally *t, uint32_t run)
{
    const fb_row *row = t->row;
    bool has_smaller = row > t->curve->rows && NEARBY * row[-1].size >= row->size,
         has_larger =
             row + 1 < t->curve->rows + t->curve->row_count && row[1].size <= NEARBY * row->size;
    return !t->node && !t->curve->has_cores &&
           ((!has_smaller && !has_larger) || (has_smaller && launch_is_far_off(t, row - 1, run)) ||
            (has_larger && launch_is_far_off(t, row + 1, run)));
}

/* `t->costs` has `count` of them, in order of time. Of two middle values the worse is taken. A
 * slowdown that lasts to the end of the launches is not outvoted by those before it. */
static double cost_of_trial(const tally *t, size_t count, const fb_sample *last)
{
    double final = t->costs[count - 1], before = t->costs[count - 1 - (count > 1)];
    fb_sort_values(t->costs, count);
    double median = t->costs[count / 2];
    if (t->rule->statistic == FB_WORST)
        return t->costs[count - 1];
    /* Where no contract sets the limit, a bandwidth must be poor in most attempts, and a latency,
     * which any other process can multiply, in all. */
    if (fb_is_link(t->evidence, last))
        return !t->rule->gives_benefit ? median : t->costs[t->sign < 0 ? (count - 1) / 2 : 0];
    if (!is_far_off(final, median))
        return median;
    return counts_alone(t, last->run)   ? final
           : is_far_off(before, median) ? fmin(before, final)
                                        : median;
}

static bool share_a_trial(const fb_evidence *evidence, const fb_sample *a, const fb_sample *b)
{
    return fb_is_link(evidence, a) ? a->run == b->run
                                   : evidence->runs[a->run].trial == evidence->runs[b->run].trial;
}

static void add_trial(const tally *t, const attempt *attempts, size_t count, fb_figure *figure)
{
    const fb_sample *previous = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const fb_sample *sample = attempts[i].sample;
        const char *fault = fb_route_fault(t->evidence, t->rule, sample);
        double cost = cost_of(t, sample, &fault);
        if (fault && !figure->fault) {
            figure->fault = fault;
            figure->sample = sample;
        }
        if (isnan(cost))
            continue;
        /* With --duration a link has several points of one attempt, and the worst counts. */
        if (previous && previous->run == sample->run && previous->attempt == sample->attempt)
            t->costs[kept - 1] = fmax(t->costs[kept - 1], cost);
        else
            t->costs[kept++] = cost;
        previous = sample;
        figure->unsteady |= fb_is_doubtful(sample, t->rule->statistic != FB_MEAN);
        figure->worst = fmax(figure->worst, cost);
    }
    double cost = kept ? cost_of_trial(t, kept, previous) : NAN;
    if (kept && !(cost <= figure->value)) {
        figure->value = cost;
        figure->sample = figure->fault ? figure->sample : previous;
    }
}

static fb_figure sum_up(const tally *t, const attempt *attempts, size_t count)
{
    const fb_sample *sample = attempts->sample;
    const fb_node *nodes = t->evidence->cluster.nodes;
    fb_figure figure = {.src = t->node, .sample = sample, .value = NAN, .worst = NAN};
    if (t->curve->has_cores && *sample->src) {
        figure.ends = attempts->ends;
        figure.src = fb_node_name(&t->evidence->cluster, sample->src);
        figure.core = sample->dst;
    } else if (*sample->src) {
        bool is_link = fb_is_link(t->evidence, sample);
        figure.ends = attempts->ends;
        figure.src = is_link ? nodes[attempts->ends.from].name : sample->src;
        figure.dst = is_link ? nodes[attempts->ends.to].name : sample->dst;
    } else if (attempts->ends.from != FB_NO_NODE) {
        figure.ends = attempts->ends;
        figure.src = nodes[figure.ends.from].name;
        figure.dst = figure.ends.to == FB_NO_NODE ? NULL : nodes[figure.ends.to].name;
    }
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && share_a_trial(t->evidence, attempts[first].sample,
                                                           attempts[end].sample);)
            end++;
        add_trial(t, attempts + first, end - first, &figure);
        figure.repeated = first > 0;
    }
    figure.value *= t->sign;
    figure.worst *= t->sign;
    return figure;
}

/* What a launch measured before it crashed or hung supplies nothing that is missing. But beside
 * other data it is judged too, or failing would hide a bad figure. */
static bool is_judged(const fb_evidence *evidence, const fb_rule *rule, const fb_sample *sample,
                      bool has_other_data)
{
    const fb_run_evidence *run = &evidence->runs[sample->run];
    if (!fb_is_on_path(evidence->results, rule, sample))
        return false;
    if (rule->takes_simulated)
        return sample->good && sample->validated;
    if (run->failed)
        return has_other_data && !fb_sample_fault(sample);
    return rule->limit.kind == FB_OUTLIER ? fb_is_evidence(evidence, sample) : !run->set_aside;
}

void fb_add_figures(fb_figures *figures, const fb_evidence *evidence, const fb_rule *rule,
                    const fb_curve *curve, const fb_row *row)
{
    const char *label = fb_key_value(curve->series, "labels.node");
    tally t = {.evidence = evidence,
               .rule = rule,
               .curve = curve,
               .row = row,
               .node = *label ? fb_node_name(&evidence->cluster, label) : NULL,
               .sign = curve->higher_is_better ? -1 : 1,
               .costs = fb_alloc(row->count, sizeof(double))};
    attempt *attempts = fb_alloc(row->count, sizeof *attempts);
    size_t count = 0;
    for (const fb_sample *s = row->samples; s < row->samples + row->count; s++)
        if (!is_judged(evidence, rule, s, row->good > 0))
            continue;
        else if (fb_is_grid(evidence, s))
            FB_PUSH(figures->grids, figures->grid_count, s);
        else
            attempts[count++] = (attempt){fb_is_link(evidence, s) ? fb_ends_of(evidence, s)
                                          : *s->src ? (fb_link_ends){s->ends[0], s->ends[1]}
                                                    : fb_hosts_of_log(evidence, s->run),
                                          evidence->runs[s->run].order, s};
    fb_sort(attempts, count, sizeof *attempts, by_link_and_time);
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && attempts[end].ends.from == attempts[first].ends.from &&
                              attempts[end].ends.to == attempts[first].ends.to;)
            end++;
        FB_PUSH(figures->items, figures->count, sum_up(&t, attempts + first, end - first));
    }
    free(t.costs);
    free(attempts);
}

void fb_add_place(fb_text *text, const fb_results *results, const fb_figure *figure)
{
    const fb_sample *sample = figure->sample;
    const fb_series *series = &results->series[sample->series];
    const char *device = fb_key_value(series, "params.device"),
               *node = fb_key_value(series, "labels.node");
    fb_text_add(text, "%s%s%s", figure->src ? figure->src : fb_key_value(series, "transport"),
                figure->dst ? " to " : "", figure->dst ? figure->dst : "");
    if (figure->core)
        fb_text_add(text, " %s", figure->core);
    if (figure->dst && *node)
        fb_text_add(text, " of %s", node);
    if (*device)
        fb_text_join(text, " ", "on %s", device);
    if (sample->size >= 0)
        fb_text_join(text, " ", "at %s", fb_size_word((uint64_t)sample->size).text);
    fb_add_case(text, &results->series[sample->series]);
}
