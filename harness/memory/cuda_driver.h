/* The CUDA driver API, looked up at run time so that one binary runs with or without a GPU. */
#pragma once

#include "harness/memory/gpu.h"

#include <cuda.h>
#include <cudaTypedefs.h>

/* Each name with the version of the prototype that we call. Asking for CUDA_VERSION instead would
 * get other prototypes from newer drivers. */
/* clang-format off */
#define FB_CUDA_FUNCTIONS(X) \
    X(cuInit, 2000) X(cuDriverGetVersion, 2020) X(cuGetErrorName, 6000) \
    X(cuDeviceGetCount, 2000) X(cuDeviceGet, 2000) X(cuDeviceGetName, 2000) X(cuDeviceGetUuid, 11040) \
    X(cuDeviceGetPCIBusId, 4010) X(cuDeviceGetAttribute, 2000) X(cuDeviceCanAccessPeer, 4000) \
    X(cuDevicePrimaryCtxRetain, 7000) X(cuDevicePrimaryCtxRelease, 11000) \
    X(cuCtxSetCurrent, 4000) X(cuCtxEnablePeerAccess, 4000) \
    X(cuMemAlloc, 3020) X(cuMemFree, 3020) X(cuMemAllocManaged, 6000) \
    X(cuMemAllocAsync, 11020) X(cuMemFreeAsync, 11020) X(cuMemHostAlloc, 2020) X(cuMemFreeHost, 2000) \
    X(cuMemGetAllocationGranularity, 10020) X(cuMemCreate, 10020) X(cuMemRelease, 10020) \
    X(cuMemAddressReserve, 10020) X(cuMemAddressFree, 10020) X(cuMemMap, 10020) X(cuMemUnmap, 10020) \
    X(cuDeviceGetMemPool, 11020) X(cuMemPoolSetAccess, 11020) X(cuDeviceGetP2PAttribute, 8000) \
    X(cuMemSetAccess, 10020) X(cuMemcpyAsync, 4000) \
    X(cuIpcGetMemHandle, 4010) X(cuIpcOpenMemHandle, 11000) X(cuIpcCloseMemHandle, 4010) \
    X(cuStreamCreate, 2000) X(cuStreamDestroy, 4000) X(cuStreamSynchronize, 2000) \
    X(cuEventCreate, 2000) X(cuEventDestroy, 4000) X(cuEventRecord, 2000) X(cuEventSynchronize, 2000) \
    X(cuEventElapsedTime, 2000) X(cuModuleLoadData, 2000) X(cuModuleUnload, 2000) \
    X(cuModuleGetFunction, 2000) X(cuLaunchKernel, 4000) X(cuStreamQuery, 2000) \
    X(cuStreamBeginCapture, 10010) X(cuStreamEndCapture, 10000) X(cuGraphInstantiateWithFlags, 11040) \
    X(cuGraphLaunch, 10000) X(cuGraphExecDestroy, 10000) X(cuGraphDestroy, 10000)
/* clang-format on */

/* The members are call_cuInit and so on, because cuda.h redefines many of the bare names. */
typedef struct fb_cuda {
#define FB_CUDA_MEMBER(name, version) PFN_##name##_v##version call_##name;
    FB_CUDA_FUNCTIONS(FB_CUDA_MEMBER)
} fb_cuda;

struct fb_gpu {
    fb_cuda cuda;
    CUdevice device;
    CUcontext context;
    CUstream stream;
    CUmodule kernels, pattern_kernels; /* once they are loaded */
    CUdeviceptr rows;                  /* for a pattern's rows, once one has had any */
    void *staging;
    /* Words of pinned memory, which any GPU can reach. */
    volatile uint32_t *gate;
    volatile uint64_t *wrong_word;
    fb_gpu_identity identity;
};

/* Loads the driver and calls cuInit. */
fb_status fb_cuda_load(fb_cuda *cuda, fb_error *error);
const char *fb_cuda_error_name(const fb_cuda *cuda, CUresult result);
_Noreturn void fb_cuda_die(const fb_cuda *cuda, const char *call, CUresult result);

/* Defines `name` as the text of a PTX file. */
#define FB_EMBED_PTX(name, path) \
    extern const char name[]; \
    __asm__(".pushsection .rodata\n" #name ":\n.incbin \"" path "\"\n.byte 0\n.popsection")
/* Makes the GPU current, and has the driver compile `ptx` into `module` the first time. */
CUfunction fb_cuda_kernel(fb_gpu *gpu, CUmodule *module, const char *ptx, const char *name);

/* Pinned host memory, on the GPU's NUMA node unless the process has a memory policy of its own. */
CUresult fb_cuda_pin(const fb_gpu *gpu, void **address, size_t bytes);
/* Whether `gpu` can now reach the memory from cuMemAlloc of `peer`. */
bool fb_cuda_enable_peer(const fb_gpu *gpu, const fb_gpu *peer);
/* Lets such a peer reach this buffer, whatever its allocator. */
void fb_cuda_share(const fb_buffer *buffer, const fb_gpu *peer);

/* The first gives the call's result; the second ends the job if it fails. */
#define FB_CUDA_TRY(gpu, name, ...) \
    ((gpu)->cuda.call_##name ? (gpu)->cuda.call_##name(__VA_ARGS__) : CUDA_ERROR_NOT_SUPPORTED)
#define FB_CUDA(gpu, name, ...) \
    fb_cuda_check(&(gpu)->cuda, #name, \
                  (gpu)->cuda.call_##name ? (gpu)->cuda.call_##name(__VA_ARGS__) \
                                          : CUDA_ERROR_NOT_SUPPORTED)

static inline void fb_cuda_check(const fb_cuda *cuda, const char *call, CUresult result)
{
    if (result != CUDA_SUCCESS)
        fb_cuda_die(cuda, call, result);
}

static inline CUdeviceptr fb_device_pointer(const void *address)
{
    return (CUdeviceptr)(uintptr_t)address;
}
