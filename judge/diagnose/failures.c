#include "judge/diagnose/failures.h"

#include "judge/diagnose/signatures.h"
#include "results/model/outcome.h"
#include "stats/rates.h"

#include <math.h>

#define SIGNIFICANT 0.05

static void count_in(json_t *counts, const char *key)
{
    fb_json_put_count(counts, key, fb_json_get_count(counts, key) + 1);
}

/* Counts a launch under each "NAME=VALUE" of its cell. */
static void count_settings(fb_map *counts, const json_t *launch)
{
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(launch, "axes"), name, value) {
        FB_AUTO_FREE char *key =
            fb_format("%s=%s", name, json_is_string(value) ? json_string_value(value) : "");
        fb_map_at(counts, key)->number++;
    }
}

/* Every launch, by its settings. */
typedef struct totals {
    size_t launches;
    fb_map settings;
} totals;

/* Each setting is one test, so the level is divided among them. */
static void attribute_to_settings(json_t *found, const json_t *failed, const totals *all)
{
    FB_AUTO(fb_map) settings = {0};
    size_t failures = json_array_size(failed), tests = 0;
    for (size_t i = 0; i < failures; i++)
        count_settings(&settings, json_array_get(failed, i));
    for (size_t i = 0; i < all->settings.count; i++)
        tests += all->settings.entries[i]->number < all->launches;
    for (size_t i = 0; i < settings.count; i++) {
        const char *key = settings.entries[i]->key;
        size_t with = settings.entries[i]->number,
               trials = fb_map_find(&all->settings, key)->number;
        if (trials < all->launches &&
            fb_excess_p(with, trials, failures, all->launches) * (double)tests <= SIGNIFICANT)
            json_array_append_new(
                found, json_sprintf("%s (%zu of %zu launches with it, %zu of %zu without)", key,
                                    with, trials, failures - with, all->launches - trials));
    }
}

/* So is each host. */
static void attribute_to_hosts(json_t *found, json_t *hosts, size_t failures, int64_t nodes)
{
    const char *host;
    json_t *count;
    json_object_foreach (hosts, host, count) {
        double p = 0;
        for (size_t k = (size_t)json_integer_value(count); nodes > 1 && k <= failures; k++)
            p += fb_binomial(k, failures, 1.0 / (double)nodes);
        if (nodes > 1 && p * (double)nodes <= SIGNIFICANT)
            json_array_append_new(found,
                                  json_sprintf("host %s (%d of the %zu failures began there)", host,
                                               (int)json_integer_value(count), failures));
    }
}

static void describe_signature(json_t *entry, const json_t *failed, const totals *all)
{
    static const char *const copied[] = {"log",     "command",  "message", "cause",
                                         "symptom", "possible", "remedy"};
    json_t *hosts = json_object(), *goes_with = json_array(), *launch;
    int64_t nodes = 0;
    size_t index;
    fb_json_put(entry, "outcome", fb_json_get(json_array_get(failed, 0), "outcome"));
    fb_json_put_count(entry, "count", (int64_t)json_array_size(failed));
    json_object_set_new(entry, "hosts", hosts);
    json_array_foreach (failed, index, launch) {
        bool has_log = json_object_get(entry, "log");
        /* All from one launch, so that a cause never stands beside another launch's symptom. */
        for (size_t i = 0; !has_log && i < FB_COUNT(copied); i++) {
            json_t *value = json_object_get(launch, copied[i]);
            if (value)
                json_object_set(entry, copied[i], value);
            else
                json_object_del(entry, copied[i]);
        }
        if (*fb_json_get(launch, "host"))
            count_in(hosts, fb_json_get(launch, "host"));
        nodes = FB_MAX(nodes, fb_json_get_count(launch, "nodes"));
    }
    attribute_to_settings(goes_with, failed, all);
    attribute_to_hosts(goes_with, hosts, json_array_size(failed), nodes);
    json_object_set_new(entry, "goes_with", goes_with);
}

static void describe_cell(json_t *entry, const json_t *launches, FB_UNUSED const totals *all)
{
    size_t trials = json_array_size(launches);
    fb_json_put_count(entry, "launches", (int64_t)trials);
    for (size_t i = 0; i < trials; i++)
        count_in(entry, fb_json_get(json_array_get(launches, i), "outcome"));
    size_t failed = trials - (size_t)fb_json_get_count(entry, "ok");
    fb_interval rate = fb_rate_interval(failed, trials);
    json_object_update_new(entry, json_pack("{sI,sf,sf}", "failures", (json_int_t)failed, "low",
                                            rate.low, "high", rate.high));
}

/* An entry for each value that `field` has among the launches, in natural order. */
static json_t *describe_by(const char *field, const json_t *launches, const totals *all,
                           void (*describe)(json_t *, const json_t *, const totals *))
{
    FB_AUTO(fb_map) groups = {0};
    json_t *entries = json_array(), *launch;
    size_t index;
    json_array_foreach (launches, index, launch) {
        fb_entry *group = fb_map_at(&groups, fb_json_get(launch, field));
        group->pointer = group->pointer ? group->pointer : json_array();
        json_array_append(group->pointer, launch);
    }
    FB_AUTO(fb_strings) values = fb_map_sorted_keys(&groups);
    for (size_t i = 0; i < values.count; i++) {
        json_auto_t *group = fb_map_find(&groups, values.items[i])->pointer;
        json_array_append_new(entries, json_pack("{ss}", field, values.items[i]));
        describe(json_array_get(entries, i), group, all);
    }
    return entries;
}

json_t *fb_count_failures(const fb_results *results)
{
    json_auto_t *launches = json_array(), *failed = json_array();
    totals all = {0};
    json_t *item;
    size_t index;
    json_array_foreach (results->others, index, item) {
        fb_outcome outcome = fb_outcome_named(fb_json_get(item, "outcome"));
        if (outcome == FB_NO_OUTCOME)
            continue;
        all.launches++;
        count_settings(&all.settings, item);
        json_array_append(launches, item);
        if (outcome != FB_LAUNCH_OK)
            json_array_append(failed, item);
    }
    json_t *counts = json_pack("{sI,sI,so,so}", "launches", (json_int_t)all.launches, "failures",
                               (json_int_t)json_array_size(failed), "cells",
                               describe_by("cell", launches, &all, describe_cell), "signatures",
                               describe_by("signature", failed, &all, describe_signature));
    fb_map_free(&all.settings);
    return counts;
}

static void write_cells(const json_t *cells, fb_document *doc)
{
    json_t *cell;
    size_t index;
    fb_doc_table(doc, "cell" FB_OUTCOMES(FB_CHOICES_ITEM) "|failure rate (95%)");
    json_array_foreach (cells, index, cell) {
        int failed = (int)fb_json_get_count(cell, "failures"),
            trials = (int)fb_json_get_count(cell, "launches");
        double high = ceil(1000 * fb_json_get_real(cell, "high")) / 10;
        fb_doc_cell(doc, "%s", fb_json_get(cell, "cell"));
        for (fb_outcome outcome = 0; outcome < FB_OUTCOME_COUNT; outcome++)
            fb_doc_cell(doc, "%d", (int)fb_json_get_count(cell, fb_outcome_name(outcome).text));
        if (failed)
            fb_doc_cell(doc, "%d of %d: %.1f%% (%.1f%% to %.1f%%)", failed, trials,
                        100.0 * failed / trials, floor(1000 * fb_json_get_real(cell, "low")) / 10,
                        high);
        else
            fb_doc_cell(doc, "0 of %d: under %.1f%%", trials, high);
    }
    fb_doc_end_table(doc);
}

static void write_signature(const json_t *signature, size_t number, fb_document *doc)
{
    FB_AUTO(fb_strings) diagnosis = fb_diagnosis_lines(signature);
    json_t *item;
    size_t index;
    int count = (int)fb_json_get_count(signature, "count");
    fb_doc_heading(doc, "Signature %zu, in %d launch%s: %s", number, count, count == 1 ? "" : "es",
                   fb_json_get(signature, "signature"));
    json_array_foreach (json_object_get(signature, "goes_with"), index, item)
        fb_doc_line(doc, "Goes with %s", json_string_value(item));
    if (*fb_json_get(signature, "message"))
        fb_doc_line(doc, "Message: %s", fb_json_get(signature, "message"));
    for (size_t i = 0; i < diagnosis.count; i++)
        fb_doc_line(doc, "%s", diagnosis.items[i]);
    if (*fb_json_get(signature, "log"))
        fb_doc_line(doc, "Log: %s", fb_json_get(signature, "log"));
    fb_doc_line(doc, "To reproduce:");
    fb_doc_code(doc, fb_json_get(signature, "command"));
}

void fb_write_failures(const json_t *counts, fb_document *doc)
{
    const json_t *signatures = json_object_get(counts, "signatures");
    int failures = (int)fb_json_get_count(counts, "failures");
    json_t *signature;
    size_t index;
    fb_doc_verdict(doc, !failures, "%d of %d launches failed, with %zu signature%s", failures,
                   (int)fb_json_get_count(counts, "launches"), json_array_size(signatures),
                   json_array_size(signatures) == 1 ? "" : "s");
    write_cells(json_object_get(counts, "cells"), doc);
    json_array_foreach (signatures, index, signature)
        write_signature(signature, index + 1, doc);
}
