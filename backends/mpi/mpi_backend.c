/* The MPI, which is put on UCX when a transport or a device is named. */
#include "backends/mpi/coll_component.h"
#include "backends/ucx/prove.h"
#include "backends/ucx/transport_select.h"
#include "catalog/sizes.h"
#include "harness/stack/libfabric.h"
#include "harness/stack/ports.h"

#include <stdlib.h>
#include <string.h>

#define CUDA_BENCHMARK BENCHMARK
#define BENCHMARK(name) extern const fb_benchmark_ops fb_##name##_ops;
#define SHMEM_BENCHMARK(name)
#define NCCL_BENCHMARK(name)
#include "catalog/benchmarks.def"

static const fb_served served[] = {
#ifdef FB_HAVE_CUDA
#define CUDA_BENCHMARK BENCHMARK
#else
#define CUDA_BENCHMARK(name)
#endif
#define BENCHMARK(name) {&fb_##name, &fb_##name##_ops},
#define SHMEM_BENCHMARK(name)
#define NCCL_BENCHMARK(name)
#include "catalog/benchmarks.def"
    {0}};

static fb_status put_on_libfabric(const fb_settings *settings, fb_selected *selected,
                                  fb_error *error)
{
    FB_AUTO(fb_strings) names = fb_split(settings->transport.members, ",");
    FB_AUTO(fb_text) providers = {0};
    if (settings->device)
        return fb_fail(error, FB_USAGE,
                       "--device is for UCX; on libfabric, use the provider's own setting, such "
                       "as FI_VERBS_IFACE or FI_TCP_IFACE");
    for (size_t i = 0; i < names.count; i++)
        if (strchr(names.items[i], ':'))
            fb_text_join(&providers, ",", "%s", strchr(names.items[i], ':') + 1);
    if (providers.length) {
        fb_impose(selected, "FI_PROVIDER", providers.data);
        fb_impose(selected, "I_MPI_OFI_PROVIDER", NULL);
    }
#ifdef OPEN_MPI
    fb_impose(selected, "OMPI_MCA_pml", "cm");
    fb_impose(selected, "OMPI_MCA_mtl", "ofi");
    if (providers.length)
        fb_impose(selected, "OMPI_MCA_mtl_ofi_provider_include", providers.data);
#else
    fb_impose(selected, "MPIR_CVAR_CH4_NETMOD", "ofi");
#endif
    if (fb_libfabric_offers_nothing(settings->timeout))
        return fb_fail(error, FB_UNAVAILABLE,
                       "libfabric finds no such provider as '%s' with a device on this node; "
                       "'fi_info' lists them",
                       settings->transport.text);
    return FB_OK;
}

static fb_status put_on_ucx(const fb_settings *settings, const fb_launcher *launcher,
                            fb_selected *selected, fb_error *error)
{
    FB_TRY(fb_select_transport(settings, launcher, selected, error));
    if (*settings->transport.text && fb_mpi_lacks_ucx())
        return fb_fail(
            error, FB_UNAVAILABLE,
            "%s was built without UCX, so it cannot use --transport; use --api ucp, or another MPI",
            fb_mpi_name().text);
#ifdef OPEN_MPI
    FB_AUTO(fb_strings) needed = fb_split(FB_OPEN_MPI_ON_UCX, ",");
#else
    FB_AUTO(fb_strings) needed = fb_split(FB_MPICH_ON_UCX, ",");
#endif
    for (size_t i = 0; i < needed.count; i++) {
        FB_AUTO_FREE char *name = fb_pair_name(needed.items[i]);
        fb_impose(selected, name, fb_pair_value(needed.items[i]));
    }
    return FB_OK;
}

static fb_status select_for_mpi(const fb_settings *settings, const fb_launcher *launcher,
                                fb_selected *selected, fb_error *error)
{
    /* Some builds ship with CUDA support switched off. Others abort if it is asked of them. */
    if (fb_uses_cuda(settings) && !settings->benchmark->local_api &&
        fb_open_mpi_has("accelerator_cuda"))
        setenv("OMPI_MCA_opal_cuda_support", "1", 0);
    fb_watch_libfabric();
    if (fb_selection_has_libfabric(&settings->transport))
        return put_on_libfabric(settings, selected, error);
    return *settings->transport.text || settings->device
               ? put_on_ucx(settings, launcher, selected, error)
               : FB_OK;
}

static void start(const fb_job *job)
{
    fb_settle_provider(job->control);
}

/* Either answer alone errs: the MPI's knows nothing of UCX_TLS, and UCX's nothing of collectives.
 * It cannot wait for the ops, since making a window already hands device memory to the MPI. */
static fb_status check_memory(const fb_settings *settings, FB_UNUSED bool opened, fb_error *error)
{
    if (!fb_mpi_claims_cuda())
        return fb_fail(error, FB_UNAVAILABLE,
                       "%s is not CUDA-aware, so device buffers would crash it; use a CUDA-aware "
                       "build, --api ucp, or --assume-cuda-aware",
                       fb_mpi_name().text);
    return fb_check_ucx_memory(settings, true, error);
}

/* These parts of Open MPI do their arithmetic on the host, in the caller's own buffers. Any other
 * is tried, and harness/job/crash.c catches it if it does the same. */
static fb_status check_arithmetic(const fb_bench_args *t, const char *component, fb_error *error)
{
    const fb_settings *settings = t->settings;
    const fb_benchmark *benchmark = settings->benchmark;
    bool computes = benchmark->reduces || benchmark->sizes.kind == FB_ONE_ELEMENT;
    if (!computes || t->ranks == 1 || settings->trust_cuda ||
        !(fb_only_on_device(settings->memory[0]) || fb_only_on_device(settings->memory[1])) ||
        !fb_job_any(t->job,
                    *component && fb_list_has("coll/libnbc,osc/ucx,osc/sm,osc/pt2pt", component)))
        return FB_OK;
    return fb_fail(error, FB_UNAVAILABLE,
                   "%s does the arithmetic of %s on the host (%s), so device buffers would crash "
                   "it; use host or managed buffers%s, or an MPI that takes them there",
                   fb_mpi_name().text, benchmark->name, component,
                   benchmark->columns.one_sided ? "" : ", the blocking form");
}

static void add_component(fb_point *point, fb_name name)
{
    size_t length = strlen(point->component);
    if (*name.text && !fb_list_has(point->component, name.text))
        snprintf(point->component + length, sizeof point->component - length, "%s%.24s",
                 length ? "," : "", name.text);
}

/* A hierarchical component may use UCX between nodes and another component within them. */
static void look_for_bypass(const fb_bench_instance *instance, fb_route *route, fb_point *point)
{
    const fb_bench_args *t = &instance->args;
    const fb_settings *settings = t->settings;
    double size = point->size < 0 ? 0 : (double)fb_transmit_size(settings, t->element, t->size);
    double bus_bytes = size > 0 ? instance->ops->bus_bytes(t) * size / (double)t->size : 0;
    if (*settings->topology.name || t->job->nodes == t->job->ranks ||
        fb_route_reaches_all(route, t->ranks, t->job->ranks / t->ranks, settings->root != FB_UNSET,
                             size, bus_bytes))
        return;
    bool only_sends = fb_list_has("coll/tuned,coll/basic,coll/libnbc,coll/adapt", point->component);
    /* Asking loads every component, which takes a fifth of a second. */
    fb_name bypass = only_sends ? (fb_name){""} : fb_coll_bypass();
    route->bypassed = point->hierarchical = fb_job_any(t->job, *bypass.text);
    if (route->bypassed)
        add_component(point, bypass);
}

/* Where UCX was never called. Within one node there is nothing to offload to. */
static void explain_absence(const fb_bench_instance *instance, fb_point *point)
{
    const fb_bench_args *t = &instance->args;
    const char *component = point->component;
    if (instance->ops->bus_bytes && !fb_job_any(t->job, instance->ops->bus_bytes(t) > 0))
        FB_SET_TEXT(point->transport, "none");
    else if (t->job->nodes > 1 &&
             (fb_list_has(component, "coll/hcoll") || fb_list_has(component, "coll/ucc") ||
              fb_list_has(component, "coll/portals4")))
        FB_SET_TEXT(point->transport, "offloaded");
}

/* A provider opens every adapter, so only a node with a single port shows which it used. */
static void name_only_port(const fb_job *job, fb_point *point)
{
    FB_AUTO(fb_strings) ports = fb_active_ports(FB_PORTS_ROOT);
    bool is_known = ports.count == 1 && fb_list_has("verbs,efa,psm2,opx", fb_libfabric_provider());
    if (!fb_job_any(job, !is_known))
        FB_SET_TEXT(point->devices, ports.items[0]);
}

/* Within a node an MPI has shared memory of its own, and does not say whether it used that. */
static void name_libfabric(const fb_bench_args *t, fb_point *point)
{
    bool paired = t->settings->benchmark->ranks->paired, local = fb_peers_are_local(t);
    bool within = paired ? fb_job_any(t->job, local) : t->job->ranks > t->job->nodes;
    if (!fb_job_any(t->job, !local))
        return;
    snprintf(point->transport, sizeof point->transport, FB_LIBFABRIC ":%s%s",
             fb_libfabric_provider(), within ? ",not-ucx" : "");
    point->hierarchical = !paired;
    name_only_port(t->job, point);
}

static fb_status prove(fb_bench_instance *instance, fb_point *point, fb_error *error)
{
    const fb_bench_args *t = &instance->args;
    const char *collective = instance->ops->collective;
    fb_name messenger = fb_mpi_messenger();
    if (*fb_libfabric_provider() && !fb_starts_with(messenger.text, "pml/"))
        messenger = (fb_name){"ch4:ofi"};
    bool other_messenger = *messenger.text && !strstr(messenger.text, "ucx");
    fb_route route;
    add_component(point, collective ? fb_coll_component(t->comm, collective, instance->ops->form)
                                    : t->component);
    FB_TRY(check_arithmetic(t, point->component, error));
    if (!other_messenger || strstr(point->component, "ucx"))
        FB_TRY(fb_check_ucx_hooks(t, error));
    if (!*point->component || (collective && other_messenger))
        add_component(point, messenger);
    /* A window's synchronisation may use UCX while its data does not. */
    bool off_ucx = fb_list_has("osc/sm,osc/rdma", point->component) ||
                   (fb_intercept_obstacle() && other_messenger && !strstr(point->component, "ucx"));
    if (fb_job_any(t->job, off_ucx && !t->settings->no_probe) &&
        !fb_sends_nothing(instance, point)) {
        FB_SET_TEXT(point->transport, "not-ucx");
    } else if (fb_observe_route(instance, point, &route)) {
        if (collective)
            look_for_bypass(instance, &route, point);
        fb_name_route(instance, &route, point);
        if (!route.count)
            explain_absence(instance, point);
    }
    if (*fb_libfabric_provider() && !strcmp(point->transport, "not-ucx") &&
        !fb_starts_with(point->component, "osc/"))
        name_libfabric(t, point);
    if (!collective && !fb_list_has(point->transport, "not-ucx"))
        *point->component = '\0';
    return fb_route_check(t->settings, point, error);
}

const fb_backend fb_mpi_backend = {
    .unavailable =
        "this build has no CUDA support; run make again with CUDA_HOME set to a CUDA Toolkit",
    .served = served,
    .select = select_for_mpi,
    .start = start,
    .check_memory = check_memory,
    .prove = prove};
