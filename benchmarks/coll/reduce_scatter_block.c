#include "coll/expected.h"

FB_COLLECTIVE_CALL(Reduce_scatter_block, Ireduce_scatter_block, fb_source(t), t->recv,
                   t->count / t->ranks, t->type, MPI_SUM, t->comm)

FB_COLLECTIVE_OPS(reduce_scatter_block, FB_REDUCE_SCATTER_BLOCK_OPS);
