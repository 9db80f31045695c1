#include "backends/uct/session.h"

#include <stdlib.h>
#include <string.h>

enum { ADDRESS_BYTES = 512 };

typedef struct address {
    uct_tl_resource_desc_t lane;
    char device[ADDRESS_BYTES], interface[ADDRESS_BYTES], endpoint[ADDRESS_BYTES];
} address;

void fb_uct_die(const fb_uct_session *s, ucs_status_t status)
{
    fb_die(FB_ERROR, "an operation on %s failed: %s; if a peer has died, its own message says why",
           s->lane.tl_name, s->uct.ucs_status_string(status));
}

static void on_flushed(FB_UNUSED uct_completion_t *completion)
{
}

void fb_uct_flush(fb_uct_session *s)
{
    uct_completion_t done = {.func = on_flushed, .count = 1, .status = UCS_OK};
    ucs_status_t status;
    do
        status = uct_ep_flush(s->endpoint, 0, &done);
    while (fb_uct_must_retry(s, status));
    while (status == UCS_INPROGRESS && done.count)
        fb_uct_poll(s);
    if (done.status != UCS_OK)
        fb_uct_die(s, done.status);
}

static void make_progress(void *session)
{
    fb_uct_poll(session);
}

static bool pairs_endpoints(const fb_uct_session *s)
{
    return s->offer.is.cap.flags & UCT_IFACE_FLAG_CONNECT_TO_EP;
}

static fb_status start(fb_bench_args *t, address *own, fb_error *error)
{
    fb_uct_session *s = t->state;
    const uct_iface_attr_t *offer = &s->offer.is;
    FB_TRY(fb_uct_load(&s->uct, error));
    FB_TRY(
        FB_UCT_CALL(&s->uct, ucs_async_context_create, UCS_ASYNC_MODE_THREAD_SPINLOCK, &s->async));
    FB_TRY(FB_UCT_CALL(&s->uct, uct_worker_create, s->async, UCS_THREAD_MODE_SINGLE, &s->worker));
    FB_TRY(fb_uct_open_lane(s, t, error));
    FB_TRY(fb_uct_listen(t, error));
    uct_iface_progress_enable(s->interface, UCT_PROGRESS_SEND | UCT_PROGRESS_RECV);
    own->lane = s->lane;
    if (offer->device_addr_len + offer->iface_addr_len + offer->ep_addr_len > ADDRESS_BYTES)
        return fb_fail(error, FB_UNAVAILABLE, "the addresses of %s are too long; use --api ucp",
                       s->lane.tl_name);
    FB_TRY(FB_UCT_CALL(&s->uct, uct_iface_get_device_address, s->interface, (void *)own->device));
    if (offer->iface_addr_len)
        FB_TRY(FB_UCT_CALL(&s->uct, uct_iface_get_address, s->interface, (void *)own->interface));
    if (!pairs_endpoints(s))
        return FB_OK;
    uct_ep_params_t params = {.field_mask = UCT_EP_PARAM_FIELD_IFACE, .iface = s->interface};
    FB_TRY(FB_UCT_CALL(&s->uct, uct_ep_create, &params, &s->endpoint));
    return FB_UCT_CALL(&s->uct, uct_ep_get_address, s->endpoint, (void *)own->endpoint);
}

static fb_status connect_to(fb_uct_session *s, const address *peer, fb_error *error)
{
    uct_ep_params_t params = {.field_mask = UCT_EP_PARAM_FIELD_IFACE | UCT_EP_PARAM_FIELD_DEV_ADDR |
                                            UCT_EP_PARAM_FIELD_IFACE_ADDR,
                              .iface = s->interface,
                              .dev_addr = (const void *)peer->device,
                              .iface_addr = (const void *)peer->interface};
    if (strcmp(s->lane.tl_name, peer->lane.tl_name) != 0 ||
        !s->uct.uct_iface_is_reachable(s->interface, params.dev_addr, params.iface_addr))
        return fb_fail(error, FB_UNAVAILABLE,
                       "%s/%s cannot reach the peer's %s/%s; name one --transport and --device",
                       s->lane.tl_name, s->lane.dev_name, peer->lane.tl_name, peer->lane.dev_name);
    if (pairs_endpoints(s))
        return FB_UCT_CALL(&s->uct, uct_ep_connect_to_ep, s->endpoint, params.dev_addr,
                           (const void *)peer->endpoint);
    return FB_UCT_CALL(&s->uct, uct_ep_create, &params, &s->endpoint);
}

static void release(fb_uct_session *s)
{
    s->closing = true;
    if (s->endpoint)
        s->uct.uct_ep_destroy(s->endpoint);
    fb_uct_close_lane(s);
    if (s->worker)
        s->uct.uct_worker_destroy(s->worker);
    if (s->async)
        s->uct.ucs_async_context_destroy(s->async);
    free(s);
}

fb_status fb_uct_open(fb_bench_args *t, fb_error *error)
{
    fb_uct_session *s = t->state = fb_alloc(1, sizeof *s);
    address card = {0};
    s->yields = t->job->crowded;
    fb_status status = fb_job_agree(t->job, start(t, &card, error), error);
    if (!status) {
        fb_swap_with_peer(t, &card, sizeof card);
        status = fb_job_agree(t->job, connect_to(s, &card, error), error);
    }
    if (status) {
        release(s);
        return status;
    }
    t->job->progress = make_progress;
    t->job->progress_state = s;
    /* A socket is connected in the background, which must not be timed. */
    fb_uct_flush(s);
    return FB_OK;
}

void fb_uct_close(fb_bench_args *t)
{
    fb_uct_session *s = t->state;
    fb_uct_flush(s);
    s->closing = true;
    fb_job_barrier(t->job);
    t->job->progress = NULL;
    fb_uct_deregister(t);
    release(s);
}
