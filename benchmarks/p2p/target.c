#include "p2p/target.h"

/* A block that nobody sends: what a target holds before a swap. */
enum { OLD_VALUE = 1 };

double fb_one_sided_messages(const fb_bench_args *t)
{
    return t->window * (fb_is_origin(t) && fb_is_target(t) ? 2 : 1);
}

fb_blocks fb_put_blocks(const fb_bench_args *t)
{
    size_t blocks = (size_t)fb_blocks_in_flight(t);
    return (fb_blocks){fb_is_origin(t) ? blocks : 0, fb_is_target(t) ? blocks : 0};
}

fb_blocks fb_get_blocks(const fb_bench_args *t)
{
    return (fb_blocks){fb_put_blocks(t).recv, fb_put_blocks(t).send};
}

fb_blocks fb_add_blocks(FB_UNUSED const fb_bench_args *t)
{
    return (fb_blocks){1, FB_TARGET + 1};
}

fb_blocks fb_fetch_blocks(FB_UNUSED const fb_bench_args *t)
{
    return (fb_blocks){1, FB_RESULT + 1};
}

fb_blocks fb_swap_blocks(FB_UNUSED const fb_bench_args *t)
{
    return (fb_blocks){1, FB_COMPARAND + 1};
}

fb_content fb_before_add(const fb_bench_args *t, int block)
{
    return block == FB_TARGET ? fb_input_of(t->rank) : FB_NOTHING;
}

fb_content fb_after_add(const fb_bench_args *t, int block)
{
    if (block == FB_TARGET)
        return fb_is_target(t) ? FB_THE_SUM : FB_NOTHING;
    return fb_is_origin(t) ? fb_input_of(t->peer) : FB_NOTHING;
}

fb_content fb_before_swap(const fb_bench_args *t, int block)
{
    return block == FB_RESULT ? FB_NOTHING
                              : fb_message_from(block == FB_TARGET ? t->rank : t->peer, OLD_VALUE);
}

fb_content fb_after_swap(const fb_bench_args *t, int block)
{
    if (block == FB_TARGET && fb_is_target(t))
        return fb_message_from(t->peer, 0);
    return block == FB_RESULT && fb_is_origin(t) ? fb_message_from(t->peer, OLD_VALUE) : FB_NOTHING;
}
