/* Stands in for uct_intercept.c, in a build without UCX's headers. */
#include "backends/ucx/uct_intercept.h"

const char *fb_intercept_obstacle(void)
{
    return "this build had no UCX headers; run make again with UCX_HOME set";
}

void fb_intercept_start(FB_UNUSED const fb_buffer *send, FB_UNUSED const fb_buffer *recv,
                        FB_UNUSED bool (*is_on_device)(const void *address))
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

bool fb_intercept_has(FB_UNUSED const char *transport)
{
    return false;
}

bool fb_ucx_takes_for_host(FB_UNUSED const void *address)
{
    return false;
}

void fb_intercept_follow(FB_UNUSED fb_follower *follower)
{
}

fb_lane fb_followed_lane(FB_UNUSED int number)
{
    return (fb_lane){0};
}
