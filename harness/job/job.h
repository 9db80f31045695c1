/* A group of ranks, and how the harness talks among them. It uses PMPI_ calls on a communicator of
 * its own, so a profiler or a fault shim sees the benchmark's traffic and nothing else. */
#pragma once

#include "base/text.h"
#include "records/point.h"

#include <mpi.h>

typedef struct fb_job {
    MPI_Comm comm;    /* the benchmark's */
    MPI_Comm control; /* the harness's */
    MPI_Comm node;
    int rank, ranks, local_rank, local_ranks;
    int node_index, nodes; /* numbered in the order of their lowest ranks */
    char host[FB_HOST_LENGTH];
    double init_seconds; /* that MPI_Init took */
    bool unbound;        /* some may run on any core */
    bool crowded;        /* some ranks of the job, or their threads, share a core */

    /* Keeps another library's transfers moving while this rank waits in MPI. */
    void (*progress)(void *);
    void *progress_state;
} fb_job;

/* Everything here is collective, unless it says otherwise. */
void fb_job_open(fb_job *job, MPI_Comm comm);
/* Renames the hosts to Slurm's names for them, if each has one of its own. */
bool fb_job_use_slurm_names(fb_job *job);
void fb_job_close(fb_job *job);
/* Makes a job of the ranks with the same `colour`, in the order of `key`. False for MPI_UNDEFINED.
 */
bool fb_job_split(const fb_job *whole, int colour, int key, fb_job *part);
void fb_job_close_part(fb_job *part);

void fb_job_barrier(const fb_job *job);
/* In place, with the result on every rank. */
void fb_job_reduce(const fb_job *job, void *values, int count, MPI_Datatype type, MPI_Op op);
bool fb_job_any(const fb_job *job, bool condition);
/* Gives every rank the error of the lowest rank that has one. */
fb_status fb_job_agree(const fb_job *job, fb_status status, fb_error *error);
/* On rank 0 of `comm`, every rank's text in rank order, less the NULL ones. Empty elsewhere. */
fb_strings fb_gather_text(MPI_Comm comm, const char *text);

/* The same for `count` items of `size` bytes. On rank 0 `count` becomes the total. The caller frees
 * them. */
void *fb_gather_items(MPI_Comm comm, const void *items, size_t *count, size_t size);

/* Not collective. MPI errors on these end the job with exit code 6. */
void fb_catch_errors(MPI_Comm comm);
void fb_catch_window_errors(MPI_Win window);
