#include "harness/launch/sweep.h"

#include "base/alloc.h"
#include "catalog/allotment.h"
#include "catalog/sizes.h"
#include "harness/job/rank_state.h"
#include "harness/launch/devices.h"
#include "harness/measure/measure.h"
#include "harness/measure/protocol_switches.h"
#include "harness/output/describe.h"
#include "harness/output/run_writer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static fb_status refuse_all_staged(const fb_settings *settings, const fb_point *last,
                                   fb_error *error)
{
    const char *why =
        "the messages are too small for it (raise -m), or the two GPUs have no peer access";
    if (settings->benchmark->reduces)
        why = "this MPI copies reductions to the host";
    else if (!fb_on_device(settings->memory[0]) || !fb_on_device(settings->memory[1]))
        why = "one side's buffers are on the host";
    else if (settings->memory[0] != FB_CUDA_MALLOC || settings->memory[1] != FB_CUDA_MALLOC)
        why =
            "UCX cannot share memory from this allocator between processes; use --allocator malloc";
    else if (fb_gpus_are_bound_to_tasks())
        why = "the messages are too small for it (raise -m), or " FB_UNBIND_GPUS;
    return fb_fail(error, FB_UNAVAILABLE,
                   "--transport %s was asked for, but every size was staged on its way over %s: %s",
                   settings->transport.text, last->transport, why);
}

/* All sizes are proven first, so that a wrong transport gives no number at all. */
static fb_status prove_all(fb_bench_instance *instance, fb_run_writer *writer, fb_point *points,
                           size_t count, fb_error *error)
{
    const fb_settings *settings = writer->settings;
    bool staged = false, through_selection = false;
    for (size_t i = 0; i < count; i++) {
        fb_status status = fb_prove(instance, &points[i], error);
        fb_writer_note_route(writer, &points[i]);
        FB_TRY(status);
        staged |= points[i].staged;
        through_selection |= !points[i].staged && points[i].size != 0;
    }
    if (staged && !through_selection && fb_selection_has(&settings->transport, "cuda_ipc") &&
        !fb_selection_joins_hosts(&settings->transport))
        return refuse_all_staged(settings, &points[count - 1], error);
    return FB_OK;
}

/* Whether the size before it has settled, and is proven to go the same way. */
static bool is_sequel(const fb_job *job, const fb_point *before, const fb_point *point)
{
    return !fb_job_any(job, before->unsteady || !*point->method ||
                                !fb_is_sent_alike(before, point) ||
                                strcmp(before->transport, point->transport) != 0);
}

static fb_status measure_all(fb_bench_instance *instance, fb_run_writer *writer, fb_point *points,
                             size_t count, fb_error *error)
{
    const fb_settings *settings = writer->settings;
    FB_TRY(fb_identify_ucx(writer->launch, settings, writer->run, true, error));
    FB_TRY(fb_check_memory(instance->backend, instance->args.job, settings, true, error));
    FB_TRY(prove_all(instance, writer, points, count, error));
    json_t *switches = fb_find_switches(instance, points, count);
    if (switches)
        json_object_set_new(writer->run, "switches", switches);
    fb_writer_note_idle_settings(writer);
    FB_TRY(fb_writer_begin(writer, error));
    const fb_point *before = NULL;
    for (size_t i = 0; i < count; i++) {
        double allotted = fb_time_allotted(settings, points[i].size);
        if (allotted == 0)
            continue;
        instance->allotted = fmax(allotted, 0);
        if (before && is_sequel(instance->args.job, before, &points[i]))
            instance->warmth = FB_SAME_PROTOCOL;
        before = &points[i];
        fb_error later;
        fb_status status = fb_measure(instance, &points[i], error);
        fb_enter_phase("output", points[i].size);
        fb_status written = fb_writer_point(writer, &points[i], status ? &later : error);
        FB_TRY(status ? status : written);
    }
    return FB_OK;
}

fb_status fb_sweep(fb_launch *launch, const fb_settings *settings, const fb_benchmark_ops *ops,
                   fb_variant variant, fb_error *error)
{
    fb_run_writer writer;
    fb_sizes sizes;
    fb_bench_instance instance = {.ops = ops,
                                  .backend = launch->backend,
                                  .variant = variant,
                                  .warmth = launch->has_swept ? FB_BUSY : FB_IDLE,
                                  .turns = launch->turns.order.sides ? &launch->turns : NULL};
    fb_writer_open(&writer, launch, settings, variant);
    fb_status status = fb_plan_sizes(settings, variant.element,
                                     fb_ranks_in_group(&settings->grouping, launch->job.ranks),
                                     &sizes, &writer.warnings, error);
    fb_point *points = fb_alloc(sizes.count, sizeof *points);
    for (size_t i = 0; i < sizes.count; i++)
        points[i] = fb_point_empty(sizes.values[i], settings->benchmark->metrics[0]);
    if (!status)
        status = fb_check_memory(launch->backend, &launch->job, settings, false, error);
    if (!status)
        status = fb_instance_open(&instance, &launch->job, launch->gpu, settings, &sizes, error);
    fb_json_put(json_object_get(writer.run, "params"), "method", instance.args.method);
    if (instance.ring_bytes)
        fb_json_put_count(writer.run, "cold_bytes", (int64_t)instance.ring_bytes);
    if (!status)
        status = measure_all(&instance, &writer, points, sizes.count, error);
    free(points);
    launch->has_swept = instance.warmth != FB_IDLE;
    /* A failure is reported before clean-up, which may not survive it. A success waits for it. */
    if (status) {
        fb_writer_close(&writer, status, error);
        fb_report_failure(error);
    }
    fb_enter_phase("clean-up", FB_NO_SIZE);
    fb_instance_close(&instance);
    return status ? status : fb_writer_close(&writer, FB_OK, error);
}
