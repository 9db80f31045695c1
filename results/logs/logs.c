#include "results/logs/logs.h"

#include "records/record.h"
#include "results/logs/log_facts.h"
#include "results/logs/log_marks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LOG_FORMAT(name) extern const fb_log_format fb_##name##_log;
#include "results/logs/log_formats.def"
#undef LOG_FORMAT

static const fb_log_format *const formats[] = {
#define LOG_FORMAT(name) &fb_##name##_log,
#include "results/logs/log_formats.def"
};

#define NOT_UNDERSTOOD "a row of figures was not understood"
enum { MOST_GPUS = 256, LONGEST_COMMAND = 1 << 16 };

static void warn_at(fb_log *log, size_t line, const char *text)
{
    if (log->output->warnings++ < FB_MOST_LOG_WARNINGS)
        fb_warn("%s:%zu: %s", log->lines->path, line, text);
}

void fb_log_warn(fb_log *log, const char *format, ...)
{
    FB_FORMATTED(text, format);
    warn_at(log, log->lines->number, text);
}

void fb_log_lose(fb_log *log, const char *what)
{
    if (log->output->loss.what)
        return;
    log->output->loss.what = what;
    log->output->loss.line = log->unread ? log->unread_line : log->lines->number;
}

void fb_log_unread(fb_log *log)
{
    /* After other text, numbers may be another program's, unless the table then goes on. */
    if (log->format && log->follows_table)
        fb_log_lose(log, NOT_UNDERSTOOD);
    if (!log->unread++)
        log->unread_line = log->lines->number;
    log->understood = true;
}

static void report_unread(fb_log *log)
{
    if (!log->unread)
        return;
    FB_AUTO_FREE char *text =
        log->unread == 1
            ? fb_copy("this row of figures was not understood; it is left out")
            : fb_format("%zu rows of figures from here on were not understood; they are left out",
                        log->unread);
    warn_at(log, log->unread_line, text);
    log->unread = 0;
}

bool fb_log_row_is_cut(fb_log *log)
{
    if (log->lines->terminated)
        return false;
    fb_log_warn(log, "the last row has no line ending, so it may be cut short; it is left out");
    fb_log_lose(log, "the last row has no line ending");
    log->understood = true;
    return true;
}

bool fb_log_failed_early(const fb_log *log)
{
    return log->failure && !log->table_has_runs;
}

static void end_table(fb_log *log)
{
    if (log->format && log->format->end_table)
        log->format->end_table(log->state, log);
    if (log->format && fb_log_failed_early(log))
        fb_log_begin_run(log, *fb_log_fact(log, "benchmark") ? NULL : FB_UNNAMED, 0, json_object());

    fb_log_end_runs(log, "ok");
    if (log->format && log->unread && !log->table_has_runs)
        fb_log_lose(log, NOT_UNDERSTOOD);
    report_unread(log);
    free(log->state);
    json_decref(log->about);
    json_decref(log->command);
    json_decref(log->settings);
    json_decref(log->failed_hosts);
    log->state = log->about = log->command = log->settings = log->failed_hosts = NULL;
    log->format = NULL;
    log->failure = NULL;
    log->in_foreign = log->table_has_runs = log->holds_rows = false;
}

static void begin_table(fb_log *log, const fb_log_format *format)
{
    end_table(log);
    log->follows_open_table = log->left_open;
    log->left_open = false;
    log->format = format;
    log->state = fb_alloc(1, format->state_size);
    log->about = json_object();
    /* A launcher may have started a script of the user's, which then ran the tool. */
    const char *tool = fb_json_get(log->next_command, "tool");
    if (!*tool || !strcmp(tool, format->tool))
        log->command = json_incref(log->next_command);
    log->settings = log->command || log->follows_listing
                        ? json_copy(json_object_get(log->command, "settings"))
                        : fb_take_settings(&log->output->environment);
    json_decref(log->next_command);
    log->next_command = NULL;
    log->command_line = log->complaint = 0;
}

/* False unless the next command names a tool. */
static bool begin_commanded_table(fb_log *log)
{
    for (size_t i = 0; !log->format && i < FB_COUNT(formats); i++)
        if (!strcmp(fb_json_get(log->next_command, "tool"), formats[i]->tool))
            begin_table(log, formats[i]);
    return log->format != NULL;
}

/* A launch that printed an error and then no table has failed, whatever the error was. */
static void end_launch(fb_log *log)
{
    size_t complaint = log->complaint;
    if (complaint && begin_commanded_table(log)) {
        warn_at(log, complaint, "a launch failed here before its first row, with status 'error'");
        log->failure = "error";
        if (*log->complaint_host)
            log->failed_hosts = json_pack("[o]", fb_json_string(log->complaint_host));
    }
    log->complaint = 0;
    end_table(log);
}

bool fb_begins_log_table(const fb_log *log, char *line)
{
    fb_lower_case(line);
    for (size_t i = 0; i < FB_COUNT(formats); i++)
        if (formats[i]->begins_table(log && formats[i] == log->format ? log->state : NULL, line))
            return true;
    return false;
}

static void take_command(fb_log *log)
{
    bool goes_on = fb_ends_with(log->original, "\\") && log->continued.length < LONGEST_COMMAND;
    fb_text_add(&log->continued, "%.*s ", (int)log->copy.length - goes_on, log->original);
    if (goes_on)
        return;
    json_t *command = fb_command_facts(log->continued.data);
    log->continued.length = 0;
    if (!command)
        return;
    end_launch(log);
    json_t *settings = fb_take_settings(&log->output->environment);
    json_object_update(settings, json_object_get(command, "settings"));
    json_object_set_new(command, "settings", settings);
    /* Where a script is listed above its output, no table can be tied to one of its lines. */
    log->follows_listing = json_object_get(log->next_command, "tool") &&
                           json_object_get(command, "tool") &&
                           !fb_keep_common_facts(command, log->next_command);
    json_decref(log->next_command);
    log->next_command = command;
    log->command_line =
        json_object_get(command, "tool") && !log->is_script ? log->lines->number : 0;
}

/* A launch that fails before its first row is a failed run all the same. */
static void take_failure(fb_log *log, const char *failure)
{
    begin_commanded_table(log);
    log->failure = failure;
    if (log->open_runs || log->holds_rows) {
        fb_log_warn(log, "the job failed here, so the table above has status '%s'", failure);
    } else if (log->format && !log->table_has_runs) {
        fb_log_warn(log, "a launch failed here before its first row, with status '%s'", failure);
    } else {
        fb_log_warn(log, "something failed here, outside any table");
        log->output->stray_failure = log->lines->number;
    }
}

static json_t *member(json_t *object, const char *name, json_t *(*make)(void))
{
    if (!json_object_get(object, name))
        json_object_set_new(object, name, make());
    return json_object_get(object, name);
}

static void add_once(json_t *names, const char *text)
{
    json_auto_t *name = fb_json_string(text);
    size_t at = json_array_size(names);
    while (at && !json_equal(json_array_get(names, at - 1), name))
        at--;
    if (!at)
        json_array_append(names, name);
}

static void note_failed_host(fb_log *log)
{
    char host[128];
    if (!log->format || log->table_has_runs || !fb_failed_host(log->original, host))
        return;
    log->failed_hosts = log->failed_hosts ? log->failed_hosts : json_array();
    add_once(log->failed_hosts, host);
}

static void take_other_text(fb_log *log, const char *line)
{
    const char *foreign = fb_foreign_format(line), *failure;
    if (foreign) {
        end_table(log);
        if (foreign != log->output->foreign)
            fb_log_warn(log, "this is output of %s, which is not read", foreign);
        log->output->foreign = foreign;
        log->in_foreign = true;
    } else if (fb_looks_like_row(line, log->format != NULL)) {
        if (!log->in_foreign)
            fb_log_unread(log);
    } else if (!log->continued.length && (failure = fb_failure_shown(line))) {
        if (!log->failure)
            take_failure(log, failure);
        note_failed_host(log);
    } else {
        /* What follows the shell's next trace is another command's. */
        log->command_line = *line == '+' ? 0 : log->command_line;
        if (log->command_line && !log->complaint && fb_may_stop_a_launch(line)) {
            log->complaint = log->lines->number;
            if (!fb_failed_host(log->original, log->complaint_host))
                *log->complaint_host = '\0';
        }
        if (!log->continued.length)
            fb_note_environment(&log->output->environment, log->original);
        if (log->continued.length || fb_may_be_command(line))
            take_command(log);
    }
}

fb_status fb_log_take_line(fb_log *log, char *line, fb_error *error)
{
    log->copy.length = 0;
    fb_text_add_bytes(&log->copy, line, strlen(line));
    log->original = fb_text_get(&log->copy);
    log->follows_table = log->understood && (log->follows_table || !log->unread);
    log->understood = false;
    log->is_script =
        log->lines->number == 1 ? fb_starts_with(line, "#!") : log->is_script && !log->format;
    fb_lower_case(line);
    if (fb_starts_with(line, "# fabricbench ") && strstr(line, " over "))
        log->simulated = log->on_sockets = false;
    log->simulated |= fb_starts_with(line, "# simulated: taken on");
    log->on_sockets |= fb_starts_with(line, "# transport: ") && strstr(line, "nccl:socket");
    const char *facts = fb_facts_in_line(line);
    if (facts) {
        end_launch(log);
        if (strstr(facts, "metric="))
            return fb_fail(error, FB_USAGE,
                           "a metric is chosen after the path, as in %s@metric=overlap",
                           log->lines->path);
        /* Whoever writes these says what the next tables are. */
        log->follows_listing = false;
        return fb_parse_facts(log->original + (facts - line), log->given, error);
    }
    for (size_t i = 0; i < FB_COUNT(formats); i++) {
        if (formats[i]->begins_table(formats[i] == log->format ? log->state : NULL, line)) {
            begin_table(log, formats[i]);
            log->understood = true;
            break;
        }
    }
    if (log->format)
        log->format->take_line(log->state, log, line);
    if (!log->understood && *line)
        take_other_text(log, line);
    return FB_OK;
}

void fb_log_close(fb_log *log)
{
    /* Its output may have gone to another file, which a trace does not show. */
    if (log->command_line && !log->complaint)
        warn_at(log, log->command_line,
                "no table follows this command; if its output is in no other file, the launch hung "
                "or was lost");
    end_launch(log);
    free(log->runs);
    json_decref(log->next_command);
    fb_text_free(&log->copy);
    fb_text_free(&log->continued);
}

static const json_t *fact(const fb_log *log, const char *name)
{
    const json_t *given = json_object_get(log->given, name);
    return given ? given : json_object_get(log->command, name);
}

const char *fb_log_fact(const fb_log *log, const char *name)
{
    const char *text = json_string_value(fact(log, name));
    return text ? text : "";
}

double fb_log_fact_count(const fb_log *log, const char *name)
{
    return json_number_value(fact(log, name));
}

void fb_log_add_host(fb_log *log, const char *host)
{
    add_once(member(log->about, "hosts", json_array), host);
}

void fb_log_add_gpu(fb_log *log, const char *host, int ordinal, const char *model)
{
    json_t *gpus = member(log->about, "gpus", json_array);
    if (*host)
        fb_log_add_host(log, host);
    if (json_array_size(gpus) == MOST_GPUS)
        return;
    json_t *gpu = json_object();
    fb_json_put(gpu, "host", host);
    fb_json_put_count(gpu, "ordinal", ordinal);
    fb_json_put(gpu, "name", model);
    json_array_append_new(gpus, gpu);
    if (json_array_size(gpus) == 1) {
        FB_AUTO_FREE char *label = fb_copy(model);
        fb_lower_case(label);
        fb_log_add_label(log, "gpu_model", label);
    }
}

void fb_log_add_label(fb_log *log, const char *name, const char *value)
{
    fb_json_put(member(log->about, "labels", json_object), name, value);
}

void fb_log_add_setting(fb_log *log, const char *name, const char *value)
{
    log->settings = log->settings ? log->settings : json_object();
    fb_json_put(log->settings, name, value);
}

static json_t *new_record(const char *type, size_t id)
{
    char name[32];
    snprintf(name, sizeof name, "log-%zu", id);
    return fb_record_new(type, name);
}

/* The log's own word stands, but not in silence. */
static void check_given(fb_log *log, const char *benchmark, int ranks)
{
    const char *name = fb_json_get(log->given, "benchmark");
    int64_t count = fb_json_get_count(log->given, "ranks");
    if (benchmark && *name && strcmp(name, benchmark) != 0)
        fb_log_warn(log, "the log says %s, so benchmark=%s is not used here", benchmark, name);
    if (ranks && count && count != ranks)
        fb_log_warn(log, "%s has %d ranks, so ranks=%d is not used here",
                    benchmark ? benchmark : "the table", ranks, (int)count);
}

static void add_placement(fb_log *log, json_t *run, json_t *params)
{
    const json_t *given = json_object_get(log->given, "hosts"),
                 *own = json_object_get(log->command, "hosts");
    if (given && own && !json_equal(given, own) && !log->open_runs)
        fb_log_warn(log, "the command line names other hosts, so hosts= is not used here");
    if (!json_object_get(run, "hosts") && (own || given))
        json_object_set_new(run, "hosts", json_deep_copy(own ? own : given));
    int64_t nodes = (int64_t)json_array_size(json_object_get(run, "hosts")),
            ranks = fb_json_get_count(run, "ranks");
    nodes = nodes ? nodes : (int64_t)fb_log_fact_count(log, "nodes");
    /* A table on fewer ranks than the job's may have used any of its nodes. */
    if (ranks && (nodes > ranks || (nodes > 1 && log->command && !json_object_get(run, "gpus") &&
                                    fb_json_get_count(log->command, "ranks") > ranks)))
        json_object_del(run, "hosts");
    else if (nodes)
        fb_json_put_count(params, "nodes", nodes);
    /* These need not be all, so they give no count. */
    if (!json_object_get(run, "hosts"))
        json_object_set(run, "hosts", log->failed_hosts);
    fb_json_put(params, "memory", fb_json_get(log->given, "memory"));
    fb_json_put(run, "time", fb_json_get(log->given, "time"));
}

/* The settings that choose a route are labels, which makes them the sides of a comparison. */
static void add_setup(const fb_log *log, json_t *run)
{
    json_t *labels = json_object(), *value;
    const char *name;
    json_object_foreach (log->settings, name, value)
        if (fb_list_has("UCX_TLS,UCX_NET_DEVICES,NCCL_IB_HCA,NCCL_ALGO,NCCL_PROTO", name))
            json_object_set(labels, name, value);
        else
            json_object_set(member(run, "settings", json_object), name, value);
    fb_json_put(labels, "network", log->on_sockets ? "socket" : NULL);
    fb_json_put_flag(run, "simulated", log->simulated);
    json_object_update(labels, json_object_get(log->about, "labels"));
    json_object_update(labels, json_object_get(log->given, "labels"));
    json_object_set_new(run, "labels", labels);
    json_object_set(run, "command", json_object_get(log->command, "command"));
    fb_json_put_flag(run, "unsure", log->follows_listing && !log->command);
}

void fb_log_begin_run(fb_log *log, const char *benchmark, int ranks, json_t *params)
{
    if (!log->open_runs)
        check_given(log, benchmark, ranks);
    benchmark = benchmark ? benchmark : fb_json_get(log->given, "benchmark");
    if (!*benchmark && !log->open_runs)
        fb_log_warn(log,
                    "this table of %s does not name its benchmark, so it is called '" FB_UNNAMED
                    "'; name it, as in %s@benchmark=%s",
                    log->format->tool, log->lines->path,
                    strcmp(log->format->api, "nccl") ? "bw" : "allreduce");
    size_t id = ++log->output->runs;
    json_auto_t *run = new_record("run", id);
    fb_json_put_count(run, "format", FB_RECORD_FORMAT);
    fb_json_put(run, "benchmark", *benchmark ? benchmark : FB_UNNAMED);
    fb_json_put(run, "api", log->format->api);
    fb_json_put_count(run, "ranks", ranks ? ranks : (int)fb_log_fact_count(log, "ranks"));
    if (!log->output->unknown_stack)
        log->output->unknown_stack =
            json_pack("{s{},s{sn,s[s]}}", "stack", "transport", "requested", "used", "unknown");
    json_object_update(run, log->output->unknown_stack);
    json_object_set_new(run, "params", params);
    fb_json_put(run, "imported", log->format->tool);
    json_object_update(run, log->about);
    add_setup(log, run);
    add_placement(log, run, params);
    log->table_has_runs = true;
    FB_PUSH(log->runs, log->open_runs,
            (fb_log_run){id, log->output->take_run(log->output->reader, run)});
}

fb_parsed_point *fb_log_new_point(fb_log *log, double size, const fb_metric *metric, double mean)
{
    fb_parsed_point *point = &log->point;
    fb_parsed_point_clear(point);
    point->has_size = true;
    point->numbers[FB_SIZE] = size < 0 ? NAN : floor(fmin(size, 0x1p60));
    point->numbers[FB_MEAN] = mean;
    FB_SET_TEXT(point->strings[FB_METRIC], metric->name);
    FB_SET_TEXT(point->strings[FB_UNIT], metric->unit);
    return point;
}

void fb_log_add_point(fb_log *log, int run)
{
    log->understood = true;
    if (log->unread)
        fb_log_lose(log, NOT_UNDERSTOOD);
    if (run < log->open_runs)
        log->output->take_point(log->output->reader, log->runs[run].number, &log->point);
}

void fb_log_end_runs(fb_log *log, const char *status)
{
    if (!log->open_runs)
        return;
    status = log->failure ? log->failure : status;
    if (!status)
        fb_log_warn(log, "the table of %s above stops before its last line, so it is incomplete",
                    log->format->tool);
    for (int run = 0; status && run < log->open_runs; run++) {
        json_auto_t *end = new_record("end", log->runs[run].id);
        fb_json_put(end, "status", status);
        log->output->take_end(log->output->reader, log->runs[run].number, end);
    }
    log->left_open = !status;
    log->open_runs = 0;
    log->failure = NULL;
}
