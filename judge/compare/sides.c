/* Which series make up each side, and which of them are alike enough to compare. */
#include "base/alloc.h"
#include "judge/compare/compare.h"
#include "judge/compare/nearest.h"
#include "results/model/series_key.h"
#include "results/model/split_curve.h"

#include <stdlib.h>
#include <string.h>

void fb_add_side(fb_comparison *comparison, const char *name, const fb_results *results)
{
    fb_side side = {.name = fb_copy(name), .results = results};
    for (size_t i = 0; i < results->series_count; i++)
        FB_PUSH(side.series, side.count, &results->series[i]);
    FB_PUSH(comparison->sides, comparison->side_count, side);
}

static void add_sides(fb_comparison *comparison, const fb_results *results,
                      const fb_strings *values, size_t base)
{
    FB_AUTO(fb_map) names = {0};
    fb_map_add(&names, values->items[base]);
    for (size_t i = 0; i < values->count; i++)
        fb_map_add(&names, values->items[i]);
    for (size_t i = 0; i < names.count; i++)
        FB_PUSH(comparison->sides, comparison->side_count,
                (fb_side){.name = fb_copy(names.entries[i]->key), .results = results});
    for (size_t i = 0; i < results->series_count; i++) {
        FB_AUTO_FREE char *name = fb_value_or_usual(&results->series[i], comparison->field);
        fb_side *side = name ? &comparison->sides[fb_map_at(&names, name)->index] : NULL;
        if (side)
            FB_PUSH(side->series, side->count, &results->series[i]);
    }
}

static bool varies(const fb_results *results, const char *field)
{
    FB_AUTO(fb_strings) values = fb_field_values(results, field);
    return values.count > 1;
}

char *fb_default_side_field(const fb_results *results)
{
    FB_AUTO(fb_map) tried = {0};
    if (varies(results, "labels.side"))
        return fb_copy("labels.side");
    if (varies(results, "labels.ucx"))
        return fb_copy("labels.ucx");
    for (size_t i = 0; i < results->series_count; i++)
        FB_FOR_FIELDS (field, results->series[i].key)
            if (fb_role_of(field->name) == FB_LABEL &&
                !fb_list_has("labels.ppn,labels.node", field->name) &&
                fb_map_add(&tried, field->name) && varies(results, field->name))
                return fb_copy(field->name);
    return NULL;
}

fb_status fb_sides_by(fb_comparison *comparison, const fb_results *results, const char *by,
                      const char *base, fb_error *error)
{
    comparison->field = by ? fb_resolve_field(results, by) : fb_default_side_field(results);
    if (!comparison->field && by)
        return fb_fail(error, FB_USAGE,
                       "no run has a label or parameter '%s'; --by takes ucx, transport, api, or a "
                       "name given to --env or --label",
                       by);
    if (!comparison->field)
        return fb_fail(error, FB_USAGE,
                       "name two sets of results, or say with --by what makes the sides, such as "
                       "--by transport");
    fb_strings values = fb_field_values(results, comparison->field);
    size_t recorded = values.count;
    for (size_t i = 0; i < results->series_count; i++) {
        FB_AUTO_FREE char *value = fb_value_or_usual(&results->series[i], comparison->field);
        if (value && *value)
            fb_strings_add_once(&values, value);
    }
    /* One unusual value is held against the usual one. */
    long first = base ? fb_strings_find(&values, base) : recorded == 1 && values.count == 2;
    char *known = fb_strings_join(&values, ", ");
    fb_status status = first < 0
                           ? fb_fail(error, FB_USAGE, "--base: no run has %s '%s'; there are: %s",
                                     fb_field_name(comparison->field), base, known)
                           : FB_OK;
    if (!status)
        add_sides(comparison, results, &values, (size_t)first);
    free(known);
    fb_strings_free(&values);
    return status;
}

/* The launches that did not end well, among those that could belong to one series of the base. */
typedef struct failures {
    size_t count;
    const char *status;
} failures;

/* The one series with good launches that is nearest to `series`, or NULL if none is like it or
 * several are. */
static const fb_series *nearest(const fb_series_index *index, const fb_series *series)
{
    fb_series_list found = fb_nearest_series(index, series, 2);
    const fb_series *only = found.count == 1 ? found.items[0] : NULL;
    free(found.items);
    return only;
}

static char *name_of(const fb_series *series, const fb_strings *fields)
{
    fb_text name = {0};
    fb_text_add(&name, "%s", series->benchmark);
    fb_add_fields(&name, series, fields);
    return fb_text_take(&name);
}

static void match_parts(fb_comparison *comparison, const fb_side *side, const fb_curve *base,
                        const fb_curve *new, const char *name)
{
    FB_FOR_PARTS (part, base) {
        fb_match match = {.side = side, .base = part};
        FB_FOR_PARTS (other, new)
            match.new = other->path == part->path ? other : match.new;
        fb_word suffix = fb_part_suffix(part);
        if (!match.new) {
            fb_strings_add(&comparison->warnings, "%s%s: %s has no %s of those", name, suffix.text,
                           side->name, base->metric);
            continue;
        }
        match.name = base->series->curve_count > 1
                         ? fb_format("%s%s (%s)", name, suffix.text, base->metric)
                         : fb_format("%s%s", name, suffix.text);
        FB_PUSH(comparison->matches, comparison->match_count, match);
    }
}

static void match_curves(fb_comparison *comparison, const fb_side *side, const fb_series *base,
                         const fb_series *new, const char *name)
{
    for (size_t b = 0; b < base->curve_count; b++) {
        for (size_t n = 0; n < new->curve_count; n++) {
            const fb_curve *old = &comparison->sides->results->curves[base->first_curve + b],
                           *own = &side->results->curves[new->first_curve + n];
            if (!strcmp(old->metric, own->metric) && !strcmp(old->unit, own->unit))
                match_parts(comparison, side, old, own, name);
        }
    }
}

/* By the place of a series among the base's results. A launch that died early has few fields, so it
 * counts against every series that it could belong to. Those that could belong to none are in one
 * more place at the end. */
static failures *count_failures(const fb_series_index *base_index, const fb_results *base,
                                const fb_side *side)
{
    failures *counts = fb_alloc(base->series_count + 1, sizeof *counts);
    for (size_t i = 0; i < side->count; i++) {
        if (!side->series[i]->failed)
            continue;
        fb_series_list like = fb_nearest_series(base_index, side->series[i], SIZE_MAX);
        for (size_t k = 0; k < FB_MAX(like.count, 1); k++) {
            failures *own =
                &counts[like.count ? (size_t)(like.items[k] - base->series) : base->series_count];
            own->count += side->series[i]->failed;
            own->status = side->series[i]->failure;
        }
        free(like.items);
    }
    return counts;
}

static void note_failures(fb_comparison *comparison, const fb_side *side, const fb_series *new,
                          const char *name, failures own, failures of_base)
{
    if (own.count && (!new || !of_base.count))
        fb_strings_add(&comparison->failures,
                       "%s: %zu of %zu launches of %s did not end well (%s), where the base ran",
                       name, own.count, own.count + (new ? new->good : 0), side->name, own.status);
    else if (own.count || of_base.count)
        fb_strings_add(
            &comparison->warnings,
            "%s: launches that did not end well are left out: %zu of the base (%s), %zu of %s",
            name, of_base.count, of_base.status, own.count, side->name);
    else if (!new)
        fb_strings_add(&comparison->warnings,
                       "%s: %s has no single series like it, so it is not compared", name,
                       side->name);
}

/* A name for each good series of the base, from the fields that tell it from the others of its
 * benchmark. */
static char **name_base(const fb_comparison *comparison)
{
    const fb_side *base = comparison->sides;
    char **names = fb_alloc(base->count, sizeof *names);
    for (size_t first = 0; first < base->count; first++) {
        if (names[first] || !base->series[first]->good)
            continue;
        const char *benchmark = base->series[first]->benchmark;
        FB_AUTO_FREE const fb_series **like = NULL;
        size_t count = 0;
        for (size_t i = first; i < base->count; i++)
            if (base->series[i]->good && base->series[i]->benchmark == benchmark)
                FB_PUSH(like, count, base->series[i]);
        FB_AUTO(fb_strings) fields = fb_varying_fields(like, count, comparison->field);
        if (!comparison->field || strcmp(comparison->field, "transport") != 0)
            fb_strings_add_once(&fields, "transport");
        for (size_t i = first; i < base->count; i++)
            if (base->series[i]->good && base->series[i]->benchmark == benchmark)
                names[i] = name_of(base->series[i], &fields);
    }
    return names;
}

typedef struct base_side {
    fb_series_index index;
    char **names;
    failures *failed;
    bool *matched; /* by the place of a series among the results of the side at hand */
} base_side;

static void note_other_failures(fb_comparison *comparison, const fb_side *side, failures own,
                                failures of_base)
{
    if (own.count && !of_base.count)
        fb_strings_add(&comparison->failures,
                       "%zu launches of %s did not end well (%s), and the base has none like them",
                       own.count, side->name, own.status);
    else if (of_base.count)
        fb_strings_add(&comparison->warnings,
                       "launches of other tests did not end well, and are left out: %zu of the "
                       "base (%s), %zu of %s",
                       of_base.count, of_base.status, own.count, side->name);
}

static void match_side(fb_comparison *comparison, const base_side *b, const fb_side *side)
{
    const fb_side *base = comparison->sides;
    FB_AUTO(fb_series_index) index = fb_index_series(side->series, side->count, comparison->field);
    FB_AUTO_FREE failures *failed = count_failures(&b->index, base->results, side);
    for (size_t i = 0; i < base->count; i++) {
        const fb_series *series = base->series[i],
                        *new = series->good ? nearest(&index, series) : NULL;
        size_t before = comparison->match_count, place = (size_t)(series - base->results->series);
        if (new &&nearest(&b->index, new) != series)
            new = NULL;
        if (new) {
            match_curves(comparison, side, series, new, b->names[i]);
            b->matched[new - side->results->series] = comparison->match_count > before;
        }
        if (series->good)
            note_failures(comparison, side, new, b->names[i], failed[place], b->failed[place]);
    }
    note_other_failures(comparison, side, failed[base->results->series_count],
                        b->failed[base->results->series_count]);
    for (size_t i = 0; i < side->count; i++) {
        FB_AUTO(fb_text) fields = {0};
        if (!side->series[i]->good || b->matched[side->series[i] - side->results->series])
            continue;
        fb_show_fields(&fields, side->series[i]->key);
        fb_strings_add(&comparison->warnings, "%s has a series with no like in the base: %s",
                       side->name, fb_text_get(&fields));
    }
}

void fb_match_sides(fb_comparison *comparison)
{
    const fb_side *base = comparison->sides;
    base_side b = {.index = fb_index_series(base->series, base->count, comparison->field),
                   .names = name_base(comparison)};
    b.failed = count_failures(&b.index, base->results, base);
    for (size_t s = 1; s < comparison->side_count; s++) {
        b.matched = fb_alloc(comparison->sides[s].results->series_count, sizeof *b.matched);
        match_side(comparison, &b, &comparison->sides[s]);
        free(b.matched);
    }
    for (size_t i = 0; i < base->count; i++)
        free(b.names[i]);
    free(b.names);
    free(b.failed);
    fb_series_index_free(&b.index);
}
