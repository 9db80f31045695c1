/* Put, get and atomics on UCP. Each window of them is completed at the target by a flush. */
#include "backends/ucp/peers.h"
#include "p2p/target.h"

#include <stdlib.h>
#include <string.h>

typedef struct region {
    fb_ucp_session session;
    ucp_mem_h own;
    ucp_rkey_h key;       /* to the peer's */
    uint64_t first_block; /* its address */
} region;

static bool is_atomic(const fb_bench_args *t)
{
    return t->settings->benchmark->sizes.kind == FB_ONE_ELEMENT;
}

static fb_status open_region(fb_bench_args *t, fb_error *error)
{
    uint64_t atomics = fb_element_size(t->element) == 4 ? UCP_FEATURE_AMO32 : UCP_FEATURE_AMO64;
    return fb_open_peers(t, sizeof(region), UCP_FEATURE_RMA | (is_atomic(t) ? atomics : 0), 1,
                         fb_connect_pair, error);
}

static fb_status map_buffer(fb_bench_args *t, fb_buffer *buffer, fb_error *error)
{
    region *r = t->state;
    /* Only memory that UCX allocates can be mapped by a peer on the same node. */
    bool allocates = t->settings->window_kind == FB_WIN_ALLOCATE;
    ucp_mem_map_params_t params = {.field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS |
                                                 UCP_MEM_MAP_PARAM_FIELD_LENGTH |
                                                 UCP_MEM_MAP_PARAM_FIELD_FLAGS,
                                   .address = allocates ? NULL : buffer->base,
                                   .length = buffer->bytes,
                                   .flags = allocates ? UCP_MEM_MAP_ALLOCATE : 0};
    ucp_mem_attr_t mapped = {.field_mask = UCP_MEM_ATTR_FIELD_ADDRESS};
    ucs_status_t status = r->session.ucx.ucp_mem_map(r->session.context, &params, &r->own);
    if (status != UCS_OK)
        return fb_fail(error, FB_ERROR,
                       "ucp_mem_map of %zu bytes failed: %s; lower -m or -W, or raise ulimit -l",
                       buffer->bytes, r->session.ucx.ucs_status_string(status));
    r->session.ucx.ucp_mem_query(r->own, &mapped);
    if (allocates)
        fb_buffer_borrow(buffer, mapped.address);
    return FB_OK;
}

static fb_status register_buffers(fb_bench_args *t, fb_buffer *buffer, fb_error *error)
{
    region *r = t->state;
    void *packed;
    size_t length;
    FB_TRY(fb_job_agree(t->job, map_buffer(t, buffer, error), error));
    ucs_status_t status =
        r->session.ucx.ucp_rkey_pack(r->session.context, r->own, &packed, &length);
    if (status != UCS_OK)
        fb_ucp_die(&r->session, "ucp_rkey_pack", status);
    void *theirs = fb_swap_bytes(t->job->control, t->peer, t->peer, packed, length);
    r->first_block = (uintptr_t)buffer->base + FB_PAGE;
    PMPI_Sendrecv_replace(&r->first_block, 1, MPI_UINT64_T, t->peer, 0, t->peer, 0, t->job->control,
                          MPI_STATUS_IGNORE);
    status = r->session.ucx.ucp_ep_rkey_unpack(r->session.channels->endpoint, theirs, &r->key);
    if (status != UCS_OK)
        fb_ucp_die(&r->session, "ucp_ep_rkey_unpack", status);
    r->session.ucx.ucp_rkey_buffer_release(packed);
    free(theirs);
    return FB_OK;
}

static fb_status register_send(fb_bench_args *t, fb_error *error)
{
    return register_buffers(t, &t->send_buffer, error);
}

static fb_status register_recv(fb_bench_args *t, fb_error *error)
{
    return register_buffers(t, &t->recv_buffer, error);
}

static void close_region(fb_bench_args *t)
{
    region *r = t->state;
    if (r->key)
        r->session.ucx.ucp_rkey_destroy(r->key);
    fb_job_barrier(t->job);
    if (r->own)
        r->session.ucx.ucp_mem_unmap(r->session.context, r->own);
    fb_close_peers(t);
}

#define ACCESS(name) \
    static inline ucs_status_ptr_t name(const fb_bench_args *t, const region *r, \
                                        FB_UNUSED int block, uint64_t at, \
                                        ucp_request_param_t *param)

ACCESS(put)
{
    return r->session.ucx.ucp_put_nbx(r->session.channels->endpoint, fb_send_block(t, block),
                                      t->size, at, r->key, param);
}

ACCESS(get)
{
    return r->session.ucx.ucp_get_nbx(r->session.channels->endpoint, fb_recv_block(t, block),
                                      t->size, at, r->key, param);
}

ACCESS(fetch_and_op)
{
    return r->session.ucx.ucp_atomic_op_nbx(r->session.channels->endpoint, UCP_ATOMIC_OP_ADD,
                                            t->send, 1, at, r->key, param);
}

ACCESS(compare_and_swap)
{
    /* UCP takes the new value from where the old one goes. */
    memcpy(fb_recv_block(t, FB_RESULT), t->send, t->size);
    return r->session.ucx.ucp_atomic_op_nbx(r->session.channels->endpoint, UCP_ATOMIC_OP_CSWAP,
                                            fb_recv_block(t, FB_COMPARAND), 1, at, r->key, param);
}

static inline __attribute__((always_inline)) void run(fb_bench_args *t, size_t iterations,
                                                      __typeof__(put) *access)
{
    const region *r = t->state;
    const fb_channel *channel = r->session.channels;
    ucp_request_param_t plain = {0}, param = {0};
    if (is_atomic(t))
        param = (ucp_request_param_t){.op_attr_mask = UCP_OP_ATTR_FIELD_DATATYPE |
                                                      UCP_OP_ATTR_FIELD_REPLY_BUFFER,
                                      .datatype = ucp_dt_make_contig(t->size),
                                      .reply_buffer = fb_recv_block(t, FB_RESULT)};
    const int blocks = fb_blocks_in_flight(t);
    for (size_t i = 0; fb_is_origin(t) && i < iterations; i++) {
        ucs_status_ptr_t last = NULL;
        double began = fb_begin_posting(t);
        for (int m = 0; m < blocks; m++) {
            /* The flush completes the earlier ones. */
            if (UCS_PTR_IS_PTR(last))
                r->session.ucx.ucp_request_free(last);
            else
                fb_ucp_wait(&r->session, channel->worker, last);
            last = access(t, r, m, r->first_block + (size_t)m * t->stride, &param);
        }
        fb_end_posting(t, began);
        fb_ucp_wait(&r->session, channel->worker,
                    r->session.ucx.ucp_ep_flush_nbx(channel->endpoint, &plain));
        fb_ucp_wait(&r->session, channel->worker, last);
    }
}

#define OPS(name, access, buffer, ...) \
    static void run_##name(fb_bench_args *t, size_t iterations) \
    { \
        run(t, iterations, access); \
    } \
    const fb_benchmark_ops fb_##name##_on_ucp = {.run = run_##name, \
                                                 .open = open_region, \
                                                 .register_buffers = register_##buffer, \
                                                 .close = close_region, \
                                                 __VA_ARGS__};

FB_ONE_SIDED_BENCHMARKS(OPS)
