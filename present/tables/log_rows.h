/* CSV rows for the points of other tools' logs, which have no JSON record. A log can have millions,
 * so they wait in a packed form: all that a run's rows share, and then for each row the cells that
 * differ from the row before. */
#pragma once

#include "results/points/parsed_point.h"

typedef struct fb_log_rows fb_log_rows;

/* The latest templates, so that a log of many like runs makes few. It starts zeroed. */
typedef struct fb_log_templates {
    struct fb_log_template *items[8];
    size_t next;
} fb_log_templates;

/* The caller frees it with fb_log_rows_delete. */
fb_log_rows *fb_log_rows_new(json_t *run, fb_log_templates *earlier);
void fb_log_templates_free(fb_log_templates *earlier);
/* Adds a row to `packed`, which is empty or holds only earlier rows of this run. */
void fb_log_rows_add(fb_log_rows *rows, const fb_parsed_point *point, fb_text *packed);
/* Adds the same text as fb_csv_row's for each row, with `ending` in place of its newline. */
void fb_log_rows_unpack(const char *packed, size_t length, const fb_text *ending, fb_text *out);
void fb_log_rows_delete(fb_log_rows *rows);
