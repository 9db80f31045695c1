/* Latency and bandwidth by active message. The handler copies each into the receive buffer. */
#include "backends/uct/pieces.h"

enum { DATA_ID, ACK_ID };
enum { MOST_PAUSES = 64, MISSES_PER_ROUND = 128 };

static ucs_status_t on_data(void *args, void *data, size_t length, FB_UNUSED unsigned flags)
{
    const fb_bench_args *t = args;
    fb_uct_session *s = t->state;
    char *to = fb_recv_block(t, s->next_block) + s->received;
    size_t missing = t->size - s->received;
    if (length < missing) {
        s->received += length;
    } else {
        length = missing; /* a short message is never less than its header */
        s->received = 0;
        s->next_block = s->next_block + 1 < t->window ? s->next_block + 1 : 0;
        s->arrived++;
    }
    if (length == sizeof(uint64_t)) /* one move, in place of a call */
        memcpy(to, data, sizeof(uint64_t));
    else
        memcpy(to, data, length);
    return UCS_OK;
}

static ucs_status_t on_ack(void *session, FB_UNUSED void *data, FB_UNUSED size_t length,
                           FB_UNUSED unsigned flags)
{
    ((fb_uct_session *)session)->arrived++;
    return UCS_OK;
}

fb_status fb_uct_listen(fb_bench_args *t, fb_error *error)
{
    fb_uct_session *s = t->state;
    if (fb_access_of(t->settings) != FB_BY_MESSAGE)
        return FB_OK;
    FB_TRY(FB_UCT_CALL(&s->uct, uct_iface_set_am_handler, s->interface, DATA_ID, on_data, t, 0));
    return FB_UCT_CALL(&s->uct, uct_iface_set_am_handler, s->interface, ACK_ID, on_ack, s, 0);
}

/* The header holds the first eight bytes. A page follows each buffer, so they can always be read.
 */
static inline ssize_t post_short(const fb_bench_args *t, size_t at, size_t bytes)
{
    const fb_uct_session *s = t->state;
    uint64_t header;
    memcpy(&header, t->send + at, sizeof header);
    return uct_ep_am_short(s->endpoint, DATA_ID, header, t->send + at + sizeof header,
                           (unsigned)(FB_MAX(bytes, sizeof header) - sizeof header));
}

static inline ssize_t post_bcopy(const fb_bench_args *t, size_t at, size_t bytes)
{
    const fb_uct_session *s = t->state;
    uct_iov_t piece = fb_uct_piece(t->send + at, bytes, &s->send);
    return uct_ep_am_bcopy(s->endpoint, DATA_ID, fb_uct_pack, &piece, 0);
}

static inline ssize_t post_zcopy(const fb_bench_args *t, size_t at, size_t bytes)
{
    const fb_uct_session *s = t->state;
    uct_iov_t piece = fb_uct_piece(t->send + at, bytes, &s->send);
    return uct_ep_am_zcopy(s->endpoint, DATA_ID, NULL, 0, &piece, 1, 0, NULL);
}

static inline void acknowledge(fb_bench_args *t)
{
    const fb_uct_session *s = t->state;
    while (fb_uct_must_retry(s, uct_ep_am_short(s->endpoint, ACK_ID, 0, NULL, 0)))
        continue;
}

static inline void pause_core(void)
{
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

/* A look at a queue in shared memory takes its cache line from the sender, who is about to write
 * there. So a receiver that finds nothing holds back, and the longer the more messages are still to
 * come. */
static inline void await(fb_bench_args *t)
{
    fb_uct_session *s = t->state;
    const int count = fb_messages_in(t);
    for (unsigned misses = 0; s->arrived < count;) {
        if (uct_iface_progress(s->interface))
            continue;
        /* Messages come through the interface. The worker only adds work that was put off. */
        if (s->yields || ++misses % MISSES_PER_ROUND == 0)
            fb_uct_poll(s);
        for (int i = FB_MIN(count - s->arrived, MOST_PAUSES); i > 0; i--)
            pause_core();
    }
    s->arrived -= count;
}

#define SENDER(operation) \
    static inline void send_##operation(fb_bench_args *t) \
    { \
        fb_uct_post_window(t, post_##operation); \
    }
SENDER(short)
SENDER(bcopy)
SENDER(zcopy)

void fb_uct_messages(fb_bench_args *t, size_t iterations)
{
    fb_uct_operation operation = ((fb_uct_session *)t->state)->plan.operation;
    if (!fb_sends(t))
        fb_take_turns(t, iterations, acknowledge, await);
    else if (operation == FB_SHORT)
        fb_take_turns(t, iterations, send_short, await);
    else if (operation == FB_BCOPY)
        fb_take_turns(t, iterations, send_bcopy, await);
    else
        fb_take_turns(t, iterations, send_zcopy, await);
}
