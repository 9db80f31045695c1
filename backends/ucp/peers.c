#include "backends/ucp/peers.h"

#include "backends/ucp/options.h"
#include "base/alloc.h"

#include <stdlib.h>

static fb_ucp_needs request_for(const fb_bench_args *t, uint64_t features, int threads)
{
    const fb_settings *settings = t->settings;
    bool shared =
        threads > 1 && fb_api_option(settings, FB_WORKERS_OPTION)->choice == FB_WORKER_SHARED;
    fb_ucp_needs request = {features, shared ? 1 : threads, UCS_THREAD_MODE_SINGLE,
                            t->job->crowded};
    if (settings->wait == FB_BY_SLEEPING)
        request.features |= UCP_FEATURE_WAKEUP;
    if (shared || settings->progress_thread)
        request.mode = UCS_THREAD_MODE_MULTI;
    else if (threads > 1)
        request.mode = UCS_THREAD_MODE_SERIALIZED; /* the main thread serves them between batches */
    return request;
}

fb_status fb_open_peers(fb_bench_args *t, size_t state_bytes, uint64_t features, int threads,
                        fb_status (*connect)(fb_bench_args *, fb_error *), fb_error *error)
{
    fb_ucp_session *session = t->state = fb_alloc(1, state_bytes);
    fb_ucp_needs request = request_for(t, features, threads);
    fb_status status = fb_job_agree(t->job, fb_ucp_open(session, &request, error), error);
    if (!status)
        status = connect(t, error);
    if (status) {
        fb_ucp_close(session);
        free(session);
        return status;
    }
    t->job->progress = fb_ucp_progress;
    t->job->progress_state = session;
    if (t->settings->progress_thread)
        fb_ucp_start_progress_thread(session, t->gpu);
    return FB_OK;
}

fb_status fb_connect_pair(fb_bench_args *t, fb_error *error)
{
    fb_status status =
        t->peer == MPI_PROC_NULL
            ? FB_OK
            : fb_ucp_connect(fb_ucp_session_of(t), 0, t->job->control, t->peer, t->peer, error);
    return fb_job_agree(t->job, status, error);
}

void fb_close_peers(fb_bench_args *t)
{
    fb_ucp_session *session = fb_ucp_session_of(t);
    fb_ucp_disconnect(session);
    fb_job_barrier(t->job);
    t->job->progress = NULL;
    fb_ucp_close(session);
    free(session);
}
