/* The runner: launches a group of cells for one round, or finds those launches in the output
 * folder. Commands that launch are loops over it. */
#pragma once

#include "judge/diagnose/signatures.h"
#include "launch/command.h"
#include "launch/folder.h"
#include "launch/progress.h"

typedef struct fb_launch_result {
    fb_outcome outcome; /* FB_NO_OUTCOME if it was interrupted, or too few hosts are left */
    json_t *record;     /* its `launch` record */
    char *path;         /* the file that holds its records */
    bool resumed;       /* an earlier command made it, so the rest is not known */
    char *log_path;
    fb_strings hosts; /* those that it could choose from */
    fb_rank_layout layout;
    fb_diagnosis diagnosis;
} fb_launch_result;

typedef struct fb_group_result {
    fb_launch_result launches[FB_MOST_SIDES]; /* in the order of the cells */
    bool resumed, took_turns;
    double seconds; /* that all took together, now or in an earlier command */
} fb_group_result;

typedef struct fb_runner fb_runner;
struct fb_runner {
    const fb_plan *plan;
    fb_matrix matrix;
    fb_strings hosts;     /* the plan's, less the `failed_nodes` of the launches so far */
    fb_progress progress; /* shown once the caller gives it a total or a duration */
    size_t rounds;        /* planned for the next launch's cell, for its record; 0 if open */
    /* If set, these see a new launch before it is stored, and may add to its record: each that
     * failed, and one of the first round that did not. */
    fb_status (*on_failure)(fb_runner *runner, const fb_cell *cell, fb_launch_result *result,
                            fb_error *error);
    fb_status (*on_first_success)(fb_runner *runner, const fb_cell *cell, fb_launch_result *result,
                                  fb_error *error);

    fb_signatures signatures;
    fb_folder folder;
    size_t made, resumed; /* launches, so far */
    fb_map logged;        /* the signatures whose log has been kept */
    fb_map turns;         /* for each group of sides that was tried, whether they can take turns */
};

/* Expands --device each in the plan, and crosses its axes. Free the runner even after a failure. */
fb_status fb_runner_open(fb_runner *runner, fb_plan *plan, fb_error *error);
/* After Ctrl-C, this ends the program by that signal. */
void fb_runner_free(fb_runner *runner);
void fb_end_if_interrupted(void);

/* The cells need not be of the matrix. If the plan takes turns they make a pair, and otherwise
 * there is one. `round` counts from 0, and so does `repeat`, which tells further launches in one
 * round apart. A round holds one launch of a cell, so another group with that cell needs other
 * rounds. `flags` (or NULL) go to the benchmarks. A launch that fails is no failure of this call.
 * Free the result in any case. */
fb_status fb_runner_launch(fb_runner *runner, const fb_cell_group *group, size_t round, int repeat,
                           const fb_strings *flags, fb_group_result *result, fb_error *error);
void fb_group_result_free(fb_group_result *result);
/* Prints the commands that it would run. */
fb_status fb_runner_print(const fb_runner *runner, const fb_cell_group *group, fb_error *error);
/* A launch on each of `count` lists of hosts at once, up to FB_MOST_SIDES. They are no part of the
 * results: they are never resumed, and the next probes replace their files. `flags` (or NULL) go to
 * the benchmark. */
fb_status fb_runner_probe(fb_runner *runner, const fb_cell *cell, const fb_strings *hosts,
                          size_t count, const fb_strings *flags, fb_launch_result *results,
                          fb_error *error);
void fb_launch_result_free(fb_launch_result *result);
/* What a launch that failed said, or else its signature. */
const char *fb_launch_failure(const fb_launch_result *launch);
/* The exit code for a launch that did not end well. */
fb_status fb_exit_status(fb_outcome outcome);
/* Ends the progress bar, and says so if any launch was taken from an earlier command. */
void fb_report_resumed(fb_runner *runner);
