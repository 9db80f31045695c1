#include "backends/ucx/prove.h"

#include "catalog/sizes.h"
#include "harness/job/rank_state.h"

static void merge_routes(void *from, void *into, int *count, FB_UNUSED MPI_Datatype *type)
{
    for (int i = 0; i < *count; i++)
        fb_route_merge((fb_route *)into + i, (const fb_route *)from + i);
}

static void merge_over_job(const fb_job *job, fb_route *route)
{
    MPI_Datatype type;
    MPI_Op op;
    PMPI_Type_contiguous(sizeof *route, MPI_BYTE, &type);
    PMPI_Type_commit(&type);
    PMPI_Op_create(merge_routes, 0, &op);
    fb_job_reduce(job, route, 1, type, op);
    PMPI_Op_free(&op);
    PMPI_Type_free(&type);
}

static bool is_paired(const fb_bench_args *t)
{
    return t->settings->benchmark->ranks->paired;
}

static fb_route observe(fb_bench_instance *instance, int64_t size)
{
    fb_bench_args *t = &instance->args;
    unsigned cargoes = 0;
    bool serves = instance->ops->rma && !t->leads;
    fb_instance_setup_size(instance, size, FB_FOR_PROOF);
    /* The first message to a peer also sets up the connection, over other lanes. */
    for (int pass = instance->connected ? 1 : 0; pass < 2; pass++) {
        fb_job_barrier(t->job);
        fb_intercept_start(&t->send_buffer, &t->recv_buffer, fb_in_device_buffer);
        instance->ops->run(t, 1);
        /* A passive target does its part, such as answering a get, while it waits here. */
        if (serves)
            fb_job_barrier(t->job);
        cargoes = fb_intercept_stop();
        if (!serves)
            fb_job_barrier(t->job);
        fb_tick();
    }
    instance->connected = true;
    if (instance->ops->rma) {
        fb_job_reduce(t->job, &cargoes, 1, MPI_UNSIGNED, MPI_BOR);
        cargoes &= -cargoes;
    }
    fb_traffic traffic = fb_intercepted(cargoes);
    fb_instance_teardown_size(instance);
    fb_route route = fb_route_of(&traffic, size < 0 ? 0 : (size_t)size, is_paired(t) && t->leads,
                                 fb_peers_are_local(t));
    merge_over_job(t->job, &route);
    /* A request and its reply are no fragments, and nor are a window's own messages. */
    route.uncountable = instance->ops->rma && cargoes != 1U << FB_PUTS_AND_GETS;
    return route;
}

bool fb_sends_nothing(const fb_bench_instance *instance, const fb_point *point)
{
    const fb_bench_args *t = &instance->args;
    return (t->ranks == 1 && !is_paired(t)) ||
           (point->size == 0 && (instance->ops->collective || instance->ops->rma));
}

bool fb_observe_route(fb_bench_instance *instance, fb_point *point, fb_route *route)
{
    const fb_bench_args *t = &instance->args;
    const char *obstacle = t->settings->no_probe ? "--no-probe was given" : fb_intercept_obstacle();
    if (fb_sends_nothing(instance, point)) {
        FB_SET_TEXT(point->transport, "none");
    } else if (fb_job_any(t->job, obstacle != NULL)) {
        FB_SET_TEXT(point->transport, "unknown");
        point->unproven = obstacle ? obstacle : "the proof cannot see UCX on some ranks";
    } else {
        *route = observe(instance, point->size);
    }
    return !*point->transport;
}

void fb_name_route(const fb_bench_instance *instance, const fb_route *route, fb_point *point)
{
    if (route->count)
        fb_route_describe(route, fb_uses_device_memory(instance->args.settings) && point->size > 0,
                          point);
    else
        FB_SET_TEXT(point->transport, "not-ucx");
    /* An adapter reaches managed memory only once its pages have moved to the host. */
    const fb_memory_kind *memory = instance->args.settings->memory;
    if (point->gpudirect && (memory[0] == FB_CUDA_MANAGED || memory[1] == FB_CUDA_MANAGED)) {
        point->gpudirect = false;
        point->staged = true;
    }
    if (instance->ops->rma)
        point->protocol = NULL;
    const fb_bench_args *t = &instance->args;
    bool whole_messages = is_paired(t) && point->size > 0 && t->settings->partitions == FB_UNSET &&
                          !route->uncountable;
    fb_route_name_method(
        route, whole_messages ? fb_transmit_size(t->settings, t->element, t->size) : 0, point);
}

fb_status fb_check_ucx_memory(FB_UNUSED const fb_settings *settings, bool opened, fb_error *error)
{
    if (opened && !fb_intercept_obstacle() && !fb_intercept_has("cuda_copy"))
        return fb_fail(
            error, FB_UNAVAILABLE,
            "UCX has no cuda_copy transport here, so device buffers would crash it; use a UCX "
            "built with CUDA and allow cuda_copy in UCX_TLS, or pass --assume-cuda-aware");
    return FB_OK;
}

fb_status fb_check_ucx_hooks(const fb_bench_args *t, fb_error *error)
{
    const fb_buffer *send = &t->send_buffer, *recv = &t->recv_buffer;
    if (!fb_uses_device_memory(t->settings) || t->settings->trust_cuda)
        return FB_OK;
    bool missed = fb_only_on_device(send->kind) && fb_intercept_has("cuda_copy") &&
                  (fb_ucx_takes_for_host(send->base) || fb_ucx_takes_for_host(recv->base));
    if (fb_job_any(t->job, missed))
        return fb_fail(error, FB_UNAVAILABLE,
                       "UCX's CUDA memory hooks did not see the device buffers, so it would take "
                       "them for host memory and crash; set UCX_MEMTYPE_CACHE=n, or unset "
                       "UCX_MEM_CUDA_HOOK_MODE and UCX_MEM_EVENTS");
    return FB_OK;
}
