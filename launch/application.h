/* The user's application as the benchmark of a plan: run whole by --command, or replayed from a
 * --profile. */
#pragma once

#include "launch/plan.h"

/* Checks those options, and turns a profile into the benchmark, flags and ranks that replay it. */
fb_status fb_plan_application(fb_plan *plan, fb_error *error);
