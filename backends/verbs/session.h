/* A port, the registered buffers, and queue pairs to the peer. MPI only carries the addresses. */
#pragma once

#include "backends/direct/direct.h"
#include "backends/verbs/options.h"
#include "backends/verbs/port.h"

enum {
    FB_DATAGRAM_KEY = 0x0fab,
    FB_ROUTE_HEADER_BYTES = 40, /* come before the payload of every datagram */
    FB_WINDOWS_AHEAD = 2        /* that the queues hold, so that a receive never comes late */
};

/* Where this rank's work requests go. */
typedef struct fb_verbs_peer {
    uint64_t first_block;
    uint32_t key;
    uint32_t queue_pairs[FB_MOST_QUEUE_PAIRS];
} fb_verbs_peer;

typedef struct fb_verbs_session {
    fb_verbs_port port;
    fb_access access;
    bool datagrams, yields;
    struct ibv_pd *domain;
    struct ibv_mr *send, *recv, *header;
    char route_header[FB_ROUTE_HEADER_BYTES];
    fb_verbs_peer peer;
    struct ibv_ah_attr path;
    struct ibv_ah *address; /* for datagrams */
    enum ibv_mtu mtu;       /* the lesser of the two ports' */
    uint8_t most_reads;     /* in flight on one queue pair */
    uint32_t most_inline;

    /* These last for one size. */
    struct ibv_cq *completions;
    struct ibv_qp *queue_pairs[FB_MOST_QUEUE_PAIRS];
    int count, next_send, next_receive; /* of the queue pairs */
    int arrived, unfinished;            /* messages, and sends that will be reported */
} fb_verbs_session;

/* Collective, for the ops. The session is the benchmark's state. */
fb_status fb_verbs_open(fb_bench_args *t, fb_error *error);
fb_status fb_verbs_register(fb_bench_args *t, fb_error *error);
void fb_verbs_close(fb_bench_args *t);

/* Makes the queues that this window needs, or fails with none left. */
fb_status fb_verbs_create_queues(fb_bench_args *t, fb_error *error);
void fb_verbs_destroy_queues(fb_verbs_session *session);
/* Collective. A receive cannot be taken back, so each layout of the buffers gets new queues. */
void fb_verbs_connect(fb_bench_args *t);
void fb_verbs_disconnect(fb_bench_args *t);

/* Posts the receives of one iteration. */
void fb_verbs_expect(fb_bench_args *t);
/* Returns once all that this rank has sent, written or read is complete. */
void fb_verbs_finish(fb_verbs_session *session);
fb_loop fb_verbs_messages, fb_verbs_remote_access;

static inline size_t fb_mtu_bytes(enum ibv_mtu mtu)
{
    return (size_t)128 << mtu;
}

static inline bool fb_goes_inline(const fb_verbs_session *session, size_t size)
{
    return session->access != FB_BY_GET && size <= session->most_inline;
}
