#include "backends/nccl/session.h"

#include "backends/nccl/log.h"
#include "harness/job/rank_state.h"

#include <sched.h>

static int close_session(FB_UNUSED MPI_Comm comm, FB_UNUSED int key, void *value,
                         FB_UNUSED void *extra)
{
    fb_nccl_session *session = value;
    FB_NCCL_CALL(CommDestroy, session->comm);
    FB_CUDA(session->gpu, cuEventDestroy, session->start);
    FB_CUDA(session->gpu, cuEventDestroy, session->end);
    fb_nccl_log_catch_up();
    fb_nccl_route_free(&session->routes[0]);
    fb_nccl_route_free(&session->routes[1]);
    free(session);
    return MPI_SUCCESS;
}

static fb_nccl_session *open_session(const fb_bench_args *t)
{
    fb_nccl_session *session = fb_alloc(1, sizeof *session);
    ncclUniqueId id = {{0}};
    char no_method[1];
    session->gpu = t->gpu;
    fb_enter_phase("ncclCommInitRank", FB_NO_SIZE);
    if (t->rank == 0)
        FB_NCCL_CALL(GetUniqueId, &id);
    PMPI_Bcast(&id, sizeof id, MPI_BYTE, 0, t->comm);
    FB_NCCL_CALL(CommInitRank, &session->comm, t->ranks, id, t->rank);
    fb_enter_phase("set-up", FB_NO_SIZE);
    /* Before 2.22 it connects its collectives at once. */
    fb_nccl_log_collect(&session->routes[0], no_method, sizeof no_method);
    FB_CUDA(t->gpu, cuEventCreate, &session->start, CU_EVENT_DEFAULT);
    FB_CUDA(t->gpu, cuEventCreate, &session->end, CU_EVENT_DEFAULT);
    return session;
}

fb_status fb_nccl_open(fb_bench_args *t, FB_UNUSED fb_error *error)
{
    static int key = MPI_KEYVAL_INVALID;
    int found;
    if (key == MPI_KEYVAL_INVALID)
        PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, close_session, &key, NULL);
    fb_gpu_make_current(t->gpu);
    PMPI_Comm_get_attr(t->job->control, key, &t->state, &found);
    if (!found)
        PMPI_Comm_set_attr(t->job->control, key, t->state = open_session(t));
    fb_session_of(t)->has_sent = false;
    return FB_OK;
}

void fb_nccl_send(const fb_bench_args *t, const char *from, int blocks, int peer)
{
    fb_session_of(t)->has_sent = true;
    FB_NCCL_CALL(Send, from, fb_nccl_count(t) * (size_t)blocks, fb_nccl_type(t), peer,
                 FB_ON_OWN_STREAM(t));
}

void fb_nccl_receive(const fb_bench_args *t, char *to, int blocks, int peer)
{
    fb_session_of(t)->has_sent = true;
    FB_NCCL_CALL(Recv, to, fb_nccl_count(t) * (size_t)blocks, fb_nccl_type(t), peer,
                 FB_ON_OWN_STREAM(t));
}

/* cuStreamSynchronize would not return once a peer or a link has gone. */
void fb_nccl_wait(const fb_bench_args *t)
{
    CUresult result;
    while ((result = FB_CUDA_TRY(t->gpu, cuStreamQuery, t->gpu->stream)) == CUDA_ERROR_NOT_READY) {
        unsigned failure;
        FB_NCCL_CALL(CommGetAsyncError, fb_session_of(t)->comm, &failure);
        fb_nccl_check("a call that NCCL had queued", failure);
        sched_yield(); /* to NCCL's thread for the network */
    }
    fb_cuda_check(&t->gpu->cuda, "cuStreamQuery", result);
}
