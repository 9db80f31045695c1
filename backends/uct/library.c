#include "backends/uct/library.h"

#include "backends/ucx/ucx_library.h"
#include "base/alloc.h"

static unsigned do_nothing(FB_UNUSED void *unused)
{
    return 0;
}

/* Adds two callbacks to a list of our own, and looks how far apart they lie. */
static size_t find_callback_bytes(const fb_uct *uct)
{
    enum { FAST = 1 }; /* a flag that earlier releases need, and later ones do not read */
    int (*add)(void *, ucs_callback_t, void *, unsigned) = (void *)uct->ucs_callbackq_add;
    union {
        ucs_callbackq_t list;
        ucs_callback_t words[128];
    } probe = {0};
    size_t second = 1;
    uct->ucs_callbackq_init(&probe.list);
    int ids[] = {add(&probe, do_nothing, NULL, FAST), add(&probe, do_nothing, NULL, FAST)};
    while (second < FB_COUNT(probe.words) && probe.words[second] != do_nothing)
        second++;
    for (size_t i = 0; i < FB_COUNT(ids); i++)
        uct->ucs_callbackq_remove(&probe.list, ids[i]);
    uct->ucs_callbackq_cleanup(&probe.list);
    return second < FB_COUNT(probe.words) ? second * sizeof(ucs_callback_t) : 0;
}

fb_status fb_uct_load(fb_uct *uct, fb_error *error)
{
    fb_status status = fb_ucx_open(error);
#define LOOK_UP(name) uct->name = fb_ucx_look_up(#name, &status, error);
    FB_UCT_FUNCTIONS(LOOK_UP)
    FB_TRY(status);
    uct->callback_bytes = find_callback_bytes(uct);
    if (!uct->callback_bytes)
        return fb_fail(error, FB_UNAVAILABLE,
                       "--api uct cannot drive this UCX's workers; use UCX 1.12 to 1.22");
    return FB_OK;
}

fb_status fb_uct_check(const fb_uct *uct, const char *call, ucs_status_t status, fb_error *error)
{
    if (status == UCS_OK)
        return FB_OK;
    return fb_fail(error, FB_ERROR, "%s failed: %s; check the UCX_* settings, -m, -W and ulimit -l",
                   call, uct->ucs_status_string(status));
}
