/* Where the ranks of each communicator are. It is found out once, without any communication. */
#pragma once

#include "records/pattern.h"

#include <mpi.h>
#include <stdatomic.h>

typedef struct fb_members {
    atomic_int users;
    int rank, ranks; /* for an intercommunicator, 0 and the size of the other group */
    int own_ranks;   /* and this of its own */
    int neighbors;   /* that this rank sends to, if it has a topology */
    bool is_inter;
    fb_peers all;    /* the farthest */
    uint8_t peers[]; /* by rank */
} fb_members;

/* Collective, unless this rank is `alone`; it then takes all others to be on its node. Returns this
 * rank's place on its node. */
int fb_members_start(bool alone);
/* It lasts as long as the communicator, or until whoever has raised `users` releases it. */
fb_members *fb_members_of(MPI_Comm comm);
fb_members *fb_members_of_window(MPI_Win window);
void fb_members_release(fb_members *members);

static inline fb_peers fb_peers_of(const fb_members *members, int rank)
{
    return rank >= 0 && rank < members->ranks ? (fb_peers)members->peers[rank] : FB_NO_PEER;
}
