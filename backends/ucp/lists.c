#include "backends/ucp/lists.h"

#include "backends/ucp/options.h"
#include "p2p/pair.h"

typedef enum direction { OUT, IN } direction;

static char *block_at(const fb_bench_args *t, direction way, int block)
{
    return way == OUT ? fb_send_block(t, block) : fb_recv_block(t, block);
}

static int first_of(const fb_bench_args *t, direction way)
{
    return way == OUT ? 0 : fb_blocks_in_flight(t);
}

void fb_make_lists(fb_bench_args *t)
{
    fb_lists *lists = t->state;
    int blocks = fb_blocks_in_flight(t);
    lists->pending = fb_alloc(2 * (size_t)blocks, sizeof(ucs_status_ptr_t));
    lists->vectors = NULL;
    if (!fb_posts_vectors(t->settings))
        return;
    lists->vectors = fb_alloc(2 * (size_t)blocks, sizeof *lists->vectors);
    for (direction way = OUT; way <= IN; way++)
        for (int b = 0; b < blocks; b++)
            lists->vectors[first_of(t, way) + b] = (ucp_dt_iov_t){block_at(t, way, b), t->size};
}

void fb_free_lists(fb_bench_args *t)
{
    fb_lists *lists = t->state;
    free(lists->pending);
    free(lists->vectors);
}

/* `count` is of bytes, or of a vector's entries. */
static inline ucs_status_ptr_t start(const fb_bench_args *t, direction way, void *data,
                                     size_t count, bool is_vector)
{
    const fb_ucp_session *session = fb_ucp_session_of(t);
    const fb_channel *channel = session->channels;
    ucp_request_param_t param;
    size_t length;
    param.op_attr_mask = is_vector ? UCP_OP_ATTR_FIELD_DATATYPE : 0;
    param.datatype = ucp_dt_make_iov();
    if (!fb_sends_streams(t->settings))
        return way == OUT
                   ? session->ucx.ucp_tag_send_nbx(channel->endpoint, data, count, FB_TAG, &param)
                   : session->ucx.ucp_tag_recv_nbx(channel->worker, data, count, FB_TAG,
                                                   ~(ucp_tag_t)0, &param);
    if (way == OUT)
        return session->ucx.ucp_stream_send_nbx(channel->endpoint, data, count, &param);
    /* A stream has no boundaries, so a receive would end with the first bytes to come. */
    param.op_attr_mask |= UCP_OP_ATTR_FIELD_FLAGS;
    param.flags = UCP_STREAM_RECV_FLAG_WAITALL;
    return session->ucx.ucp_stream_recv_nbx(channel->endpoint, data, count, &length, &param);
}

static int operations(const fb_bench_args *t)
{
    return fb_posts_vectors(t->settings) ? t->window : fb_blocks_in_flight(t);
}

static void post(fb_bench_args *t, direction way)
{
    const fb_lists *lists = t->state;
    size_t length = fb_list_length(t->settings);
    int first = first_of(t, way);
    double began = way == OUT ? fb_begin_posting(t) : 0;
    for (int i = 0, count = operations(t); i < count; i++)
        lists->pending[first + i] =
            lists->vectors
                ? start(t, way, lists->vectors + first + (size_t)i * length, length, true)
                : start(t, way, block_at(t, way, i), t->size, false);
    if (way == OUT)
        fb_end_posting(t, began);
}

static void complete(const fb_bench_args *t, direction way)
{
    const fb_lists *lists = t->state;
    fb_ucp_wait_for_all(&lists->session, lists->pending + first_of(t, way), operations(t));
}

void fb_list_windows(fb_bench_args *t, size_t iterations)
{
    const fb_ucp_session *session = fb_ucp_session_of(t);
    bool sends = fb_sends(t), receives = fb_receives(t);
    char token = 0; /* a stream cannot carry an empty acknowledgement */
    for (size_t i = 0; i < iterations; i++) {
        if (receives)
            post(t, IN);
        if (sends) {
            post(t, OUT);
            complete(t, OUT);
        }
        if (receives)
            complete(t, IN);
        if (sends != receives)
            fb_ucp_wait(session, session->workers[0], start(t, sends ? IN : OUT, &token, 1, false));
    }
}

void fb_list_ping_pong(fb_bench_args *t, size_t iterations)
{
    for (size_t i = 0; i < iterations; i++) {
        if (!t->leads) {
            post(t, IN);
            complete(t, IN);
        }
        post(t, OUT);
        if (t->leads)
            post(t, IN);
        complete(t, OUT);
        if (t->leads)
            complete(t, IN);
    }
}
