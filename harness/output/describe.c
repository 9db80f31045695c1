#include "harness/output/describe.h"

#include "base/lines.h"
#include "base/version.h"
#include "catalog/api.h"
#include "catalog/parameter.h"
#include "harness/job/groups.h"
#include "harness/memory/gpu.h"
#include "harness/output/port_watch.h"
#include "harness/stack/libfabric.h"
#include "stats/random.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

/* Further runs of one launch get -2, -3 and so on. */
static char *next_run_id(fb_launch *launch)
{
    if (!launch->runs++) {
        uint64_t bits = (uint64_t)getpid() << 40 ^ (uint64_t)(fb_now() * 1e9), more = 0;
        if (getrandom(&more, sizeof more, GRND_NONBLOCK) > 0)
            bits ^= more;
        snprintf(launch->id, sizeof launch->id, "r%016" PRIx64, fb_random(&bits));
        return fb_copy(launch->id);
    }
    return fb_format("%s-%d", launch->id, launch->runs);
}

json_t *fb_describe_gpu(const fb_gpu *gpu, int rank)
{
    const fb_gpu_identity *identity = fb_gpu_identify(gpu);
    return json_pack("{si,si,so,ss,ss,si}", "rank", rank, "ordinal", identity->ordinal, "name",
                     fb_json_string(identity->name), "uuid", identity->uuid, "pci", identity->pci,
                     "numa", identity->numa_node);
}

/* Collective. On rank 0, whether two ranks keep device buffers on one GPU. Ordinals cannot tell:
 * under Slurm's binding every rank has GPU 0. */
static bool shares_gpus(const fb_launch *launch, const fb_settings *settings)
{
    const fb_job *job = &launch->job;
    bool receives = job->rank >= fb_pair_count(settings, job->ranks) && job->ranks > 1;
    bool counts = launch->gpu && fb_on_device(settings->memory[receives]);
    if (!fb_uses_device_memory(settings))
        return false;
    FB_AUTO_FREE char *own =
        counts ? fb_format("%d %s", job->node_index, fb_gpu_identify(launch->gpu)->uuid) : NULL;
    FB_AUTO(fb_strings) all = fb_gather_text(job->control, own);
    FB_AUTO(fb_map) distinct = {0};
    for (size_t i = 0; i < all.count; i++)
        fb_map_add(&distinct, all.items[i]);
    return distinct.count < all.count;
}

/* SimGrid's MPI, whose nodes are all one process and whose clock is virtual. */
static bool is_in_simulator(void)
{
    return fb_starts_with(fb_mpi_name().text, "SMPI");
}

static void put_gpus(json_t *run, const fb_launch *launch, const fb_settings *settings)
{
    json_t *own = json_array();
    const fb_gpu_identity *gpu = launch->gpu ? fb_gpu_identify(launch->gpu) : NULL;
    if (gpu) {
        json_t *described = fb_describe_gpu(launch->gpu, launch->job.rank);
        if (settings->perf.program)
            json_object_update_new(described,
                                   json_pack("{so,si,si}", "host", fb_json_string(launch->job.host),
                                             "pid", getpid(), "group",
                                             fb_own_group(&launch->job, &settings->grouping)));
        json_array_append_new(own, described);
        fb_json_put(json_object_get(run, "stack"), "cuda_driver", gpu->driver);
    }
    json_auto_t *all = fb_gather_json(&launch->job, own);
    if (json_array_size(all))
        json_object_set(run, "gpus", all);
    fb_json_put_flag(json_object_get(run, "params"), "same_gpu", shares_gpus(launch, settings));
    fb_json_put_flag(run, "simulated",
                     fb_job_any(&launch->job, (gpu && gpu->simulated) || is_in_simulator() ||
                                                  getenv("FABRICBENCH_SIMULATED")));
}

/* Collective. The kernel's boot id is the same under every host name of a machine, and unlike
 * /etc/machine-id it is not cloned with a node's image. */
static void put_machines(json_t *run, const fb_job *job)
{
    char boot[64] = "", own[17] = "";
    if (fb_read_first_line("/proc/sys/kernel/random/boot_id", boot, sizeof boot) && *boot)
        snprintf(own, sizeof own, "%016" PRIx64, fb_hash(boot, strlen(boot)));
    FB_AUTO(fb_strings) all = fb_gather_text(job->control, job->local_rank == 0 ? own : NULL);
    json_object_set_new(run, "machines", fb_json_strings(&all));
}

static void put_provenance(json_t *run, const fb_launch *launch)
{
    char when[32];
    time_t now = time(NULL);
    struct tm utc;
    strftime(when, sizeof when, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));
    fb_json_put(run, "version", FB_VERSION);
    fb_json_put(run, "time", when);
    json_object_set_new(run, "hosts", fb_json_strings(&launch->placement.hosts));
    if (launch->placement.hostnames.count)
        json_object_set_new(run, "hostnames", fb_json_strings(&launch->placement.hostnames));
    json_object_set_new(run, "binding", fb_json_strings(&launch->placement.binding));
    json_object_set(run, "settings", launch->tuning);
}

json_t *fb_describe_run(fb_launch *launch, const fb_settings *settings, fb_variant variant)
{
    const char *local_api = settings->benchmark->local_api;
    FB_AUTO_FREE char *id = next_run_id(launch);
    json_t *labels = json_object(),
           *params = fb_params_for(&(fb_setup){settings, variant, launch->job.ranks});
    json_t *run = json_pack(
        "{ss,si,ss,ss,ss,si,so,s{so,sn},s{so?,s[]},so}", "type", "run", "format", FB_RECORD_FORMAT,
        "run", id, "benchmark", settings->benchmark->name, "api",
        local_api ? local_api : fb_apis[settings->api]->name, "ranks", launch->job.ranks, "labels",
        labels, "stack", "mpi", fb_json_string(fb_mpi_name().text), "ucx", "transport", "requested",
        *settings->transport.text ? json_string(settings->transport.text) : NULL, "used", "params",
        params);
    for (size_t i = 0; i < settings->labels.count; i++)
        fb_json_put_pair(labels, settings->labels.items[i]);
    fb_json_put_count(params, "nodes", launch->job.nodes);
    if (settings->grouping.count)
        fb_json_put_count(params, "groups", settings->grouping.count);
    fb_json_put(json_object_get(run, "stack"), "nccl", launch->selected.nccl);
    fb_json_put(json_object_get(run, "stack"), "mpi_path", fb_mpi_path());
    fb_json_put(json_object_get(run, "stack"), "libfabric_provider", fb_libfabric_provider());
    if (launch->selected.replaced.count)
        json_object_set_new(json_object_get(run, "transport"), "replaced",
                            fb_json_strings(&launch->selected.replaced));
    fb_json_put_flag(run, "host_fallback", settings->fell_back);
    put_provenance(run, launch);
    put_gpus(run, launch, settings);
    if (!is_in_simulator())
        put_machines(run, &launch->job);
    return run;
}

static fb_status check_same_as_first(const fb_job *job, const fb_libraries *own, fb_error *error)
{
    fb_libraries first = *own;
    fb_job_barrier(job);
    PMPI_Bcast(&first, sizeof first, MPI_BYTE, 0, job->control);
    if (first.fingerprint == own->fingerprint)
        return FB_OK;
    return fb_fail(error, FB_UNAVAILABLE,
                   "it runs on another UCX ('%s' in %s) than rank 0 ('%s' in %s); install the same "
                   "one on every node",
                   own->version, own->folder, first.version, first.folder);
}

fb_status fb_identify_ucx(fb_launch *launch, const fb_settings *settings, json_t *run,
                          bool must_match, fb_error *error)
{
    const fb_job *job = &launch->job;
    fb_libraries *libraries = &launch->libraries;
    json_t *stack = json_object_get(run, "stack");
    json_decref(libraries->files);
    fb_find_libraries(libraries);
    fb_json_put(stack, "ucx", libraries->version);
    fb_json_put(stack, "ucx_path", libraries->folder);
    json_object_set(stack, "libraries", libraries->files);
    fb_status status = check_same_as_first(job, libraries, error);
    if (!status || !must_match)
        status = fb_check_libraries(libraries, settings->expected_ucx, error);
    if (status)
        fb_error_at(error, "rank %d on %s", job->rank, job->host);
    return fb_job_agree(job, status, error);
}
