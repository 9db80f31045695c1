#include "analysis/diagnose/failures.h"

#include "base/alloc.h"
#include "stats/rates.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SIGNIFICANT 0.05

static void count_in(json_t *counts, const char *key)
{
    fb_json_put_count(counts, key, fb_json_get_count(counts, key) + 1);
}

/* Counts a launch under each "NAME=VALUE" of its cell. */
static void count_settings(json_t *counts, const json_t *launch)
{
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(launch, "axes"), name, value) {
        char *key = fb_format("%s=%s", name, json_is_string(value) ? json_string_value(value) : "");
        count_in(counts, key);
        free(key);
    }
}

static json_t *entry_for(json_t *entries, const char *field, const char *key)
{
    if (!json_object_get(entries, key))
        json_object_set_new(entries, key, json_pack("{ss}", field, key));
    return json_object_get(entries, key);
}

static void count_failure(json_t *signatures, const json_t *launch)
{
    json_t *entry = entry_for(signatures, "signature", fb_json_get(launch, "signature"));
    if (!json_object_get(entry, "outcome"))
        json_object_update_new(entry, json_pack("{ss,si,s{},s{}}", "outcome",
                                                fb_json_get(launch, "outcome"), "count", 0,
                                                "settings", "hosts"));
    count_in(entry, "count");
    count_settings(json_object_get(entry, "settings"), launch);
    if (*fb_json_get(launch, "host"))
        count_in(json_object_get(entry, "hosts"), fb_json_get(launch, "host"));
    fb_json_put_count(
        entry, "nodes",
        FB_MAX(fb_json_get_count(entry, "nodes"), fb_json_get_count(launch, "nodes")));
    static const char *const copied[] = {"log", "command", "message", "cause", "remedy"};
    for (size_t i = 0; !json_object_get(entry, "kept") && i < FB_COUNT(copied); i++)
        fb_json_put(entry, copied[i], fb_json_get(launch, copied[i]));
    fb_json_put_flag(entry, "kept", json_object_get(entry, "log"));
}

/* `totals` has the launches under each setting. Each setting and host is one test, so the level is
 * divided among them. */
static void attribute(json_t *entry, const json_t *totals, size_t launches)
{
    size_t failures = (size_t)fb_json_get_count(entry, "count"), tests = 0,
           nodes = (size_t)fb_json_get_count(entry, "nodes");
    json_t *found = json_array(), *value;
    const char *key;
    json_object_foreach ((json_t *)totals, key, value)
        tests += (size_t)json_integer_value(value) < launches;
    json_object_foreach (json_object_get(entry, "settings"), key, value) {
        size_t with = (size_t)json_integer_value(value),
               trials = (size_t)fb_json_get_count(totals, key);
        if (trials < launches &&
            fb_excess_p(with, trials, failures, launches) * (double)tests <= SIGNIFICANT)
            json_array_append_new(
                found, json_sprintf("%s (%zu of %zu launches with it, %zu of %zu without)", key,
                                    with, trials, failures - with, launches - trials));
    }
    json_object_foreach (json_object_get(entry, "hosts"), key, value) {
        double p = 0;
        for (size_t k = (size_t)json_integer_value(value); nodes > 1 && k <= failures; k++)
            p += fb_binomial(k, failures, 1.0 / (double)nodes);
        if (nodes > 1 && p * (double)nodes <= SIGNIFICANT)
            json_array_append_new(found,
                                  json_sprintf("host %s (%d of the %zu failures began there)", key,
                                               (int)json_integer_value(value), failures));
    }
    json_object_set_new(entry, "goes_with", found);
    json_object_del(entry, "settings");
    json_object_del(entry, "kept");
    json_object_del(entry, "nodes");
}

static json_t *take_values(json_t *entries)
{
    json_t *array = fb_json_sorted_values(entries);
    json_decref(entries);
    return array;
}

json_t *fb_count_failures(const fb_results *results)
{
    json_t *cells = json_object(), *signatures = json_object(), *totals = json_object(), *item;
    size_t index, launches = 0, failures = 0;
    const char *key;
    json_array_foreach (results->others, index, item) {
        const char *outcome = fb_json_get(item, "outcome");
        if (!fb_list_has("ok,crash,hang,corrupt,error,unavailable", outcome))
            continue;
        json_t *cell = entry_for(cells, "cell", fb_json_get(item, "cell"));
        count_in(cell, "launches");
        count_in(cell, outcome);
        count_settings(totals, item);
        launches++;
        if (strcmp(outcome, "ok") != 0) {
            failures++;
            count_failure(signatures, item);
        }
    }
    json_object_foreach (cells, key, item) {
        size_t trials = (size_t)fb_json_get_count(item, "launches"),
               failed = trials - (size_t)fb_json_get_count(item, "ok");
        fb_interval rate = fb_rate_interval(failed, trials);
        json_object_update_new(item, json_pack("{sI,sf,sf}", "failures", (json_int_t)failed, "low",
                                               rate.low, "high", rate.high));
    }
    json_object_foreach (signatures, key, item)
        attribute(item, totals, launches);
    json_decref(totals);
    return json_pack("{sI,sI,so,so}", "launches", (json_int_t)launches, "failures",
                     (json_int_t)failures, "cells", take_values(cells), "signatures",
                     take_values(signatures));
}

static void write_cells(const json_t *cells, fb_document *doc)
{
    static const char *const outcomes[] = {"ok",      "crash", "hang",
                                           "corrupt", "error", "unavailable"};
    json_t *cell;
    size_t index;
    fb_doc_table(doc, "cell|ok|crash|hang|corrupt|error|unavailable|failure rate (95%)");
    json_array_foreach (cells, index, cell) {
        int failed = (int)fb_json_get_count(cell, "failures"),
            trials = (int)fb_json_get_count(cell, "launches");
        double high = ceil(1000 * fb_json_get_real(cell, "high")) / 10;
        fb_doc_cell(doc, "%s", fb_json_get(cell, "cell"));
        for (size_t i = 0; i < FB_COUNT(outcomes); i++)
            fb_doc_cell(doc, "%d", (int)fb_json_get_count(cell, outcomes[i]));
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
    static const char *const fields[][2] = {
        {"message", "Message"}, {"cause", "Cause"}, {"remedy", "Remedy"}, {"log", "Log"}};
    json_t *item;
    size_t index;
    int count = (int)fb_json_get_count(signature, "count");
    fb_doc_heading(doc, "Signature %zu, in %d launch%s: %s", number, count, count == 1 ? "" : "es",
                   fb_json_get(signature, "signature"));
    json_array_foreach (json_object_get(signature, "goes_with"), index, item)
        fb_doc_line(doc, "Goes with %s", json_string_value(item));
    for (size_t i = 0; i < FB_COUNT(fields); i++)
        if (*fb_json_get(signature, fields[i][0]))
            fb_doc_line(doc, "%s: %s", fields[i][1], fb_json_get(signature, fields[i][0]));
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
