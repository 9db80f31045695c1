/* The loop of `run` and `soak`: each round launches every cell once, in a seeded random
 * order. */
#pragma once

#include "launch/runner.h"

/* Failed launches are recorded and are no failure of this call. */
fb_status fb_run_plan(fb_plan *plan, fb_error *error);
/* The same, for the matrix of a runner that is open. */
fb_status fb_run_rounds(fb_runner *runner, fb_error *error);
