/* The checks that every launch is there and ended well, and that every figure can be believed. */
#include "judge/accept/checks.h"

#include <string.h>

#define READ_LOGS "Find the cause with 'fabricbench report' on these results, and repair it"

/* `partner` is the only node that it was seen to fail with, or FB_NO_NODE. */
static void fail_for_node(fb_check *check, uint32_t node, uint32_t partner)
{
    fb_evidence *evidence = &check->of->evidence;
    fb_subject *own = evidence->nodes[node],
               *other = partner == FB_NO_NODE || partner == node ? NULL : evidence->nodes[partner];
    uint32_t ends[2] = {node, other ? partner : !node};
    fb_rerun again = {.hosts = &(fb_nodes){ends, FB_MIN(2, evidence->cluster.count)}};
    FB_AUTO_FREE char *detail = other ? fb_format("the link from %s to %s hung or killed a launch",
                                                  other->name, own->name)
                                      : fb_format("%s hung or killed a launch", own->name),
                      *reason =
                          other
                              ? fb_format(
                                    "it was left out, since its link to %s hung or killed a launch",
                                    other->name)
                              : fb_copy("it hung or killed a launch");
    fb_finding finding = {.detail = detail,
                          .subject = own,
                          .reason = reason,
                          .weight = other ? FB_LEFT_OUT : FB_BY_READING};
    fb_fail_check(check, "%s", detail);
    fb_point_at(check, finding, &again);
    if (other)
        fb_point_at(check,
                    (fb_finding){.detail = detail,
                                 .weight = FB_BY_READING,
                                 .subject = fb_path_between(&evidence->facts.subjects, own, other)},
                    &again);
    fb_remedy_by_repeating(check, READ_LOGS, (fb_rerun){0});
    check->of->lost_nodes = true;
}

static void check_failed_nodes(fb_acceptance *acceptance)
{
    const fb_results *results = acceptance->evidence.results;
    const fb_cluster *cluster = &acceptance->evidence.cluster;
    fb_check *check = fb_add_check(acceptance, "every node ran, and no data arrived wrong");
    for (size_t i = 0; i < results->launch_count; i++) {
        const fb_launch *launch = results->launches[i];
        for (size_t k = 0; k < launch->failed_nodes.count; k++) {
            const char *name = launch->failed_nodes.items[k];
            if (fb_node_number(cluster, name) != FB_NO_NODE &&
                !acceptance->evidence.nodes[fb_node_number(cluster, name)]->left_out)
                fail_for_node(check, fb_node_number(cluster, name),
                              fb_node_number(cluster, fb_find_field(launch->failed_with, name)));
        }
    }
    FB_FOR_EVIDENCE (own, &acceptance->evidence) {
        if (own->run->status != FB_RUN_CORRUPT || own->outside)
            continue;
        fb_fail_check(check, "%s ended as 'corrupt' (%s)", own->setup->benchmark, own->run->path);
        fb_remedy_by_repeating(check, READ_LOGS, (fb_rerun){.like = own});
    }
}

static void fail_for_run(fb_check *check, const fb_run_evidence *own)
{
    const fb_evidence *evidence = &check->of->evidence;
    const fb_run *run = own->run;
    bool on_one = own->ends.from != FB_NO_NODE && own->ends.to == FB_NO_NODE,
         is_own_word = run->launch && run->status >= FB_RUN_ERROR;
    const char *message = *run->error || !is_own_word ? run->error : run->launch->message;
    FB_AUTO_FREE char *what =
                          fb_format("%s ended as '%s'", own->setup->benchmark, run->status_word),
                      *reason = fb_format("%s on it", what);
    fb_fail_check(check, "%s (%s)%s%.300s", what,
                  on_one ? evidence->nodes[own->ends.from]->name : run->path, *message ? ": " : "",
                  message);
    if (!own->imported)
        fb_remedy_by_repeating(check, READ_LOGS, (fb_rerun){.like = own});
    /* A node that the runner found to have failed explains the launch. */
    uint32_t node = on_one ? own->ends.from
                    : run->launch && run->launch->failed_nodes.count
                        ? fb_node_number(&evidence->cluster, run->launch->failed_nodes.items[0])
                        : FB_NO_NODE;
    if (node != FB_NO_NODE)
        fb_point_at(check,
                    (fb_finding){.detail = reason,
                                 .subject = evidence->nodes[node],
                                 .weight = on_one ? FB_BY_FIGURES : FB_INDIRECT},
                    &(fb_rerun){own, .hosts = on_one ? &(fb_nodes){&node, 1} : NULL});
}

static bool has_failed(const fb_launch *launch)
{
    return !launch->stopped && launch->outcome != FB_LAUNCH_OK;
}

/* It failed, and not only through nodes that the rules' hosts leave out. */
static bool counts_as_failed(const fb_evidence *evidence, const fb_run_evidence *own)
{
    const fb_strings *failed =
        own->run->launch ? &own->run->launch->failed_nodes : &(fb_strings){0};
    size_t outside = 0;
    for (size_t i = 0; i < failed->count; i++)
        outside += fb_is_outside(
            evidence,
            (fb_link_ends){fb_node_number(&evidence->cluster, failed->items[i]), FB_NO_NODE});
    return !fb_ended_well(own->run) && !own->outside && !(outside && outside == failed->count);
}

static void check_outcomes(fb_acceptance *acceptance)
{
    const fb_results *results = acceptance->evidence.results;
    size_t allowed = (size_t)acceptance->rules->failed_launches, failures = 0;
    fb_check *check = allowed ? fb_add_check(acceptance, "at most %zu launch%s crashed or hung",
                                             allowed, allowed == 1 ? "" : "es")
                              : fb_add_check(acceptance, "every launch ended well");
    /* Logs of two nodes stand for their link. */
    FB_AUTO(fb_figures) pairs = {.evidence = &acceptance->evidence};
    /* One step repeats all the logs that failed. */
    FB_AUTO(fb_nodes) of_logs = {0};
    fb_rerun logs = {.hosts = &of_logs};
    FB_FOR_EVIDENCE (own, &acceptance->evidence)
        failures += counts_as_failed(&acceptance->evidence, own);
    for (size_t i = 0; i < results->runless_count; i++)
        failures += has_failed(results->launches[i]);
    FB_AUTO_FREE char *tally =
        fb_format("%zu of %zu failed", failures, results->run_count + results->runless_count);
    fb_set_figure(check, (double)failures, "<=", (double)allowed, "launches");
    fb_text_add(&check->detail, "%s", tally);
    if (failures > allowed)
        fb_fail_check(check, "%s", tally);
    /* Wrong data and a missing transport are not accidents. */
    FB_FOR_EVIDENCE (own, &acceptance->evidence) {
        bool fails = counts_as_failed(&acceptance->evidence, own) &&
                     (failures > allowed || own->run->status >= FB_RUN_CORRUPT);
        if (fails)
            fail_for_run(check, own);
        logs.like = fails && own->imported ? own : logs.like;
        for (size_t i = 0; logs.like == own && i < own->nodes.count; i++)
            fb_add_node(&of_logs, own->nodes.items[i]);
        if (own->ends.to != FB_NO_NODE)
            FB_PUSH(pairs.items, pairs.count,
                    (fb_figure){own->ends, .run = own, .fault = fails ? "did not end well" : NULL});
    }
    fb_keep_for_blame(check, &pairs);
    if (logs.like)
        fb_remedy_by_repeating(check, READ_LOGS, logs);
    for (size_t i = 0; i < results->runless_count; i++) {
        const fb_launch *launch = results->launches[i];
        if (!has_failed(launch) || (failures <= allowed && launch->outcome != FB_LAUNCH_CORRUPT &&
                                    launch->outcome != FB_LAUNCH_UNAVAILABLE))
            continue;
        fb_fail_check(check, "%s ended as '%s'", launch->cell,
                      fb_outcome_name(launch->outcome).text);
        fb_add_remedy(check, READ_LOGS ", then repeat the 'fabricbench soak' in a new folder");
    }
}

typedef struct cell_launches {
    bool planned, ended_well, stopped;
    int64_t launches, rounds, last_round;
    int64_t retests; /* among the launches */
} cell_launches;

static cell_launches *cell_named(fb_map *cells, const char *name)
{
    return fb_map_block(cells, name, sizeof(cell_launches));
}

static fb_map count_by_cell(const fb_results *results)
{
    fb_map cells = {0};
    FB_AUTO(fb_map) rounds = {0};
    FB_FOR_ENTRIES (folder, &results->plans) {
        const fb_stored_plan *plan = folder->pointer;
        for (size_t i = 0; i < plan->cells.count; i++)
            cell_named(&cells, plan->cells.items[i])->planned = true;
    }
    for (size_t i = 0; i < results->launch_count; i++) {
        const fb_launch *launch = results->launches[i];
        if (!*launch->cell)
            continue;
        cell_launches *cell = cell_named(&cells, launch->cell);
        FB_AUTO_FREE char *round = fb_format("%lld %s", (long long)launch->round, launch->cell);
        cell->stopped |= launch->stopped;
        if (launch->stopped)
            continue;
        cell->launches++;
        cell->retests += *launch->retest != '\0';
        cell->ended_well |= launch->outcome == FB_LAUNCH_OK;
        cell->rounds += launch->round > 0 && fb_map_add(&rounds, round);
        cell->last_round = FB_MAX(cell->last_round, FB_MAX(launch->round, launch->rounds));
    }
    return cells;
}

/* Each cell of a plan needs a launch that ended well, whatever is allowed to fail. A missing
 * round is a file that was lost, perhaps with a failure in it, or a run that was cut short. */
static void check_cell(fb_acceptance *acceptance, const char *name, const cell_launches *cell)
{
    fb_check *check = fb_add_check(acceptance, "all that was planned has run");
    /* A retest that left it standing has measured only some of its nodes again. */
    bool stopped = cell->stopped && cell->launches == cell->retests;
    /* The rules say how long is long enough. */
    if (stopped && acceptance->rules->duration.seconds > 0)
        return;
    if (stopped || !cell->launches || (cell->planned && cell->rounds < cell->last_round)) {
        if (cell->launches && !stopped)
            fb_fail_check(check, "'%s' has only %lld of its first %lld launches", name,
                          (long long)cell->rounds, (long long)cell->last_round);
        else
            fb_fail_check(check, "'%s' %s", name,
                          stopped ? "was stopped before its end" : "has no launch");
        fb_add_remedy(check,
                      "Repeat the 'fabricbench run' command on the same folder, which resumes it");
    } else if (!cell->ended_well && acceptance->rules->failed_launches) {
        fb_fail_check(check, "no launch of '%s' ended well", name);
        fb_add_remedy(check, READ_LOGS ", then repeat the 'fabricbench run' in a new folder");
    }
}

/* What was lost may have been the figure that fails. */
static void check_all_is_there(fb_acceptance *acceptance)
{
    const fb_results *results = acceptance->evidence.results;
    fb_map cells = count_by_cell(results);
    FB_FOR_ENTRIES (cell, &cells)
        check_cell(acceptance, cell->key, cell->pointer);
    fb_free_groups(&cells);
    for (size_t i = 0; i < results->loss_count; i++) {
        if (results->losses[i].in_log && !acceptance->rules->imported)
            continue;
        fb_check *check = fb_add_check(acceptance, "no result is lost");
        fb_fail_check(check, "%s", results->losses[i].detail);
        fb_add_remedy(check, "Mend or remove what is named, and measure it again with 'fabricbench "
                             "run' or the tool that wrote it");
    }
}

static void fail_for_sample(fb_check *check, const fb_sample *sample)
{
    const fb_evidence *evidence = &check->of->evidence;
    fb_figure figure = fb_figure_at(evidence, sample);
    const fb_run_evidence *own = figure.run;
    FB_AUTO_FREE char *place = fb_place_of(evidence, &figure);
    bool on_gpus = figure.src && own->on_gpus;
    fb_fail_check(check, "the %s of %s, %s, %s (%s)", sample->metric, own->setup->benchmark, place,
                  fb_sample_fault(sample), own->run->path);
    figure.fault = "delivered wrong data";
    if (on_gpus && own->run->status == FB_RUN_CORRUPT && !sample->validated)
        fb_keep_for_blame(check, &(fb_figures){evidence, .items = &figure, .count = 1});
    if (!check->remedies.count)
        fb_remedy_by_repeating(check,
                               on_gpus || fb_stays_in_node(own->setup->benchmark)
                                   ? "Check the GPUs with 'nvidia-smi -q -d ECC,ROW_REMAPPER' and "
                                     "the Xid lines of dmesg"
                                   : "Check the file, the clock and the port's rate",
                               (fb_rerun){.like = own});
}

static void check_figures_are_valid(fb_acceptance *acceptance)
{
    const fb_evidence *evidence = &acceptance->evidence;
    fb_check *check = fb_add_check(acceptance, "every figure is validated and possible");
    for (size_t i = 0; i < evidence->results->sample_count; i++) {
        const fb_sample *sample = &evidence->results->samples[i];
        const fb_run_evidence *own = &evidence->runs[sample->run];
        bool is_ours =
            (own->imported || own->on_gpus || own->simulated || own->setup->origin == FB_OURS) &&
            !own->outside && !fb_is_outside(evidence, fb_ends_of(evidence, sample));
        /* A crash does not excuse the wrong data before it. */
        if (is_ours && !sample->grid && (!sample->validated || !own->set_aside) &&
            fb_sample_fault(sample))
            fail_for_sample(check, sample);
    }
    FB_FOR_EVIDENCE (own, evidence) {
        if (own->setup->origin != FB_HOST_FALLBACK)
            continue;
        fb_fail_check(check, "%s found no GPU and ran on host memory (host_fallback, in %s)",
                      own->setup->benchmark, own->run->path);
        if (own->ends.from != FB_NO_NODE)
            fb_point_at(check,
                        (fb_finding){.detail = "it showed no GPU",
                                     .weight = FB_BY_READING,
                                     .subject = evidence->nodes[own->ends.from]},
                        NULL);
        fb_remedy_by_repeating(check, "Check the GPUs with 'fabricbench doctor'",
                               (fb_rerun){.like = own});
    }
}

/* So that no retest can be hidden. */
static void check_retests(fb_acceptance *acceptance)
{
    const fb_retest_record *all = acceptance->retests;
    FB_AUTO(fb_map) ids = {0}; /* `number` is set for those on file */
    FB_FOR_RUNS (run, acceptance->evidence.results)
        if (*fb_retest_of(run))
            fb_map_add(&ids, fb_retest_of(run));
    for (const fb_retest_record *retest = all; retest < all + acceptance->retest_count; retest++) {
        fb_map_at(&ids, retest->id)->number = true;
        if (*retest->previous)
            fb_map_add(&ids, retest->previous);
        FB_FOR_FIELDS (cell, retest->not_replaced)
            fb_add_note(&acceptance->notes, cell->value, FB_NO_NODE,
                        "retest %d does not replace the earlier runs of '%s': %s", retest->number,
                        cell->name, cell->value);
    }
    if (!ids.count)
        return;
    fb_check *check = fb_add_check(acceptance, "every retest is on file");
    fb_text_add(&check->detail, "%zu listed below", acceptance->retest_count);
    FB_FOR_ENTRIES (id, &ids)
        if (!id->number)
            fb_fail_check(check, "retest-%.*s.json is missing", (int)strcspn(id->key, "-"),
                          id->key);
    for (const fb_retest_record *retest = all; retest < all + acceptance->retest_count; retest++)
        if (retest->launches_on_file < retest->launches)
            fb_fail_check(check, "retest-%d has only %d of its %d launches", retest->number,
                          retest->launches_on_file, retest->launches);
    if (!check->passed)
        fb_add_remedy(check, "Give the whole folder. If the file is lost, repeat the 'fabricbench "
                             "run' in a new folder");
}

void fb_check_launches(fb_acceptance *acceptance)
{
    check_failed_nodes(acceptance);
    check_outcomes(acceptance);
    check_all_is_there(acceptance);
    check_figures_are_valid(acceptance);
    check_retests(acceptance);
}
