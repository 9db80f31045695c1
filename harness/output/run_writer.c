#include "harness/output/run_writer.h"

#include "catalog/api.h"
#include "catalog/table_style.h"
#include "harness/job/rank_state.h"
#include "harness/output/describe.h"
#include "harness/stack/idle_settings.h"
#include "harness/stack/ports.h"
#include "records/gpus.h"
#include "records/line_rate.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum { GPUDIRECT_BYTES = 64 << 10 };

static bool writes(const fb_run_writer *writer)
{
    return writer->launch->job.rank == 0;
}

static void set_fatal_record(const fb_run_writer *writer, bool any)
{
    const fb_output *output = &writer->launch->output;
    if (!writes(writer))
        return;
    FB_AUTO_FREE char *run = writer->begun ? fb_copy("") : fb_json_line(writer->run);
    FB_AUTO_FREE char *words = fb_format("%s{\"type\":\"end\",\"run\":\"%s\",\"status\":\"", run,
                                         fb_json_get(writer->run, "run"));
    fb_set_fatal_record(
        (int[]){output->file, writer->style.format == FB_JSON ? output->stream : -1},
        any ? words : NULL);
}

static void watch_gpus(fb_run_writer *writer)
{
    const fb_launch *launch = writer->launch;
    int far_rank = fb_rank_far_from_gpu(&launch->job, launch->gpu);
    if (json_object_get(json_object_get(writer->run, "params"), "same_gpu"))
        fb_strings_add(&writer->warnings,
                       "ranks share a GPU, so the figures show its own memory and not a link; "
                       "start one rank for each GPU, and check --gpu and CUDA_VISIBLE_DEVICES");
    if (far_rank >= 0 && !launch->job.unbound && !writer->settings->benchmark->local_api)
        fb_strings_add(&writer->warnings,
                       "rank %d is bound to another NUMA node than its GPU, and so are the host "
                       "buffers that are not pinned; bind it nearer, or pass --gpu",
                       far_rank);
    fb_gpu_watch_start(&writer->gpus, &launch->job, launch->gpu);
}

void fb_writer_open(fb_run_writer *writer, fb_launch *launch, const fb_settings *settings,
                    fb_variant variant)
{
    fb_enter_phase("set-up", FB_NO_SIZE);
    *writer = (fb_run_writer){.launch = launch,
                              .settings = settings,
                              .style = fb_style_for(settings, variant, launch->job.ranks)};
    writer->run = fb_describe_run(launch, settings, variant);
    fb_strings_add_all(&writer->warnings, &settings->warnings);
    fb_strings_add_all(&writer->warnings, &launch->selected.warnings);
    fb_strings_add_all(&writer->warnings, &launch->warnings);
    fb_json_put_flag(writer->run, "shared_cores", launch->job.crowded);
    if (launch->job.crowded)
        fb_strings_add(&writer->warnings,
                       "%s share a core, so the figures show the scheduler more than the transport",
                       fb_most_threads(settings) > 1 ? "threads" : "ranks");
    else if (launch->job.unbound && !fb_uses_nccl(settings))
        fb_strings_add(&writer->warnings, "ranks are not bound to cores, so the figures may "
                                          "wander; pass --bind-to core to the launcher");
    if (fb_uses_cuda(settings))
        watch_gpus(writer);
    fb_port_watch_start(&writer->ports, &launch->job);
    set_fatal_record(writer, true);
}

/* Small messages are staged by design. Large ones on a network show that GPUDirect is not at work.
 */
static void note_staging(fb_run_writer *writer, const fb_point *point)
{
    const fb_settings *settings = writer->settings;
    if (!fb_uses_device_memory(settings) || point->size <= 0)
        return;
    if ((fb_list_has(point->transport, "not-ucx") || fb_is_libfabric(point->transport)) &&
        !point->staged)
        fb_strings_add_once(&writer->warnings,
                            "the MPI moved device buffers by its own means, so they may be staged "
                            "through the host with no mark; --transport shows the route");
    if (!point->staged || !*point->devices || point->size < GPUDIRECT_BYTES || point->gpudirect ||
        fb_list_has(point->transport, FB_NCCL "socket") ||
        (settings->benchmark->reduces && !fb_uses_nccl(settings)))
        return;
    fb_json_put_flag(json_object_get(writer->run, "transport"), "no_gpudirect", true);
    fb_strings_add_once(&writer->warnings,
                        "large messages cross the network without GPUDirect RDMA, staged through "
                        "the host; it takes an RDMA transport, nvidia-peermem or dma-buf, and "
                        "--allocator malloc");
}

static void note_nccl_network(fb_run_writer *writer, const fb_point *point)
{
    const fb_settings *settings = writer->settings;
    cpu_set_t cpus;
    if (fb_list_has(point->transport, FB_NCCL "socket") && !*settings->transport.text &&
        !settings->device &&
        strcasecmp(fb_json_get(writer->launch->tuning, "NCCL_NET"), "socket") != 0) {
        fb_json_put_flag(json_object_get(writer->run, "transport"), "fell_back", true);
        fb_strings_add_once(
            &writer->warnings,
            "NCCL fell back on TCP sockets; NCCL_DEBUG=INFO shows why, and --transport "
            "cuda_ipc,rc makes that an error");
    }
    if (fb_uses_nccl(settings) && *point->devices && !sched_getaffinity(0, sizeof cpus, &cpus) &&
        CPU_COUNT(&cpus) == 1)
        fb_strings_add_once(
            &writer->warnings,
            "a rank has one core, which it shares with NCCL's thread for the network; "
            "give each two, or pass --bind-to none to the launcher");
}

void fb_writer_note_route(fb_run_writer *writer, const fb_point *point)
{
    json_t *transport = json_object_get(writer->run, "transport");
    fb_add_each_once(&writer->transports, point->transport);
    fb_add_each_once(&writer->devices, point->devices);
    json_object_set_new(transport, "used", fb_json_strings(&writer->transports));
    if (writer->devices.count)
        json_object_set_new(transport, "devices", fb_json_strings(&writer->devices));
    fb_json_put_flag(transport, "loopback", point->loopback);
    fb_add_each_once(&writer->components, point->component);
    FB_AUTO_FREE char *components = fb_strings_join(&writer->components, ",");
    fb_json_put(transport, "component", components);
    if (fb_list_has(point->transport, "not-ucx") && strchr(point->transport, ',') &&
        !strstr(point->transport, FB_LIBFABRIC))
        fb_strings_add_once(&writer->warnings,
                            "the MPI carried part of the data by its own means, not through UCX");
    if (point->unproven && (*writer->settings->transport.text || !writer->settings->no_probe)) {
        FB_AUTO_FREE char *warning = fb_format("the transport is not proven: %s", point->unproven);
        fb_strings_add_once(&writer->warnings, warning);
    }
    note_nccl_network(writer, point);
    note_staging(writer, point);
    /* OSU's table has no column for it. */
    if (point->staged && writer->style.format == FB_OSU)
        fb_strings_add_once(
            &writer->warnings,
            "some or all sizes are staged through bounce buffers; --format table marks which");
}

void fb_writer_note_idle_settings(fb_run_writer *writer)
{
    FB_AUTO(fb_strings) idle = {0};
    if (writes(writer))
        fb_find_idle_settings(writer->settings, &writer->transports, &writer->components, &idle);
    fb_strings_add_all(&writer->warnings, &idle);
    if (idle.count)
        json_object_set_new(writer->run, "idle_settings", fb_json_strings(&idle));
}

static fb_status write_ports(fb_run_writer *writer, fb_error *error)
{
    json_t *node;
    size_t index;
    json_array_foreach (writer->ports.nodes, index, node) {
        json_t *record = fb_record_new("ports", fb_json_get(writer->run, "run"));
        json_object_update(record, node);
        FB_TRY(fb_writer_write_record(writer, record, error));
    }
    return FB_OK;
}

static fb_status begin(fb_run_writer *writer, bool measured, fb_error *error)
{
    const fb_job *job = &writer->launch->job;
    json_t *ports =
        fb_port_watch_describe(&writer->ports, job, &writer->devices, &writer->warnings);
    fb_status status = FB_OK;
    if (json_array_size(ports))
        json_object_set(writer->run, "ports", ports);
    json_decref(ports);
    fb_json_put_count(writer->run, "port_count", (int64_t)writer->ports.port_count);
    if (writer->warnings.count)
        json_object_set_new(writer->run, "warnings", fb_json_strings(&writer->warnings));
    writer->begun = true;
    set_fatal_record(writer, true);
    if (writes(writer))
        status =
            fb_output_begin(&writer->launch->output, writer->run, &writer->style, measured, error);
    return fb_job_agree(job, status ? status : write_ports(writer, error), error);
}

fb_status fb_writer_begin(fb_run_writer *writer, fb_error *error)
{
    return begin(writer, true, error);
}

/* In MB/s, over the ports that this point used; 0 if there are none. Between two nodes it is that
 * of the slower one, and otherwise that of the first. */
static double line_rate(const fb_run_writer *writer, const fb_point *point)
{
    const fb_launch *launch = writer->launch;
    const fb_strings *hosts = &launch->placement.hosts;
    const fb_benchmark *benchmark = writer->settings->benchmark;
    bool one_port =
             *launch->selected.nearest && (fb_is_single_pair(benchmark) || benchmark->whole_fabric),
         is_link = *point->src && hosts->count > 1;
    double rate = fb_link_rate(&writer->ports.rates, is_link ? point->src : launch->job.host,
                               is_link ? point->dst : hosts->items[hosts->count == 2],
                               point->devices, one_port);
    return benchmark->two_way ? 2 * rate : rate;
}

void fb_writer_complete_point(fb_run_writer *writer, fb_point *point)
{
    double rate = line_rate(writer, point);
    bool one_port_carries_all =
        writer->launch->job.nodes <= 2 || writer->settings->benchmark->one_link;
    fb_add_each_once(&writer->devices, point->devices);
    if (point->metric == &fb_bandwidth_metric && rate > 0 && one_port_carries_all)
        point->line_rate_share = point->mean / rate;
}

fb_status fb_writer_write_point(fb_run_writer *writer, fb_point *point, fb_error *error)
{
    fb_writer_complete_point(writer, point);
    return fb_output_point(&writer->launch->output, point, error);
}

fb_status fb_writer_write_wide_row(fb_run_writer *writer, const fb_point *points, size_t count,
                                   fb_error *error)
{
    return fb_output_wide_row(&writer->launch->output, points, count, error);
}

fb_status fb_writer_write_record(fb_run_writer *writer, json_t *record, fb_error *error)
{
    fb_status status = fb_output_record(&writer->launch->output, record, error);
    json_decref(record);
    return status;
}

fb_status fb_writer_point(fb_run_writer *writer, fb_point *point, fb_error *error)
{
    return fb_job_agree(&writer->launch->job,
                        writes(writer) ? fb_writer_write_point(writer, point, error) : FB_OK,
                        error);
}

/* Collective. The GPU benchmarks' tables show it too. */
static fb_status write_gpu_health(fb_run_writer *writer, fb_strings *warnings, fb_error *error)
{
    json_auto_t *gpus = fb_gpu_watch_finish(&writer->gpus, &writer->launch->job, warnings);
    bool shown = writer->settings->benchmark->on_gpu && writer->style.format == FB_TABLE;
    json_t *gpu;
    size_t index;
    json_array_foreach (gpus, index, gpu) {
        json_t *record = fb_record_new("gpu", fb_json_get(writer->run, "run"));
        FB_AUTO_FREE char *health = fb_gpu_health_text(gpu),
                          *line = fb_format("Health: %s of %s: %s", fb_json_get(gpu, "device"),
                                            fb_json_get(gpu, "host"), health);
        json_object_update(record, gpu);
        FB_TRY(fb_writer_write_record(writer, record, error));
        if (shown)
            FB_TRY(fb_output_comment(&writer->launch->output, line, error));
    }
    return FB_OK;
}

static fb_status write_end(fb_run_writer *writer, const fb_error *outcome, json_t *ports,
                           const fb_strings *warnings, fb_error *error)
{
    fb_output *output = &writer->launch->output;
    json_auto_t *details = json_object();
    for (size_t i = 0; i < warnings->count; i++) {
        FB_AUTO_FREE char *line = fb_format("Warning: %s", warnings->items[i]);
        fb_output_comment(output, line, error);
    }
    fb_json_put_flag(details, "complete", writer->complete);
    if (json_array_size(ports))
        json_object_set(details, "ports", ports);
    if (warnings->count)
        json_object_set_new(details, "warnings", fb_json_strings(warnings));
    return fb_output_end(output, outcome, details, error);
}

/* UCX takes two rails at most unless it is told otherwise, whatever --device lists. */
static void warn_of_idle_devices(const fb_run_writer *writer, fb_strings *warnings)
{
    const char *list = writer->settings->device;
    FB_AUTO(fb_strings) named =
        fb_split(list && !*writer->launch->selected.nearest ? list : "", ",");
    for (size_t n = 0; writer->devices.count && n < named.count; n++) {
        bool carried = false;
        for (size_t i = 0; i < writer->devices.count; i++)
            carried |= fb_names_port(named.items[n], writer->devices.items[i]);
        if (!carried)
            fb_strings_add(warnings,
                           "device %s was named but carried nothing; %s, so measure each with "
                           "'fabricbench run --device each'",
                           named.items[n],
                           fb_uses_nccl(writer->settings)
                               ? "NCCL uses those nearest to each GPU"
                               : "UCX uses one rail for small messages and two for large ones");
    }
}

fb_status fb_writer_close(fb_run_writer *writer, fb_status status, fb_error *error)
{
    const fb_job *job = &writer->launch->job;
    fb_error outcome = status ? *error : (fb_error){0}, later;
    fb_strings warnings = writer->end_warnings;
    if (!writer->begun)
        begin(writer, false, &later);
    json_auto_t *ports = fb_port_watch_finish(&writer->ports, job, &writer->devices,
                                              writer->launch->selected.nearest, &warnings);
    if (!status)
        warn_of_idle_devices(writer, &warnings);
    fb_status written =
        fb_uses_cuda(writer->settings) ? write_gpu_health(writer, &warnings, &later) : FB_OK;
    set_fatal_record(writer, false);
    if (writes(writer) && !written)
        written = write_end(writer, &outcome, ports, &warnings, &later);
    written = fb_job_agree(job, written, &later);
    if (written && !status)
        *error = later;
    json_decref(writer->run);
    fb_strings_free(&warnings);
    fb_strings_free(&writer->warnings);
    fb_strings_free(&writer->components);
    fb_strings_free(&writer->devices);
    fb_strings_free(&writer->transports);
    return status ? status : written;
}
