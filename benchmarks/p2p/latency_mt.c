/* Ping-pong from several threads under MPI_THREAD_MULTIPLE. */
#include "p2p/thread_team.h"

#include <sched.h>

static void exchange(fb_bench_args *t, FB_UNUSED int thread, int lane)
{
    fb_round_trip(t, fb_send_block(t, lane), fb_recv_block(t, lane), FB_FIRST_FREE_TAG + lane);
}

/* A blocking call would spin until the scheduler ends its time slice, some milliseconds later. */
static void exchange_yielding(fb_bench_args *t, FB_UNUSED int thread, int lane)
{
    int tag = FB_FIRST_FREE_TAG + lane;
    for (int step = 0; step < 2; step++) {
        MPI_Request request;
        if (t->leads == (step == 0))
            MPI_Isend(fb_send_block(t, lane), t->count, t->type, t->peer, tag, t->comm, &request);
        else
            MPI_Irecv(fb_recv_block(t, lane), t->count, t->type, t->peer, tag, t->comm, &request);
        for (int done; MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done;)
            sched_yield();
    }
}

static fb_status open_team(fb_bench_args *t, FB_UNUSED fb_error *error)
{
    fb_note_yielding(t);
    return FB_OK;
}

static void run(fb_bench_args *t, size_t iterations)
{
    fb_run_thread_team(t, iterations, t->job->crowded ? exchange_yielding : exchange, NULL);
}

const fb_benchmark_ops fb_latency_mt_ops = {
    .run = run, FB_THREAD_TEAM_OPS, .open = open_team, .threaded = true};
