/* Who holds which block after each kind of exchange. An operation and its v and w forms share one
 * set. */
#pragma once

#include "coll/collective.h"

#define FB_DECLARE_EXPECTED(kind) \
    fb_blocks fb_##kind##_blocks(const fb_bench_args *t); \
    fb_content fb_after_##kind(const fb_bench_args *t, int block)
FB_DECLARE_EXPECTED(gather);
FB_DECLARE_EXPECTED(scatter);
FB_DECLARE_EXPECTED(allgather);
FB_DECLARE_EXPECTED(alltoall);
FB_DECLARE_EXPECTED(neighbor_allgather);
FB_DECLARE_EXPECTED(neighbor_alltoall);
fb_content fb_before_gather(const fb_bench_args *t, int block);
fb_content fb_before_alltoall(const fb_bench_args *t, int block);
double fb_alltoall_bus_bytes(const fb_bench_args *t);

#define FB_EXCHANGE_OPS(kind) .blocks = fb_##kind##_blocks, .expect = fb_after_##kind
#define FB_GATHER_OPS \
    FB_EXCHANGE_OPS(gather), .preset = fb_before_gather, .bus_bytes = fb_block_per_peer
#define FB_SCATTER_OPS FB_EXCHANGE_OPS(scatter), .bus_bytes = fb_block_per_peer
#define FB_ALLGATHER_OPS \
    FB_EXCHANGE_OPS(allgather), .preset = fb_before_gather, .bus_bytes = fb_block_per_peer
#define FB_ALLTOALL_OPS \
    FB_EXCHANGE_OPS(alltoall), .preset = fb_before_alltoall, .bus_bytes = fb_alltoall_bus_bytes

fb_content fb_after_bcast(const fb_bench_args *t, int block);
#define FB_BCAST_OPS \
    .blocks = fb_one_block_each, .expect = fb_after_bcast, .bus_bytes = fb_one_block

FB_DECLARE_EXPECTED(reduce);
#define FB_REDUCE_OPS \
    FB_EXCHANGE_OPS(reduce), .preset = fb_input_in_place, .bus_bytes = fb_one_block

fb_content fb_after_allreduce(const fb_bench_args *t, int block);
double fb_allreduce_bus_bytes(const fb_bench_args *t);
#define FB_ALLREDUCE_OPS \
    .blocks = fb_one_block_each, .preset = fb_input_in_place, .expect = fb_after_allreduce, \
    .bus_bytes = fb_allreduce_bus_bytes

/* `count` elements of the sum from element `first`, at the start of the block. */
fb_content fb_part_of_sum(const fb_bench_args *t, size_t first, size_t count);

#define FB_REDUCE_SCATTER_OPS .blocks = fb_one_block_each, .preset = fb_input_in_place

/* The elements that each rank gets of a vector that is shared out equally. The rest are left out.
 */
size_t fb_equal_share(const fb_bench_args *t);
fb_content fb_after_equal_shares(const fb_bench_args *t, int block);
double fb_equal_shares_bus_bytes(const fb_bench_args *t);
#define FB_REDUCE_SCATTER_BLOCK_OPS \
    FB_REDUCE_SCATTER_OPS, .expect = fb_after_equal_shares, .bus_bytes = fb_equal_shares_bus_bytes

/* Replaces t->comm by one with the topology of -N. */
fb_status fb_open_neighbors(fb_bench_args *t, fb_error *error);
void fb_close_neighbors(fb_bench_args *t);
double fb_block_per_neighbor(const fb_bench_args *t);
#define FB_NEIGHBOR_OPS(kind) \
    FB_EXCHANGE_OPS(neighbor_##kind), .open = fb_open_neighbors, .close = fb_close_neighbors, \
                                      .bus_bytes = fb_block_per_neighbor
