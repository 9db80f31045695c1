#include "backends/direct/descriptor.h"

fb_access fb_access_of(const fb_settings *settings)
{
    const char *name = settings->benchmark->name;
    return fb_starts_with(name, "put_")   ? FB_BY_PUT
           : fb_starts_with(name, "get_") ? FB_BY_GET
                                          : FB_BY_MESSAGE;
}

fb_status fb_check_direct(fb_settings *s, fb_error *error)
{
    const char *api = fb_apis[s->api]->name;
    if (fb_uses_cuda(s))
        return fb_fail(error, FB_USAGE, "--api %s takes host memory; for GPUs use --api ucp", api);
    if (s->sync != FB_UNSET || s->window_kind == FB_WIN_DYNAMIC)
        return fb_fail(error, FB_USAGE, "-s and -w dynamic are MPI's; leave them out with --api %s",
                       api);
    s->always_flushes = true;
    return FB_OK;
}
