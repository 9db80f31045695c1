#include "results/model/series_key.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

bool fb_field_is_incidental(const char *field)
{
    return !strcmp(field, "carrier") || fb_starts_with(field, "stack.");
}

char *fb_resolve_field(const fb_results *results, const char *name)
{
    static const char *const prefixes[] = {"labels.", "", "params.", "stack."};
    for (size_t p = 0; p < FB_COUNT(prefixes); p++) {
        char *field = fb_format("%s%s", prefixes[p], name);
        for (size_t i = 0; i < results->series_count; i++)
            if (json_object_get(results->series[i].key, field))
                return field;
        free(field);
    }
    return NULL;
}

const char *fb_field_name(const char *field)
{
    const char *dot = strchr(field, '.');
    return dot ? dot + 1 : field;
}

fb_strings fb_field_values(const fb_results *results, const char *field)
{
    FB_AUTO(fb_map) present = {0};
    fb_strings ordered = {0};
    const json_t *planned =
        json_object_get(json_object_get(results->plan, "axes"), fb_field_name(field));
    for (size_t i = 0; i < results->series_count; i++)
        if (json_object_get(results->series[i].key, field))
            fb_map_add(&present, fb_json_get(results->series[i].key, field));
    for (size_t i = 0; i < json_array_size(planned); i++) {
        const char *value = json_string_value(json_array_get(planned, i));
        fb_entry *entry = value ? fb_map_find(&present, value) : NULL;
        if (entry && !entry->number++)
            fb_strings_add(&ordered, "%s", value);
    }
    for (size_t i = 0; i < present.count; i++)
        if (!present.entries[i]->number)
            fb_strings_add(&ordered, "%s", present.entries[i]->key);
    return ordered;
}

static size_t distinct_names(const fb_series *const *series, size_t count, const fb_strings *fields)
{
    fb_map names = {0};
    fb_text name = {0};
    for (size_t i = 0; i < count; i++) {
        name.length = 0;
        fb_add_fields(&name, series[i], fields);
        fb_map_add(&names, fb_text_get(&name));
    }
    size_t distinct = names.count;
    fb_map_free(&names);
    fb_text_free(&name);
    return distinct;
}

fb_strings fb_varying_fields(const fb_series *const *series, size_t count, const char *ignored)
{
    fb_strings candidates = {0}, chosen = {0};
    const char *field;
    json_t *value;
    size_t distinct = 1;
    if (ignored)
        fb_strings_add(&chosen, "%s", ignored);
    for (int incidental = 0; incidental < 2; incidental++)
        for (size_t i = 0; i < count; i++)
            json_object_foreach (series[i]->key, field, value)
                if (fb_field_is_incidental(field) == incidental)
                    fb_strings_add_once(&candidates, field);
    distinct = FB_MAX(distinct, distinct_names(series, count, &chosen));
    for (size_t i = 0; i < candidates.count; i++) {
        fb_strings_add(&chosen, "%s", candidates.items[i]);
        size_t more = distinct_names(series, count, &chosen);
        if (more <= distinct) {
            free(chosen.items[--chosen.count]);
            chosen.items[chosen.count] = NULL;
        }
        distinct = FB_MAX(distinct, more);
    }
    fb_strings_free(&candidates);
    for (size_t i = ignored != NULL; i < chosen.count; i++)
        fb_strings_add(&candidates, "%s", chosen.items[i]);
    fb_strings_free(&chosen);
    return candidates;
}

void fb_add_fields(fb_text *out, const fb_series *series, const fb_strings *fields)
{
    for (size_t i = 0; i < fields->count; i++) {
        const char *field = fields->items[i], *value = fb_json_get(series->key, field);
        if (!json_object_get(series->key, field))
            continue;
        if (fb_list_has("benchmark,transport,api", field))
            fb_text_join(out, " ", "%s", value);
        else
            fb_text_join(out, " ", "%s=%s", fb_field_name(field), value);
    }
}

void fb_add_caveats(fb_text *out, const fb_series *series)
{
    if (fb_json_get_flag(series->record, "simulated"))
        fb_text_join(out, " ", "(simulated)");
    if (fb_json_get_flag(series->record, "host_fallback"))
        fb_text_join(out, " ", "(host memory in place of a GPU)");
    if (fb_json_get_flag(series->record, "shared_cores"))
        fb_text_join(out, " ", "(on shared cores)");
    if (json_object_get(series->record, "imported"))
        fb_text_join(out, " ", "(%s log: unproven%s)", fb_json_get(series->record, "imported"),
                     series->unvalidated ? ", unvalidated" : "");
}

fb_strings fb_idle_settings(const fb_series *series)
{
    fb_strings lines = {0};
    const json_t *line;
    size_t index;
    json_array_foreach (json_object_get(series->record, "idle_settings"), index, line)
        if (json_is_string(line))
            fb_strings_add(&lines, "%s", json_string_value(line));
    if (json_object_get(series->key, "labels.ucx") &&
        !strcmp(fb_json_get(series->key, "transport"), "not-ucx"))
        fb_strings_add(&lines, "--ucx did nothing: the MPI did not use UCX; name a --transport");
    return lines;
}
