/* Puts and gets: one at a time for a latency, and a window of them for a rate. */
#include "backends/shmem/symmetric.h"
#include "coll/collective.h"
#include "p2p/target.h"

#include <shmem.h>

#define MOVE(call, block) \
    shmem_##call(fb_recv_block(t, block), fb_send_block(t, block), t->size, t->peer)

static void complete(FB_UNUSED fb_bench_args *t)
{
    shmem_quiet();
}

static void nothing(FB_UNUSED fb_bench_args *t)
{
}

/* The target only waits, in the harness. */
#define OPS(name, call, finish, ...) \
    static void run_##name(fb_bench_args *t, size_t iterations) \
    { \
        for (size_t i = 0; t->leads && i < iterations; i++) { \
            for (int block = 0; block < t->window; block++) \
                MOVE(call, block); \
            finish(t); \
        } \
    } \
    const fb_benchmark_ops fb_oshm_##name##_ops = { \
        .run = run_##name, FB_SYMMETRIC_OPS, .flow = FB_ONE_WAY, __VA_ARGS__};
#define SHARED .messages = fb_pair_messages, .expect = fb_peer_data, .one_sided = true, .rma = true
#define PUT SHARED, .blocks = fb_put_blocks
#define GET SHARED, .blocks = fb_get_blocks

OPS(put, putmem, complete, PUT)
OPS(put_nb, putmem_nbi, complete, PUT)
OPS(get, getmem, nothing, GET)
OPS(get_nb, getmem_nbi, complete, GET)
OPS(put_bw, putmem, complete, PUT)
OPS(put_nb_bw, putmem_nbi, complete, PUT)
OPS(get_bw, getmem, nothing, GET)
OPS(get_nb_bw, getmem_nbi, complete, GET)
OPS(put_mr, putmem, complete, PUT, .layout = FB_DISTINCT)
OPS(put_mr_nb, putmem_nbi, complete, PUT, .layout = FB_DISTINCT)
OPS(get_mr_nb, getmem_nbi, complete, GET, .layout = FB_DISTINCT)

#define OVERLAP_OPS(name, call, ...) \
    static void start_##name(fb_bench_args *t) \
    { \
        MOVE(call, 0); \
    } \
    static void run_##name(fb_bench_args *t, size_t iterations) \
    { \
        if (t->leads) \
            fb_time_overlap_of(t, iterations, start_##name, complete, nothing); \
    } \
    const fb_benchmark_ops fb_oshm_##name##_ops = { \
        .run = run_##name, FB_SYMMETRIC_OPS, .flow = FB_ONE_WAY, .own_clock = true, __VA_ARGS__};

OVERLAP_OPS(put_overlap, putmem_nbi, PUT)
OVERLAP_OPS(get_overlap, getmem_nbi, GET)
