/* What else changed when a figure moved. */
#include "base/hosts.h"
#include "base/utc.h"
#include "judge/history/history.h"

#include <string.h>

/* Nights beyond the step's interval in which a change still counts as beside it. */
enum { MARGIN = 1 };

static void put_each(json_t *facts, const char *prefix, json_t *object, bool by_base_name)
{
    const char *name;
    json_t *value;
    json_object_foreach (object, name, value) {
        FB_AUTO(fb_text) shown = {0};
        FB_AUTO_FREE char *key = fb_format("%s%s", prefix, by_base_name ? basename(name) : name);
        fb_json_show(&shown, value);
        fb_json_put(facts, key, fb_text_get(&shown));
    }
}

static json_t *facts_of(const fb_results *results, const fb_sample *sample)
{
    const json_t *record = results->runs[sample->run].record,
                 *stack = json_object_get(record, "stack"),
                 *names = json_object_get(record, "hosts");
    json_t *facts = json_object();
    FB_AUTO(fb_strings) hosts = {0};
    for (size_t i = 0; i < json_array_size(names); i++)
        if (json_is_string(json_array_get(names, i)))
            fb_strings_add(&hosts, "%s", json_string_value(json_array_get(names, i)));
    FB_AUTO_FREE char *list = fb_compress_hosts(&hosts);
    fb_json_put(facts, "UCX", fb_json_get(stack, "ucx"));
    fb_json_put(facts, "MPI", fb_json_get(stack, "mpi"));
    fb_json_put(facts, "CUDA driver", fb_json_get(stack, "cuda_driver"));
    fb_json_put(facts, "fabricbench", fb_json_get(record, "version"));
    put_each(facts, "", json_object_get(record, "settings"), false);
    put_each(facts, "label ", json_object_get(record, "labels"), false);
    fb_json_put(facts, "hosts", list);
    FB_AUTO(fb_text) binding = {0};
    fb_json_show(&binding, json_object_get(record, "binding"));
    fb_json_put(facts, "binding", fb_text_get(&binding));
    fb_json_put(facts, "transport", sample->transport);
    fb_json_put(facts, "devices", sample->devices);
    fb_json_put(facts, "protocol", *sample->sent_as ? sample->sent_as : sample->protocol);
    put_each(facts, "build of ", json_object_get(stack, "libraries"), true);
    return facts;
}

static const char *fact_at(const json_t *nights, size_t night, const char *what)
{
    return fb_json_get(json_array_get(nights, night), what);
}

/* The night nearest to the step on which it changed, or 0 if it is the same at both ends. */
static size_t nearest_switch(const json_t *nights, size_t step, const char *what, size_t *switches)
{
    size_t count = json_array_size(nights), nearest = 0;
    for (size_t i = 1; i < count; i++) {
        if (!strcmp(fact_at(nights, i - 1, what), fact_at(nights, i, what)))
            continue;
        ++*switches;
        nearest =
            !nearest || labs((long)i - (long)step) < labs((long)nearest - (long)step) ? i : nearest;
    }
    return strcmp(fact_at(nights, 0, what), fact_at(nights, count - 1, what)) ? nearest : 0;
}

json_t *fb_changes_beside(const fb_results *results, const fb_track_row *row, const fb_step *step)
{
    size_t first = step->earliest - FB_MIN(step->earliest, 1 + MARGIN),
           last = FB_MIN(step->latest + MARGIN, row->count - 1);
    json_auto_t *nights = json_array(), *all = json_object();
    json_t *changes = json_array(), *value;
    const char *what;
    bool new_version = false;
    for (size_t i = first; i <= last; i++) {
        json_array_append_new(nights, facts_of(results, row->nights[i].sample));
        json_object_update(all, json_array_get(nights, i - first));
    }
    json_object_foreach (all, what, value) {
        size_t switches = 0, night = nearest_switch(nights, step->place - first, what, &switches);
        /* A new version has new libraries as a matter of course. */
        if (!night || (new_version && fb_starts_with(what, "build of ")))
            continue;
        new_version |= fb_list_has("UCX,MPI", what);
        json_array_append_new(changes, json_pack("{ss,ss,ss,ss,sb}", "what", what, "old",
                                                 fact_at(nights, night - 1, what), "new",
                                                 fact_at(nights, night, what), "time",
                                                 fb_utc_word(row->nights[first + night].time).text,
                                                 "often", switches > 1));
    }
    return changes;
}
