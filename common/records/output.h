/* Sends a launch's records to standard output, in the chosen format, and to the result file. */
#pragma once

#include "records/perf_table.h"
#include "records/record.h"

typedef struct fb_output {
    int stream, file; /* descriptors; `file` is -1 without --output */
    const char *path;
    fb_style style;
    json_t *run;     /* the open run, or NULL */
    size_t runs;     /* begun so far */
    size_t records;  /* written so far */
    bool titled;     /* OSU's preamble has been printed */
    fb_strings said; /* the lines of the header above this table */
    fb_point *held;  /* for a layout that is printed at the end */
    size_t held_count;
    fb_perf_table perf;
} fb_output;

fb_status fb_output_open(fb_output *output, int stream, const char *path, fb_error *error);
/* With `measured` false, only the record is written: no heading promises numbers. */
fb_status fb_output_begin(fb_output *output, json_t *run, const fb_style *style, bool measured,
                          fb_error *error);
fb_status fb_output_point(fb_output *output, const fb_point *point, fb_error *error);
/* A figure that only explains a point: a row of the table, but a record of another kind. */
fb_status fb_output_part(fb_output *output, const fb_point *point, const json_t *record,
                         fb_error *error);
/* For a wide table: the points of one row. */
fb_status fb_output_wide_row(fb_output *output, const fb_point *points, size_t count,
                             fb_error *error);
/* Any other record. */
fb_status fb_output_record(fb_output *output, const json_t *record, fb_error *error);
fb_status fb_output_comment(fb_output *output, const char *line, fb_error *error);
/* `outcome` is how the run went, and `details` (or NULL) has more fields for the record. */
fb_status fb_output_end(fb_output *output, const fb_error *outcome, json_t *details,
                        fb_error *error);
/* Tells the runner how many records there were, and the exit code: a launcher drops what it cannot
 * write in silence, and may give a code of its own. */
fb_status fb_output_count(fb_output *output, fb_status ending, fb_error *error);
/* `ending` is how the launch went. */
fb_status fb_output_close(fb_output *output, fb_status ending, fb_error *error);
