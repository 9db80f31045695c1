/* Verbs, the layer under every RDMA library. */
#include "backends/verbs/session.h"
#include "base/units.h"

/* A datagram is one packet, so the default sizes end at the ports' MTU. */
static void settle(const fb_job *job, fb_settings *settings)
{
    fb_verbs_port port;
    if (!fb_uses_datagrams(settings) || settings->sizes.max != FB_UNSET)
        return;
    int64_t most = fb_verbs_open_port(&port, settings, &(fb_error){0})
                       ? settings->benchmark->sizes.max
                       : (int64_t)fb_mtu_bytes(port.attributes.active_mtu);
    fb_verbs_close_port(&port);
    fb_job_reduce(job, &most, 1, MPI_INT64_T, MPI_MIN);
    settings->sizes.max = most;
}

static fb_status prove(fb_bench_instance *instance, fb_point *point, fb_error *error)
{
    const fb_bench_args *t = &instance->args;
    const fb_verbs_session *s = t->state;
    size_t size = (size_t)point->size,
           most = s->datagrams ? fb_mtu_bytes(s->mtu) : s->port.attributes.max_msg_sz;
    fb_name_lane(t, s->datagrams ? "ud_verbs" : "rc_verbs", s->port.name, point);
    snprintf(point->method, sizeof point->method, "%s %.8s",
             fb_job_any(t->job, t->leads && fb_goes_inline(s, size)) ? "inline" : "zero-copy",
             fb_choice_name("send|write|read", (int)s->access).text);
    point->fragments = 1;
    if (size > most)
        return fb_fail(error, FB_UNAVAILABLE,
                       "%s on %s takes messages of at most %s bytes; lower -m",
                       s->datagrams ? "ud" : "rc", s->port.name, fb_size_word(most).text);
    return FB_OK;
}

FB_DIRECT_SERVED(served, fb_verbs_messages, fb_verbs_remote_access, .settle = settle,
                 .open = fb_verbs_open, .register_buffers = fb_verbs_register,
                 .setup_size = fb_verbs_connect, .teardown_size = fb_verbs_disconnect,
                 .close = fb_verbs_close);

const fb_backend fb_verbs_backend = {.served = served, .select = fb_verbs_select, .prove = prove};
