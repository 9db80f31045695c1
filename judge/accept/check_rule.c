/* The figures of one rule against its limit. */
#include "judge/accept/checks.h"
#include "judge/accept/peers.h"
#include "judge/accept/proof.h"
#include "judge/accept/rule_scope.h"

#include <string.h>

/* Of the better ones among like paths between GPUs. */
#define SHARE_OF_THE_BETTER (2.0 / 3)

typedef struct rule_check {
    fb_check *check;
    const fb_evidence *evidence;
    const fb_rule *rule;
    size_t checked, outvoted, unsteady, excused;
    bool on_gpus;
    const fb_run_evidence *peerless; /* a collective that has too few like it */
    double closest;                  /* the greatest excess of any figure; above 1 fails */
} rule_check;

/* The figures of one size. */
typedef struct row_check {
    rule_check *of;
    fb_figures *figures;
    double closest;
    fb_figure worst;
    size_t poor;
} row_check;

static void show_figure(fb_check *check, double value, double bound, bool at_most, const char *unit)
{
    const fb_limit *limit = &check->rule->limit;
    fb_set_figure(check, fb_as_written(limit, value),
                  at_most         ? limit->strict ? "<" : "<="
                  : limit->strict ? ">"
                                  : ">=",
                  fb_as_written(limit, bound), fb_unit_as_written(limit, unit));
}

static void report(const row_check *r)
{
    fb_check *check = r->of->check;
    size_t count = fb_count_figures(r->figures);
    bool is_closest = r->closest > r->of->closest;
    if (!r->poor && !is_closest)
        return;
    FB_AUTO_FREE char *text = fb_describe_figure(r->figures, &r->worst),
                      *reason = count > 1
                                    ? fb_format("%zu of %zu fail, worst %s", r->poor, count, text)
                                    : fb_copy(text);
    /* The detail starts with the figure that the check shows. */
    if (r->poor && is_closest)
        fb_fail_check_first(check, reason);
    else if (r->poor)
        fb_fail_check(check, "%s", reason);
    if (r->poor) {
        fb_remedy_by_searching(check, r->worst.run);
        (r->figures->rail ? fb_blame_parts : fb_keep_for_blame)(check, r->figures);
    }
    if (!is_closest)
        return;
    r->of->closest = r->closest;
    show_figure(check, r->worst.fault ? NAN : r->worst.value, fb_bound_of(r->figures, &r->worst),
                !r->figures->curve->higher_is_better, r->worst.sample->unit);
    if (check->passed) {
        check->detail.length = 0;
        fb_text_add(&check->detail, "closest %s", text);
    }
}

static void judge_figure(void *state, const fb_figure *s)
{
    row_check *r = state;
    fb_figures *figures = r->figures;
    if (fb_is_poor(figures, s) || fb_misses(figures, s, s->loaded))
        fb_prove_parts(figures);
    fb_standing standing = fb_standing_of_figure(figures, s);
    bool passes = standing <= FB_EXCUSED;
    /* A figure that passes in spite of its value is not the one to show. */
    double excess = s->fault                           ? INFINITY
                    : passes && fb_is_poor(figures, s) ? 0
                                                       : fb_excess(figures, s, s->value);
    r->of->unsteady += s->unsteady;
    r->of->excused += standing == FB_EXCUSED;
    if (excess > r->closest || !r->worst.sample) {
        r->closest = fmax(excess, r->closest);
        r->worst = *s;
    }
    r->poor += !passes;
    /* Static routes can make collisions gather on one node, so those are no sign of instability. */
    bool has_dipped =
        standing == FB_EXCUSED ? !figures->rail->fabric.knowledge : fb_misses(figures, s, s->worst);
    if (!passes || !has_dipped)
        return;
    if (s->ends.to != FB_NO_NODE && !s->run->imported)
        fb_link_set_add(&r->of->check->of->unstable, fb_either_way(s->ends));
    else
        r->of->outvoted++;
}

/* Three slow GPUs of eight have most of the links, and so set the median. Paths that are equal by
 * design are therefore held against the better ones too. Those over PCIe may differ by design. */
static void raise_bound_by_better_paths(const rule_check *h, fb_figures *like)
{
    const fb_figure *first = like->items;
    double better = fb_better_figure(like), least = SHARE_OF_THE_BETTER * better;
    size_t slow = 0;
    if (fb_is_equal_by_design(first))
        like->bound = fmax(like->bound, least);
    for (size_t i = 0; i < like->count; i++)
        slow += like->items[i].value < least && like->items[i].value >= like->bound;
    if (slow)
        fb_add_note(&h->check->of->cautions, h->check->name, FB_NO_NODE,
                    "In %s, %zu of %zu like %s paths have under two thirds of the %s %s of the "
                    "better ones. NUMA distance or a shared PCIe switch may explain that; a rule "
                    "with a 'path' would judge it.",
                    h->rule->benchmark, slow, like->count,
                    fb_path_name(fb_kind_of_path(first->src, first->dst)).text,
                    fb_figure_word(better).text, first->sample->unit);
}

static void fail_for_few_peers(const rule_check *h, const fb_figures *figures)
{
    FB_AUTO_FREE char *place = fb_place_of(h->evidence, figures->items);
    fb_fail_check(h->check,
                  "a fleet's median needs at least %d links, or nodes of a run with --each-node, "
                  "and %s has too few like it",
                  FB_FEWEST_PEERS, place);
    fb_remedy_by_repeating(h->check, "Allocate more nodes",
                           (fb_rerun){figures->items->run, .nodes = FB_FEWEST_PEERS,
                                      .everywhere = true, .each_node = !figures->curve->has_links});
}

static void check_figures(rule_check *h, fb_figures *figures, bool on_gpus)
{
    const fb_limit *limit = &h->rule->limit;
    row_check r = {h, figures, .closest = -1};
    fb_set_bounds(figures);
    if (isnan(figures->bound) && limit->kind == FB_OUTLIER &&
        (h->check->of->rules->count || on_gpus))
        return;
    /* A switch may be the only one of its size, and the whole cluster has no like. */
    if (isnan(figures->bound) && figures->items->ends.from == FB_NO_NODE &&
        figures->items->run->reach == FB_ALL_NODES) {
        h->peerless = figures->items->run;
        if (h->peerless->leaf)
            fb_add_note(&h->check->of->cautions, NULL, FB_NO_NODE,
                        "%s is not judged against other switches: too few are as large.",
                        h->peerless->leaf->name);
        return;
    }
    h->checked += fb_count_figures(figures);
    if (isnan(figures->bound)) {
        fail_for_few_peers(h, figures);
        return;
    }
    if (limit->kind == FB_OUTLIER && figures->curve->higher_is_better && on_gpus)
        raise_bound_by_better_paths(h, figures);
    for (size_t i = 0; i < figures->grid_count; i++)
        h->unsteady += figures->grids[i]->grid->marked;
    fb_visit_figures(figures, judge_figure, &r);
    size_t unseen = figures->proof && !r.poor ? fb_count_unseen_routes(figures) : 0;
    if (unseen)
        fb_add_note(&h->check->of->cautions, NULL, FB_NO_NODE,
                    "%zu routes from a leaf to a node were measured only beside other pairs, so a "
                    "mildly slow "
                    "cable could hide among them. A new sweep settles that.",
                    unseen);
    report(&r);
}

/* The paths of a GPU node differ by nature, so only like ones are held against each other. */
static void check_gpu_paths(rule_check *h, const fb_figures *figures)
{
    const fb_limit *limit = &h->rule->limit;
    fb_map groups = {0};
    for (const fb_figure *s = figures->items; s < figures->items + figures->count; s++) {
        FB_AUTO_FREE char *likeness = limit->kind >= FB_OF_FLEET ? fb_path_likeness(s) : NULL;
        if (likeness || limit->kind != FB_OUTLIER)
            FB_GROUP(&groups, likeness ? likeness : "", fb_figure, *s);
    }
    for (size_t i = 0; i < groups.count; i++) {
        fb_figures like = {h->evidence, h->rule, figures->curve,
                           .items = groups.entries[i]->pointer, .count = groups.entries[i]->number};
        check_figures(h, &like, true);
    }
    fb_free_groups(&groups);
    h->on_gpus = true;
}

/* `peers` differ only in their node, or in their stack. */
static void check_peers(rule_check *h, const fb_series *const *peers, size_t count)
{
    const fb_rule *rule = h->rule;
    for (int64_t size = rule->min_size, next; size <= rule->max_size && size < INT64_MAX;
         size = next) {
        FB_AUTO(fb_figures) figures = {.evidence = h->evidence, .rule = rule};
        next = INT64_MAX;
        for (size_t p = 0; p < count; p++) {
            const fb_curve *curve = fb_curve_for(h->evidence->results, rule, peers[p]);
            for (size_t r = 0; curve && r < curve->row_count; r++) {
                if (curve->rows[r].size == size)
                    fb_add_figures(&figures, curve, &curve->rows[r]);
                next = curve->rows[r].size > size ? FB_MIN(next, curve->rows[r].size) : next;
            }
        }
        if (figures.count && fb_has_gpu_paths(figures.curve)) {
            check_gpu_paths(h, &figures);
        } else if (figures.count) {
            check_figures(h, &figures, false);
            if ((next == INT64_MAX || next > rule->max_size) && !rule->node &&
                rule->limit.kind != FB_OF_LINE_RATE && !figures.curve->has_cores)
                fb_rank(h->check->of, &figures, size);
        }
    }
}

/* Why all of the series' samples within the rule's sizes are set aside; NULL if it has none. */
static const char *why_unused(const rule_check *h, const fb_series *series, const char *unfit)
{
    const fb_curve *curve = fb_curve_for(h->evidence->results, h->rule, series);
    for (size_t r = 0; curve && r < curve->row_count; r++)
        if (curve->rows[r].size >= h->rule->min_size && curve->rows[r].size <= h->rule->max_size)
            return unfit ? unfit : h->evidence->runs[curve->rows[r].samples->run].set_aside;
    return NULL;
}

static void fail_for_no_data(const rule_check *h, const char *unused)
{
    const fb_rule *rule = h->rule;
    bool per_node = fb_stays_in_node(rule->benchmark),
         own_scale = rule->nodes || (fb_reach_of(rule->benchmark) == FB_SOME_RANKS && !per_node);
    size_t nodes = (size_t)(own_scale ? rule->nodes : h->check->of->rules->nodes),
           hosts = h->evidence->cluster.host_count;
    FB_AUTO(fb_text) sizes = {0}, wanted = {0};
    if (!strcmp(rule->benchmark, "gpu_network") && !fb_rule_where(rule, "nodes"))
        nodes = FB_MAX(nodes, 2);
    if (rule->min_size >= 0)
        fb_text_add(&sizes, "%s", fb_size_word((uint64_t)rule->min_size).text);
    if (rule->max_size > rule->min_size && rule->max_size < INT64_MAX)
        fb_text_add(&sizes, ":%s", fb_size_word((uint64_t)rule->max_size).text);
    const fb_field parts[] = {
        {" at ", sizes.data}, {" over ", rule->transport.text}, {" on ", rule->node}};
    for (size_t i = 0; i < FB_COUNT(parts); i++)
        if (parts[i].value && *parts[i].value)
            fb_text_add(&wanted, "%s%s", parts[i].name, parts[i].value);
    if (unused)
        fb_fail_check(h->check, "its only data is %s", unused);
    else
        fb_fail_check(h->check, "no data: no %s of %s was measured%s%s", rule->limit.metric,
                      rule->benchmark, fb_text_get(&wanted),
                      rule->where.count ? " with what 'where' asks for"
                      : rule->path      ? " on such a path"
                                        : "");
    /* The same hosts again would give loopback again. */
    if (unused && fb_starts_with(unused, "loopback") && nodes < 2 && hosts < 2)
        fb_add_remedy(h->check,
                      "If the rule is for one node, add 'nodes: 1' to its 'where'. Otherwise "
                      "repeat the 'fabricbench run' with --hosts that name two nodes or more");
    else
        fb_remedy_by_adding(h->check, (fb_rerun){.rule = rule,
                                                 .each_node = per_node && hosts,
                                                 .sizes = sizes.data,
                                                 .nodes = nodes});
}

/* Those of its benchmark, and of its node if it is about one. */
static const fb_entry *series_for(fb_acceptance *acceptance, const fb_rule *rule)
{
    const fb_results *results = acceptance->evidence.results;
    for (size_t i = acceptance->series_of.count ? results->series_count : 0;
         i < results->series_count; i++) {
        const fb_series *series = &results->series[i];
        FB_AUTO_FREE char *own =
            fb_format("%s %s", series->benchmark, fb_key_value(series, "labels.node"));
        FB_GROUP(&acceptance->series_of, series->benchmark, const fb_series *, series);
        FB_GROUP(&acceptance->series_of, own, const fb_series *, series);
    }
    FB_AUTO_FREE char *key = fb_format("%s %s", rule->benchmark, rule->node ? rule->node : "");
    return fb_map_at(&acceptance->series_of, rule->node ? key : rule->benchmark);
}

/* Runs on each node are peers within each kind of node. */
static fb_map group_peers(const rule_check *h, const fb_series *const *series, size_t count)
{
    fb_map groups = {0};
    for (size_t i = 0; i < count; i++) {
        const fb_run_evidence *own = fb_latest_run(h->evidence, series[i]);
        bool by_peers = h->rule->limit.kind >= FB_OF_FLEET, by_size = by_peers && own->leaf;
        size_t kind = by_size ? fb_size_of_peer_switches(h->evidence, own)
                      : by_peers && fb_is_per_node(series[i]) && own->ends.from != FB_NO_NODE
                          ? h->evidence->nodes[own->ends.from]->family
                          : 0;
        FB_AUTO_FREE char *test = count < 2
                                      ? NULL
                                      : fb_test_of(series[i],
                                                   by_size ? "labels.switch,ranks,params.nodes"
                                                           : "labels.node,labels.switch"),
                          *key = fb_format("%zu %lld %s", kind,
                                           by_size ? (long long)own->setup->ranks /
                                                         (long long)FB_MAX(own->scale, 1)
                                                   : 0,
                                           test ? test : "");
        FB_GROUP(&groups, key, const fb_series *, series[i]);
    }
    return groups;
}

static void check_series(rule_check *h, const fb_rule *rule)
{
    fb_acceptance *acceptance = h->check->of;
    const fb_entry *candidates = series_for(acceptance, h->rule = rule);
    FB_AUTO_FREE const fb_series **covered = fb_alloc(candidates->number, sizeof(fb_series *));
    const char *unused = NULL, *unfit;
    size_t count = 0, before = h->checked;
    for (size_t i = 0; i < candidates->number; i++) {
        const fb_series *series = ((const fb_series **)candidates->pointer)[i];
        const fb_run_evidence *own = fb_latest_run(h->evidence, series);
        if (!fb_rule_covers(rule, own, &unfit))
            continue;
        unused = unused ? unused : why_unused(h, series, unfit);
        if (!unfit && (own->imported || own->simulated ||
                       (own->setup->origin == FB_OURS && !series->partial) ||
                       (own->setup->origin == FB_SIMULATED && rule->takes_simulated)))
            covered[count++] = series;
    }
    fb_map groups = group_peers(h, covered, count);
    for (size_t i = 0; i < groups.count; i++)
        check_peers(h, groups.entries[i]->pointer, groups.entries[i]->number);
    fb_free_groups(&groups);
    if (h->checked > before && rule->limit.kind != FB_OUTLIER && !rule->within_pcie) {
        fb_check_complete(h->check, rule, covered, count);
        if (rule->limit.kind == FB_OF_FLEET)
            fb_require_each_switch(h->check, rule);
        if (unused)
            fb_add_note(&acceptance->notes, unused, FB_NO_NODE, "'%s' leaves out data that is %s",
                        rule->name, unused);
    } else if (h->checked > before) {
        return;
    } else if (rule->limit.kind != FB_OUTLIER && h->peerless) {
        fb_fail_check(h->check,
                      "a fleet's median needs at least %d switches or nodes of one size, and it "
                      "has too few like it",
                      FB_FEWEST_PEERS);
        fb_add_remedy(h->check,
                      "Run %s with --each-switch and --topology, or with --each-node, and give "
                      "accept that folder too",
                      rule->benchmark);
    } else if (rule->limit.kind == FB_OUTLIER &&
               (acceptance->rules->count || (h->peerless && h->evidence->first_sweep))) {
        fb_text_add(&h->check->detail, "not checked: it takes %d links or nodes", FB_FEWEST_PEERS);
    } else if (h->on_gpus && rule->limit.kind == FB_OUTLIER) {
        fb_fail_check(h->check, "it takes %d like paths to find an outlier, and there are no rules",
                      FB_FEWEST_PEERS);
        fb_add_remedy(h->check, "Give --rules, or measure more nodes with --each-node");
    } else {
        fail_for_no_data(h, unused);
    }
}

void fb_check_rule(fb_acceptance *acceptance, const fb_rule *rule)
{
    fb_check *check = fb_add_check(acceptance, "%s", rule->name);
    rule_check h = {check, &acceptance->evidence, .closest = -1};
    fb_rule own = *rule;
    check->rule = memcpy(fb_alloc(1, sizeof *rule), rule, sizeof *rule);
    if (rule->limit.kind == FB_EFFICIENCY) {
        fb_check_efficiency(check, rule);
        return;
    }
    show_figure(check, NAN, rule->limit.kind < FB_OF_FLEET ? rule->limit.value : NAN,
                rule->limit.at_most, rule->limit.unit);
    for (size_t i = 0; i < rule->node_limit_count; i++) {
        own.node = rule->node_limits[i].node;
        own.limit.value = rule->node_limits[i].value;
        check_series(&h, &own);
    }
    if (!rule->node_limit_count)
        check_series(&h, rule);
    if (h.unsteady)
        fb_text_add(&check->detail, " (%zu of %zu figures rest on measurements marked unsteady)",
                    h.unsteady, h.checked);
    if (h.excused)
        fb_text_add(&check->detail, " (%zu of %zu were slow only beside other pairs)", h.excused,
                    h.checked);
    if (h.outvoted)
        fb_note(acceptance,
                "'%s': in %zu of its figures a launch missed the limit, and the other launches of "
                "its run outvoted it",
                rule->name, h.outvoted);
}
