/* Turns the tables in other tools' logs into records, marked `imported`. Such runs have an
 * `unknown` transport, and their points are `validated` only by the log's own check. */
#pragma once

#include "base/lines.h"
#include "records/metric.h"
#include "results/logs/log_environment.h"
#include "results/logs/log_words.h"
#include "results/points/parsed_point.h"

#define FB_LOG_TOOLS "OSU, ucx_perftest, IMB, nccl-tests, perftest or nvbandwidth"
/* The benchmark of a table that does not name its own. */
#define FB_UNNAMED "unknown"

enum { FB_MOST_LOG_WARNINGS = 20 };

typedef struct fb_log fb_log;

/* A table belongs to one format, and lasts until another table, another tool's text or a command
 * line begins. Lines come tidied by fb_tidy_line and in lower case. */
typedef struct fb_log_format {
    const char *tool, *api; /* for the run records */
    size_t state_size;      /* each table starts with a zeroed state of its own */
    /* `state` is NULL unless the table being read is this format's. */
    bool (*begins_table)(const void *state, const char *line);
    void (*take_line)(void *state, fb_log *log, const char *line); /* the first one too */
    void (*end_table)(void *state, fb_log *log);                   /* or NULL */
} fb_log_format;

/* Where the logs of one file go, and what they share. */
typedef struct fb_log_output {
    void *reader;
    /* Returns the number by which the run's points and end are passed. */
    size_t (*take_run)(void *reader, json_t *record);
    void (*take_point)(void *reader, size_t run, const fb_parsed_point *point);
    void (*take_end)(void *reader, size_t run, json_t *record);
    size_t runs, warnings;
    json_t *unknown_stack; /* the fields that all their run records have alike */
    fb_log_environment environment;
    const char *foreign; /* the last format met that is known but not read */
    struct {
        const char *what; /* or NULL */
        size_t line;
    } loss;               /* the first figures of a table that were left out */
    size_t stray_failure; /* the line of one outside any table, or 0 */
} fb_log_output;

typedef struct fb_log_run {
    size_t id, number; /* within the file, and the reader's */
} fb_log_run;

struct fb_log {
    const fb_lines *lines; /* the path, the line's number, and whether it may be cut short */
    const char *original;  /* the line in its own letter case */
    int open_runs;
    bool table_has_runs;
    bool holds_rows;         /* set by a format whose rows become a run only when the table ends */
    bool follows_open_table; /* the table before this one stopped without its last line */
    /* A row of figures gives a warning unless it makes a point or the format sets this. */
    bool understood;
    const char *failure; /* the status of the open runs, if the log shows that they failed */
    json_t *about;       /* fields for this table's run records, such as `api` */

    /* Not for formats */
    fb_log_output *output;
    fb_log_run *runs;               /* the open ones */
    json_t *given;                  /* by the user; see log_facts.h */
    json_t *command, *next_command; /* what echoed command lines say of this table and the next */
    json_t *settings;               /* of this table */
    json_t *failed_hosts;           /* that reported its failure */
    size_t command_line,
        complaint; /* the lines of the next command, and of an error under it; or 0 */
    char complaint_host[128];
    bool simulated, on_sockets; /* by the header that fabricbench prints beside such a table */
    bool is_script;             /* so far, so its commands have not run */
    bool follows_listing;       /* of several commands, so a table may be of any of them */
    fb_text copy, continued;    /* `original`; a command line that ended in a backslash */
    const fb_log_format *format;
    void *state;

    fb_parsed_point point;
    bool in_foreign; /* this line is part of a format that is known but not read */
    bool left_open;
    bool follows_table;         /* the line before this one was part of the table */
    size_t unread, unread_line; /* rows that were not understood, and the first of them */
};

/* For the reader. */
fb_status fb_log_take_line(fb_log *log, char *line, fb_error *error);
void fb_log_close(fb_log *log);
/* Whether the line would begin a table in `log`, which may be NULL. It is put in lower case. */
bool fb_begins_log_table(const fb_log *log, char *line);

/* For formats. Where the log does not say, `benchmark` is NULL and `ranks` is 0. Takes over
 * `params`. */
void fb_log_begin_run(fb_log *log, const char *benchmark, int ranks, json_t *params);
/* Starts a point, whose other fields the format may then fill in. A negative size is none. */
fb_parsed_point *fb_log_new_point(fb_log *log, double size, const fb_metric *metric, double mean);
/* Gives that point to one of the open runs, which count from 0. */
void fb_log_add_point(fb_log *log, int run);
/* NULL leaves the open runs incomplete. Those still open when their table ends are "ok". A
 * `failure` overrides either. */
void fb_log_end_runs(fb_log *log, const char *status);
/* For `end_table`: whether the launch failed before its first row, and so still needs a run. */
bool fb_log_failed_early(const fb_log *log);
void fb_log_add_host(fb_log *log, const char *host);
/* `host` may be empty. `model` is a part of `original`. */
void fb_log_add_gpu(fb_log *log, const char *host, int ordinal, const char *model);
void fb_log_add_label(fb_log *log, const char *name, const char *value);
/* For a variable that the tool itself says it had. */
void fb_log_add_setting(fb_log *log, const char *name, const char *value);
/* What the user or else the table's command line says, by the names in log_facts.h: "" or 0 if
 * neither does. */
const char *fb_log_fact(const fb_log *log, const char *name);
double fb_log_fact_count(const fb_log *log, const char *name);
/* A warning with the file and the line. */
void fb_log_warn(fb_log *log, const char *format, ...) FB_PRINTF(2, 3);
/* For figures of a table that are left out, which no acceptance may rest on. `what` must last. */
void fb_log_lose(fb_log *log, const char *what);
/* Counts this line among the rows that were not understood, whatever it looks like. */
void fb_log_unread(fb_log *log);
/* Whether the line is a last one with no ending, and so may have lost digits; it warns if so. */
bool fb_log_row_is_cut(fb_log *log);
