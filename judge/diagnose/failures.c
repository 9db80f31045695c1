#include "judge/diagnose/failures.h"

#include "judge/diagnose/signatures.h"
#include "stats/rates.h"

#include <string.h>

#define SIGNIFICANT 0.05

/* Counts a launch under each "NAME=VALUE" of its cell. */
static void count_settings(fb_map *counts, const fb_launch *launch)
{
    FB_FOR_FIELDS (axis, launch->axes) {
        FB_AUTO_FREE char *key = fb_format("%s=%s", axis->name, axis->value);
        fb_map_at(counts, key)->number++;
    }
}

static void add_to_group(fb_launch_group **groups, size_t *count, fb_map *places, const char *name,
                         const fb_launch *launch)
{
    size_t place = fb_map_at(places, name)->index;
    if (place >= *count)
        FB_PUSH(*groups, *count, (fb_launch_group){.name = name});
    fb_launch_group *group = &(*groups)[place];
    FB_PUSH(group->launches, group->count, launch);
    group->outcomes[launch->outcome]++;
    group->example = group->example && *group->example->log ? group->example : launch;
}

static int by_name(const void *a, const void *b)
{
    return strverscmp(((const fb_launch_group *)a)->name, ((const fb_launch_group *)b)->name);
}

fb_failures fb_count_failures(const fb_results *results)
{
    FB_AUTO(fb_map) cells = {0}, signatures = {0};
    fb_failures all = {0};
    for (size_t i = 0; i < results->launch_count; i++) {
        const fb_launch *launch = results->launches[i];
        if (launch->outcome == FB_NO_OUTCOME)
            continue;
        all.launches++;
        all.failed += launch->outcome != FB_LAUNCH_OK;
        all.unavailable += launch->outcome == FB_LAUNCH_UNAVAILABLE;
        count_settings(&all.settings, launch);
        add_to_group(&all.cells, &all.cell_count, &cells, launch->cell, launch);
        if (launch->outcome != FB_LAUNCH_OK)
            add_to_group(&all.signatures, &all.signature_count, &signatures, launch->signature,
                         launch);
    }
    fb_sort(all.cells, all.cell_count, sizeof *all.cells, by_name);
    fb_sort(all.signatures, all.signature_count, sizeof *all.signatures, by_name);
    return all;
}

void fb_failures_free(fb_failures *failures)
{
    for (size_t i = 0; i < failures->cell_count; i++)
        free(failures->cells[i].launches);
    for (size_t i = 0; i < failures->signature_count; i++)
        free(failures->signatures[i].launches);
    free(failures->cells);
    free(failures->signatures);
    fb_map_free(&failures->settings);
}

/* Each setting is one test, so the level is divided among them. */
static void attribute_to_settings(fb_strings *found, const fb_launch_group *failed,
                                  const fb_failures *all)
{
    FB_AUTO(fb_map) settings = {0};
    size_t failures = failed->count, tests = 0;
    for (size_t i = 0; i < failures; i++)
        count_settings(&settings, failed->launches[i]);
    for (size_t i = 0; i < all->settings.count; i++)
        tests += all->settings.entries[i]->number < all->launches;
    for (size_t i = 0; i < settings.count; i++) {
        const char *key = settings.entries[i]->key;
        size_t with = settings.entries[i]->number,
               trials = fb_map_find(&all->settings, key)->number;
        if (trials < all->launches &&
            fb_excess_p(with, trials, failures, all->launches) * (double)tests <= SIGNIFICANT)
            fb_strings_add(found, "%s (%zu of %zu launches with it, %zu of %zu without)", key, with,
                           trials, failures - with, all->launches - trials);
    }
}

/* So is each host. `hosts` gets the `number` of failures that began on each. */
static fb_strings goes_with(const fb_launch_group *failed, const fb_failures *all, fb_map *hosts)
{
    fb_strings found = {0};
    double nodes = 0;
    attribute_to_settings(&found, failed, all);
    for (size_t i = 0; i < failed->count; i++) {
        nodes = fmax(nodes, (double)failed->launches[i]->nodes);
        if (*failed->launches[i]->host)
            fb_map_at(hosts, failed->launches[i]->host)->number++;
    }
    for (size_t i = 0; nodes > 1 && i < hosts->count; i++) {
        const fb_entry *host = hosts->entries[i];
        double p = 0;
        for (size_t k = host->number; k <= failed->count; k++)
            p += fb_binomial(k, failed->count, 1 / nodes);
        if (p * nodes <= SIGNIFICANT)
            fb_strings_add(&found, "host %s (%zu of the %zu failures began there)", host->key,
                           host->number, failed->count);
    }
    return found;
}

static void write_cell(const fb_launch_group *cell, fb_document *doc)
{
    size_t failed = cell->count - cell->outcomes[FB_LAUNCH_OK];
    fb_interval rate = fb_rate_interval(failed, cell->count);
    double high = ceil(1000 * rate.high) / 10;
    fb_doc_cell(doc, "%s", cell->name);
    for (fb_outcome outcome = 0; outcome < FB_OUTCOME_COUNT; outcome++)
        fb_doc_cell(doc, "%zu", cell->outcomes[outcome]);
    if (failed)
        fb_doc_cell(doc, "%zu of %zu: %.1f%% (%.1f%% to %.1f%%)", failed, cell->count,
                    100.0 * (double)failed / (double)cell->count, floor(1000 * rate.low) / 10,
                    high);
    else
        fb_doc_cell(doc, "0 of %zu: under %.1f%%", cell->count, high);
}

/* All is from one launch, so that a cause never stands beside another launch's symptom. */
static void write_signature(const fb_failures *all, size_t index, fb_document *doc)
{
    const fb_launch_group *signature = &all->signatures[index];
    const fb_launch *example = signature->example;
    FB_AUTO(fb_map) hosts = {0};
    FB_AUTO(fb_strings) found = goes_with(signature, all, &hosts),
                        diagnosis = fb_advice_lines(example->advice);
    fb_doc_heading(doc, "Signature %zu, in %zu launch%s: %s", index + 1, signature->count,
                   signature->count == 1 ? "" : "es", signature->name);
    for (size_t i = 0; i < found.count; i++)
        fb_doc_line(doc, "Goes with %s", found.items[i]);
    if (*example->message)
        fb_doc_line(doc, "Message: %s", example->message);
    for (size_t i = 0; i < diagnosis.count; i++)
        fb_doc_line(doc, "%s", diagnosis.items[i]);
    if (*example->log)
        fb_doc_line(doc, "Log: %s", example->log);
    fb_doc_line(doc, "To reproduce:");
    fb_doc_code(doc, example->command);
}

void fb_write_failures(const fb_failures *failures, fb_document *doc)
{
    fb_doc_verdict(doc, !failures->failed, "%zu of %zu launches failed, with %zu signature%s",
                   failures->failed, failures->launches, failures->signature_count,
                   failures->signature_count == 1 ? "" : "s");
    fb_doc_table(doc, "cell" FB_OUTCOMES(FB_CHOICES_ITEM) "|failure rate (95%)");
    for (size_t i = 0; i < failures->cell_count; i++)
        write_cell(&failures->cells[i], doc);
    fb_doc_end_table(doc);
    for (size_t i = 0; i < failures->signature_count; i++)
        write_signature(failures, i, doc);
}

static json_t *cell_json(const fb_launch_group *cell)
{
    size_t failed = cell->count - cell->outcomes[FB_LAUNCH_OK];
    fb_interval rate = fb_rate_interval(failed, cell->count);
    json_t *entry =
        json_pack("{ss,sI,sI,sf,sf}", "cell", cell->name, "launches", (json_int_t)cell->count,
                  "failures", (json_int_t)failed, "low", rate.low, "high", rate.high);
    for (fb_outcome outcome = 0; outcome < FB_OUTCOME_COUNT; outcome++)
        if (cell->outcomes[outcome])
            fb_json_put_count(entry, fb_outcome_name(outcome).text,
                              (int64_t)cell->outcomes[outcome]);
    return entry;
}

static json_t *signature_json(const fb_failures *all, const fb_launch_group *signature)
{
    FB_AUTO(fb_map) hosts = {0};
    FB_AUTO(fb_strings) found = goes_with(signature, all, &hosts);
    json_t *counts = json_object();
    for (size_t i = 0; i < hosts.count; i++)
        fb_json_put_count(counts, hosts.entries[i]->key, (int64_t)hosts.entries[i]->number);
    json_t *entry = json_pack("{ss,ss,sI,so,so}", "signature", signature->name, "outcome",
                              fb_outcome_name(signature->launches[0]->outcome).text, "count",
                              (json_int_t)signature->count, "hosts", counts, "goes_with",
                              fb_json_strings(&found));
    fb_json_put(entry, "log", signature->example->log);
    fb_json_put(entry, "command", signature->example->command);
    fb_json_put(entry, "message", signature->example->message);
    fb_put_advice(entry, signature->example->advice);
    return entry;
}

json_t *fb_failures_json(const fb_failures *failures)
{
    json_t *cells = json_array(), *signatures = json_array();
    for (size_t i = 0; i < failures->cell_count; i++)
        json_array_append_new(cells, cell_json(&failures->cells[i]));
    for (size_t i = 0; i < failures->signature_count; i++)
        json_array_append_new(signatures, signature_json(failures, &failures->signatures[i]));
    return json_pack("{sI,sI,so,so}", "launches", (json_int_t)failures->launches, "failures",
                     (json_int_t)failures->failed, "cells", cells, "signatures", signatures);
}
