/* Series with the same field names have one shape. Within a shape, the nearest to a given series
 * are those that agree with it in every field in which any of them does, and a map finds these.
 * Only if there is none are more of them measured one by one. */
#include "judge/compare/nearest.h"

#include "base/alloc.h"
#include "results/model/series_key.h"

#include <stdlib.h>
#include <string.h>

/* What a difference in one field costs. All incidental ones together cost less than a label. */
enum { INCIDENTAL = 1, LABEL = 1 << 8, PLACEMENT = 1 << 12, ROUTE = 1 << 16, UNLIKE = 1 << 24 };

typedef struct shape {
    fb_series_list members;
    fb_map values;  /* every field=value that a member has */
    fb_map indexed; /* the lists of fields for which `groups` has been filled */
    fb_map groups;  /* fields and their values to an array of `number` members */
} shape;

/* Sides with results of their own are expected to differ in labels. */
static int field_cost(const char *side_field, const fb_series *series, const char *field)
{
    if (side_field && !strcmp(field, side_field))
        return 0;
    /* A setting keeps runs apart within a side, and is often the very thing that is compared. */
    if (fb_role_of(field) >= FB_SETTING)
        return INCIDENTAL;
    /* Two sweeps of links are compared in the links that they share. */
    if (!strcmp(series->benchmark, "links") && fb_list_has("ranks,params.nodes", field))
        return PLACEMENT;
    /* A --side is a set of other options, and is named beside them. */
    if (side_field && strcmp(side_field, "labels.side") != 0 && strcmp(field, "labels.side") != 0)
        return !strcmp(side_field, "transport") && fb_list_has("ranks,params.nodes", field)
                   ? PLACEMENT
                   : UNLIKE;
    return fb_role_of(field) == FB_LABEL         ? LABEL
           : fb_list_has("transport,api", field) ? ROUTE
                                                 : UNLIKE;
}

/* Of a field that only one of two series has. A log may just not say it, and it may name a setting
 * of its tool that fabricbench does not have. */
static int absence_cost(const char *side_field, const char *field, const fb_series *has,
                        const fb_series *lacks)
{
    static const char *const of_tools =
        "params.connection,params.link,params.queue_pairs,params.mtu,params.device,params.op";
    int cost = field_cost(side_field, has, field);
    bool is_log = has->setup->origin == FB_FROM_LOG;
    if (is_log && (fb_list_has(of_tools, field) || !strcmp(fb_key_value(has, field), "false")))
        return FB_MIN(cost, INCIDENTAL);
    if (!lacks->partial)
        return cost;
    return is_log && lacks->setup->origin == FB_FROM_LOG ? FB_MIN(cost, INCIDENTAL) : 0;
}

static long distance(const char *side_field, const fb_series *a, const fb_series *b)
{
    long sum = 0;
    FB_FOR_FIELDS (field, a->key) {
        const char *other = fb_find_field(b->key, field->name);
        if (!other)
            sum += absence_cost(side_field, field->name, a, b);
        else if (strcmp(field->value, other) != 0)
            sum += field_cost(side_field, a, field->name);
    }
    FB_FOR_FIELDS (field, b->key)
        if (!fb_key_has(a, field->name))
            sum += absence_cost(side_field, field->name, b, a);
    return sum;
}

/* With their lengths, so that no value can pass for two. */
static char *fields_text(const fb_series *series, char *const *fields, size_t count, bool values)
{
    fb_text text = {0};
    for (size_t i = 0; i < count; i++) {
        const char *value = values ? fb_key_value(series, fields[i]) : "";
        fb_text_add(&text, "%zu %s%zu %s", strlen(fields[i]), fields[i], strlen(value), value);
    }
    return fb_text_take(&text);
}

fb_series_index fb_index_series(const fb_series *const *series, size_t count,
                                const char *side_field)
{
    fb_series_index index = {.side_field = side_field};
    for (size_t i = 0; i < count; i++) {
        if (!series[i]->good)
            continue;
        FB_AUTO(fb_strings) fields = {0};
        FB_FOR_FIELDS (field, series[i]->key)
            fb_strings_add(&fields, "%s", field->name);
        fb_strings_sort(&fields);
        FB_AUTO_FREE char *names = fields_text(series[i], fields.items, fields.count, false);
        FB_AUTO_FREE char *key = fb_format("%d %s", series[i]->partial, names);
        shape *s = fb_map_block(&index.shapes, key, sizeof *s);
        FB_PUSH(s->members.items, s->members.count, series[i]);
        for (size_t f = 0; f < fields.count; f++) {
            FB_AUTO_FREE char *pair = fields_text(series[i], &fields.items[f], 1, true);
            fb_map_add(&s->values, pair);
        }
    }
    return index;
}

void fb_series_index_free(fb_series_index *index)
{
    for (size_t i = 0; i < index->shapes.count; i++) {
        shape *s = index->shapes.entries[i]->pointer;
        for (size_t g = 0; g < s->groups.count; g++)
            free(s->groups.entries[g]->pointer);
        fb_map_free(&s->groups);
        fb_map_free(&s->indexed);
        fb_map_free(&s->values);
        free(s->members.items);
        free(s);
    }
    fb_map_free(&index->shapes);
}

/* The members that agree with `series` in the fields that cost at least this much; or NULL. */
static const fb_entry *agreeing(shape *s, const char *side_field, const fb_series *series, int cost)
{
    FB_AUTO(fb_strings) fields = {0};
    FB_FOR_FIELDS (each, s->members.items[0]->key) {
        const char *field = each->name;
        FB_AUTO_FREE char *pair = fields_text(series, (char *const *)&field, 1, true);
        int own = fb_key_has(series, field) ? field_cost(side_field, series, field) : 0;
        if (own == UNLIKE || (own >= cost && fb_map_find(&s->values, pair)))
            fb_strings_add(&fields, "%s", field);
    }
    FB_AUTO_FREE char *names = fields_text(series, fields.items, fields.count, false);
    for (size_t i = fb_map_add(&s->indexed, names) ? 0 : s->members.count; i < s->members.count;
         i++) {
        FB_AUTO_FREE char *key = fields_text(s->members.items[i], fields.items, fields.count, true);
        fb_entry *group = fb_map_at(&s->groups, key);
        const fb_series **members = group->pointer;
        FB_PUSH(members, group->number, s->members.items[i]);
        group->pointer = members;
    }
    FB_AUTO_FREE char *key = fields_text(series, fields.items, fields.count, true);
    return fb_map_find(&s->groups, key);
}

fb_series_list fb_nearest_series(const fb_series_index *index, const fb_series *series, size_t most)
{
    fb_series_list nearest = {0};
    long best = UNLIKE - 1;
    for (size_t i = 0; i < index->shapes.count; i++) {
        shape *s = index->shapes.entries[i]->pointer;
        const fb_entry *group = agreeing(s, index->side_field, series, INCIDENTAL);
        size_t enough = group ? most : SIZE_MAX; /* the members of that group are equally near */
        group = group ? group : agreeing(s, index->side_field, series, LABEL);
        group = group ? group : agreeing(s, index->side_field, series, UNLIKE);
        for (size_t m = 0; group && m < FB_MIN(group->number, enough); m++) {
            const fb_series *member = ((const fb_series **)group->pointer)[m];
            long apart = distance(index->side_field, series, member);
            nearest.count = apart < best ? 0 : nearest.count;
            best = FB_MIN(best, apart);
            if (apart == best && nearest.count < most)
                FB_PUSH(nearest.items, nearest.count, member);
        }
    }
    return nearest;
}
