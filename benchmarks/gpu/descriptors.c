#include "benchmarks/gpu/direction.h"
#include "catalog/families.h"
#include "catalog/parameter.h"

/* A row is labelled with the path between two GPUs, so its buffers must be on them. */
static fb_status keep_on_gpus(fb_settings *s, fb_error *error)
{
    if (s->allocator == FB_CUDA_PINNED || s->memory[0] == FB_CUDA_MANAGED ||
        s->memory[1] == FB_CUDA_MANAGED)
        return fb_fail(error, FB_USAGE,
                       "%s needs buffers that stay on their GPU, and %s; use --allocator malloc, "
                       "async or vmm",
                       s->benchmark->name,
                       s->allocator == FB_CUDA_PINNED ? "pinned memory is the host's"
                                                      : "managed memory migrates");
    return FB_OK;
}

static fb_status take_every_gpu(fb_settings *s, fb_error *error)
{
    if (s->gpus)
        return fb_fail(
            error, FB_USAGE,
            "%s measures every GPU that it sees, and takes no --gpu; to choose some, set "
            "CUDA_VISIBLE_DEVICES=%s",
            s->benchmark->name, s->gpus);
    return keep_on_gpus(s, error);
}

static fb_status use_nearest_adapters(fb_settings *s, fb_error *error)
{
    if (*s->transport.text && !fb_selection_leaves_node(&s->transport))
        return fb_fail(error, FB_USAGE, "gpu_network needs a network transport, such as rc");
    if (!s->device && !fb_selection_has(&s->transport, "tcp"))
        s->device = "nearest";
    return keep_on_gpus(s, error);
}

static fb_status check_chain(uint64_t size, FB_UNUSED int ranks, fb_error *error)
{
    return size >= 256 ? FB_OK
                       : fb_fail(error, FB_USAGE,
                                 "a chain of loads needs 256 bytes or more; give -m MIN:MAX");
}

static const fb_option matrix_options[] = {
    {"direction", 0, FB_CHOICES(FB_DIRECTIONS),
     "Between two GPUs, the sender writes (the default), the receiver reads, or both write at "
     "once. With both, every row is the sum of two directions, the host's rows too.",
     fb_read_choice, FB_OWN(0), .initial = "write",
     FB_PARAMETER(.usual = "write,read", FB_OTHER_CASE("direction", "the sum of both directions"))},
    {0},
};

#define GPU \
    FB_POINT_TO_POINT, FB_LATENCY, .family = "gpu", .on_gpu = true, .own_launch = true, \
                                   .sizes.never_empty = true, .options = FB_USUAL_OPTIONS
#define COPY GPU, .local_api = "cuda", .places = FB_NO_PLACES, .options = "timing,sizes,engine"
#define COPY_BANDWIDTH \
    COPY, FB_BANDWIDTH, .window = 8, .sizes.max = 64 * FB_MIB, \
                        .options = "timing,sizes,engine,window"
#define PATHS(size) \
    .sizes.min = (size), .sizes.max = (size), .columns.links = true, \
    .columns.osu_layout = FB_NO_OSU_TABLE, .whole_fabric = true
#define NODE(size) PATHS(size), .ranks = &fb_one_rank, .resolve = take_every_gpu

FB_BENCHMARK(d2d_latency, "CUDA IPC Copy Latency", COPY);
FB_BENCHMARK(d2d_bw, "CUDA IPC Copy Bandwidth", COPY_BANDWIDTH);
FB_BENCHMARK(d2d_bibw, "CUDA IPC Copy Two-way Bandwidth", COPY_BANDWIDTH, .two_way = true);
FB_BENCHMARK(gpu_matrix, "Every Pair of GPUs and the Host", COPY_BANDWIDTH, NODE(64 * FB_MIB),
             FB_METRICS(&fb_bandwidth_metric, &fb_latency_metric), .columns.mixed = true,
             .own_options = matrix_options);
FB_BENCHMARK(gpu_concurrent, "All GPUs at Once", COPY_BANDWIDTH, NODE(64 * FB_MIB));
FB_BENCHMARK(gpu_load_latency, "Load Latency by Pointer Chasing", COPY, NODE(2 * FB_MIB),
             .sizes.check = check_chain, .options = "timing,sizes");
FB_BENCHMARK(gpu_network, "Every GPU through its Nearest Adapter", GPU, FB_BANDWIDTH,
             PATHS(16 * FB_MIB), .ranks = &fb_pairs, .window = 8, .places = FB_NO_PLACES,
             .options = FB_USUAL_OPTIONS ",window", .resolve = use_nearest_adapters);
FB_BENCHMARK(gpu_churn, "Allocate, Send, Check and Free", GPU, .places = FB_LIKE_PLACES);
FB_BENCHMARK(stream_latency, "Stream-ordered Latency", GPU, .places = FB_LIKE_PLACES_IN_HELP,
             .options = FB_USUAL_OPTIONS ",progress");
