/* Two ranks over bare CUDA IPC: the sender writes into the receiver's buffer. The ceiling for UCX's
 * cuda_ipc. */
#include "base/alloc.h"
#include "gpu/copier.h"
#include "harness/launch/devices.h"
#include "p2p/target.h"

#include <stdlib.h>

typedef struct mapping {
    fb_copier copier;
    CUdeviceptr peer; /* its receive buffer, or 0 */
} mapping;

static fb_status open_mapping(fb_bench_args *t, fb_error *error)
{
    if (t->job->nodes > 1)
        return fb_fail(error, FB_UNAVAILABLE, "CUDA IPC needs both ranks on one node");
    if (t->settings->memory[0] != FB_CUDA_MALLOC)
        return fb_fail(error, FB_UNAVAILABLE,
                       "CUDA IPC can share only memory from --allocator malloc");
    mapping *m = t->state = fb_alloc(1, sizeof *m);
    fb_copier_open(&m->copier, t->gpu, t->settings->engine == FB_KERNEL);
    t->counted = fb_is_origin(t);
    return FB_OK;
}

static fb_status map_peer(fb_bench_args *t, fb_error *error)
{
    mapping *m = t->state;
    CUipcMemHandle handle;
    FB_CUDA(t->gpu, cuIpcGetMemHandle, &handle, fb_device_pointer(t->recv_buffer.base));
    PMPI_Sendrecv_replace(&handle, sizeof handle, MPI_BYTE, t->peer, 0, t->peer, 0, t->job->control,
                          MPI_STATUS_IGNORE);
    CUresult result = FB_CUDA_TRY(t->gpu, cuIpcOpenMemHandle, &m->peer, handle,
                                  CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
    if (result != CUDA_SUCCESS)
        return fb_fail(error, FB_UNAVAILABLE, "cuIpcOpenMemHandle failed with %s: %s",
                       fb_cuda_error_name(&t->gpu->cuda, result),
                       fb_gpus_are_bound_to_tasks()
                           ? FB_UNBIND_GPUS
                           : "the two GPUs have no peer access, or the ranks cannot see each "
                             "other's; check 'nvidia-smi topo -m'");
    return FB_OK;
}

static void close_mapping(fb_bench_args *t)
{
    mapping *m = t->state;
    if (m->peer)
        FB_CUDA(t->gpu, cuIpcCloseMemHandle, m->peer);
    fb_job_barrier(t->job); /* the owner may free only once the importer has closed */
    fb_copier_close(&m->copier);
    free(m);
}

static void run(fb_bench_args *t, size_t iterations)
{
    const mapping *m = t->state;
    if (t->flow == FB_BOTH_WAYS)
        fb_realign(t);
    fb_copies copies = {&m->copier, (char *)(uintptr_t)m->peer + FB_PAGE, t->send,
                        .stride = t->stride};
    if (fb_is_origin(t))
        fb_time_copies(&copies, 1, t, iterations);
}

#define OPS \
    .run = run, .blocks = fb_put_blocks, .expect = fb_peer_data, \
    .messages = fb_one_sided_messages, .carrier = "cuda_ipc", .one_sided = true, \
    .own_clock = true, .open = open_mapping, .register_buffers = map_peer, .close = close_mapping
const fb_benchmark_ops fb_d2d_latency_ops = {OPS};
const fb_benchmark_ops fb_d2d_bw_ops = {OPS, .flow = FB_ONE_WAY};
const fb_benchmark_ops fb_d2d_bibw_ops = {OPS, .flow = FB_BOTH_WAYS};
