/* Finds which nodes hung or killed a launch, so that the rest can go on without them. */
#pragma once

#include "launch/runner.h"

/* A runner's `on_failure`. If the launch took the whole cluster, a short form of it is repeated on
 * groups of the hosts, then on single suspects with a sound partner. Where that reproduces nothing,
 * the launch's own log decides. Adds `failed_nodes` and `failed_with` to its record. */
fb_status fb_isolate_nodes(fb_runner *runner, const fb_cell *cell, fb_launch_result *failed,
                           fb_error *error);
