/* Ping-pong from several threads on UCP, each with its own worker or all on one. */
#include "backends/ucp/peers.h"
#include "p2p/thread_team.h"

static fb_status connect_lanes(fb_bench_args *t, fb_error *error)
{
    fb_ucp_session *session = fb_ucp_session_of(t);
    for (int lane = 0; lane < fb_lane_count(t); lane++)
        FB_TRY(fb_job_agree(t->job,
                            fb_ucp_connect(session, lane % session->worker_count, t->job->control,
                                           t->peer, t->peer, error),
                            error));
    return FB_OK;
}

static fb_status open_lanes(fb_bench_args *t, fb_error *error)
{
    fb_note_yielding(t);
    return fb_open_peers(t, sizeof(fb_ucp_session), UCP_FEATURE_TAG,
                         (int)t->settings->threads[!t->leads], connect_lanes, error);
}

static void exchange(fb_bench_args *t, FB_UNUSED int thread, int lane)
{
    ucp_tag_t tag = FB_FIRST_FREE_TAG + (ucp_tag_t)lane;
    const fb_ucp_session *session = fb_ucp_session_of(t);
    const fb_channel *channel = &session->channels[lane];
    if (t->leads)
        fb_tag_send_wait(session, channel, fb_send_block(t, lane), t->size, tag);
    fb_tag_recv_wait(session, channel, fb_recv_block(t, lane), t->size, tag);
    if (!t->leads)
        fb_tag_send_wait(session, channel, fb_send_block(t, lane), t->size, tag);
}

/* A send that is complete here may still need this worker to reach the peer. */
static void serve_own_worker(fb_bench_args *t, int thread)
{
    const fb_ucp_session *session = fb_ucp_session_of(t);
    fb_ucp_poll(session, session->workers[thread % session->worker_count]);
}

static void run(fb_bench_args *t, size_t iterations)
{
    fb_run_thread_team(t, iterations, exchange, serve_own_worker);
}

const fb_benchmark_ops fb_latency_mt_on_ucp = {
    .run = run, FB_THREAD_TEAM_OPS, .open = open_lanes, .close = fb_close_peers};
