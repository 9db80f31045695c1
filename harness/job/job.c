#include "harness/job/job.h"

#include "base/alloc.h"
#include "harness/job/same_host.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* By host name rather than MPI_COMM_TYPE_SHARED, which MPICH answers with one rank per node once it
 * is told to use UCX within nodes. Two splits use 62 bits of the hash. */
void fb_job_open(fb_job *job, MPI_Comm comm)
{
    char host[256] = "";
    *job = (fb_job){.comm = comm};
    gethostname(host, sizeof host - 1);
    FB_SET_TEXT(job->host, host);
    fb_catch_errors(comm);
    PMPI_Comm_dup(comm, &job->control);
    PMPI_Comm_rank(comm, &job->rank);
    PMPI_Comm_size(comm, &job->ranks);
    job->node = fb_split_by_host(job->control, host);
    PMPI_Comm_rank(job->node, &job->local_rank);
    PMPI_Comm_size(job->node, &job->local_ranks);

    /* MPI_Scan would do, but MPIs pass it from rank to rank, or between all pairs. */
    MPI_Comm leaders;
    int place[2] = {0};
    PMPI_Comm_split(job->control, job->local_rank ? MPI_UNDEFINED : 0, job->rank, &leaders);
    if (leaders != MPI_COMM_NULL) {
        PMPI_Comm_rank(leaders, &place[0]);
        PMPI_Comm_size(leaders, &place[1]);
        PMPI_Comm_free(&leaders);
    }
    PMPI_Bcast(place, 2, MPI_INT, 0, job->node);
    job->node_index = place[0];
    job->nodes = place[1];
}

/* Some launchers copy the environment of the batch script to every node. Then the process that
 * Slurm started is not on this one. */
static const char *slurm_node_name(void)
{
    const char *name = getenv("SLURMD_NODENAME"), *task = getenv("SLURM_TASK_PID");
    bool copied = task && kill((pid_t)strtol(task, NULL, 10), 0) != 0 && errno == ESRCH;
    return name && !copied ? name : "";
}

bool fb_job_use_slurm_names(fb_job *job)
{
    const char *name = slurm_node_name();
    int namesakes;
    if (fb_job_any(job, !*name))
        return false;
    MPI_Comm node = fb_split_by_host(job->control, name);
    PMPI_Comm_size(node, &namesakes);
    PMPI_Comm_free(&node);
    if (fb_job_any(job, namesakes != job->local_ranks))
        return false;
    FB_SET_TEXT(job->host, name);
    return true;
}

void fb_job_close(fb_job *job)
{
    PMPI_Comm_free(&job->node);
    PMPI_Comm_free(&job->control);
}

bool fb_job_split(const fb_job *whole, int colour, int key, fb_job *part)
{
    MPI_Comm comm;
    PMPI_Comm_split(whole->control, colour, key, &comm);
    if (comm == MPI_COMM_NULL)
        return false;
    fb_job_open(part, comm);
    FB_SET_TEXT(part->host, whole->host);
    part->crowded = whole->crowded;
    part->unbound = whole->unbound;
    return true;
}

void fb_job_close_part(fb_job *part)
{
    fb_job_close(part);
    PMPI_Comm_free(&part->comm);
}

/* Once every rank is here, nobody is waiting on the other library, so blocking calls are safe. */
static void settle(const fb_job *job)
{
    MPI_Request request;
    int done = !job->progress;
    if (job->progress)
        PMPI_Ibarrier(job->control, &request);
    while (!done) {
        for (int i = 0; i < 32; i++)
            job->progress(job->progress_state);
        PMPI_Test(&request, &done, MPI_STATUS_IGNORE);
    }
}

void fb_job_barrier(const fb_job *job)
{
    settle(job);
    PMPI_Barrier(job->control);
}

void fb_job_reduce(const fb_job *job, void *values, int count, MPI_Datatype type, MPI_Op op)
{
    settle(job);
    PMPI_Allreduce(MPI_IN_PLACE, values, count, type, op, job->control);
}

bool fb_job_any(const fb_job *job, bool condition)
{
    int any = condition;
    fb_job_reduce(job, &any, 1, MPI_INT, MPI_MAX);
    return any;
}

fb_status fb_job_agree(const fb_job *job, fb_status status, fb_error *error)
{
    int first = status ? job->rank : job->ranks;
    fb_job_reduce(job, &first, 1, MPI_INT, MPI_MIN);
    if (first == job->ranks)
        return FB_OK;
    PMPI_Bcast(error, sizeof *error, MPI_BYTE, first, job->control);
    return error->status;
}

void *fb_gather_items(MPI_Comm comm, const void *items, size_t *count, size_t size)
{
    int rank, ranks, length = (int)(*count * size), total = 0;
    PMPI_Comm_rank(comm, &rank);
    PMPI_Comm_size(comm, &ranks);
    size_t senders = rank == 0 ? (size_t)ranks : 0;
    int *lengths = fb_alloc(senders, sizeof(int)), *starts = fb_alloc(senders, sizeof(int));
    PMPI_Gather(&length, 1, MPI_INT, lengths, 1, MPI_INT, 0, comm);
    for (size_t i = 0; i < senders; total += lengths[i++])
        starts[i] = total;
    void *all = fb_alloc((size_t)total, 1);
    PMPI_Gatherv(items ? items : "", length, MPI_BYTE, all, lengths, starts, MPI_BYTE, 0, comm);
    *count = (size_t)total / size;
    free(starts);
    free(lengths);
    return all;
}

fb_strings fb_gather_text(MPI_Comm comm, const char *text)
{
    fb_strings all = {0};
    size_t bytes = text ? strlen(text) + 1 : 0;
    FB_AUTO_FREE char *joined = fb_gather_items(comm, text, &bytes, 1);
    for (size_t at = 0; at < bytes; at += strlen(joined + at) + 1)
        fb_strings_add(&all, "%s", joined + at);
    return all;
}

_Noreturn static void die_of(int code)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    int length, class = 0;
    PMPI_Error_string(code, text, &length);
    PMPI_Error_class(code, &class);
    /* MPICH gives a stack of lines, with the cause last. */
    for (char *end; (end = strchr(text, '\n'));)
        *end = ' ';
    fb_die(class == MPI_ERR_UNSUPPORTED_OPERATION ? FB_UNAVAILABLE : FB_ERROR,
           "an MPI call failed: %s; any line from UCX or the MPI above says more", text);
}

static void on_comm_error(FB_UNUSED MPI_Comm *comm, int *code, ...)
{
    die_of(*code);
}

static void on_window_error(FB_UNUSED MPI_Win *window, int *code, ...)
{
    die_of(*code);
}

void fb_catch_errors(MPI_Comm comm)
{
    MPI_Errhandler handler;
    PMPI_Comm_create_errhandler(on_comm_error, &handler);
    PMPI_Comm_set_errhandler(comm, handler);
    PMPI_Errhandler_free(&handler);
}

void fb_catch_window_errors(MPI_Win window)
{
    MPI_Errhandler handler;
    PMPI_Win_create_errhandler(on_window_error, &handler);
    PMPI_Win_set_errhandler(window, handler);
    PMPI_Errhandler_free(&handler);
}
