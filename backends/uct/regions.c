/* Makes the buffers known to the transport, and gives each rank the key to its peer's. */
#include "backends/uct/session.h"

typedef struct invitation {
    uint64_t first_block;
    char key[1024];
} invitation;

/* sysv and posix register nothing: a peer can map only what they allocate. */
static fb_status allocate(fb_uct_session *s, fb_buffer *buffer, fb_uct_region *region,
                          fb_error *error)
{
    uct_alloc_method_t method = UCT_ALLOC_METHOD_MD;
    uct_mem_alloc_params_t params = {
        .field_mask = UCT_MEM_ALLOC_PARAM_FIELD_FLAGS | UCT_MEM_ALLOC_PARAM_FIELD_MEM_TYPE |
                      UCT_MEM_ALLOC_PARAM_FIELD_MDS | UCT_MEM_ALLOC_PARAM_FIELD_NAME,
        .flags = UCT_MD_MEM_ACCESS_RMA,
        .mem_type = UCS_MEMORY_TYPE_HOST,
        .mds = {&s->domain, 1},
        .name = "fabricbench"};
    FB_TRY(FB_UCT_CALL(&s->uct, uct_mem_alloc, buffer->bytes, &method, 1, &params,
                       &region->allocated.is));
    region->handle = region->allocated.is.memh;
    fb_buffer_borrow(buffer, region->allocated.is.address);
    return FB_OK;
}

static fb_status expose(fb_bench_args *t, fb_buffer *buffer, fb_uct_region *region, invitation *own,
                        fb_error *error)
{
    fb_uct_session *s = t->state;
    uint64_t flags = s->memory.is.cap.flags;
    bool reached = buffer == fb_reached_buffer(t), keyed = reached && flags & UCT_MD_FLAG_NEED_RKEY;
    if (keyed && s->memory.is.rkey_packed_size > sizeof own->key)
        return fb_fail(error, FB_UNAVAILABLE, "the keys of %s are too long; use --api ucp",
                       s->lane.tl_name);
    if (keyed && !(flags & UCT_MD_FLAG_REG))
        FB_TRY(allocate(s, buffer, region, error));
    else if (keyed || flags & UCT_MD_FLAG_NEED_MEMH)
        FB_TRY(FB_UCT_CALL(&s->uct, uct_md_mem_reg, s->domain, buffer->base, buffer->bytes,
                           UCT_MD_MEM_ACCESS_RMA, &region->handle));
    if (reached)
        own->first_block = (uintptr_t)buffer->base + FB_PAGE;
    return keyed ? FB_UCT_CALL(&s->uct, uct_md_mkey_pack, s->domain, region->handle, own->key)
                 : FB_OK;
}

fb_status fb_uct_register(fb_bench_args *t, fb_error *error)
{
    fb_uct_session *s = t->state;
    invitation card = {0};
    FB_TRY(fb_job_agree(t->job, expose(t, &t->send_buffer, &s->send, &card, error), error));
    if (!fb_reached_buffer(t))
        return FB_OK;
    FB_TRY(fb_job_agree(t->job, expose(t, &t->recv_buffer, &s->recv, &card, error), error));
    fb_swap_with_peer(t, &card, sizeof card);
    s->first_block = card.first_block;
    s->key.is.rkey = UCT_INVALID_RKEY;
    if (s->memory.is.cap.flags & UCT_MD_FLAG_NEED_RKEY) {
        FB_TRY(FB_UCT_CALL(&s->uct, uct_rkey_unpack, s->component, card.key, &s->key.is));
        s->has_key = true;
    }
    return FB_OK;
}

static void release(const fb_uct_session *s, const fb_uct_region *region)
{
    if (region->allocated.is.address)
        s->uct.uct_mem_free(&region->allocated.is);
    else if (region->handle)
        s->uct.uct_md_mem_dereg(s->domain, region->handle);
}

void fb_uct_deregister(fb_bench_args *t)
{
    const fb_uct_session *s = t->state;
    if (s->has_key)
        s->uct.uct_rkey_release(s->component, &s->key.is);
    release(s, &s->send);
    release(s, &s->recv);
}
