#include "results/read/reader.h"

#include "base/hosts.h"
#include "base/map.h"
#include "records/record.h"
#include "results/logs/line_prefix.h"
#include "results/logs/log_file.h"
#include "results/logs/nccl_tests_json.h"
#include "results/points/side_metrics.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

typedef struct file_reader {
    const fb_sink *sink;
    fb_lines *lines;
    fb_map runs; /* this file's ids, to the sink's numbers */

    fb_source *source;
    const fb_metric *only; /* the metric that the user asked for, or NULL */
    size_t cut_line;       /* one that stops in mid-record, until the next line shows why */
    int64_t records;       /* since the last `launch` record */
    bool in_records;
    bool in_run;     /* the latest run has not ended */
    json_t *ends;    /* the names in each run's `ends` record */
    json_t *started; /* the runner's record of a launch that has not ended */
} file_reader;

static size_t find_run(const file_reader *reader, const char *id)
{
    const fb_entry *run = fb_map_find(&reader->runs, id);
    return run ? run->number : FB_NO_RUN;
}

static void pass_point(void *state, size_t run, const fb_parsed_point *point)
{
    file_reader *reader = state;
    fb_parsed_point side;
    if (reader->only && strcmp(point->strings[FB_METRIC], reader->only->name) != 0) {
        if (!fb_side_point(point, reader->only, &side))
            return;
        point = &side;
    }
    reader->sink->point(reader->sink->state, run, point);
    reader->source->has_metric = true;
}

static size_t take_log_run(void *state, json_t *record)
{
    file_reader *reader = state;
    reader->source->found++;
    return reader->sink->run(reader->sink->state, record, reader->lines->path);
}

static void take_log_end(void *state, size_t run, json_t *record)
{
    const fb_sink *sink = ((file_reader *)state)->sink;
    sink->other(sink->state, run, record);
}

static fb_status check_point(size_t run, const fb_parsed_point *point, double mean, fb_error *error)
{
    double size = point->numbers[FB_SIZE];
    if (run == FB_NO_RUN)
        return fb_fail(error, FB_USAGE,
                       "a point of run '%s', whose run record is not above it; the top of the file "
                       "may be missing",
                       point->strings[FB_RUN]);
    if (!point->has_size || size < 0 || size > 0x1p60 || size > floor(size))
        return fb_fail(error, FB_USAGE, "a point needs a 'size' in whole bytes, or null");
    if (!*point->strings[FB_METRIC] || !*point->strings[FB_UNIT] ||
        (!(mean >= 0) && point->validated))
        return fb_fail(
            error, FB_USAGE,
            "a point needs 'metric', 'unit' and a 'mean' that is a number and not negative");
    return FB_OK;
}

static fb_status take_point(file_reader *reader, const fb_parsed_point *point, fb_error *error)
{
    size_t run = find_run(reader, point->strings[FB_RUN]);
    FB_TRY(check_point(run, point, point->numbers[FB_MEAN], error));
    pass_point(reader, run, point);
    return FB_OK;
}

static fb_status take_round(file_reader *reader, fb_parsed_round *round, json_t *record,
                            fb_error *error)
{
    const char *id = fb_json_get(record, "run");
    size_t run = find_run(reader, id);
    FB_TRY(fb_place_round(round, record, json_object_get(reader->ends, id), error));
    FB_TRY(check_point(run, &round->like, 0, error));
    if (reader->only && strcmp(round->like.strings[FB_METRIC], reader->only->name) != 0)
        return FB_OK;
    reader->source->has_metric = true;
    reader->sink->round(reader->sink->state, run, round);
    return FB_OK;
}

static fb_status take_ends(file_reader *reader, const json_t *record, const char *id,
                           fb_error *error)
{
    json_t *names = json_object_get(record, "names");
    bool sound = json_array_size(names) <= FB_MAX_HOSTS && !json_object_get(reader->ends, id);
    for (size_t i = 0; i < json_array_size(names); i++)
        sound &= json_string_length(json_array_get(names, i)) > 0;
    if (!sound)
        return fb_fail(error, FB_USAGE,
                       "a run has one 'ends' record, with at most %d names, and none empty",
                       FB_MAX_HOSTS);
    json_object_set(reader->ends, id, names);
    return FB_OK;
}

/* The runner turns a launch's output into a result file once the launch has ended. So this one was
 * stopped with its runner, or is still going. */
static void end_started_launch(file_reader *reader)
{
    if (!reader->started || !reader->runs.count)
        return;
    const fb_entry *last = reader->runs.entries[reader->runs.count - 1];
    fb_json_put(reader->started, "type", "stopped");
    reader->sink->other(reader->sink->state, last->number, reader->started);
}

static fb_status take_run(file_reader *reader, json_t *record, const char *id, fb_error *error)
{
    double format = fb_json_get_real(record, "format");
    if (format > FB_RECORD_FORMAT)
        return fb_fail(
            error, FB_USAGE,
            "this is format %g, from a newer fabricbench; this one reads format %d, so update it",
            format, FB_RECORD_FORMAT);
    if (format != FB_RECORD_FORMAT || !*id || !*fb_json_get(record, "benchmark"))
        return fb_fail(error, FB_USAGE, "a run record needs 'format': %d, 'run' and 'benchmark'",
                       FB_RECORD_FORMAT);
    fb_map_at(&reader->runs, id)->number =
        reader->sink->run(reader->sink->state, record, reader->lines->path);
    reader->source->found++;
    reader->in_run = true;
    return FB_OK;
}

static void pass_unread(const file_reader *reader, size_t line, const char *what, bool imported)
{
    FB_AUTO_FREE char *detail =
        fb_format("%s%s%.0zu: %s", reader->lines->path, line ? ":" : "", line, what);
    json_auto_t *record = json_pack("{ss,so,sb}", "type", "unread", "detail",
                                    fb_json_string(detail), "imported", imported);
    reader->sink->other(reader->sink->state, FB_NO_RUN, record);
}

static void check_count(file_reader *reader, const json_t *launch)
{
    if (fb_json_get_count(launch, "records") >= reader->records) {
        fb_warn("%s:%zu: lines of this launch are missing above it", reader->lines->path,
                reader->lines->number);
        pass_unread(reader, reader->lines->number, "lines of this launch are missing", false);
    }
    reader->records = 0;
    reader->source->found++;
}

static fb_status take_record(file_reader *reader, json_t *record, fb_error *error)
{
    fb_parsed_point point;
    fb_parsed_point_from_json(&point, record);
    const char *type = point.strings[FB_TYPE], *id = point.strings[FB_RUN];
    if (!strcmp(type, "run"))
        return take_run(reader, record, id, error);
    if (!strcmp(type, "point"))
        return take_point(reader, &point, error);
    if (!strcmp(type, "ends"))
        FB_TRY(take_ends(reader, record, id, error));
    if (!strcmp(type, "started") && !reader->started) {
        reader->started = json_incref(record);
        return FB_OK;
    }
    if (!strcmp(type, "end") &&
        (find_run(reader, id) == FB_NO_RUN || !*fb_json_get(record, "status")))
        return fb_fail(error, FB_USAGE,
                       "an end record needs a 'status' and a 'run' that is above it");
    reader->in_run &= strcmp(type, "end") != 0;
    if (!strcmp(type, "launch"))
        check_count(reader, record);
    reader->sink->other(reader->sink->state, find_run(reader, id), record);
    return FB_OK;
}

static void skip_cut_line(file_reader *reader)
{
    if (reader->cut_line)
        fb_warn("%s:%zu: the line is cut short, as when a job is killed; it is left out",
                reader->lines->path, reader->cut_line);
    if (reader->cut_line && !reader->in_run && !reader->started)
        pass_unread(reader, reader->cut_line, "a record is cut short", false);
    reader->cut_line = 0;
}

static fb_status take_json(file_reader *reader, char *line, fb_error *error)
{
    fb_parsed_point point;
    json_error_t problem;
    reader->records++;
    if (!reader->cut_line && fb_parsed_point_from_line(&point, line))
        return take_point(reader, &point, error);
    FB_AUTO(fb_parsed_round) round = {0};
    fb_take_round_arrays(&round, line);
    json_auto_t *record = json_loads(line, 0, &problem);
    /* A later job that appended to the file starts with its run record. */
    if (reader->cut_line && strcmp(fb_json_get(record, "type"), "run") != 0) {
        reader->lines->number = reader->cut_line;
        return fb_fail(error, FB_USAGE, "the record is damaged; mend or delete this line");
    }
    skip_cut_line(reader);
    if (!strcmp(fb_json_get(record, "type"), "round"))
        return take_round(reader, &round, record, error);
    if (record)
        return take_record(reader, record, error);
    if (reader->lines->terminated && fb_ends_with(line, "}") &&
        (size_t)problem.position < strlen(line))
        return fb_fail(error, FB_USAGE,
                       "the record is damaged at column %d (%s); mend or delete this line",
                       problem.column, problem.text);
    reader->cut_line = reader->lines->number;
    return FB_OK;
}

/* In a JSON array, or spread over many lines. */
static bool is_reformatted_run(const char *line)
{
    return (*line == '[' || *line == '"') &&
           (strstr(line, "\"type\": \"run\"") || strstr(line, "\"type\":\"run\""));
}

fb_status fb_read_file(const char *path, const fb_sink *sink, fb_source *source, fb_error *error)
{
    fb_lines lines;
    FB_TRY(fb_lines_open(&lines, path, error));
    const char *metric = fb_json_get(source->facts, "metric");
    file_reader reader = {.sink = sink,
                          .lines = &lines,
                          .source = source,
                          .ends = json_object(),
                          .only = *metric ? fb_find_result_metric(NULL, metric, NULL) : NULL};
    json_auto_t *facts = json_copy(source->facts);
    fb_log_file logs = {.output = {.reader = &reader,
                                   .take_run = take_log_run,
                                   .take_point = pass_point,
                                   .take_end = take_log_end},
                        .first = {.lines = &lines, .given = facts, .output = &logs.output}};
    bool only_records = fb_ends_with(path, ".jsonl");
    bool has_text = false;
    FB_AUTO(fb_line_prefix) prefix = {0};
    FB_AUTO(fb_nccl_json) nccl = {0};
    fb_status status = FB_OK;
    for (char *line; !status && (line = fb_lines_next(&lines));) {
        line = fb_without_prefix(&prefix, line);
        has_text |= *line != 0;
        FB_AUTO(fb_strings) table = {0};
        if (!only_records && fb_nccl_json_take_line(&nccl, line, &table)) {
            for (size_t i = 0; !status && i < table.count; i++)
                status = fb_log_file_take_line(&logs, "", fb_tidy_line(table.items[i]), error);
        } else if (*line == '{' &&
                   (only_records || reader.in_records || strstr(line, "\"type\""))) {
            reader.in_records = true;
            status = take_json(&reader, line, error);
        } else if (is_reformatted_run(line)) {
            status = fb_fail(error, FB_USAGE,
                             "results need one record on each line; convert them with jq -c "
                             "'arrays[], objects'");
        } else if (only_records && reader.in_records && *line && !strchr("#[", *line)) {
            status =
                fb_fail(error, FB_USAGE, "this is not a JSON record; mend or delete this line");
        } else {
            status = fb_log_file_take_line(&logs, prefix.task, line, error);
        }
    }
    if (!status)
        skip_cut_line(&reader);
    if (fb_nccl_json_is_unread(&nccl)) {
        fb_warn(
            "%s: nccl-tests' JSON is damaged or cut short, as when its job fails; it is left out",
            path);
        pass_unread(&reader, 0, "nccl-tests' JSON is damaged or cut short", true);
    }
    fb_log_file_close(&logs);
    end_started_launch(&reader);
    if (logs.output.loss.what)
        pass_unread(&reader, logs.output.loss.line, logs.output.loss.what, true);
    else if (logs.output.stray_failure && logs.output.runs)
        pass_unread(&reader, logs.output.stray_failure, "a launch failed outside any table", true);
    bool is_blank = only_records && !reader.in_records && !logs.output.runs;
    if (is_blank && !has_text) {
        fb_warn("%s is empty, as when a job dies before its first record", path);
        pass_unread(&reader, 0, "the file is empty", false);
    }
    if (logs.output.runs || reader.in_records)
        sink->file(sink->state, path);
    json_decref(reader.started);
    json_decref(reader.ends);
    fb_map_free(&reader.runs);

    source->foreign = logs.output.foreign ? logs.output.foreign : source->foreign;
    FB_TRY(fb_lines_close(&lines, status, error));
    if (is_blank && has_text)
        return fb_fail(error, FB_USAGE,
                       "%s holds no results, though it is named as a file of them; restore it, or "
                       "move it out of the results",
                       path);
    return FB_OK;
}

fb_status fb_find_any_result(const char *path, bool *found, fb_error *error)
{
    fb_lines lines;
    FB_AUTO(fb_line_prefix) prefix = {0};
    *found = false;
    FB_TRY(fb_lines_open(&lines, path, error));
    for (char *line; !*found && (line = fb_lines_next(&lines));) {
        line = fb_without_prefix(&prefix, line);
        *found = (*line == '{' && strstr(line, "\"type\"")) || strstr(line, "\"nccl_version\"") ||
                 fb_begins_log_table(NULL, line);
    }
    return fb_lines_close(&lines, FB_OK, error);
}

fb_status fb_refuse_results(const char *path, fb_error *error)
{
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return FB_OK;
    bool has_results = fb_ends_with(path, ".jsonl");
    if (!has_results && strcmp(path, "-") != 0)
        fb_find_any_result(path, &has_results, error);
    if (has_results)
        return fb_fail(error, FB_USAGE,
                       "%s holds results, so it is not overwritten; name another file to write to",
                       path);
    return FB_OK;
}
