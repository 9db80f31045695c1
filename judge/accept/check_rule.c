/* The figures of one rule against its limit. */
#include "base/alloc.h"
#include "base/units.h"
#include "judge/accept/cores.h"
#include "judge/accept/gpus.h"
#include "results/model/series_key.h"
#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An outlier is this many robust deviations from the median, and at least as far as fb_links
 * retests. */
#define DEVIATIONS (6 * 1.4826)
#define LEAST_SHORTFALL 0.2
#define MOST_SHORTFALL 0.5
#define EXCESS_PER_SHORTFALL 5
#define MOST_EXCESS 4.0
/* Of the better ones among like paths between GPUs. */
#define SHARE_OF_THE_BETTER (2.0 / 3)
enum { FEWEST_PEERS = 3, FEW_LINKS = 30 };

typedef struct rule_check {
    fb_acceptance *acceptance;
    const fb_rule *rule;
    fb_check *check;
    size_t checked, outvoted, unsteady;
    bool on_gpus, cautioned;
    double closest; /* the worst figure over its bound; above 1 fails */
} rule_check;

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
static double outlier_bound(double *sorted, size_t count, const fb_curve *curve)
{
    double least = fmax(LEAST_SHORTFALL, fb_json_get_real(curve->series->record, "tolerance"));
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

/* NaN if there are too few peers. */
static double fleet_bound(const fb_rule *rule, const fb_figures *figures, const fb_curve *curve)
{
    const fb_limit *limit = &rule->limit;
    /* A link that was not retested has no best attempt to hold against those of the others. */
    bool by_worst = rule->gives_benefit && curve->has_links && !curve->higher_is_better;
    double *values = fb_alloc(figures->count, sizeof *values);
    size_t count = 0;
    for (size_t i = 0; i < figures->count; i++)
        if (!isnan(figures->items[i].value))
            values[count++] = by_worst ? figures->items[i].worst : figures->items[i].value;
    double median = fb_median(values, count);
    double bound = curve->has_cores && limit->kind == FB_OUTLIER
                       ? fb_noisy_core_bound(values, count)
                   : count < FEWEST_PEERS ? NAN
                   : limit->kind == FB_OUTLIER
                       ? outlier_bound(values, count, curve)
                       : median * (curve->higher_is_better ? 1 - limit->value : 1 + limit->value);
    free(values);
    return bound;
}

static double ratio_to(double bound, double value, const fb_curve *curve)
{
    return value == bound ? 1 : curve->higher_is_better ? bound / value : value / bound;
}

static bool misses(const fb_limit *limit, double ratio)
{
    return limit->strict ? ratio >= 1 - 1e-12 : ratio > 1 + 1e-12;
}

/* The figures of one size against their bound. */
typedef struct row_check {
    rule_check *rule_check;
    const fb_curve *curve;
    double bound, closest;
    fb_figure worst;
    size_t poor;
    fb_blame blame;
} row_check;

/* From the units of results to those that the rule was written in. */
static double scale_of(const fb_limit *limit)
{
    return limit->kind == FB_OF_LINE_RATE ? 100
           : limit->written_in            ? 1 / limit->written_in->factor
                                          : 1;
}

static const char *unit_of(const fb_limit *limit, const char *otherwise)
{
    return limit->kind == FB_OF_LINE_RATE ? "% of line rate"
           : limit->written_in            ? limit->written_in->name
                                          : otherwise;
}

static const char *relation_of(const fb_limit *limit, bool at_most)
{
    return at_most ? limit->strict ? "<" : "<=" : limit->strict ? ">" : ">=";
}

static double ratio_of(const row_check *r, const fb_figure *figure)
{
    return figure->fault ? INFINITY : ratio_to(r->bound, figure->value, r->curve);
}

static char *describe(const row_check *r, const fb_figure *s)
{
    const fb_results *results = r->rule_check->acceptance->evidence.results;
    const fb_limit *limit = &r->rule_check->rule->limit;
    const fb_run *run = &results->runs[s->sample->run];
    const char *carrier = *s->sample->transport
                              ? s->sample->transport
                              : fb_key_value(&results->series[run->series], "carrier");
    fb_text text = {0};
    fb_add_place(&text, results, s);
    if (s->fault)
        fb_text_add(&text, " %s (it ran on %s)", s->fault, carrier);
    else
        fb_text_add(
            &text, ": %s %s against a limit of %s", fb_figure_word(s->value * scale_of(limit)).text,
            unit_of(limit, s->sample->unit), fb_figure_word(r->bound * scale_of(limit)).text);
    if (s->poor && s->repeated)
        fb_text_add(&text, " (%s%s%s; no other run outvotes it)", run->path, *run->time ? ", " : "",
                    run->time);
    return fb_text_take(&text);
}

static fb_rerun rerun_of(const row_check *r, const fb_figure *s)
{
    return (fb_rerun){.like =
                          &r->rule_check->acceptance->evidence.results->series[s->sample->series],
                      .rule = r->rule_check->rule,
                      .size = s->sample->size < 0 || (s->dst && !r->curve->higher_is_better)
                                  ? (fb_word){""}
                                  : fb_size_word((uint64_t)s->sample->size)};
}

static void add_to_sheet(const row_check *r, const char *suspect, const fb_figure *s)
{
    fb_acceptance *acceptance = r->rule_check->acceptance;
    const fb_evidence *evidence = &acceptance->evidence;
    if (!suspect || fb_has_finding(acceptance, suspect, r->rule_check->rule->name))
        return;
    FB_AUTO_FREE bool *hosts = fb_alloc(evidence->cluster.count, sizeof *hosts);
    fb_rerun rerun = rerun_of(r, s);
    if (r->blame.nodes && s->dst) {
        hosts[s->ends.from] = hosts[s->ends.to] = true;
        rerun.hosts = hosts;
    } else if (fb_key_has(rerun.like, "labels.node") || evidence->runs[s->sample->run].imported) {
        fb_mark_hosts(evidence, s->sample, hosts);
        rerun.hosts = hosts;
    }
    FB_AUTO_FREE char *detail = describe(r, s),
                      *command = fb_rerun_command(acceptance, rerun, "NEW");
    fb_add_finding_about(acceptance, suspect, r->rule_check->rule->name, detail, command);
}

/* Of two nodes, and not of two GPUs. */
static bool is_between_nodes(const fb_evidence *evidence, const fb_figure *s)
{
    return s->dst && (evidence->runs[s->sample->run].reach == FB_ALL_LINKS || !*s->sample->src);
}

/* The one node that a figure is of, or "". */
static const char *node_of(const fb_evidence *evidence, const fb_figure *s)
{
    fb_link_ends hosts = fb_hosts_of_log(evidence, s->sample->run);
    return hosts.from != FB_NO_NODE && hosts.to == FB_NO_NODE
               ? evidence->cluster.nodes[hosts.from].name
               : fb_key_value(&evidence->results->series[s->sample->series], "labels.node");
}

static void blame_figure(void *state, const fb_figure *s)
{
    row_check *r = state;
    fb_acceptance *acceptance = r->rule_check->acceptance;
    const fb_rule *rule = r->rule_check->rule;
    if (!misses(&rule->limit, ratio_of(r, s)))
        return;
    const char *node = node_of(&acceptance->evidence, s), *culprits[2] = {0};
    for (int side = 0; side < 2 && r->blame.nodes && is_between_nodes(&acceptance->evidence, s);
         side++)
        add_to_sheet(r, culprits[side] = fb_culprit(&r->blame, s->ends, side), s);
    if (*node && !r->blame.nodes) {
        add_to_sheet(r, fb_node_name(&acceptance->evidence.cluster, node), s);
        fb_suspect_node(acceptance, node, "%s", rule->name);
    } else if (s->dst && !culprits[0] && !culprits[1]) {
        fb_figure shown = *s;
        shown.value *= scale_of(&rule->limit);
        shown.unit = unit_of(&rule->limit, s->sample->unit);
        add_to_sheet(r, fb_suspect_link(acceptance, &shown, rule->name), s);
    }
}

static void find_culprits(row_check *r, const fb_figures *figures)
{
    fb_acceptance *acceptance = r->rule_check->acceptance;
    const fb_evidence *evidence = &acceptance->evidence;
    if (r->blame.poor.count) {
        for (const fb_figure *s = figures->items; s < figures->items + figures->count; s++)
            if (is_between_nodes(evidence, s))
                fb_link_set_add(&r->blame.measured, fb_either_way(s->ends));
        for (size_t i = 0; i < figures->grid_count; i++)
            fb_add_pairs(&r->blame.measured, evidence, figures->grids[i]);
        fb_find_suspects(acceptance, &r->blame, r->rule_check->rule->name);
    }
    if (r->blame.nobody)
        return;
    for (size_t i = 0; i < figures->count; i++)
        blame_figure(r, &figures->items[i]);
    fb_visit_grids(figures, evidence, r->rule_check->rule, r->bound, 1, blame_figure, r);
}

static void find_gpu_culprits(const row_check *r, const fb_figures *figures)
{
    fb_judged_path *paths = fb_alloc(figures->count, sizeof *paths);
    for (size_t i = 0; i < figures->count; i++) {
        const fb_figure *s = &figures->items[i];
        paths[i].place = (fb_gpu_place){s->sample->run, s->sample->src, s->sample->dst};
        if (misses(&r->rule_check->rule->limit, ratio_of(r, s)))
            paths[i].fault = describe(r, s);
    }
    fb_blame_gpu_paths(r->rule_check->acceptance, paths, figures->count);
}

static void find_noisy_cores(const row_check *r, const fb_figures *figures)
{
    FB_AUTO(fb_figures) poor = {0};
    for (const fb_figure *s = figures->items; s < figures->items + figures->count; s++)
        if (s->core && misses(&r->rule_check->rule->limit, ratio_of(r, s)))
            FB_PUSH(poor.items, poor.count, *s);
    fb_blame_cores(r->rule_check->acceptance, &poor);
}

static void report(const row_check *r, size_t count)
{
    rule_check *h = r->rule_check;
    const fb_limit *limit = &h->rule->limit;
    FB_AUTO_FREE char *text = describe(r, &r->worst);
    FB_AUTO_FREE char *reason =
        count > 1 ? fb_format("%zu of %zu fail, worst %s", r->poor, count, text) : fb_copy(text);
    /* The detail starts with the figure that the check shows. */
    if (r->poor && r->closest > h->closest)
        fb_fail_check_first(h->check, reason);
    else if (r->poor)
        fb_fail_check(h->check, "%s", reason);
    if (r->poor && !h->check->remedies.count)
        fb_remedy_by_repeating(h->acceptance, h->check, "Repair what is named",
                               rerun_of(r, &r->worst));
    if (r->closest <= h->closest)
        return;
    h->closest = r->closest;
    fb_set_figure(h->check, r->worst.fault ? NAN : r->worst.value * scale_of(limit),
                  relation_of(limit, !r->curve->higher_is_better), r->bound * scale_of(limit),
                  unit_of(limit, r->worst.sample->unit));
    if (h->check->passed) {
        h->check->detail.length = 0;
        fb_text_add(&h->check->detail, "closest %s", text);
    }
}

static void judge_figure(void *state, const fb_figure *s)
{
    row_check *r = state;
    rule_check *h = r->rule_check;
    double ratio = ratio_of(r, s);
    bool poor = misses(&h->rule->limit, ratio),
         is_link = is_between_nodes(&h->acceptance->evidence, s);
    r->poor += poor;
    h->unsteady += s->unsteady;
    if (ratio > r->closest || !r->worst.sample) {
        r->closest = fmax(ratio, r->closest);
        r->worst = *s;
        r->worst.poor = poor;
    }
    if (!poor && !misses(&h->rule->limit, ratio_to(r->bound, s->worst, r->curve)))
        return;
    if (is_link && (poor || !h->acceptance->evidence.runs[s->sample->run].imported))
        fb_link_set_add(poor ? &r->blame.poor : &h->acceptance->unstable, fb_either_way(s->ends));
    else
        h->outvoted += !poor;
}

/* What the best sixteenth of the figures reach, and at least two of them. */
static double better_figure(const fb_figures *figures)
{
    FB_AUTO_FREE double *values = fb_alloc(figures->count, sizeof *values);
    size_t count = 0;
    for (size_t i = 0; i < figures->count; i++)
        if (!isnan(figures->items[i].value))
            values[count++] = figures->items[i].value;
    fb_sort_values(values, count);
    return count < FEWEST_PEERS ? NAN : values[count - 1 - FB_MAX(count / 16, 1)];
}

/* Three slow GPUs of eight have most of the links, and so set the median. Paths that are equal by
 * design are therefore held against the better ones too. Those over PCIe may differ by design. */
static double bound_by_better_paths(rule_check *h, const fb_figures *like, double bound)
{
    const fb_sample *first = like->items->sample;
    double better = better_figure(like), least = SHARE_OF_THE_BETTER * better;
    size_t slow = 0;
    if (fb_is_equal_by_design(h->acceptance->evidence.results, first))
        return fmax(bound, least);
    for (size_t i = 0; i < like->count; i++)
        slow += like->items[i].value < least && like->items[i].value >= bound;
    if (slow && !h->cautioned)
        fb_strings_add(&h->acceptance->cautions,
                       "In %s, %zu of %zu like %s paths have under two thirds of the %s %s of the "
                       "better ones. "
                       "NUMA distance or a shared PCIe switch may explain that; a rule with a "
                       "'path' would judge it.",
                       h->rule->benchmark, slow, like->count,
                       fb_path_name(fb_kind_of_path(first->src, first->dst)).text,
                       fb_figure_word(better).text, first->unit);
    h->cautioned |= slow > 0;
    return bound;
}

static void check_figures(rule_check *h, const fb_curve *curve, const fb_figures *figures,
                          const fb_figures *sample)
{
    const fb_limit *limit = &h->rule->limit;
    row_check r = {h, curve,
                   limit->kind >= FB_OF_FLEET ? fleet_bound(h->rule, sample, curve) : limit->value,
                   .closest = -1};
    if (isnan(r.bound) && limit->kind == FB_OUTLIER &&
        (h->acceptance->rules->count || fb_has_gpu_paths(curve)))
        return;
    h->checked += fb_count_figures(figures);
    if (isnan(r.bound)) {
        FB_AUTO(fb_text) place = {0};
        fb_add_place(&place, h->acceptance->evidence.results, figures->items);
        fb_fail_check(h->check,
                      "a fleet's median needs at least %d links, or nodes of a run with "
                      "--each-node, and %s has too few like it",
                      FEWEST_PEERS, fb_text_get(&place));
        fb_remedy_by_repeating(h->acceptance, h->check, "Allocate more nodes",
                               (fb_rerun){.like = curve->series,
                                          .nodes = FEWEST_PEERS,
                                          .each_node = !curve->has_links});
        return;
    }
    if (limit->kind == FB_OUTLIER && curve->higher_is_better && fb_has_gpu_paths(curve))
        r.bound = bound_by_better_paths(h, figures, r.bound);
    for (size_t i = 0; i < figures->count; i++)
        judge_figure(&r, &figures->items[i]);
    for (size_t i = 0; i < figures->grid_count; i++)
        h->unsteady += figures->grids[i]->grid->marked;
    fb_visit_grids(figures, &h->acceptance->evidence, h->rule, r.bound, 1, judge_figure, &r);
    report(&r, fb_count_figures(figures));
    if (r.poor && fb_has_gpu_paths(curve))
        find_gpu_culprits(&r, figures);
    else if (r.poor && curve->has_cores)
        find_noisy_cores(&r, figures);
    else if (r.poor)
        find_culprits(&r, figures);
    fb_blame_free(&r.blame);
}

/* The paths of a GPU node differ by nature, so only like ones are held against each other. */
static void check_gpu_paths(rule_check *h, const fb_curve *curve, const fb_figures *figures)
{
    const fb_limit *limit = &h->rule->limit;
    fb_map groups = {0};
    for (const fb_figure *s = figures->items; s < figures->items + figures->count; s++) {
        FB_AUTO_FREE char *likeness =
            limit->kind >= FB_OF_FLEET
                ? fb_path_likeness(h->acceptance->evidence.results, s->sample)
                : NULL;
        if (!likeness && limit->kind == FB_OUTLIER)
            continue;
        fb_entry *group = fb_map_at(&groups, likeness ? likeness : "");
        fb_figure *members = group->pointer;
        FB_PUSH(members, group->number, *s);
        group->pointer = members;
    }
    for (size_t i = 0; i < groups.count; i++) {
        fb_figures like = {.items = groups.entries[i]->pointer, .count = groups.entries[i]->number};
        check_figures(h, curve, &like, &like);
    }
    fb_free_groups(&groups);
    h->on_gpus = true;
}

static bool worst_is_noted(const fb_acceptance *acceptance, const fb_curve *curve)
{
    json_t *row;
    size_t index;
    json_array_foreach (acceptance->worst_nodes, index, row)
        if (!strcmp(fb_json_get(row, "benchmark"), curve->series->benchmark) &&
            !strcmp(fb_json_get(row, "metric"), curve->metric))
            return true;
    return false;
}

/* `peers` differ only in their node, or in their stack. */
static void check_peers(rule_check *h, const fb_series *const *peers, size_t count)
{
    const fb_evidence *evidence = &h->acceptance->evidence;
    for (int64_t size = h->rule->min_size, next; size <= h->rule->max_size && size < INT64_MAX;
         size = next) {
        const fb_curve *lead = NULL;
        fb_figures figures = {0};
        next = INT64_MAX;
        for (size_t p = 0; p < count; p++) {
            const fb_curve *curve = fb_curve_for(evidence->results, h->rule, peers[p]);
            for (size_t r = 0; curve && r < curve->row_count; r++) {
                if (curve->rows[r].size == size)
                    fb_add_figures(&figures, evidence, h->rule, lead = curve, &curve->rows[r]);
                next = curve->rows[r].size > size ? FB_MIN(next, curve->rows[r].size) : next;
            }
        }
        if (lead && figures.count && fb_has_gpu_paths(lead)) {
            check_gpu_paths(h, lead, &figures);
        } else if (lead && figures.count) {
            FB_AUTO(fb_figures) sample = fb_sample_figures(&figures, evidence, h->rule);
            check_figures(h, lead, &figures, &sample);
            if ((next == INT64_MAX || next > h->rule->max_size) &&
                h->rule->limit.kind != FB_OF_LINE_RATE && !lead->has_cores &&
                !worst_is_noted(h->acceptance, lead))
                fb_note_worst(h->acceptance, &figures, &sample, lead, size);
        }
        fb_figures_free(&figures);
    }
}

/* Why all of the series' samples within the rule's sizes are set aside; NULL if it has none. */
static const char *why_unused(const fb_evidence *evidence, const fb_rule *rule,
                              const fb_series *series, const char *unfit)
{
    const fb_curve *curve = fb_curve_for(evidence->results, rule, series);
    for (size_t r = 0; curve && r < curve->row_count; r++)
        if (curve->rows[r].size >= rule->min_size && curve->rows[r].size <= rule->max_size)
            return unfit ? unfit : evidence->runs[curve->rows[r].samples->run].set_aside;
    return NULL;
}

static void fail_for_no_data(rule_check *h, const char *unused)
{
    const fb_rule *rule = h->rule;
    const fb_evidence *evidence = &h->acceptance->evidence;
    bool per_node = fb_stays_in_node(rule->benchmark);
    int64_t nodes = rule->nodes || (fb_reach_of(rule->benchmark) == FB_SOME_RANKS && !per_node)
                        ? rule->nodes
                        : h->acceptance->rules->nodes;
    if (!strcmp(rule->benchmark, "gpu_network") && !fb_rule_where(rule, "nodes"))
        nodes = FB_MAX(nodes, 2);
    for (size_t i = 0; !unused && i < evidence->results->series_count; i++)
        if (fb_is_unwanted_sum(rule, &evidence->results->series[i]))
            unused = "the sum of both directions, which only 'where: {direction: both}' takes";
    fb_text sizes = {0};
    char *transport = fb_format("%s", rule->transport.text),
         *offloaded = strstr(transport, "offloaded");
    if (offloaded)
        offloaded[offloaded > transport ? -1 : 0] = '\0';
    if (rule->min_size >= 0)
        fb_text_add(&sizes, "%s", fb_size_word((uint64_t)rule->min_size).text);
    if (rule->max_size > rule->min_size && rule->max_size < INT64_MAX)
        fb_text_add(&sizes, ":%s", fb_size_word((uint64_t)rule->max_size).text);
    if (unused)
        fb_fail_check(h->check, "its only data is %s", unused);
    else
        fb_fail_check(h->check, "no data: no %s of %s was measured%s%s%s%s%s", rule->limit.metric,
                      rule->benchmark, sizes.length ? " at " : "", fb_text_get(&sizes),
                      *transport ? " over " : "", transport,
                      rule->where.count ? " with what 'where' asks for"
                      : rule->path      ? " on such a path"
                                        : "");
    /* The same hosts again would give loopback again. */
    if (unused && fb_starts_with(unused, "loopback") && nodes < 2 &&
        evidence->cluster.host_count < 2)
        fb_add_remedy(h->check,
                      "If the rule is for one node, add 'nodes: 1' to its 'where'. Otherwise "
                      "repeat the 'fabricbench run' with --hosts that name two nodes or more");
    else
        fb_remedy_by_adding(h->acceptance, h->check,
                            (fb_rerun){.benchmark = rule->benchmark,
                                       .transport = transport,
                                       .rule = rule,
                                       .each_node = per_node && evidence->cluster.host_count,
                                       .device = fb_rule_where(rule, "device"),
                                       .sizes = sizes.data,
                                       .nodes = nodes});
    fb_text_free(&sizes);
    free(transport);
}

static void fail_for_few_paths(const rule_check *h)
{
    fb_fail_check(h->check, "it takes %d like paths to find an outlier, and there are no rules",
                  FEWEST_PEERS);
    fb_add_remedy(h->check, "Give --rules, or measure more nodes with --each-node");
}

void fb_check_rule(fb_acceptance *acceptance, const fb_rule *rule)
{
    const fb_results *results = acceptance->evidence.results;
    rule_check h = {acceptance, rule, fb_add_check(acceptance, "%s", rule->name), .closest = -1};
    const fb_series **covered = NULL;
    const char *unused = NULL, *unfit;
    size_t count = 0;
    fb_set_figure(h.check, NAN, relation_of(&rule->limit, rule->limit.at_most),
                  rule->limit.kind < FB_OF_FLEET ? rule->limit.value * scale_of(&rule->limit) : NAN,
                  unit_of(&rule->limit, rule->limit.unit));
    for (size_t i = 0; i < results->series_count; i++) {
        const fb_series *series = &results->series[i];
        if (!fb_rule_covers(rule, series, &unfit))
            continue;
        unused = unused ? unused : why_unused(&acceptance->evidence, rule, series, unfit);
        bool is_log = acceptance->rules->imported && json_object_get(series->record, "imported");
        if (!unfit && (is_log || (rule->takes_simulated && series->setup->origin == FB_SIMULATED) ||
                       (!fb_key_has(series, "stack.source") && !series->partial)))
            FB_PUSH(covered, count, series);
    }
    fb_map groups = fb_group_series(covered, count, "labels.node");
    for (size_t i = 0; i < groups.count; i++)
        check_peers(&h, groups.entries[i]->pointer, groups.entries[i]->number);
    fb_free_groups(&groups);
    if (!h.checked && rule->limit.kind == FB_OUTLIER && acceptance->rules->count)
        fb_text_add(&h.check->detail, "not checked: it takes %d links or nodes", FEWEST_PEERS);
    else if (!h.checked && h.on_gpus)
        fail_for_few_paths(&h);
    else if (!h.checked)
        fail_for_no_data(&h, unused);
    else if (rule->limit.kind != FB_OUTLIER)
        fb_check_complete(acceptance, rule, h.check, covered, count);
    if (h.checked && unused && rule->limit.kind != FB_OUTLIER)
        fb_strings_add(&acceptance->notes, "'%s' leaves out data that is %s", rule->name, unused);
    if (h.unsteady)
        fb_text_add(&h.check->detail, " (%zu of %zu figures rest on measurements marked unsteady)",
                    h.unsteady, h.checked);
    if (h.outvoted)
        fb_strings_add(&acceptance->notes,
                       "'%s': in %zu of its figures a launch missed the limit, and the other "
                       "launches of its run outvoted it",
                       rule->name, h.outvoted);
    free(covered);
}
