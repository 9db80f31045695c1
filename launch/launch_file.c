#include "launch/launch_file.h"

#include "base/lines.h"
#include "records/record.h"
#include "results/model/outcome.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The record in a line of standard output, after any rank prefix; NULL if there is none. */
static const char *record_in(const char *line)
{
    return strstr(line, "{\"type\":");
}

void fb_log_other_output(const char *output, int log)
{
    fb_lines lines;
    fb_error ignored;
    if (fb_lines_open(&lines, output, &ignored))
        return;
    for (const char *line; (line = fb_lines_next(&lines));)
        if (!record_in(line))
            dprintf(log, "%s\n", line);
    fb_lines_close(&lines, FB_OK, &ignored);
}

json_t *fb_first_record(const char *path, const char *type)
{
    fb_lines lines;
    fb_error ignored;
    json_t *record = NULL;
    if (fb_lines_open(&lines, path, &ignored))
        return NULL;
    for (const char *line; !record && (line = fb_lines_next(&lines));)
        record = fb_json_next_record(&line, type);
    fb_lines_close(&lines, FB_OK, &ignored);
    return record;
}

json_t *fb_closing_record(const char *path, const char *type)
{
    enum { TAIL = 1 << 20 };
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    FB_AUTO_FREE char *tail = fb_alloc(TAIL + 1, 1);
    fseek(file, -TAIL, SEEK_END);
    tail[fread(tail, 1, TAIL, file)] = '\0';
    fclose(file);
    return fb_json_next_record(&(const char *){tail}, type);
}

fb_status fb_read_launch_record(const char *path, json_t **record, fb_error *error)
{
    FB_AUTO(fb_text) last = {0};
    fb_lines lines;
    int64_t count = 0;
    bool starts_with_run = false;
    FB_TRY(fb_lines_open(&lines, path, error));
    for (const char *line; (line = fb_lines_next(&lines));) {
        if (!strchr(line, '{'))
            continue;
        if (!count++) {
            json_auto_t *first = json_loads(line, 0, NULL);
            starts_with_run = !strcmp(fb_json_get(first, "type"), "run");
        }
        last.length = 0;
        fb_text_add_bytes(&last, line, strlen(line));
    }
    FB_TRY(fb_lines_close(&lines, FB_OK, error));
    json_auto_t *launch = json_loads(fb_text_get(&last), 0, NULL);
    /* Release 0.1.0 did not count the records. */
    bool whole = json_object_get(launch, "records")
                     ? fb_json_get_count(launch, "records") == count - 1
                     : starts_with_run || !*fb_json_get(launch, "run");
    whole &= fb_outcome_named(fb_json_get(launch, "outcome")) != FB_NO_OUTCOME;
    *record = whole ? json_incref(launch) : NULL;
    return FB_OK;
}

static void put_record(FILE *out, const json_t *record)
{
    FB_AUTO_FREE char *line = fb_json_line(record);
    fputs(line, out);
}

/* For a launch that died before it could say what it was. */
static void put_stand_in(FILE *out, const fb_cell *cell, const fb_rank_layout *layout,
                         json_t *record)
{
    json_t *labels = json_object();
    for (size_t i = 0; i < cell->labels.count; i++)
        fb_json_put_pair(labels, cell->labels.items[i]);
    json_auto_t *run = json_pack(
        "{ss,si,ss,ss,ss,si,so,s{},s{ss?,s[]},s{ss*},sb}", "type", "run", "format",
        FB_RECORD_FORMAT, "run", "failed", "benchmark", fb_cell_benchmark_name(cell), "api",
        cell->api ? cell->api : "mpi", "ranks", layout->counts ? layout->ranks : 0, "labels",
        labels, "stack", "transport", "requested", cell->transport, "used", "params", "device",
        json_string_value(json_object_get(cell->axes, "device")), "stand_in", true);
    json_auto_t *end = fb_record_new("end", "failed");
    fb_json_put(end, "status", fb_json_get(record, "status"));
    fb_json_put(record, "run", "failed");
    put_record(out, run);
    put_record(out, end);
    fb_json_put_count(record, "records", fb_json_get_count(record, "records") + 2);
}

/* Copies the lines that are whole records, and puts their number and the last run's id in `launch`.
 * Launchers print among them. `written` gets the benchmark's own count, if that came. */
static fb_status copy_records(const char *output, FILE *out, json_t *launch, int64_t *written,
                              fb_error *error)
{
    fb_lines lines;
    int64_t count = 0;
    FB_TRY(fb_lines_open(&lines, output, error));
    for (const char *line; (line = fb_lines_next(&lines));) {
        json_auto_t *record = record_in(line) ? json_loads(record_in(line), 0, NULL) : NULL;
        if (!strcmp(fb_json_get(record, "type"), "count"))
            *written = fb_json_get_count(record, "records");
        if (!record || fb_list_has("started,count", fb_json_get(record, "type")))
            continue;
        fprintf(out, "%s\n", record_in(line));
        count++;
        if (!strcmp(fb_json_get(record, "type"), "run"))
            fb_json_put(launch, "run", fb_json_get(record, "run"));
    }
    fb_json_put_count(launch, "records", count);
    return fb_lines_close(&lines, FB_OK, error);
}

static fb_status require_all_records(const fb_cell *cell, const json_t *launch, int64_t written,
                                     fb_error *error)
{
    if (!fb_build_counts_records(cell->build) || fb_json_get_count(launch, "exit") ||
        fb_json_get_count(launch, "records") == written)
        return FB_OK;
    struct stat log = {0};
    stat(fb_json_get(launch, "log"), &log);
    if (written < 0 && !fb_json_get_count(launch, "records") && log.st_size)
        return FB_OK; /* it never began, and its log says why */
    return fb_fail(error, FB_ERROR,
                   "%s: not all of its records reached the folder, so the launch is not kept; free "
                   "some space, or use a launcher that passes standard output on, and run the same "
                   "command again",
                   cell->name);
}

fb_status fb_write_launch_file(const char *path, const char *output, const fb_cell *cell,
                               const fb_rank_layout *layout, json_t *record, fb_error *error)
{
    FB_AUTO_FREE char *draft = fb_format("%s.part", path);
    FILE *out = fopen(draft, "we");
    bool written = false;
    if (out) {
        int64_t counted = -1;
        fb_status status = copy_records(output, out, record, &counted, error);
        if (!status)
            status = require_all_records(cell, record, counted, error);
        if ((cell->benchmark || cell->is_timed_command) && !json_object_get(record, "run"))
            put_stand_in(out, cell, layout, record);
        put_record(out, record);
        written = !ferror(out);
        written &= fclose(out) == 0;
        if (status || !written)
            unlink(draft);
        FB_TRY(status);
    }
    if (!written || rename(draft, path) != 0)
        return fb_fail(error, FB_ERROR,
                       "cannot write %s: %s; free some space and run the same command again", path,
                       strerror(errno));
    unlink(output);
    return FB_OK;
}
