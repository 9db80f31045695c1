/* One UCT interface, and an endpoint to the peer's. MPI only carries the addresses. */
#pragma once

#include "backends/direct/direct.h"
#include "backends/uct/library.h"
#include "backends/uct/plan.h"

typedef struct fb_uct_region {
    uct_mem_h handle;
    FB_WITH_ROOM(uct_allocated_memory_t) allocated; /* empty for memory that was registered */
} fb_uct_region;

typedef struct fb_uct_session {
    /* What the timed loops touch comes first. */
    uct_ep_h endpoint;
    uct_iface_h interface;
    uct_worker_h worker;
    fb_uct_plan plan;
    size_t received; /* bytes of the message that is arriving */
    int next_block, arrived;
    bool yields, closing;
    fb_uct uct;

    ucs_async_context_t *async;
    uct_component_h component;
    uct_md_h domain;
    uct_tl_resource_desc_t lane;
    FB_WITH_ROOM(uct_md_attr_t) memory;
    FB_WITH_ROOM(uct_iface_attr_t) offer;

    fb_uct_region send, recv;
    FB_WITH_ROOM(uct_rkey_bundle_t) key; /* to the peer's region */
    bool has_key;
    uint64_t first_block; /* its address */
} fb_uct_session;

/* Opens the best interface that the settings allow, and that has the benchmark's operation. */
fb_status fb_uct_open_lane(fb_uct_session *session, const fb_bench_args *t, fb_error *error);
void fb_uct_close_lane(fb_uct_session *session);

/* Collective, for the ops. The session is the benchmark's state. */
fb_status fb_uct_open(fb_bench_args *t, fb_error *error);
fb_status fb_uct_register(fb_bench_args *t, fb_error *error);
void fb_uct_deregister(fb_bench_args *t);
void fb_uct_close(fb_bench_args *t);

fb_status fb_uct_listen(fb_bench_args *t, fb_error *error);
fb_loop fb_uct_messages, fb_uct_remote_access;

_Noreturn void fb_uct_die(const fb_uct_session *session, ucs_status_t status);
/* Returns once all that was posted is complete. */
void fb_uct_flush(fb_uct_session *session);

static inline void fb_uct_poll(const fb_uct_session *session)
{
    if (!fb_uct_progress(&session->uct, session->worker) && session->yields)
        sched_yield();
}

/* Takes what an operation returned, which is a length if it copied. True if it must be posted
 * again, because the transport was busy. */
static inline bool fb_uct_must_retry(const fb_uct_session *session, ssize_t result)
{
    if (__builtin_expect(result >= 0, 1))
        return false;
    if (result != UCS_ERR_NO_RESOURCE)
        fb_uct_die(session, (ucs_status_t)result);
    fb_uct_poll(session);
    return true;
}
