#include "catalog/shared_parameters.h"

#include "catalog/api.h"

#include <string.h>

#define RECORDER(name) static void name(json_t *params, const fb_setup *setup)
#define PRINTER(name) \
    static void name(fb_strings *flags, FB_UNUSED const char *value, \
                     FB_UNUSED const fb_strings *params)

static bool has_sizes(const fb_setup *setup)
{
    return setup->settings->benchmark->sizes.kind != FB_WITHOUT_SIZE;
}

RECORDER(record_datatype)
{
    fb_element element = setup->variant.element;
    fb_choice of_nccl = fb_choice_name(FB_CHOICES(FB_ELEMENTS), (int)element);
    if (has_sizes(setup))
        fb_json_put(params, "datatype",
                    fb_uses_nccl(setup->settings) ? of_nccl.text : fb_element_name(element));
}

const fb_parameter fb_datatype_parameter = {"datatype", .record = record_datatype};

/* Of a file, a record has only the hash of its contents. */
static void print_with_file(fb_strings *flags, const char *option, const char *value,
                            const char *file_kind)
{
    bool names_file = fb_starts_with(value, file_kind);
    fb_strings_add(flags, "--%s=%s%s", option, names_file ? file_kind : value,
                   names_file ? "FILE" : "");
}

RECORDER(record_ddt)
{
    fb_json_put(params, "ddt", setup->settings->shape.name);
}

PRINTER(print_ddt)
{
    print_with_file(flags, "ddt", value, "indx:");
}

const fb_parameter fb_ddt_parameter = {.record = record_ddt, .print = print_ddt};

RECORDER(record_topology)
{
    fb_json_put(params, "topology", setup->settings->topology.name);
}

PRINTER(print_topology)
{
    print_with_file(flags, "nhbr", value, "graph:");
}

const fb_parameter fb_topology_parameter = {"topology", .record = record_topology,
                                            .print = print_topology};

RECORDER(record_traffic)
{
    fb_json_put(params, "traffic", setup->settings->traffic.name);
}

PRINTER(print_traffic)
{
    fb_strings_add(flags, "--traffic=FILE");
}

const fb_parameter fb_traffic_parameter = {FB_OTHER_CASE("traffic", "of a traffic matrix"),
                                           .record = record_traffic, .print = print_traffic};

RECORDER(record_window)
{
    if (setup->settings->benchmark->window)
        fb_json_put_count(params, "window", setup->variant.window);
}

const fb_parameter fb_window_parameter = {"window", .record = record_window};

/* Cold and fresh buffers are always one for each message. */
RECORDER(record_buffers)
{
    const fb_settings *s = setup->settings;
    if (s->reuse != FB_HOT || fb_list_has(s->benchmark->options, "symmetric-reuse"))
        fb_json_put(params, "buffers", fb_choice_name(FB_CHOICES(FB_REUSE_MODES), s->reuse).text);
    else
        fb_json_put(params, "buffers", s->buffers == FB_MULTIPLE ? "multiple" : NULL);
}

PRINTER(print_buffers)
{
    fb_strings_add(flags, "--%s=%s", strcmp(value, "multiple") ? "buffers" : "buffer-num", value);
}

#define OTHER_BUFFERS FB_OTHER_CASE("buffers", "from other buffers than the default ones")
const fb_parameter fb_buffers_parameter = {"buffers", "hot,multiple", OTHER_BUFFERS, record_buffers,
                                           print_buffers},
                   fb_symmetric_buffers_parameter = {"buffers", "cold", OTHER_BUFFERS,
                                                     record_buffers, print_buffers};

RECORDER(record_cache)
{
    const fb_settings *s = setup->settings;
    if (s->cache_bytes && fb_list_has(s->benchmark->options, "reuse"))
        fb_json_put_count(params, "cache", (int64_t)s->cache_bytes);
}

const fb_parameter fb_cache_parameter = {
    FB_OTHER_CASE("cache", "for a cache size that was given by hand"), .record = record_cache};

RECORDER(record_skew)
{
    if (setup->settings->skew > 0) {
        fb_json_put_real(params, "skew", setup->settings->skew);
        fb_json_put_count(params, "skewed_rank", fb_skewed_rank(setup->settings, setup->ranks));
    }
}

PRINTER(print_skew)
{
    const char *rank = fb_pairs_get(params, "skewed_rank");
    fb_strings_add(flags, "--skew=%s%s%s", rank ? rank : "", rank ? ":" : "", value);
}

const fb_parameter fb_skew_parameter = {"skew", "0", FB_OTHER_CASE("skew", "with a late rank"),
                                        record_skew, print_skew};

RECORDER(record_pairs)
{
    if (setup->settings->benchmark->ranks == &fb_pairs)
        fb_json_put_count(params, "pairs", fb_pair_count(setup->settings, setup->ranks));
}

const fb_parameter fb_pairs_parameter = {"pairs", .record = record_pairs};

static void put_sides(json_t *params, const char *key, const int64_t *counts)
{
    if (counts[0])
        json_object_set_new(params, key, json_sprintf("%d:%d", (int)counts[0], (int)counts[1]));
}

RECORDER(record_threads)
{
    put_sides(params, "threads", setup->settings->threads);
}

RECORDER(record_processes)
{
    put_sides(params, "processes", setup->settings->processes);
}

const fb_parameter fb_threads_parameter = {"threads", .record = record_threads},
                   fb_processes_parameter = {"processes", .record = record_processes};

RECORDER(record_root)
{
    if (setup->settings->root == FB_ROTATE)
        fb_json_put(params, "root", "rotate");
    else if (setup->settings->root != FB_UNSET)
        fb_json_put_count(params, "root", setup->settings->root);
}

PRINTER(print_root)
{
    fb_strings_add(flags, "--root-rank=%s%s", strcmp(value, "rotate") ? "fixed:" : "", value);
}

const fb_parameter fb_root_parameter = {"root", .record = record_root, .print = print_root};

RECORDER(record_grouping)
{
    fb_json_put(params, "grouping", setup->settings->grouping.name);
}

const fb_parameter fb_grouping_parameter = {
    "grouping", FB_OTHER_CASE("grouping", "of several groups at once"), .record = record_grouping};

RECORDER(record_gpu)
{
    fb_json_put(params, "gpu", fb_uses_cuda(setup->settings) ? setup->settings->gpus : NULL);
}

const fb_parameter fb_gpu_parameter = {.record = record_gpu};

#define MEMORY_NAMES "cuda|cuda-async|cuda-vmm|cuda-managed|cuda-pinned|host"

RECORDER(record_memory)
{
    const fb_memory_kind *memory = setup->settings->memory;
    FB_AUTO(fb_text) text = {0};
    for (int side = 0; has_sizes(setup) && side < 1 + (memory[0] != memory[1]); side++)
        fb_text_join(&text, " to ", "%s", fb_choice_name(MEMORY_NAMES, (int)memory[side]).text);
    fb_json_put(params, "memory", text.data);
}

PRINTER(print_memory)
{
    FB_AUTO(fb_strings) words = fb_split(value, " ");
    int sides[2] = {FB_HOST, FB_HOST}, allocator = FB_UNSET;
    for (size_t i = 0; words.count && i < 2; i++) {
        sides[i] = fb_choice_index(MEMORY_NAMES, words.items[i ? words.count - 1 : 0]);
        if (sides[i] != FB_HOST && (sides[i] != FB_CUDA_MANAGED || words.count == 1))
            allocator = sides[i];
    }
    if (allocator != FB_UNSET)
        fb_strings_add(flags, "--allocator=%s",
                       fb_choice_name(FB_CHOICES(FB_ALLOCATORS), allocator).text);
    for (size_t i = 0; (sides[0] != sides[1] || sides[0] == FB_HOST) && i < 2; i++)
        fb_strings_add(flags, sides[i] == FB_HOST ? "H" : sides[i] == allocator ? "D" : "M");
}

const fb_parameter fb_memory_parameter = {"memory", .record = record_memory, .print = print_memory};

RECORDER(record_symmetric)
{
    if (setup->settings->benchmark->places == FB_SYMMETRIC_PLACE)
        fb_json_put(
            params, "symmetric",
            fb_choice_name(FB_CHOICES(FB_SYMMETRIC_PLACES), setup->settings->symmetric).text);
}

PRINTER(print_symmetric)
{
    fb_strings_add(flags, "%s", value);
}

const fb_parameter fb_symmetric_parameter = {.record = record_symmetric, .print = print_symmetric};

RECORDER(record_calls)
{
    FB_AUTO_FREE char *text = fb_mix_text(&setup->settings->mix);
    fb_json_put(params, "calls", text);
}

const fb_parameter fb_calls_parameter = {.record = record_calls};
