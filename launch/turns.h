/* Runs the sides of a comparison as one pair, which is then the unit of evidence. */
#pragma once

#include "launch/execute.h"

/* The sides start at once and take turns. Where they cannot, it says so, and launches them one
 * after another in a random order. Each launch's record gets the `pair`. */
fb_status fb_execute_as_pair(fb_runner *runner, const fb_launch_order *orders, size_t count,
                             fb_error *error);
/* Why these can be known beforehand not to take turns, or NULL. */
const char *fb_obstacle_to_turns(const fb_launch_order *orders, size_t count);
/* `common` (or NULL) and the flag for a side's place. */
fb_strings fb_flags_for_turns(const fb_strings *common, fb_turn_order order);
