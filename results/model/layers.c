#include "results/model/layers.h"

#include "catalog/api.h"
#include "catalog/parameter.h"
#include "results/model/series_key.h"

#include <math.h>
#include <string.h>

static int layer_of(const fb_curve *curve)
{
    const char *api = curve->series->setup->api;
    if (curve->has_links || !fb_list_has("us,MB/s", curve->unit) || curve->rows->size < 0)
        return -1;
    return fb_choice_index("raw|uct|ucp|mpi", strcmp(api, "verbs") ? api : "raw");
}

bool fb_is_of_a_layer(const char *field)
{
    for (const fb_api *const *api = fb_apis; *api; api++)
        for (const fb_option *own = (*api)->own_options; own && own->name; own++)
            if (fb_starts_with(field, "params.") &&
                !strcmp(fb_field_name(field), fb_parameter_key(own)))
                return true;
    return fb_list_has("api,params.sync,params.window_kind,params.method", field);
}

static char *stack_of(const fb_curve *curve)
{
    fb_text key = {0};
    fb_text_add(&key, "%s", curve->metric);
    FB_FOR_FIELDS (field, curve->series->key)
        if (fb_role_of(field->name) <= FB_LABEL && !fb_is_of_a_layer(field->name))
            fb_text_add(&key, "\n%s=%s", field->name, field->value);
    return fb_text_take(&key);
}

static size_t count_options(const fb_curve *curve)
{
    size_t count = 0;
    FB_FOR_FIELDS (field, curve->series->key)
        count += fb_is_of_a_layer(field->name);
    return count;
}

fb_layer_stack *fb_find_stacks(const fb_curve *const *curves, size_t curve_count, size_t *count)
{
    fb_map found = {0};
    fb_layer_stack *stacks = NULL;
    *count = 0;
    for (size_t c = 0; c < curve_count; c++) {
        int layer = layer_of(curves[c]);
        if (layer < 0)
            continue;
        FB_AUTO_FREE char *key = stack_of(curves[c]);
        const fb_curve **place =
            (const fb_curve **)fb_map_block(&found, key, sizeof(fb_layer_stack)) + layer;
        if (!*place || count_options(curves[c]) < count_options(*place))
            *place = curves[c];
    }
    FB_FOR_ENTRIES (entry, &found) {
        const fb_curve *const *all = entry->pointer;
        fb_layer_stack stack = {0};
        for (int layer = 0; layer < FB_LAYERS; layer++)
            if (all[layer])
                stack.layers[stack.count++] = all[layer];
        if (stack.count > 1)
            FB_PUSH(stacks, *count, stack);
    }
    fb_free_groups(&found);
    return stacks;
}

double fb_message_time(const fb_curve *curve, int64_t size, double figure)
{
    return strcmp(curve->unit, "us") ? (double)size / figure : figure;
}

double fb_message_time_at(const fb_curve *curve, int64_t size)
{
    for (const fb_row *row = curve->rows; row < curve->rows + curve->row_count; row++)
        if (row->size == size && row->good)
            return fb_message_time(curve, size, fb_row_spread(row).middle);
    return NAN;
}
