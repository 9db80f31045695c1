#include "backends/verbs/library.h"

#include <dlfcn.h>
#include <stdbool.h>

/* A library that is preloaded, such as a tracer, comes first, as it would if this were linked. */
static void *look_up(void *library, const char *name, bool *whole)
{
    void *symbol = dlsym(RTLD_DEFAULT, name);
    symbol = symbol ? symbol : dlsym(library, name);
    *whole &= symbol != NULL;
    return symbol;
}

fb_status fb_verbs_load(fb_verbs *verbs, fb_error *error)
{
    void *library = dlopen("libibverbs.so.1", RTLD_LAZY);
    bool whole = true;
    if (!library)
        return fb_fail(error, FB_UNAVAILABLE,
                       "cannot load libibverbs: %s; install rdma-core or set LD_LIBRARY_PATH",
                       dlerror());
#define LOOK_UP(name) verbs->name = look_up(library, "ibv_" #name, &whole);
    FB_VERBS_FUNCTIONS(LOOK_UP)
    return whole ? FB_OK
                 : fb_fail(error, FB_UNAVAILABLE,
                           "this libibverbs.so.1 lacks some functions; install rdma-core's");
}
