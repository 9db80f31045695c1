#include "catalog/parse_settings.h"

#include "base/alloc.h"
#include "catalog/api.h"
#include "catalog/cases.h"
#include "catalog/check_descriptor.h"
#include "catalog/sizes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static fb_settings defaults(const fb_benchmark *benchmark, bool osu_name)
{
    return (fb_settings){
        .benchmark = benchmark,
        .osu_name = osu_name,
        .format = osu_name ? FB_OSU : FB_TABLE,
        .sizes = {.min = FB_UNSET, .max = FB_UNSET, .factor = FB_UNSET},
        .precision = 0.02,
        .budget = FB_UNSET,
        .timeout = 120,
        .window = FB_UNSET,
        .blocks = FB_UNSET,
        .wait = FB_UNSET,
        .pairs = FB_UNSET,
        .partitions = FB_UNSET,
        .test_calls = FB_UNSET,
        .root = FB_UNSET,
        .skewed_rank = FB_UNSET,
        .api = benchmark->api ? fb_choice_index(FB_APIS, benchmark->api) : 0,
        .window_kind = FB_UNSET,
        .sync = FB_UNSET,
        .atomic_elements = ~0U,
        .memory = {FB_HOST, FB_HOST},
        .accelerator = FB_UNSET,
        .allocator = FB_UNSET,
        .engine = FB_UNSET,
        .rounds = FB_UNSET,
        .retests = 3,
        .seed = FB_UNSET,
        .print_rate = 1,
    };
}

static fb_status read_place(const char *word, fb_memory_kind device, fb_memory_kind *kind,
                            fb_error *error)
{
    int index;
    if (fb_parse_choice(word, "H|D|M|MH|MD", &index, error))
        return fb_fail(error, FB_USAGE,
                       "unexpected argument '%s'; the only ones are two of H, D and M. A value of "
                       "-z is attached, as in -z95",
                       word);
    if (index == 4)
        return fb_fail(error, FB_USAGE,
                       "MD is not supported, since nothing moves managed pages back to the GPU "
                       "between messages; use D, or M");
    *kind = index == 0 ? FB_HOST : index == 1 ? device : FB_CUDA_MANAGED;
    return FB_OK;
}

static fb_status resolve_memory(fb_settings *s, const fb_strings *places, fb_error *error)
{
    bool only_cuda =
        fb_selection_has(&s->transport, "cuda_ipc") && !fb_selection_joins_hosts(&s->transport);
    bool demanded = s->accelerator != FB_UNSET || s->allocator != FB_UNSET || s->gpus ||
                    only_cuda || s->benchmark->on_gpu || fb_apis[s->api]->on_gpu;
    fb_memory_kind device = s->allocator != FB_UNSET ? (fb_memory_kind)s->allocator
                            : s->accelerator == 1    ? FB_CUDA_MANAGED
                                                     : FB_CUDA_MALLOC;
    if (demanded)
        s->memory[0] = s->memory[1] = device;
    for (size_t i = 0; i < places->count && i < 2; i++)
        FB_TRY(read_place(places->items[i], device, &s->memory[i], error));
    if (places->count && places->count != 2)
        return fb_fail(error, FB_USAGE,
                       "give two buffer places, the sender's and the receiver's, such as D H");
    if (places->count && s->benchmark->places != FB_ANY_PLACES &&
        (s->benchmark->places == FB_NO_PLACES || s->memory[0] != s->memory[1]))
        return fb_fail(error, FB_USAGE, "%s cannot put its buffers in '%s %s'; see --help",
                       s->benchmark->name, places->items[0], places->items[1]);
    /* ReFrame passes D D on every node, and a host-only OSU lets that pass. */
    s->memory_optional = s->osu_name && !demanded;
    return FB_OK;
}

static fb_status read_symmetric_place(fb_settings *s, fb_strings *places, fb_error *error)
{
    if (places->count > 1)
        return fb_fail(error, FB_USAGE, "give one of heap and global, and nothing after it");
    if (places->count)
        FB_TRY(fb_parse_choice(places->items[0], FB_CHOICES(FB_SYMMETRIC_PLACES), &s->symmetric,
                               error));
    fb_strings_free(places);
    return FB_OK;
}

static fb_status resolve_reuse(fb_settings *s, fb_error *error)
{
    if (s->cache_bytes && s->reuse != FB_COLD)
        return fb_fail(error, FB_USAGE, "--cache goes with --buffers cold");
    if (s->reuse == FB_COLD && !s->cache_bytes && fb_uses_device_memory(s))
        return fb_fail(error, FB_USAGE,
                       "hwloc does not know a GPU's cache; give its size, as in --cache 50M");
    if (s->reuse != FB_HOT)
        s->buffers = FB_MULTIPLE;
    return FB_OK;
}

static fb_status resolve_transfers(fb_settings *s, fb_error *error)
{
    if ((fb_sends_lists(s) || s->wait != FB_UNSET) && strcmp(fb_apis[s->api]->name, "ucp") != 0)
        return fb_fail(error, FB_USAGE, "--%s needs --api ucp",
                       fb_sends_lists(s) ? "blocks" : "wait");
    if (s->window == FB_UNSET)
        s->window = fb_sends_lists(s) ? 1 : FB_MAX(s->benchmark->window, 1);
    if (fb_sends_lists(s) && s->vary_window)
        return fb_fail(error, FB_USAGE, "--blocks takes one window; use -W in place of -V");
    if (s->window * (int64_t)fb_list_length(s) > FB_MOST_IN_FLIGHT)
        return fb_fail(error, FB_USAGE, "at most %d blocks can be in flight; lower -W or --blocks",
                       FB_MOST_IN_FLIGHT);
    return FB_OK;
}

/* The one row of a traffic matrix has the size of its largest entry. */
static fb_status resolve_traffic(fb_settings *s, fb_error *error)
{
    const fb_size_request *asked = &s->sizes;
    if (!s->traffic.count)
        return FB_OK;
    if (s->api || s->in_place || s->shape.kind != FB_PLAIN)
        return fb_fail(error, FB_USAGE, "--traffic needs --api mpi, and takes neither -l nor -D");
    for (fb_element element = 0; element < FB_ELEMENT_KINDS; element++)
        if (s->elements >> element & 1 &&
            !fb_traffic_divides(&s->traffic, fb_element_size(element)))
            return fb_fail(error, FB_USAGE,
                           "--traffic: not every entry is a whole number of %s; leave out -T",
                           fb_element_name(element));
    if (asked->min != FB_UNSET || asked->max != FB_UNSET || asked->list.count > 1 ||
        (asked->list.count && asked->list.values[0] != s->traffic.largest))
        fb_strings_add(&s->warnings, "--traffic gives the sizes, so -m and --sizes have no effect");
    s->sizes =
        (fb_size_request){FB_UNSET, FB_UNSET, FB_UNSET, {{s->traffic.largest}, 1}, .exact = true};
    return FB_OK;
}

fb_status fb_settings_parse(fb_settings *settings, const char *name, int argc, char **argv,
                            fb_error *error)
{
    const fb_benchmark *benchmark;
    FB_AUTO(fb_strings) places = {0};
    *settings = (fb_settings){0};
    FB_TRY(fb_find_benchmark(name, &benchmark, error));
    *settings = defaults(benchmark, fb_starts_with(name, "osu_"));
    FB_TRY(fb_check_descriptor(benchmark, fb_benchmark_options, error));
    FB_AUTO_FREE fb_option *options = fb_options_of(benchmark);
    FB_TRY(
        fb_options_parse(options, benchmark->options, argc, argv, settings, &places, NULL, error));
    if (benchmark->places == FB_SYMMETRIC_PLACE)
        FB_TRY(read_symmetric_place(settings, &places, error));
    FB_TRY(resolve_memory(settings, &places, error));
    FB_TRY(resolve_reuse(settings, error));
    FB_TRY(resolve_transfers(settings, error));
    settings->iterations = fb_count_at(&settings->iterations_by_size, FB_NO_SIZE, FB_UNSET);
    settings->warmup = fb_count_at(&settings->warmup_by_size, FB_NO_SIZE, FB_UNSET);
    /* UCX has no atomics on single bytes, so OSU's default holds only on a plain OSU command line.
     */
    bool as_osu = settings->osu_name && !settings->api && !*settings->transport.text;
    settings->default_element = !settings->elements;
    if (!settings->elements)
        settings->elements =
            1U << (benchmark->sizes.kind == FB_ONE_ELEMENT && !as_osu ? FB_LONG : FB_CHAR);
    bool osu_has_metric = benchmark->osu_folder || benchmark->metrics[0] == &fb_latency_metric ||
                          benchmark->metrics[0] == &fb_bandwidth_metric;
    if (settings->format == FB_OSU &&
        (!osu_has_metric || benchmark->columns.osu_layout == FB_NO_OSU_TABLE))
        return fb_fail(error, FB_USAGE, "OSU has no table for %s; use --format table, csv or json",
                       benchmark->name);
    FB_TRY(resolve_traffic(settings, error));
    FB_TRY(fb_check_api(settings, error));
    return benchmark->resolve ? benchmark->resolve(settings, error) : FB_OK;
}

static fb_status check_self(const fb_settings *s, int ranks, fb_error *error)
{
    if (fb_selection_is_self(&s->transport) && ranks > 1)
        return fb_fail(error, FB_USAGE,
                       "--transport self is one rank sending to itself; use -np 1, or --transport "
                       "shm for %d ranks",
                       ranks);
    if (ranks > 1 || !fb_is_single_pair(s->benchmark))
        return FB_OK;
    /* Under OSU's names a lone rank far more often means a launcher of another MPI. */
    bool wants_self = *s->transport.text ? fb_selection_has(&s->transport, "self") : !s->osu_name;
    if (!wants_self || fb_apis[s->api]->stays_on_node)
        return fb_fail(error, FB_USAGE,
                       "%s needs 2 ranks but has 1; start it with mpirun -np 2, using the mpirun "
                       "of the MPI it was built with, or pass --transport self",
                       s->benchmark->name);
    return FB_OK;
}

fb_status fb_settings_check_ranks(const fb_settings *settings, int ranks, fb_error *error)
{
    if (*settings->grouping.name && !settings->grouping.count)
        return FB_OK;
    ranks = fb_ranks_in_group(&settings->grouping, ranks);
    FB_TRY(fb_check_ranks(settings->benchmark, ranks, error));
    FB_TRY(check_self(settings, ranks, error));
    FB_TRY(fb_check_topology(&settings->topology, ranks, error));
    if (settings->traffic.count && settings->traffic.ranks != (size_t)ranks)
        return fb_fail(error, FB_USAGE, "--traffic: the matrix is for %zu ranks, but %s has %d",
                       settings->traffic.ranks, settings->grouping.count ? "a group" : "the job",
                       ranks);
    if (settings->root >= ranks)
        return fb_fail(error, FB_USAGE, "%s: there is no rank %" PRId64 " among %d ranks%s",
                       settings->perf.program ? "-r" : "-k", settings->root, ranks,
                       settings->grouping.count ? " of a group" : "");
    if (settings->skewed_rank >= ranks)
        return fb_fail(error, FB_USAGE, "--skew: there is no rank %" PRId64 " among %d ranks",
                       settings->skewed_rank, ranks);
    if (settings->pairs > ranks / 2)
        return fb_fail(error, FB_USAGE, "-p: %" PRId64 " pairs need twice as many ranks, not %d",
                       settings->pairs, ranks);
    return fb_settings_check_sizes(settings, ranks, error);
}

fb_status fb_settings_check_sizes(const fb_settings *settings, int ranks, fb_error *error)
{
    fb_sizes sizes;
    fb_settings one = *settings;
    for (size_t i = 0; fb_pick_case(&one, i); i++)
        for (fb_element element = 0; element < FB_ELEMENT_KINDS; element++)
            if (settings->elements >> element & 1)
                FB_TRY(fb_plan_sizes(&one, element, ranks, &sizes, NULL, error));
    return FB_OK;
}

void fb_settings_free(fb_settings *settings)
{
    fb_strings_free(&settings->warnings);
    fb_strings_free(&settings->companions);
    fb_strings_free(&settings->allotted);
    fb_strings_free(&settings->labels);
    fb_strings_free(&settings->focus);
    fb_strings_free(&settings->expected_environment);
    fb_shape_free(&settings->shape);
    free(settings->topology.edges);
    free(settings->traffic.bytes);
}
