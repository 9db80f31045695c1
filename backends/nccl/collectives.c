/* NCCL's collectives, and those that nccl-tests makes of sends and receives. */
#include "backends/nccl/enqueue.h"
#include "backends/nccl/options.h"
#include "coll/expected.h"

static const char *source(const fb_bench_args *t, const char *in_place)
{
    return t->settings->in_place ? in_place : t->send;
}

static void copy_on_stream(const fb_bench_args *t, char *to, const char *from, size_t bytes)
{
    if (to != from && bytes)
        FB_CUDA(t->gpu, cuMemcpyAsync, fb_device_pointer(to), fb_device_pointer(from), bytes,
                t->gpu->stream);
}

static void bcast(const fb_bench_args *t)
{
    FB_NCCL_CALL(Broadcast, t->rank == t->root ? t->send : source(t, t->recv),
                 fb_root_in_place(t) ? t->send : t->recv, fb_nccl_count(t), fb_nccl_type(t),
                 t->root, FB_ON_OWN_STREAM(t));
}

static fb_content after_bcast(const fb_bench_args *t, int block)
{
    return t->settings->in_place ? fb_after_bcast(t, block) : fb_message_from(t->root, 0);
}

static void reduce(const fb_bench_args *t)
{
    FB_NCCL_CALL(Reduce, fb_root_in_place(t) ? t->recv : t->send,
                 t->rank == t->root ? t->recv : t->send, fb_nccl_count(t), fb_nccl_type(t),
                 t->settings->reduction, t->root, FB_ON_OWN_STREAM(t));
}

static void allreduce(const fb_bench_args *t)
{
    FB_NCCL_CALL(AllReduce, source(t, t->recv), t->recv, fb_nccl_count(t), fb_nccl_type(t),
                 t->settings->reduction, FB_ON_OWN_STREAM(t));
}

/* In place, NCCL leaves a rank's share where it lies. It is checked at the start, where MPI puts
 * it. */
static void reduce_scatter(const fb_bench_args *t)
{
    size_t bytes = fb_equal_share(t) * fb_element_size(t->element);
    char *share = t->recv + (t->settings->in_place ? bytes * (size_t)t->rank : 0);
    FB_NCCL_CALL(ReduceScatter, source(t, t->recv), share, fb_equal_share(t), fb_nccl_type(t),
                 t->settings->reduction, FB_ON_OWN_STREAM(t));
    if (!t->timed)
        copy_on_stream(t, t->recv, share, bytes);
}

static void allgather(const fb_bench_args *t)
{
    FB_NCCL_CALL(AllGather, source(t, fb_recv_block(t, t->rank)), t->recv, fb_nccl_count(t),
                 fb_nccl_type(t), FB_ON_OWN_STREAM(t));
}

static void gather(const fb_bench_args *t)
{
    FB_NCCL_CALL(GroupStart, );
    if (!fb_root_in_place(t))
        fb_nccl_send(t, t->send, 1, t->root);
    for (int peer = 0; t->rank == t->root && peer < t->ranks; peer++)
        if (peer != t->root || !t->settings->in_place)
            fb_nccl_receive(t, fb_recv_block(t, peer), 1, peer);
    FB_NCCL_CALL(GroupEnd, );
}

static void scatter(const fb_bench_args *t)
{
    FB_NCCL_CALL(GroupStart, );
    for (int peer = 0; t->rank == t->root && peer < t->ranks; peer++)
        if (peer != t->root || !t->settings->in_place)
            fb_nccl_send(t, fb_send_block(t, peer), 1, peer);
    if (!fb_root_in_place(t))
        fb_nccl_receive(t, t->recv, 1, t->root);
    FB_NCCL_CALL(GroupEnd, );
}

static void alltoall(const fb_bench_args *t)
{
    FB_NCCL_CALL(GroupStart, );
    for (int peer = 0; peer < t->ranks; peer++) {
        fb_nccl_send(t, fb_send_block(t, peer), 1, peer);
        fb_nccl_receive(t, fb_recv_block(t, peer), 1, peer);
    }
    FB_NCCL_CALL(GroupEnd, );
}

static int previous(const fb_bench_args *t)
{
    return (t->rank + t->ranks - 1) % t->ranks;
}

static void sendrecv(const fb_bench_args *t)
{
    FB_NCCL_CALL(GroupStart, );
    fb_nccl_send(t, t->send, 1, (t->rank + 1) % t->ranks);
    fb_nccl_receive(t, t->recv, 1, previous(t));
    FB_NCCL_CALL(GroupEnd, );
}

static fb_content after_sendrecv(const fb_bench_args *t, FB_UNUSED int block)
{
    return fb_message_from(previous(t), 0);
}

/* In each step a rank swaps all the blocks that it has by then. */
static void hypercube(const fb_bench_args *t)
{
    char *own = fb_recv_block(t, t->rank);
    copy_on_stream(t, own, source(t, own), t->size);
    for (int held = 1; held < t->ranks; held *= 2) {
        int first = t->rank / held * held, peer = t->rank ^ held;
        FB_NCCL_CALL(GroupStart, );
        fb_nccl_send(t, fb_recv_block(t, first), held, peer);
        fb_nccl_receive(t, fb_recv_block(t, first ^ held), held, peer);
        FB_NCCL_CALL(GroupEnd, );
    }
}

/* Calls in one group may run side by side, so those that read what they write are checked alone. */
static void aggregate(const fb_bench_args *t, fb_nccl_iteration *call)
{
    int calls = t->timed || !t->settings->in_place ? fb_aggregated_calls(t->settings) : 1;
    if (calls > 1)
        FB_NCCL_CALL(GroupStart, );
    for (int i = 0; i < calls; i++)
        call(t);
    if (calls > 1)
        FB_NCCL_CALL(GroupEnd, );
}

static double calls(const fb_bench_args *t)
{
    return fb_aggregated_calls(t->settings);
}

#define COLLECTIVE(name, ...) \
    static void queue_##name(const fb_bench_args *t) \
    { \
        aggregate(t, name); \
    } \
    static void run_##name(fb_bench_args *t, size_t iterations) \
    { \
        fb_nccl_run(t, iterations, queue_##name); \
    } \
    const fb_benchmark_ops fb_##name##_on_nccl = { \
        .run = run_##name, .messages = calls, .layout = FB_PACKED, FB_NCCL_OPS, __VA_ARGS__}

COLLECTIVE(bcast, .blocks = fb_one_block_each, .expect = after_bcast, .bus_bytes = fb_one_block);
COLLECTIVE(reduce, FB_REDUCE_OPS);
COLLECTIVE(allreduce, FB_ALLREDUCE_OPS);
COLLECTIVE(reduce_scatter, FB_REDUCE_SCATTER_BLOCK_OPS);
COLLECTIVE(allgather, FB_ALLGATHER_OPS);
COLLECTIVE(gather, FB_GATHER_OPS);
COLLECTIVE(scatter, FB_SCATTER_OPS);
COLLECTIVE(alltoall, FB_ALLTOALL_OPS);
COLLECTIVE(sendrecv, .blocks = fb_one_block_each, .expect = after_sendrecv,
           .bus_bytes = fb_one_block);
COLLECTIVE(hypercube, FB_ALLGATHER_OPS);
