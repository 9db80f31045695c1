/* The cells of a finished plan, made again for a retest of some of its nodes. */
#pragma once

#include "launch/runner.h"
#include "results/model/results.h"

typedef struct fb_retest_scope {
    const char *id;
    const json_t *replaced; /* each old host's replacement */
    fb_strings hosts;       /* to retest, as the launcher names them */
    fb_strings names;       /* the same, and as results name them */
    bool fabric; /* a switch, a cable or the capacity, which takes all nodes to measure */
} fb_retest_scope;

/* Puts in the runner's matrix each cell of `plan` that would run on one of the hosts. */
fb_status fb_plan_retest(fb_runner *runner, const json_t *plan, const fb_results *results,
                         const fb_retest_scope *scope, fb_error *error);
