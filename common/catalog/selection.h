/* A choice of transports, spelled as in UCX_TLS. Names such as "rc_verbs" are UCX's own. */
#pragma once

#include "base/text.h"

typedef struct fb_selection {
    char text[128];    /* as asked for, in lower case; empty for no choice */
    char members[512]; /* every UCX transport that this allows, with commas between */
} fb_selection;

fb_status fb_parse_selection(const char *text, fb_selection *selection, fb_error *error);
bool fb_selection_has(const fb_selection *selection, const char *transport);
bool fb_selection_leaves_node(const fb_selection *selection);
bool fb_selection_has_rdma(const fb_selection *selection);
/* Whether it has a transport that moves host memory between two processes. */
bool fb_selection_joins_hosts(const fb_selection *selection);
bool fb_selection_is_self(const fb_selection *selection);

bool fb_is_network(const char *transport);
bool fb_is_rdma(const char *transport);
bool fb_is_shared_memory(const char *transport);
/* These copy between a GPU and its own host, never to a peer. */
bool fb_is_staging(const char *transport);
/* What users call it: "shm" for sysv, "rc" for rc_verbs. */
const char *fb_transport_family(const char *transport);
/* Whether they share a transport other than self, or are both self. */
bool fb_selections_overlap(const fb_selection *a, const fb_selection *b);

/* The settings that put an MPI on UCX. Left alone, Open MPI passes it over on a node with no RDMA
 * adapter, and MPICH within a node. */
#define FB_OPEN_MPI_ON_UCX \
    "OMPI_MCA_pml=ucx,OMPI_MCA_osc=ucx,OMPI_MCA_pml_ucx_tls=any,OMPI_MCA_pml_ucx_devices=any"
#define FB_MPICH_ON_UCX "MPIR_CVAR_NOLOCAL=1"

/* What an MPI may use in UCX's place: "libfabric:verbs", or in a selection "libfabric" for any
 * provider. */
#define FB_LIBFABRIC "libfabric"
bool fb_is_libfabric(const char *transport);
bool fb_selection_has_libfabric(const fb_selection *selection);
/* NCCL's are nccl:p2p, nccl:nvls, nccl:shm, nccl:socket, nccl:ib, nccl:collnet, and nccl:NAME for
 * another network plug-in. UCX's name for the same path selects them too, and nccl:plugin
 * any of the last kind. */
#define FB_NCCL "nccl:"
/* Whether UCX carried nothing, going by a list of the transports that were used. */
bool fb_is_off_ucx(const char *used);
