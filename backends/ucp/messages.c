/* Latency, bandwidth and message rate on UCP, with tagged messages, active messages or a stream. */
#include "backends/ucp/lists.h"
#include "backends/ucp/options.h"
#include "base/alloc.h"
#include "p2p/pair.h"

#include <string.h>

enum { DATA_ID, ACK_ID };

typedef struct messenger {
    fb_lists lists;
    /* Active messages are not matched, so they are counted. */
    fb_bench_args *t;
    int next_block;
    int arrived[2];
} messenger;

static void on_fetched(void *request, ucs_status_t status, FB_UNUSED size_t length, void *state)
{
    messenger *m = state;
    if (status != UCS_OK)
        fb_ucp_die(&m->lists.session, "fetching an active message", status);
    m->arrived[DATA_ID]++;
    if (request)
        m->lists.session.ucx.ucp_request_free(request);
}

static ucs_status_t on_data(void *state, FB_UNUSED const void *header,
                            FB_UNUSED size_t header_length, void *data, size_t length,
                            const ucp_am_recv_param_t *param)
{
    messenger *m = state;
    char *block = fb_recv_block(m->t, m->next_block);
    m->next_block = m->next_block + 1 < m->t->window ? m->next_block + 1 : 0;
    if (!(param->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV)) {
        if (length)
            memcpy(block, data, FB_MIN(length, m->t->size));
        m->arrived[DATA_ID]++;
        return UCS_OK;
    }
    ucp_request_param_t fetch = {.op_attr_mask =
                                     UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA,
                                 .cb.recv_am = on_fetched,
                                 .user_data = m};
    ucs_status_ptr_t request = m->lists.session.ucx.ucp_am_recv_data_nbx(
        m->lists.session.workers[0], data, block, m->t->size, &fetch);
    if (!UCS_PTR_IS_PTR(request))
        on_fetched(NULL, UCS_PTR_STATUS(request), length, m);
    return UCS_INPROGRESS;
}

static ucs_status_t on_ack(void *state, FB_UNUSED const void *header,
                           FB_UNUSED size_t header_length, FB_UNUSED void *data,
                           FB_UNUSED size_t length, FB_UNUSED const ucp_am_recv_param_t *param)
{
    ((messenger *)state)->arrived[ACK_ID]++;
    return UCS_OK;
}

static inline ucs_status_ptr_t am_send(const messenger *m, unsigned id, const void *data,
                                       size_t size)
{
    ucp_request_param_t param;
    param.op_attr_mask = 0;
    return m->lists.session.ucx.ucp_am_send_nbx(m->lists.session.channels->endpoint, id, NULL, 0,
                                                data, size, &param);
}

static inline void am_await(messenger *m, unsigned id, int count)
{
    for (bool idle = false; m->arrived[id] < count;)
        fb_ucp_turn(&m->lists.session, m->lists.session.workers[0], &idle);
    m->arrived[id] -= count;
}

static bool is_active(const fb_bench_args *t)
{
    return fb_sends_active_messages(t->settings);
}

static bool is_plain(const fb_bench_args *t)
{
    return !fb_sends_lists(t->settings) && !fb_sends_streams(t->settings);
}

static fb_status open_messenger(fb_bench_args *t, fb_error *error)
{
    static const uint64_t features[] = {[FB_TAGGED] = UCP_FEATURE_TAG,
                                        [FB_ACTIVE] = UCP_FEATURE_AM,
                                        [FB_STREAMED] = UCP_FEATURE_STREAM};
    FB_TRY(fb_open_peers(t, sizeof(messenger),
                         features[fb_api_option(t->settings, FB_MESSAGES_OPTION)->choice], 1,
                         fb_connect_pair, error));
    messenger *m = t->state;
    m->t = t;
    for (unsigned id = DATA_ID; is_active(t) && id <= ACK_ID; id++) {
        ucp_am_handler_param_t handler = {.field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID |
                                                        UCP_AM_HANDLER_PARAM_FIELD_CB |
                                                        UCP_AM_HANDLER_PARAM_FIELD_ARG,
                                          .id = id,
                                          .cb = id == DATA_ID ? on_data : on_ack,
                                          .arg = m};
        ucs_status_t status = m->lists.session.ucx.ucp_worker_set_am_recv_handler(
            m->lists.session.workers[0], &handler);
        if (status != UCS_OK)
            fb_ucp_die(&m->lists.session, "ucp_worker_set_am_recv_handler", status);
    }
    return FB_OK;
}

static void tagged_windows(fb_bench_args *t, size_t iterations)
{
    messenger *m = t->state;
    const fb_channel *channel = m->lists.session.channels;
    int receives = fb_receives(t) ? t->window : 0, sends = fb_sends(t) ? t->window : 0;
    for (size_t i = 0; i < iterations; i++) {
        for (int b = 0; b < receives; b++)
            m->lists.pending[sends + b] =
                fb_tag_recv(&m->lists.session, channel, fb_recv_block(t, b), t->size, FB_TAG);
        for (int b = 0; b < sends; b++)
            m->lists.pending[b] =
                fb_tag_send(&m->lists.session, channel, fb_send_block(t, b), t->size, FB_TAG, 0);
        fb_ucp_wait_for_all(&m->lists.session, m->lists.pending, sends + receives);
        if (!receives)
            fb_tag_recv_wait(&m->lists.session, channel, NULL, 0, FB_ACK_TAG);
        else if (!sends)
            fb_tag_send_wait(&m->lists.session, channel, NULL, 0, FB_ACK_TAG);
    }
}

static void active_windows(fb_bench_args *t, size_t iterations)
{
    messenger *m = t->state;
    int receives = fb_receives(t) ? t->window : 0, sends = fb_sends(t) ? t->window : 0;
    for (size_t i = 0; i < iterations; i++) {
        for (int b = 0; b < sends; b++)
            m->lists.pending[b] = am_send(m, DATA_ID, fb_send_block(t, b), t->size);
        fb_ucp_wait_for_all(&m->lists.session, m->lists.pending, sends);
        am_await(m, receives ? DATA_ID : ACK_ID, receives ? receives : 1);
        if (!sends)
            fb_ucp_wait(&m->lists.session, m->lists.session.workers[0],
                        am_send(m, ACK_ID, NULL, 0));
    }
}

static void windows(fb_bench_args *t, size_t iterations)
{
    if (t->peer != MPI_PROC_NULL)
        (is_active(t)  ? active_windows
         : is_plain(t) ? tagged_windows
                       : fb_list_windows)(t, iterations);
}

static void all_pairs(fb_bench_args *t, size_t iterations)
{
    fb_run_aligned(t, iterations, windows);
}

static void active_ping_pong(fb_bench_args *t, size_t iterations)
{
    messenger *m = t->state;
    for (size_t i = 0; i < iterations; i++) {
        if (!t->leads)
            am_await(m, DATA_ID, 1);
        fb_ucp_wait(&m->lists.session, m->lists.session.workers[0],
                    am_send(m, DATA_ID, t->send, t->size));
        if (t->leads)
            am_await(m, DATA_ID, 1);
    }
}

/* Between an arrival and the answer there is only the send: releasing the last receive and posting
 * the next happen while the answer travels. */
static void tagged_ping_pong(fb_bench_args *t, size_t iterations)
{
    const fb_ucp_session session = *fb_ucp_session_of(t);
    const fb_channel channel = *session.channels;
    const size_t size = t->size;
    ucs_status_ptr_t arrived = NULL;
    for (size_t i = 0; i <= iterations; i++) {
        if (t->leads ? i < iterations : i > 0)
            fb_tag_send_wait(&session, &channel, t->send, size, FB_TAG);
        fb_ucp_wait(&session, channel.worker, arrived);
        if (i == iterations)
            break;
        arrived = fb_tag_recv(&session, &channel, t->recv, size, FB_TAG);
        if (UCS_PTR_IS_PTR(arrived))
            fb_ucp_await(&session, channel.worker, arrived);
    }
}

static void ping_pong(fb_bench_args *t, size_t iterations)
{
    if (t->ranks == 1)
        windows(t, iterations); /* of one message, whose receive is posted first */
    else if (is_active(t))
        active_ping_pong(t, iterations);
    else
        (is_plain(t) ? tagged_ping_pong : fb_list_ping_pong)(t, iterations);
}

/* An active message lands whenever it comes, as a put does. */
#define OPS \
    FB_PAIR_OPS, .open = open_messenger, .setup_size = fb_make_lists, \
                 .teardown_size = fb_free_lists, .close = fb_close_peers, .one_sided = true
const fb_benchmark_ops fb_latency_on_ucp = {.run = ping_pong, OPS};
const fb_benchmark_ops fb_bw_on_ucp = {.run = windows, OPS, .flow = FB_ONE_WAY};
const fb_benchmark_ops fb_bibw_on_ucp = {.run = windows, OPS, .flow = FB_BOTH_WAYS};
const fb_benchmark_ops fb_mbw_mr_on_ucp = {
    .run = all_pairs, OPS, .flow = FB_ONE_WAY, .own_clock = true};
