#include "commands/baseline/baseline.h"

#include "base/escape.h"
#include "judge/accept/accept.h"
#include "judge/accept/peers.h"
#include "judge/findings/judge_facts.h"
#include "present/tables/overview.h"
#include "stats/summary.h"

#include <string.h>

/* Beyond this a launch is a fault and no scatter, and must not loosen the limit. */
#define MOST_SCATTER 2.0

/* The fields in which the series of one benchmark differ. Each node may have its own stack. */
static fb_strings fields_that_vary(const fb_results *results, const char *benchmark)
{
    FB_AUTO(fb_map) values = {0};
    fb_strings varying = {0};
    size_t count = 0;
    bool per_node = false;
    for (const fb_series *s = results->series; s < results->series + results->series_count; s++) {
        if (strcmp(s->benchmark, benchmark) != 0 || !s->good || fb_key_has(s, "stack.source"))
            continue;
        count++;
        per_node |= fb_is_per_node(s);
        FB_FOR_FIELDS (each, s->key) {
            if (fb_map_add(&values, each->name))
                fb_map_set(&values, each->name, "%s", each->value);
            fb_map_at(&values, each->name)->number +=
                !strcmp(fb_map_get(&values, each->name), each->value);
        }
    }
    FB_FOR_ENTRIES (field, &values)
        if (field->number < count &&
            (fb_role_of(field->key) != FB_MEASURED || fb_starts_with(field->key, "params.")) &&
            !fb_list_has("labels.node,carrier", field->key) &&
            !(per_node && fb_starts_with(field->key, "stack.")))
            fb_strings_add(&varying, "%s", field->key);
    return varying;
}

static void add_condition(fb_text *yaml, const char *field, const char *value)
{
    fb_text_add(yaml, fb_ends_with(yaml->data, "{") ? "" : ", ");
    fb_escape_yaml(yaml, fb_field_name(field));
    fb_text_add(yaml, ": ");
    fb_escape_yaml(yaml, value);
}

/* All that shapes the figure. A link's does not depend on the number of nodes, unless that is 1. */
static void add_where(fb_text *yaml, const fb_strings *varying, const fb_series *series)
{
    fb_text_add(yaml, "    where: {");
    FB_FOR_FIELDS (each, series->key) {
        const char *field = each->name;
        bool scales =
            fb_list_has("ranks,params.nodes,params.seed,params.rounds,params.cover", field) &&
            fb_reach_of(series->benchmark) == FB_ALL_LINKS &&
            (strcmp(field, "params.nodes") != 0 || strcmp(each->value, "1") != 0);
        if (fb_role_of(field) == FB_MEASURED && !scales && strcmp(field, "benchmark") != 0)
            add_condition(yaml, field, each->value);
    }
    /* A parameter that only other series record would otherwise let this rule take them too. */
    for (size_t i = 0; i < varying->count; i++) {
        FB_AUTO_FREE char *value = fb_value_or_usual(series, varying->items[i]);
        if (fb_role_of(varying->items[i]) != FB_MEASURED || !fb_key_has(series, varying->items[i]))
            add_condition(yaml, varying->items[i], value ? value : "");
    }
    fb_text_add(yaml, "}\n");
}

static fb_status refuse_bad_figures(const fb_evidence *evidence, fb_error *error)
{
    const fb_results *results = evidence->results;
    for (size_t i = 0; i < results->sample_count; i++) {
        const fb_sample *s = &results->samples[i];
        const char *fault = evidence->runs[s->run].set_aside ? NULL : fb_sample_fault(s);
        if (!fault)
            continue;
        fb_figure figure = fb_figure_at(evidence, s);
        FB_AUTO_FREE char *place = fb_place_of(evidence, &figure);
        return fb_fail(error, FB_USAGE,
                       "%s: the %s of %s, %s, %s, so these results cannot be a baseline; measure "
                       "again, or leave that file out",
                       figure.run->run->path, s->metric, figure.run->setup->benchmark, place,
                       fault);
    }
    return FB_OK;
}

/* For links, a sound one of the longest. Else the median launch, unless accept would then fail
 * these very results: it lets no launch by hand outvote another. `raised` counts those cases. */
static double baseline_figure(const fb_evidence *evidence, const fb_curve *curve, const fb_row *row,
                              double tolerance, bool per_node, size_t *raised)
{
    double median = fb_row_spread(row).middle, figure = median;
    FB_AUTO(fb_figures) judged = {.evidence = evidence, .rule = &(fb_rule){FB_RULE_DEFAULTS}};
    const fb_rail *rail = evidence->rail_of[curve->series - evidence->results->series];
    if (rail && rail->fabric.knowledge) {
        fb_add_figures(&judged, curve, row);
        if (!judged.count)
            return median;
        fb_set_bounds(&judged);
        return fb_slowest_usual(&judged);
    }
    if (!curve->has_links && (per_node || !fb_key_has(curve->series, "labels.node")))
        fb_add_figures(&judged, curve, row);
    double slower = judged.count ? judged.items->value : median, ratio = slower / median;
    if (fabs(ratio - 1) > 0.99 * tolerance && fmax(ratio, 1 / ratio) <= MOST_SCATTER) {
        figure = slower;
        ++*raised;
    }
    return figure;
}

/* The slowest, since peers may be joined in more than one way. NaN if there is no such path. */
static double slowest_path(const fb_evidence *evidence, const fb_curve *curve, const fb_row *row,
                           int path)
{
    FB_AUTO(fb_figures) judged = {.evidence = evidence,
                                  .rule = &(fb_rule){FB_RULE_DEFAULTS, .path = path}};
    double slowest = NAN;
    fb_add_figures(&judged, curve, row);
    for (size_t i = 0; i < judged.count; i++)
        slowest = (curve->higher_is_better ? fmin : fmax)(slowest, judged.items[i].value);
    return slowest;
}

static void add_rule(fb_text *rule, const fb_strings *varying, const fb_curve *curve, int64_t size,
                     int path, double tolerance)
{
    fb_selection proven;
    fb_error unknown;
    fb_text_add(rule, "  - benchmark: ");
    fb_escape_yaml(rule, curve->series->benchmark);
    if (size >= 0)
        fb_text_add(rule, "\n    size: %s", fb_size_word((uint64_t)size).text);
    if (path)
        fb_text_add(rule, "\n    path: %s", fb_path_name(path).text);
    if (!fb_parse_selection(fb_key_value(curve->series, "carrier"), &proven, &unknown))
        fb_text_add(rule, "\n    transport: %s", proven.text);
    fb_text_add(rule, "\n");
    add_where(rule, varying, curve->series);
    fb_text_add(rule, "    limit: %.*s within %g%% of baseline\n",
                (int)strspn(curve->metric, "abcdefghijklmnopqrstuvwxyz_"), curve->metric,
                100 * tolerance);
}

typedef struct own_figure {
    const char *node; /* "" unless each has its own */
    const char *unit;
    double value;
} own_figure;

/* Each rule's text, with a group of its figures. Rules that differ only in their node are one. */
static fb_map collect_rules(const fb_evidence *evidence, double tolerance, bool per_node)
{
    size_t count, raised = 0, left_out = 0, unrepeatable = 0;
    const fb_curve **curves = fb_sorted_curves(evidence->results, &count);
    fb_map figures = {0};
    FB_AUTO(fb_strings) varying = {0};
    for (size_t c = 0; c < count; c++) {
        const fb_curve *curve = curves[c];
        bool is_real = !fb_key_has(curve->series, "stack.source");
        bool has_known_unit = fb_find_metric(NULL, NULL, curve->unit) != NULL;
        bool on_gpus = fb_has_gpu_paths(curve);
        if (!c || strcmp(curve->series->benchmark, curves[c - 1]->series->benchmark) != 0) {
            fb_strings_free(&varying);
            varying = fields_that_vary(evidence->results, curve->series->benchmark);
        }
        left_out += !is_real;
        if (curve->has_cores || fb_is_fitted(curve->series)) {
            unrepeatable++;
            continue;
        }
        for (const fb_row *row = curve->rows; row < curve->rows + curve->row_count; row++) {
            if (!is_real || !row->good || !has_known_unit)
                continue;
            for (int path = on_gpus; path <= (on_gpus ? FB_NVLINK_PATH : FB_ANY_PATH); path++) {
                /* Where every pair has NVLink, the rule for peers is the same. */
                if (path == FB_NVLINK_PATH &&
                    isnan(slowest_path(evidence, curve, row, FB_PCIE_PATH)))
                    continue;
                double figure =
                    path ? slowest_path(evidence, curve, row, path)
                         : baseline_figure(evidence, curve, row, tolerance, per_node, &raised);
                FB_AUTO(fb_text) rule = {0};
                if (isnan(figure))
                    continue;
                add_rule(&rule, &varying, curve, row->size, path, tolerance);
                const char *node = per_node ? fb_key_value(curve->series, "labels.node") : "";
                fb_text_add(&rule, "    baseline:%s", *node ? "\n" : " ");
                FB_GROUP(&figures, rule.data, own_figure, (own_figure){node, curve->unit, figure});
            }
        }
    }
    if (left_out && figures.count)
        fb_warn("%zu curves are left out: they are simulated, imported, or from host memory in "
                "place of a GPU",
                left_out);
    if (unrepeatable)
        fb_warn("noise and fitted parameters are left out, since they do not repeat within a "
                "tolerance; give them limits of your own");
    if (raised)
        fb_warn("at %zu sizes the launches differ by more than the tolerance, so the baseline is "
                "the slower figure that accept goes by, not the median",
                raised);
    free(curves);
    return figures;
}

static int by_node_and_value(const void *first, const void *second)
{
    const own_figure *a = first, *b = second;
    int order = strverscmp(a->node, b->node);
    return order ? order : FB_ORDER(a->value, b->value);
}

/* The median of each node's figures, or of all. */
static void write_figures(own_figure *all, size_t count, fb_text *yaml)
{
    fb_sort(all, count, sizeof *all, by_node_and_value);
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && !strcmp(all[end].node, all[first].node);)
            end++;
        if (*all[first].node) {
            fb_text_add(yaml, "      ");
            fb_escape_yaml(yaml, all[first].node);
            fb_text_add(yaml, ": ");
        }
        fb_text_add(yaml, "%.5g %s\n",
                    (all[(first + end - 1) / 2].value + all[(first + end) / 2].value) / 2,
                    all[first].unit);
    }
}

/* Nodes with the same contents share an entry. */
static void write_inventories(const fb_evidence *evidence, fb_text *yaml)
{
    fb_map kinds = {0};
    bool any = false;
    FB_FOR_FACTS (fact, &evidence->facts)
        any |= fact->attribute == FB_PORT_RATE || fb_attributes[fact->attribute].stated;
    if (!any)
        fb_warn("these results list no RDMA ports and no GPUs, so the rules have no inventory");
    for (uint32_t node = 0; any && node < evidence->cluster.count; node++) {
        FB_AUTO(fb_text) contents = {0};
        if (evidence->cluster.nodes[node].host != node)
            continue;
        fb_write_inventory(&evidence->facts, evidence->nodes[node], false, &contents);
        FB_GROUP(&kinds, contents.data, uint32_t, node);
    }
    FB_FOR_ENTRIES (kind, &kinds) {
        FB_AUTO_FREE char *hosts = fb_node_list(&evidence->cluster, FB_GROUPED_NODES(kind));
        fb_text_add(yaml, "%s  - hosts: ", kind->index ? "" : "inventory:\n");
        fb_escape_yaml(yaml, hosts);
        fb_text_add(yaml, "\n    %s", kind->key);
    }
    fb_free_groups(&kinds);
}

fb_status fb_write_baseline(const fb_results *results, const fb_wiring *wiring, double tolerance,
                            bool per_node, fb_text *yaml, fb_error *error)
{
    FB_AUTO(fb_acceptance) seen = {0};
    fb_accept(&seen, results, NULL, wiring);
    const fb_evidence *evidence = &seen.evidence;
    FB_TRY(refuse_bad_figures(evidence, error));
    fb_map rules = collect_rules(evidence, tolerance, per_node);
    if (!rules.count)
        return fb_fail(error, FB_USAGE,
                       "these results have no complete, validated figure from real hardware to "
                       "take a baseline from; simulated runs and other tools' logs do not count, "
                       "so measure with 'fabricbench run'");
    fb_text_add(yaml,
                "# Written by fabricbench baseline. Delete the rules that you do not "
                "need.\nformat: %d\n",
                FB_RULES_FORMAT);
    if (seen.oversubscription > 1)
        fb_text_add(yaml, "oversubscription: %g\n", seen.oversubscription);
    fb_text_add(yaml, "rules:\n");
    FB_FOR_ENTRIES (rule, &rules) {
        fb_text_add(yaml, "%s", rule->key);
        write_figures(rule->pointer, rule->number, yaml);
    }
    if (per_node)
        write_inventories(evidence, yaml);
    fb_free_groups(&rules);
    return FB_OK;
}
