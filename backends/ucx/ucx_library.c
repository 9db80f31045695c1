#include "backends/ucx/ucx_library.h"

#include "harness/stack/libraries.h"

#include <dlfcn.h>

fb_status fb_ucx_open(fb_error *error)
{
    bool loaded = dlsym(RTLD_DEFAULT, "ucp_init_version") || dlopen("libucp.so.0", RTLD_LAZY);
#ifdef FB_UCX_LIBRARY
    loaded = loaded || dlopen(FB_UCX_LIBRARY, RTLD_LAZY);
#endif
    if (!loaded)
        return fb_fail(error, FB_UNAVAILABLE,
                       "cannot load UCX: %s; install it or set LD_LIBRARY_PATH", dlerror());
    return FB_OK;
}

void *fb_ucx_look_up(const char *name, fb_status *status, fb_error *error)
{
    void *symbol = *status ? NULL : fb_ucp_symbol(name);
    if (!symbol && !*status)
        *status = fb_fail(error, FB_UNAVAILABLE, "this UCX has no %s; use 1.%d or later", name,
                          FB_OLDEST_UCX);
    return symbol;
}

fb_status fb_ucx_load(fb_ucx *ucx, fb_error *error)
{
    fb_status status = fb_ucx_open(error);
#define LOOK_UP(name) ucx->name = fb_ucx_look_up(#name, &status, error);
    FB_UCP_FUNCTIONS(LOOK_UP)
    return status;
}
