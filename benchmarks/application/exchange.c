/* The ranks form rings, within each node or across the nodes. In one iteration every rank sends a
 * window of messages, to its two neighbours by turns, and receives as many. */
#include "application/exchange.h"

typedef struct ring {
    fb_exchange_kind exchange;
    int neighbors[2];
    bool goes_first;
} ring;

/* Returns the size of this rank's ring. Where `colours` is NULL, that has all ranks. */
static int join_ring(const fb_bench_args *t, const int *colours, ring *r)
{
    FB_AUTO_FREE int *members = fb_alloc((size_t)t->ranks, sizeof *members);
    int count = 0, place = 0;
    for (int rank = 0; rank < t->ranks; rank++) {
        place = rank == t->rank ? count : place;
        if (!colours || colours[rank] == colours[t->rank])
            members[count++] = rank;
    }
    r->goes_first = place % 2 == 0;
    for (int side = 0; count && side < 2; side++)
        r->neighbors[side] = r->exchange < FB_ISEND_IN_TURN
                                 ? members[(place + (side ? count - 1 : 1)) % count]
                             : (place ^ 1) < count ? members[place ^ 1]
                                                   : MPI_PROC_NULL;
    return count;
}

static fb_status find_neighbors(fb_bench_args *t, FB_UNUSED fb_error *error)
{
    const fb_call_pattern *pattern = t->state;
    ring *r = t->state = fb_alloc(1, sizeof *r);
    FB_AUTO_FREE int *colours = fb_alloc((size_t)t->ranks, sizeof *colours);
    int own = pattern->peers == FB_BETWEEN_NODES ? t->job->local_rank : t->job->node_index;
    r->exchange = (fb_exchange_kind)fb_exchange_of(pattern->call);
    PMPI_Allgather(&own, 1, MPI_INT, colours, 1, MPI_INT, t->job->control);
    if (fb_job_any(t->job, join_ring(t, colours, r) < 2))
        join_ring(t, NULL, r);
    t->counted = r->neighbors[0] != MPI_PROC_NULL;
    return FB_OK;
}

static void leave_ring(fb_bench_args *t)
{
    free(t->state);
}

/* A tag for each direction, since both neighbours may be one rank. */
#define OUT(m) \
    fb_send_block(t, m), t->count, t->type, r->neighbors[(m) % 2], FB_FIRST_FREE_TAG + (m) % 2
#define IN(m) \
    fb_recv_block(t, m), t->count, t->type, r->neighbors[1 - (m) % 2], FB_FIRST_FREE_TAG + (m) % 2

static void move(const fb_bench_args *t, const ring *r, bool sends, bool receives)
{
    bool blocks = r->exchange == FB_SEND || r->exchange == FB_SEND_IN_TURN;
    int posted = 0;
    for (int m = 0; receives && m < t->window; m++)
        if (r->exchange == FB_SEND_IN_TURN)
            MPI_Recv(IN(m), t->comm, MPI_STATUS_IGNORE);
        else
            MPI_Irecv(IN(m), t->comm, &t->requests[posted++]);
    for (int m = 0; sends && m < t->window; m++)
        if (blocks)
            MPI_Send(OUT(m), t->comm);
        else
            MPI_Isend(OUT(m), t->comm, &t->requests[posted++]);
    if (posted)
        MPI_Waitall(posted, t->requests, MPI_STATUSES_IGNORE);
}

static void run(fb_bench_args *t, size_t iterations)
{
    const ring *r = t->state;
    for (size_t i = 0; i < iterations; i++) {
        if (r->exchange == FB_SENDRECV) {
            for (int m = 0; m < t->window; m++)
                MPI_Sendrecv(OUT(m), IN(m), t->comm, MPI_STATUS_IGNORE);
        } else if (r->exchange >= FB_ISEND_IN_TURN) {
            move(t, r, r->goes_first, !r->goes_first);
            move(t, r, !r->goes_first, r->goes_first);
        } else {
            move(t, r, true, true);
        }
    }
}

static fb_blocks blocks(const fb_bench_args *t)
{
    return (fb_blocks){(size_t)t->window, (size_t)t->window};
}

static fb_content expect(const fb_bench_args *t, int block)
{
    int source = ((const ring *)t->state)->neighbors[1 - block % 2];
    return source == MPI_PROC_NULL ? FB_NOTHING : fb_message_from(source, block);
}

const fb_benchmark_ops fb_exchange_ops = {.run = run,
                                          .blocks = blocks,
                                          .expect = expect,
                                          .layout = FB_DISTINCT,
                                          .open = find_neighbors,
                                          .close = leave_ring};
