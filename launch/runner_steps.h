/* The steps of fb_runner_launch, for turns.c, which takes them for several launches at once. */
#pragma once

#include <sys/types.h>

#include "base/process.h"
#include "launch/runner.h"

/* A launch that is ready to start. */
typedef struct fb_pending {
    fb_strings words;
    fb_process process;
    json_t *record; /* what is known of the launch before it starts */
    off_t start;    /* of its own output */
    int out;        /* its standard output, FOLDER/STEM.part */
} fb_pending;

/* Names the launch's files, and takes its result from them if they are whole. The caller frees the
 * stem. */
fb_status fb_runner_find(fb_runner *runner, const fb_cell *cell, size_t round, int repeat,
                         char **stem, fb_launch_result *result, fb_error *error);
/* Moves a launch's file among the logs, where it is kept but not read as a result. */
fb_status fb_runner_set_aside(fb_runner *runner, const char *stem, const char *kind,
                              const char *why, fb_error *error);
/* Sets the result's hosts and layout, or says why the launch is left out. */
bool fb_runner_place(fb_runner *runner, const fb_cell *cell, fb_launch_result *result);

/* Free `pending` even after a failure. */
fb_status fb_runner_prepare(fb_runner *runner, const fb_cell *cell, const fb_strings *flags,
                            const char *stem, fb_launch_result *result, fb_pending *pending,
                            fb_error *error);
void fb_runner_conclude(fb_runner *runner, const fb_cell *cell, const fb_pending *pending,
                        const fb_ending *ending, fb_launch_result *result);
void fb_pending_free(fb_pending *pending);
/* Prepares, runs and concludes one launch. */
fb_status fb_runner_execute(fb_runner *runner, const fb_cell *cell, const fb_strings *flags,
                            const char *stem, fb_launch_result *result, fb_error *error);

/* Writes the launch's file. */
fb_status fb_runner_store(fb_runner *runner, const fb_cell *cell, size_t round, const char *stem,
                          fb_launch_result *result, fb_error *error);
/* Takes note of a launch that was made or resumed. */
void fb_runner_learn(fb_runner *runner, const fb_launch_result *result);
