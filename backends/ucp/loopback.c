#include "backends/ucx/loopback.h"

#include "backends/ucp/ucp_session.h"
#include "base/units.h"
#include "harness/measure/transfer_test.h"

/* Two workers of one context, and an endpoint from the first to the second. */
typedef struct loopback {
    fb_ucp_session session;
    ucp_ep_h endpoint;
} loopback;

static fb_status check(const loopback *l, const char *what, ucs_status_t status, fb_error *error)
{
    return status == UCS_OK ? FB_OK
                            : fb_fail(error, FB_ERROR, "%s failed: %s", what,
                                      l->session.ucx.ucs_status_string(status));
}

static fb_status complete(loopback *l, ucs_status_ptr_t request, fb_error *error)
{
    ucs_status_t status = UCS_PTR_STATUS(request);
    while (status == UCS_INPROGRESS) {
        fb_ucp_progress(&l->session);
        status = l->session.ucx.ucp_request_check_status(request);
    }
    if (UCS_PTR_IS_PTR(request))
        l->session.ucx.ucp_request_free(request);
    return check(l, "the transfer", status, error);
}

static fb_status move(fb_transfer *transfer, fb_error *error)
{
    loopback *l = transfer->state;
    const fb_ucx *ucx = &l->session.ucx;
    const ucp_request_param_t plain = {0};
    ucs_status_ptr_t receive = ucx->ucp_tag_recv_nbx(l->session.workers[1], transfer->to.base,
                                                     transfer->to.bytes, 0, 0, &plain);
    FB_TRY(complete(
        l, ucx->ucp_tag_send_nbx(l->endpoint, transfer->from.base, transfer->from.bytes, 0, &plain),
        error));
    return complete(l, receive, error);
}

fb_status fb_test_loopback(const char *port, fb_transfer_progress *progress, fb_error *error)
{
    static loopback l;
    ucp_ep_params_t params = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS};
    size_t length;
    /* With one device and nothing that stays within a node, UCX has no other route. */
    setenv("UCX_TLS", port ? "ib,tcp" : "sm", 1);
    setenv("UCX_NET_DEVICES", port ? port : "all", 1);
    /* Or UCX would start every GPU first. */
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    /* Settings and limits are likelier causes than the port. */
    if (fb_ucp_open(&l.session,
                    &(fb_ucp_needs){.features = UCP_FEATURE_TAG, .workers = 2, .yields = true},
                    error))
        return error->status = FB_UNAVAILABLE;
    FB_TRY(check(&l, "ucp_worker_get_address",
                 l.session.ucx.ucp_worker_get_address(l.session.workers[1],
                                                      (ucp_address_t **)&params.address, &length),
                 error));
    FB_TRY(check(&l, "ucp_ep_create",
                 l.session.ucx.ucp_ep_create(l.session.workers[0], &params, &l.endpoint), error));
    fb_buffer buffer = {.bytes = FB_MIB, .kind = FB_HOST};
    return fb_test_transfer(&(fb_transfer){buffer, buffer, move, &l}, progress, error);
}
