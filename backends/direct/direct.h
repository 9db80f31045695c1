/* What the back ends that drive one transport themselves, uct and verbs, have in common. */
#pragma once

#include "backends/direct/descriptor.h"
#include "harness/backend.h"
#include "p2p/target.h"

#include <sched.h>

/* The table of a back end, from its two loops and the members that all its ops have. A message
 * lands whenever it comes, as a put does. */
#define FB_DIRECT_SERVED(table, messages, remote, ...) \
    static const fb_benchmark_ops table##_ops[] = { \
        {.run = (messages), FB_PAIR_OPS, .one_sided = true, __VA_ARGS__}, \
        {.run = (messages), FB_PAIR_OPS, .one_sided = true, .flow = FB_ONE_WAY, __VA_ARGS__}, \
        {.run = (remote), FB_PUT_OPS, __VA_ARGS__}, \
        {.run = (remote), FB_PUT_OPS, .flow = FB_ONE_WAY, __VA_ARGS__}, \
        {.run = (remote), FB_GET_OPS, __VA_ARGS__}, \
        {.run = (remote), FB_GET_OPS, .flow = FB_ONE_WAY, __VA_ARGS__}}; \
    static const fb_served table[] = {{&fb_latency, &table##_ops[0]}, \
                                      {&fb_bw, &table##_ops[1]}, \
                                      {&fb_put_latency, &table##_ops[2]}, \
                                      {&fb_put_bw, &table##_ops[3]}, \
                                      {&fb_get_latency, &table##_ops[4]}, \
                                      {&fb_get_bw, &table##_ops[5]}, \
                                      {0}}

/* The buffer that the peer puts to or gets from, or NULL. */
fb_buffer *fb_reached_buffer(fb_bench_args *t);
/* Collective. Replaces these bytes by the peer's. */
void fb_swap_with_peer(const fb_bench_args *t, void *bytes, size_t length);
/* Collective, for `prove`. Such a back end opens its transport by name, and nothing lies between
 * that could choose another. */
void fb_name_lane(const fb_bench_args *t, const char *transport, const char *device,
                  fb_point *point);

/* The messages that this rank sends in an iteration, and receives. A window that goes one way is
 * answered by one empty message. */
static inline int fb_messages_out(const fb_bench_args *t)
{
    return fb_sends(t) ? t->window : 1;
}

static inline int fb_messages_in(const fb_bench_args *t)
{
    return fb_receives(t) ? t->window : 1;
}

/* The loop of both latency and bandwidth: the leader sends its messages, and the peer answers. */
static inline __attribute__((always_inline)) void fb_take_turns(fb_bench_args *t, size_t iterations,
                                                                void (*send)(fb_bench_args *),
                                                                void (*await)(fb_bench_args *))
{
    const bool leads = t->leads;
    for (size_t i = 0; i < iterations; i++) {
        if (!leads)
            await(t);
        send(t);
        if (leads)
            await(t);
    }
}
