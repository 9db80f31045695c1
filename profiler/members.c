#include "profiler/members.h"

#include "harness/job/same_host.h"

#include <pthread.h>
#include <unistd.h>

static struct {
    pthread_mutex_t lock;
    MPI_Group node;
    int key;
    atomic_uint freed; /* communicators, whose handles may come again */
} known = {.lock = PTHREAD_MUTEX_INITIALIZER};

void fb_members_release(fb_members *members)
{
    if (atomic_fetch_sub(&members->users, 1) == 1)
        free(members);
}

static int forget(FB_UNUSED MPI_Comm comm, FB_UNUSED int key, void *members, FB_UNUSED void *state)
{
    known.freed++;
    fb_members_release(members);
    return MPI_SUCCESS;
}

int fb_members_start(bool alone)
{
    char host[256] = "";
    int place;
    gethostname(host, sizeof host - 1);
    MPI_Comm node = alone ? MPI_COMM_WORLD : fb_split_by_host(MPI_COMM_WORLD, host);
    PMPI_Comm_group(node, &known.node);
    PMPI_Comm_rank(node, &place);
    if (!alone)
        PMPI_Comm_free(&node);
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &known.key, NULL);
    return place;
}

static int count_neighbors(MPI_Comm comm, int rank)
{
    int topology, count = 0, ignored;
    PMPI_Topo_test(comm, &topology);
    if (topology == MPI_CART)
        PMPI_Cartdim_get(comm, &count);
    else if (topology == MPI_GRAPH)
        PMPI_Graph_neighbors_count(comm, rank, &count);
    else if (topology == MPI_DIST_GRAPH)
        PMPI_Dist_graph_neighbors_count(comm, &ignored, &count, &ignored);
    return topology == MPI_CART ? 2 * count : count;
}

static fb_members *describe(MPI_Comm comm)
{
    MPI_Group group;
    int is_inter, ranks, local_ranks, here = 0;
    PMPI_Comm_test_inter(comm, &is_inter);
    (is_inter ? PMPI_Comm_remote_group : PMPI_Comm_group)(comm, &group);
    PMPI_Group_size(group, &ranks);
    PMPI_Group_size(known.node, &local_ranks);
    fb_members *members = fb_alloc(1, sizeof *members + (size_t)ranks);
    FB_AUTO_FREE int *places = fb_alloc(2 * (size_t)local_ranks, sizeof *places);
    for (int i = 0; i < local_ranks; i++)
        places[i] = i;
    PMPI_Group_translate_ranks(known.node, local_ranks, places, group, places + local_ranks);
    PMPI_Group_free(&group);
    memset(members->peers, FB_BETWEEN_NODES, (size_t)ranks);
    for (const int *rank = places + local_ranks; rank < places + local_ranks + local_ranks;
         rank++) {
        if (*rank != MPI_UNDEFINED)
            members->peers[*rank] = FB_ON_NODE;
        here += *rank != MPI_UNDEFINED;
    }
    members->users = 1;
    members->ranks = ranks;
    members->is_inter = is_inter;
    members->all = here < ranks            ? FB_BETWEEN_NODES
                   : ranks > 1 || is_inter ? FB_ON_NODE
                                           : FB_NO_PEER;
    PMPI_Comm_rank(comm, &members->rank);
    if (!is_inter) {
        members->peers[members->rank] = FB_NO_PEER;
        members->neighbors = count_neighbors(comm, members->rank);
    }
    return members;
}

fb_members *fb_members_of(MPI_Comm comm)
{
    static _Thread_local __attribute__((tls_model("initial-exec"))) struct {
        MPI_Comm comm;
        fb_members *members;
        unsigned freed;
    } last;
    int found;
    if (last.comm == comm && last.freed == known.freed && last.members)
        return last.members;
    last.comm = comm;
    last.freed = known.freed;
    pthread_mutex_lock(&known.lock);
    PMPI_Comm_get_attr(comm, known.key, &last.members, &found);
    if (!found)
        PMPI_Comm_set_attr(comm, known.key, last.members = describe(comm));
    pthread_mutex_unlock(&known.lock);
    return last.members;
}
