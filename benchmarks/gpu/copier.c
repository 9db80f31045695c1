#include "gpu/copier.h"

#include "base/alloc.h"

#include <math.h>

enum { THREADS = 256, BYTES_PER_THREAD = 16, BLOCKS_PER_PROCESSOR = 8 };

/* A stream takes about a thousand commands before a launch blocks. */
enum { COPIES_PER_GATE = 128, SMALL_COPY = 64 << 10 };
#define GATE_NANOSECONDS 2000000000

FB_EMBED_PTX(fb_kernels_ptx, "benchmarks/gpu/kernels.ptx");

CUfunction fb_load_kernel(fb_gpu *gpu, const char *name)
{
    return fb_cuda_kernel(gpu, &gpu->kernels, fb_kernels_ptx, name);
}

void fb_copier_open(fb_copier *copier, fb_gpu *gpu, bool by_kernel)
{
    const char *blocking = getenv("CUDA_LAUNCH_BLOCKING");
    *copier = (fb_copier){.gpu = gpu, .stream = gpu->stream, .most_blocks = INT32_MAX};
    fb_gpu_make_current(gpu);
    FB_CUDA(gpu, cuEventCreate, &copier->start, CU_EVENT_DEFAULT);
    FB_CUDA(gpu, cuEventCreate, &copier->end, CU_EVENT_DEFAULT);
    if (!blocking || *blocking != '1')
        copier->gate = fb_load_kernel(gpu, "fb_gate");
    if (by_kernel)
        copier->kernel = fb_load_kernel(gpu, "fb_copy");
}

/* Alone, a kernel has a thread for each vector, which on an H100 is 5% quicker than fewer threads
 * that loop. But it keeps other kernels waiting. */
void fb_share_processors(fb_copier *copier, unsigned streams)
{
    int processors = 0;
    FB_CUDA(copier->gpu, cuDeviceGetAttribute, &processors,
            CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, copier->gpu->device);
    if (streams > 1)
        copier->most_blocks = FB_MAX((unsigned)processors * BLOCKS_PER_PROCESSOR / streams, 1);
}

void fb_copier_close(fb_copier *copier)
{
    fb_gpu_make_current(copier->gpu);
    FB_CUDA(copier->gpu, cuEventDestroy, copier->start);
    FB_CUDA(copier->gpu, cuEventDestroy, copier->end);
}

void fb_launch_copy(const fb_copier *copier, char *to, const char *from, size_t bytes)
{
    fb_gpu *gpu = copier->gpu;
    /* With unified addresses the driver works out the route, between GPUs too. */
    if (!copier->kernel) {
        FB_CUDA(gpu, cuMemcpyAsync, fb_device_pointer(to), fb_device_pointer(from), bytes,
                copier->stream);
        return;
    }
    void *arguments[] = {&to, &from, &bytes};
    unsigned blocks = (unsigned)FB_MIN(bytes / THREADS / BYTES_PER_THREAD + 1, copier->most_blocks);
    FB_CUDA(gpu, cuLaunchKernel, copier->kernel, blocks, 1, 1, THREADS, 1, 1, 0, copier->stream,
            arguments, NULL);
}

void fb_hold_stream(const fb_copier *copier, volatile uint32_t *flag)
{
    uint64_t patience = GATE_NANOSECONDS;
    void *arguments[] = {&flag, &patience};
    *flag = 0;
    fb_gpu_make_current(copier->gpu);
    if (copier->gate)
        FB_CUDA(copier->gpu, cuLaunchKernel, copier->gate, 1, 1, 1, 1, 1, 1, 0, copier->stream,
                arguments, NULL);
}

static void queue_copies(const fb_copies *copies, const fb_bench_args *t, size_t first, size_t end)
{
    const fb_copier *copier = copies->copier;
    /* The change from the gate's kernel to a copy engine takes as long as a small copy. */
    if (t->timed && t->size <= SMALL_COPY)
        fb_launch_copy(copier, copies->to, copies->from, t->size);
    FB_CUDA(copier->gpu, cuEventRecord, copier->start, copier->stream);
    for (size_t i = first; i < end; i++) {
        size_t offset = i % (size_t)t->window * copies->stride;
        fb_launch_copy(copier, copies->to + offset, copies->from + offset, t->size);
    }
    FB_CUDA(copier->gpu, cuEventRecord, copier->end, copier->stream);
}

void fb_require_elapsed(const fb_bench_args *t)
{
    if (t->timed && !(t->clocks[FB_TOTAL] > 0))
        fb_die(FB_ERROR, "the GPU's events show that its work took no time, which is impossible; "
                         "check the driver, or time more iterations with -i");
}

/* A GPU may run its streams one after another, so each is timed from the start of its first. */
static double await_copies(const fb_copies *all, const fb_copies *own)
{
    const fb_copier *copier = own->copier;
    float milliseconds = 0;
    while (all->copier->gpu != copier->gpu)
        all++;
    fb_gpu_make_current(copier->gpu);
    FB_CUDA(copier->gpu, cuEventSynchronize, copier->end);
    FB_CUDA(copier->gpu, cuEventElapsedTime, &milliseconds, all->copier->start, copier->end);
    return own->background ? 0 : milliseconds * 1e-3;
}

/* The copies are queued behind a gate. Otherwise small ones would be timed at the rate at which the
 * host launches them, and the streams would not start together. */
void fb_time_copies(const fb_copies *all, size_t count, fb_bench_args *t, size_t iterations)
{
    volatile uint32_t *flag = all->copier->gpu->gate;
    size_t total = iterations * (size_t)t->window;
    t->clocks[FB_TOTAL] = 0;
    for (size_t first = 0; first < total; first += COPIES_PER_GATE) {
        double slowest = 0;
        for (size_t i = 0; i < count; i++) {
            fb_hold_stream(all[i].copier, flag);
            queue_copies(&all[i], t, first, FB_MIN(first + COPIES_PER_GATE, total));
        }
        *flag = 1;
        for (size_t i = 0; i < count; i++)
            slowest = fmax(slowest, await_copies(all, &all[i]));
        t->clocks[FB_TOTAL] += slowest;
    }
    if (total)
        fb_require_elapsed(t);
}
