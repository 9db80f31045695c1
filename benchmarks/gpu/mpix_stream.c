#include "gpu/mpix_stream.h"

#ifdef FB_HAVE_STREAMS

/* A host stream's channel has no lock: its owner alone may drive it. There the thread serves the
 * rest of MPI. */
static MPIX_Stream served_by_thread(const fb_trial *t, MPIX_Stream stream)
{
    return fb_uses_cuda(t->settings) ? stream : MPIX_STREAM_NULL;
}

fb_status fb_mpix_open(fb_mpix_stream *stream, fb_trial *t, void *cuda_stream,
                       FB_UNUSED fb_error *error)
{
    MPI_Info info;
    PMPI_Info_create(&info);
    if (cuda_stream) {
        PMPI_Info_set(info, "type", "cudaStream_t");
        MPIX_Info_set_hex(info, "value", cuda_stream, sizeof(void *));
    }
    MPIX_Stream_create(info, stream);
    PMPI_Info_free(&info);
    MPIX_Stream_comm_create(t->job->comm, *stream, &t->comm);
    /* Not before: making the communicator drives the same UCP worker, and two threads in one abort.
     */
    if (t->settings->progress_thread)
        MPIX_Start_progress_thread(served_by_thread(t, *stream));
    return FB_OK;
}

void fb_mpix_close(fb_mpix_stream *stream, fb_trial *t)
{
    if (t->settings->progress_thread)
        MPIX_Stop_progress_thread(served_by_thread(t, *stream));
    PMPI_Comm_free(&t->comm);
    MPIX_Stream_free(stream);
}

void fb_mpix_send(const fb_trial *t, const char *data)
{
    MPIX_Send_enqueue(data, t->count, t->type, t->peer, FB_TAG, t->comm);
}

void fb_mpix_recv(const fb_trial *t, char *data)
{
    MPIX_Recv_enqueue(data, t->count, t->type, t->peer, FB_TAG, t->comm, MPI_STATUS_IGNORE);
}

#else

_Noreturn static void unreachable(void)
{
    fb_die(FB_ERROR, "an MPIX_Stream was used without being opened");
}

fb_status fb_mpix_open(FB_UNUSED fb_mpix_stream *stream, FB_UNUSED fb_trial *t,
                       FB_UNUSED void *cuda_stream, fb_error *error)
{
    return fb_mpi_lacks("MPIX_Stream_create", error);
}

void fb_mpix_close(FB_UNUSED fb_mpix_stream *stream, FB_UNUSED fb_trial *t)
{
    unreachable();
}

void fb_mpix_send(FB_UNUSED const fb_trial *t, FB_UNUSED const char *data)
{
    unreachable();
}

void fb_mpix_recv(FB_UNUSED const fb_trial *t, FB_UNUSED char *data)
{
    unreachable();
}

#endif
