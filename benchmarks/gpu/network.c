/* Every GPU sends through its nearest adapter at once: the first half of the ranks to the second,
 * and then back. A row is one pair's share, with the route that was proven for that pair. */
#include "catalog/sizes.h"
#include "fabric/ends.h"
#include "harness/measure/measure.h"
#include "harness/memory/gpu.h"
#include "records/line_rate.h"

#include <math.h>
#include <string.h>

extern const fb_benchmark_ops fb_bw_ops, fb_mbw_mr_ops;

typedef struct end {
    char host[FB_HOST_LENGTH], name[FB_HOST_LENGTH];
} end;

/* What a sender tells rank 0. The point has no pointers that are valid there. */
typedef struct row {
    fb_point point;
    end src, dst;
    bool rendezvous;
} row;

typedef struct rails {
    fb_run_writer writer;
    fb_variant variant;
    fb_sizes sizes;
    int pairs;
    end own, peer;
    fb_point *routes[2]; /* of this rank's pair at each size, forth and back */
} rails;

static void name_ends(rails *r)
{
    const fb_job *job = &r->writer.launch->job;
    int peer = (job->rank + r->pairs) % job->ranks;
    FB_SET_TEXT(r->own.host, job->host);
    snprintf(r->own.name, sizeof r->own.name, "%.60s/gpu%d", job->host,
             r->writer.gpus.own_number % 1000);
    PMPI_Sendrecv(&r->own, sizeof r->own, MPI_BYTE, peer, 0, &r->peer, sizeof r->peer, MPI_BYTE,
                  peer, 0, job->control, MPI_STATUS_IGNORE);
}

/* The senders come first in it. */
static void split(const rails *r, int colour, bool back, fb_job *part)
{
    const fb_job *job = &r->writer.launch->job;
    fb_job_split(job, colour, (job->rank + back * r->pairs) % job->ranks, part);
}

/* Of a pair alone, since one without GPUDirect would otherwise mark them all. */
static fb_status prove_pair(rails *r, bool back, fb_error *error)
{
    const fb_launch *launch = r->writer.launch;
    fb_bench_instance instance = {
        .ops = &fb_bw_ops, .backend = launch->backend, .variant = r->variant};
    fb_job pair;
    split(r, launch->job.rank % r->pairs, back, &pair);
    fb_status status =
        fb_instance_open(&instance, &pair, launch->gpu, r->writer.settings, &r->sizes, error);
    for (size_t i = 0; !status && i < r->sizes.count; i++) {
        r->routes[back][i] = fb_point_empty(r->sizes.values[i], &fb_bandwidth_metric);
        status = fb_prove(&instance, &r->routes[back][i], error);
    }
    fb_instance_close(&instance);
    fb_job_close_part(&pair);
    return fb_job_agree(&launch->job, status, error);
}

/* On rank 0, the senders' rows. The caller frees them. */
static row *gather_rows(const rails *r, const fb_point *point, bool back, size_t *count)
{
    const fb_job *job = &r->writer.launch->job;
    row own = {*point, r->own, r->peer, point->protocol && !strcmp(point->protocol, "rendezvous")};
    *count = (job->rank < r->pairs) != back;
    row *rows = fb_gather_items(job->control, &own, count, sizeof own);
    *count = job->rank == 0 ? *count : 0;
    for (size_t i = 0; i < *count; i++) {
        fb_point *each = &rows[i].point;
        each->metric = &fb_bandwidth_metric;
        each->protocol = !each->protocol ? NULL : rows[i].rendezvous ? "rendezvous" : "eager";
        each->unproven = each->unproven ? "the proof could not see UCX, or was turned off" : NULL;
        FB_SET_TEXT(each->src, rows[i].src.name);
        FB_SET_TEXT(each->dst, rows[i].dst.name);
    }
    return rows;
}

static fb_status prove_all(rails *r, fb_error *error)
{
    for (int back = 0; back < 2; back++) {
        FB_TRY(prove_pair(r, back, error));
        for (size_t s = 0, count; s < r->sizes.count; s++) {
            FB_AUTO_FREE row *rows = gather_rows(r, &r->routes[back][s], back, &count);
            for (size_t i = 0; i < count; i++)
                fb_writer_note_route(&r->writer, &rows[i].point);
        }
    }
    return FB_OK;
}

/* Only a rank's mean is kept apart from the others'. */
static fb_point share_of(const rails *r, const fb_point *total, const fb_point *route)
{
    fb_point own = *route;
    own.mean = total->own_mean / r->pairs;
    own.iterations = total->iterations;
    own.warmup = total->warmup;
    own.batches = total->batches;
    own.converged = total->converged;
    own.unsteady = total->unsteady;
    own.disturbed = total->disturbed;
    own.validated = total->validated;
    if (*own.devices)
        snprintf(own.remark, sizeof own.remark, "device=%.80s", route->devices);
    return own;
}

static fb_status write_rows(rails *r, const fb_point *own, bool back, fb_error *error)
{
    fb_status status = FB_OK;
    size_t count;
    FB_AUTO_FREE row *rows = gather_rows(r, own, back, &count);
    for (size_t i = 0; !status && i < count; i++) {
        fb_point *point = &rows[i].point;
        double rate = fb_link_rate(&r->writer.ports.rates, rows[i].src.host, rows[i].dst.host,
                                   point->devices, *r->writer.launch->selected.nearest);
        point->line_rate_share = rate > 0 ? point->mean / rate : NAN;
        status = fb_output_point(&r->writer.launch->output, point, error);
    }
    return fb_job_agree(&r->writer.launch->job, status, error);
}

static fb_status measure_direction(rails *r, bool back, fb_error *error)
{
    const fb_launch *launch = r->writer.launch;
    fb_bench_instance instance = {
        .ops = &fb_mbw_mr_ops, .backend = launch->backend, .variant = r->variant};
    fb_settings settings = *r->writer.settings;
    fb_error later;
    fb_job all;
    settings.benchmark = &fb_mbw_mr;
    split(r, 0, back, &all);
    fb_status status = fb_instance_open(&instance, &all, launch->gpu, &settings, &r->sizes, error);
    for (size_t i = 0; !status && i < r->sizes.count; i++) {
        fb_point total = fb_point_empty(r->sizes.values[i], &fb_bandwidth_metric);
        status = fb_measure(&instance, &total, error);
        fb_point own = share_of(r, &total, &r->routes[back][i]);
        fb_status written = write_rows(r, &own, back, status ? &later : error);
        status = status ? status : written;
    }
    fb_instance_close(&instance);
    fb_job_close_part(&all);
    return status;
}

static void warn_of_idle_gpus(fb_run_writer *writer)
{
    const fb_job *job = &writer->launch->job;
    fb_error ignored;
    int gpus = 0;
    if (fb_gpu_count(&gpus, &ignored) || gpus <= job->local_ranks)
        gpus = 0;
    fb_job_reduce(job, &gpus, 1, MPI_INT, MPI_MAX);
    if (gpus)
        fb_strings_add(&writer->warnings,
                       "GPUs without a rank are not measured, and a node has %d GPUs; start a rank "
                       "for each, as with 'fabricbench run --ppn %d'",
                       gpus, gpus);
}

static fb_status measure(rails *r, fb_error *error)
{
    fb_run_writer *writer = &r->writer;
    FB_TRY(fb_plan_sizes(writer->settings, r->variant.element, 2, &r->sizes, NULL, error));
    FB_TRY(fb_prepare_fabric(writer, error));
    for (int back = 0; back < 2; back++)
        r->routes[back] = fb_alloc(r->sizes.count, sizeof(fb_point));
    name_ends(r);
    warn_of_idle_gpus(writer);
    FB_TRY(prove_all(r, error));
    fb_json_put_count(writer->run, "paths", writer->launch->job.ranks);
    FB_TRY(fb_begin_fabric(writer, error));
    FB_TRY(measure_direction(r, false, error));
    return measure_direction(r, true, error);
}

static fb_status sweep(fb_launch *launch, const fb_settings *settings, fb_variant variant,
                       fb_error *error)
{
    rails r = {.variant = variant, .pairs = launch->job.ranks / 2};
    if (launch->job.ranks % 2)
        return fb_fail(error, FB_USAGE,
                       "gpu_network needs an even number of ranks, one for each GPU");
    if (settings->device && !strcmp(settings->device, "nearest") && !*launch->selected.nearest)
        return fb_fail(
            error, FB_USAGE,
            "gpu_network chooses its adapters as it starts, so it cannot come after --with");
    fb_writer_open(&r.writer, launch, settings, variant);
    fb_status status = fb_writer_close(&r.writer, measure(&r, error), error);
    free(r.routes[0]);
    free(r.routes[1]);
    return status;
}

const fb_benchmark_ops fb_gpu_network_ops = {.sweep = sweep};
