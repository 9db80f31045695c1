#include "results/model/store.h"

#include <math.h>
#include <string.h>

void *fb_keep(fb_store *store, void *block)
{
    FB_PUSH(store->blocks, store->block_count, block);
    return block;
}

json_t *fb_keep_record(fb_store *store, json_t *record)
{
    store->records = store->records ? store->records : json_array();
    json_array_append_new(store->records, record);
    return record;
}

const char *fb_intern(fb_store *store, const char *text)
{
    return *text ? fb_map_at(&store->texts, text)->key : "";
}

void fb_store_free(fb_store *store)
{
    for (size_t i = 0; i < store->block_count; i++)
        free(store->blocks[i]);
    free(store->blocks);
    json_decref(store->records);
    fb_map_free(&store->texts);
}

/* Any value as one line of text. */
static const char *shown(fb_store *store, const json_t *object, const char *name)
{
    FB_AUTO(fb_text) text = {0};
    fb_json_show(&text, json_object_get(object, name));
    return fb_intern(store, fb_text_get(&text));
}

fb_fields fb_store_fields(fb_store *store, json_t *object)
{
    fb_fields fields = {0};
    const char *name;
    json_t *value;
    if (object)
        fields.items = fb_keep(store, fb_alloc(json_object_size(object), sizeof(fb_field)));
    json_object_foreach (object, name, value) {
        fb_field field = {name, shown(store, object, name)};
        if (fields.items && (*field.value || json_is_string(value)))
            fields.items[fields.count++] = field;
    }
    return fields;
}

fb_strings fb_store_names(fb_store *store, json_t *array)
{
    if (!array)
        return (fb_strings){0};
    fb_strings names = {fb_keep(store, fb_alloc(json_array_size(array) + 1, sizeof(char *))), 0};
    json_t *item;
    size_t index;
    json_array_foreach (fb_keep_record(store, json_incref(array)), index, item)
        if (json_is_string(item))
            names.items[names.count++] = (char *)json_string_value(item);
    return names;
}

/* A record made by hand may say 1 or "true". */
static bool is_set(const json_t *record, const char *key)
{
    const json_t *value = json_object_get(record, key);
    return value && !json_is_false(value) && !json_is_null(value);
}

static fb_origin origin_of(const json_t *record)
{
    return is_set(record, "simulated")       ? FB_SIMULATED
           : is_set(record, "host_fallback") ? FB_HOST_FALLBACK
           : is_set(record, "imported")      ? FB_FROM_LOG
           : is_set(record, "application")   ? FB_APPLICATION
                                             : FB_OURS;
}

static const char *switches_of(fb_store *store, const json_t *switches)
{
    FB_AUTO(fb_text) list = {0};
    const json_t *each;
    size_t index;
    json_array_foreach (switches, index, each)
        fb_text_join(&list, "; ", "at %lld to %s", (long long)fb_json_get_count(each, "size"),
                     fb_json_get(each, "to"));
    return switches ? fb_intern(store, fb_text_get(&list)) : NULL;
}

static int64_t rendezvous_from(const json_t *switches)
{
    const json_t *each;
    size_t index;
    json_array_foreach (switches, index, each)
        if (fb_starts_with(fb_json_get(each, "from"), "eager") &&
            fb_starts_with(fb_json_get(each, "to"), "rendezvous"))
            return FB_MAX(fb_json_get_count(each, "size"), 0);
    return 0;
}

const fb_run_setup *fb_store_setup(fb_store *store, json_t *record)
{
    const json_t *stack = json_object_get(record, "stack"),
                 *transport = json_object_get(record, "transport");
    json_t *params = json_object_get(record, "params");
    fb_run_setup *setup = fb_keep(store, fb_alloc(1, sizeof *setup));
    *setup = (fb_run_setup){
        .benchmark = shown(store, record, "benchmark"),
        .api = shown(store, record, "api"),
        .version = shown(store, record, "version"),
        .origin = origin_of(record),
        .tool = shown(store, record, "imported"),
        .ranks = fb_json_get_count(record, "ranks"),
        .nodes = fb_json_get_count(params, "nodes"),
        .hosts = fb_store_names(store, json_object_get(record, "hosts")),
        .focus = fb_store_names(store, json_object_get(record, "focus")),
        .labels = fb_store_fields(store, json_object_get(record, "labels")),
        .params = fb_store_fields(store, params),
        .settings = fb_store_fields(store, json_object_get(record, "settings")),
        .command = shown(store, record, "command"),
        .stack = {shown(store, stack, "mpi"), shown(store, stack, "ucx"),
                  shown(store, stack, "ucx_path"), shown(store, stack, "cuda_driver"),
                  shown(store, stack, "nccl"),
                  fb_store_fields(store, json_object_get(stack, "libraries"))},
        .transport = {shown(store, transport, "requested"), shown(store, transport, "component"),
                      shown(store, transport, "used"), shown(store, transport, "devices"),
                      fb_json_get_flag(transport, "loopback"),
                      fb_json_get_flag(transport, "no_gpudirect"),
                      fb_json_get_flag(transport, "fell_back")},
        .binding = shown(store, record, "binding"),
        .switches = switches_of(store, json_object_get(record, "switches")),
        .rendezvous_from = rendezvous_from(json_object_get(record, "switches")),
        .warnings = fb_store_names(store, json_object_get(record, "warnings")),
        .idle_settings = fb_store_names(store, json_object_get(record, "idle_settings")),
        .shared_cores = is_set(record, "shared_cores"),
        .stand_in = is_set(record, "stand_in"),
        .is_unsure = is_set(record, "unsure"),
        .record = fb_keep_record(store, json_incref(record))};
    return setup;
}

static fb_advice advice_of(fb_store *store, const json_t *launch)
{
    fb_advice advice = {fb_json_get(launch, "cause"), fb_json_get(launch, "symptom"),
                        .remedy = fb_json_get(launch, "remedy")};
    const json_t *each;
    size_t index;
    json_array_foreach (json_object_get(launch, "possible"), index, each) {
        FB_PUSH(advice.possible.items, advice.possible.count, (char *)fb_json_get(each, "cause"));
        FB_PUSH(advice.checks.items, advice.checks.count, (char *)fb_json_get(each, "check"));
    }
    fb_keep(store, advice.possible.items);
    fb_keep(store, advice.checks.items);
    return advice;
}

fb_launch *fb_store_launch(fb_store *store, json_t *record)
{
    fb_launch *launch = fb_keep(store, fb_alloc(1, sizeof *launch));
    json_t *axes = json_object_get(fb_keep_record(store, json_incref(record)), "axes");
    const char *word =
        fb_json_get(record, json_object_get(record, "outcome") ? "outcome" : "status");
    *launch =
        (fb_launch){.cell = fb_json_get(record, "cell"),
                    .time = fb_json_get(record, "time"),
                    .axes = fb_store_fields(store, axes),
                    .retest = fb_json_get(axes, "retest"),
                    .pair = fb_json_get(json_object_get(record, "pair"), "id"),
                    .round = fb_json_get_count(record, "round"),
                    .rounds = fb_json_get_count(record, "rounds"),
                    .nodes = fb_json_get_count(record, "nodes"),
                    .seconds = fmax(0, fb_json_get_real(record, "seconds")),
                    .stopped = !strcmp(fb_json_get(record, "type"), "stopped"),
                    .outcome = strcmp(word, "timeout") ? fb_outcome_named(word) : FB_LAUNCH_HANG,
                    .signature = fb_json_get(record, "signature"),
                    .message = fb_json_get(record, "message"),
                    .command = fb_json_get(record, "command"),
                    .log = fb_json_get(record, "log"),
                    .host = fb_json_get(record, "host"),
                    .failed_nodes = fb_store_names(store, json_object_get(record, "failed_nodes")),
                    .failed_with = fb_store_fields(store, json_object_get(record, "failed_with")),
                    .advice = advice_of(store, record),
                    .slow_nodes = fb_store_fields(store, json_object_get(record, "slow_nodes")),
                    .search_failed = fb_json_get_flag(record, "search_failed")};
    return launch;
}

fb_stored_plan *fb_store_plan(fb_store *store, json_t *record)
{
    fb_stored_plan *plan = fb_keep(store, fb_alloc(1, sizeof *plan));
    json_auto_t *cells = json_array();
    json_t *values, *item;
    const char *axis;
    size_t index;
    fb_keep_record(store, json_incref(record));
    json_object_foreach (json_object_get(record, "axes"), axis, values)
        json_array_foreach (values, index, item)
            FB_PUSH(plan->axes.items, plan->axes.count,
                    (fb_field){axis, json_is_string(item) ? json_string_value(item) : ""});
    fb_keep(store, plan->axes.items);
    json_array_foreach (json_object_get(record, "cells"), index, item)
        json_array_append(cells, json_object_get(item, "name"));
    plan->cells = fb_store_names(store, cells);
    plan->is_soak = !strcmp(fb_json_get(record, "purpose"), "soak");
    plan->lists_hosts = fb_json_get_count(record, "hosts") > 0;
    plan->configure = fb_store_fields(store, json_object_get(record, "configure"));
    plan->inherited = fb_store_fields(store, json_object_get(record, "inherited"));
    return plan;
}
