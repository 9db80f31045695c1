/* Send, write and read. A message is one work request, and goes on the next queue pair in turn. */
#include "backends/verbs/session.h"

#include <string.h>

enum { AT_ONCE = 16 }; /* completions */

static inline void poll_once(fb_verbs_session *s)
{
    struct ibv_wc done[AT_ONCE];
    int count = ibv_poll_cq(s->completions, AT_ONCE, done);
    if (count < 0)
        fb_die(FB_ERROR, "ibv_poll_cq on %s failed; dmesg may say why", s->port.name);
    if (!count && s->yields)
        sched_yield();
    for (int i = 0; i < count; i++) {
        if (done[i].status != IBV_WC_SUCCESS)
            fb_die(FB_ERROR,
                   "a transfer on %s failed: %s; check that the peer lives, and that --device, "
                   "--gid and --service-level lead to it",
                   s->port.name, s->port.verbs.wc_status_str(done[i].status));
        if (done[i].opcode & IBV_WC_RECV)
            s->arrived++;
        else
            s->unfinished--;
    }
}

static inline int take_turn(const fb_verbs_session *s, int *next)
{
    int index = *next;
    *next = index + 1 < s->count ? index + 1 : 0;
    return index;
}

static inline void check_posted(const fb_verbs_session *s, int failure)
{
    if (failure)
        fb_die(FB_ERROR, "%s refused a work request: %s; lower -W or -m", s->port.name,
               strerror(failure));
}

void fb_verbs_expect(fb_bench_args *t)
{
    fb_verbs_session *s = t->state;
    uint32_t size = fb_receives(t) ? (uint32_t)t->size : 0;
    struct ibv_sge parts[] = {{(uintptr_t)s->route_header, FB_ROUTE_HEADER_BYTES, s->header->lkey},
                              {0, size, s->recv->lkey}};
    struct ibv_recv_wr request = {.sg_list = parts + !s->datagrams,
                                  .num_sge = s->datagrams + (size > 0)},
                       *refused;
    for (int m = 0; m < fb_messages_in(t); m++) {
        parts[1].addr = (uintptr_t)fb_recv_block(t, m);
        check_posted(
            s, ibv_post_recv(s->queue_pairs[take_turn(s, &s->next_receive)], &request, &refused));
    }
}

/* Only the last message of the window on each queue pair asks for a completion. */
static inline void post_window(fb_bench_args *t)
{
    static const enum ibv_wr_opcode opcodes[] = {IBV_WR_SEND, IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ};
    fb_verbs_session *s = t->state;
    const bool reads = s->access == FB_BY_GET;
    const int messages = fb_messages_out(t), reported = FB_MIN(messages, s->count);
    struct ibv_sge part = {0, fb_sends(t) ? (uint32_t)t->size : 0,
                           (reads ? s->recv : s->send)->lkey};
    struct ibv_send_wr request = {.sg_list = &part,
                                  .num_sge = part.length > 0,
                                  .opcode = opcodes[s->access],
                                  .send_flags =
                                      fb_goes_inline(s, part.length) ? IBV_SEND_INLINE : 0},
                       *refused;
    while (s->unfinished > (FB_WINDOWS_AHEAD - 1) * reported)
        poll_once(s);
    for (int m = 0; m < messages; m++) {
        int index = take_turn(s, &s->next_send);
        part.addr = (uintptr_t)(reads ? fb_recv_block(t, m) : fb_send_block(t, m));
        if (m == messages - reported)
            request.send_flags |= IBV_SEND_SIGNALED;
        if (s->datagrams) {
            request.wr.ud.ah = s->address;
            request.wr.ud.remote_qpn = s->peer.queue_pairs[index];
            request.wr.ud.remote_qkey = FB_DATAGRAM_KEY;
        } else {
            request.wr.rdma.remote_addr = s->peer.first_block + (size_t)m * t->stride;
            request.wr.rdma.rkey = s->peer.key;
        }
        check_posted(s, ibv_post_send(s->queue_pairs[index], &request, &refused));
    }
    s->unfinished += reported;
}

/* The receives of a later iteration are posted while these messages travel. */
static inline void send_window(fb_bench_args *t)
{
    post_window(t);
    fb_verbs_expect(t);
}

static inline void await(fb_bench_args *t)
{
    fb_verbs_session *s = t->state;
    const int count = fb_messages_in(t);
    while (s->arrived < count)
        poll_once(s);
    s->arrived -= count;
}

void fb_verbs_finish(fb_verbs_session *s)
{
    while (s->unfinished)
        poll_once(s);
}

void fb_verbs_messages(fb_bench_args *t, size_t iterations)
{
    fb_take_turns(t, iterations, send_window, await);
}

void fb_verbs_remote_access(fb_bench_args *t, size_t iterations)
{
    for (size_t i = 0; fb_is_origin(t) && i < iterations; i++) {
        post_window(t);
        fb_verbs_finish(t->state);
    }
}
