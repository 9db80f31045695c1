/* The loop of `run`, `soak`, `retest` and a bisection's soak: each round launches every cell once,
 * in a seeded random order. */
#pragma once

#include "launch/runner.h"

/* For a caller that may have its answer before the last round. */
typedef struct fb_watcher {
    void *state;
    void (*launched)(void *state, const fb_cell *cell, const fb_launch_result *launch);
    bool (*has_answer)(void *state, bool last); /* after each round */
} fb_watcher;

/* Failed launches are recorded and are no failure of this call. */
fb_status fb_run_plan(fb_plan *plan, fb_error *error);
/* The same, for the matrix of a runner that is open. `watcher` may be NULL. */
fb_status fb_run_rounds(fb_runner *runner, const fb_watcher *watcher, fb_error *error);
