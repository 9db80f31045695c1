/* Operating-system noise. The first rank of each node watches all its cores, and the others sleep.
 */
#include "base/alloc.h"
#include "harness/job/rank_state.h"
#include "harness/output/run_writer.h"
#include "noise/watch.h"

#include <math.h>
#include <string.h>

typedef struct core_report {
    char host[FB_HOST_LENGTH];
    fb_core_noise noise;
} core_report;

/* A rank's own binding is left behind, and its cgroup is not. */
static fb_status choose_processors(const fb_job *job, const char *list, hwloc_cpuset_t chosen,
                                   fb_strings *warnings, fb_error *error)
{
    hwloc_topology_t topology = fb_load_topology(false);
    char allowed[128];
    if (!topology)
        return fb_fail(error, FB_UNAVAILABLE, "hwloc cannot list the processors of %s; see lstopo",
                       job->host);
    hwloc_const_cpuset_t usable = hwloc_topology_get_allowed_cpuset(topology);
    int present = hwloc_bitmap_weight(hwloc_topology_get_complete_cpuset(topology));
    hwloc_bitmap_list_snprintf(allowed, sizeof allowed, usable);
    hwloc_bitmap_copy(chosen, usable);
    bool good = !list || (!list[strspn(list, "0123456789,-")] && *list != '-' &&
                          !hwloc_bitmap_list_sscanf(chosen, list) && !hwloc_bitmap_iszero(chosen) &&
                          hwloc_bitmap_isincluded(chosen, usable));
    if (!list && hwloc_bitmap_weight(usable) < present)
        fb_strings_add(
            warnings,
            "only processors %s of the %d on %s are watched, since the job may use no others",
            allowed, present, job->host);
    hwloc_topology_destroy(topology);
    return good ? FB_OK
                : fb_fail(error, FB_USAGE,
                          "--cores '%s' is not a list of the processors that the job may use on "
                          "%s, which are %s",
                          list, job->host, allowed);
}

/* A rank that waited in the MPI would spin, and be the noise. */
static void sleep_until_all_are_done(const fb_job *job, double at_least)
{
    MPI_Request request;
    for (long tenth = 0; (double)tenth < 10 * at_least; tenth++) {
        fb_sleep(0.1);
        fb_tick();
    }
    PMPI_Ibarrier(job->control, &request);
    for (int done = 0; !done; fb_sleep(0.02))
        PMPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

static fb_status write_core(fb_run_writer *writer, const core_report *report, fb_error *error)
{
    const fb_core_noise *core = &report->noise;
    bool any = core->detours, periodic = core->source.period > 0;
    double figures[FB_NOISE_METRICS] = {
        [FB_TIME_LOST] = 100 * core->lost / core->watched,
        [FB_USUAL_LOSS] = 100 * core->usual_share,
        [FB_DETOUR_RATE] = (double)core->detours / core->watched,
        [FB_DETOUR] = any ? 1e6 * core->lost / (double)core->detours : NAN,
        [FB_LONGEST_DETOUR] = any ? 1e6 * core->longest : NAN,
        [FB_PERIOD] = periodic ? 1e6 * core->source.period : NAN,
        [FB_PERIODIC_DETOUR] = periodic ? 1e6 * core->source.length : NAN};
    fb_point points[FB_NOISE_METRICS], *point = points;
    for (int metric = 0; metric < FB_NOISE_METRICS; metric++) {
        if (isnan(figures[metric]))
            continue;
        *point = fb_point_empty(FB_NO_SIZE, fb_noise.metrics[metric]);
        point->mean = figures[metric];
        point->samples = core->detours;
        point->validated = true;
        FB_SET_TEXT(point->transport, "none");
        FB_SET_TEXT(point->src, report->host);
        snprintf(point->dst, sizeof point->dst, "cpu%d", core->processor);
        point++;
    }
    return fb_writer_write_wide_row(writer, points, (size_t)(point - points), error);
}

static fb_status write_cores(fb_run_writer *writer, const fb_core_noise *cores, size_t count,
                             fb_error *error)
{
    const fb_job *job = &writer->launch->job;
    FB_AUTO_FREE core_report *own = fb_alloc(count, sizeof *own);
    for (size_t i = 0; i < count; i++) {
        FB_SET_TEXT(own[i].host, job->host);
        own[i].noise = cores[i];
    }
    FB_AUTO_FREE core_report *all = fb_gather_items(job->control, own, &count, sizeof *own);
    for (size_t i = 0; job->rank == 0 && i < count; i++)
        FB_TRY(write_core(writer, &all[i], error));
    return FB_OK;
}

static fb_status watch_nodes(fb_run_writer *writer, hwloc_cpuset_t processors, fb_error *error)
{
    const fb_job *job = &writer->launch->job;
    const fb_settings *settings = writer->settings;
    double threshold = settings->own[FB_THRESHOLD_OPTION].real;
    FB_AUTO(fb_strings) own_warnings = {0};
    fb_status status = job->local_rank ? FB_OK
                                       : choose_processors(job, settings->own[FB_CORES_OPTION].text,
                                                           processors, &own_warnings, error);
    if (!status && threshold < 4 * fb_reading_cost())
        status = fb_fail(error, FB_USAGE,
                         "reading the clock on %s takes %.0f ns, which would pass for noise; raise "
                         "--threshold to four times that",
                         job->host, 1e9 * fb_reading_cost());
    FB_TRY(fb_job_agree(job, status, error));
    FB_AUTO(fb_strings) warnings =
        fb_gather_text(job->control, own_warnings.count ? own_warnings.items[0] : NULL);
    if (warnings.count)
        fb_strings_add(&writer->warnings, "%s (and so on %zu of %d nodes)", warnings.items[0],
                       warnings.count, job->nodes);
    fb_writer_note_route(writer, &(fb_point){.transport = "none"});
    FB_TRY(fb_writer_begin(writer, error));

    size_t count = (size_t)hwloc_bitmap_weight(processors);
    FB_AUTO_FREE fb_core_noise *cores = fb_alloc(count, sizeof *cores);

    fb_enter_phase("watching the cores", FB_NO_SIZE);
    if (count)
        status = fb_watch_cores(processors, threshold, settings->duration, cores, error);
    sleep_until_all_are_done(job, count ? 0 : settings->duration);
    FB_TRY(fb_job_agree(job, status, error));
    fb_enter_phase("output", FB_NO_SIZE);
    return fb_job_agree(job, write_cores(writer, cores, count, error), error);
}

static fb_status sweep(fb_launch *launch, const fb_settings *settings, fb_variant variant,
                       fb_error *error)
{
    fb_run_writer writer;
    hwloc_cpuset_t processors = hwloc_bitmap_alloc();
    /* Its threads are bound, wherever the ranks are. */
    launch->job.crowded = launch->job.unbound = false;
    fb_writer_open(&writer, launch, settings, variant);
    fb_status status = watch_nodes(&writer, processors, error);
    hwloc_bitmap_free(processors);
    return fb_writer_close(&writer, status, error);
}

const fb_benchmark_ops fb_noise_ops = {.sweep = sweep};
