#include "launch/execute.h"

#include "base/escape.h"
#include "base/files.h"
#include "base/process.h"
#include "base/utc.h"
#include "launch/check_placement.h"
#include "launch/command_run.h"
#include "launch/launch_file.h"
#include "records/record.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* A launch that is ready to start. */
typedef struct pending_launch {
    fb_strings words;
    fb_process process;
    json_t *record; /* what is known of the launch before it starts */
    off_t start;    /* of its own output */
    int out;        /* its standard output, FOLDER/STEM.part */
    fb_scratch session;
    char *host_file;
    char *profile; /* the folder of a command that is timed, or NULL */
} pending_launch;

static void pending_launch_free(pending_launch *pending)
{
    fb_strings_free(&pending->words);
    json_decref(pending->record);
    if (pending->process.err > 0)
        close(pending->process.err);
    if (pending->out > 0)
        close(pending->out);
    fb_scratch_free(&pending->session);
    free(pending->host_file);
    if (pending->profile)
        fb_remove_folder(pending->profile);
    free(pending->profile);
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
    return !fb_starts_with(stem, FB_PROBE_STEM) && runner->plan->purpose == FB_FOR_RUN &&
           cell->benchmark && cell->benchmark->columns.links;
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

static fb_status make_command(const fb_plan *plan, fb_launch_order order, pending_launch *pending,
                              fb_error *error)
{
    const fb_launcher_row *row = order.cell->build->row;
    fb_rank_layout layout = order.result->layout;
    layout.host_file = pending->host_file;
    FB_TRY(fb_write_host_file(order.cell, &layout, error));
    if (layout.shares_cores && row && row->session)
        FB_TRY(fb_scratch_open(&pending->session, error));
    layout.session = pending->session.path;
    FB_AUTO(fb_strings) settings = {0};
    if (order.cell->is_timed_command) {
        pending->profile = fb_format("%s/logs/%s.profile", plan->folder, order.stem);
        fb_remove_folder(pending->profile);
        FB_TRY(fb_profile_command_launch(order.cell, pending->profile, &settings, error));
    }
    pending->words =
        fb_command_for(plan, order.cell, &layout, order.cell->benchmark ? order.flags : &settings);
    return FB_OK;
}

static fb_status prepare(fb_runner *runner, fb_launch_order order, pending_launch *pending,
                         fb_error *error)
{
    const fb_cell *cell = order.cell;
    const char *stem = order.stem;
    fb_launch_result *result = order.result;
    FB_AUTO_FREE char *logs = fb_format("%s/logs", runner->plan->folder);
    fb_process *process = &pending->process;
    *pending = (pending_launch){
        .host_file = fb_format("%s/%s.hosts", logs, stem),
        .process = {.while_waiting = fb_progress_draw, .state = &runner->progress}};
    pending->record = json_pack("{ss,so,sO,ss,si}", "type", "started", "cell",
                                fb_json_string(cell->name), "axes", cell->axes, "time",
                                fb_utc_word(fb_utc_now()).text, "nodes", result->layout.nodes);
    bool kept = keeps_output(runner, cell, stem);
    result->path = kept ? unused_path(runner->plan->folder, stem)
                        : fb_format("%s/%s.part", runner->plan->folder, stem);
    result->log_path = fb_format("%s/%s.log", logs, stem);
    FB_TRY(fb_make_folder(logs, error));
    FB_TRY(make_command(runner->plan, order, pending, error));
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

static void conclude(fb_runner *runner, const fb_cell *cell, const pending_launch *pending,
                     fb_ending *ending, fb_launch_result *result)
{
    /* Intel's Hydra gives 255 if it ends the ranks of one node after those of another have failed.
     */
    json_auto_t *last = ending->code ? fb_closing_record(result->path, "count") : NULL;
    if (fb_json_get_count(last, "exit") > 0)
        ending->code = (int)fb_json_get_count(last, "exit");
    if (ending->code)
        fb_log_other_output(result->path, pending->process.err);
    if (ending->interrupted)
        return;

    fb_error unreadable; /* a log with an endless line is still a launch that ended */
    fb_diagnose(&runner->signatures, result->log_path, &result->diagnosis, &unreadable);
    result->outcome = classify(cell, ending, &result->diagnosis,
                               lseek(pending->out, 0, SEEK_END) > pending->start);
    json_auto_t *run = result->outcome == FB_LAUNCH_OK && cell->benchmark && !cell->build->as_typed
                           ? fb_first_record(result->path, "run")
                           : NULL;
    fb_error fault;
    if ((run && fb_check_placement(run, &result->layout, &runner->plan->hosts, &fault)) ||
        (result->outcome == FB_LAUNCH_OK && cell->is_timed_command &&
         fb_record_command_run(runner->plan, cell, result, pending->profile, ending->seconds,
                               pending->out, &fault))) {
        result->outcome = fault.status == FB_UNAVAILABLE ? FB_LAUNCH_UNAVAILABLE : FB_LAUNCH_ERROR;
        FB_SET_TEXT(result->diagnosis.own_error, fault.text);
    }
    if (ending->timed_out && cell->is_timed_command)
        snprintf(result->diagnosis.own_error, sizeof result->diagnosis.own_error,
                 "the command had not ended after %s; if it needs longer, raise --timeout",
                 fb_duration_word(cell->timeout).text);
    fb_choice outcome = fb_outcome_name(result->outcome);
    result->record = json_incref(pending->record);
    json_object_update_new(result->record,
                           json_pack("{ss,ss,ss,si,sf}", "type", "launch", "outcome", outcome.text,
                                     "status",
                                     result->outcome == FB_LAUNCH_HANG ? "timeout" : outcome.text,
                                     "exit", ending->code, "seconds", ending->seconds));
    if (result->outcome != FB_LAUNCH_OK)
        describe_failure(result, &pending->words, ending->code);
    else
        unlink(pending->host_file);
}

fb_status fb_execute(fb_runner *runner, const fb_launch_order *orders, size_t count,
                     fb_error *error)
{
    pending_launch pending[FB_MOST_SIDES] = {0};
    fb_process processes[FB_MOST_SIDES] = {0};
    fb_ending endings[FB_MOST_SIDES];
    fb_status status = FB_OK;
    for (size_t i = 0; !status && i < count; i++) {
        orders[i].result->layout.shares_cores = count > 1;
        status = prepare(runner, orders[i], &pending[i], error);
        processes[i] = pending[i].process;
    }
    if (!status)
        fb_run_processes(processes, count, endings);
    for (size_t i = 0; i < count; i++) {
        if (!status)
            conclude(runner, orders[i].cell, &pending[i], &endings[i], orders[i].result);
        pending_launch_free(&pending[i]);
    }
    return status;
}
