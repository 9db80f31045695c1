/* A UCP context of our own, beside the MPI's. MPI only carries the addresses. */
#pragma once

#include "backends/ucx/ucx_library.h"
#include "harness/memory/gpu.h"

#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct fb_ucp_needs {
    uint64_t features; /* with UCP_FEATURE_WAKEUP, waiting sleeps */
    int workers;
    ucs_thread_mode_t mode; /* the least that the benchmark needs */
    bool yields;            /* waiting must give up the core, because someone else needs it */
} fb_ucp_needs;

typedef struct fb_ucp_session {
    fb_ucx ucx;
    ucp_context_h context;
    ucp_worker_h *workers;
    int worker_count;
    struct fb_channel *channels;
    size_t channel_count;
    bool yields, sleeps;
    pthread_t progress_thread;
    const fb_gpu *gpu; /* of that thread, or NULL */
    atomic_bool progressing;
} fb_ucp_session;

typedef struct fb_channel {
    ucp_ep_h endpoint;
    ucp_worker_h worker;
} fb_channel;

/* Close the session even after a failure. */
fb_status fb_ucp_open(fb_ucp_session *session, const fb_ucp_needs *request, fb_error *error);
/* Adds a channel from `worker` to rank `to`, while rank `from` does the same towards this rank. */
fb_status fb_ucp_connect(fb_ucp_session *session, int worker, MPI_Comm comm, int to, int from,
                         fb_error *error);
void fb_ucp_start_progress_thread(fb_ucp_session *session, const fb_gpu *gpu);
/* One turn on every worker. The argument is the session. */
void fb_ucp_progress(void *session);
/* The peers must keep making progress until every rank has disconnected, and only then close. */
void fb_ucp_disconnect(fb_ucp_session *session);
void fb_ucp_close(fb_ucp_session *session);

/* Sends `own` to rank `to` and returns what rank `from` sent. The caller frees it. */
void *fb_swap_bytes(MPI_Comm comm, int to, int from, const void *own, size_t length);

_Noreturn void fb_ucp_die(const fb_ucp_session *session, const char *call, ucs_status_t status);

static inline void fb_ucp_poll(const fb_ucp_session *session, ucp_worker_h worker)
{
    if (!session->ucx.ucp_worker_progress(worker) && session->yields)
        sched_yield();
}

/* Until the worker has an event. */
void fb_ucp_sleep(const fb_ucp_session *session, ucp_worker_h worker);

/* One turn of a wait, with `idle` false at first. Progress can end a wait and yet report nothing,
 * so the sleep comes only in the next turn, once the caller has looked again. */
static inline void fb_ucp_turn(const fb_ucp_session *session, ucp_worker_h worker, bool *idle)
{
    if (__builtin_expect(!session->sleeps, 1)) {
        fb_ucp_poll(session, worker);
        return;
    }
    if (*idle)
        fb_ucp_sleep(session, worker);
    *idle = !session->ucx.ucp_worker_progress(worker);
}

/* Waits until the request has ended, and leaves it to be freed. */
static inline ucs_status_t fb_ucp_await(const fb_ucp_session *session, ucp_worker_h worker,
                                        void *request)
{
    ucs_status_t status;
    bool idle = false;
    while ((status = session->ucx.ucp_request_check_status(request)) == UCS_INPROGRESS)
        fb_ucp_turn(session, worker, &idle);
    return status;
}

/* Completes what a UCP call returned. */
static inline void fb_ucp_wait(const fb_ucp_session *session, ucp_worker_h worker,
                               ucs_status_ptr_t request)
{
    if (!request)
        return;
    if (UCS_PTR_IS_ERR(request))
        fb_ucp_die(session, "a UCP operation", UCS_PTR_STATUS(request));
    ucs_status_t status = fb_ucp_await(session, worker, request);
    session->ucx.ucp_request_free(request);
    if (status != UCS_OK)
        fb_ucp_die(session, "a UCP operation", status);
}

/* The same for several, on the first worker. */
static inline void fb_ucp_wait_for_all(const fb_ucp_session *session, ucs_status_ptr_t *requests,
                                       int count)
{
    for (int i = 0; i < count; i++)
        fb_ucp_wait(session, session->workers[0], requests[i]);
}
