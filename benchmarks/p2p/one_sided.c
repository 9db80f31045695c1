/* MPI's one-sided operations. Each serves as a latency and, with a window of them, as a bandwidth.
 */
#include "p2p/window.h"

#include <string.h>

#define ACCESS(name) \
    static inline void name(const fb_bench_args *t, FB_UNUSED int block, MPI_Aint at, \
                            MPI_Win window)

ACCESS(put)
{
    MPI_Put(fb_send_block(t, block), t->count, t->type, t->peer, at, t->count, t->type, window);
}

ACCESS(get)
{
    MPI_Get(fb_recv_block(t, block), t->count, t->type, t->peer, at, t->count, t->type, window);
}

ACCESS(accumulate)
{
    MPI_Accumulate(t->send, t->count, t->type, t->peer, at, t->count, t->type, MPI_SUM, window);
}

ACCESS(get_accumulate)
{
    MPI_Get_accumulate(t->send, t->count, t->type, fb_recv_block(t, FB_RESULT), t->count, t->type,
                       t->peer, at, t->count, t->type, MPI_SUM, window);
}

ACCESS(fetch_and_op)
{
    MPI_Fetch_and_op(t->send, fb_recv_block(t, FB_RESULT), t->type, t->peer, at, MPI_SUM, window);
}

ACCESS(compare_and_swap)
{
    MPI_Compare_and_swap(t->send, fb_recv_block(t, FB_COMPARAND), fb_recv_block(t, FB_RESULT),
                         t->type, t->peer, at, window);
}

/* Open MPI 4's osc/rdma crashes on a swap of 8 bytes in a window that it allocated within a node.
 */
static void settle(FB_UNUSED const fb_job *job, FB_UNUSED fb_settings *settings)
{
#if defined OPEN_MPI && OMPI_MAJOR_VERSION < 5
    if (settings->benchmark != &fb_cas_latency || !settings->default_element ||
        settings->elements != 1U << FB_LONG || settings->window_kind != FB_WIN_ALLOCATE ||
        job->nodes > 1)
        return;
    MPI_Win window;
    void *base;
    PMPI_Win_allocate(FB_PAGE, 1, MPI_INFO_NULL, job->control, &base, &window);
    if (!strcmp(fb_mpi_window_component(window).text, "osc/rdma"))
        settings->elements = 1U << FB_INT;
    PMPI_Win_free(&window);
#endif
}

#define OPS(name, access, buffer, ...) \
    FB_WINDOW_LOOP(run_##name, access) \
    const fb_benchmark_ops fb_##name##_ops = {.run = run_##name, \
                                              .own_clock = true, \
                                              .settle = settle, \
                                              .register_buffers = fb_window_on_##buffer, \
                                              .close = fb_close_window, \
                                              __VA_ARGS__};

FB_ONE_SIDED_BENCHMARKS(OPS)
OPS(acc_latency, accumulate, recv, FB_ADD_OPS, .blocks = fb_add_blocks)
OPS(get_acc_latency, get_accumulate, recv, FB_ADD_OPS, .blocks = fb_fetch_blocks)
