#include "backends/verbs/session.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { HOPS = 64 };

static fb_status find_path(fb_bench_args *t, fb_error *error)
{
    fb_verbs_session *s = t->state;
    const fb_verbs_port *port = &s->port;
    struct {
        union ibv_gid gid;
        int lid, mtu, reads;
    } own = {port->gid, port->attributes.lid, (int)port->attributes.active_mtu,
             FB_MIN(port->adapter.max_qp_rd_atom, port->adapter.max_qp_init_rd_atom)},
      peer = own;
    fb_swap_with_peer(t, &peer, sizeof peer);
    s->mtu = (enum ibv_mtu)FB_MIN(own.mtu, peer.mtu);
    s->most_reads = (uint8_t)FB_MIN(FB_MIN(own.reads, peer.reads), UINT8_MAX);
    s->path = (struct ibv_ah_attr){
        .grh = {.dgid = peer.gid, .sgid_index = (uint8_t)port->gid_index, .hop_limit = HOPS},
        .is_global = port->gid_index != FB_UNSET,
        .dlid = (uint16_t)peer.lid,
        .sl = (uint8_t)fb_api_option(t->settings, FB_SERVICE_LEVEL_OPTION)->count,
        .port_num = port->number};
    /* Only datagrams use the handle, but it shows a wrong GID before anything hangs. */
    s->domain = port->verbs.alloc_pd(port->context);
    s->address = s->domain ? port->verbs.create_ah(s->domain, &s->path) : NULL;
    if (!s->address)
        return fb_fail(error, FB_UNAVAILABLE,
                       "%s finds no path to the peer's port: %s; check --device and --gid",
                       port->name, strerror(errno));
    /* A trial, which refuses too deep a window while that can still be said in order. */
    FB_TRY(fb_verbs_create_queues(t, error));
    fb_verbs_destroy_queues(s);
    return FB_OK;
}

fb_status fb_verbs_open(fb_bench_args *t, fb_error *error)
{
    fb_verbs_session *s = t->state = fb_alloc(1, sizeof *s);
    s->access = fb_access_of(t->settings);
    s->datagrams = fb_uses_datagrams(t->settings);
    s->yields = t->job->crowded;
    s->count = (int)fb_api_option(t->settings, FB_QUEUE_PAIRS_OPTION)->count;
    fb_status status =
        fb_job_agree(t->job, fb_verbs_open_port(&s->port, t->settings, error), error);
    if (!status)
        status = fb_job_agree(t->job, find_path(t, error), error);
    if (status)
        fb_verbs_close(t);
    return status;
}

static fb_status pin(const fb_verbs_session *s, void *start, size_t bytes, int access,
                     struct ibv_mr **region, fb_error *error)
{
    *region = s->port.verbs.reg_mr(s->domain, start, bytes, access);
    return *region
               ? FB_OK
               : fb_fail(error, FB_ERROR,
                         "ibv_reg_mr of %zu bytes failed: %s; lower -m or -W, or raise ulimit -l",
                         bytes, strerror(errno));
}

fb_status fb_verbs_register(fb_bench_args *t, fb_error *error)
{
    fb_verbs_session *s = t->state;
    FB_TRY(pin(s, t->send_buffer.base, t->send_buffer.bytes,
               IBV_ACCESS_LOCAL_WRITE | (s->access == FB_BY_GET ? IBV_ACCESS_REMOTE_READ : 0),
               &s->send, error));
    FB_TRY(pin(s, t->recv_buffer.base, t->recv_buffer.bytes,
               IBV_ACCESS_LOCAL_WRITE | (s->access == FB_BY_PUT ? IBV_ACCESS_REMOTE_WRITE : 0),
               &s->recv, error));
    return pin(s, s->route_header, sizeof s->route_header, IBV_ACCESS_LOCAL_WRITE, &s->header,
               error);
}

void fb_verbs_close(fb_bench_args *t)
{
    fb_verbs_session *s = t->state;
    struct ibv_mr *regions[] = {s->send, s->recv, s->header};
    for (size_t i = 0; i < FB_COUNT(regions); i++)
        if (regions[i])
            s->port.verbs.dereg_mr(regions[i]);
    if (s->address)
        s->port.verbs.destroy_ah(s->address);
    if (s->domain)
        s->port.verbs.dealloc_pd(s->domain);
    fb_verbs_close_port(&s->port);
    free(s);
}
