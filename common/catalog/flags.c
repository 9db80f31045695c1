/* The benchmarks' option table, and the readers that only it needs. */
#include "base/alloc.h"
#include "base/hosts.h"
#include "base/units.h"
#include "catalog/api.h"
#include "catalog/parse_settings.h"
#include "catalog/shared_parameters.h"
#include "catalog/sizes.h"

#include <limits.h>
#include <stddef.h>
#include <string.h>
#include <strings.h>

#define READER(name) \
    static fb_status name(FB_UNUSED const fb_option *option, FB_UNUSED const char *value, \
                          FB_UNUSED void *field, FB_UNUSED fb_error *error)

READER(read_range)
{
    return fb_parse_size_range(value, field, error);
}

READER(read_size_list)
{
    return fb_parse_size_list(value, field, error);
}

READER(read_selection)
{
    return fb_parse_selection(value, field, error);
}

READER(read_shape)
{
    return fb_parse_shape(value, field, error);
}

READER(read_topology)
{
    return fb_parse_topology(value, field, error);
}

READER(read_traffic)
{
    return fb_read_traffic_matrix(value, field, error);
}

READER(read_counts)
{
    return fb_parse_counts(value, option->low, field, error);
}

READER(read_validation)
{
    fb_settings *settings = field;
    if (value && !fb_starts_with(value, "log:"))
        return fb_fail(error, FB_USAGE, "it takes no value, but got '%s'; write each flag apart",
                       value);
    if (value)
        return fb_fail(error, FB_USAGE,
                       "validation logs are not supported: plain -c names the place and the bytes "
                       "of a fault, and --output keeps them");
    settings->full_validation = true;
    return FB_OK;
}

READER(read_tails)
{
    fb_settings *settings = field;
    fb_strings pieces = fb_split(value ? value : "50,90,99", ",");
    bool good = pieces.count && pieces.count <= FB_MAX_TAILS;
    for (size_t i = 0; good && i < pieces.count; i++)
        good = fb_parse_number(pieces.items[i], &settings->tails[i]) && settings->tails[i] > 0 &&
               settings->tails[i] <= 100;
    settings->tail_count = good ? pieces.count : 0;
    fb_strings_free(&pieces);
    return good ? FB_OK
                : fb_fail(error, FB_USAGE,
                          "list 1 to %d percentiles above 0 and up to 100, as in -z50,99.9",
                          FB_MAX_TAILS);
}

READER(read_element)
{
    int index = fb_choice_index(FB_CHOICES(FB_ELEMENTS), value);
    if (index < 0)
        FB_TRY(fb_parse_choice(
            value,
            "mpi_char|mpi_int|mpi_float|mpi_long|mpi_double|half|bfloat16|uint8|uint32|uint64|all",
            &index, error));
    *(unsigned *)field |=
        index < FB_ELEMENT_KINDS ? 1U << index : 1U << FB_CHAR | 1U << FB_INT | 1U << FB_FLOAT;
    return FB_OK;
}

READER(read_grouping)
{
    return fb_parse_grouping(value, field, error);
}

READER(read_mix)
{
    return fb_parse_mix(value, field, error);
}

READER(read_root)
{
    if (!strncasecmp(value, "fixed:", 6))
        return fb_parse_count(value + 6, 0, INT_MAX, field, error);
    if (strcasecmp(value, "rotate") != 0)
        return fb_fail(error, FB_USAGE, "'%s' is not fixed:RANK or rotate", value);
    *(int64_t *)field = FB_ROTATE;
    return FB_OK;
}

READER(read_sides)
{
    int64_t *counts = field;
    char sender[32];
    const char *colon = strchr(value, ':');
    if (colon) {
        snprintf(sender, sizeof sender, "%.*s", (int)(colon - value), value);
        FB_TRY(fb_parse_count(sender, 1, FB_MAX_THREADS, &counts[0], error));
    }
    return fb_parse_count(colon ? colon + 1 : value, 1, FB_MAX_THREADS, &counts[1], error);
}

READER(read_skew)
{
    fb_settings *settings = field;
    const char *colon = strchr(value, ':');
    settings->skewed_rank = FB_UNSET;
    if (colon) {
        FB_AUTO_FREE char *rank = fb_format("%.*s", (int)(colon - value), value);
        FB_TRY(fb_parse_count(rank, 0, INT_MAX, &settings->skewed_rank, error));
    }
    FB_TRY(fb_parse_seconds(colon ? colon + 1 : value, &settings->skew, error));
    if (settings->skew > 1)
        return fb_fail(error, FB_USAGE, "'%s' is over a second; give a unit, as in 100us", value);
    return FB_OK;
}

READER(read_turns)
{
    fb_turn_order *order = field;
    FB_AUTO(fb_strings) parts = fb_split(value, ":");
    int64_t place, sides;
    if (parts.count != 3)
        return fb_fail(error, FB_USAGE,
                       "'%s' is not KEY:PLACE:SIDES; use 'fabricbench run --take-turns'", value);
    FB_TRY(fb_parse_count(parts.items[2], 2, FB_MOST_SIDES, &sides, error));
    FB_TRY(fb_parse_count(parts.items[1], 0, sides - 1, &place, error));
    *order = (fb_turn_order){strtoull(parts.items[0], NULL, 16), (int)place, (int)sides};
    return FB_OK;
}

READER(read_idle_test_calls)
{
    fb_settings *settings = field;
    int64_t count;
    fb_strings_add_once(&settings->warnings,
                        "-t has no effect on a bandwidth test, here as in OSU");
    return fb_parse_count(value, 0, INT_MAX, &count, error);
}

READER(read_memory_limit)
{
    fb_settings *settings = field;
    FB_TRY(fb_parse_size(value, &settings->memory_limit, error));
    if (settings->memory_limit < FB_MIB)
        fb_strings_add_once(&settings->warnings, "-M is raised to its least, 1M, here as in OSU");
    settings->memory_limit = FB_MAX(settings->memory_limit, FB_MIB);
    return FB_OK;
}

READER(read_accelerator)
{
    if (!strcasecmp(value, "rocm") || !strcasecmp(value, "openacc") || !strcasecmp(value, "sycl"))
        return fb_fail(error, FB_USAGE, "%s is not supported; device buffers are cuda or managed",
                       value);
    return fb_read_choice(option, value, field, error);
}

READER(read_compute_target)
{
    if (strcasecmp(value, "cpu") != 0)
        return fb_fail(error, FB_USAGE,
                       "computing on '%s' is not supported; the overlap is measured with the cpu",
                       value);
    return FB_OK;
}

READER(refuse_array_size)
{
    return fb_fail(error, FB_USAGE,
                   "computing on the GPU is not supported, so there is no array to size");
}

READER(refuse_papi)
{
    return fb_fail(error, FB_USAGE,
                   "PAPI counters are not supported; run the benchmark under 'perf stat'");
}

READER(refuse_graph)
{
    return fb_fail(
        error, FB_USAGE,
        "graphs from the benchmark are not supported; use --output and 'fabricbench plot'");
}

#define AT(member) .offset = offsetof(fb_settings, member)
static fb_status read_focus(FB_UNUSED const fb_option *option, const char *value, void *field,
                            fb_error *error)
{
    return fb_expand_hosts(value, field, error);
}

#define TIMED .group = "timing"
#define ALL_LINKS .group = "links"

const fb_option fb_benchmark_options[] = {
    {"transport", 0, "LIST",
     "Measure over these transports, named as in UCX_TLS, and prove it: self, shm, rc, ud, dc, "
     "tcp, cuda_ipc, or several such as self,shm,rc.",
     read_selection, AT(transport), .group = "transport"},
    {"device", 0, "LIST|nearest",
     "Use these network devices, such as mlx5_0:1 or mlx5_0, or the adapter nearest to each rank.",
     fb_read_string, AT(device), .group = "transport", FB_PARAMETER(0)},
    {"api", 0, FB_APIS,
     "Send through MPI (the default), straight on UCP, UCT or libibverbs, through bare shared "
     "memory, or with NCCL. The oshm_ benchmarks always use shmem.",
     fb_read_choice, AT(api)},
    {"message-size", 'm', "MAX|MIN:MAX",
     "Sizes, doubling from MIN. Also MIN:, MIN:MAX:FACTOR, MIN:MAX:+STEP or a list with commas. "
     "1K is 1024 and 1kB is 1000.",
     read_range, AT(sizes), TIMED},
    {"sizes", 0, "LIST", "Exactly these sizes, such as 8,25MB.", read_size_list, AT(sizes),
     .group = "sizes"},
    {"sizes", 0, "LIST", "Exactly these sizes, such as 8,25MB.", read_size_list, AT(sizes),
     .group = "size-list"},
    {"iterations", 'i', "N",
     "Time exactly N iterations per size. By default the count adapts. SIZE:N:M is N up to that "
     "size and M above, and SIZE:N,SIZE:N,... has more steps.",
     read_counts, AT(iterations_by_size), 1, TIMED},
    {"warmup", 'x', "N",
     "Warm up for exactly N iterations, or by size as with -i. By default, until the time is "
     "steady.",
     read_counts, AT(warmup_by_size), 0, TIMED},
    {"precision", 0, "PERCENT", "Stop a size once its interval is this narrow (2).",
     fb_read_percent, AT(precision), TIMED},
    {"budget", 0, "TIME",
     "Stop a size after at most this long. By default it is timed for up to 6ms, and longer if it "
     "is "
     "disturbed.",
     fb_read_seconds, AT(budget), TIMED},
    {"validation", 'c', "[log:DIR]",
     "Validate as many iterations as are timed. A shorter pass is always made. The log: form is "
     "refused.",
     read_validation, TIMED},
    {"validation-warmup", 'u', "N", "Validate N more iterations.", fb_read_count, AT(extra_rounds),
     0, 1000, TIMED},
    {"tail-lat", 'z', "[LIST]",
     "Show these percentiles (50,90,99). P99 is the slow end, for a bandwidth too.", read_tails,
     TIMED},
    {"full", 'f', NULL, "Show the fastest and the slowest rank too.", fb_read_switch, AT(full),
     .group = "collective"},
    {"type", 'T', "TYPE",
     "Elements: mpi_char (the default), mpi_int, mpi_float, mpi_long, mpi_double, or all for the "
     "first three. With --api nccl also half, bfloat16, uint8, uint32 and uint64, and its "
     "reductions are of float by default. Repeat it for several tables.",
     read_element, AT(elements), .group = "type", .parameter = &fb_datatype_parameter},
    {"accelerator", 'd', "cuda|managed", "Keep the buffers on a GPU.", read_accelerator,
     AT(accelerator), .group = "accelerator"},
    {"gpu", 0, "LIST",
     "The GPU of each local rank, such as 0,3. By default, the local rank's number. A benchmark of "
     "a whole node takes CUDA_VISIBLE_DEVICES instead.",
     fb_read_string, AT(gpus), .group = "sizes", .parameter = &fb_gpu_parameter},
    {"allocator", 0, FB_CHOICES(FB_ALLOCATORS), "How device buffers are allocated (malloc).",
     fb_read_choice, AT(allocator), .group = "sizes", .parameter = &fb_memory_parameter},
    {"ddt", 'D', "SHAPE", "Send a derived datatype: cont, vect:STRIDE:BLOCK or indx:FILE.",
     read_shape, AT(shape), .group = "ddt", .parameter = &fb_ddt_parameter},
    {"traffic", 0, "FILE",
     "Send this matrix of bytes, which has a row for each sender and a column for each receiver.",
     read_traffic, AT(traffic), .group = "traffic", .parameter = &fb_traffic_parameter},
    {"blocks", 0, "N",
     "With --api ucp: a message is N separate blocks of the size, up to 100000. Shows the time to "
     "post it apart from the time to complete it.",
     fb_read_count, AT(blocks), 1, 100000, .group = "blocks",
     FB_PARAMETER(FB_OTHER_CASE("blocks", "of lists of blocks"))},
    {"wait", 0, FB_CHOICES(FB_WAIT_MODES),
     "With --api ucp: wait by polling (the default) or by sleeping, and show the processor time.",
     fb_read_choice, AT(wait), .group = "wait",
     FB_PARAMETER(.usual = "poll", FB_OTHER_CASE("wait", "of ranks that sleep"))},
    {"window-size", 'W', "N",
     "Messages in flight (64; 8 for GPU copies and the whole fabric; 1 with --blocks).",
     fb_read_count, AT(window), 1, FB_MOST_IN_FLIGHT, .group = "window",
     .parameter = &fb_window_parameter},
    {"buffer-num", 'b', FB_CHOICES(FB_BUFFER_MODES),
     "One buffer for all messages in flight (the default), or one each.", fb_read_choice,
     AT(buffers), .group = "buffers", .parameter = &fb_buffers_parameter},
    {"buffer", 0, FB_CHOICES(FB_BUFFER_MODES), NULL, fb_read_choice, AT(buffers),
     .group = "buffers"},
    {"buffers", 0, FB_CHOICES(FB_REUSE_MODES),
     "Use the same buffers every time (the default), rotate through more than the caches hold, or "
     "map new ones for every iteration.",
     fb_read_choice, AT(reuse), .group = "reuse", .parameter = &fb_buffers_parameter},
    {"buffers", 0, "hot|cold",
     "Send the same window every time, or rotate through 96M, which is as cold as OSU's (the "
     "default).",
     fb_read_choice, AT(reuse), .group = "symmetric-reuse", .initial = "cold",
     .parameter = &fb_symmetric_buffers_parameter},
    {"cache", 0, "SIZE",
     "With --buffers cold: the cache of each rank, in place of what hwloc finds.", fb_read_size,
     AT(cache_bytes), 1 << 10, .group = "reuse", .parameter = &fb_cache_parameter},
    {"start", 0, FB_CHOICES(FB_START_MODES),
     "Start after a barrier and take the ranks' mean time (the default), or start at one instant "
     "on synchronised clocks and time from the first start to the last end.",
     fb_read_choice, AT(start), .group = "start",
     FB_PARAMETER(.usual = "barrier", FB_OTHER_CASE("start", "started by the clock"))},
    {"skew", 0, "TIME|RANK:TIME", "Make one rank (the last) this late for every call.", read_skew,
     .group = "start", .parameter = &fb_skew_parameter},
    {"num-pairs", 'p', "N", "Pairs that communicate (half the ranks).", fb_read_count, AT(pairs), 1,
     INT_MAX, .group = "pairs", .parameter = &fb_pairs_parameter},
    {"print-rate", 'R', "0|1", "Show messages per second (1).", fb_read_count, AT(print_rate), 0, 1,
     .group = "rate"},
    {"vary-window", 'V', NULL, "Measure with windows of 1, 2, 4, ... 128.", fb_read_switch,
     AT(vary_window), .group = "rate"},
    {"num-threads", 't', "R|S:R", "Threads of the sender and of the receiver (1:2).", read_sides,
     AT(threads), .group = "threads", .initial = "1:2", .parameter = &fb_threads_parameter},
    {"num-processes", 't', "R|S:R", "Processes forked by the sender and by the receiver (2:2).",
     read_sides, AT(processes), .group = "processes", .initial = "2:2",
     .parameter = &fb_processes_parameter},
    {"num-test-calls", 0, "R|S:R", NULL, read_sides, AT(threads), .group = "threads"},
    {"num-test-calls", 0, "R|S:R", NULL, read_sides, AT(processes), .group = "processes"},
    {"num-test-calls", 't', "N", "Calls of MPI_Test during the computation (0).", fb_read_count,
     AT(test_calls), 0, 1000000, .group = "overlap", .initial = "0",
     FB_PARAMETER(.key = "test_calls")},
    {"num-test-calls", 't', "N", NULL, read_idle_test_calls, .group = "window"},
    {"partitions", 'q', "N", "Partitions per message (8).", fb_read_count, AT(partitions), 1,
     1 << 20, .group = "partitions", .initial = "8", FB_PARAMETER(0)},
    {"win-options", 'w', FB_CHOICES(FB_WINDOW_KINDS), "How the window is made.", fb_read_choice,
     AT(window_kind), .group = "one-sided", FB_PARAMETER(.key = "window_kind")},
    {"sync-option", 's', FB_CHOICES(FB_SYNC_MODES), "How operations are completed.", fb_read_choice,
     AT(sync), .group = "one-sided", FB_PARAMETER(.key = "sync")},
    {"mem-limit", 'M', "SIZE", "Leave out sizes whose buffer is larger than this (512M).",
     read_memory_limit, .group = "collective", .initial = "512M"},
    {"in-place", 'l', NULL, "Send from the receive buffer, as with MPI_IN_PLACE.", fb_read_switch,
     AT(in_place), .group = "in-place", FB_PARAMETER(.key = "in_place")},
    {"root-rank", 'k', "fixed:R|rotate", "The root (fixed:0).", read_root, AT(root),
     .group = "root", .initial = "fixed:0", .parameter = &fb_root_parameter},
    {"groups", 0, "RULE",
     "Run it in several groups of ranks at once: one for each node or rail, or by the rank's "
     "mod:N, div:N, and:N or or:N.",
     read_grouping, AT(grouping), .group = "groups", .parameter = &fb_grouping_parameter},
    {"nhbr", 'N', "TOPOLOGY", "Neighbours: cart:DIMENSIONS:RADIUS (cart:1:1) or graph:FILE.",
     read_topology, AT(topology), .group = "neighbors", .initial = "cart:1:1",
     .parameter = &fb_topology_parameter},
    {"session", 'I', NULL, "Start MPI with a session instead of MPI_Init.", fb_read_switch,
     AT(session), FB_PARAMETER(0)},
    {"progress-thread", 0, NULL, "Drive communication from one more thread.", fb_read_switch,
     AT(progress_thread), .group = "progress", FB_PARAMETER(.key = "progress_thread")},
    {"assume-cuda-aware", 0, NULL,
     "Hand device buffers to an MPI that does not claim to support them.", fb_read_switch,
     AT(trust_cuda), .group = "cuda-aware"},
    {"engine", 0, FB_CHOICES(FB_ENGINES), "Copy with a copy engine (the default) or with a kernel.",
     fb_read_choice, AT(engine), .group = "engine", .initial = "copy", FB_PARAMETER(0)},
    {"topology", 0, "FILE",
     "Slurm's topology.conf, or what ibnetdiscover prints. Without it, the switches are inferred "
     "from the latencies.",
     fb_read_string, AT(wiring), ALL_LINKS},
    {"routes", 0, "FILE",
     "What dump_fts prints, or opensm-lfts.dump. Pairs that share a cable then take turns.",
     fb_read_string, AT(routes), ALL_LINKS},
    {"cover", 0, FB_CHOICES(FB_COVERS),
     "Measure every pair of nodes (the default), or enough pairs to cross every cable.",
     fb_read_choice, AT(cover), ALL_LINKS, FB_PARAMETER(.usual = "links")},
    {"rounds", 0, "K", "Measure only K of the rounds, picked at random.", fb_read_count, AT(rounds),
     1, INT_MAX, ALL_LINKS, FB_PARAMETER(0)},
    {"serial", 0, NULL, "Measure one pair at a time.", fb_read_switch, AT(serial), ALL_LINKS,
     FB_PARAMETER(0)},
    {"focus", 0, "LIST", "Measure only the links of these hosts, such as node[03,17].", read_focus,
     AT(focus), ALL_LINKS},
    {"compact", 0, NULL,
     "Write one dense record for each round, and full points only for suspect links.",
     fb_read_switch, AT(compact), ALL_LINKS},
    {"duration", 0, "TIME", "Repeat the rounds for this long, and keep each link's worst.",
     fb_read_seconds, AT(duration), ALL_LINKS, FB_PARAMETER(0)},
    {"duration", 0, "TIME", "Watch every core for this long (2s).", fb_read_seconds, AT(duration),
     .group = "noise", .initial = "2s", FB_PARAMETER(0)},
    {"retests", 0, "N",
     "Measure a suspect link this many more times (3). With 0, nothing is measured again.",
     fb_read_count, AT(retests), 0, 100, ALL_LINKS},
    {"tolerance", 0, "PERCENT",
     "Retest a link only this far under the full rate, or five times as far over the median "
     "latency. By default, whatever lies beyond the scatter.",
     fb_read_percent, AT(tolerance), ALL_LINKS},
    {"seed", 0, "N", "Of the random pairings (1).", fb_read_count, AT(seed), 0, (int64_t)1e15,
     .group = "seed", .initial = "1", FB_PARAMETER(0)},
    {"profile", 0, "DIR", "Replay the calls that took most time in this profile.", fb_read_string,
     AT(profile), .group = "replay"},
    {"calls", 0, "LIST",
     "Or replay these: CALL:SIZE:WINDOW:COUNT[:strided][:between], with commas.", read_mix, AT(mix),
     .group = "replay", .parameter = &fb_calls_parameter},
    {"rest", 0, "TIME", "With --calls: the application's time outside them (0).", fb_read_seconds,
     AT(mix.rest), .group = "replay", FB_PARAMETER(0)},
    {"unseen", 0, "PERCENT", NULL, fb_read_percent, AT(mix.unseen), .group = "replay"},
    {"cuda-target", 'r', "cpu", NULL, read_compute_target, .group = "overlap"},
    {"array-size", 'a', "N", NULL, refuse_array_size, .group = "overlap"},
    {"papi", 'P', "EVENTS", NULL, refuse_papi, TIMED},
    {"graph", 'G', "KINDS", NULL, refuse_graph, TIMED},
    {"format", 0, FB_CHOICES(FB_FORMATS), "What standard output shows.", fb_read_choice,
     AT(format)},
    {"output", 0, "FILE", "Append the records to FILE, as JSON Lines.", fb_read_string, AT(output)},
    {"label", 0, "KEY=VALUE", "Tag the run. Runs with different labels are never pooled.",
     fb_read_pair, AT(labels)},
    {"timeout", 0, "TIME", "Give up after this long without progress (120s; 0 for never).",
     fb_read_seconds, AT(timeout)},
    {"no-probe", 0, NULL, "Skip the proof, and report the transport as unknown.", fb_read_switch,
     AT(no_probe)},
    {"with", 0, "BENCHMARK", "Also run this benchmark in the same launch, with the same flags.",
     fb_read_list, AT(companions)},
    {"expect-ucx", 0, "PREFIX", "Fail unless every rank runs on the UCX installed there.",
     fb_read_string, AT(expected_ucx)},
    {"expect-env", 0, "NAME=VALUE", "Fail unless every rank has this setting.", fb_read_pair,
     AT(expected_environment)},
    /* The operand heap or global, as a row so that it is a parameter. */
    {"symmetric", 0, FB_CHOICES(FB_SYMMETRIC_PLACES), NULL, fb_read_choice, AT(symmetric),
     .group = "symmetric", .parameter = &fb_symmetric_parameter},
    /* The runner's own. */
    {"turns", 0, "KEY:PLACE:SIDES", NULL, read_turns, AT(turns)},
    {"count-records", 0, NULL, NULL, fb_read_switch, AT(count_records)},
    {"allot", 0, "ROWS=SECONDS", NULL, fb_read_pair, AT(allotted)},
    {"help", 'h', NULL, "Show this help.", fb_read_switch, AT(help)},
    {"version", 'v', NULL, "Show the version.", fb_read_switch, AT(version)},
    {0},
};

fb_option *fb_options_of(const fb_benchmark *benchmark)
{
    fb_option *all = NULL;
    size_t count = 0;
    for (const fb_option *own = benchmark->own_options; own && own->name; own++)
        FB_PUSH(all, count, *own);
    for (const fb_option *shared = fb_benchmark_options; shared->name; shared++)
        FB_PUSH(all, count, *shared);
    for (int api = 0; fb_apis[api]; api++)
        for (const fb_option *own = fb_apis[api]->own_options; own && own->name; own++)
            FB_PUSH(all, count, fb_placed_api_option(own, api));
    FB_PUSH(all, count, (fb_option){0});
    return all;
}
