#include "harness/memory/cuda_driver.h"

#include <dlfcn.h>

const char *fb_cuda_error_name(const fb_cuda *cuda, CUresult result)
{
    const char *name = NULL;
    cuda->call_cuGetErrorName(result, &name);
    return name ? name : "an unknown error";
}

void fb_cuda_die(const fb_cuda *cuda, const char *call, CUresult result)
{
    if (result == CUDA_ERROR_NOT_SUPPORTED)
        fb_die(FB_UNAVAILABLE, "this GPU or driver does not support %s", call);
    fb_die(FB_ERROR,
           "%s failed with %s (%d); an earlier asynchronous call may be the cause, which "
           "CUDA_LAUNCH_BLOCKING=1 shows",
           call, fb_cuda_error_name(cuda, result), (int)result);
}

static void *look_up(PFN_cuGetProcAddress_v12000 find, const char *name, int version)
{
    void *function = NULL;
    return find(name, &function, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, NULL) == CUDA_SUCCESS
               ? function
               : NULL;
}

fb_status fb_cuda_load(fb_cuda *cuda, fb_error *error)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        return fb_fail(error, FB_UNAVAILABLE,
                       "device buffers need a GPU, but there is no NVIDIA driver here "
                       "(libcuda.so.1); use a GPU node, or host buffers");
    PFN_cuGetProcAddress_v12000 find = dlsym(library, "cuGetProcAddress_v2");
    PFN_cuInit_v2000 initialise = dlsym(library, "cuInit");
    CUresult result = initialise ? initialise(0) : CUDA_ERROR_STUB_LIBRARY;
    if (result == CUDA_ERROR_STUB_LIBRARY)
        return fb_fail(error, FB_UNAVAILABLE,
                       "libcuda.so.1 is the toolkit's stub, not a driver; take its folder out of "
                       "LD_LIBRARY_PATH");
    if (result == CUDA_ERROR_NO_DEVICE)
        return fb_fail(error, FB_UNAVAILABLE,
                       "the NVIDIA driver finds no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES");
    if (result != CUDA_SUCCESS)
        return fb_fail(error, FB_UNAVAILABLE,
                       "the NVIDIA driver does not start (cuInit gave %d); check nvidia-smi",
                       (int)result);
    if (!find)
        return fb_fail(error, FB_UNAVAILABLE, "the NVIDIA driver is older than CUDA 12; update it");
#define LOOK_UP(name, version) cuda->call_##name = look_up(find, #name, version);
    FB_CUDA_FUNCTIONS(LOOK_UP)
    return FB_OK;
}

fb_gpu_driver_state fb_try_gpu_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    PFN_cuInit_v2000 initialise = library ? dlsym(library, "cuInit") : NULL;
    CUresult result = initialise ? initialise(0) : CUDA_ERROR_STUB_LIBRARY;
    return result == CUDA_SUCCESS              ? FB_DRIVER_STARTS
           : result == CUDA_ERROR_STUB_LIBRARY ? FB_NO_DRIVER
           : result == CUDA_ERROR_NO_DEVICE    ? FB_DRIVER_FINDS_NO_GPU
                                               : FB_DRIVER_FAILS;
}
