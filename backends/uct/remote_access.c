/* Put and get on UCT. Each window of them is completed by a flush. */
#include "backends/uct/pieces.h"

static void unpack(void *to, const void *data, size_t length)
{
    memcpy(to, data, length);
}

#define FAR s->first_block + at, s->key.is.rkey
#define PIECE(side) \
    (uct_iov_t[]) \
    { \
        fb_uct_piece(t->side + at, bytes, &s->side) \
    }
/* A loop for each operation, so that nothing is chosen while the clock runs. */
#define LOOP(name, ...) \
    static inline ssize_t post_##name(const fb_bench_args *t, size_t at, size_t bytes) \
    { \
        const fb_uct_session *s = t->state; \
        return uct_ep_##name(s->endpoint, __VA_ARGS__); \
    } \
    static void name(fb_bench_args *t, size_t iterations) \
    { \
        for (size_t i = 0; i < iterations; i++) { \
            fb_uct_post_window(t, post_##name); \
            fb_uct_flush(t->state); \
        } \
    }

LOOP(put_short, t->send + at, (unsigned)bytes, FAR)
LOOP(put_bcopy, fb_uct_pack, PIECE(send), FAR)
LOOP(put_zcopy, PIECE(send), 1, FAR, NULL)
LOOP(get_short, t->recv + at, (unsigned)bytes, FAR)
LOOP(get_bcopy, unpack, t->recv + at, bytes, FAR, NULL)
LOOP(get_zcopy, PIECE(recv), 1, FAR, NULL)

void fb_uct_remote_access(fb_bench_args *t, size_t iterations)
{
    static fb_loop *const loops[][FB_ZCOPY + 1] = {
        [FB_BY_PUT] = {[FB_SHORT] = put_short, put_bcopy, put_zcopy},
        [FB_BY_GET] = {[FB_SHORT] = get_short, get_bcopy, get_zcopy}};
    const fb_uct_plan *plan = &((fb_uct_session *)t->state)->plan;
    if (fb_is_origin(t))
        loops[plan->access][plan->operation](t, iterations);
}
