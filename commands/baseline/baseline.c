/* Rules from a run that is known to be good. */
#include "base/alloc.h"
#include "base/escape.h"
#include "base/units.h"
#include "catalog/catalog.h"
#include "judge/accept/gpus.h"
#include "present/tables/overview.h"
#include "results/model/series_key.h"
#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Beyond this a launch is a fault and no scatter, and must not loosen the limit. */
#define MOST_SCATTER 2.0

static bool is_chosen(const char *field)
{
    return fb_role_of(field) == FB_LABEL || fb_role_of(field) == FB_SETTING;
}

/* The labels and settings that tell series of these results apart. */
static fb_map varying_labels(const fb_results *results, bool per_node)
{
    fb_map labels = {0};
    for (size_t i = 0; i < results->series_count; i++) {
        FB_FOR_FIELDS (each, results->series[i].key) {
            const char *field = each->name;
            if (!is_chosen(field) || !strcmp(field, "labels.node"))
                continue;
            if (fb_map_add(&labels, field))
                fb_map_set(&labels, field, "%s", each->value);
            fb_map_at(&labels, field)->number |=
                strcmp(fb_map_get(&labels, field), each->value) != 0;
        }
    }
    fb_map_at(&labels, "labels.node")->number = per_node;
    return labels;
}

/* All that shapes the figure. A link's does not depend on the number of nodes, unless that is 1. */
static void add_where(fb_text *yaml, const fb_map *labels, const fb_series *series)
{
    const char *separator = "";
    fb_text_add(yaml, "    where: {");
    FB_FOR_FIELDS (each, series->key) {
        const char *field = each->name;
        const fb_entry *label = fb_map_find(labels, field);
        bool scales = fb_list_has("ranks,params.nodes,params.seed,params.rounds", field) &&
                      fb_reach_of(series->benchmark) == FB_ALL_LINKS &&
                      (strcmp(field, "params.nodes") != 0 || strcmp(each->value, "1") != 0);
        bool idle_label = is_chosen(field) && !(label && label->number);
        if (scales || idle_label || fb_role_of(field) == FB_INCIDENTAL ||
            !strcmp(field, "benchmark"))
            continue;
        fb_text_add(yaml, "%s", separator);
        fb_escape_yaml(yaml, fb_field_name(field));
        fb_text_add(yaml, ": ");
        fb_escape_yaml(yaml, each->value);
        separator = ", ";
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
        fb_text place = {0};
        fb_add_place(&place, results,
                     &(fb_figure){.src = *s->src ? s->src : NULL,
                                  .dst = *s->src ? s->dst : NULL,
                                  .sample = s});
        fb_error_set(error, FB_USAGE,
                     "%s: the %s of %s, %s, %s, so these results cannot be a baseline; measure "
                     "again, or leave that file out",
                     results->runs[s->run].path, s->metric, results->series[s->series].benchmark,
                     fb_text_get(&place), fault);
        fb_text_free(&place);
        return FB_USAGE;
    }
    return FB_OK;
}

/* The median launch, unless accept would then fail these very results: it lets no launch by hand
 * outvote another. `raised` counts those cases. */
static double baseline_figure(const fb_evidence *evidence, const fb_curve *curve, const fb_row *row,
                              double tolerance, bool per_node, size_t *raised)
{
    double median = fb_row_spread(row).middle, figure = median;
    fb_figures judged = {0};
    if (!curve->has_links && (per_node || !fb_key_has(curve->series, "labels.node")))
        fb_add_figures(&judged, evidence, &(fb_rule){.statistic = -1}, curve, row);
    double slower = judged.count ? judged.items->value : median, ratio = slower / median;
    if (fabs(ratio - 1) > 0.99 * tolerance && fmax(ratio, 1 / ratio) <= MOST_SCATTER) {
        figure = slower;
        ++*raised;
    }
    fb_figures_free(&judged);
    return figure;
}

/* The slowest, since peers may be joined in more than one way. NaN if there is no such path. */
static double slowest_path(const fb_evidence *evidence, const fb_curve *curve, const fb_row *row,
                           int path)
{
    FB_AUTO(fb_figures) judged = {0};
    double slowest = NAN;
    fb_add_figures(&judged, evidence, &(fb_rule){.statistic = -1, .path = path}, curve, row);
    for (size_t i = 0; i < judged.count; i++)
        slowest = (curve->higher_is_better ? fmin : fmax)(slowest, judged.items[i].value);
    return slowest;
}

static void add_rule(fb_text *rule, const fb_map *labels, const fb_curve *curve, int64_t size,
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
    add_where(rule, labels, curve->series);
    fb_text_add(rule, "    limit: %.*s within %g%% of baseline\n",
                (int)strspn(curve->metric, "abcdefghijklmnopqrstuvwxyz_"), curve->metric,
                100 * tolerance);
}

/* Each rule's text, with its unit and its figures. Unless they are `per_node`, rules that differ
 * only in their node are one. */
static fb_map collect_rules(const fb_evidence *evidence, double tolerance, bool per_node)
{
    size_t count, raised = 0, left_out = 0, unrepeatable = 0;
    const fb_curve **curves = fb_sorted_curves(evidence->results, &count);
    fb_map figures = {0}, labels = varying_labels(evidence->results, per_node);
    for (size_t c = 0; c < count; c++) {
        const fb_curve *curve = curves[c];
        bool is_real = !fb_key_has(curve->series, "stack.source");
        bool has_known_unit = fb_find_metric(NULL, NULL, curve->unit) != NULL;
        bool on_gpus = fb_has_gpu_paths(curve);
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
                add_rule(&rule, &labels, curve, row->size, path, tolerance);
                fb_map_set(&figures, rule.data, "%s", curve->unit);
                fb_entry *nodes = fb_map_at(&figures, rule.data);
                double *middles = nodes->pointer;
                FB_PUSH(middles, nodes->number, figure);
                nodes->pointer = middles;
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
    fb_map_free(&labels);
    free(curves);
    return figures;
}

fb_status fb_write_baseline(const fb_results *results, double tolerance, bool per_node,
                            fb_text *yaml, fb_error *error)
{
    fb_evidence evidence;
    fb_evidence_open(&evidence, results, &(fb_strings){0}, &(fb_map){0}, false);
    fb_status status = refuse_bad_figures(&evidence, error);
    fb_map figures = status ? (fb_map){0} : collect_rules(&evidence, tolerance, per_node);
    fb_text_add(yaml,
                "# Written by fabricbench baseline. Delete the rules that you do not "
                "need.\nformat: %d\nrules:\n",
                FB_RULES_FORMAT);
    for (size_t i = 0; i < figures.count; i++) {
        const fb_entry *rule = figures.entries[i];
        fb_text_add(yaml, "%s    baseline: %.5g %s\n", rule->key,
                    fb_median(rule->pointer, rule->number), rule->text);
    }
    if (!status && per_node)
        fb_write_inventory(&evidence, yaml);
    if (!status && !figures.count)
        status = fb_fail(error, FB_USAGE,
                         "these results have no complete, validated figure from real hardware to "
                         "take a baseline from");
    fb_free_groups(&figures);
    fb_evidence_free(&evidence);
    return status;
}
