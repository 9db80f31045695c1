/* The `run` record: what a launch is, before anything has been measured. */
#pragma once

#include "harness/launch_state.h"

/* Collective; only rank 0's record is complete. Its `transport.used` is empty, and it has no
 * warnings yet. */
json_t *fb_describe_run(fb_launch *launch, const fb_settings *settings, fb_variant variant);
/* Collective. Records the UCX libraries in `run`, and fails where they are mixed, not the ones
 * asked for, or not the same on every rank. */
fb_status fb_identify_ucx(fb_launch *launch, const fb_settings *settings, json_t *run,
                          bool must_match, fb_error *error);
json_t *fb_describe_gpu(const fb_gpu *gpu, int rank);
