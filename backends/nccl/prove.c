#include "backends/nccl/prove.h"

#include "backends/nccl/log.h"
#include "backends/nccl/select.h"
#include "backends/nccl/session.h"

#include <string.h>

/* Collective. `all` gets each word that any rank has, in order and with commas. */
static void unite(const fb_job *job, const fb_strings *own, char *all, int capacity)
{
    FB_AUTO_FREE char *list = fb_strings_join(own, ",");
    FB_AUTO(fb_strings) lists = fb_gather_text(job->control, list), words = {0};
    for (size_t i = 0; i < lists.count; i++)
        fb_add_each_once(&words, lists.items[i]);
    fb_strings_sort(&words);
    FB_AUTO_FREE char *united = fb_strings_join(&words, ",");
    fb_copy_into(all, (size_t)capacity, united);
    PMPI_Bcast(all, capacity, MPI_CHAR, 0, job->control);
}

/* NCCL logs a connection once, so a size gets all that its kind of call has made so far. */
static fb_nccl_route observe(fb_bench_instance *instance, fb_point *point)
{
    fb_bench_args *t = &instance->args;
    fb_nccl_session *session = fb_session_of(t);
    FB_AUTO(fb_nccl_route) made = {0};
    fb_nccl_route route = {0};
    fb_instance_setup_size(instance, point->size, FB_FOR_PROOF);
    fb_nccl_log_methods(t->rank == 0);
    session->proving = true;
    instance->ops->run(t, 1);
    session->proving = false;
    fb_nccl_log_methods(false);
    fb_instance_teardown_size(instance);
    fb_nccl_log_collect(&made, point->method, sizeof point->method);
    PMPI_Bcast(point->method, sizeof point->method, MPI_CHAR, 0, t->job->control);
    fb_nccl_route_add(&session->routes[session->has_sent], &made);
    /* The NVSwitches reduce without any connection between the ranks. */
    if (fb_starts_with(point->method, "nvls"))
        fb_strings_add(&route.transports, FB_NCCL "nvls");
    if (!fb_starts_with(point->method, "nvls") || !fb_peers_are_local(t))
        fb_nccl_route_add(&route, &session->routes[session->has_sent]);
    return route;
}

static void name_route(const fb_bench_args *t, const fb_nccl_route *route, fb_point *point)
{
    bool has_network = false, local = fb_peers_are_local(t);
    for (size_t i = 0; i < route->transports.count; i++)
        has_network |= fb_is_network(route->transports.items[i]);
    unite(t->job, &route->transports, point->transport, sizeof point->transport);
    unite(t->job, &route->devices, point->devices, sizeof point->devices);
    int any[] = {has_network, has_network && local, route->through_host, route->lacks_gpudirect};
    fb_job_reduce(t->job, any, FB_COUNT(any), MPI_INT, MPI_MAX);
    point->loopback = any[1];
    point->staged = any[2];
    point->gpudirect = any[0] && !any[3];
}

fb_status fb_nccl_prove(fb_bench_instance *instance, fb_point *point, fb_error *error)
{
    fb_bench_args *t = &instance->args;
    fb_instance_setup_size(instance, point->size, FB_FOR_PROOF);
    bool sends = instance->ops->bus_bytes ? instance->ops->bus_bytes(t) > 0 : point->size > 0;
    fb_instance_teardown_size(instance);
    if (!sends || t->ranks == 1) {
        FB_SET_TEXT(point->transport, sends ? "self" : "none");
    } else if (!t->settings->no_probe) {
        FB_AUTO(fb_nccl_route) route = observe(instance, point);
        name_route(t, &route, point);
    }
    if (!*point->transport) {
        FB_SET_TEXT(point->transport, "unknown");
        point->unproven =
            t->settings->no_probe ? "--no-probe was given" : "NCCL's log names no connection";
    }
    return fb_nccl_check_route(t->settings, point, error);
}
