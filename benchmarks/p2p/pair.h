/* What the benchmarks between two ranks share, whatever their API. */
#pragma once

#include "harness/benchmark_ops.h"

/* Whether this rank sends, and receives, the payload. */
static inline bool fb_sends(const fb_bench_args *t)
{
    return t->leads || t->flow != FB_ONE_WAY;
}

static inline bool fb_receives(const fb_bench_args *t)
{
    return !t->leads || t->ranks == 1 || t->flow != FB_ONE_WAY;
}

/* The blocks of each message of the window, in each direction that is used. */
fb_blocks fb_pair_blocks(const fb_bench_args *t);
/* Block i holds the peer's block i. */
fb_content fb_peer_data(const fb_bench_args *t, int block);
/* Messages per iteration: two for a round trip, or the windows of all pairs. */
double fb_pair_messages(const fb_bench_args *t);

#define FB_PAIR_OPS .blocks = fb_pair_blocks, .expect = fb_peer_data, .messages = fb_pair_messages

static inline void fb_round_trip(const fb_bench_args *t, const char *send, char *recv, int tag)
{
    if (t->leads)
        MPI_Send(send, t->count, t->type, t->peer, tag, t->comm);
    MPI_Recv(recv, t->count, t->type, t->peer, tag, t->comm, MPI_STATUS_IGNORE);
    if (!t->leads)
        MPI_Send(send, t->count, t->type, t->peer, tag, t->comm);
}

/* The loops that other benchmarks build on. */
void fb_ping_pong(fb_bench_args *t, size_t iterations);
void fb_stream_windows(fb_bench_args *t, size_t iterations);
/* Frees the persistent requests of both directions. */
void fb_free_requests(fb_bench_args *t);
/* The receiver tells the sender that a window has arrived. */
void fb_acknowledge(const fb_bench_args *t, int peer, bool is_sender);

/* Runs `once` for each iteration, with every pair lined up before it and only it on the clock. */
static inline void fb_run_aligned(fb_bench_args *t, size_t iterations,
                                  void (*once)(fb_bench_args *, size_t))
{
    for (size_t i = 0; i < iterations; i++) {
        fb_realign(t);
        double start = fb_now();
        once(t, 1);
        t->clocks[FB_TOTAL] += fb_now() - start;
    }
}
