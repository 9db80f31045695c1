#include "p2p/pair.h"

fb_blocks fb_pair_blocks(const fb_bench_args *t)
{
    size_t blocks = (size_t)fb_blocks_in_flight(t);
    return (fb_blocks){fb_sends(t) ? blocks : 0, fb_receives(t) ? blocks : 0};
}

fb_content fb_peer_data(const fb_bench_args *t, int block)
{
    return t->peer == MPI_PROC_NULL ? FB_NOTHING : fb_message_from(t->peer, block);
}

double fb_pair_messages(const fb_bench_args *t)
{
    if (t->ranks == 1)
        return t->window;
    if (t->flow == FB_ROUND_TRIP)
        return 2;
    return (double)t->window * fb_pair_count(t->settings, t->ranks) *
           (t->flow == FB_BOTH_WAYS ? 2 : 1);
}

void fb_acknowledge(const fb_bench_args *t, int peer, bool is_sender)
{
    char token = 0;
    if (is_sender)
        MPI_Recv(&token, 1, MPI_CHAR, peer, FB_ACK_TAG, t->comm, MPI_STATUS_IGNORE);
    else
        MPI_Send(&token, 1, MPI_CHAR, peer, FB_ACK_TAG, t->comm);
}
