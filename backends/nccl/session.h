/* A communicator, and the calls on it. It takes seconds to make, so it lasts as long as its job. */
#pragma once

#include "backends/nccl/library.h"
#include "backends/nccl/route.h"
#include "harness/benchmark_ops.h"
#include "harness/memory/cuda_driver.h"

enum { FB_NCCL_GRAPHS = 7 };

typedef struct fb_nccl_session {
    fb_nccl_comm comm;
    fb_gpu *gpu;
    CUevent start, end;
    CUgraphExec graphs[FB_NCCL_GRAPHS]; /* of 1, 2, 4, ... iterations at this size */
    double latest;                      /* seconds that an iteration last took */
    /* NCCL's collectives have connections of their own, and so have its sends. */
    fb_nccl_route routes[2];
    bool has_sent;
    bool proving;
} fb_nccl_session;

/* An op's `open`. It sets t->state. */
fb_status fb_nccl_open(fb_bench_args *t, fb_error *error);

static inline fb_nccl_session *fb_session_of(const fb_bench_args *t)
{
    return t->state;
}

/* The last two arguments of a call. */
#define FB_ON_OWN_STREAM(t) fb_session_of(t)->comm, (t)->gpu->stream

static inline unsigned fb_nccl_type(const fb_bench_args *t)
{
#define FB_NCCL_TYPE_NUMBER(name, number) number,
    static const unsigned types[FB_ELEMENT_KINDS] = {FB_NCCL_TYPES(FB_NCCL_TYPE_NUMBER)};
    return types[t->element];
}

static inline size_t fb_nccl_count(const fb_bench_args *t)
{
    return t->size / fb_element_size(t->element);
}

/* Of that many blocks. */
void fb_nccl_send(const fb_bench_args *t, const char *from, int blocks, int peer);
void fb_nccl_receive(const fb_bench_args *t, char *to, int blocks, int peer);
/* Returns once the stream is empty, and ends the job if NCCL finds an error meanwhile. */
void fb_nccl_wait(const fb_bench_args *t);
