#include "coll/expected.h"

FB_COLLECTIVE_CALL(Alltoallv, Ialltoallv, fb_source(t), fb_vectors(t)->counts,
                   fb_vectors(t)->starts, t->type, t->recv, fb_vectors(t)->recv_counts,
                   fb_vectors(t)->starts, t->type, t->comm)

FB_COLLECTIVE_OPS(alltoallv, FB_ALLTOALL_OPS, FB_WITH_VECTORS);
