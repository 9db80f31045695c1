#include "coll/expected.h"

FB_COLLECTIVE_CALL(Reduce_scatter, Ireduce_scatter, fb_source(t), t->recv, fb_vectors(t)->counts,
                   t->type, MPI_SUM, t->comm)

static fb_content expect(const fb_bench_args *t, FB_UNUSED int block)
{
    return fb_part_of_sum(t, (size_t)fb_vectors(t)->starts[t->rank],
                          (size_t)fb_vectors(t)->counts[t->rank]);
}

static double bus_bytes(const fb_bench_args *t)
{
    return fb_block_per_peer(t) / t->ranks;
}

FB_COLLECTIVE_OPS(reduce_scatter, FB_REDUCE_SCATTER_OPS, .bus_bytes = bus_bytes, FB_WITH_VECTORS,
                  .expect = expect);
