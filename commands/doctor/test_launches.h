/* The parts of `doctor` that launch something. */
#pragma once

#include "judge/findings/finding.h"
#include "launch/runner.h"

/* A short latency run with no selection, and one on each transport that exists here. */
fb_status fb_try_transports(json_t *findings, const json_t *stack, fb_runner *runner,
                            fb_error *error);
/* Has every host check itself. Returns their reports by host, and adds a finding for each odd or
 * silent node. */
json_t *fb_ask_nodes(json_t *findings, fb_runner *runner);
