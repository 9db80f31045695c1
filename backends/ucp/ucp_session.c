#include "backends/ucp/ucp_session.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

void fb_ucp_die(const fb_ucp_session *session, const char *call, ucs_status_t status)
{
    fb_die(FB_ERROR, "%s failed: %s; if a peer has died, its own message says why", call,
           session->ucx.ucs_status_string(status));
}

static fb_status refuse(const fb_ucp_session *session, const char *call, ucs_status_t status,
                        fb_error *error)
{
    bool missing = status == UCS_ERR_NO_DEVICE || status == UCS_ERR_UNREACHABLE ||
                   status == UCS_ERR_UNSUPPORTED;
    return fb_fail(error, missing ? FB_UNAVAILABLE : FB_ERROR,
                   "%s failed: %s; check --transport and the UCX_* settings", call,
                   session->ucx.ucs_status_string(status));
}

static fb_status add_worker(fb_ucp_session *session, ucs_thread_mode_t mode, fb_error *error)
{
    static const char *const names[] = {"single", "serialized", "multi"};
    ucp_worker_params_t params = {.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                  .thread_mode = mode};
    ucp_worker_attr_t granted = {.field_mask = UCP_WORKER_ATTR_FIELD_THREAD_MODE};
    ucs_status_t status = session->ucx.ucp_worker_create(session->context, &params,
                                                         &session->workers[session->worker_count]);
    if (status != UCS_OK)
        return refuse(session, "ucp_worker_create", status, error);
    session->ucx.ucp_worker_query(session->workers[session->worker_count++], &granted);
    /* UCX grants less without a word, and two threads in a serialized worker crash now and then. */
    if (granted.thread_mode < mode)
        return fb_fail(
            error, FB_UNAVAILABLE,
            "this pattern needs a UCP worker in thread mode '%s', but UCX granted '%s'; use a UCX "
            "built with --enable-mt, or a worker per thread and no progress thread",
            names[mode], names[granted.thread_mode]);
    return FB_OK;
}

fb_status fb_ucp_open(fb_ucp_session *session, const fb_ucp_needs *request, fb_error *error)
{
    ucp_params_t params = {.field_mask =
                               UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_MT_WORKERS_SHARED,
                           .features = request->features,
                           .mt_workers_shared = request->workers > 1};
    ucp_config_t *config;
    *session =
        (fb_ucp_session){.yields = request->yields,
                         .sleeps = request->features & UCP_FEATURE_WAKEUP,
                         .workers = fb_alloc((size_t)request->workers, sizeof(ucp_worker_h))};
    FB_TRY(fb_ucx_load(&session->ucx, error));
    ucs_status_t status = session->ucx.ucp_config_read(NULL, NULL, &config);
    if (status != UCS_OK)
        return refuse(session, "ucp_config_read", status, error);
    status = session->ucx.ucp_init_version(UCP_API_MAJOR, FB_OLDEST_UCX, &params, config,
                                           &session->context);
    session->ucx.ucp_config_release(config);
    if (status != UCS_OK)
        return refuse(session, "ucp_init", status, error);
    while (session->worker_count < request->workers)
        FB_TRY(add_worker(session, request->mode, error));
    return FB_OK;
}

void *fb_swap_bytes(MPI_Comm comm, int to, int from, const void *own, size_t length)
{
    int sent = (int)length, received = 0;
    PMPI_Sendrecv(&sent, 1, MPI_INT, to, 0, &received, 1, MPI_INT, from, 0, comm,
                  MPI_STATUS_IGNORE);
    void *theirs = fb_alloc((size_t)received, 1);
    PMPI_Sendrecv(own, sent, MPI_BYTE, to, 0, theirs, received, MPI_BYTE, from, 0, comm,
                  MPI_STATUS_IGNORE);
    return theirs;
}

fb_status fb_ucp_connect(fb_ucp_session *session, int worker, MPI_Comm comm, int to, int from,
                         fb_error *error)
{
    fb_channel channel = {.worker = session->workers[worker]};
    ucp_address_t *own;
    size_t length;
    ucs_status_t status = session->ucx.ucp_worker_get_address(channel.worker, &own, &length);
    if (status != UCS_OK)
        fb_ucp_die(session, "ucp_worker_get_address", status);
    void *theirs = fb_swap_bytes(comm, from, to, own, length);
    session->ucx.ucp_worker_release_address(channel.worker, own);
    ucp_ep_params_t params = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS, .address = theirs};
    status = session->ucx.ucp_ep_create(channel.worker, &params, &channel.endpoint);
    free(theirs);
    if (status != UCS_OK)
        return refuse(session, "ucp_ep_create", status, error);
    FB_PUSH(session->channels, session->channel_count, channel);
    return FB_OK;
}

void fb_ucp_sleep(const fb_ucp_session *session, ucp_worker_h worker)
{
    ucs_status_t status = session->ucx.ucp_worker_wait(worker);
    if (status != UCS_OK)
        fb_ucp_die(session, "ucp_worker_wait", status);
}

void fb_ucp_progress(void *session)
{
    const fb_ucp_session *self = session;
    for (int i = 0; i < self->worker_count; i++)
        fb_ucp_poll(self, self->workers[i]);
}

static void *keep_progressing(void *session)
{
    fb_ucp_session *self = session;
    if (self->gpu) /* a CUDA context is current for one thread only */
        fb_gpu_make_current(self->gpu);
    while (self->progressing)
        fb_ucp_progress(session);
    return NULL;
}

void fb_ucp_start_progress_thread(fb_ucp_session *session, const fb_gpu *gpu)
{
    session->gpu = gpu;
    session->progressing = true;
    int failure = pthread_create(&session->progress_thread, NULL, keep_progressing, session);
    if (failure)
        fb_die(FB_ERROR, "cannot start the progress thread: %s", strerror(failure));
}

void fb_ucp_disconnect(fb_ucp_session *session)
{
    if (atomic_exchange(&session->progressing, false))
        pthread_join(session->progress_thread, NULL);
    for (size_t i = 0; i < session->channel_count; i++) {
        ucs_status_ptr_t request =
            session->ucx.ucp_ep_close_nbx(session->channels[i].endpoint, &(ucp_request_param_t){0});
        /* The peer may have closed first, which is no error now. */
        if (!UCS_PTR_IS_PTR(request))
            continue;
        while (session->ucx.ucp_request_check_status(request) == UCS_INPROGRESS)
            fb_ucp_progress(session);
        session->ucx.ucp_request_free(request);
    }
}

void fb_ucp_close(fb_ucp_session *session)
{
    for (int i = 0; i < session->worker_count; i++)
        session->ucx.ucp_worker_destroy(session->workers[i]);
    if (session->context)
        session->ucx.ucp_cleanup(session->context);
    free(session->channels);
    free(session->workers);
}
