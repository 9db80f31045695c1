/* The ranks of one node. MPI's own split would not do: MPICH, once put on UCX, gives each rank a
 * node of its own. */
#pragma once

#include "base/text.h"

#include <mpi.h>
#include <string.h>

/* Collective. Those that give the same name, in their order. The caller frees it. */
static inline MPI_Comm fb_split_by_host(MPI_Comm comm, const char *host)
{
    uint64_t hash = fb_hash(host, strlen(host));
    MPI_Comm coarse, node;
    PMPI_Comm_split(comm, (int)(hash >> 33), 0, &coarse);
    PMPI_Comm_split(coarse, (int)(hash & 0x7fffffff), 0, &node);
    PMPI_Comm_free(&coarse);
    return node;
}
