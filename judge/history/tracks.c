/* Which series are one figure over time. A label or a version whose values follow one another is a
 * change within a track. One whose values alternate makes sides, and each has its own track. */
#include "judge/history/history.h"
#include "results/model/series_key.h"

#include <string.h>

/* This allows for upgrades that were rolled back. */
enum { SWITCHES_PER_VALUE = 3 };

typedef struct dated_run {
    double time;
    size_t index;
    const fb_series *series;
} dated_run;

static int by_time(const void *first, const void *second)
{
    const dated_run *a = first, *b = second;
    return a->time != b->time ? FB_ORDER(a->time, b->time) : FB_ORDER(a->index, b->index);
}

static bool may_change(const fb_series *series, const char *field)
{
    if (!strcmp(field, "transport"))
        return !*series->setup->transport.requested;
    return fb_role_of(field) != FB_MEASURED &&
           !fb_list_has("stack.source,table,labels.node,labels.ppn", field);
}

/* Without the fields that may change, other than `kept`. */
static fb_fields lasting_fields(const fb_series *series, const fb_map *kept)
{
    fb_fields fields = {0};
    FB_FOR_FIELDS (field, series->key)
        if (!may_change(series, field->name) || fb_map_find(kept, field->name))
            FB_PUSH(fields.items, fields.count, *field);
    return fields;
}

static bool alternates(const dated_run *runs, size_t count, const char *field)
{
    FB_AUTO(fb_map) values = {0};
    size_t switches = 0, ties = 0;
    for (size_t i = 0; i < count; i++) {
        const char *value = fb_key_value(runs[i].series, field);
        if (i && !strcmp(value, fb_key_value(runs[i - 1].series, field)))
            continue;
        switches += i > 0;
        ties += i && runs[i].time == runs[i - 1].time;
        fb_map_add(&values, value);
    }
    return ties || switches > SWITCHES_PER_VALUE * values.count;
}

/* The first field that makes sides among these runs, or NULL. Labels come first in a key. */
static const char *side_field(const dated_run *runs, size_t count, const fb_map *kept)
{
    FB_AUTO(fb_map) tried = {0};
    for (size_t i = 0; i < count; i++)
        FB_FOR_FIELDS (field, runs[i].series->key)
            if (may_change(runs[i].series, field->name) && !fb_map_find(kept, field->name) &&
                fb_map_add(&tried, field->name) && alternates(runs, count, field->name))
                return field->name;
    return NULL;
}

static void add_track(fb_history *history, const dated_run *runs, size_t count, const fb_map *kept)
{
    fb_track track = {0};
    FB_AUTO(fb_map) seen = {0};
    for (size_t i = 0; i < count; i++)
        if (fb_map_add(&seen, runs[i].series->key_text))
            FB_PUSH(track.series, track.series_count, runs[i].series);
    track.key = lasting_fields(runs->series, kept);
    FB_PUSH(history->tracks, history->count, track);
}

/* Sorts the runs into groups by their lasting fields, and splits each further by its sides. */
static void split(fb_history *history, const dated_run *runs, size_t count, const fb_map *kept)
{
    FB_AUTO(fb_map) groups = {0}, group_of = {0};
    for (size_t i = 0; i < count; i++) {
        fb_entry *known = fb_map_at(&group_of, runs[i].series->key_text);
        if (!known->pointer) {
            fb_fields fields = lasting_fields(runs[i].series, kept);
            FB_AUTO_FREE char *key = fb_key_text(fields);
            known->pointer = fb_map_at(&groups, key);
            free(fields.items);
        }
        fb_entry *group = known->pointer;
        dated_run *members = group->pointer;
        FB_PUSH(members, group->number, runs[i]);
        group->pointer = members;
    }
    FB_AUTO(fb_strings) keys = fb_map_sorted_keys(&groups);
    for (size_t g = 0; g < keys.count; g++) {
        const fb_entry *group = fb_map_find(&groups, keys.items[g]);
        FB_AUTO_FREE dated_run *members = group->pointer;
        FB_AUTO(fb_map) more = {0};
        const char *field = side_field(members, group->number, kept);
        if (!field) {
            add_track(history, members, group->number, kept);
            continue;
        }
        for (size_t i = 0; i < kept->count; i++)
            fb_map_add(&more, kept->entries[i]->key);
        fb_map_add(&more, field);
        split(history, members, group->number, &more);
    }
}

static void name_tracks(fb_history *history)
{
    FB_AUTO_FREE fb_series *likes = fb_alloc(history->count, sizeof *likes);
    FB_AUTO_FREE const fb_series **all = fb_alloc(history->count, sizeof(fb_series *));
    for (size_t i = 0; i < history->count; i++) {
        likes[i] = *history->tracks[i].series[0];
        likes[i].key = history->tracks[i].key;
        all[i] = &likes[i];
    }
    FB_AUTO(fb_strings) fields = fb_split("benchmark,transport", ","),
                        varying = fb_varying_fields(all, history->count, "transport");
    for (size_t i = 0; i < varying.count; i++)
        fb_strings_add_once(&fields, varying.items[i]);
    for (size_t i = 0; i < history->count; i++) {
        fb_text name = {0};
        fb_add_fields(&name, all[i], &fields);
        fb_add_caveats(&name, all[i]);
        history->tracks[i].name = fb_text_take(&name);
    }
}

void fb_group_tracks(fb_history *history)
{
    const fb_results *results = history->results;
    FB_AUTO_FREE dated_run *runs = fb_alloc(results->run_count, sizeof *runs);
    size_t count = 0;
    FB_FOR_RUNS (run, results)
        if (!run->doubts && run->start > 0)
            runs[count++] = (dated_run){run->start, run->number, &results->series[run->series]};
    fb_sort(runs, count, sizeof *runs, by_time);
    split(history, runs, count, &(fb_map){0});
    name_tracks(history);
}
