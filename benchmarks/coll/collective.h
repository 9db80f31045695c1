/* The loops and rules that all collectives share. A file states an operation's arguments once, with
 * FB_COLLECTIVE_CALL, and gets its blocking, non-blocking and persistent forms. */
#pragma once

#include "harness/benchmark_ops.h"

#if defined(FB_HAVE_PERSISTENT)
#define FB_PERSISTENT_CALL(name, ...) MPI_##name##_init(__VA_ARGS__, MPI_INFO_NULL, t->requests)
#elif defined(FB_HAVE_MPIX_PERSISTENT)
#include <mpi-ext.h>
#define FB_PERSISTENT_CALL(name, ...) MPIX_##name##_init(__VA_ARGS__, MPI_INFO_NULL, t->requests)
#else
#define FB_PERSISTENT_CALL(name, ...) \
    fb_die(FB_UNAVAILABLE, "%s has no MPI_" #name "_init; build with an MPI 4 library", \
           fb_mpi_name().text)
#endif

typedef void fb_call(fb_bench_args *t);

static inline void fb_rotate_root(fb_bench_args *t)
{
    if (t->timed && t->settings->root == FB_ROTATE)
        t->root = (t->root + 1) % t->ranks;
}

/* Every rank times its own call, and an untimed barrier follows it, unless it is a barrier itself.
 */
static inline __attribute__((always_inline)) void fb_time_calls(fb_bench_args *t, size_t iterations,
                                                                fb_call *call)
{
    if (t->settings->benchmark->sizes.kind == FB_WITHOUT_SIZE) {
        double start = fb_now();
        for (size_t i = 0; i < iterations; i++)
            call(t);
        t->clocks[FB_TOTAL] = fb_now() - start;
        return;
    }
    for (size_t i = 0; i < iterations; i++) {
        double start = fb_now();
        call(t);
        t->clocks[FB_TOTAL] += fb_now() - start;
        fb_realign(t);
        fb_rotate_root(t);
    }
}

void fb_time_persistent(fb_bench_args *t, size_t iterations);
/* Times the operation alone, and then with a computation of that length before `finish`. A rank
 * that is not `counted` does not compute. */
void fb_time_overlap_of(fb_bench_args *t, size_t iterations, fb_call *start, fb_call *finish,
                        fb_call *between);
/* For an operation that `start` leaves in the first request. */
void fb_time_overlap(fb_bench_args *t, size_t iterations, fb_call *start);

/* Defines the loops of the three forms. The arguments may use `t`, and fb_vectors(t) in the v and w
 * forms. */
#define FB_COLLECTIVE_CALL(Blocking, Nonblocking, ...) \
    static const char operation[] = #Blocking; \
    static inline void call(fb_bench_args *t) \
    { \
        MPI_##Blocking(__VA_ARGS__); \
    } \
    static void start(fb_bench_args *t) \
    { \
        MPI_##Nonblocking(__VA_ARGS__, t->requests); \
    } \
    static void run_blocking(fb_bench_args *t, size_t iterations) \
    { \
        fb_time_calls(t, iterations, call); \
    } \
    static void run_nonblocking(fb_bench_args *t, size_t iterations) \
    { \
        fb_time_overlap(t, iterations, start); \
    } \
    static void make_request(fb_bench_args *t) \
    { \
        fb_fill_vectors(t); \
        FB_PERSISTENT_CALL(Blocking, __VA_ARGS__); \
    }

/* Defines the ops of NAME, iNAME and NAME_persistent from what they share. */
#define FB_COLLECTIVE_OPS(name, ...) \
    FB_FORM_OPS(name, FB_BLOCKING_FORM, run_blocking, fb_fill_vectors, NULL, __VA_ARGS__); \
    FB_FORM_OPS(i##name, FB_NONBLOCKING_FORM, run_nonblocking, fb_fill_vectors, NULL, \
                __VA_ARGS__); \
    FB_FORM_OPS(name##_persistent, FB_PERSISTENT_FORM, fb_time_persistent, make_request, \
                fb_free_persistent_request, __VA_ARGS__)
#define FB_FORM_OPS(name, call_form, loop, setup, teardown, ...) \
    const fb_benchmark_ops fb_##name##_ops = {.run = loop, \
                                              .setup_size = setup, \
                                              .teardown_size = teardown, \
                                              .layout = FB_PACKED, \
                                              .own_clock = true, \
                                              .collective = operation, \
                                              .form = call_form, \
                                              __VA_ARGS__}
void fb_free_persistent_request(fb_bench_args *t);

/* The per-peer arguments of the v and w forms: equal blocks, one after another. */
typedef struct fb_vector_arguments {
    int length;
    int *counts, *starts, *byte_starts;
    int *recv_counts; /* differ from `counts` only with --traffic, whose blocks may end early */
    MPI_Aint *addresses;
    MPI_Datatype *types;
    /* Neighbourhoods only */
    int *sources, *source_blocks, incoming, outgoing;
} fb_vector_arguments;

static inline const fb_vector_arguments *fb_vectors(const fb_bench_args *t)
{
    return t->state;
}

void fb_allocate_vectors(fb_bench_args *t, int length);
fb_status fb_open_vectors(fb_bench_args *t, fb_error *error);
/* Does nothing for a form that has none. */
void fb_fill_vectors(fb_bench_args *t);
void fb_close_vectors(fb_bench_args *t);
#define FB_WITH_VECTORS .open = fb_open_vectors, .close = fb_close_vectors

/* Under -k rotate any rank may be the root, and needs a root's buffers. */
static inline bool fb_may_be_root(const fb_bench_args *t)
{
    return t->rank == t->root || t->settings->root == FB_ROTATE;
}

static inline bool fb_root_in_place(const fb_bench_args *t)
{
    return t->settings->in_place && t->rank == t->root;
}

static inline const void *fb_source(const fb_bench_args *t)
{
    return t->settings->in_place ? MPI_IN_PLACE : t->send;
}

static inline const void *fb_rooted_source(const fb_bench_args *t)
{
    return fb_root_in_place(t) ? MPI_IN_PLACE : t->send;
}

fb_blocks fb_one_block_each(const fb_bench_args *t);
/* The preset of a reduction: with -l, this rank's input. */
fb_content fb_input_in_place(const fb_bench_args *t, int block);
/* Bus bytes: one block, or one block for each other rank. */
double fb_one_block(const fb_bench_args *t);
double fb_block_per_peer(const fb_bench_args *t);
