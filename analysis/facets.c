#include "analysis/facets.h"

#include "base/alloc.h"
#include "catalog/selection.h"

#include <stdlib.h>
#include <string.h>

static void put_shown(json_t *facets, const char *prefix, const char *name, const json_t *value)
{
    fb_text text = {0};
    char *key = fb_format("%s%s", prefix, name);
    fb_json_show(&text, value);
    if (text.length || json_is_string(value))
        json_object_set_new(facets, key, fb_json_string(fb_text_get(&text)));
    free(key);
    fb_text_free(&text);
}

static char *families_used(const json_t *transport)
{
    fb_strings families = {0};
    const json_t *used = json_object_get(transport, "used");
    for (size_t i = 0; i < json_array_size(used); i++) {
        const char *name = json_string_value(json_array_get(used, i));
        if (name && !fb_list_has("none,unknown", name))
            fb_strings_add_once(&families, fb_transport_family(name));
    }
    fb_strings_sort(&families);
    char *list = fb_strings_join(&families, ",");
    fb_strings_free(&families);
    return list;
}

json_t *fb_facets_of(const json_t *run)
{
    const json_t *transport = json_object_get(run, "transport"),
                 *stack = json_object_get(run, "stack");
    json_t *facets = json_object(), *value;
    const char *name, *requested = fb_json_get(transport, "requested");
    char *carrier = families_used(transport);
    put_shown(facets, "", "benchmark", json_object_get(run, "benchmark"));
    fb_json_put(facets, "transport", *requested ? requested : carrier);
    put_shown(facets, "", "api", json_object_get(run, "api"));
    if (fb_json_get_count(run, "ranks"))
        put_shown(facets, "", "ranks", json_object_get(run, "ranks"));
    json_object_foreach (json_object_get(run, "labels"), name, value)
        put_shown(facets, "labels.", name, value);
    json_object_foreach (json_object_get(run, "params"), name, value)
        put_shown(facets, "params.", name, value);
    fb_json_put(facets, "carrier", carrier);
    fb_json_put(facets, "stack.ucx", fb_json_get(stack, "ucx"));
    fb_json_put(facets, "stack.mpi", fb_json_get(stack, "mpi"));
    fb_json_put(facets, "stack.source",
                fb_json_get_flag(run, "simulated") ? "simulated" : fb_json_get(run, "imported"));
    free(carrier);
    return facets;
}

char *fb_facets_key(const json_t *facets)
{
    char *key = json_dumps(facets, JSON_COMPACT | JSON_SORT_KEYS);
    return key ? key : fb_copy("");
}

bool fb_facet_is_incidental(const char *facet)
{
    return !strcmp(facet, "carrier") || fb_starts_with(facet, "stack.");
}

char *fb_resolve_facet(const fb_results *results, const char *name)
{
    static const char *const prefixes[] = {"labels.", "", "params.", "stack."};
    for (size_t p = 0; p < FB_COUNT(prefixes); p++) {
        char *facet = fb_format("%s%s", prefixes[p], name);
        for (size_t i = 0; i < results->series_count; i++)
            if (json_object_get(results->series[i].facets, facet))
                return facet;
        free(facet);
    }
    return NULL;
}

const char *fb_facet_name(const char *facet)
{
    const char *dot = strchr(facet, '.');
    return dot ? dot + 1 : facet;
}

fb_strings fb_facet_values(const fb_results *results, const char *facet)
{
    fb_strings present = {0}, ordered = {0};
    const json_t *planned =
        json_object_get(json_object_get(results->plan, "axes"), fb_facet_name(facet));
    for (size_t i = 0; i < results->series_count; i++)
        if (json_object_get(results->series[i].facets, facet))
            fb_strings_add_once(&present, fb_json_get(results->series[i].facets, facet));
    for (size_t i = 0; i < json_array_size(planned); i++) {
        const char *value = json_string_value(json_array_get(planned, i));
        if (value && fb_strings_find(&present, value) >= 0)
            fb_strings_add_once(&ordered, value);
    }
    for (size_t i = 0; i < present.count; i++)
        fb_strings_add_once(&ordered, present.items[i]);
    fb_strings_free(&present);
    return ordered;
}

static size_t distinct_names(const fb_series *const *series, size_t count, const fb_strings *facets)
{
    json_t *names = json_object();
    fb_text name = {0};
    for (size_t i = 0; i < count; i++) {
        name.length = 0;
        fb_add_facets(&name, series[i], facets);
        json_object_set_new_nocheck(names, fb_text_get(&name), json_null());
    }
    size_t distinct = json_object_size(names);
    json_decref(names);
    fb_text_free(&name);
    return distinct;
}

fb_strings fb_varying_facets(const fb_series *const *series, size_t count, const char *ignored)
{
    fb_strings candidates = {0}, chosen = {0};
    const char *facet;
    json_t *value;
    size_t distinct = 1;
    if (ignored)
        fb_strings_add(&chosen, "%s", ignored);
    for (int incidental = 0; incidental < 2; incidental++)
        for (size_t i = 0; i < count; i++)
            json_object_foreach (series[i]->facets, facet, value)
                if (fb_facet_is_incidental(facet) == incidental)
                    fb_strings_add_once(&candidates, facet);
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

void fb_add_facets(fb_text *out, const fb_series *series, const fb_strings *facets)
{
    for (size_t i = 0; i < facets->count; i++) {
        const char *facet = facets->items[i], *value = fb_json_get(series->facets, facet);
        if (!json_object_get(series->facets, facet))
            continue;
        if (fb_list_has("benchmark,transport,api", facet))
            fb_text_join(out, " ", "%s", value);
        else
            fb_text_join(out, " ", "%s=%s", fb_facet_name(facet), value);
    }
}

void fb_add_caveats(fb_text *out, const fb_series *series)
{
    if (fb_json_get_flag(series->record, "simulated"))
        fb_text_join(out, " ", "(simulated)");
    if (json_object_get(series->record, "imported"))
        fb_text_join(out, " ", "(%s log: unproven, unvalidated)",
                     fb_json_get(series->record, "imported"));
}
