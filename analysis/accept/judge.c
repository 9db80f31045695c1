/* One rule against the results. */
#include "analysis/accept/subjects.h"
#include "analysis/facets.h"
#include "base/alloc.h"
#include "base/options.h"
#include "base/units.h"
#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An outlier is this many robust deviations from the median, and at least as far as fb_links
 * retests. */
#define DEVIATIONS (6 * 1.4826)
#define LEAST_SHORTFALL 0.2
#define MOST_SHORTFALL 0.5
#define LEAST_EXCESS 1.0
#define MOST_EXCESS 4.0
enum { FEWEST_PEERS = 3 };

typedef struct hearing {
    fb_acceptance *acceptance;
    const fb_rule *rule;
    fb_check *check;
    size_t judged, unusable;
    double closest; /* the worst figure over its bound; above 1 fails */
} hearing;

static bool has_facet(const fb_series *series, const char *pair)
{
    const char *value = fb_pair_value(pair), *facet;
    json_t *own;
    json_object_foreach (series->facets, facet, own) {
        const char *name = fb_facet_name(facet);
        if (fb_starts_with(pair, name) && pair + strlen(name) + 1 == value &&
            !strcmp(json_string_value(own), value))
            return true;
    }
    return false;
}

static bool applies(const fb_rule *rule, const fb_curve *curve)
{
    const char *requested =
        fb_json_get(json_object_get(curve->series->record, "transport"), "requested");
    fb_selection asked;
    fb_error ignored;
    if (strcmp(curve->series->benchmark, rule->benchmark) != 0 ||
        strcmp(curve->metric, rule->limit.metric) != 0 ||
        (rule->limit.unit && strcmp(curve->unit, rule->limit.unit) != 0))
        return false;
    for (size_t i = 0; i < rule->where.count; i++)
        if (!has_facet(curve->series, rule->where.items[i]))
            return false;
    /* A run that was meant for another transport is not this rule's. One that was free to take this
     * one must have. */
    return !*rule->transport.text || fb_parse_selection(requested, &asked, &ignored) ||
           fb_selections_overlap(&asked, &rule->transport);
}

/* The same for the same run on another node. */
static char *peer_key(const fb_curve *curve)
{
    json_t *facets = json_copy(curve->series->facets), *value;
    const char *facet;
    json_object_foreach (curve->series->facets, facet, value)
        if (json_object_get(curve->series->facets, "labels.node") &&
            (fb_facet_is_incidental(facet) || !strcmp(facet, "labels.node")))
            json_object_del(facets, facet);
    char *key = fb_facets_key(facets);
    json_decref(facets);
    return key;
}

static double fleet_bound(const fb_limit *limit, const fb_subjects *subjects, bool higher_is_better)
{
    double *values = fb_alloc(subjects->count, sizeof *values);
    size_t count = 0;
    for (size_t i = 0; i < subjects->count; i++)
        if (!isnan(subjects->items[i].value))
            values[count++] = subjects->items[i].value;
    double median = fb_median(values, count), share = limit->value;
    if (limit->kind == FB_OUTLIER) {
        for (size_t i = 0; i < count; i++)
            values[i] = fabs(values[i] - median);
        share = DEVIATIONS * fb_median(values, count) / median;
        share = higher_is_better ? FB_CLAMP(share, LEAST_SHORTFALL, MOST_SHORTFALL)
                                 : FB_CLAMP(share, LEAST_EXCESS, MOST_EXCESS);
    }
    free(values);
    return count < FEWEST_PEERS ? NAN : median * (higher_is_better ? 1 - share : 1 + share);
}

static void describe(fb_text *text, const hearing *h, const fb_curve *curve, const fb_subject *s,
                     double bound)
{
    bool share = h->rule->limit.kind == FB_OF_LINE_RATE;
    fb_text_add(text, "%s%s%s", s->src ? s->src : fb_json_get(curve->series->facets, "transport"),
                s->dst ? " to " : "", s->dst ? s->dst : "");
    if (s->sample->size >= 0)
        fb_text_join(text, " ", "at %s", fb_size_word((uint64_t)s->sample->size).text);
    if (s->fault)
        fb_text_add(text, " %s (it ran on %s)", s->fault,
                    *s->sample->transport ? s->sample->transport
                                          : fb_json_get(curve->series->facets, "carrier"));
    else
        fb_text_add(text, ": %s %s against a limit of %s",
                    fb_figure_word(s->value * (share ? 100 : 1)).text,
                    share ? "% of line rate" : curve->unit,
                    fb_figure_word(bound * (share ? 100 : 1)).text);
}

static void judge_subjects(hearing *h, const fb_curve *curve, fb_subjects *subjects)
{
    const fb_limit *limit = &h->rule->limit;
    double bound = limit->kind >= FB_OF_FLEET
                       ? fleet_bound(limit, subjects, curve->higher_is_better)
                       : limit->value,
           closest = -1;
    const fb_subject *worst = NULL;
    size_t poor = 0;
    fb_text text = {0};
    h->judged += subjects->count;
    if (isnan(bound)) {
        fb_fail_check(
            h->check,
            "a fleet's median needs at least %d links, or nodes of a run with --each-node",
            FEWEST_PEERS);
        return;
    }
    for (fb_subject *s = subjects->items; s < subjects->items + subjects->count; s++) {
        double ratio = s->fault                  ? INFINITY
                       : s->value == bound       ? 1
                       : curve->higher_is_better ? bound / s->value
                                                 : s->value / bound;
        s->poor = limit->strict ? ratio >= 1 - 1e-12 : ratio > 1 + 1e-12;
        poor += s->poor;
        worst = ratio > closest ? s : worst;
        closest = fmax(closest, ratio);
        if (s->poor && s->src && !s->dst && !json_object_get(h->acceptance->nodes, s->src))
            fb_json_put(h->acceptance->nodes, s->src, h->rule->name);
    }
    if (worst)
        describe(&text, h, curve, worst, bound);
    if (poor && subjects->count > 1)
        fb_fail_check(h->check, "%zu of %zu fail, worst %s", poor, subjects->count, text.data);
    else if (poor)
        fb_fail_check(h->check, "%s", text.data);
    if (h->check->passed && closest > h->closest) {
        h->closest = closest;
        h->check->detail.length = 0;
        fb_text_add(&h->check->detail, "closest %s", text.data);
    }
    if (poor && curve->has_links)
        fb_blame_links(h->acceptance, subjects->items, subjects->count, h->rule->name);
    fb_text_free(&text);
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

/* `peers` holds the numbers of curves that differ only in their node. */
static void judge_peers(hearing *h, const json_t *peers)
{
    const fb_results *results = h->acceptance->results;
    const fb_curve *lead = &results->curves[json_integer_value(json_array_get(peers, 0))];
    for (int64_t size = h->rule->min_size, next; size <= h->rule->max_size && size < INT64_MAX;
         size = next) {
        fb_subjects subjects = {0};
        next = INT64_MAX;
        for (size_t p = 0; p < json_array_size(peers); p++) {
            const fb_curve *curve = &results->curves[json_integer_value(json_array_get(peers, p))];
            for (const fb_row *row = curve->rows; row < curve->rows + curve->row_count; row++) {
                if (row->size == size)
                    fb_add_subjects(&subjects, results, h->rule, curve, row);
                next = row->size > size ? FB_MIN(next, row->size) : next;
            }
        }
        h->unusable += subjects.unusable;
        int64_t nodes =
            lead->has_links || json_array_size(peers) == 1
                ? fb_json_get_count(json_object_get(lead->series->record, "params"), "nodes")
                : (int64_t)subjects.count;
        if (subjects.count && nodes < h->rule->nodes)
            fb_fail_check(h->check, "it ran on %d nodes, not %d", (int)nodes, (int)h->rule->nodes);
        if (subjects.count)
            judge_subjects(h, lead, &subjects);
        if (subjects.count && (next == INT64_MAX || next > h->rule->max_size) &&
            h->rule->limit.kind != FB_OF_LINE_RATE && !worst_is_noted(h->acceptance, lead))
            fb_note_worst(h->acceptance, &subjects, lead, size);
        free(subjects.items);
    }
}

void fb_judge_rule(fb_acceptance *acceptance, const fb_rule *rule)
{
    const fb_results *results = acceptance->results;
    hearing h = {acceptance, rule, fb_add_check(acceptance, rule->name), 0, 0, -1};
    json_t *groups = json_object(), *peers;
    const char *key;
    for (size_t i = 0; i < results->curve_count; i++) {
        if (!applies(rule, &results->curves[i]))
            continue;
        char *own = peer_key(&results->curves[i]);
        if (!json_object_get(groups, own))
            json_object_set_new(groups, own, json_array());
        json_array_append_new(json_object_get(groups, own), json_integer((json_int_t)i));
        free(own);
    }
    json_object_foreach (groups, key, peers)
        judge_peers(&h, peers);
    json_decref(groups);
    if (!h.judged)
        fb_fail_check(h.check,
                      h.unusable
                          ? "its only data is incomplete, unvalidated or simulated"
                          : "no data: nothing was measured for this benchmark, size and transport");
}
