/* The parts of `doctor` that launch something. */
#pragma once

#include "judge/diagnose/node_checks.h"
#include "launch/runner.h"

/* A short latency run with no selection, and one on each transport that exists here. */
fb_status fb_try_transports(fb_findings *findings, const fb_installation *stack, fb_runner *runner,
                            fb_error *error);
/* Has every host check itself. Returns their reports by host, and adds a finding for each odd or
 * silent node. */
json_t *fb_ask_nodes(fb_findings *findings, fb_runner *runner);
