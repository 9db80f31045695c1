/* From the samples of a row to one figure for each link, or for the series.
 *
 * A figure is the worst of its occasions, so no old result outvotes a new one, and no new one an
 * old one. Within one it is the median: of a link's attempts in one sweep, or of the launches of
 * one `fabricbench run`. */
#include "judge/accept/figures.h"

#include "judge/accept/rule_scope.h"
#include "results/model/impossible_figures.h"
#include "stats/summary.h"

#include <string.h>

/* Launches differ by this much with nothing wrong. */
#define SCATTER 0.2
enum { NEARBY = 4 }; /* sizes within this factor */
enum { MOST_SAMPLED = 1000000, FEWEST_FOR_TWO_PAIRS = 4 };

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
    double sign; /* a figure times this is a cost: higher is worse */
    double *costs;
    bool *loaded; /* for each of those: it may have collided */
    fb_figures *figures;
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
    double nominal = t->evidence->runs[sample->run].nominal,
           share = nominal > 0 ? sample->figures[FB_MEAN] / nominal : sample->line_rate_share;
    if (!own && isnan(figure))
        own = "lacks that statistic";
    if (!own && sample->size != 0 && !fb_figure_can_be(figure, sample->unit))
        own = "has an impossible value for that statistic";
    if (!own && rule->limit.kind == FB_OF_LINE_RATE && isnan(share))
        own = "has no line rate on record";
    if (own) {
        *fault = own;
        return NAN;
    }
    double cost =
        rule->statistic == FB_WORST ? fmax(t->sign * figure, t->sign * usual) : t->sign * figure;
    return rule->limit.kind == FB_OF_LINE_RATE ? cost * share / sample->figures[FB_MEAN] : cost;
}

static bool is_far_off(double cost, double median)
{
    return cost > median + SCATTER * fabs(median);
}

static bool launch_is_far_off(const tally *t, const fb_row *row, uint32_t run)
{
    const fb_run *runs = t->evidence->results->runs;
    FB_AUTO_FREE double *costs = fb_alloc(row->good, sizeof *costs);
    double own = NAN;
    size_t count = 0;
    for (const fb_sample *s = row->samples; s < row->samples + row->good; s++) {
        if (runs[s->run].occasion == runs[run].occasion)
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
    return !fb_key_has(t->curve->series, "labels.node") &&
           !fb_key_has(t->curve->series, "labels.switch") && !t->curve->has_cores &&
           ((!has_smaller && !has_larger) || (has_smaller && launch_is_far_off(t, row - 1, run)) ||
            (has_larger && launch_is_far_off(t, row + 1, run)));
}

/* `t->costs` has `count` of them, in order of time. Of two middle values the worse is taken. A
 * slowdown that lasts to the end of the launches is not outvoted by those before it. */
static double cost_of_occasion(const tally *t, size_t count, const fb_sample *last)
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

static bool share_an_occasion(const fb_evidence *evidence, const fb_sample *a, const fb_sample *b)
{
    const fb_run *runs = evidence->results->runs;
    return fb_is_link(evidence, a) ? a->run == b->run
                                   : runs[a->run].occasion == runs[b->run].occasion;
}

/* Whether an attempt at a bandwidth may have been slowed by the other pairs of its round. */
static bool may_have_collided(const fb_figures *figures, const fb_sample *sample, fb_link_ends ends)
{
    const fb_run_evidence *own = &figures->evidence->runs[sample->run];
    return figures->rail && own->reach == FB_ALL_LINKS && figures->curve->higher_is_better &&
           (sample->grid ? sample->grid->shared : !sample->alone) && !own->serial &&
           (own->scale > 1 ? own->scale : (size_t)own->setup->ranks) >= FEWEST_FOR_TWO_PAIRS &&
           fb_path_length(&figures->rail->fabric, (int)ends.from, (int)ends.to) != FB_SAME_SWITCH;
}

/* An attempt that may have collided shows only what the link can reach. So the best of them stands
 * if there is no other, and none has a vote against a better one that was made alone. Where nothing
 * is known of the fabric there is no such excuse. Returns how many attempts are left. */
static size_t set_load_apart(const tally *t, size_t count, fb_figure *figure)
{
    bool is_known = t->figures->rail && t->figures->rail->fabric.knowledge;
    double best[2] = {NAN, NAN}; /* alone, and not */
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        best[t->loaded[i]] = fmin(best[t->loaded[i]], t->costs[i]);
        figure->loaded = fmax(figure->loaded, t->loaded[i] ? t->costs[i] : NAN);
        figure->worst = fmax(figure->worst, is_known ? NAN : t->costs[i]);
    }
    for (size_t i = 0; !isnan(best[0]) && i < count; i++)
        if (!t->loaded[i] || !is_known || t->costs[i] <= best[0])
            t->costs[kept++] = t->costs[i];
    t->costs[0] = kept ? t->costs[0] : best[1];
    return FB_MAX(kept, 1);
}

static void add_occasion(const tally *t, const attempt *attempts, size_t count, fb_figure *figure)
{
    const fb_sample *previous = NULL;
    size_t kept = 0;
    bool any_loaded = false, is_firm = false;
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
        t->loaded[kept - 1] = may_have_collided(t->figures, sample, figure->ends);
        any_loaded |= t->loaded[kept - 1];
        is_firm |= !t->loaded[kept - 1];
        previous = sample;
        figure->unsteady |= fb_is_doubtful(sample, t->rule->statistic != FB_MEAN);
    }
    if (!kept)
        return;
    bool was_retested = t->figures->rail && kept > 1 && fb_is_link(t->evidence, previous);
    kept = any_loaded ? set_load_apart(t, kept, figure) : kept;
    double *in_order =
        was_retested ? fb_keep(&t->figures->store, fb_alloc(kept, sizeof(double))) : NULL;
    for (size_t i = 0; in_order && i < kept; i++)
        in_order[i] = t->sign * t->costs[i];
    double cost = cost_of_occasion(t, kept, previous);
    figure->worst = fmax(figure->worst, t->costs[kept - 1]);
    figure->best = fmin(figure->best, cost);
    figure->best_attempt = fmax(figure->best_attempt, is_firm ? t->costs[0] : NAN);
    if (is_firm ? !(cost <= figure->firm) : isnan(figure->firm)) {
        figure->firm = is_firm ? cost : NAN;
        figure->attempts = in_order;
        figure->attempt_count = in_order ? kept : 0;
    }
    if (!(cost <= figure->value)) {
        figure->value = cost;
        figure->sample = figure->fault ? figure->sample : previous;
    }
}

fb_figure fb_figure_at(const fb_evidence *evidence, const fb_sample *sample)
{
    bool has_ends = *sample->src && !fb_is_link(evidence, sample);
    return (fb_figure){.ends = fb_ends_of(evidence, sample),
                       .src = has_ends ? sample->src : NULL,
                       .dst = has_ends ? sample->dst : NULL,
                       .run = &evidence->runs[sample->run],
                       .sample = sample,
                       .value = NAN,
                       .worst = NAN,
                       .firm = NAN,
                       .loaded = NAN,
                       .best = NAN,
                       .best_attempt = NAN};
}

static fb_figure sum_up(const tally *t, const attempt *attempts, size_t count)
{
    fb_figure figure = fb_figure_at(t->evidence, attempts->sample);
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && share_an_occasion(t->evidence, attempts[first].sample,
                                                               attempts[end].sample);)
            end++;
        add_occasion(t, attempts + first, end - first, &figure);
        figure.repeated = first > 0;
    }
    figure.run = &t->evidence->runs[figure.sample->run];
    double *costs[] = {&figure.value,  &figure.worst, &figure.firm,
                       &figure.loaded, &figure.best,  &figure.best_attempt};
    for (size_t i = 0; i < FB_COUNT(costs); i++)
        *costs[i] *= t->sign;
    return figure;
}

/* What a launch measured before it crashed or hung supplies nothing that is missing. But beside
 * other data it is judged too, or failing would hide a bad figure. */
static bool is_judged(const fb_evidence *evidence, const fb_rule *rule, const fb_sample *sample,
                      bool has_other_data)
{
    const fb_run_evidence *run = &evidence->runs[sample->run];
    if (!fb_is_on_path(evidence, rule, sample) ||
        (evidence->has_outsiders && fb_is_outside(evidence, fb_ends_of(evidence, sample))))
        return false;
    if (rule->takes_simulated)
        return sample->good && sample->validated;
    if (run->failed)
        return has_other_data && !fb_sample_fault(sample);
    return rule->limit.kind == FB_OUTLIER ? fb_is_evidence(evidence, sample) : !run->set_aside;
}

static attempt attempt_of(const fb_evidence *evidence, const fb_sample *s)
{
    bool by_names = *s->src && !fb_is_link(evidence, s);
    const fb_subject *leaf = evidence->runs[s->run].leaf;
    return (attempt){by_names ? (fb_link_ends){s->ends[0], s->ends[1]}
                     : leaf   ? (fb_link_ends){FB_NO_NODE, (uint32_t)leaf->index}
                              : fb_ends_of(evidence, s),
                     evidence->results->runs[s->run].order, s};
}

static void add_first(void *state, const fb_figure *figure)
{
    fb_figures *figures = state;
    if (!figures->count)
        FB_PUSH(figures->items, figures->count, *figure);
}

void fb_add_figures(fb_figures *figures, const fb_curve *curve, const fb_row *row)
{
    const fb_evidence *evidence = figures->evidence;
    FB_AUTO_FREE double *costs = fb_alloc(row->count, sizeof *costs);
    FB_AUTO_FREE bool *loaded = fb_alloc(row->count, sizeof *loaded);
    FB_AUTO_FREE attempt *attempts = fb_alloc(row->count, sizeof *attempts);
    tally t = {evidence, figures->rule, curve,  row, curve->higher_is_better ? -1 : 1,
               costs,    loaded,        figures};
    size_t count = 0;
    figures->curve = curve;
    figures->rail = fb_has_gpu_paths(curve)
                        ? NULL
                        : evidence->rail_of[curve->series - evidence->results->series];
    for (const fb_sample *s = row->samples; s < row->samples + row->count; s++)
        if (!is_judged(evidence, figures->rule, s, row->good > 0))
            continue;
        else if (fb_is_grid(evidence, s))
            FB_PUSH(figures->grids, figures->grid_count, s);
        else
            attempts[count++] = attempt_of(evidence, s);
    fb_sort(attempts, count, sizeof *attempts, by_link_and_time);
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && attempts[end].ends.from == attempts[first].ends.from &&
                              attempts[end].ends.to == attempts[first].ends.to;)
            end++;
        FB_PUSH(figures->items, figures->count, sum_up(&t, attempts + first, end - first));
        /* A log may have figures that are of no two nodes. */
        figures->rail =
            figures->items[figures->count - 1].ends.to == FB_NO_NODE ? NULL : figures->rail;
    }
    /* The links that have samples of their own may all be on other paths than the rule's. */
    if (!figures->count)
        fb_sample_figures(figures, add_first, figures);
}

void fb_figures_free(fb_figures *figures)
{
    free(figures->items);
    free(figures->grids);
    fb_link_set_free(&figures->measured);
    fb_store_free(&figures->store);
}

size_t fb_count_figures(const fb_figures *figures)
{
    size_t count = figures->count;
    for (size_t i = 0; i < figures->grid_count; i++)
        count += figures->grids[i]->grid->count;
    return count;
}

/* Each link of a grid has had one attempt. */
static const char *grid_fault(const fb_evidence *evidence, const fb_rule *rule,
                              const fb_sample *sample)
{
    if (!sample->validated)
        return "was not validated";
    if (rule->statistic >= 0 && rule->statistic != FB_MEDIAN &&
        (rule->statistic != FB_P99 || sample->grid->higher_is_better))
        return "lacks that statistic, since --compact keeps only the median, and a latency's p99";
    if (rule->limit.kind == FB_OF_LINE_RATE && !(sample->grid->line_rate > 0))
        return "has no line rate on record";
    return fb_route_fault(evidence, rule, sample);
}

static void visit_some(const fb_figures *figures, double bound, size_t step,
                       fb_figure_visitor *visit, void *state)
{
    const fb_rule *rule = figures->rule;
    for (size_t i = 0; i < figures->count; i += step)
        visit(state, &figures->items[i]);
    for (size_t i = 0; i < figures->grid_count; i++) {
        fb_figure link = fb_figure_at(figures->evidence, figures->grids[i]);
        const fb_link_grid *grid = link.sample->grid;
        const char *fault = grid_fault(figures->evidence, rule, link.sample);
        int array = rule->statistic == FB_P99 ? FB_ROUND_P99S : FB_ROUND_MEDIANS;
        double scale = rule->limit.kind == FB_OF_LINE_RATE ? 1 / grid->line_rate : 1,
               sign = grid->higher_is_better ? -1 : 1,
               least_cost = fault ? NAN : sign * bound * (1 - sign * 1e-6);
        FB_FOR_CELLS (cell, grid, step) {
            double value = scale * fb_cell_figure(grid, cell, array);
            if (sign * value < least_cost)
                continue;
            link.ends = fb_ends_of_cell(figures->evidence, grid, cell);
            if (fb_is_outside(figures->evidence, link.ends) ||
                !fb_is_link_on_path(figures->rail, rule, link.ends))
                continue;
            bool is_loaded = may_have_collided(figures, link.sample, link.ends);
            link.value = link.worst = link.best = value;
            link.loaded = is_loaded ? value : NAN;
            link.firm = is_loaded ? NAN : value;
            link.fault = !fault && isnan(value) ? "lacks that statistic" : fault;
            visit(state, &link);
        }
    }
}

void fb_visit_figures(const fb_figures *figures, fb_figure_visitor *visit, void *state)
{
    visit_some(figures, figures->bound, 1, visit, state);
}

void fb_visit_all_figures(const fb_figures *figures, fb_figure_visitor *visit, void *state)
{
    visit_some(figures, NAN, 1, visit, state);
}

void fb_sample_figures(const fb_figures *figures, fb_figure_visitor *visit, void *state)
{
    size_t step =
        figures->grid_count ? fb_sampling_step(fb_count_figures(figures), MOST_SAMPLED) : 1;
    visit_some(figures, NAN, step, visit, state);
}

size_t fb_link_classes(const fb_figures *figures)
{
    size_t kinds = FB_MIN(figures->evidence->family_count, FB_MOST_KINDS);
    return kinds * kinds * FB_LENGTHS;
}

size_t fb_link_class(const fb_figures *figures, fb_link_ends ends)
{
    const fb_evidence *evidence = figures->evidence;
    size_t kinds = FB_MIN(evidence->family_count, FB_MOST_KINDS),
           length = (size_t)fb_path_length(&figures->rail->fabric, (int)ends.from, (int)ends.to);
    if (kinds == 1)
        return length;
    size_t a = evidence->nodes[ends.from]->family % kinds,
           b = evidence->nodes[ends.to]->family % kinds;
    return (FB_MIN(a, b) * kinds + FB_MAX(a, b)) * FB_LENGTHS + length;
}

double fb_bound_of(const fb_figures *figures, const fb_figure *figure)
{
    if (figures->bounds)
        return figures->bounds[fb_link_class(figures, figure->ends)];
    if (!figures->rule->within_pcie || !figures->rail)
        return figures->bound;
    const double *shares = figures->rail->pcie_shares;
    return figures->bound * fmin(1, fmin(shares[figure->ends.from], shares[figure->ends.to]));
}

double fb_excess(const fb_figures *figures, const fb_figure *figure, double value)
{
    double bound = fb_bound_of(figures, figure);
    return value == bound ? 1 : figures->curve->higher_is_better ? bound / value : value / bound;
}

bool fb_misses(const fb_figures *figures, const fb_figure *figure, double value)
{
    double excess = fb_excess(figures, figure, value);
    return figures->rule->limit.strict ? excess >= 1 - 1e-12 : excess > 1 + 1e-12;
}

bool fb_is_poor(const fb_figures *figures, const fb_figure *figure)
{
    return figure->fault || (figures->rule && fb_misses(figures, figure, figure->value));
}
