/* --find-slow: the nodes that make a collective slow. */
#pragma once

#include "launch/runner.h"

/* If the launch was of a collective on the whole cluster, it is repeated on groups of the hosts.
 * Adds `slow_nodes` to its record. */
fb_status fb_find_slow_nodes(fb_runner *runner, const fb_cell *cell, fb_launch_result *launch,
                             fb_error *error);
