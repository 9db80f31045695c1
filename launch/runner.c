#include "launch/runner.h"

#include "base/escape.h"
#include "base/files.h"
#include "base/process.h"
#include "launch/fabric_files.h"
#include "launch/launch_file.h"
#include "launch/node_survey.h"
#include "launch/turns.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

fb_status fb_runner_open(fb_runner *runner, fb_plan *plan, fb_error *error)
{
    *runner = (fb_runner){.plan = plan};
    fb_strings_add_all(&runner->hosts, &plan->hosts);
    FB_TRY(fb_signatures_load(&runner->signatures, &plan->signatures, error));
    FB_TRY(fb_check_fabric_files(plan, error));
    if (plan->each_switch)
        FB_TRY(fb_list_switches(plan, error));
    FB_TRY(fb_expand_by_survey(plan, error));
    return fb_matrix_build(&runner->matrix, plan, error);
}

void fb_runner_free(fb_runner *runner)
{
    fb_progress_clear(&runner->progress);
    fb_folder_free(&runner->folder);
    fb_strings_free(&runner->hosts);
    fb_map_free(&runner->logged);
    fb_map_free(&runner->turns);
    fb_signatures_free(&runner->signatures);
    fb_matrix_free(&runner->matrix);
    fb_end_if_interrupted();
}

void fb_end_if_interrupted(void)
{
    if (fb_interrupted()) {
        fprintf(stderr, "Interrupted. The same command resumes.\n");
        signal(fb_interrupted(), SIG_DFL);
        raise(fb_interrupted());
    }
}

void fb_launch_result_free(fb_launch_result *result)
{
    json_decref(result->record);
    free(result->path);
    free(result->log_path);
    fb_strings_free(&result->hosts);
    fb_diagnosis_free(&result->diagnosis);
}

void fb_group_result_free(fb_group_result *result)
{
    for (size_t s = 0; s < FB_MOST_SIDES; s++)
        fb_launch_result_free(&result->launches[s]);
}

fb_status fb_runner_probe(fb_runner *runner, const fb_cell *cell, const fb_strings *hosts,
                          size_t count, const fb_strings *flags, fb_launch_result *results,
                          fb_error *error)
{
    fb_launch_order orders[FB_MOST_SIDES];
    FB_AUTO(fb_strings) stems = {0};
    for (size_t i = 0; i < count; i++) {
        results[i] = (fb_launch_result){.outcome = FB_NO_OUTCOME};
        fb_strings_add(&stems, i ? FB_PROBE_STEM ".%zu" : FB_PROBE_STEM, i);
        orders[i] = (fb_launch_order){cell, stems.items[i], flags, &results[i]};
        FB_TRY(fb_place(cell, &hosts[i], &results[i].layout, error));
    }
    return fb_execute(runner, orders, count, error);
}

/* A soak keeps one log for each signature; a run keeps every log that says something. */
static void keep_or_remove_log(fb_runner *runner, const char *name, fb_launch_result *result)
{
    const char *signature = fb_json_get(result->record, "signature");
    struct stat log = {0};
    stat(result->log_path, &log);
    bool failed = result->outcome != FB_LAUNCH_OK;
    bool keeps = runner->plan->purpose == FB_FOR_SOAK
                     ? failed && !fb_map_find(&runner->logged, signature)
                     : failed || log.st_size;
    if (keeps)
        fb_json_put(result->record, "log", result->log_path);
    else
        unlink(result->log_path);
    if (failed && keeps)
        fb_progress_say(&runner->progress, "%s: %s", name,
                        *result->diagnosis.own_error ? result->diagnosis.own_error : signature);
}

static void remove_hosts(fb_strings *hosts, const json_t *names)
{
    for (size_t i = 0; i < json_array_size(names); i++)
        if (json_is_string(json_array_get(names, i)))
            fb_strings_remove(hosts, json_string_value(json_array_get(names, i)));
}

static bool has_any(const fb_strings *hosts, const fb_strings *wanted)
{
    for (size_t i = 0; i < wanted->count; i++)
        if (fb_strings_find(hosts, wanted->items[i]) >= 0)
            return true;
    return !wanted->count;
}

static bool place(fb_runner *runner, const fb_cell *cell, fb_launch_result *result)
{
    fb_error refusal;
    result->hosts = fb_hosts_for(runner->plan, cell, &runner->hosts);
    /* With no host at all, the launcher would choose some. */
    if (runner->hosts.count && !result->hosts.count)
        return false;
    if (fb_place(cell, &result->hosts, &result->layout, &refusal)) {
        fb_progress_say(&runner->progress, "%s: left out, because too few nodes remain: %s",
                        cell->name, refusal.text);
        return false;
    }
    if (!has_any(&result->hosts, &cell->needed_hosts)) {
        fb_progress_say(&runner->progress,
                        "%s: left out, because none of the nodes that it is for remains",
                        cell->name);
        return false;
    }
    return true;
}

static fb_status store(fb_runner *runner, const fb_cell *cell, size_t round, const char *stem,
                       fb_launch_result *result, fb_error *error)
{
    runner->progress.guessed_so_far += cell->seconds;
    if (result->record && result->outcome != FB_LAUNCH_OK && runner->on_failure)
        FB_TRY(runner->on_failure(runner, cell, result, error));
    if (result->outcome == FB_LAUNCH_OK && !round && runner->on_first_success)
        FB_TRY(runner->on_first_success(runner, cell, result, error));
    if (fb_interrupted())
        return FB_OK;
    runner->made++;
    keep_or_remove_log(runner, cell->name, result);
    fb_json_put_count(result->record, "round", (int64_t)round + 1);
    if (runner->rounds)
        fb_json_put_count(result->record, "rounds", (int64_t)runner->rounds);
    FB_AUTO_FREE char *output = result->path;
    result->path = fb_format("%s/%s.jsonl", runner->plan->folder, stem);
    return fb_write_launch_file(result->path, output, cell, &result->layout, result->record, error);
}

static fb_status set_aside(fb_runner *runner, const char *stem, const char *kind, const char *why,
                           fb_error *error)
{
    FB_AUTO_FREE char *path = fb_format("%s/%s.jsonl", runner->plan->folder, stem);
    FB_AUTO_FREE char *logs = fb_format("%s/logs", runner->plan->folder);
    FB_AUTO_FREE char *kept = fb_format("%s/%s.%s-XXXXXX", logs, stem, kind);
    FB_TRY(fb_make_folder(logs, error));
    FB_AUTO_CLOSE int reserved = mkstemp(kept);
    if (reserved < 0 || rename(path, kept) != 0)
        return fb_fail(error, FB_ERROR, "cannot move the %s %s to %s: %s", kind, path, logs,
                       strerror(errno));
    fb_progress_say(&runner->progress, "%s %s, so its launch is made again; the file is kept as %s",
                    path, why, kept);
    return FB_OK;
}

static fb_status find(fb_runner *runner, const fb_cell *cell, size_t round, int repeat, char **stem,
                      fb_launch_result *result, fb_error *error)
{
    *result = (fb_launch_result){.outcome = FB_NO_OUTCOME};
    if (!runner->folder.plan) {
        FB_TRY(fb_folder_claim(&runner->folder, runner->plan, &runner->matrix, error));
        FB_TRY(fb_keep_fabric_files(runner->plan, error));
        fb_catch_interrupts();
    }
    FB_TRY(fb_folder_stem(&runner->folder, cell, round, repeat, stem, error));
    FB_AUTO_FREE char *path = fb_format("%s/%s.jsonl", runner->plan->folder, *stem);
    if (access(path, F_OK) != 0)
        return FB_OK;
    FB_TRY(fb_read_launch_record(path, &result->record, error));
    if (!result->record)
        return set_aside(runner, *stem, "damaged", "is empty or incomplete", error);
    result->resumed = true;
    result->path = fb_copy(path);
    result->outcome = fb_outcome_named(fb_json_get(result->record, "outcome"));
    return FB_OK;
}

static void learn(fb_runner *runner, const fb_launch_result *result)
{
    runner->resumed += result->resumed;
    remove_hosts(&runner->hosts, json_object_get(result->record, "failed_nodes"));
    if (*fb_json_get(result->record, "log"))
        fb_map_add(&runner->logged, fb_json_get(result->record, "signature"));
}

static const json_t *pair_of(const fb_launch_result *launch)
{
    return json_object_get(launch->record, "pair");
}

/* A group counts only if all its launches are there. */
static fb_status find_group(fb_runner *runner, const fb_cell_group *group, size_t round, int repeat,
                            fb_strings *stems, fb_group_result *result, fb_error *error)
{
    fb_launch_result *launches = result->launches;
    result->resumed = true;
    for (size_t s = 0; s < group->count; s++) {
        FB_AUTO_FREE char *stem = NULL;
        FB_TRY(find(runner, group->cells[s], round, repeat, &stem, &launches[s], error));
        fb_strings_add(stems, "%s", stem);
        if (launches[s].resumed && runner->plan->take_turns && !pair_of(&launches[s]))
            return fb_fail(error, FB_USAGE,
                           "%s holds launches that did not take turns; choose another folder",
                           runner->plan->folder);
        result->resumed &= launches[s].resumed && !strcmp(fb_json_get(pair_of(&launches[s]), "id"),
                                                          fb_json_get(pair_of(launches), "id"));
    }
    for (size_t s = 0; !result->resumed && s < group->count; s++) {
        if (launches[s].resumed)
            FB_TRY(set_aside(runner, stems->items[s], "unpaired",
                             "has lost the launch that it was paired with", error));
        fb_launch_result_free(&launches[s]);
        launches[s] = (fb_launch_result){.outcome = FB_NO_OUTCOME};
    }
    return FB_OK;
}

static fb_status launch_anew(fb_runner *runner, const fb_launch_order *orders, size_t count,
                             size_t round, fb_error *error)
{
    bool pairs = runner->plan->take_turns;
    for (size_t s = 0; s < count; s++)
        if (!place(runner, orders[s].cell, orders[s].result))
            return FB_OK;
    fb_progress_begin(&runner->progress, !pairs ? orders->cell->name
                                         : orders->cell->benchmark
                                             ? fb_json_get(orders->cell->axes, "benchmark")
                                             : "command");
    FB_TRY((pairs ? fb_execute_as_pair : fb_execute)(runner, orders, count, error));
    for (size_t s = 0; s < count && !fb_interrupted(); s++)
        FB_TRY(store(runner, orders[s].cell, round, orders[s].stem, orders[s].result, error));
    return FB_OK;
}

fb_status fb_runner_launch(fb_runner *runner, const fb_cell_group *group, size_t round, int repeat,
                           const fb_strings *flags, fb_group_result *result, fb_error *error)
{
    FB_AUTO(fb_strings) stems = {0};
    fb_launch_order orders[FB_MOST_SIDES];
    *result = (fb_group_result){0};
    FB_TRY(find_group(runner, group, round, repeat, &stems, result, error));
    for (size_t s = 0; s < group->count; s++)
        orders[s] = (fb_launch_order){group->cells[s], stems.items[s], flags, &result->launches[s]};
    if (!result->resumed && group->count)
        FB_TRY(launch_anew(runner, orders, group->count, round, error));
    const json_t *pair = pair_of(result->launches);
    result->took_turns = fb_json_get_flag(pair, "took_turns");
    result->seconds = fmax(fb_json_get_real(pair ? pair : result->launches->record, "seconds"), 0);
    for (size_t s = 0; s < group->count; s++) {
        if (fb_interrupted())
            result->launches[s].outcome = FB_NO_OUTCOME;
        learn(runner, &result->launches[s]);
    }
    return FB_OK;
}

fb_status fb_runner_print(const fb_runner *runner, const fb_cell_group *group, fb_error *error)
{
    FB_AUTO(fb_group_result) result = {0};
    fb_launch_result *launches = result.launches;
    fb_launch_order orders[FB_MOST_SIDES];
    for (size_t s = 0; s < group->count; s++) {
        launches[s].hosts = fb_hosts_for(runner->plan, group->cells[s], &runner->hosts);
        FB_TRY(fb_place(group->cells[s], &launches[s].hosts, &launches[s].layout, error));
        orders[s] = (fb_launch_order){group->cells[s], .result = &launches[s]};
    }
    bool together = group->count > 1 && !fb_obstacle_to_turns(orders, group->count);
    for (size_t s = 0; s < group->count; s++) {
        FB_AUTO(fb_strings) flags =
            fb_flags_for_turns(NULL, (fb_turn_order){1, (int)s, (int)group->count});
        launches[s].layout.shares_cores = together;
        FB_AUTO(fb_strings) words = fb_command_for(runner->plan, group->cells[s],
                                                   &launches[s].layout, together ? &flags : NULL);
        FB_AUTO_FREE char *line = fb_shell_line(&words);
        printf("%s%s\n", line, !together ? "" : s + 1 < group->count ? " &" : "; wait");
    }
    return FB_OK;
}

const char *fb_launch_failure(const fb_launch_result *launch)
{
    const char *message = fb_json_get(launch->record, "message");
    return *message ? message : fb_json_get(launch->record, "signature");
}

fb_status fb_exit_status(fb_outcome outcome)
{
    return outcome == FB_LAUNCH_UNAVAILABLE ? FB_UNAVAILABLE
           : outcome == FB_LAUNCH_CORRUPT   ? FB_CORRUPT
           : outcome == FB_LAUNCH_HANG      ? FB_TIMEOUT
                                            : FB_ERROR;
}

void fb_report_resumed(fb_runner *runner)
{
    fb_progress_clear(&runner->progress);
    runner->progress.current = NULL;
    if (!runner->resumed)
        return;
    if (runner->made)
        fprintf(stderr, "Resumed. Launches already in %s: %zu. Made now: %zu.\n",
                runner->plan->folder, runner->resumed, runner->made);
    else
        fb_warn("nothing ran, because %s already holds every launch of this command. The results "
                "shown are those earlier ones; to measure again, choose another folder",
                runner->plan->folder);
}
