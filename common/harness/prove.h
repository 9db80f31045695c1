/* Finds what carries the benchmark's own calls at one size, over all ranks. */
#pragma once

#include "harness/rig.h"

/* Collective. Sets the point's transport, and fails if it is not the one asked for. `note` gets
 * the MPI's component or the reason for `unknown`. */
fb_status fb_prove(fb_rig *rig, fb_point *point, fb_name *note, fb_error *error);
