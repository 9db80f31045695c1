/* The fields of keys as people name them, and names for series. */
#include "catalog/parameter.h"
#include "results/model/series_key.h"

#include "base/alloc.h"
#include "catalog/selection.h"

#include <stdlib.h>
#include <string.h>

char *fb_resolve_field(const fb_results *results, const char *name)
{
    static const char *const prefixes[] = {"labels.", "", "params.", "stack.", "settings."};
    for (size_t p = 0; p < FB_COUNT(prefixes); p++) {
        char *field = fb_format("%s%s", prefixes[p], name);
        for (size_t i = 0; i < results->series_count; i++)
            if (fb_key_has(&results->series[i], field))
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

char *fb_value_or_usual(const fb_series *series, const char *field)
{
    const char *recorded = fb_find_field(series->key, field);
    const fb_benchmark *benchmark = NULL;
    if (recorded)
        return fb_copy(recorded);
    if (!fb_starts_with(field, "params.") ||
        fb_find_benchmark(series->benchmark, &benchmark, &(fb_error){0}))
        return NULL;
    FB_AUTO_FREE char *usual = fb_usual_value(benchmark, fb_field_name(field));
    return *usual ? fb_copy(usual) : NULL;
}

fb_strings fb_field_values(const fb_results *results, const char *field)
{
    FB_AUTO(fb_map) present = {0};
    fb_strings ordered = {0};

    for (size_t i = 0; i < results->series_count; i++)
        if (fb_key_has(&results->series[i], field))
            fb_map_add(&present, fb_key_value(&results->series[i], field));
    FB_FOR_FIELDS (planned, results->plan->axes) {
        fb_entry *entry = fb_map_find(&present, planned->value);
        if (entry && !strcmp(planned->name, fb_field_name(field)) && !entry->number++)
            fb_strings_add(&ordered, "%s", entry->key);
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

/* The lower, the better a field names a series. */
static int naming_rank(const char *field)
{
    return fb_role_of(field) <= FB_LABEL ? 0
           : !strcmp(field, "table")     ? 3
           : !strcmp(field, "command")   ? 2
                                         : 1;
}

fb_strings fb_varying_fields(const fb_series *const *series, size_t count, const char *ignored)
{
    FB_AUTO(fb_map) candidates = {0};
    fb_strings chosen = {0};
    if (ignored)
        fb_strings_add(&chosen, "%s", ignored);
    for (size_t i = 0; i < count; i++)
        FB_FOR_FIELDS (field, series[i]->key)
            fb_map_add(&candidates, field->name);
    size_t distinct = distinct_names(series, count, &chosen);
    for (int rank = 0; rank <= naming_rank("table"); rank++) {
        for (size_t i = 0; i < candidates.count && distinct < count; i++) {
            const char *field = candidates.entries[i]->key;
            if (naming_rank(field) != rank || fb_strings_find(&chosen, field) >= 0)
                continue;
            fb_strings_add(&chosen, "%s", field);
            size_t more = distinct_names(series, count, &chosen);
            if (more <= distinct)
                fb_strings_remove(&chosen, field);
            distinct = FB_MAX(distinct, more);
        }
    }
    if (ignored)
        fb_strings_remove(&chosen, ignored);
    return chosen;
}

void fb_add_fields(fb_text *out, const fb_series *series, const fb_strings *fields)
{
    for (size_t i = 0; i < fields->count; i++) {
        const char *field = fields->items[i], *value = fb_key_value(series, field);
        if (!fb_key_has(series, field))
            continue;
        if (fb_list_has("benchmark,transport,api", field))
            fb_text_join(out, " ", "%s", value);
        else
            fb_text_join(out, " ", "%s=%s", fb_field_name(field), value);
    }
}

void fb_add_caveats(fb_text *out, const fb_series *series)
{
    const fb_run_setup *setup = series->setup;
    if (setup->origin == FB_SIMULATED)
        fb_text_join(out, " ", "(simulated)");
    if (setup->origin == FB_HOST_FALLBACK)
        fb_text_join(out, " ", "(host memory in place of a GPU)");
    if (setup->shared_cores)
        fb_text_join(out, " ", "(on shared cores)");
    if (setup->origin == FB_FROM_LOG)
        fb_text_join(out, " ", "(%s log: unproven%s)", setup->tool,
                     series->unvalidated ? ", unvalidated" : "");
}

fb_strings fb_idle_settings(const fb_series *series)
{
    fb_strings lines = {0};
    fb_strings_add_all(&lines, &series->setup->idle_settings);
    if (fb_key_has(series, "labels.ucx") && fb_is_off_ucx(series->setup->transport.used))
        fb_strings_add(&lines, "--ucx did nothing: the MPI did not use UCX; name a --transport");
    return lines;
}
