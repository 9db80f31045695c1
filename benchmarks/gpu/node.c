#include "gpu/node.h"

#include "catalog/sizes.h"
#include "harness/launch/devices.h"
#include "harness/measure/part.h"
#include "harness/output/describe.h"
#include "records/gpus.h"

#include <stdlib.h>

size_t fb_largest_size(const fb_gpu_node *node)
{
    size_t largest = FB_LATENCY_BYTES;
    for (size_t i = 0; i < node->sizes.count; i++)
        largest = FB_MAX(largest, (size_t)node->sizes.values[i]);
    return largest;
}

bool fb_reaches(const fb_gpu_node *node, const fb_gpu *gpu, const fb_gpu *other)
{
    return !other || other == gpu ||
           node->reaches[gpu->identity.ordinal * node->count + other->identity.ordinal];
}

fb_name fb_gpu_end_name(const fb_gpu *gpu)
{
    fb_name name = {"host"};
    if (gpu)
        snprintf(name.text, sizeof name.text, "gpu%d", gpu->identity.ordinal);
    return name;
}

/* The CUDA driver ranks the path between two GPUs, and NVML says what it is made of. */
static json_t *describe_pair(fb_gpu_node *node, const fb_gpu *a, const fb_gpu *b)
{
    bool *forth = &node->reaches[a->identity.ordinal * node->count + b->identity.ordinal],
         *back = &node->reaches[b->identity.ordinal * node->count + a->identity.ordinal];
    int rank = 0;
    *forth = fb_cuda_enable_peer(a, b);
    *back = fb_cuda_enable_peer(b, a);
    json_t *pair = json_pack("{ss,ss,sb}", "src", fb_gpu_end_name(a).text, "dst",
                             fb_gpu_end_name(b).text, "peer_access", *forth && *back);
    fb_nvml_put_link(&node->writer.gpus.nvml, a->identity.pci, b->identity.pci, pair);
    if (FB_CUDA_TRY(a, cuDeviceGetP2PAttribute, &rank, CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK,
                    a->device, b->device) == CUDA_SUCCESS)
        fb_json_put_count(pair, "performance_rank", rank);
    return pair;
}

static void warn_of_copy_engine(fb_run_writer *writer, const json_t *pairs)
{
    json_t *pair;
    size_t index, apart = 0;
    json_array_foreach (pairs, index, pair)
        apart += !fb_json_get_flag(pair, "peer_access");
    if (apart && writer->settings->engine == FB_KERNEL)
        fb_strings_add(
            &writer->warnings,
            "%zu of %zu pairs of GPUs have no peer access, which a kernel needs, so the copy "
            "engine makes their copies; those rows say engine=copy",
            apart, json_array_size(pairs));
}

static fb_status open_gpus(fb_gpu_node *node, fb_error *error)
{
    fb_run_writer *writer = &node->writer;
    json_t *gpus = json_array(), *pairs = json_array();
    json_object_set_new(writer->run, "gpus", gpus);
    json_object_set_new(writer->run, "gpu_pairs", pairs);
    for (int i = 1; i <= node->count; i++) {
        FB_TRY(fb_gpu_open(i - 1, &node->ends[i], error));
        json_array_append_new(gpus, fb_describe_gpu(node->ends[i], 0));
        fb_gpu_watch_add(&writer->gpus, node->ends[i], i - 1);
    }
    for (int a = 1; a <= node->count; a++)
        for (int b = a + 1; b <= node->count; b++)
            json_array_append_new(pairs, describe_pair(node, node->ends[a], node->ends[b]));
    warn_of_copy_engine(writer, pairs);
    if (fb_gpus_are_bound_to_tasks())
        fb_strings_add(&writer->warnings,
                       "only the %d GPUs that Slurm binds to this task are measured; ask for "
                       "--gpus-per-node in place of --gpus-per-task",
                       node->count);
    return FB_OK;
}

static fb_status measure_node(fb_gpu_node *node, fb_node_sweep sweep, fb_error *error)
{
    fb_run_writer *writer = &node->writer;
    FB_TRY(open_gpus(node, error));
    FB_TRY(fb_plan_sizes(writer->settings, node->variant.element, 1, &node->sizes, NULL, error));
    fb_json_put_count(writer->run, "paths", sweep.count_paths(node));
    fb_writer_note_route(writer, &(fb_point){.transport = "cuda_copy"});
    FB_TRY(fb_writer_begin(writer, error));
    return sweep.measure(node, error);
}

fb_status fb_sweep_node(fb_launch *launch, const fb_settings *settings, fb_variant variant,
                        fb_node_sweep sweep, fb_error *error)
{
    fb_gpu_node node = {.variant = variant};
    FB_TRY(fb_gpu_count(&node.count, error));
    node.ends = fb_alloc((size_t)node.count + 1, sizeof(fb_gpu *));
    node.reaches = fb_alloc((size_t)node.count * (size_t)node.count, sizeof(bool));
    fb_writer_open(&node.writer, launch, settings, variant);
    fb_status status = fb_writer_close(&node.writer, measure_node(&node, sweep, error), error);
    for (int i = 1; i <= node.count && node.ends[i]; i++)
        fb_gpu_close(node.ends[i]);
    fb_gpu_make_current(launch->gpu);
    free(node.reaches);
    free(node.ends);
    return status;
}

fb_status fb_measure_path(fb_gpu_node *node, const fb_path *path, const fb_benchmark *kind,
                          const fb_sizes *sizes, fb_error *error)
{
    fb_run_writer *writer = &node->writer;
    const json_t *pair = fb_find_gpu_pair(writer->run, path->src.text, path->dst.text);
    fb_part part = {.job = &writer->launch->job,
                    .launch = writer->launch,
                    .settings = writer->settings,
                    .variant = node->variant};
    FB_AUTO(fb_text) remark = {0};
    fb_error later;
    if (pair)
        fb_text_add(&remark, "peer-access=%s link=%s", path->staged ? "no" : "yes",
                    fb_json_get(pair, "link"));
    if (path->staged && writer->settings->engine == FB_KERNEL)
        fb_text_join(&remark, " ", "engine=copy");
    part.variant.state = path->state;
    fb_status status = fb_measure_part(&part, kind, path->ops, sizes, error);
    if (status)
        fb_error_at(error, "%s to %s", path->src.text, path->dst.text);
    for (fb_point *point = part.points; point && point < part.points + part.count; point++) {
        FB_SET_TEXT(point->src, path->src.text);
        FB_SET_TEXT(point->dst, path->dst.text);
        point->staged = path->staged;
        if (remark.length)
            FB_SET_TEXT(point->remark, remark.data);
        fb_status written = fb_writer_point(writer, point, status ? &later : error);
        status = status ? status : written;
    }
    free(part.points);
    return status;
}
