/* What else a reader of a comparison should know: other differences between the sides, and cliffs.
 */
#include "base/units.h"
#include "catalog/sizes.h"
#include "judge/compare/compare.h"
#include "results/model/series_key.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CLIFF 1.5

static void add_once(fb_comparison *comparison, fb_strings *list, char *line)
{
    if (fb_map_add(&comparison->noted, line))
        fb_strings_add(list, "%s", line);
    free(line);
}

static void note_bad_figures(fb_comparison *comparison, const fb_side *side, const fb_curve *curve)
{
    const fb_row *last = &curve->rows[curve->row_count - 1];
    const fb_sample *first = NULL;
    size_t count = 0;
    for (const fb_sample *s = curve->rows->samples; s < last->samples + last->count; s++)
        if (fb_sample_fault(side->results, s) && !strcmp(side->results->runs[s->run].status, "ok"))
            first = count++ ? first : s;
    if (first)
        fb_strings_add(&comparison->failures, "%s: %zu bad figure%s in %s: the %s%s%s %s (%s)",
                       curve->series->benchmark, count, count == 1 ? "" : "s", side->name,
                       curve->metric, first->size < 0 ? "" : " at ",
                       first->size < 0 ? "" : fb_size_word((uint64_t)first->size).text,
                       fb_sample_fault(side->results, first), side->results->runs[first->run].path);
}

void fb_note_bad_figures(fb_comparison *comparison, const fb_side *side)
{
    for (size_t i = 0; i < side->count; i++)
        for (size_t c = 0; c < side->series[i]->curve_count; c++)
            note_bad_figures(comparison, side,
                             &side->results->curves[side->series[i]->first_curve + c]);
}

static void note_value(fb_comparison *comparison, const fb_match *match, const char *what,
                       const json_t *base, const json_t *new)
{
    fb_text before = {0}, after = {0};
    fb_json_show(&before, base);
    fb_json_show(&after, new);
    bool is_the_name = !strcmp(fb_text_get(&before), comparison->sides->name) &&
                       !strcmp(fb_text_get(&after), match->side->name);
    if (!is_the_name && strcmp(fb_text_get(&before), fb_text_get(&after)) != 0)
        add_once(comparison, &comparison->differences,
                 fb_format("%s: %.200s in %s, %.200s in %s", what,
                           before.length ? before.data : "unset", comparison->sides->name,
                           after.length ? after.data : "unset", match->side->name));
    fb_text_free(&before);
    fb_text_free(&after);
}

static void note_members(fb_comparison *comparison, const fb_match *match, const char *key)
{
    json_t *base = json_object_get(match->base->series->record, key),
           *new = json_object_get(match->new->series->record, key), *value;
    const char *name;
    json_object_foreach (base, name, value)
        note_value(comparison, match, name, value, json_object_get(new, name));
    json_object_foreach (new, name, value)
        note_value(comparison, match, name, json_object_get(base, name), value);
}

/* Without their paths, which differ between any two builds. */
static fb_strings configure_flags(const fb_side *side, const fb_series *series)
{
    fb_strings flags = fb_split(fb_json_get(json_object_get(side->results->plan, "configure"),
                                            fb_json_get(series->key, "labels.ucx")),
                                " ");
    for (size_t i = 0; i < flags.count; i++) {
        char *path = strstr(flags.items[i], "=/");
        if (path)
            *path = '\0';
    }
    return flags;
}

static void note_configure_flags(fb_comparison *comparison, const fb_match *match)
{
    fb_strings flags[2] = {configure_flags(comparison->sides, match->base->series),
                           configure_flags(match->side, match->new->series)};
    for (int s = 0; s < 2 && flags[0].count && flags[1].count; s++) {
        fb_text only = {0};
        for (size_t i = 0; i < flags[s].count; i++)
            if (fb_starts_with(flags[s].items[i], "--") &&
                !fb_starts_with(flags[s].items[i], "--prefix") &&
                fb_strings_find(&flags[!s], flags[s].items[i]) < 0)
                fb_text_join(&only, " ", "%.80s", flags[s].items[i]);
        if (only.length)
            add_once(comparison, &comparison->differences,
                     fb_format("UCX configure flags only in %s: %s",
                               s ? match->side->name : comparison->sides->name, only.data));
        fb_text_free(&only);
    }
    fb_strings_free(&flags[0]);
    fb_strings_free(&flags[1]);
}

static void note_caveats(fb_comparison *comparison, const char *side, const fb_series *series)
{
    fb_text caveats = {0};
    fb_add_caveats(&caveats, series);
    if (caveats.length)
        add_once(comparison, &comparison->warnings, fb_format("%s %s", side, caveats.data));
    fb_text_free(&caveats);
    const json_t *warning;
    size_t index;
    json_array_foreach (json_object_get(series->record, "warnings"), index, warning)
        if (json_is_string(warning) && fb_starts_with(json_string_value(warning), FB_LEFT_OUT))
            add_once(comparison, &comparison->warnings,
                     fb_format("%s: %s", series->benchmark, json_string_value(warning)));
    FB_AUTO(fb_strings) idle = fb_idle_settings(series);
    for (size_t i = 0; i < idle.count; i++)
        add_once(comparison, &comparison->warnings, fb_format("%s: %s", side, idle.items[i]));
}

/* Logs are often one for each node, and their median hides a slow one. */
static void note_mixed_hosts(fb_comparison *comparison, const fb_run *run, const fb_series *series)
{
    const json_t *own = json_object_get(run->record, "hosts"),
                 *other = json_object_get(series->record, "hosts");
    if (json_object_get(run->record, "imported") && own && other && !json_equal(own, other))
        add_once(comparison, &comparison->warnings,
                 fb_format("%s: logs of different hosts are pooled, which hides a slow one; "
                           "compare one host's logs at a time, or use accept",
                           series->benchmark));
}

void fb_note_mixed_settings(fb_comparison *comparison, const fb_results *results)
{
    for (const fb_run *run = results->runs; run && run < results->runs + results->run_count;
         run++) {
        if (run->removed || strcmp(run->status, "ok") != 0)
            continue;
        const fb_series *series = &results->series[run->series];
        note_mixed_hosts(comparison, run, series);
        const char *name = fb_json_first_difference(json_object_get(run->record, "settings"),
                                                    json_object_get(series->record, "settings"));
        if (name)
            add_once(
                comparison, &comparison->warnings,
                fb_format(
                    "%s: launches that differ in %.100s are pooled; give each kind its own --label",
                    series->benchmark, name));
    }
}

static fb_word switch_word(int64_t size)
{
    return size < 0 ? (fb_word){"no size"} : fb_size_word((uint64_t)size);
}

static fb_word rendezvous_word(const fb_curve *curve)
{
    bool always =
        fb_protocol_switch(curve) < 0 && !strcmp(curve->rows->samples->protocol, "rendezvous");
    return always ? (fb_word){"every size"} : switch_word(fb_protocol_switch(curve));
}

/* The build ids of the UCX libraries that it loaded. */
static char *ucx_ids(const fb_series *series)
{
    FB_AUTO(fb_strings) ids = {0};
    const char *path;
    json_t *id;
    json_object_foreach (json_object_get(json_object_get(series->record, "stack"), "libraries"),
                         path, id)
        if (json_is_string(id))
            fb_strings_add(&ids, "%s", json_string_value(id));
    fb_strings_sort(&ids);
    return fb_strings_join(&ids, ",");
}

static const char *component_of(const fb_series *series)
{
    return fb_json_get(json_object_get(series->record, "transport"), "component");
}

/* What a reader must know to understand the verdict at all. */
static void note_what_ran(fb_comparison *comparison, const fb_match *match)
{
    const fb_series *base = match->base->series, *new = match->new->series;
    FB_AUTO_FREE char *ids = ucx_ids(base), *new_ids = ucx_ids(new);
    if (*ids && !strcmp(ids, new_ids) &&
        strcmp(fb_json_get(base->key, "labels.ucx"), fb_json_get(new->key, "labels.ucx")) != 0)
        add_once(comparison, &comparison->what_ran,
                 fb_format("%s and %s are the same build of UCX: their libraries have the same ids",
                           comparison->sides->name, match->side->name));
    if (*component_of(base) && *component_of(new) &&
        strcmp(component_of(base), component_of(new)) != 0)
        add_once(comparison, &comparison->what_ran,
                 fb_format("%s, %s: the component changed from %s to %s", match->name,
                           match->side->name, component_of(base), component_of(new)));
}

void fb_note_differences(fb_comparison *comparison, const fb_match *match)
{
    static const char *const fields[][3] = {{"transport", "transport", "used"},
                                            {"devices", "transport", "devices"},
                                            {"MPI", "stack", "mpi"},
                                            {"UCX", "stack", "ucx"},
                                            {"api", NULL, "api"},
                                            {"ranks", NULL, "ranks"},
                                            {"hosts", NULL, "hosts"},
                                            {"binding", NULL, "binding"}};
    const json_t *base = match->base->series->record, *new = match->new->series->record;
    int64_t switches[2] = {fb_protocol_switch(match->base), fb_protocol_switch(match->new)};
    note_caveats(comparison, comparison->sides->name, match->base->series);
    note_caveats(comparison, match->side->name, match->new->series);
    if (match->base->has_cores)
        fb_strings_add_once(&comparison->warnings,
                            "noise is compared by the worst core of each launch; 'fabricbench "
                            "accept' names a noisy one");
    if (fb_is_fitted(match->base->series))
        fb_strings_add_once(&comparison->warnings,
                            "the ranges of a fit differ between launches, so rows of one first "
                            "size may cover other sizes; compare latency for a verdict");
    if (match->base->series->partial || match->new->series->partial)
        return;
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        note_value(
            comparison, match, fields[i][0],
            json_object_get(fields[i][1] ? json_object_get(base, fields[i][1]) : base,
                            fields[i][2]),
            json_object_get(fields[i][1] ? json_object_get(new, fields[i][1]) : new, fields[i][2]));
    note_what_ran(comparison, match);
    note_members(comparison, match, "settings");
    note_members(comparison, match, "params");
    if (!comparison->field)
        note_members(comparison, match, "labels");
    note_configure_flags(comparison, match);
    fb_note_switches(comparison, match);
    if (switches[0] != switches[1])
        fb_strings_add(&comparison->differences,
                       "%s: the protocol switches to rendezvous at %s in %s, at %s in %s",
                       match->name, rendezvous_word(match->base).text, comparison->sides->name,
                       rendezvous_word(match->new).text, match->side->name);
}

void fb_note_unsteady(fb_comparison *comparison, const fb_match *match)
{
    fb_text sizes = {0};
    size_t figures = 0;
    for (size_t i = 0; i < match->count; i++) {
        figures += match->changes[i].unsteady;
        if (match->changes[i].unsteady)
            fb_text_join(&sizes, ", ", "%s", switch_word(match->changes[i].size).text);
    }
    if (figures)
        fb_strings_add(&comparison->warnings,
                       "%s, %s: the verdict at %s rests on %zu figures marked unsteady; measure "
                       "again on a quiet machine, without -x or a short --budget",
                       match->name, match->side->name, sizes.data, figures);
    fb_text_free(&sizes);
}

void fb_note_stalls(fb_comparison *comparison, const fb_match *match)
{
    FB_AUTO(fb_text) sizes = {0};
    for (size_t i = 0; i < match->count; i++)
        if (match->changes[i].stalls)
            fb_text_join(&sizes, ", ", "%s", switch_word(match->changes[i].size).text);
    if (sizes.length)
        fb_strings_add(&comparison->warnings,
                       "%s, %s: at %s the means are far worse than the medians, as after rare "
                       "stalls, so the means are shown and judged",
                       match->name, match->side->name, sizes.data);
}

static double message_time(const fb_match *match, const fb_change *change, bool of_new)
{
    double figure = of_new ? change->new : change->base;
    return !match->base->higher_is_better      ? figure
           : strcmp(match->base->unit, "MB/s") ? NAN
                                               : (double)change->size / figure;
}

void fb_note_cliffs(fb_comparison *comparison, const fb_match *match)
{
    for (size_t i = 1; i < match->count; i++) {
        const fb_change *small = &match->changes[i - 1], *large = &match->changes[i];
        for (int of_new = 0; of_new < 2 && !(small->floor > CLIFF * large->floor); of_new++) {
            double factor = message_time(match, small, of_new) / message_time(match, large, of_new);
            if (factor >= CLIFF && isfinite(factor))
                add_once(comparison, &comparison->warnings,
                         fb_format("%s: a cliff in %s: a message of %s is %.1f times quicker than "
                                   "one of %s, so a protocol threshold may be set too high",
                                   match->name,
                                   of_new ? match->side->name : comparison->sides->name,
                                   fb_size_word((uint64_t)large->size).text, factor,
                                   fb_size_word((uint64_t)small->size).text));
        }
    }
}
