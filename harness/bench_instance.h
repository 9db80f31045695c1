/* A benchmark with its buffers, ready to be set to a size and run. */
#pragma once

#include "harness/benchmark_ops.h"
#include "harness/timing/floor.h"
#include "harness/timing/start.h"
#include "harness/timing/timing.h"

enum { FB_GUARD = 64 };

typedef enum fb_purpose { FB_FOR_PROOF, FB_FOR_TIMING, FB_FOR_VALIDATION } fb_purpose;

typedef struct fb_bench_instance {
    fb_bench_args args;
    const fb_benchmark_ops *ops;
    const struct fb_backend *backend;
    struct fb_turns *turns; /* NULL unless it takes turns with other sides */
    fb_variant variant;
    fb_blocks blocks; /* those that have a place of their own */
    fb_floor floor;
    fb_start start;
    /* With --buffers cold, each buffer is a ring of slots, which hold the blocks of one iteration.
     */
    size_t ring_bytes;
    struct {
        size_t slots, slot_bytes, next;
    } rings[2]; /* send, receive */
    bool opened;
    bool connected;   /* some size has been proven */
    fb_warmth warmth; /* of the next size */
    double allotted;  /* to the next size by a gate, in seconds; or 0 */
} fb_bench_instance;

/* Collective. `ops`, `backend` and `variant` are set already. Close it even after a failure. */
fb_status fb_instance_open(fb_bench_instance *instance, fb_job *job, fb_gpu *gpu,
                           const fb_settings *settings, const fb_sizes *sizes, fb_error *error);
void fb_instance_close(fb_bench_instance *instance);

/* Collective, and always in pairs. */
void fb_instance_setup_size(fb_bench_instance *instance, int64_t size, fb_purpose purpose);
void fb_instance_teardown_size(fb_bench_instance *instance);
