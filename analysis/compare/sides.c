/* Which series make up each side, and which of them are alike enough to compare. */
#include "analysis/compare/compare.h"
#include "analysis/facets.h"
#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

enum { UNLIKE = 1 << 20 };

static void add_side(fb_comparison *comparison, const char *name, const fb_results *results,
                     const char *facet)
{
    fb_side side = {.name = fb_copy(name), .results = results};
    for (size_t i = 0; i < results->series_count; i++)
        if (!facet || (json_object_get(results->series[i].facets, facet) &&
                       !strcmp(fb_json_get(results->series[i].facets, facet), name)))
            FB_PUSH(side.series, side.count, &results->series[i]);
    FB_PUSH(comparison->sides, comparison->side_count, side);
}

void fb_add_side(fb_comparison *comparison, const char *name, const fb_results *results)
{
    add_side(comparison, name, results, NULL);
}

static bool varies(const fb_results *results, const char *facet)
{
    fb_strings values = fb_facet_values(results, facet);
    bool several = values.count > 1;
    fb_strings_free(&values);
    return several;
}

char *fb_natural_facet(const fb_results *results)
{
    const char *facet;
    json_t *value;
    if (varies(results, "labels.ucx"))
        return fb_copy("labels.ucx");
    for (size_t i = 0; i < results->series_count; i++)
        json_object_foreach (results->series[i].facets, facet, value)
            if (fb_starts_with(facet, "labels.") && !fb_list_has("labels.ppn,labels.node", facet) &&
                varies(results, facet))
                return fb_copy(facet);
    return NULL;
}

fb_status fb_sides_by(fb_comparison *comparison, const fb_results *results, const char *by,
                      const char *base, fb_error *error)
{
    comparison->facet = by ? fb_resolve_facet(results, by) : fb_natural_facet(results);
    if (!comparison->facet && by)
        return fb_fail(error, FB_USAGE,
                       "no run has a label or parameter '%s'; --by takes ucx, transport, api, or a "
                       "name given to --env or --label",
                       by);
    if (!comparison->facet)
        return fb_fail(error, FB_USAGE,
                       "name two sets of results, or say with --by what makes the sides, such as "
                       "--by transport");
    fb_strings values = fb_facet_values(results, comparison->facet);
    long first = base ? fb_strings_find(&values, base) : 0;
    char *known = fb_strings_join(&values, ", ");
    fb_status status = first < 0
                           ? fb_fail(error, FB_USAGE, "--base: no run has %s '%s'; there are: %s",
                                     fb_facet_name(comparison->facet), base, known)
                           : FB_OK;
    if (!status)
        add_side(comparison, values.items[first], results, comparison->facet);
    for (size_t i = 0; !status && i < values.count; i++)
        if (i != (size_t)first)
            add_side(comparison, values.items[i], results, comparison->facet);
    free(known);
    fb_strings_free(&values);
    return status;
}

/* What a difference in one facet costs. Sides with results of their own are expected to differ in
 * labels. */
static int facet_cost(const fb_comparison *comparison, const char *facet)
{
    if (comparison->facet && !strcmp(facet, comparison->facet))
        return 0;
    if (fb_facet_is_incidental(facet))
        return 1;
    if (comparison->facet)
        return !strcmp(comparison->facet, "transport") && fb_list_has("ranks,params.nodes", facet)
                   ? 64
                   : UNLIKE;
    return fb_starts_with(facet, "labels.")      ? 8
           : fb_list_has("transport,api", facet) ? 512
                                                 : UNLIKE;
}

static long distance(const fb_comparison *comparison, const fb_series *a, const fb_series *b)
{
    const char *facet;
    json_t *value;
    long sum = 0;
    if (strcmp(a->benchmark, b->benchmark) != 0 &&
        !(comparison->facet && !strcmp(comparison->facet, "benchmark")))
        return UNLIKE;
    json_object_foreach (a->facets, facet, value) {
        const json_t *other = json_object_get(b->facets, facet);
        if (other ? !json_equal(value, other) : !b->partial)
            sum += facet_cost(comparison, facet);
    }
    json_object_foreach (b->facets, facet, value)
        if (!a->partial && !json_object_get(a->facets, facet))
            sum += facet_cost(comparison, facet);
    return sum;
}

/* The one series with good launches that is nearest to `series`, or NULL if none is like it or
 * several are. */
static const fb_series *nearest(const fb_comparison *comparison, const fb_series *series,
                                const fb_side *side, long *best)
{
    const fb_series *found = NULL;
    *best = UNLIKE;
    for (size_t i = 0; i < side->count; i++) {
        long apart = side->series[i]->good ? distance(comparison, series, side->series[i]) : UNLIKE;
        if (apart <= *best)
            found = apart < *best ? side->series[i] : NULL;
        *best = FB_MIN(*best, apart);
    }
    return found;
}

static char *name_of(const fb_series *series, const fb_strings *facets)
{
    fb_text name = {0};
    fb_text_add(&name, "%s", series->benchmark);
    fb_add_facets(&name, series, facets);
    return fb_text_take(&name);
}

static void match_curves(fb_comparison *comparison, const fb_side *side, const fb_series *base,
                         const fb_series *new, const char *name)
{
    for (size_t b = 0; b < base->curve_count; b++) {
        for (size_t n = 0; n < new->curve_count; n++) {
            fb_match match = {side,
                              &comparison->sides->results->curves[base->first_curve + b],
                              &side->results->curves[new->first_curve + n],
                              NULL,
                              NULL,
                              0};
            if (strcmp(match.base->metric, match.new->metric) != 0 ||
                strcmp(match.base->unit, match.new->unit) != 0)
                continue;
            match.name = base->curve_count > 1 ? fb_format("%s (%s)", name, match.base->metric)
                                               : fb_copy(name);
            FB_PUSH(comparison->matches, comparison->match_count, match);
        }
    }
}

/* A launch that died early has few facets, so it counts against every series that it could belong
 * to. */
static size_t failures_like(const fb_comparison *comparison, const fb_side *side,
                            const fb_series *base, const char **status)
{
    size_t failed = 0;
    for (size_t i = 0; i < side->count; i++) {
        long best = UNLIKE,
             apart = side->series[i]->failed ? distance(comparison, side->series[i], base) : UNLIKE;
        if (apart < UNLIKE)
            nearest(comparison, side->series[i], comparison->sides, &best);
        if (apart < UNLIKE && apart == best) {
            failed += side->series[i]->failed;
            *status = side->series[i]->failure;
        }
    }
    return failed;
}

static void note_failures(fb_comparison *comparison, const fb_side *side, const fb_series *base,
                          const fb_series *new, const char *name)
{
    const char *status = "", *base_status = "";
    size_t failed = failures_like(comparison, side, base, &status),
           base_failed = failures_like(comparison, comparison->sides, base, &base_status);
    if (failed && (!new || !base_failed))
        fb_strings_add(&comparison->failures,
                       "%s: %zu of %zu launches of %s did not end well (%s), where the base ran",
                       name, failed, failed + (new ? new->good : 0), side->name, status);
    else if (failed || base_failed)
        fb_strings_add(
            &comparison->warnings,
            "%s: launches that did not end well are left out: %zu of the base (%s), %zu of %s",
            name, base_failed, base_status, failed, side->name);
    else if (!new)
        fb_strings_add(&comparison->warnings,
                       "%s: %s has no single series like it, so it is not compared", name,
                       side->name);
}

/* The facets that name a series among the base's good ones. */
static fb_strings naming_facets(const fb_comparison *comparison, const char *benchmark)
{
    const fb_side *base = comparison->sides;
    const fb_series **like = NULL;
    size_t count = 0;
    for (size_t i = 0; i < base->count; i++)
        if (base->series[i]->good && base->series[i]->benchmark == benchmark)
            FB_PUSH(like, count, base->series[i]);
    fb_strings facets = fb_varying_facets(like, count, comparison->facet);
    if (!comparison->facet || strcmp(comparison->facet, "transport") != 0)
        fb_strings_add_once(&facets, "transport");
    free(like);
    return facets;
}

void fb_match_side(fb_comparison *comparison, const fb_side *side)
{
    const fb_side *base = comparison->sides;
    size_t before = comparison->match_count;
    for (size_t i = 0; i < base->count; i++) {
        const fb_series *series = base->series[i];
        long apart;
        if (!series->good)
            continue;
        const fb_series *new = nearest(comparison, series, side, &apart);
        if (new &&nearest(comparison, new, base, &apart) != series)
            new = NULL;
        fb_strings facets = naming_facets(comparison, series->benchmark);
        char *name = name_of(series, &facets);
        if (new)
            match_curves(comparison, side, series, new, name);
        note_failures(comparison, side, series, new, name);
        free(name);
        fb_strings_free(&facets);
    }
    for (size_t i = 0; i < side->count; i++) {
        bool matched = !side->series[i]->good;
        for (size_t m = before; !matched && m < comparison->match_count; m++)
            matched = comparison->matches[m].new->series == side->series[i];
        if (matched)
            continue;
        fb_text facets = {0};
        fb_json_show(&facets, side->series[i]->facets);
        fb_strings_add(&comparison->warnings, "%s has a series with no like in the base: %s",
                       side->name, fb_text_get(&facets));
        fb_text_free(&facets);
    }
}
