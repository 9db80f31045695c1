/* The LogGP parameters of a pair of ranks, from other benchmarks' figures; see
 * docs/applications.md. */
#include "application/options.h"
#include "base/alloc.h"
#include "catalog/sizes.h"
#include "harness/measure/part.h"
#include "harness/measure/protocol_switches.h"
#include "harness/output/describe.h"
#include "harness/output/run_writer.h"
#include "stats/line_fit.h"
#include "stats/machine_state.h"
#include "stats/summary.h"

#include <math.h>
#include <string.h>

/* Where a cache runs out within one protocol, one line does not fit, and the range is split. */
#define LINE_TOLERANCE 0.07
#define POOR_FIT 0.15
#define WAIT_FOR_STATE 5.0 /* seconds */
/* The machine changes over seconds, so every size is measured in each of several passes. */
enum { PASSES = 7, FEWEST_IN_STATE = 2, STREAM_WINDOW = 64 };
/* From this size on, caches bend the curve within an octave, so a size is added in each step. */
#define BENDS_FROM 32768
enum { MOST_ASKED_SIZES = 48, MOST_SWITCHES = 16 };
_Static_assert(2 * (2 * MOST_ASKED_SIZES + 2 * MOST_SWITCHES) <= FB_MAX_SIZES,
               "every fitted size brings one that is held out");

extern const fb_benchmark_ops fb_latency_ops, fb_bw_ops, fb_overlap_ops;

typedef struct model {
    fb_run_writer *writer;
    fb_part part;
    fb_sizes sizes; /* by rising size: those to fit, and between them those to test on */
    bool held_out[FB_MAX_SIZES];
    bool new_protocol[FB_MAX_SIZES];
    fb_point latencies[FB_MAX_SIZES];
    /* The machine's usual state, and the number of figures that were taken in another. */
    double floor;
    size_t figures, set_aside;
    /* The ranges: their first sizes, and their figures. */
    fb_sizes firsts;
    int64_t lasts[FB_MAX_SIZES];
    fb_point rows[FB_MAX_SIZES][FB_LOGGP_METRICS];
} model;

static void add_size(model *m, int64_t size, bool new_protocol)
{
    int64_t before = m->sizes.count ? m->sizes.values[m->sizes.count - 1] : 0;
    if (size == before)
        return;
    if (before && size - before > 1) {
        m->held_out[m->sizes.count] = true;
        m->sizes.values[m->sizes.count++] = (before + size) / 2;
    }
    m->new_protocol[m->sizes.count] = new_protocol;
    m->sizes.values[m->sizes.count++] = size;
}

static int ascending(const void *a, const void *b)
{
    return FB_ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

static void halve_large_steps(fb_sizes *sizes)
{
    for (size_t i = 1, count = sizes->count; i < count; i++)
        if (sizes->values[i - 1] >= BENDS_FROM && sizes->values[i] >= 2 * sizes->values[i - 1])
            sizes->values[sizes->count++] = (sizes->values[i - 1] + sizes->values[i]) / 2;
    fb_sort(sizes->values, sizes->count, sizeof *sizes->values, ascending);
}

/* Those that were asked for, and the sizes on both sides of every change of protocol. */
static fb_status choose_sizes(model *m, fb_error *error)
{
    const fb_part *part = &m->part;
    fb_bench_instance instance = {
        .ops = &fb_latency_ops, .backend = part->launch->backend, .variant = part->variant};
    fb_sizes asked;
    FB_TRY(fb_plan_sizes(part->settings, FB_CHAR, part->job->ranks, &asked, NULL, error));
    fb_sort(asked.values, asked.count, sizeof *asked.values, ascending);
    if (asked.count > MOST_ASKED_SIZES || asked.values[asked.count - 1] - asked.values[0] < 2)
        return fb_fail(error, FB_USAGE, "a fit needs a range of 2 to %d sizes, as in -m 1:1M",
                       MOST_ASKED_SIZES);
    halve_large_steps(&asked);
    fb_status status =
        fb_instance_open(&instance, part->job, part->launch->gpu, part->settings, &asked, error);
    fb_point low = {0};
    for (size_t i = 0, switches = 0; !status && i < asked.count; i++) {
        fb_point high = fb_point_empty(asked.values[i], &fb_latency_metric);
        status = fb_prove(&instance, &high, error);
        fb_writer_note_route(m->writer, &high);
        while (!status && i && !fb_is_sent_alike(&low, &high) && switches++ < MOST_SWITCHES) {
            low = fb_next_switch(&instance, low, high);
            add_size(m, low.size - 1, false);
            add_size(m, low.size, true);
        }
        add_size(m, high.size, !i);
        low = high;
    }
    if (!status && !*low.method)
        fb_strings_add(&m->writer->warnings,
                       "the protocols are not known without UCX, so the ranges come from the "
                       "figures alone; name a --transport");
    fb_instance_close(&instance);
    return status;
}

typedef double figure_reader(const fb_point *point);

/* Gives each of `points` the median of its passes in the machine's usual state, and their range as
 * its interval. Sizes from different states would lie on no line. A point with too few such passes
 * is marked unsteady. */
static fb_status measure(model *m, const fb_benchmark *benchmark, const fb_benchmark_ops *ops,
                         const fb_sizes *sizes, figure_reader *figure_of, fb_point *points,
                         size_t stride, fb_error *error)
{
    fb_part part = m->part;
    fb_status status = FB_OK;
    for (int pass = 0; pass < PASSES && !status; pass++)
        status = fb_measure_part(&part, benchmark, ops, sizes, error);
    double floors[PASSES * FB_MAX_SIZES];
    for (size_t i = 0; i < part.count; i++)
        floors[i % sizes->count * PASSES + i / sizes->count] = part.points[i].floor;
    if (!status && !m->figures)
        m->floor = fb_usual_floor(floors, part.count);
    for (size_t i = 0; !status && i < sizes->count; i++) {
        fb_point *point = &points[i * stride];
        double figures[PASSES];
        *point = part.points[i];
        for (size_t pass = 0; pass < PASSES; pass++) {
            figures[pass] = figure_of(&part.points[pass * sizes->count + i]);
            point->iterations += pass ? part.points[pass * sizes->count + i].iterations : 0;
        }
        size_t kept = fb_keep_in_state(figures, &floors[i * PASSES], PASSES, m->floor);
        point->unsteady = kept < FEWEST_IN_STATE;
        kept = kept ? kept : PASSES;
        m->figures += PASSES;
        m->set_aside += PASSES - kept;
        point->mean = fb_median(figures, kept);
        point->low = figures[0];
        point->high = figures[kept - 1];
    }
    free(part.points);
    return status;
}

/* A row has the route of a point, and one figure. */
static fb_point figure_like(const fb_point *like, int metric, double figure)
{
    fb_point point = fb_point_empty(like->size, fb_loggp.metrics[metric]);
    point.mean = figure;
    point.iterations = like->iterations;
    point.validated = like->validated;
    point.unsteady = like->unsteady;
    point.protocol = like->protocol;
    point.fragments = like->fragments;
    point.staged = like->staged;
    point.gpudirect = like->gpudirect;
    point.loopback = like->loopback;
    FB_SET_TEXT(point.transport, like->transport);
    FB_SET_TEXT(point.devices, like->devices);
    FB_SET_TEXT(point.method, like->method);
    return point;
}

/* The costs are quickly measured, so they can wait for the state that the latencies had. */
static fb_status measure_cost(model *m, const fb_benchmark *benchmark, const fb_benchmark_ops *ops,
                              figure_reader *figure_of, int metric, fb_error *error)
{
    double give_up = fb_now() + WAIT_FOR_STATE;
    for (int again = true; again;) {
        FB_TRY(measure(m, benchmark, ops, &m->firsts, figure_of, &m->rows[0][metric],
                       FB_LOGGP_METRICS, error));
        again = false;
        for (size_t i = 0; i < m->firsts.count; i++)
            again |= m->rows[i][metric].unsteady && fb_now() < give_up;
        PMPI_Bcast(&again, 1, MPI_INT, 0, m->part.job->control);
    }
    for (size_t i = 0; i < m->firsts.count; i++) {
        fb_point *row = m->rows[i];
        row[metric] = figure_like(&row[metric], metric, row[metric].mean);
        row[FB_LOGGP_LATENCY].unsteady |= row[metric].unsteady;
    }
    return FB_OK;
}

static double median_of(const fb_point *point)
{
    return point->median;
}

static double gap_of(const fb_point *stream)
{
    return (double)stream->size / stream->median;
}

/* The time in the two calls, less the readings of the clock that timed them. */
static double overhead_of(const fb_point *point)
{
    return point->overlap.start + point->overlap.wait - 2e6 * fb_reading_cost();
}

/* Its error is the largest at any of its sizes, those that it was not fitted on too. */
static void add_range(model *m, size_t first, size_t last, int64_t last_size, fb_line line)
{
    const fb_point *from = &m->latencies[first];
    fb_point *row = m->rows[m->firsts.count];
    double error = 0;
    row[FB_LOGGP_LATENCY] = figure_like(from, FB_LOGGP_LATENCY, line.start);
    for (const fb_point *p = from; p <= &m->latencies[last] && p->size <= last_size; p++) {
        error = fmax(
            error, fabs((line.start + line.slope * (double)(p->size - from->size)) / p->mean - 1));
        row[FB_LOGGP_LATENCY].unsteady |= p->unsteady;
    }
    row[FB_GAP_PER_BYTE] = figure_like(from, FB_GAP_PER_BYTE, line.slope * 1e3);
    row[FB_FIT_ERROR] = figure_like(from, FB_FIT_ERROR, 100 * error);
    snprintf(row->remark, sizeof row->remark, "%sup to %lld%s%.60s",
             error > POOR_FIT ? "poor-fit " : "", (long long)last_size, *from->method ? ": " : "",
             fb_point_sent_as(from, false).text);
    m->lasts[m->firsts.count] = last_size;
    m->firsts.values[m->firsts.count++] = from->size;
}

static void fit_protocol(model *m, size_t first, size_t end)
{
    double sizes[FB_MAX_SIZES], times[FB_MAX_SIZES];
    size_t places[FB_MAX_SIZES], count = 0;
    fb_line lines[FB_MAX_SIZES];
    for (size_t i = first; i < end; i++) {
        if (m->held_out[i])
            continue;
        sizes[count] = (double)m->latencies[i].size;
        times[count] = m->latencies[i].mean;
        places[count++] = i;
    }
    size_t line_count = fb_fit_lines(sizes, times, count, LINE_TOLERANCE, lines);
    for (size_t i = 0; i < line_count; i++)
        add_range(m, places[lines[i].first], places[lines[i].last],
                  (int64_t)sizes[lines[i].last] - (i + 1 < line_count), lines[i]);
}

static fb_status measure_costs(model *m, fb_error *error)
{
    const fb_settings *asked = m->part.settings;
    fb_settings one_side = *asked;
    fb_status status = FB_OK;
    m->part.settings = &one_side;
    for (int side = FB_SENDER; side <= FB_RECEIVER && !status; side++) {
        one_side.own[FB_SIDE_OPTION].cases.value = side;
        status = measure_cost(m, &fb_overlap, &fb_overlap_ops, overhead_of, FB_SEND_OVERHEAD + side,
                              error);
    }
    m->part.settings = asked;
    m->part.variant.window = STREAM_WINDOW;
    return status ? status : measure_cost(m, &fb_bw, &fb_bw_ops, gap_of, FB_GAP, error);
}

static fb_status write_model(const model *m, fb_error *error)
{
    json_t *record = fb_record_new("fit", fb_json_get(m->writer->run, "run")),
           *points = json_array();
    json_object_set_new(record, "latencies", points);
    if (m->set_aside)
        fb_strings_add(&m->writer->end_warnings,
                       "%zu of %zu measurements are left out, since the machine was in another "
                       "state than its usual one, with a floor of %.0fns",
                       m->set_aside, m->figures, 1e3 * m->floor);
    for (size_t i = 0, range = 0; i < m->sizes.count; i++) {
        const fb_point *p = &m->latencies[i];
        range += p->size > m->lasts[range];
        const fb_point *row = m->rows[range];
        double predicted =
            row->mean + row[FB_GAP_PER_BYTE].mean * 1e-3 * (double)(p->size - row->size);
        json_array_append_new(points,
                              json_pack("{sI,sf,s[ff],sf,sb}", "size", (json_int_t)p->size,
                                        "measured", p->mean, "passes", p->low, p->high, "predicted",
                                        predicted, "held_out", m->held_out[i]));
    }
    FB_TRY(fb_writer_write_record(m->writer, record, error));
    for (size_t i = 0; i < m->firsts.count; i++)
        FB_TRY(fb_writer_write_wide_row(m->writer, m->rows[i], FB_LOGGP_METRICS, error));
    return FB_OK;
}

static fb_status fit(model *m, fb_error *error)
{
    fb_launch *launch = m->part.launch;
    FB_TRY(fb_check_memory(launch->backend, &launch->job, m->part.settings, false, error));
    FB_TRY(fb_identify_ucx(launch, m->part.settings, m->writer->run, true, error));
    FB_TRY(fb_check_memory(launch->backend, &launch->job, m->part.settings, true, error));
    FB_TRY(choose_sizes(m, error));
    FB_TRY(fb_writer_begin(m->writer, error));
    FB_TRY(measure(m, &fb_latency, &fb_latency_ops, &m->sizes, median_of, m->latencies, 1, error));
    for (size_t first = 0, end; first < m->sizes.count; first = end) {
        for (end = first + 1; end < m->sizes.count && !m->new_protocol[end];)
            end++;
        fit_protocol(m, first, end);
    }
    /* The ranks must go on with the same ranges, even if their processors round differently. */
    PMPI_Bcast(&m->firsts, sizeof m->firsts, MPI_BYTE, 0, launch->job.control);
    FB_TRY(measure_costs(m, error));
    return fb_job_agree(&launch->job, launch->job.rank == 0 ? write_model(m, error) : FB_OK, error);
}

static fb_status sweep(fb_launch *launch, const fb_settings *settings, fb_variant variant,
                       fb_error *error)
{
    fb_run_writer writer;
    FB_AUTO_FREE model *m = fb_alloc(1, sizeof *m);
    fb_writer_open(&writer, launch, settings, variant);
    m->writer = &writer;
    m->part =
        (fb_part){.job = &launch->job, .launch = launch, .settings = settings, .variant = variant};
    return fb_writer_close(&writer, fit(m, error), error);
}

const fb_benchmark_ops fb_loggp_ops = {.sweep = sweep};
