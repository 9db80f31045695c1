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
        if (fb_sample_fault(s) && !(s->doubts & FB_FAILED_RUN))
            first = count++ ? first : s;
    if (first)
        fb_strings_add(&comparison->failures, "%s: %zu bad figure%s in %s: the %s%s%s %s (%s)",
                       curve->series->benchmark, count, count == 1 ? "" : "s", side->name,
                       curve->metric, first->size < 0 ? "" : " at ",
                       first->size < 0 ? "" : fb_size_word((uint64_t)first->size).text,
                       fb_sample_fault(first), side->results->runs[first->run].path);
}

void fb_note_bad_figures(fb_comparison *comparison, const fb_side *side)
{
    for (size_t i = 0; i < side->count; i++)
        for (size_t c = 0; c < side->series[i]->curve_count; c++)
            note_bad_figures(comparison, side,
                             &side->results->curves[side->series[i]->first_curve + c]);
}

void fb_note_losses(fb_comparison *comparison, const fb_results *results)
{
    for (size_t i = 0; i < results->loss_count; i++)
        add_once(comparison, &comparison->failures,
                 fb_format("results are lost: %s; mend or remove that, and measure it again",
                           results->losses[i].detail));
}

static void note_value(fb_comparison *comparison, const fb_match *match, const char *what,
                       const char *base, const char *new)
{
    bool is_the_name = !strcmp(base, comparison->sides->name) && !strcmp(new, match->side->name);
    if (!is_the_name && strcmp(base, new) != 0)
        add_once(comparison, &comparison->differences,
                 fb_format("%s: %.200s in %s, %.200s in %s", what, *base ? base : "unset",
                           comparison->sides->name, *new ? new : "unset", match->side->name));
}

static void note_fields(fb_comparison *comparison, const fb_match *match, fb_fields base,
                        fb_fields new)
{
    FB_FOR_FIELDS (field, base)
        note_value(comparison, match, field->name, field->value, fb_field_value(new, field->name));
    FB_FOR_FIELDS (field, new)
        note_value(comparison, match, field->name, fb_field_value(base, field->name), field->value);
}

/* Without their paths, which differ between any two builds. */
static fb_strings configure_flags(const fb_side *side, const fb_series *series)
{
    fb_strings flags = fb_split(
        fb_field_value(side->results->plan->configure, fb_key_value(series, "labels.ucx")), " ");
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
    if (series->setup->origin == FB_FROM_LOG && !series->setup->ranks)
        add_once(comparison, &comparison->warnings,
                 fb_format("%s: the rank count of %s is unknown; give it, as in LOG@ranks=16",
                           series->benchmark, side));
    const fb_strings *warnings = &series->setup->warnings;
    for (size_t i = 0; i < warnings->count; i++)
        if (fb_starts_with(warnings->items[i], FB_LEFT_OUT))
            add_once(comparison, &comparison->warnings,
                     fb_format("%s: %s", series->benchmark, warnings->items[i]));
    FB_AUTO(fb_strings) idle = fb_idle_settings(series);
    for (size_t i = 0; i < idle.count; i++)
        add_once(comparison, &comparison->warnings, fb_format("%s: %s", side, idle.items[i]));
}

static bool have_other_hosts(const fb_run_setup *a, const fb_run_setup *b)
{
    bool differ = a->hosts.count != b->hosts.count;
    for (size_t i = 0; a != b && !differ && i < a->hosts.count; i++)
        differ = strcmp(a->hosts.items[i], b->hosts.items[i]) != 0;
    return differ && a->hosts.count && b->hosts.count;
}

/* Logs are often one for each node, and their median hides a slow one. */
void fb_note_mixed_hosts(fb_comparison *comparison, const fb_results *results)
{
    FB_FOR_RUNS (run, results)
        if (!run->doubts && run->setup->origin == FB_FROM_LOG &&
            have_other_hosts(run->setup, results->series[run->series].setup))
            add_once(comparison, &comparison->warnings,
                     fb_format("%s: logs of different hosts are pooled, which hides a slow one; "
                               "compare one host's logs at a time, or use accept",
                               run->setup->benchmark));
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
    FB_FOR_FIELDS (library, series->setup->stack.libraries)
        fb_strings_add(&ids, "%s", library->value);
    fb_strings_sort(&ids);
    return fb_strings_join(&ids, ",");
}

static const char *component_of(const fb_series *series)
{
    return series->setup->transport.component;
}

/* What a reader must know to understand the verdict at all. */
static void note_what_ran(fb_comparison *comparison, const fb_match *match)
{
    const fb_series *base = match->base->series, *new = match->new->series;
    FB_AUTO_FREE char *ids = ucx_ids(base), *new_ids = ucx_ids(new);
    if (*ids && !strcmp(ids, new_ids) &&
        strcmp(fb_key_value(base, "labels.ucx"), fb_key_value(new, "labels.ucx")) != 0)
        add_once(comparison, &comparison->what_ran,
                 fb_format("%s and %s are the same build of UCX: their libraries have the same ids",
                           comparison->sides->name, match->side->name));
    const fb_run_setup *a = base->setup, *b = new->setup;
    if (*a->stack.ucx && *b->stack.ucx && strcmp(a->stack.ucx, b->stack.ucx) != 0 &&
        strcmp(a->stack.mpi, b->stack.mpi) != 0)
        add_once(comparison, &comparison->what_ran,
                 fb_format("both the MPI and UCX differ, so a change may be due to either: %s has "
                           "%s with UCX %s, and %s has %s with UCX %s",
                           comparison->sides->name, a->stack.mpi, a->stack.ucx, match->side->name,
                           b->stack.mpi, b->stack.ucx));
    for (size_t i = 0; i < b->warnings.count; i++)
        if (fb_starts_with(b->warnings.items[i], FB_PARTLY_REPLAYED))
            add_once(comparison, &comparison->what_ran, fb_copy(b->warnings.items[i]));
    if (b->origin == FB_APPLICATION &&
        (fb_list_has(a->transport.used, "unknown") || fb_list_has(b->transport.used, "unknown")))
        add_once(comparison, &comparison->what_ran,
                 fb_copy("the command could not be profiled, so it is not known what carried its "
                         "data, or that a --ucx, --transport or setting acted"));
    if (b->transport.loopback)
        add_once(comparison, &comparison->what_ran,
                 fb_format("%s was loopback: its messages never left the node, so they say little "
                           "of a network; name two --hosts for that",
                           fb_key_value(new, "transport")));
    if (*component_of(base) && *component_of(new) &&
        strcmp(component_of(base), component_of(new)) != 0)
        add_once(comparison, &comparison->what_ran,
                 fb_format("%s, %s: the component changed from %s to %s", match->name,
                           match->side->name, component_of(base), component_of(new)));
}

static void note_setups(fb_comparison *comparison, const fb_match *match)
{
    const fb_run_setup *base = match->base->series->setup, *new = match->new->series->setup;
    FB_AUTO_FREE char *hosts = fb_strings_join(&base->hosts, ","),
                      *new_hosts = fb_strings_join(&new->hosts, ",");
    note_value(comparison, match, "transport", base->transport.used, new->transport.used);
    note_value(comparison, match, "devices", base->transport.devices, new->transport.devices);
    note_value(comparison, match, "GPUDirect RDMA",
               base->transport.no_gpudirect ? "missing" : "not missing",
               new->transport.no_gpudirect ? "missing" : "not missing");
    note_value(comparison, match, "MPI", base->stack.mpi, new->stack.mpi);
    note_value(comparison, match, "UCX", base->stack.ucx, new->stack.ucx);
    note_value(comparison, match, "NCCL", base->stack.nccl, new->stack.nccl);
    note_value(comparison, match, "api", base->api, new->api);
    note_value(comparison, match, "ranks", fb_key_value(match->base->series, "ranks"),
               fb_key_value(match->new->series, "ranks"));
    note_value(comparison, match, "hosts", hosts, new_hosts);
    note_value(comparison, match, "binding", base->binding, new->binding);
    note_fields(comparison, match, base->settings, new->settings);
    note_fields(comparison, match, base->params, new->params);
    if (!comparison->field)
        note_fields(comparison, match, base->labels, new->labels);
}

void fb_note_differences(fb_comparison *comparison, const fb_match *match)
{
    const fb_run_setup *base = match->base->series->setup, *new = match->new->series->setup;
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
    if (base->origin == FB_FROM_LOG && new->origin == FB_FROM_LOG) {
        note_value(comparison, match, "command", base->command, new->command);
        note_value(comparison, match, "NCCL", base->stack.nccl, new->stack.nccl);
        note_fields(comparison, match, base->settings, new->settings);
    }
    if (match->base->series->partial || match->new->series->partial)
        return;
    note_setups(comparison, match);
    note_what_ran(comparison, match);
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
            fb_text_join(&sizes, ", ", "%s",
                         match->changes[i].size < 0 ? "its one row"
                                                    : switch_word(match->changes[i].size).text);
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
            fb_text_join(&sizes, ", ", "%s",
                         match->changes[i].size < 0 ? "its one row"
                                                    : switch_word(match->changes[i].size).text);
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
