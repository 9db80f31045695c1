/* Sends and receives between pairs of ranks. */
#include "backends/nccl/enqueue.h"
#include "backends/nccl/options.h"
#include "p2p/pair.h"

static void one_way(const fb_bench_args *t, bool sends)
{
    if (sends)
        fb_nccl_send(t, t->send, 1, t->peer);
    else
        fb_nccl_receive(t, t->recv, 1, t->peer);
}

/* The byte lies in the page before the blocks, and clear of their guard. */
static void acknowledge(const fb_bench_args *t)
{
    fb_bench_args token = *t;
    token.element = FB_CHAR;
    token.size = 1;
    token.send = token.recv = t->send_buffer.base;
    one_way(&token, !t->leads);
}

static void window(const fb_bench_args *t)
{
    /* Calls that wait for each other must be in a group. OSU groups no others. */
    bool both = fb_sends(t) && fb_receives(t),
         grouped = both || fb_enqueue_mode(t->settings) != FB_WAITING;
    if (t->peer == MPI_PROC_NULL)
        return;
    if (grouped)
        FB_NCCL_CALL(GroupStart, );
    for (int m = 0; m < t->window; m++) {
        if (fb_sends(t))
            fb_nccl_send(t, fb_send_block(t, m), 1, t->peer);
        if (fb_receives(t))
            fb_nccl_receive(t, fb_recv_block(t, m), 1, t->peer);
    }
    if (grouped)
        FB_NCCL_CALL(GroupEnd, );
    if (both)
        return;
    fb_nccl_end_step(t);
    acknowledge(t);
}

static void round_trip(const fb_bench_args *t)
{
    if (t->ranks == 1 || t->peer == MPI_PROC_NULL) {
        window(t);
        return;
    }
    one_way(t, t->leads);
    fb_nccl_end_step(t);
    one_way(t, !t->leads);
}

static void run(fb_bench_args *t, size_t iterations)
{
    fb_nccl_run(t, iterations, t->flow == FB_ROUND_TRIP ? round_trip : window);
}

#define OPS .run = run, FB_PAIR_OPS, FB_NCCL_OPS
const fb_benchmark_ops fb_latency_on_nccl = {OPS}, fb_bw_on_nccl = {OPS, .flow = FB_ONE_WAY},
                       fb_bibw_on_nccl = {OPS, .flow = FB_BOTH_WAYS};
