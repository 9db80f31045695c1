#include "catalog/api.h"
#include "catalog/settings.h"

static fb_status check(fb_settings *s, fb_error *error)
{
    if (fb_uses_cuda(s))
        return fb_fail(error, FB_USAGE,
                       "--api raw copies host memory; for GPUs use fb_d2d_latency or fb_d2d_bw");
    if (*s->transport.text && !fb_selection_has(&s->transport, "posix"))
        return fb_fail(error, FB_UNAVAILABLE, "--api raw runs over shared memory only, not over %s",
                       s->transport.text);
    if (s->device)
        return fb_fail(error, FB_UNAVAILABLE, "--api raw runs over shared memory only, not over %s",
                       s->device);
    return FB_OK;
}

const fb_api fb_raw_api = {
    .name = "raw", .benchmarks = "latency,bw", .stays_on_node = true, .check = check};
