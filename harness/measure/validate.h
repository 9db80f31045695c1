/* The untimed pass that checks every byte of every message, over the same loop as the timed one. */
#pragma once

#include "harness/bench_instance.h"

/* Collective; every rank gets the same verdict. `timed` is how many iterations were timed. */
fb_status fb_validate(fb_bench_instance *instance, int64_t size, uint64_t timed, fb_error *error);
