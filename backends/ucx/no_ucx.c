/* Stands in for the files that need UCX's headers, in a build without them. */
#include "backends/ucx/loopback.h"
#include "backends/ucx/uct_intercept.h"
#include "backends/ucx/ucx_query.h"
#include "harness/backend.h"

const fb_backend fb_ucp_backend = {
    .unavailable =
        "this build has no --api ucp; run make again with UCX_HOME set to a UCX with headers"};

const char *fb_intercept_obstacle(void)
{
    return "this build had no UCX headers; run make again with UCX_HOME set";
}

void fb_intercept_start(FB_UNUSED const fb_buffer *send, FB_UNUSED const fb_buffer *recv)
{
}

unsigned fb_intercept_stop(void)
{
    return 0;
}

fb_traffic fb_intercepted(FB_UNUSED unsigned cargoes)
{
    return (fb_traffic){0};
}

fb_status fb_query_ucx(FB_UNUSED const char *devices, FB_UNUSED double timeout, fb_ucx_offer *offer,
                       FB_UNUSED fb_error *error)
{
    *offer = (fb_ucx_offer){.skipped = true};
    return FB_OK;
}

bool fb_intercept_has(FB_UNUSED const char *transport)
{
    return false;
}

bool fb_ucx_takes_for_host(FB_UNUSED const void *address)
{
    return false;
}

fb_status fb_test_loopback(FB_UNUSED const char *port, FB_UNUSED fb_transfer_progress *progress,
                           fb_error *error)
{
    return fb_fail(error, FB_UNAVAILABLE, "%s", fb_intercept_obstacle());
}
