/* UCT's entry points, looked up at run time in the UCX that --api ucp would use. The calls that
 * move data are inline, and go through a table that is the same from 1.12 to 1.22. */
#pragma once

#include "base/status.h"

#include <ucs/async/async_fwd.h>
#include <uct/api/uct.h>

/* clang-format off */
#define FB_UCT_FUNCTIONS(X) \
    X(uct_query_components) X(uct_release_component_list) X(uct_component_query) \
    X(uct_md_config_read) X(uct_md_iface_config_read) X(uct_config_release) \
    X(uct_md_open) X(uct_md_close) X(uct_md_query) \
    X(uct_md_query_tl_resources) X(uct_release_tl_resource_list) \
    X(uct_worker_create) X(uct_worker_destroy) \
    X(uct_iface_open) X(uct_iface_close) X(uct_iface_query) X(uct_iface_set_am_handler) \
    X(uct_iface_get_device_address) X(uct_iface_get_address) X(uct_iface_is_reachable) \
    X(uct_ep_create) X(uct_ep_destroy) X(uct_ep_get_address) X(uct_ep_connect_to_ep) \
    X(uct_md_mem_reg) X(uct_md_mem_dereg) X(uct_mem_alloc) X(uct_mem_free) \
    X(uct_md_mkey_pack) X(uct_rkey_unpack) X(uct_rkey_release) \
    X(ucs_async_context_create) X(ucs_async_context_destroy) \
    X(ucs_callbackq_init) X(ucs_callbackq_add) X(ucs_callbackq_remove) X(ucs_callbackq_cleanup) \
    X(ucs_status_string)
/* clang-format on */

/* For what UCT fills in whole: a later release than that of the headers may have more members. */
#define FB_WITH_ROOM(type) \
    union { \
        type is; \
        char room[2 * sizeof(type)]; \
    }

typedef struct fb_uct {
#define FB_UCT_MEMBER(name) __typeof__(name) *(name);
    FB_UCT_FUNCTIONS(FB_UCT_MEMBER)
    size_t callback_bytes; /* of an entry in a worker's list */
} fb_uct;

fb_status fb_uct_load(fb_uct *uct, fb_error *error);
/* FB_OK for UCS_OK, or else an error that names the call. */
fb_status fb_uct_check(const fb_uct *uct, const char *call, ucs_status_t status, fb_error *error);
#define FB_UCT_CALL(uct, name, ...) fb_uct_check(uct, #name, (uct)->name(__VA_ARGS__), error)

/* In place of uct_worker_progress, which is inline and would step through the list by the size
 * that an entry has in the headers: 24 bytes in 1.14, and 16 in 1.16. */
static inline unsigned fb_uct_progress(const fb_uct *uct, uct_worker_h worker)
{
    unsigned events = 0;
    for (const ucs_callbackq_elem_t *entry = worker->progress_q.fast_elems; entry->cb;
         entry = (const void *)((const char *)entry + uct->callback_bytes))
        events += entry->cb(entry->arg);
    return events;
}
