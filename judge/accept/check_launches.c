/* The checks that every launch ended well, and that every figure can be believed. */
#include "base/alloc.h"
#include "judge/accept/gpus.h"
#include "results/model/series_key.h"

#include <stdlib.h>
#include <string.h>

#define READ_LOGS "Find the cause with 'fabricbench report' on these results, and repair it"

/* `partner` is the only node that it was seen to fail with, or "". */
static void suspect_failed_node(fb_acceptance *acceptance, fb_check *check, const char *node,
                                const char *partner)
{
    const fb_cluster *cluster = &acceptance->evidence.cluster;
    fb_link_ends ends = {fb_node_number(cluster, node), fb_node_number(cluster, partner)};
    for (uint32_t i = 0; ends.to == FB_NO_NODE && i < cluster->count; i++)
        ends.to = i == ends.from && i + 1 < cluster->count ? FB_NO_NODE : i;
    FB_AUTO_FREE char *detail =
        *partner ? fb_format("the link from %s to %s hung or killed a launch", partner, node)
                 : fb_format("%s hung or killed a launch", node);
    fb_fail_check(check, "%s", detail);
    if (ends.from != FB_NO_NODE)
        fb_add_link_finding(acceptance, node, check->name, detail, ends);
    if (!*partner) {
        fb_map_set(&acceptance->nodes, node, "it hung or killed a launch");
        return;
    }
    fb_map_set(&acceptance->left_out, node,
               "it was left out, since its link to %s hung or killed a launch", partner);
    const char *link = fb_suspect_link(
        acceptance, &(fb_figure){.src = partner, .dst = node, .fault = "hung or killed a launch"},
        check->name);
    if (link && ends.from != FB_NO_NODE)
        fb_add_link_finding(acceptance, link, check->name, detail, ends);
}

static void check_failed_nodes(fb_acceptance *acceptance)
{
    const fb_results *results = acceptance->evidence.results;
    const fb_cluster *cluster = &acceptance->evidence.cluster;
    fb_check *check = fb_add_check(acceptance, "every node ran, and no data arrived wrong");
    json_t *record, *host;
    size_t index, position;
    json_array_foreach (results->others, index, record) {
        json_array_foreach (json_object_get(record, "failed_nodes"), position, host) {
            const char *name = json_is_string(host) ? json_string_value(host) : "";
            suspect_failed_node(
                acceptance, check, fb_node_name(cluster, name),
                fb_node_name(cluster, fb_json_get(json_object_get(record, "failed_with"), name)));
            if (!check->remedies.count)
                fb_remedy_by_repeating(acceptance, check, READ_LOGS, (fb_rerun){0});
        }
    }
    for (size_t i = 0; i < results->run_count; i++) {
        const fb_run *run = &results->runs[i];
        const fb_series *series = &results->series[run->series];
        if (run->status != FB_RUN_CORRUPT)
            continue;
        fb_fail_check(check, "%s ended as 'corrupt' (%s)", series->benchmark, run->path);
        fb_remedy_by_repeating(acceptance, check, READ_LOGS, (fb_rerun){.like = series});
    }
}

typedef struct failed_launch {
    const char *name, *outcome;
    const fb_run *run; /* NULL for a launch of another program */
} failed_launch;

typedef struct launch_count {
    failed_launch *failed;
    size_t failures, launches;
} launch_count;

static const char *outcome_of(const json_t *launch)
{
    return fb_json_get(launch, json_object_get(launch, "outcome") ? "outcome" : "status");
}

static void count_launch(launch_count *count, failed_launch launch)
{
    count->launches++;
    if (!fb_list_has("ok,stopped", launch.outcome))
        FB_PUSH(count->failed, count->failures, launch);
}

static launch_count count_launches(const fb_results *results)
{
    launch_count count = {0};
    for (size_t i = 0; i < results->run_count; i++) {
        const fb_run *run = &results->runs[i];
        const char *outcome = outcome_of(fb_record_of(run, "launch"));
        bool overrides = *outcome && strcmp(outcome, "ok") != 0 &&
                         !fb_list_has("corrupt,unavailable", run->status_word);
        count_launch(&count, (failed_launch){results->series[run->series].benchmark,
                                             overrides ? outcome : run->status_word, run});
    }
    for (size_t i = 0; i < results->loose_count; i++) {
        const json_t *record = json_array_get(results->others, i);
        if (!strcmp(fb_json_get(record, "type"), "launch"))
            count_launch(&count,
                         (failed_launch){fb_json_get(record, "cell"), outcome_of(record), NULL});
    }
    return count;
}

/* What the benchmark itself said, or "". */
static const char *message_of(const failed_launch *launch)
{
    const fb_run *run = launch->run;
    return run->error && *run->error ? run->error
           : run->launch && fb_list_has("unavailable,corrupt,error,usage", launch->outcome)
               ? run->launch->message
               : "";
}

static void fail_for_launch(fb_acceptance *acceptance, fb_check *check, const failed_launch *launch)
{
    const fb_series *series =
        launch->run ? &acceptance->evidence.results->series[launch->run->series] : NULL;
    const char *node = series ? fb_key_value(series, "labels.node") : "";
    const fb_evidence *evidence = &acceptance->evidence;
    if (series && !*node) {
        fb_link_ends hosts =
            fb_hosts_of_log(evidence, (size_t)(launch->run - evidence->results->runs));
        if (hosts.from != hosts.to && (hosts.from == FB_NO_NODE || hosts.to == FB_NO_NODE))
            node = evidence->cluster.nodes[FB_MIN(hosts.from, hosts.to)].name;
    }
    if (!series) {
        fb_fail_check(check, "%s ended as '%s'", launch->name, launch->outcome);
        fb_add_remedy(check, READ_LOGS ", then repeat the 'fabricbench soak' in a new folder");
        return;
    }
    const char *message = message_of(launch);
    fb_fail_check(check, "%s ended as '%s' (%s)%s%.300s", launch->name, launch->outcome,
                  *node ? node : launch->run->path, *message ? ": " : "", message);
    fb_suspect_node(acceptance, node, "%s ended as '%s' on it", launch->name, launch->outcome);
    fb_remedy_by_repeating(acceptance, check, READ_LOGS, (fb_rerun){.like = series});
}

/* Logs of two nodes stand for their link, so a node is suspect when most of its pairs failed. */
static void blame_failed_pairs(fb_acceptance *acceptance, const fb_check *check)
{
    const fb_evidence *evidence = &acceptance->evidence;
    FB_AUTO(fb_blame) blame = {0};
    for (size_t run = 0; run < evidence->results->run_count; run++) {
        fb_link_ends pair = fb_hosts_of_log(evidence, run);
        if (pair.from == FB_NO_NODE || pair.to == FB_NO_NODE)
            continue;
        fb_link_set_add(&blame.measured, pair);
        if (evidence->runs[run].failed)
            fb_link_set_add(&blame.poor, pair);
    }
    if (!blame.poor.count)
        return;
    fb_find_suspects(acceptance, &blame, check->name);
    FB_FOR_LINKS (pair, &blame.poor)
        if (!blame.nobody && !fb_culprit(&blame, pair, 0) && !fb_culprit(&blame, pair, 1))
            fb_suspect_link(acceptance,
                            &(fb_figure){.src = evidence->cluster.nodes[pair.from].name,
                                         .dst = evidence->cluster.nodes[pair.to].name,
                                         .fault = "did not end well"},
                            check->name);
}

static void check_outcomes(fb_acceptance *acceptance)
{
    launch_count count = count_launches(acceptance->evidence.results);
    size_t allowed = (size_t)acceptance->rules->failed_launches;
    fb_check *check = allowed ? fb_add_check(acceptance, "at most %zu launch%s crashed or hung",
                                             allowed, allowed == 1 ? "" : "es")
                              : fb_add_check(acceptance, "every launch ended well");
    fb_set_figure(check, (double)count.failures, "<=", (double)allowed, "launches");
    fb_text_add(&check->detail, "%zu of %zu failed", count.failures, count.launches);
    if (count.failures > allowed)
        fb_fail_check(check, "%zu of %zu failed", count.failures, count.launches);
    /* Wrong data and a missing transport are not accidents. */
    for (size_t i = 0; i < count.failures; i++)
        if (count.failures > allowed || fb_list_has("corrupt,unavailable", count.failed[i].outcome))
            fail_for_launch(acceptance, check, &count.failed[i]);
    if (!check->passed)
        blame_failed_pairs(acceptance, check);
    free(count.failed);
}

typedef struct cell_launches {
    bool planned, ended_well, stopped;
    size_t launches, rounds, last_round;
    size_t retests; /* among the launches */
} cell_launches;

static cell_launches *cell_named(fb_map *cells, const char *name)
{
    fb_entry *entry = fb_map_at(cells, name);
    return entry->pointer = entry->pointer ? entry->pointer : fb_alloc(1, sizeof(cell_launches));
}

static fb_map count_by_cell(const fb_results *results)
{
    fb_map cells = {0};
    FB_AUTO(fb_map) rounds = {0};
    json_t *record, *planned;
    size_t index, position;
    json_array_foreach (results->others, index, record) {
        json_array_foreach (json_object_get(record, "cells"), position, planned)
            cell_named(&cells, fb_json_get(planned, "name"))->planned = true;
        if (!strcmp(fb_json_get(record, "type"), "stopped"))
            cell_named(&cells, fb_json_get(record, "cell"))->stopped = true;
        if (strcmp(fb_json_get(record, "type"), "launch") != 0 || !*fb_json_get(record, "cell"))
            continue;
        cell_launches *cell = cell_named(&cells, fb_json_get(record, "cell"));
        size_t round = (size_t)FB_MAX(fb_json_get_count(record, "round"), 0);
        FB_AUTO_FREE char *key = fb_format("%zu %s", round, fb_json_get(record, "cell"));
        cell->launches++;
        cell->retests += json_object_get(json_object_get(record, "axes"), "retest") != NULL;
        cell->ended_well |= !strcmp(outcome_of(record), "ok");
        cell->rounds += round && fb_map_add(&rounds, key);
        cell->last_round = FB_MAX(cell->last_round, round);
        cell->last_round =
            FB_MAX(cell->last_round, (size_t)FB_MAX(fb_json_get_count(record, "rounds"), 0));
    }
    return cells;
}

/* Each cell of a plan needs a launch that ended well, whatever is allowed to fail. A missing
 * round is a file that was lost, perhaps with a failure in it, or a run that was cut short. */
static void check_plans(fb_acceptance *acceptance)
{
    fb_map cells = count_by_cell(acceptance->evidence.results);
    fb_check *check = cells.count ? fb_add_check(acceptance, "all that was planned has run") : NULL;
    for (size_t i = 0; check && i < cells.count; i++) {
        const char *name = cells.entries[i]->key;
        const cell_launches *cell = cells.entries[i]->pointer;
        /* A retest that left it standing has measured only some of its nodes again. */
        bool stopped = cell->stopped && cell->launches == cell->retests;
        /* The rules say how long is long enough. */
        if (stopped && acceptance->rules->duration.seconds > 0)
            continue;
        if (stopped || !cell->launches || (cell->planned && cell->rounds < cell->last_round)) {
            if (cell->launches && !stopped)
                fb_fail_check(check, "'%s' has only %zu of its first %zu launches", name,
                              cell->rounds, cell->last_round);
            else
                fb_fail_check(check, "'%s' %s", name,
                              cell->stopped ? "was stopped before its end" : "has no launch");
            fb_add_remedy(check, "Repeat the 'fabricbench run' command on the same folder, which "
                                 "resumes it");
        } else if (!cell->ended_well && acceptance->rules->failed_launches) {
            fb_fail_check(check, "no launch of '%s' ended well", name);
            fb_add_remedy(check, READ_LOGS ", then repeat the 'fabricbench run' in a new folder");
        }
    }
    fb_free_groups(&cells);
}

/* What was lost may have been the figure that fails. */
static void check_all_was_read(fb_acceptance *acceptance)
{
    const fb_results *results = acceptance->evidence.results;
    fb_check *check = NULL;
    for (size_t i = 0; i < results->loose_count; i++) {
        const json_t *record = json_array_get(results->others, i);
        if (strcmp(fb_json_get(record, "type"), "unread") != 0 ||
            (fb_json_get_flag(record, "imported") && !acceptance->rules->imported))
            continue;
        check = check ? check : fb_add_check(acceptance, "no result is lost");
        fb_fail_check(check, "%s", fb_json_get(record, "detail"));
        fb_add_remedy(check, "Mend or remove what is named, and measure it again with 'fabricbench "
                             "run' or the tool that wrote it");
    }
}

void fb_check_launches(fb_acceptance *acceptance)
{
    check_failed_nodes(acceptance);
    check_outcomes(acceptance);
    check_plans(acceptance);
    check_all_was_read(acceptance);
}

static void fail_for_sample(fb_acceptance *acceptance, fb_check *check, const fb_sample *sample,
                            const char *fault)
{
    const fb_results *results = acceptance->evidence.results;
    const fb_series *series = &results->series[sample->series];
    const char *node = fb_key_value(series, "labels.node");
    fb_figure figure = {.src = *sample->src ? sample->src
                               : *node      ? node
                                            : NULL,
                        .dst = *sample->src ? sample->dst : NULL,
                        .sample = sample};
    fb_text place = {0};
    fb_add_place(&place, results, &figure);
    fb_fail_check(check, "the %s of %s, %s, %s (%s)", sample->metric, series->benchmark,
                  fb_text_get(&place), fault, results->runs[sample->run].path);
    bool on_gpus = *sample->src && fb_reach_of(series->benchmark) != FB_ALL_LINKS &&
                   fb_gpu_run_counts(acceptance, sample->run);
    if (on_gpus && results->runs[sample->run].status == FB_RUN_CORRUPT && !sample->validated)
        fb_suspect_gpu_path(acceptance, (fb_gpu_place){sample->run, sample->src, sample->dst},
                            FB_BY_FIGURES, "its data arrived wrong", fb_text_get(&place));
    if (!check->remedies.count)
        fb_remedy_by_repeating(acceptance, check,
                               on_gpus || fb_stays_in_node(series->benchmark)
                                   ? "Check the GPUs with 'nvidia-smi -q -d ECC,ROW_REMAPPER' and "
                                     "the Xid lines of dmesg"
                                   : "Check the file, the clock and the port's rate",
                               (fb_rerun){.like = series});
    fb_text_free(&place);
}

void fb_check_figures_are_valid(fb_acceptance *acceptance)
{
    const fb_evidence *evidence = &acceptance->evidence;
    const fb_results *results = evidence->results;
    fb_check *check = fb_add_check(acceptance, "every figure is validated and possible");
    for (size_t i = 0; i < results->sample_count; i++) {
        const fb_sample *sample = &results->samples[i];
        /* A crash does not excuse the wrong data before it. */
        bool is_ours = evidence->runs[sample->run].imported ||
                       (acceptance->simulated_gpus && fb_gpu_run_counts(acceptance, sample->run)) ||
                       !fb_key_has(&results->series[sample->series], "stack.source");
        const char *fault = is_ours && !sample->grid &&
                                    (!sample->validated || !evidence->runs[sample->run].set_aside)
                                ? fb_sample_fault(sample)
                                : NULL;
        if (fault)
            fail_for_sample(acceptance, check, sample, fault);
    }
    for (size_t i = 0; i < results->run_count; i++) {
        const fb_run *run = &results->runs[i];
        const fb_series *series = &results->series[run->series];
        if (!fb_json_get_flag(run->record, "host_fallback"))
            continue;
        fb_fail_check(check, "%s found no GPU and ran on host memory (host_fallback, in %s)",
                      series->benchmark, run->path);
        fb_suspect_node(acceptance, fb_key_value(series, "labels.node"), "it showed no GPU");
        fb_remedy_by_repeating(acceptance, check, "Check the GPUs with 'fabricbench doctor'",
                               (fb_rerun){.like = series});
    }
}
