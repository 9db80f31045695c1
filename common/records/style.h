/* What a run prints: the format, and which optional columns it has. */
#pragma once

#include "base/options.h"
#include "records/point.h"

#define FB_FORMATS(X) X(FB_TABLE, "table") X(FB_OSU, "osu") X(FB_CSV, "csv") X(FB_JSON, "json")
enum { FB_ENUM(FB_FORMATS) };

/* The part that a benchmark decides. */
typedef struct fb_columns {
    bool ranks; /* the slowest rank, and with a size the bus bandwidth */
    bool overlap, one_sided, links;
    bool mixed;  /* each row has its own metric */
    bool wide;   /* or, with `mixed`, a column for every metric */
    bool fitted; /* the figures are parameters of a model */
    bool cores;  /* a point's `src` is a node, and its `dst` one of that node's processors */
    enum {
        FB_ROWS,
        FB_PUT_OVERLAP_ROWS,
        FB_OPERATION_ROWS,
        FB_WINDOW_MATRIX,
        FB_PERF_ROWS,
        FB_INIT_LINE,
        FB_HELLO_LINE,
        FB_NO_OSU_TABLE
    } osu_layout;
} fb_columns;

enum { FB_CASE_OPTIONS = 2 };

/* A parameter that tells this run from the others in its table. */
typedef struct fb_case_column {
    const char *name;
    char value[48];
    int width;
} fb_case_column;

/* For the table of nccl-tests, in which a row is of two runs. */
typedef struct fb_perf_style {
    const char *program;  /* NULL for any other table */
    const char *settings; /* its line of them */
    const char *reduction;
    bool right_half;
    bool has_in_place;
    bool counts_own_block; /* in its "algbw" */
    enum { FB_OF_RANK_0, FB_MEAN_OF_RANKS, FB_FASTEST_RANK, FB_SLOWEST_RANK } average;
    double least_bus_bandwidth; /* in GB/s, or 0 */

    char type[12];
    int root, blocks; /* a row's size is that many times a point's */
    size_t bytes_per_count;
    size_t empty_rows; /* sizes that move nothing; nccl-tests counts them in its mean */
} fb_perf_style;

typedef struct fb_style {
    int format;
    fb_columns columns;
    const fb_metric *metric, *second_metric; /* the second may be NULL */
    const fb_metric *const *metrics;         /* all, up to a NULL */
    fb_case_column cases[FB_CASE_OPTIONS];
    size_t case_count;
    bool continues; /* the table of the run before */
    bool sizeless, second_column, full, validation, transmit_size, names_method;
    bool post_time, cpu_time;
    double tails[FB_MAX_TAILS];
    size_t tail_count;

    /* OSU's layout only */
    char preamble[512]; /* whole lines, once per launch */
    char datatype[16];  /* empty for no such line */
    fb_perf_style perf;
} fb_style;
