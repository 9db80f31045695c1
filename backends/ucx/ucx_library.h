/* UCP's entry points, looked up at run time. Linking UCX could change which copy the MPI runs on.
 */
#pragma once

#include "base/status.h"

#include <ucp/api/ucp.h>

enum { FB_OLDEST_UCX = 12 }; /* minor version */

/* clang-format off */
#define FB_UCP_FUNCTIONS(X) \
    X(ucp_config_read) X(ucp_config_release) X(ucp_init_version) X(ucp_cleanup) \
    X(ucp_context_print_info) \
    X(ucp_worker_create) X(ucp_worker_destroy) X(ucp_worker_query) X(ucp_worker_progress) \
    X(ucp_worker_get_address) X(ucp_worker_release_address) \
    X(ucp_ep_create) X(ucp_ep_close_nbx) X(ucp_ep_flush_nbx) \
    X(ucp_request_check_status) X(ucp_request_free) X(ucp_tag_send_nbx) X(ucp_tag_recv_nbx) \
    X(ucp_worker_set_am_recv_handler) X(ucp_am_send_nbx) X(ucp_am_recv_data_nbx) \
    X(ucp_stream_send_nbx) X(ucp_stream_recv_nbx) X(ucp_worker_wait) \
    X(ucp_mem_map) X(ucp_mem_unmap) X(ucp_mem_query) X(ucp_rkey_pack) X(ucp_rkey_buffer_release) \
    X(ucp_ep_rkey_unpack) X(ucp_rkey_destroy) X(ucp_put_nbx) X(ucp_get_nbx) X(ucp_atomic_op_nbx) \
    X(ucs_status_string)
/* clang-format on */

typedef struct fb_ucx {
#define FB_UCP_MEMBER(name) __typeof__(name) *(name);
    FB_UCP_FUNCTIONS(FB_UCP_MEMBER)
} fb_ucx;

/* Takes the copy that is already loaded, if there is one. Call it after MPI_Init. */
fb_status fb_ucx_load(fb_ucx *ucx, fb_error *error);
/* Its two steps, for those who need other functions. The second does nothing after a failure. */
fb_status fb_ucx_open(fb_error *error);
void *fb_ucx_look_up(const char *name, fb_status *status, fb_error *error);
