#include "base/alloc.h"
#include "base/lines.h"
#include "harness/memory/cuda_driver.h"

#include <stdlib.h>

enum { HOST_NUMA_ID = 134 }; /* a device attribute from CUDA 12.2 */

fb_status fb_gpu_count(int *count, fb_error *error)
{
    fb_gpu gpu;
    FB_TRY(fb_cuda_load(&gpu.cuda, error));
    FB_CUDA(&gpu, cuDeviceGetCount, count);
    return *count > 0 ? FB_OK
                      : fb_fail(error, FB_UNAVAILABLE,
                                "the NVIDIA driver finds no GPU; check CUDA_VISIBLE_DEVICES");
}

static void identify(fb_gpu *gpu)
{
    fb_gpu_identity *identity = &gpu->identity;
    CUuuid uuid;
    int version, length = snprintf(identity->uuid, sizeof identity->uuid, "GPU");
    char path[96], node[16];
    FB_CUDA(gpu, cuDeviceGetName, identity->name, sizeof identity->name, gpu->device);
    FB_CUDA(gpu, cuDeviceGetPCIBusId, identity->pci, sizeof identity->pci, gpu->device);
    FB_CUDA(gpu, cuDeviceGetUuid, &uuid, gpu->device);
    FB_CUDA(gpu, cuDriverGetVersion, &version);
    for (int i = 0; i < 16; i++)
        length +=
            snprintf(identity->uuid + length, 4, i % 2 == 0 && i != 2 && i <= 10 ? "-%02x" : "%02x",
                     (unsigned char)uuid.bytes[i]);
    snprintf(identity->driver, sizeof identity->driver, "%d.%d", version / 1000,
             version % 1000 / 10);
    fb_lower_case(identity->pci);
    snprintf(path, sizeof path, "/sys/bus/pci/devices/%s/numa_node", identity->pci);
    identity->numa_node =
        fb_read_first_line(path, node, sizeof node) ? (int)strtol(node, NULL, 10) : -1;
    int nearest = -1;
    if (identity->numa_node < 0 &&
        FB_CUDA_TRY(gpu, cuDeviceGetAttribute, &nearest, (CUdevice_attribute)HOST_NUMA_ID,
                    gpu->device) == CUDA_SUCCESS)
        identity->numa_node = nearest;
    identity->simulated = fb_starts_with(identity->name, "Test double");
}

static fb_status find(fb_gpu *gpu, fb_error *error)
{
    FB_TRY(fb_cuda_load(&gpu->cuda, error));
    FB_CUDA(gpu, cuDeviceGet, &gpu->device, gpu->identity.ordinal);
    return FB_OK;
}

fb_status fb_gpu_look_at(int ordinal, fb_gpu_identity *identity, fb_error *error)
{
    fb_gpu gpu = {.identity.ordinal = ordinal};
    FB_TRY(find(&gpu, error));
    identify(&gpu);
    *identity = gpu.identity;
    return FB_OK;
}

/* The context is kept, since a second one would take as long again. */
bool fb_gpu_is_taken(int ordinal)
{
    fb_gpu gpu = {.identity.ordinal = ordinal};
    if (find(&gpu, &(fb_error){0}))
        return false;
    CUresult result = FB_CUDA_TRY(&gpu, cuDevicePrimaryCtxRetain, &gpu.context, gpu.device);
    if (result == CUDA_ERROR_DEVICE_UNAVAILABLE || result == CUDA_ERROR_OUT_OF_MEMORY)
        return true;
    fb_cuda_check(&gpu.cuda, "cuDevicePrimaryCtxRetain", result);
    return false;
}

static fb_status retain(fb_gpu *gpu, fb_error *error)
{
    FB_TRY(find(gpu, error));
    CUresult result = FB_CUDA_TRY(gpu, cuDevicePrimaryCtxRetain, &gpu->context, gpu->device);
    if (result != CUDA_SUCCESS)
        return fb_fail(error, FB_UNAVAILABLE,
                       "cannot use GPU %d: %s; it may be full, or in exclusive mode with another "
                       "process on it",
                       gpu->identity.ordinal, fb_cuda_error_name(&gpu->cuda, result));
    return FB_OK;
}

static fb_status check_room(const fb_gpu *gpu, const char *call, CUresult result, fb_error *error)
{
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
        return fb_fail(
            error, FB_UNAVAILABLE,
            "cannot use GPU %d: %s finds no free memory; see what else runs on this node",
            gpu->identity.ordinal, call);
    fb_cuda_check(&gpu->cuda, call, result);
    return FB_OK;
}

fb_status fb_gpu_open(int ordinal, fb_gpu **opened, fb_error *error)
{
    fb_gpu gpu = {.identity.ordinal = ordinal};
    FB_TRY(retain(&gpu, error));
    fb_gpu_make_current(&gpu);
    identify(&gpu);
    FB_TRY(check_room(&gpu, "cuStreamCreate",
                      FB_CUDA_TRY(&gpu, cuStreamCreate, &gpu.stream, CU_STREAM_NON_BLOCKING),
                      error));
    FB_TRY(check_room(&gpu, "cuMemHostAlloc",
                      fb_cuda_pin(&gpu, &gpu.staging, FB_VIEW_BYTES + FB_PAGE), error));
    gpu.gate = (uint32_t *)((char *)gpu.staging + FB_VIEW_BYTES);
    gpu.wrong_word = (uint64_t *)gpu.gate + 1;
    *opened = fb_alloc(1, sizeof gpu);
    **opened = gpu;
    return FB_OK;
}

void fb_gpu_close(fb_gpu *gpu)
{
    fb_gpu_make_current(gpu);
    if (gpu->kernels)
        FB_CUDA(gpu, cuModuleUnload, gpu->kernels);
    if (gpu->pattern_kernels)
        FB_CUDA(gpu, cuModuleUnload, gpu->pattern_kernels);
    if (gpu->rows)
        FB_CUDA(gpu, cuMemFree, gpu->rows);
    FB_CUDA(gpu, cuMemFreeHost, gpu->staging);
    FB_CUDA(gpu, cuStreamDestroy, gpu->stream);
    FB_CUDA(gpu, cuDevicePrimaryCtxRelease, gpu->device);
    free(gpu);
}

void fb_gpu_make_current(const fb_gpu *gpu)
{
    FB_CUDA(gpu, cuCtxSetCurrent, gpu->context);
}

CUfunction fb_cuda_kernel(fb_gpu *gpu, CUmodule *module, const char *ptx, const char *name)
{
    CUfunction kernel = NULL;
    fb_gpu_make_current(gpu);
    if (!*module)
        FB_CUDA(gpu, cuModuleLoadData, module, ptx);
    FB_CUDA(gpu, cuModuleGetFunction, &kernel, *module, name);
    return kernel;
}

const fb_gpu_identity *fb_gpu_identify(const fb_gpu *gpu)
{
    return &gpu->identity;
}

void *fb_gpu_staging(fb_gpu *gpu)
{
    return gpu->staging;
}

void fb_gpu_copy(fb_gpu *gpu, void *to, const void *from, size_t bytes)
{
    fb_gpu_make_current(gpu);
    FB_CUDA(gpu, cuMemcpyAsync, fb_device_pointer(to), fb_device_pointer(from), bytes, gpu->stream);
    FB_CUDA(gpu, cuStreamSynchronize, gpu->stream);
}
