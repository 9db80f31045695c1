/* Stands in for the other files that need UCX's headers, in a build without them. */
#include "backends/ucx/loopback.h"
#include "backends/ucx/uct_intercept.h"
#include "backends/ucx/ucx_query.h"
#include "harness/backend.h"

#define LACKS(api) \
    "this build has no --api " api "; run make again with UCX_HOME set to a UCX with headers"
const fb_backend fb_ucp_backend = {.unavailable = LACKS("ucp")};
const fb_backend fb_uct_backend = {.unavailable = LACKS("uct")};

fb_status fb_query_ucx(FB_UNUSED const char *devices, FB_UNUSED double timeout, fb_ucx_offer *offer,
                       FB_UNUSED fb_error *error)
{
    *offer = (fb_ucx_offer){.skipped = true};
    return FB_OK;
}

fb_status fb_test_loopback(FB_UNUSED const char *port, FB_UNUSED fb_transfer_progress *progress,
                           fb_error *error)
{
    return fb_fail(error, FB_UNAVAILABLE, "%s", fb_intercept_obstacle());
}
