/* The checks of collectives across nodes: how they scale, and which nodes slow them. */
#include "judge/accept/checks.h"
#include "judge/accept/peers.h"
#include "judge/accept/rule_scope.h"

#include <string.h>

/* More nodes are never this much quicker, unless the fewest are slow. */
#define TOO_GOOD 3.0

typedef struct scaled {
    fb_figure figure;
    double speed; /* which would stay the same if it scaled perfectly */
} scaled;

/* Bus bandwidth allows for what more ranks must move. A bisection is the total of its nodes. */
static const fb_curve *curve_of(const fb_results *results, const fb_series *series)
{
    const fb_curve *bus = fb_find_curve(results, series, "bus_bandwidth", NULL);
    return bus ? bus : series->curve_count ? &results->curves[series->first_curve] : NULL;
}

/* It has no run if the series has no such figure. */
static scaled scaled_at(const fb_evidence *evidence, const fb_rule *rule, const fb_series *series,
                        int64_t size)
{
    const fb_curve *curve = curve_of(evidence->results, series);
    FB_AUTO(fb_figures) figures = {evidence, .rule = rule};
    for (size_t r = 0; curve && r < curve->row_count; r++)
        if (curve->rows[r].size == size)
            fb_add_figures(&figures, curve, &curve->rows[r]);
    if (!figures.count || figures.items->fault || !(figures.items->value > 0))
        return (scaled){.speed = NAN};
    const fb_run_evidence *own = figures.items->run;
    double value = figures.items->value;
    return (scaled){*figures.items, !curve->higher_is_better ? 1 / value
                                    : !strcmp(own->setup->benchmark, "bisection")
                                        ? value / (double)(own->scale - own->scale % 2)
                                        : value};
}

typedef struct scaling {
    fb_check *check;
    const fb_rule *rule;
    size_t most_nodes;
    double least;
} scaling;

static void compare(scaling *s, const scaled *fewest, const scaled *more)
{
    const fb_limit *limit = &s->rule->limit;
    double efficiency = more->speed / fewest->speed;
    const fb_figure *figure = &more->figure;
    FB_AUTO_FREE char *place = fb_place_of(&s->check->of->evidence, figure),
                      *text =
                          fb_format("%s: %.0f%% on %zu nodes, against %zu", place, 100 * efficiency,
                                    figure->run->scale, fewest->figure.run->scale);
    s->most_nodes = FB_MAX(s->most_nodes, figure->run->scale);
    if (efficiency > TOO_GOOD) {
        fb_fail_check(s->check, "%s, so the run on %zu is slow itself", text,
                      fewest->figure.run->scale);
        fb_remedy_by_searching(s->check, fewest->figure.run);
    } else if (limit->strict ? efficiency <= limit->value : efficiency < limit->value) {
        if (efficiency < s->least)
            fb_fail_check_first(s->check, text);
        else
            fb_fail_check(s->check, "%s", text);
        fb_remedy_by_searching(s->check, figure->run);
    } else if (s->check->passed && efficiency < s->least) {
        s->check->detail.length = 0;
        fb_text_add(&s->check->detail, "closest %s", text);
    }
    s->least = fmin(s->least, efficiency);
}

/* The series differ only in their number of nodes. */
static void check_test(scaling *s, const fb_series *const *series, size_t count)
{
    const fb_evidence *evidence = &s->check->of->evidence;
    const fb_series *first = series[0];
    for (size_t i = 0; i < count; i++)
        first = fb_latest_run(evidence, series[i])->scale < fb_latest_run(evidence, first)->scale
                    ? series[i]
                    : first;
    const fb_curve *curve = curve_of(evidence->results, first);
    for (size_t r = 0; curve && r < curve->row_count; r++) {
        int64_t size = curve->rows[r].size;
        scaled fewest = scaled_at(evidence, s->rule, first, size);
        for (size_t i = 0; size >= s->rule->min_size && size <= s->rule->max_size && i < count;
             i++) {
            scaled more = scaled_at(evidence, s->rule, series[i], size);
            if (more.figure.run && fewest.figure.run &&
                more.figure.run->scale > fewest.figure.run->scale)
                compare(s, &fewest, &more);
        }
    }
}

void fb_check_efficiency(fb_check *check, const fb_rule *rule)
{
    const fb_evidence *evidence = &check->of->evidence;
    FB_AUTO_FREE const fb_series **covered =
        fb_alloc(evidence->results->series_count, sizeof(fb_series *));
    scaling s = {check, rule, .least = INFINITY};
    size_t count = 0, wanted = (size_t)(rule->nodes ? rule->nodes
                                                    : FB_MAX(check->of->rules->nodes,
                                                             (int64_t)check->of->hosts.count));
    for (size_t i = 0; i < evidence->results->series_count; i++) {
        const fb_run_evidence *own = fb_latest_run(evidence, &evidence->results->series[i]);
        const char *unfit;
        if (!strcmp(own->series->benchmark, rule->benchmark) && own->scale > 1 &&
            own->reach == FB_ALL_NODES && !fb_key_has(own->series, "labels.switch") &&
            fb_rule_covers(rule, own, &unfit) && !unfit)
            covered[count++] = own->series;
    }
    fb_map tests = fb_group_series(covered, count, "ranks,params.nodes");
    FB_FOR_ENTRIES (test, &tests)
        check_test(&s, test->pointer, test->number);
    fb_free_groups(&tests);
    fb_set_figure(check, s.most_nodes ? 100 * s.least : NAN,
                  rule->limit.strict ? ">" : ">=", 100 * rule->limit.value, "%");
    if (s.most_nodes && s.most_nodes >= wanted)
        return;
    if (s.most_nodes)
        fb_fail_check(check, "it ran on at most %zu nodes, not %zu", s.most_nodes, wanted);
    else
        fb_fail_check(
            check, "no data: it takes the same test on two numbers of nodes, each of two or more");
    fb_add_remedy(check, "Run %s with --nodes 2:%zu and one --ppn, and give accept that folder too",
                  rule->benchmark, FB_MAX(FB_MAX(wanted, evidence->cluster.host_count), 4));
}

void fb_remedy_by_searching(fb_check *check, const fb_run_evidence *like)
{
    bool can_search = like->benchmark && like->benchmark->columns.ranks && !like->imported &&
                      like->nodes.count > 2 && !like->leaf;
    fb_remedy_by_repeating(check,
                           can_search ? "Find the nodes that slow it, and repair them"
                           : like->reach == FB_ALL_NODES && !like->leaf && like->scale > 1
                               ? "Look for the cause with 'fabricbench qualify'"
                               : FB_REPAIR,
                           (fb_rerun){like, .finds_slow = can_search});
}

void fb_check_slow_nodes(fb_acceptance *acceptance)
{
    const fb_evidence *evidence = &acceptance->evidence;
    FB_FOR_EVIDENCE (own, evidence) {
        if (!own->run->launch || !own->run->launch->slow_nodes.items || own->set_aside)
            continue;
        fb_check *check = fb_add_check(acceptance, "no node slows a collective");
        if (own->run->launch->search_failed) {
            fb_fail_check(check, "no data: every launch of the search failed; see logs/probe.log");
            fb_remedy_by_searching(check, own);
        }
        FB_FOR_FIELDS (slow, own->run->launch->slow_nodes) {
            uint32_t node = fb_node_number(&evidence->cluster, slow->name);
            FB_AUTO_FREE char *reason =
                fb_format("it slows %s: %s", own->setup->benchmark, slow->value);
            if (node != FB_NO_NODE && evidence->nodes[node]->left_out)
                continue;
            fb_fail_check(check, "%s: %s", slow->name, reason);
            fb_remedy_by_searching(check, own);
            if (node != FB_NO_NODE)
                fb_point_at(
                    check,
                    (fb_finding){
                        .detail = reason,
                        .subject = evidence->nodes[node],
                        .weight = FB_BY_FIGURES,
                        .crosses_fabric = true,
                        .remedy =
                            "Look for a stray process, a slow core or other power settings on it"},
                    &(fb_rerun){own, .finds_slow = true});
        }
    }
}

size_t fb_size_of_peer_switches(const fb_evidence *evidence, const fb_run_evidence *like)
{
    FB_AUTO(fb_map) leaves = {0}, sizes = {0};
    size_t least = SIZE_MAX;
    FB_FOR_EVIDENCE (own, evidence) {
        FB_AUTO_FREE char *size = own->leaf ? fb_format("%zu", own->scale) : NULL;
        if (own->leaf && own->has_figures && own->benchmark == like->benchmark &&
            own->scale >= like->scale && fb_map_add(&leaves, own->leaf->name) &&
            ++fb_map_at(&sizes, size)->number >= FB_FEWEST_PEERS)
            least = FB_MIN(least, own->scale);
    }
    return least == SIZE_MAX ? like->scale : least;
}

void fb_require_each_switch(fb_check *check, const fb_rule *rule)
{
    const fb_evidence *evidence = &check->of->evidence;
    FB_AUTO(fb_map) measured = {0}, nodes = {0};
    FB_AUTO(fb_text) missing = {0};
    FB_FOR_EVIDENCE (own, evidence)
        if (own->leaf && own->has_figures && !strcmp(own->setup->benchmark, rule->benchmark))
            fb_map_add(&measured, own->leaf->name);
    for (size_t i = 0; measured.count && i < evidence->cluster.count; i++) {
        const fb_subject *node = evidence->nodes[i];
        if (node->whole && !node->left_out && ++fb_map_at(&nodes, node->whole->name)->number == 2 &&
            !fb_map_find(&measured, node->whole->name))
            fb_text_join(&missing, ", ", "%s", node->whole->name);
    }
    if (!missing.length)
        return;
    fb_fail_check(check, "it was not measured on the nodes of %.300s alone", missing.data);
    fb_add_remedy(check,
                  "Run %s with --each-switch and --topology, and give accept that folder too",
                  rule->benchmark);
}
