/* OSU's OpenSHMEM programs, and their back end. */
#include "backends/shmem/operations.h"
#include "catalog/api.h"
#include "catalog/cases.h"
#include "catalog/families.h"
#include "catalog/osu_header.h"

static fb_status check(fb_settings *s, fb_error *error)
{
    if (s->session)
        return fb_fail(error, FB_USAGE, "OpenSHMEM has no sessions; leave out -I");
    if (fb_uses_cuda(s))
        return fb_fail(error, FB_USAGE,
                       "OpenSHMEM's symmetric memory is the host's; choose another --transport");
    s->osu_omits_datatype = true;
    return FB_OK;
}

/* It runs none but those that name it. */
const fb_api fb_shmem_api = {
    .name = "shmem", .benchmarks = "", .takes_moving_buffers = true, .check = check};

static void header(fb_text *out, const fb_settings *s, FB_UNUSED int ranks)
{
    fb_osu_title(out, s);
    if (s->benchmark->columns.overlap)
        fb_text_add(out, "# Overall = Coll. Init + Compute + MPI_Test + MPI_Wait\n\n");
}

/* OSU writes 200M before it times one window, whatever the caches hold. A ring of twice this fits
 * in the same symmetric memory. */
static fb_status size_ring(fb_settings *s, FB_UNUSED fb_error *error)
{
    s->cache_bytes = s->reuse == FB_COLD ? 48 * FB_MIB : 0;
    return FB_OK;
}

#define OPTIONS "transport,timing,size-list"
#define SHMEM \
    .family = "openshmem", .api = "shmem", .osu_folder = "../openshmem", .osu_header = header
#define LATENCY \
    FB_POINT_TO_POINT, FB_LATENCY, SHMEM, .sizes.max = FB_MIB, .sizes.never_empty = true, \
                                          .options = OPTIONS ",symmetric", \
                                          .places = FB_SYMMETRIC_PLACE, .columns.one_sided = true
#define BANDWIDTH LATENCY, FB_METRICS(&fb_bandwidth_metric)
#define OVERLAP LATENCY, .columns.overlap = true, .columns.osu_layout = FB_PUT_OVERLAP_ROWS
#define RATE \
    LATENCY, FB_METRICS(&fb_message_rate_metric), \
        .ranks = &fb_pairs, .sizes.max = 4 * FB_MIB, .window = 500, \
        .tenth_of_window_from = 8 * FB_KIB, \
        .options = OPTIONS ",symmetric,window,pairs,symmetric-reuse", .resolve = size_ring

FB_BENCHMARK(oshm_put, "OpenSHMEM Put", LATENCY);
FB_BENCHMARK(oshm_put_nb, "OpenSHMEM Put_nbi", LATENCY);
FB_BENCHMARK(oshm_get, "OpenSHMEM Get", LATENCY);
FB_BENCHMARK(oshm_get_nb, "OpenSHMEM Get", LATENCY);
FB_BENCHMARK(oshm_put_bw, "OpenSHMEM Put Bandwidth", BANDWIDTH, .window = 1000,
             .tenth_of_window_from = 8 * FB_KIB + 1, .options = OPTIONS ",symmetric,window");
FB_BENCHMARK(oshm_put_nb_bw, "OpenSHMEM Put Non-Blocking Bandwidth", BANDWIDTH);
FB_BENCHMARK(oshm_get_bw, "OpenSHMEM Get Bandwidth", BANDWIDTH);
FB_BENCHMARK(oshm_get_nb_bw, "OpenSHMEM Get Non-Blocking Bandwidth", BANDWIDTH);
FB_BENCHMARK(oshm_put_mr, "OpenSHMEM Put Message Rate", RATE);
FB_BENCHMARK(oshm_put_mr_nb, "OpenSHMEM Put_nb Message Rate", RATE);
FB_BENCHMARK(oshm_get_mr_nb, "OpenSHMEM Get_nb Message Rate", RATE);
FB_BENCHMARK(oshm_put_overlap, "OpenSHMEM Put_nbi", OVERLAP);
FB_BENCHMARK(oshm_get_overlap, "OpenSHMEM Get_nbi", OVERLAP);

static double time_of_one(fb_work work, double seconds)
{
    return seconds * work.streams / work.messages * 1e6;
}

#define NAME(type, operation) "|shmem_" #type "_" #operation
#define ALL_OPERATIONS (&(FB_ATOMICS(NAME))[1])
static const fb_option atomic_options[] = {
    {"operation", 0, ALL_OPERATIONS, "Only these, with commas.", fb_read_cases,
     FB_OWN(FB_OPERATION_OPTION), .initial = ALL_OPERATIONS},
    {0},
};

FB_BENCHMARK(oshm_atomics, "OpenSHMEM Atomic Operation Rate", RATE,
             FB_METRICS(&fb_message_rate_metric,
                        &(const fb_metric){"latency", "us", .figure = time_of_one}),
             .sizes.kind = FB_WITHOUT_SIZE, .options = "transport,timing,symmetric,window,pairs",
             .own_options = atomic_options, .columns.osu_layout = FB_OPERATION_ROWS);

static fb_status use_words(fb_settings *s, FB_UNUSED fb_error *error)
{
    s->elements = 1U << (s->benchmark->reduces ? FB_FLOAT : FB_INT);
    return FB_OK;
}

#define COLLECTIVE \
    FB_COLLECTIVE, SHMEM, .ranks = &fb_two_or_more, .sizes.min = 4, .sizes.never_empty = true, \
                          .options = OPTIONS ",collective,start", .places = FB_NO_PLACES, \
                          .resolve = use_words

FB_BENCHMARK(oshm_barrier, "OpenSHMEM Barrier Latency", COLLECTIVE, .sizes.kind = FB_WITHOUT_SIZE,
             .options = "transport,timing,collective,start");
FB_BENCHMARK(oshm_broadcast, "OpenSHMEM Broadcast Latency", COLLECTIVE);
FB_BENCHMARK(oshm_collect, "OpenSHMEM Collect Latency", COLLECTIVE,
             .sizes.blocks = FB_BLOCK_PER_RANK);
FB_BENCHMARK(oshm_fcollect, "OpenSHMEM FCollect Latency", COLLECTIVE,
             .sizes.blocks = FB_BLOCK_PER_RANK);
FB_BENCHMARK(oshm_reduce, "OpenSHMEM Reduce Latency", COLLECTIVE, .reduces = true);
