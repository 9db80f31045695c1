#include "present/plot/caption.h"

#include "base/hosts.h"
#include "base/units.h"
#include "catalog/parameter.h"
#include "results/model/series_key.h"

#include <string.h>

enum { MOST_LISTED = 4, LONGEST_LIST = 60 };

static void note_each(fb_map *values, const fb_strings *more)
{
    for (size_t i = 0; i < more->count; i++)
        if (*more->items[i])
            fb_map_add(values, more->items[i]);
}

static void add_values(fb_text *caption, const char *prefix, const fb_map *values)
{
    for (size_t i = 0; i < values->count && i <= MOST_LISTED; i++)
        fb_text_join(caption, i ? ", " : "; ", "%s%s", i ? "" : prefix,
                     i < MOST_LISTED ? values->entries[i]->key : "...");
}

static void add_hosts(fb_text *caption, const fb_map *hosts)
{
    FB_AUTO(fb_strings) names = fb_map_sorted_keys(hosts);
    FB_AUTO_FREE char *list = names.count ? fb_compress_hosts(&names) : NULL;
    if (list && strlen(list) > LONGEST_LIST)
        fb_text_add(caption, "On %zu nodes", names.count);
    else if (list)
        fb_text_add(caption, "On %s", list);
}

/* The field's value if all have the same, or "". */
static const char *shared_value(const fb_series *const *series, size_t count, const char *field)
{
    for (size_t i = 1; i < count; i++)
        if (strcmp(fb_key_value(series[i], field), fb_key_value(series[0], field)) != 0)
            return "";
    return count ? fb_key_value(series[0], field) : "";
}

static void add_parameters(fb_text *title, const fb_benchmark *benchmark,
                           const fb_series *const *series, size_t count)
{
    const fb_run_setup *setup = series[0]->setup;
    fb_recorded test = {benchmark, setup->api, setup->transport.requested,
                        .ranks = (int)FB_CLAMP(setup->ranks, 0, 1 << 24)};
    FB_AUTO(fb_strings) flags = {0};
    FB_FOR_FIELDS (field, series[0]->key)
        if (fb_starts_with(field->name, "params.") &&
            !fb_list_has("params.memory,params.calls,params.rest", field->name) &&
            *shared_value(series, count, field->name))
            fb_strings_add(&test.params, "%s=%s", fb_field_name(field->name), field->value);
    fb_add_parameter_flags(&flags, &test);
    fb_strings_free(&test.params);
    for (size_t i = 0; i < flags.count; i++)
        fb_text_add(title, ", %s", flags.items[i] + strspn(flags.items[i], "-"));
}

char *fb_panel_title(const fb_series *const *series, size_t count, int64_t size)
{
    const char *transport = shared_value(series, count, "transport"),
               *api = shared_value(series, count, "api"),
               *ranks = shared_value(series, count, "ranks"),
               *nodes = shared_value(series, count, "params.nodes"),
               *memory = shared_value(series, count, "params.memory");
    const fb_benchmark *benchmark = NULL;
    fb_text title = {0};
    fb_find_benchmark(series[0]->benchmark, &benchmark, &(fb_error){0});
    fb_text_add(&title, "%s", series[0]->benchmark);
    if (size != FB_NO_SIZE)
        fb_text_add(&title, " at %s bytes", fb_size_word((uint64_t)size).text);
    if (*transport)
        fb_text_add(&title, " over %s", transport);
    if (*api && strcmp(api, "mpi") != 0)
        fb_text_add(&title, ", %s", api);
    if (*ranks && !(benchmark && fb_is_single_pair(benchmark)))
        fb_text_add(&title, ", %s ranks", ranks);
    if (*nodes && strcmp(nodes, "1") != 0)
        fb_text_add(&title, ", %s nodes", nodes);
    if (*memory && strcmp(memory, "host") != 0)
        fb_text_add(&title, ", %s memory", memory);
    if (benchmark && count && series[0]->setup->origin != FB_FROM_LOG)
        add_parameters(&title, benchmark, series, count);
    return fb_text_take(&title);
}

void fb_add_caption(fb_text *caption, const fb_curve *const *curves, size_t count, bool as_times)
{
    FB_AUTO(fb_map) hosts = {0}, mpi = {0}, ucx = {0}, nccl = {0}, transports = {0};
    size_t fewest = SIZE_MAX, most = 0, rates = 0;
    for (size_t c = 0; c < count; c++) {
        const fb_series *series = curves[c]->series;
        FB_AUTO(fb_strings) used = fb_split(series->setup->transport.used, ",");
        note_each(&hosts, &series->setup->hosts);
        note_each(&mpi, &(fb_strings){(char **)&series->setup->stack.mpi, 1});
        note_each(&ucx, &(fb_strings){(char **)&series->setup->stack.ucx, 1});
        note_each(&nccl, &(fb_strings){(char **)&series->setup->stack.nccl, 1});
        note_each(&transports, &used);
        rates += curves[c]->higher_is_better && !as_times;
        fewest = FB_MIN(fewest, series->good);
        most = FB_MAX(most, series->good);
    }
    add_hosts(caption, &hosts);
    add_values(caption, "", &mpi);
    add_values(caption, "UCX ", &ucx);
    add_values(caption, "NCCL ", &nccl);
    add_values(caption, "over ", &transports);
    fb_text_join(caption, ". ", "%s is better%s. ", rates == count ? "Higher" : "Lower",
                 rates && rates < count ? " for a time, and higher for a rate" : "");
    if (most == 1)
        fb_text_add(caption, "One launch, so no spread.");
    else if (as_times)
        fb_text_add(caption, "Medians of up to %zu launches.", most);
    else
        fb_text_add(caption, "Medians of %.0zu%s%zu launches; bands and whiskers span %s.",
                    fewest < most ? fewest : 0, fewest < most ? " to " : "", most,
                    most < 5     ? "all of them"
                    : fewest < 5 ? "the middle half, or all if under five"
                                 : "the middle half");
}

fb_strings fb_wrap(const char *text, size_t columns)
{
    fb_strings lines = {0};
    while (*text) {
        size_t end = 0, blank = 0;
        for (size_t characters = 0; text[end] && characters < columns; characters++) {
            do
                end++;
            while ((text[end] & 0xc0) == 0x80);
            blank = text[end] == ' ' ? end : blank;
        }
        end = text[end] && blank ? blank : end;
        fb_strings_add(&lines, "%.*s", (int)end, text);
        text += end + (text[end] == ' ');
    }
    return lines;
}
