/* What applications meet, where a hot ping-pong shows the best case. */
#include "application/options.h"
#include "catalog/cases.h"
#include "catalog/families.h"

#include <math.h>

#define PAIR FB_POINT_TO_POINT, FB_LATENCY, .family = "application"
#define PAIR_OPTIONS FB_USUAL_OPTIONS ",type,ddt,reuse"

FB_BENCHMARK(unexpected, "Receive of a Message that Has Already Arrived", PAIR,
             .options = PAIR_OPTIONS);

static const fb_option queue_options[] = {
    {"queue", 0, FB_CHOICES(FB_QUEUES),
     "Fill the queue of posted receives, or that of unexpected messages (each in turn).",
     fb_read_cases, FB_OWN(FB_QUEUE_OPTION), .initial = FB_CHOICES(FB_QUEUES)},
    /* Every entry has its own tag, and MPI promises only 32767 of them. */
    {"depth", 0, "LIST", "Entries that never match (0,16,64,256,1024,4096).", fb_read_cases,
     FB_OWN(FB_DEPTH_OPTION), 0, 32000, .initial = "0,16,64,256,1024,4096"},
    {"any-source", 0, NULL, "Receive with MPI_ANY_SOURCE, which defeats matching by a hash.",
     fb_read_switch, FB_OWN(FB_ANY_SOURCE_OPTION),
     FB_PARAMETER(FB_OTHER_CASE("any-source", "received from any source"))},
    {0},
};

FB_BENCHMARK(match_queue, "Latency against the Depth of the Matching Queues", PAIR, .sizes.min = 8,
             .sizes.max = 8, .options = FB_USUAL_OPTIONS ",type", .own_options = queue_options,
             .columns.osu_layout = FB_NO_OSU_TABLE);

static const fb_option overlap_options[] = {
    {"side", 0, FB_CHOICES(FB_COMPUTING_SIDES), "The side that computes (each in turn).",
     fb_read_cases, FB_OWN(FB_SIDE_OPTION), .initial = FB_CHOICES(FB_COMPUTING_SIDES)},
    {0},
};

FB_BENCHMARK(overlap, "Overlap of a Large Message with Computation", PAIR, .sizes.min = 64 * FB_KIB,
             .options = PAIR_OPTIONS ",overlap", .own_options = overlap_options,
             .columns = {.overlap = true, .osu_layout = FB_NO_OSU_TABLE});

size_t fb_halo_edge(int dimensions, uint64_t face_bytes)
{
    uint64_t cells = face_bytes / sizeof(double);
    return dimensions == 2 ? cells : (size_t)sqrt((double)cells);
}

static uint64_t fit_face(const fb_settings *s, uint64_t size, double *memory)
{
    int dimensions = (int)s->own[FB_DIMENSIONS_OPTION].cases.value;
    size_t edge = fb_halo_edge(dimensions, size);
    *memory = s->own[FB_FACES_OPTION].cases.value == FB_CONTIGUOUS_FACES
                  ? 4.0 * dimensions * (double)size
                  : pow((double)edge + 2, dimensions) * sizeof(double);
    return (dimensions == 2 ? edge : edge * edge) * sizeof(double);
}

static fb_status use_doubles(fb_settings *s, FB_UNUSED fb_error *error)
{
    s->elements = 1U << FB_DOUBLE;
    return FB_OK;
}

/* A record without it is of strided faces. */
static void record_faces(json_t *params, const fb_setup *setup)
{
    if (setup->settings->own[FB_FACES_OPTION].cases.value == FB_CONTIGUOUS_FACES)
        fb_json_put(params, "faces", "contiguous");
}

static const fb_option halo_options[] = {
    {"dimensions", 0, "LIST", "Of the grid: 2, 3 or both (2,3).", fb_read_cases,
     FB_OWN(FB_DIMENSIONS_OPTION), 2, FB_MOST_HALO_DIMENSIONS, .initial = "2,3"},
    {"faces", 0, FB_CHOICES(FB_FACE_KINDS),
     "Send them from the grid as derived datatypes, or from buffers of their own (each in turn).",
     fb_read_cases, FB_OWN(FB_FACES_OPTION), .initial = FB_CHOICES(FB_FACE_KINDS),
     FB_PARAMETER(.usual = "strided", FB_OTHER_CASE("faces", "with contiguous faces"),
                  .record = record_faces)},
    {0},
};

FB_BENCHMARK(
    halo, "Halo Exchange", FB_COLLECTIVE, .family = "application", .ranks = &fb_two_or_more,
    .sizes = {.min = 128, .max = 32 * FB_KIB, .factor = 4, .never_empty = true, .fit = fit_face},
    .options = "transport,timing,size-list,collective,start", .own_options = halo_options,
    .places = FB_NO_PLACES, .resolve = use_doubles, .columns.osu_layout = FB_NO_OSU_TABLE);

static fb_status refuse_tails(fb_settings *s, fb_error *error)
{
    return s->tail_count
               ? fb_fail(error, FB_USAGE, "a fitted figure has no percentiles; leave out -z")
               : FB_OK;
}

FB_BENCHMARK(
    loggp, "LogGP Parameters for Each Protocol Range", PAIR, .sizes.never_empty = true,
    .options = FB_USUAL_OPTIONS, .own_launch = true, .resolve = refuse_tails,
    .columns = {.mixed = true, .wide = true, .fitted = true, .osu_layout = FB_NO_OSU_TABLE},
    FB_METRICS(&fb_latency_metric, FB_METRIC("send_overhead", "us", "o_send"),
               FB_METRIC("receive_overhead", "us", "o_recv"), FB_METRIC("gap", "us", "g"),
               FB_METRIC("gap_per_byte", "ns/B", "G"), FB_METRIC("fit_error", "%", "error")));
