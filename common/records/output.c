#include "records/output.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/safe_line.h"
#include "records/csv.h"
#include "records/header.h"
#include "records/osu_table.h"
#include "records/table.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Writes `text` and frees it. */
static fb_status print(int fd, fb_text *text, fb_error *error)
{
    bool written = fb_write_all(fd, fb_text_get(text), text->length);
    int cause = errno;
    fb_text_free(text);
    if (written || fd == STDERR_FILENO)
        return FB_OK;
    return fb_fail(error, FB_ERROR, "cannot write to standard output: %s", strerror(cause));
}

fb_status fb_output_open(fb_output *output, int stream, const char *path, fb_error *error)
{
    *output = (fb_output){.stream = stream, .file = -1, .path = path};
    return path ? fb_record_file_open(path, &output->file, error) : FB_OK;
}

fb_status fb_output_record(fb_output *output, const json_t *record, fb_error *error)
{
    output->records++;
    if (output->file >= 0)
        FB_TRY(fb_record_append(output->file, output->path, record, error));
    if (output->style.format == FB_JSON)
        return fb_record_append(output->stream, "standard output", record, error);
    return FB_OK;
}

fb_status fb_output_comment(fb_output *output, const char *line, fb_error *error)
{
    fb_text text = {0};
    fb_add_comment(&text, line, output->style.format == FB_OSU);
    return print(output->style.format == FB_TABLE ? output->stream : STDERR_FILENO, &text, error);
}

/* Cases share a header, to which a later one adds only its own warnings. */
static fb_status print_header(fb_output *output, fb_error *error)
{
    const fb_style *style = &output->style;
    FB_AUTO(fb_strings) lines = {0};
    json_auto_t *shared = json_deep_copy(output->run);
    for (size_t i = 0; i < style->case_count; i++)
        json_object_del(json_object_get(shared, "params"), style->cases[i].name);
    fb_header_lines(shared, &lines);
    if (!style->continues)
        fb_strings_free(&output->said);
    for (size_t i = 0; i < lines.count; i++) {
        bool warns = fb_starts_with(lines.items[i], "Warning");
        if (style->continues ? !warns || fb_strings_find(&output->said, lines.items[i]) >= 0
                             : !warns && style->format == FB_JSON)
            continue;
        fb_strings_add(&output->said, "%s", lines.items[i]);
        FB_TRY(fb_output_comment(output, lines.items[i], error));
    }
    return FB_OK;
}

static bool has_perf_table(const fb_style *style)
{
    return style->format == FB_OSU && style->columns.osu_layout == FB_PERF_ROWS;
}

fb_status fb_output_begin(fb_output *output, json_t *run, const fb_style *style, bool measured,
                          fb_error *error)
{
    fb_text text = {0};
    output->titled &= !strcmp(output->style.preamble, style->preamble);
    output->style = *style;
    output->run = json_incref(run);
    FB_TRY(fb_output_record(output, run, error));
    if (!measured)
        return FB_OK;
    FB_TRY(print_header(output, error));
    if (has_perf_table(style)) {
        fb_perf_heading(&text, &output->perf, &style->perf, run);
    } else if (style->format == FB_OSU && !style->continues) {
        fb_text_add(&text, "%s", output->titled ? "" : style->preamble);
        fb_osu_heading(&text, style);
        output->titled = true;
    } else if (style->format == FB_TABLE && !style->continues) {
        fb_table_heading(&text, style);
    } else if (style->format == FB_CSV && !output->runs) {
        fb_csv_heading(&text);
    }
    output->runs++;
    return print(output->stream, &text, error);
}

/* Takes over `record`. */
static fb_status write_point(fb_output *output, json_t *record, fb_text *row, fb_error *error)
{
    if (output->style.format == FB_CSV && fb_json_get_flag(record, "validated"))
        fb_csv_row(row, output->run, record);
    fb_status status = fb_output_record(output, record, error);
    json_decref(record);
    return status;
}

static void add_osu_row(fb_output *output, const fb_point *point, fb_text *row)
{
    const fb_style *style = &output->style;
    if (point->validated || style->validation)
        fb_osu_row(row, style, point, (int)fb_json_get_count(output->run, "ranks"));
    if (!point->validated)
        fb_text_add(
            row, "DATA VALIDATION ERROR: %s exited with status %d on message size %" PRId64 ".\n",
            program_invocation_short_name, FB_CORRUPT, FB_MAX(point->size, 0));
    if (style->columns.osu_layout == FB_WINDOW_MATRIX)
        FB_PUSH(output->held, output->held_count, *point);
}

/* For the formats that have no place for them in a row. */
static void warn_of_marks(fb_output *output, const fb_point *point)
{
    const fb_perf_style *perf = &output->style.perf;
    fb_error ignored;
    if (!point->unsteady && !point->disturbed)
        return;
    FB_AUTO_FREE char *line = fb_format(
        "Warning: size %" PRId64 "%s: %s", FB_MAX(point->size, 0) * FB_MAX(perf->blocks, 1),
        perf->right_half ? ", in place" : "",
        point->unsteady ? "unsteady, for it was still warming up or changing while it was timed"
                        : "disturbed, for a few stalls decide its mean");
    fb_output_comment(output, line, &ignored);
    /* Lets the launcher pass it on first: scripts merge the streams and take the last line. */
    fb_sleep(0.002);
}

fb_status fb_output_point(fb_output *output, const fb_point *point, fb_error *error)
{
    const char *run = fb_json_get(output->run, "run");
    fb_text row = {0};
    /* The file comes first, so that it holds every row that anyone has seen. */
    fb_status status = write_point(
        output, fb_point_record(run, point, point->metric, &output->style), &row, error);
    if (!status && output->style.second_metric)
        status = write_point(
            output, fb_point_record(run, point, output->style.second_metric, &output->style), &row,
            error);
    if (status) {
        fb_text_free(&row);
        return status;
    }
    if (output->style.format == FB_OSU || output->style.format == FB_CSV)
        warn_of_marks(output, point);
    if (has_perf_table(&output->style))
        fb_perf_row(&row, &output->perf, &output->style.perf, point);
    else if (output->style.format == FB_OSU)
        add_osu_row(output, point, &row);
    else if (output->style.format == FB_TABLE && point->validated)
        fb_table_row(&row, &output->style, point);
    return print(output->stream, &row, error);
}

fb_status fb_output_part(fb_output *output, const fb_point *point, const json_t *record,
                         fb_error *error)
{
    FB_AUTO(fb_text) row = {0};
    FB_TRY(fb_output_record(output, record, error));
    if (output->style.format == FB_TABLE)
        fb_table_row(&row, &output->style, point);
    return print(output->stream, &row, error);
}

fb_status fb_output_wide_row(fb_output *output, const fb_point *points, size_t count,
                             fb_error *error)
{
    const char *run = fb_json_get(output->run, "run");
    FB_AUTO(fb_text) row = {0};
    for (const fb_point *point = points; point < points + count; point++)
        FB_TRY(write_point(output, fb_point_record(run, point, point->metric, &output->style), &row,
                           error));
    if (output->style.format == FB_TABLE)
        fb_table_wide_row(&row, &output->style, points, count);
    return print(output->stream, &row, error);
}

fb_status fb_output_end(fb_output *output, const fb_error *outcome, json_t *details,
                        fb_error *error)
{
    json_auto_t *record = fb_record_new("end", fb_json_get(output->run, "run"));
    int64_t window = fb_json_get_count(json_object_get(output->run, "params"), "window");
    fb_text text = {0};
    /* Sizes that do not fit the machine are only found once the run has begun. */
    fb_json_put(record, "status",
                fb_status_name(outcome->status == FB_USAGE ? FB_ERROR : outcome->status));
    fb_json_put(record, "error", outcome->status ? outcome->text : NULL);
    if (details)
        json_object_update(record, details);
    fb_status status = fb_output_record(output, record, error);
    json_decref(output->run);
    output->run = NULL;
    if (status || outcome->status || !output->held_count || window != 1 << (FB_VARIED_WINDOWS - 1))
        return status;
    fb_osu_window_matrix(&text, &output->style, output->held, output->held_count);
    output->held_count = 0;
    return print(output->stream, &text, error);
}

fb_status fb_output_count(fb_output *output, fb_status ending, fb_error *error)
{
    json_auto_t *count = json_pack("{ss,sI,si}", "type", "count", "records",
                                   (json_int_t)output->records, "exit", (int)ending);
    return fb_record_append(output->stream, "standard output", count, error);
}

fb_status fb_output_close(fb_output *output, fb_status ending, fb_error *error)
{
    fb_status status = FB_OK;
    if (output->perf.begun && (!ending || output->perf.wrong)) {
        fb_text footer = {0};
        fb_status verdict = fb_perf_footer(&footer, &output->perf, &output->style.perf, error);
        status = print(output->stream, &footer, error);
        status = status ? status : verdict;
    }
    json_decref(output->run);
    free(output->held);
    free(output->perf.left);
    fb_strings_free(&output->said);
    /* Network file systems report a full disk only now. */
    if (output->file >= 0 && close(output->file) != 0)
        return fb_fail(error, FB_ERROR, "cannot write %s: %s", output->path, strerror(errno));
    return status;
}
