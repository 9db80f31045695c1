/* Ranks many candidates in few launches, and drops losers early. It proves nothing: what it favours
 * has been picked by its own noise, and must still pass a gate. */
#pragma once

#include "launch/runner.h"

enum { FB_SCREEN_ROUNDS = 3 };

typedef struct fb_tuned_row {
    char *key;
    const fb_benchmark *benchmark;
    int64_t size;
    size_t cell; /* of the runner's matrix */

} fb_tuned_row;

typedef struct fb_candidate {
    char *name;
    fb_strings settings;             /* all that it has beyond the defaults */
    const struct fb_candidate *base; /* that it adds to, or NULL */
    char *dropped;                   /* why it left the screen, or NULL */
    bool failed;                     /* it crashed, hung, gave wrong data or did nothing */
    bool outranked;                  /* it was dropped only because others gain more */
    size_t rounds;                   /* in turns with the base */
    /* By row: the logarithm of how many times as fast as the base it is, or NaN. The first is from
     * a launch of its own, and the others from the rounds. */
    double (*gains)[1 + FB_SCREEN_ROUNDS];
    double score, best; /* the mean gain, in which small ones count as none; and the largest */
} fb_candidate;

typedef struct fb_screen {
    fb_runner *runner;
    fb_tuned_row *rows;
    size_t row_count;
    fb_strings transports; /* that carried the defaults */
    int *ranks;            /* by cell */
    size_t next_round;
    double seconds; /* of all launches so far, resumed ones too */
} fb_screen;

typedef struct fb_screening {
    const fb_candidate *base;
    fb_candidate **candidates;
    size_t count;
    const fb_cell *only; /* or NULL for all of the matrix, at fewer sizes */
    bool by_row;         /* a candidate stays if it does well in any one row */
    bool known_to_start; /* so none needs a launch of its own first */
    double until;        /* no launch begins once the screen's `seconds` pass this */
} fb_screening;

/* Launches the defaults once, to learn the rows. Free the screen even after a failure. */
fb_status fb_screen_open(fb_screen *screen, fb_runner *runner, fb_error *error);
/* Leaves the candidates with the best first, and those that are dropped last. */
fb_status fb_screen_run(fb_screen *screen, const fb_screening *screening, fb_error *error);
void fb_screen_free(fb_screen *screen);

/* Adds the flag, if one can do it, that limits a cell to the sizes of the wanted rows. */
void fb_narrow_sizes(const fb_screen *screen, size_t cell, const bool *wanted, fb_strings *flags);

/* A candidate needs this before it is screened. */
void fb_candidate_clear_gains(fb_candidate *candidate, size_t rows);
/* The estimate from all its launches, or NaN. */
double fb_candidate_gain(const fb_candidate *candidate, size_t row);
void fb_candidate_drop(fb_candidate *candidate, const char *format, ...) FB_PRINTF(2, 3);
/* `cell` with the candidate's settings. `stage` keeps launches that are unlike apart. */
fb_cell fb_candidate_cell(const fb_candidate *candidate, const fb_cell *cell, const char *stage);
