#include "backends/nccl/library.h"

#include "backends/nccl/log.h"

#include <dlfcn.h>
#include <string.h>

fb_nccl_library fb_nccl;

fb_status fb_nccl_load(char *version, size_t capacity, fb_error *error)
{
    void *library = dlopen("libnccl.so.2", RTLD_NOW);
    int code = 0;
    if (!library)
        return fb_fail(
            error, FB_UNAVAILABLE,
            "NCCL cannot be loaded (%s); put the folder of libnccl.so.2 in LD_LIBRARY_PATH. "
            "PyTorch has one in site-packages/nvidia/nccl/lib",
            dlerror());
#define LOOK_UP(name, ...) fb_nccl.name = dlsym(library, "nccl" #name);
    FB_NCCL_FUNCTIONS(LOOK_UP)
    LOOK_UP(GetErrorString, )
    LOOK_UP(GetLastError, )
    LOOK_UP(ResetDebugInit, )
    if (!fb_nccl.GetVersion || fb_nccl.GetVersion(&code) || code < FB_NCCL_OLDEST)
        return fb_fail(error, FB_UNAVAILABLE,
                       "this NCCL is older than 2.13; put a newer one in LD_LIBRARY_PATH");
    snprintf(version, capacity, "%d.%d.%d", code / 10000, code / 100 % 100, code % 100);
    return FB_OK;
}

void fb_nccl_die(const char *call, unsigned result)
{
    const char *cause = fb_nccl.GetLastError(NULL);
    fb_nccl_log_catch_up();
    if (strstr(cause, "Duplicate GPU") || strstr(cause, "Multiple Ranks are using the same GPU"))
        fb_die(FB_UNAVAILABLE,
               "NCCL needs a GPU for each rank (%s); start one rank for each GPU, and "
               "check --gpu and CUDA_VISIBLE_DEVICES",
               cause);
    /* Our calls are valid, so what it calls bad usage is a setting that it cannot follow. */
    fb_die(result == FB_NCCL_INVALID_USAGE ? FB_UNAVAILABLE : FB_ERROR, "%s failed: %s%s%s", call,
           fb_nccl.GetErrorString(result), *cause ? "; NCCL last said: " : "", cause);
}
