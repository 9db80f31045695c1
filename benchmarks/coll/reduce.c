#include "coll/expected.h"

FB_COLLECTIVE_CALL(Reduce, Ireduce, fb_rooted_source(t), t->recv, t->count, t->type, MPI_SUM,
                   t->root, t->comm)

FB_COLLECTIVE_OPS(reduce, FB_REDUCE_OPS);
