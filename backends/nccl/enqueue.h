/* The three ways of --enqueue to run and time an iteration's calls. */
#pragma once

#include "backends/nccl/session.h"

/* Queues the calls of one iteration. */
typedef void fb_nccl_iteration(const fb_bench_args *t);

void fb_nccl_run(fb_bench_args *t, size_t iterations, fb_nccl_iteration *queue);
/* Between the calls of an iteration, where OSU waits. */
void fb_nccl_end_step(const fb_bench_args *t);
void fb_nccl_forget_size(fb_bench_args *t);

#define FB_NCCL_OPS .own_clock = true, .open = fb_nccl_open, .teardown_size = fb_nccl_forget_size
