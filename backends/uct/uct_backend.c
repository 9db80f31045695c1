/* UCT, the layer under UCP: one transport, with no protocols and no matching. */
#include "backends/uct/session.h"
#include "backends/ucx/transport_select.h"

static fb_uct_plan plan_for(const fb_bench_args *t, size_t size)
{
    const fb_uct_session *s = t->state;
    return fb_uct_plan_for(&s->offer.is, fb_access_of(t->settings), fb_asked_operation(t->settings),
                           size);
}

static void setup_size(fb_bench_args *t)
{
    ((fb_uct_session *)t->state)->plan = plan_for(t, t->size);
}

static fb_status prove(fb_bench_instance *instance, fb_point *point, fb_error *error)
{
    const fb_bench_args *t = &instance->args;
    const fb_uct_session *s = t->state;
    size_t size = (size_t)point->size;
    fb_uct_plan plan = plan_for(t, size);
    fb_name_lane(t, s->lane.tl_name, s->lane.dev_name, point);
    FB_SET_TEXT(point->method, fb_uct_method(plan.access, plan.operation).text);
    point->fragments = size ? (size - 1) / plan.piece + 1 : 1;
    if (size - (point->fragments - 1) * plan.piece < plan.smallest)
        return fb_fail(error, FB_UNAVAILABLE,
                       "a %s on %s takes %zu bytes or more; raise -m, or leave out --send-as",
                       point->method, s->lane.tl_name, plan.smallest);
    return FB_OK;
}

FB_DIRECT_SERVED(served, fb_uct_messages, fb_uct_remote_access, .open = fb_uct_open,
                 .register_buffers = fb_uct_register, .setup_size = setup_size,
                 .close = fb_uct_close);

const fb_backend fb_uct_backend = {.served = served, .select = fb_select_transport, .prove = prove};
