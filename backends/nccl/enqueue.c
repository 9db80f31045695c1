#include "backends/nccl/enqueue.h"

#include "backends/nccl/options.h"

#define LONG_ITERATION 2e-3 /* seconds, beside which a launch and the ranks' skew do not show */

void fb_nccl_end_step(const fb_bench_args *t)
{
    if (fb_enqueue_mode(t->settings) == FB_WAITING)
        fb_nccl_wait(t);
}

void fb_nccl_forget_size(fb_bench_args *t)
{
    fb_nccl_session *session = fb_session_of(t);
    for (int i = 0; i < FB_NCCL_GRAPHS; i++) {
        if (session->graphs[i])
            FB_CUDA(t->gpu, cuGraphExecDestroy, session->graphs[i]);
        session->graphs[i] = NULL;
    }
    session->latest = 0;
}

/* Of the longest graph that `iterations` would fill. */
static int graph_for(size_t iterations)
{
    return FB_MIN(63 - __builtin_clzll(iterations), FB_NCCL_GRAPHS - 1);
}

static void capture_graphs(const fb_bench_args *t, size_t iterations, fb_nccl_iteration *queue)
{
    for (int index; iterations; iterations -= 1U << index) {
        CUgraphExec *runnable = &fb_session_of(t)->graphs[index = graph_for(iterations)];
        CUgraph graph = NULL;
        if (*runnable)
            continue;
        FB_CUDA(t->gpu, cuStreamBeginCapture, t->gpu->stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
        for (int i = 0; i < 1 << index; i++)
            queue(t);
        FB_CUDA(t->gpu, cuStreamEndCapture, t->gpu->stream, &graph);
        FB_CUDA(t->gpu, cuGraphInstantiateWithFlags, runnable, graph, 0);
        FB_CUDA(t->gpu, cuGraphDestroy, graph);
        /* The first launch also uploads it. */
        if (t->timed) {
            FB_CUDA(t->gpu, cuGraphLaunch, *runnable, t->gpu->stream);
            fb_nccl_wait(t);
        }
    }
}

static void enqueue(const fb_bench_args *t, size_t iterations, fb_nccl_iteration *queue)
{
    bool in_graph = fb_enqueue_mode(t->settings) == FB_IN_GRAPH;
    for (int index; in_graph && iterations; iterations -= 1U << index)
        FB_CUDA(t->gpu, cuGraphLaunch, fb_session_of(t)->graphs[index = graph_for(iterations)],
                t->gpu->stream);
    for (; iterations; iterations--)
        queue(t);
}

/* An untimed iteration leads. It takes up the ranks' skew and the first launch, so that the events
 * enclose only calls that follow one another. */
static void time_on_stream(fb_bench_args *t, size_t iterations, fb_nccl_iteration *queue)
{
    fb_nccl_session *session = fb_session_of(t);
    float milliseconds = 0;
    fb_job_reduce(t->job, &session->latest, 1, MPI_DOUBLE, MPI_MAX);
    if (session->latest < LONG_ITERATION)
        enqueue(t, 1, queue);
    FB_CUDA(t->gpu, cuEventRecord, session->start, t->gpu->stream);
    enqueue(t, iterations, queue);
    FB_CUDA(t->gpu, cuEventRecord, session->end, t->gpu->stream);
    fb_nccl_wait(t);
    FB_CUDA(t->gpu, cuEventElapsedTime, &milliseconds, session->start, session->end);
    t->clocks[FB_TOTAL] = milliseconds * 1e-3;
    session->latest = t->clocks[FB_TOTAL] / (double)iterations;
}

/* As OSU times it: a barrier follows each collective, and none the messages of a pair. */
static void time_on_host(fb_bench_args *t, size_t iterations, fb_nccl_iteration *queue)
{
    for (size_t i = 0; i < iterations; i++) {
        double start = fb_now();
        queue(t);
        fb_nccl_wait(t);
        t->clocks[FB_TOTAL] += fb_now() - start;
        if (!fb_is_single_pair(t->settings->benchmark))
            fb_realign(t);
    }
}

void fb_nccl_run(fb_bench_args *t, size_t iterations, fb_nccl_iteration *queue)
{
    const fb_nccl_session *session = fb_session_of(t);
    if (fb_enqueue_mode(t->settings) == FB_IN_GRAPH) {
        /* A first call connects, which is kept out of a capture. Validation has only the graph. */
        if (!session->graphs[0] && (t->timed || session->proving)) {
            queue(t);
            fb_nccl_wait(t);
        }
        capture_graphs(t, 1, queue);
        capture_graphs(t, iterations, queue);
    }
    if (!t->timed) {
        enqueue(t, iterations, queue);
        fb_nccl_wait(t);
    } else if (fb_enqueue_mode(t->settings) == FB_WAITING) {
        time_on_host(t, iterations, queue);
    } else {
        time_on_stream(t, iterations, queue);
    }
}
