/* Makes the queue pairs, and takes them through their states until they can send. */
#include "backends/verbs/session.h"

#include <errno.h>
#include <string.h>

enum {
    WANTED_INLINE = 256,
    ACK_TIMEOUT = 14,     /* 67 ms */
    RETRIES = 7,          /* the most; for a receiver that is not ready, without end */
    NOT_READY_DELAY = 12, /* 0.64 ms */
};

void fb_verbs_destroy_queues(fb_verbs_session *s)
{
    for (int i = 0; i < s->count && s->queue_pairs[i]; i++) {
        s->port.verbs.destroy_qp(s->queue_pairs[i]);
        s->queue_pairs[i] = NULL;
    }
    if (s->completions)
        s->port.verbs.destroy_cq(s->completions);
    s->completions = NULL;
}

/* No query says how much an adapter takes inline, so less is asked for until it agrees. */
static struct ibv_qp *create_queue_pair(fb_verbs_session *s, uint32_t depth)
{
    for (s->most_inline = WANTED_INLINE;; s->most_inline /= 2) {
        struct ibv_qp_init_attr wanted = {
            .send_cq = s->completions,
            .recv_cq = s->completions,
            .cap = {depth, depth, 1, s->datagrams ? 2 : 1, s->most_inline},
            .qp_type = s->datagrams ? IBV_QPT_UD : IBV_QPT_RC};
        struct ibv_qp *queue_pair = s->port.verbs.create_qp(s->domain, &wanted);
        if (queue_pair || !s->most_inline)
            return queue_pair;
    }
}

fb_status fb_verbs_create_queues(fb_bench_args *t, fb_error *error)
{
    fb_verbs_session *s = t->state;
    int depth = FB_WINDOWS_AHEAD * (t->window + s->count), made = 0;
    s->next_send = s->next_receive = s->arrived = s->unfinished = 0;
    s->completions = s->port.verbs.create_cq(s->port.context, depth, NULL, NULL, 0);
    while (s->completions && made < s->count &&
           (s->queue_pairs[made] = create_queue_pair(s, (uint32_t)depth)))
        made++;
    if (made == s->count)
        return FB_OK;
    fb_error_set(error, FB_UNAVAILABLE,
                 "%s cannot make queues of %d entries: %s; lower -W or --queue-pairs, or raise "
                 "ulimit -l",
                 s->port.name, depth, strerror(errno));
    fb_verbs_destroy_queues(s);
    return FB_UNAVAILABLE;
}

static void bring_up(const fb_verbs_session *s, int index)
{
    static const struct {
        enum ibv_qp_state state;
        int connected, datagrams;
    } steps[] = {
        {IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
         IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY},
        {IBV_QPS_RTR,
         IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
             IBV_QP_MIN_RNR_TIMER,
         0},
        {IBV_QPS_RTS,
         IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
             IBV_QP_MAX_QP_RD_ATOMIC,
         IBV_QP_SQ_PSN},
    };
    for (size_t i = 0; i < FB_COUNT(steps); i++) {
        struct ibv_qp_attr next = {.qp_state = steps[i].state,
                                   .port_num = s->port.number,
                                   .qkey = FB_DATAGRAM_KEY,
                                   .qp_access_flags =
                                       IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ,
                                   .ah_attr = s->path,
                                   .path_mtu = s->mtu,
                                   .dest_qp_num = s->peer.queue_pairs[index],
                                   .max_dest_rd_atomic = s->most_reads,
                                   .max_rd_atomic = s->most_reads,
                                   .min_rnr_timer = NOT_READY_DELAY,
                                   .timeout = ACK_TIMEOUT,
                                   .retry_cnt = RETRIES,
                                   .rnr_retry = RETRIES};
        int fields = IBV_QP_STATE | (s->datagrams ? steps[i].datagrams : steps[i].connected),
            failure = s->port.verbs.modify_qp(s->queue_pairs[index], &next, fields);
        if (failure)
            fb_die(FB_ERROR, "ibv_modify_qp on %s failed: %s; check --gid and --service-level",
                   s->port.name, strerror(failure));
    }
}

void fb_verbs_connect(fb_bench_args *t)
{
    fb_verbs_session *s = t->state;
    const struct ibv_mr *reached = s->access == FB_BY_GET ? s->send : s->recv;
    fb_error error;
    if (fb_verbs_create_queues(t, &error))
        fb_die(error.status, "%s", error.text);
    s->peer = (fb_verbs_peer){(uintptr_t)reached->addr + FB_PAGE, .key = reached->rkey};
    for (int i = 0; i < s->count; i++)
        s->peer.queue_pairs[i] = s->queue_pairs[i]->qp_num;
    fb_swap_with_peer(t, &s->peer, sizeof s->peer);
    for (int i = 0; i < s->count; i++)
        bring_up(s, i);
    /* The leader adds a window as it sends, before any has arrived. */
    for (int i = 0; s->access == FB_BY_MESSAGE && i < FB_WINDOWS_AHEAD - t->leads; i++)
        fb_verbs_expect(t);
    fb_job_barrier(t->job);
}

void fb_verbs_disconnect(fb_bench_args *t)
{
    fb_verbs_finish(t->state);
    fb_job_barrier(t->job);
    fb_verbs_destroy_queues(t->state);
}
