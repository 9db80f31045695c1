#include "coll/expected.h"

fb_blocks fb_gather_blocks(const fb_bench_args *t)
{
    return (fb_blocks){1, fb_may_be_root(t) ? (size_t)t->ranks : 0};
}

fb_content fb_before_gather(const fb_bench_args *t, int block)
{
    return t->settings->in_place && block == t->rank ? fb_message_from(t->rank, 0) : FB_NOTHING;
}

fb_content fb_after_gather(const fb_bench_args *t, int block)
{
    return t->rank == t->root ? fb_message_from(block, 0) : FB_NOTHING;
}

fb_blocks fb_scatter_blocks(const fb_bench_args *t)
{
    return (fb_blocks){fb_gather_blocks(t).recv, 1};
}

fb_content fb_after_scatter(const fb_bench_args *t, FB_UNUSED int block)
{
    return fb_root_in_place(t) ? FB_NOTHING : fb_message_from(t->root, t->rank);
}

fb_blocks fb_allgather_blocks(const fb_bench_args *t)
{
    return (fb_blocks){1, (size_t)t->ranks};
}

fb_content fb_after_allgather(FB_UNUSED const fb_bench_args *t, int block)
{
    return fb_message_from(block, 0);
}

fb_blocks fb_alltoall_blocks(const fb_bench_args *t)
{
    return (fb_blocks){(size_t)t->ranks, (size_t)t->ranks};
}

fb_content fb_before_alltoall(const fb_bench_args *t, int block)
{
    return t->settings->in_place ? fb_message_from(t->rank, block) : FB_NOTHING;
}

fb_content fb_after_alltoall(const fb_bench_args *t, int block)
{
    fb_content content = fb_message_from(block, t->rank);
    if (t->settings->traffic.count)
        content.missing = t->size - fb_bytes_between(&t->settings->traffic, block, t->rank);
    return content;
}

double fb_alltoall_bus_bytes(const fb_bench_args *t)
{
    const fb_traffic_matrix *traffic = &t->settings->traffic;
    return traffic->count ? fb_busiest_rank_bytes(traffic) : fb_block_per_peer(t);
}

fb_content fb_after_bcast(const fb_bench_args *t, FB_UNUSED int block)
{
    return t->rank == t->root ? FB_NOTHING : fb_message_from(t->root, 0);
}

fb_blocks fb_reduce_blocks(const fb_bench_args *t)
{
    return (fb_blocks){1, fb_may_be_root(t)};
}

fb_content fb_after_reduce(const fb_bench_args *t, FB_UNUSED int block)
{
    return t->rank == t->root ? FB_THE_SUM : FB_NOTHING;
}

fb_content fb_after_allreduce(FB_UNUSED const fb_bench_args *t, FB_UNUSED int block)
{
    return FB_THE_SUM;
}

double fb_allreduce_bus_bytes(const fb_bench_args *t)
{
    return 2 * fb_block_per_peer(t) / t->ranks;
}

fb_content fb_part_of_sum(const fb_bench_args *t, size_t first, size_t count)
{
    size_t width = fb_element_size(t->element);
    return (fb_content){
        .kind = FB_SUM, .offset = first * width, .missing = t->size - count * width};
}

size_t fb_equal_share(const fb_bench_args *t)
{
    return t->size / fb_element_size(t->element) / (size_t)t->ranks;
}

fb_content fb_after_equal_shares(const fb_bench_args *t, FB_UNUSED int block)
{
    return fb_part_of_sum(t, fb_equal_share(t) * (size_t)t->rank, fb_equal_share(t));
}

double fb_equal_shares_bus_bytes(const fb_bench_args *t)
{
    return (double)(fb_equal_share(t) * fb_element_size(t->element)) * (t->ranks - 1);
}
