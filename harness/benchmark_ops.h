/* The half of a benchmark that runs in the MPI executable: a loop, and a rule for what each rank
 * then holds. It parses nothing, prints nothing and computes no statistics. */
#pragma once

#include "base/clock.h"
#include "harness/job/job.h"
#include "harness/memory/memory.h"
#include "harness/stack/mpi_stack.h"
#include "harness/timing/timing.h"

enum { FB_TAG = 1, FB_ACK_TAG = 2, FB_FIRST_FREE_TAG = 16 };

/* Which way the data goes between the two ranks of a pair. */
typedef enum fb_flow { FB_ROUND_TRIP, FB_ONE_WAY, FB_BOTH_WAYS } fb_flow;

typedef struct fb_bench_args {
    const fb_settings *settings;
    fb_job *job;
    fb_gpu *gpu;   /* NULL unless buffers are CUDA's */
    MPI_Comm comm; /* with --groups, these are of this rank's group */
    int rank, ranks;

    int peer;     /* in a pair; MPI_PROC_NULL for a rank that is in none */
    bool leads;   /* the pair's first rank */
    bool counted; /* this rank's time enters the figure */
    fb_flow flow;
    int root;

    size_t size; /* of one block, which is `count` of `type` */
    int count;
    MPI_Datatype type;
    fb_element element;
    int window;
    char *send, *recv; /* the first blocks; see fb_send_block */
    size_t stride;
    fb_buffer send_buffer, recv_buffer;
    MPI_Request *requests; /* two per message of the window */

    bool timed; /* false while proving and validating */
    /* Moves on to the next cold or fresh buffers; NULL for hot ones. The harness calls it before
     * every iteration, so only a loop that sends twice in one has to. Collective. */
    void (*next_buffers)(struct fb_bench_args *t);
    double clocks[FB_CLOCKS];
    double seconds; /* that an iteration has been found to take, once it has been timed */

    fb_name component;  /* the part of the MPI that does the work, if not the usual one */
    const char *method; /* which way it works, for a benchmark that chooses among several */
    void *state;        /* the benchmark's own */
} fb_bench_args;

typedef struct fb_blocks {
    size_t send, recv;
} fb_blocks;

typedef struct fb_launch fb_launch;
typedef void fb_loop(fb_bench_args *t, size_t iterations);

/* Only `run` and `blocks` are required, and `expect` if there are receive blocks. */
typedef struct fb_benchmark_ops {
    fb_loop *run;
    fb_blocks (*blocks)(const fb_bench_args *t);
    /* What a receive block holds after one iteration, and before it if that is not poison. */
    fb_content (*expect)(const fb_bench_args *t, int block);
    fb_content (*preset)(const fb_bench_args *t, int block);
    /* For a bandwidth, the messages of one iteration; for a latency, the one-way trips. 1 if NULL.
     */
    double (*messages)(const fb_bench_args *t);
    /* The bytes over the busiest link in one iteration, as nccl-tests counts them. */
    double (*bus_bytes)(const fb_bench_args *t);
    fb_flow flow;
    const char *carrier;    /* of the data, where that is known without a proof */
    const char *collective; /* the MPI operation, such as "Bcast", for naming its component */
    fb_call_form form;

    enum {
        FB_SHARED,   /* timed blocks are all one buffer, unless -b multiple */
        FB_DISTINCT, /* each block has its own place */
        FB_PACKED,   /* and they must touch, as in a collective's vector */
    } layout;
    bool own_clock; /* `run` sets clocks[FB_TOTAL] */
    bool one_sided; /* a peer reaches into these buffers at a time of its own choosing */
    bool rma;       /* it puts, gets or updates, and the target only waits */
    bool varies;    /* timed iterations leave different things in the buffers */
    bool threaded;  /* needs MPI_THREAD_MULTIPLE */

    void (*before_mpi)(void); /* for settings that the MPI reads as it starts */
    /* Collective. For a default that depends on what the MPI does. */
    void (*settle)(const fb_job *job, fb_settings *settings);
    /* Why this case is left out here, or NULL; see catalog/cases.h. The same on every rank. */
    const char *(*obstacle)(const fb_settings *settings);
    /* Collective, in this order; `close` runs if `open` succeeded. */
    fb_status (*open)(fb_bench_args *t, fb_error *error);
    fb_status (*register_buffers)(fb_bench_args *t, fb_error *error); /* once the buffers exist */
    void (*setup_size)(fb_bench_args *t); /* once size, window and stride are set */
    void (*teardown_size)(fb_bench_args *t);
    void (*close)(fb_bench_args *t);

    /* Replaces a round of data validation. */
    fb_status (*check)(fb_bench_args *t, fb_loop *run, uint64_t round, fb_error *error);
    /* Replaces the whole sweep over sizes. */
    fb_status (*sweep)(fb_launch *launch, const fb_settings *settings, fb_variant variant,
                       fb_error *error);
} fb_benchmark_ops;

static inline char *fb_send_block(const fb_bench_args *t, int block)
{
    return t->send + (size_t)block * t->stride;
}

static inline char *fb_recv_block(const fb_bench_args *t, int block)
{
    return t->recv + (size_t)block * t->stride;
}

static inline int fb_blocks_in_flight(const fb_bench_args *t)
{
    return t->window * (int)fb_list_length(t->settings);
}

/* These go round the calls that start a window's messages. Only lists pay for the readings. */
static inline double fb_begin_posting(const fb_bench_args *t)
{
    return fb_sends_lists(t->settings) ? fb_now() : 0;
}

static inline void fb_end_posting(fb_bench_args *t, double began)
{
    if (fb_sends_lists(t->settings))
        t->clocks[FB_START] += fb_now() - began;
}

/* Whether to make the untimed barrier that OSU puts between iterations. The proof must not see it.
 */
static inline bool fb_realigns(const fb_bench_args *t)
{
    return t->timed && t->settings->start == FB_AFTER_BARRIER;
}

static inline void fb_realign(const fb_bench_args *t)
{
    if (fb_realigns(t))
        fb_job_barrier(t->job);
}

/* For `open`, where this MPI lacks what the benchmark needs. */
static inline fb_status fb_mpi_lacks(const char *call, fb_error *error)
{
    return fb_fail(error, FB_UNAVAILABLE,
                   "%s has no %s; build with an MPI that does (make MPICC=...)", fb_mpi_name().text,
                   call);
}
