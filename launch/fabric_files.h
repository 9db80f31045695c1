/* The copies of --topology and --routes that a folder keeps, for its sweeps and for later commands.
 */
#pragma once

#include "launch/plan.h"

/* Fails if they cannot be read. */
fb_status fb_check_fabric_files(const fb_plan *plan, fb_error *error);
/* Into the plan's folder. A folder that is resumed keeps the ones that it has. */
fb_status fb_keep_fabric_files(const fb_plan *plan, fb_error *error);
/* The flags that give them to a sweep. */
void fb_add_fabric_flags(const fb_plan *plan, fb_strings *flags);
/* Sets the plan's `switches`: the leaves that have two of its hosts or more. */
fb_status fb_list_switches(fb_plan *plan, fb_error *error);
