/* What the nodes have, for the options that depend on it. */
#pragma once

#include "launch/plan.h"

/* Sets the plan's `survey`, unless it has one: `ports`, `gpu_hosts`, the fewest `cores`, and
 * whether the MPI has UCX. A run that resumes keeps the one that it began with. In a dry run, all
 * nodes are taken to be like this one. */
fb_status fb_survey_nodes(fb_plan *plan, fb_error *error);
/* Puts the active ports in place of --device each, and the number of cores in place of --ppn all.
 * Gives the upgrade plan its transports. */
fb_status fb_expand_by_survey(fb_plan *plan, fb_error *error);
