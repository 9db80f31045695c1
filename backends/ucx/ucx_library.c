#include "backends/ucx/ucx_library.h"

#include "harness/stack/libraries.h"

#include <dlfcn.h>

static void *look_up(const char *name, const char **missing)
{
    void *symbol = fb_ucp_symbol(name);
    if (!symbol)
        *missing = name;
    return symbol;
}

fb_status fb_ucx_load(fb_ucx *ucx, fb_error *error)
{
    bool loaded = dlsym(RTLD_DEFAULT, "ucp_init_version") || dlopen("libucp.so.0", RTLD_LAZY);
#ifdef FB_UCX_LIBRARY
    loaded = loaded || dlopen(FB_UCX_LIBRARY, RTLD_LAZY);
#endif
    if (!loaded)
        return fb_fail(error, FB_UNAVAILABLE,
                       "cannot load UCX: %s; install it or set LD_LIBRARY_PATH", dlerror());
    const char *missing = NULL;
#define LOOK_UP(name) ucx->name = look_up(#name, &missing);
    FB_UCP_FUNCTIONS(LOOK_UP)
    if (missing)
        return fb_fail(error, FB_UNAVAILABLE, "this UCX has no %s; use 1.%d or later", missing,
                       FB_OLDEST_UCX);
    return FB_OK;
}
