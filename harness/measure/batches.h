/* Runs the groups of batches that timing.h asks for, and makes the ranks agree on what they took.
 */
#pragma once

#include "harness/bench_instance.h"

/* Collective. The instance is set up for timing. */
fb_timing fb_time_batches(fb_bench_instance *instance, int64_t size);
