/* NCCL, and the two patterns of nccl-tests that only it runs. */
#include "backends/nccl/options.h"
#include "catalog/api.h"
#include "catalog/families.h"

#include <string.h>

#define EVENT_COST 5e-6 /* an allowance for the two events round a batch */

static const fb_option options[] = {
    {"enqueue", 0, FB_CHOICES(FB_ENQUEUE_MODES),
     "With --api nccl: queue the calls back to back and time them on the stream (the default), do "
     "so in a CUDA graph, or wait for each and time it on the host.",
     fb_read_choice, FB_API_OWN(FB_ENQUEUE_OPTION), .group = "nccl",
     FB_PARAMETER(.usual = "stream", FB_OTHER_CASE("enqueue", "not queued back to back"))},
    {"op", 0, FB_CHOICES(FB_OPERATORS), "With --api nccl: the operator of a reduction (sum).",
     fb_read_choice, FB_API_OWN(FB_OPERATOR_OPTION), .group = "nccl", FB_PARAMETER(.usual = "sum")},
    {"aggregate", 0, "N", "With --api nccl: make N calls of a collective in each group (1).",
     fb_read_count, FB_API_OWN(FB_AGGREGATE_OPTION), 1, 1024, .group = "nccl",
     FB_PARAMETER(.usual = "1", FB_OTHER_CASE("aggregate", "of several calls in a group"))},
    {0},
};

static fb_status check_calls(fb_settings *s, fb_error *error)
{
    const fb_benchmark *benchmark = s->benchmark;
    if (s->reduction != FB_ADD && !benchmark->reduces)
        return fb_fail(error, FB_USAGE, "--op is for reductions, and %s is none", benchmark->name);
    if (fb_aggregated_calls(s) > 1 && !benchmark->columns.ranks)
        return fb_fail(error, FB_USAGE, "--aggregate is for collectives; a bandwidth has -W");
    if (fb_aggregated_calls(s) > 1 && !strcmp(benchmark->name, "hypercube"))
        return fb_fail(error, FB_USAGE,
                       "the steps of hypercube wait for each other, so they cannot be aggregated");
    if (s->root == FB_ROTATE)
        return fb_fail(error, FB_USAGE,
                       "NCCL's calls are queued ahead for one root; use -k fixed:RANK");
    if (s->in_place && benchmark == &fb_alltoall)
        return fb_fail(error, FB_USAGE, "NCCL has no alltoall in place; leave out -l");
    if ((s->start == FB_BY_CLOCK || s->skew > 0) && fb_enqueue_mode(s) != FB_WAITING)
        return fb_fail(error, FB_USAGE,
                       "--start clock and --skew time single calls; add --enqueue wait");
    return FB_OK;
}

static fb_status check(fb_settings *s, fb_error *error)
{
    s->reduction = (fb_operator)fb_api_option(s, FB_OPERATOR_OPTION)->choice;
    if (!fb_on_device(s->memory[0]) || !fb_on_device(s->memory[1]))
        return fb_fail(error, FB_USAGE, "NCCL moves device memory; for host buffers use --api mpi");
    if (fb_selection_has_libfabric(&s->transport))
        return fb_fail(error, FB_USAGE,
                       "name a plug-in of NCCL's as nccl:NAME, such as nccl:libfabric");
    if (fb_aggregated_calls(s) == 1)
        s->api_own[s->api][FB_AGGREGATE_OPTION].count = FB_UNSET;
    if (s->default_element && s->benchmark->reduces)
        s->elements = 1U << FB_FLOAT;
    /* As in MPI, the root has one buffer. */
    s->in_place |= s->benchmark == &fb_bcast;
    s->clock_cost = fb_enqueue_mode(s) == FB_WAITING ? 0 : EVENT_COST;
    s->osu_omits_datatype = s->default_element;
    return check_calls(s, error);
}

const fb_api fb_nccl_api = {
    .name = "nccl",
    .benchmarks = "latency,bw,bibw,mbw_mr,multi_lat,links,bcast,reduce,allreduce,"
                  "reduce_scatter,reduce_scatter_block,gather,scatter,allgather,alltoall",
    .on_gpu = true,
    .own_options = options,
    .check = check};

static fb_status check_power_of_two(FB_UNUSED uint64_t size, int ranks, fb_error *error)
{
    if (ranks & (ranks - 1))
        return fb_fail(error, FB_USAGE, "hypercube cannot run on %d ranks; use a power of two",
                       ranks);
    return FB_OK;
}

#define NCCL_ONLY(groups) \
    FB_COLLECTIVE, .family = "nccl", .api = "nccl", \
                   .options = FB_COLLECTIVE_OPTIONS ",start,nccl,groups" groups
FB_BENCHMARK(sendrecv, "Ring Shift Latency", NCCL_ONLY(""));
FB_BENCHMARK(hypercube, "Hypercube Allgather Latency", NCCL_ONLY(",in-place"),
             .sizes.blocks = FB_BLOCK_PER_RANK, .sizes.check = check_power_of_two);
