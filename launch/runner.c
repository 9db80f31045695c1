#include "launch/runner.h"

#include "base/escape.h"
#include "base/files.h"
#include "base/process.h"
#include "base/utc.h"
#include "launch/each_port.h"
#include "launch/launch_file.h"
#include "launch/runner_steps.h"
#include "records/record.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PROBE "probe"

fb_status fb_runner_open(fb_runner *runner, fb_plan *plan, fb_error *error)
{
    *runner = (fb_runner){.plan = plan};
    fb_strings_add_all(&runner->hosts, &plan->hosts);
    FB_TRY(fb_signatures_load(&runner->signatures, &plan->signatures, error));
    FB_TRY(fb_expand_each_port(plan, error));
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

static fb_outcome classify(const fb_cell *cell, const fb_ending *ending,
                           const fb_diagnosis *diagnosis, bool has_records)
{
    bool explained = cell->benchmark && *diagnosis->own_error;
    if (!ending->code && !ending->timed_out)
        return has_records || !cell->benchmark ? FB_LAUNCH_OK : FB_LAUNCH_ERROR;
    if (explained && ending->code == FB_UNAVAILABLE)
        return FB_LAUNCH_UNAVAILABLE;
    if (explained && ending->code == FB_CORRUPT)
        return FB_LAUNCH_CORRUPT;
    if (ending->timed_out)
        return FB_LAUNCH_HANG;
    /* The log is better evidence than the exit code, which is that of whichever rank the launcher
     * noticed first. */
    fb_outcome logged = fb_diagnosis_outcome(diagnosis);
    if (logged != FB_NO_OUTCOME && !(explained && ending->code == FB_ERROR))
        return logged;
    return ending->code > 128 && ending->code <= 128 + SIGSYS ? FB_LAUNCH_CRASH : FB_LAUNCH_ERROR;
}

static void describe_failure(fb_launch_result *result, const fb_strings *words, int exit_code)
{
    const fb_diagnosis *diagnosis = &result->diagnosis;
    FB_AUTO_FREE char *signature = fb_fingerprint(diagnosis, result->outcome, exit_code);
    FB_AUTO_FREE char *command = fb_shell_line(words);
    fb_json_put(result->record, "signature", signature);
    fb_json_put(result->record, "command", command);
    fb_json_put(result->record, "message", diagnosis->own_error);
    fb_json_put(result->record, "host", diagnosis->host);
    fb_record_diagnosis(diagnosis, result->record);
}

static fb_status open_anew(const char *path, int *fd, fb_error *error)
{
    /* A rank of a killed run may still hold the old file. */
    unlink(path);
    if ((*fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666)) < 0)
        return fb_fail(error, FB_ERROR, "cannot write %s: %s", path, strerror(errno));
    return FB_OK;
}

/* A sweep of links can take hours, and Slurm's time limit kills its runner too. So its output is
 * itself a result, which readers take in and no later launch replaces. */
static bool keeps_output(const fb_runner *runner, const fb_cell *cell, const char *stem)
{
    return strcmp(stem, PROBE) != 0 && runner->plan->purpose == FB_FOR_RUN && cell->benchmark &&
           cell->benchmark->columns.links;
}

static char *unused_path(const char *folder, const char *stem)
{
    for (int number = 1;; number++) {
        char *path = fb_format("%s/%s-%d.unfinished", folder, stem, number);
        if (access(path, F_OK) != 0)
            return path;
        free(path);
    }
}

void fb_pending_free(fb_pending *pending)
{
    fb_strings_free(&pending->words);
    json_decref(pending->record);
    if (pending->process.err > 0)
        close(pending->process.err);
    if (pending->out > 0)
        close(pending->out);
}

fb_status fb_runner_prepare(fb_runner *runner, const fb_cell *cell, const fb_strings *flags,
                            const char *stem, fb_launch_result *result, fb_pending *pending,
                            fb_error *error)
{
    FB_AUTO_FREE char *logs = fb_format("%s/logs", runner->plan->folder);
    fb_process *process = &pending->process;
    *pending =
        (fb_pending){.words = fb_command_for(cell, &result->layout, flags),
                     .process = {.while_waiting = fb_progress_draw, .state = &runner->progress}};
    pending->record = json_pack("{ss,so,sO,ss,si}", "type", "started", "cell",
                                fb_json_string(cell->name), "axes", cell->axes, "time",
                                fb_utc_word(fb_utc_now()).text, "nodes", result->layout.nodes);
    bool kept = keeps_output(runner, cell, stem);
    result->path = kept ? unused_path(runner->plan->folder, stem)
                        : fb_format("%s/%s.part", runner->plan->folder, stem);
    result->log_path = fb_format("%s/%s.log", logs, stem);
    FB_TRY(fb_make_folder(logs, error));
    FB_TRY(open_anew(result->log_path, &process->err, error));
    FB_TRY(open_anew(result->path, &pending->out, error));
    if (kept)
        FB_TRY(fb_record_append(pending->out, result->path, pending->record, error));
    pending->start = lseek(pending->out, 0, SEEK_END);
    process->argv = pending->words.items;
    process->out = cell->benchmark ? pending->out : process->err;
    /* A benchmark has its own watchdog. This one is for a launcher that hangs, or ranks that all
     * froze. */
    if (cell->benchmark && cell->timeout > 0)
        process->silence_limit = 2 * cell->timeout + 15;
    else if (!cell->benchmark)
        process->limit = cell->timeout;
    return FB_OK;
}

void fb_runner_conclude(fb_runner *runner, const fb_cell *cell, const fb_pending *pending,
                        const fb_ending *ending, fb_launch_result *result)
{
    if (ending->code)
        fb_log_other_output(result->path, pending->process.err);
    if (ending->interrupted)
        return;

    fb_error unreadable; /* a log with an endless line is still a launch that ended */
    fb_diagnose(&runner->signatures, result->log_path, &result->diagnosis, &unreadable);
    result->outcome = classify(cell, ending, &result->diagnosis,
                               lseek(pending->out, 0, SEEK_END) > pending->start);
    fb_choice outcome = fb_outcome_name(result->outcome);
    result->record = json_incref(pending->record);
    json_object_update_new(result->record,
                           json_pack("{ss,ss,ss,si,sf}", "type", "launch", "outcome", outcome.text,
                                     "status",
                                     result->outcome == FB_LAUNCH_HANG ? "timeout" : outcome.text,
                                     "exit", ending->code, "seconds", ending->seconds));
    if (result->outcome != FB_LAUNCH_OK)
        describe_failure(result, &pending->words, ending->code);
}

fb_status fb_runner_execute(fb_runner *runner, const fb_cell *cell, const fb_strings *flags,
                            const char *stem, fb_launch_result *result, fb_error *error)
{
    FB_AUTO(fb_pending) pending = {0};
    FB_TRY(fb_runner_prepare(runner, cell, flags, stem, result, &pending, error));
    fb_ending ending = fb_run_process(&pending.process);
    fb_runner_conclude(runner, cell, &pending, &ending, result);
    return FB_OK;
}

fb_status fb_runner_probe(fb_runner *runner, const fb_cell *cell, const fb_strings *hosts,
                          const fb_strings *flags, fb_launch_result *result, fb_error *error)
{
    *result = (fb_launch_result){.outcome = FB_NO_OUTCOME};
    FB_TRY(fb_place(cell, hosts, &result->layout, error));
    return fb_runner_execute(runner, cell, flags, PROBE, result, error);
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

bool fb_runner_place(fb_runner *runner, const fb_cell *cell, fb_launch_result *result)
{
    fb_error refusal;
    fb_strings_add_all(&result->hosts, &runner->hosts);
    remove_hosts(&result->hosts,
                 json_object_get(runner->plan->ports, fb_json_get(cell->axes, "device")));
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

fb_status fb_runner_store(fb_runner *runner, const fb_cell *cell, size_t round, const char *stem,
                          fb_launch_result *result, fb_error *error)
{
    runner->progress.guessed_so_far += cell->seconds;
    if (result->record && result->outcome != FB_LAUNCH_OK && runner->on_failure)
        FB_TRY(runner->on_failure(runner, cell, result, error));
    if (fb_interrupted()) {
        result->outcome = FB_NO_OUTCOME;
        return FB_OK;
    }
    runner->made++;
    keep_or_remove_log(runner, cell->name, result);
    fb_json_put_count(result->record, "round", (int64_t)round + 1);
    if (runner->rounds)
        fb_json_put_count(result->record, "rounds", (int64_t)runner->rounds);
    FB_AUTO_FREE char *output = result->path;
    result->path = fb_format("%s/%s.jsonl", runner->plan->folder, stem);
    return fb_write_launch_file(result->path, output, cell, &result->layout, result->record, error);
}

fb_status fb_runner_set_aside(fb_runner *runner, const char *stem, const char *kind,
                              const char *why, fb_error *error)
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

fb_status fb_runner_find(fb_runner *runner, const fb_cell *cell, size_t round, int repeat,
                         char **stem, fb_launch_result *result, fb_error *error)
{
    *result = (fb_launch_result){.outcome = FB_NO_OUTCOME};
    if (!runner->folder.plan) {
        FB_TRY(fb_folder_claim(&runner->folder, runner->plan, &runner->matrix, error));
        fb_catch_interrupts();
    }
    FB_TRY(fb_folder_stem(&runner->folder, cell, round, repeat, stem, error));
    FB_AUTO_FREE char *path = fb_format("%s/%s.jsonl", runner->plan->folder, *stem);
    if (access(path, F_OK) != 0)
        return FB_OK;
    FB_TRY(fb_read_launch_record(path, &result->record, error));
    if (!result->record)
        return fb_runner_set_aside(runner, *stem, "damaged", "is empty or incomplete", error);
    result->resumed = true;
    result->path = fb_copy(path);
    result->outcome = fb_outcome_named(fb_json_get(result->record, "outcome"));
    return FB_OK;
}

void fb_runner_learn(fb_runner *runner, const fb_launch_result *result)
{
    runner->resumed += result->resumed;
    remove_hosts(&runner->hosts, json_object_get(result->record, "failed_nodes"));
    if (*fb_json_get(result->record, "log"))
        fb_map_add(&runner->logged, fb_json_get(result->record, "signature"));
}

fb_status fb_runner_launch(fb_runner *runner, const fb_cell *cell, size_t round, int repeat,
                           fb_launch_result *result, fb_error *error)
{
    FB_AUTO_FREE char *stem = NULL;
    FB_TRY(fb_runner_find(runner, cell, round, repeat, &stem, result, error));
    if (!result->resumed && fb_runner_place(runner, cell, result)) {
        fb_progress_begin(&runner->progress, cell->name);
        FB_TRY(fb_runner_execute(runner, cell, NULL, stem, result, error));
        FB_TRY(fb_runner_store(runner, cell, round, stem, result, error));
    }
    fb_runner_learn(runner, result);
    return FB_OK;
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
