/* A fifth of the nodes measure latency and allreduce: first in quiet, then while the others flood
 * the fabric with incast, then with all-to-all. The impact factor is loaded time over quiet time.
 */
#include "base/alloc.h"
#include "catalog/sizes.h"
#include "fabric/ends.h"
#include "harness/job/rank_state.h"
#include "stats/random.h"

#include <stdlib.h>

enum { QUIET, INCAST, ALL_TO_ALL, LOADS };
enum { LATENCY, ALLREDUCE, PROBES };
enum { LOAD_BYTES = 4096, LOAD_BURST = 16, VICTIM_SHARE = 5, LEAST_ENDS = 4 };
#define LEAST_BUDGET 0.2

extern const fb_benchmark_ops fb_multi_lat_ops, fb_allreduce_ops;

/* Not a gather, whose tree would spread the load. The sources are named, since a receive from any
 * source can hang in MPICH 5.0 over tcp. */
static void incast(const fb_job *team, char *buffer, MPI_Request *requests)
{
    if (team->rank) {
        MPI_Send(buffer, LOAD_BYTES, MPI_BYTE, 0, FB_TAG, team->comm);
        return;
    }
    for (int source = 1; source < team->ranks; source++)
        MPI_Irecv(buffer + (size_t)source * LOAD_BYTES, LOAD_BYTES, MPI_BYTE, source, FB_TAG,
                  team->comm, &requests[source - 1]);
    MPI_Waitall(team->ranks - 1, requests, MPI_STATUSES_IGNORE);
}

/* Until the victims have all entered `finished`. Their own watchdogs cover them. */
static void make_load(const fb_job *team, int load, MPI_Request *finished)
{
    FB_AUTO_FREE char *out = fb_alloc(LOAD_BYTES, (size_t)team->ranks),
                      *in = fb_alloc(LOAD_BYTES, (size_t)team->ranks);
    MPI_Request *requests = fb_alloc((size_t)team->ranks, sizeof(MPI_Request));
    fb_enter_phase("making load", FB_NO_SIZE);
    for (int done = 0; !fb_job_any(team, done); fb_tick()) {
        for (int i = 0; i < LOAD_BURST && load == ALL_TO_ALL; i++)
            MPI_Alltoall(out, LOAD_BYTES, MPI_BYTE, in, LOAD_BYTES, MPI_BYTE, team->comm);
        for (int i = 0; i < LOAD_BURST && load == INCAST; i++)
            incast(team, in, requests);
        if (load == QUIET)
            fb_sleep(0.02);
        PMPI_Test(finished, &done, MPI_STATUS_IGNORE);
    }
    free(requests);
}

/* A shuffled place for this rank's end. Rank 0 writes the figures, so its end comes first. */
static int own_place(const fb_job *job, uint64_t seed)
{
    int ends = fb_end_count(job), *places = fb_alloc((size_t)ends, sizeof *places);
    fb_permutation(&seed, places, (size_t)ends - 1);
    int place = fb_own_end(job) ? places[fb_own_end(job) - 1] + 1 : 0;
    free(places);
    return place;
}

static fb_status measure_loads(fb_run_writer *writer, fb_part *part, const fb_sizes *sizes,
                               bool victim, fb_error *error)
{
    const fb_job *job = &writer->launch->job;
    for (int load = QUIET; load < LOADS; load++) {
        MPI_Request finished;
        fb_status status = FB_OK;
        fb_job_barrier(job);
        if (victim &&
            !(status = fb_measure_part(part, &fb_multi_lat, &fb_multi_lat_ops, sizes, error)))
            status = fb_measure_part(part, &fb_allreduce, &fb_allreduce_ops, sizes, error);
        PMPI_Ibarrier(job->control, &finished);
        if (!victim)
            make_load(part->job, load, &finished);
        PMPI_Wait(&finished, MPI_STATUS_IGNORE);
        FB_TRY(fb_job_agree(job, status, error));
    }
    return FB_OK;
}

/* The points are in the order of load, probe and size. */
static fb_status write_points(fb_run_writer *writer, const fb_part *part, size_t sizes,
                              fb_error *error)
{
    for (size_t i = 0; i < part->count; i++) {
        const fb_metric *const *metric = &fb_congestion.metrics[i / sizes];
        const fb_point *quiet = &part->points[i % (sizes * PROBES)];
        fb_point point = part->points[i];
        point.metric = *metric;
        FB_TRY(fb_writer_write_point(writer, &point, error));
        if (quiet == &part->points[i])
            continue;
        fb_point impact = fb_point_empty(point.size, metric[(size_t)(LOADS - 1) * PROBES]);
        impact.mean = point.mean / quiet->mean;
        impact.p99 = point.p99 / quiet->p99;
        impact.iterations = point.iterations;
        impact.validated = true;
        impact.loopback = point.loopback;
        FB_SET_TEXT(impact.transport, point.transport);
        FB_TRY(fb_writer_write_point(writer, &impact, error));
    }
    return FB_OK;
}

static fb_status run_all(fb_run_writer *writer, fb_variant variant, fb_error *error)
{
    const fb_job *job = &writer->launch->job;
    fb_settings settings = *writer->settings;
    fb_sizes sizes;
    fb_job team;
    if (fb_end_count(job) < LEAST_ENDS)
        return fb_fail(error, FB_USAGE,
                       "congestion needs at least %d nodes, or that many ranks on one: two to "
                       "measure and two to make load",
                       LEAST_ENDS);
    FB_TRY(fb_plan_sizes(&settings, variant.element, job->ranks, &sizes, NULL, error));
    FB_TRY(fb_prepare_fabric(writer, error));
    /* A 99th percentile needs the time, however steady the median is. */
    settings.precision = 0;
    settings.budget = FB_MAX(settings.budget, LEAST_BUDGET);
    int place = own_place(job, (uint64_t)settings.seed);
    bool victim = place < FB_MAX(2, fb_end_count(job) / VICTIM_SHARE / 2 * 2);
    fb_job_split(job, victim, place, &team);
    fb_part part = {
        .job = &team, .launch = writer->launch, .settings = &settings, .variant = variant};
    fb_status status = measure_loads(writer, &part, &sizes, victim, error);
    for (size_t i = 0; i < part.count; i++)
        fb_writer_note_route(writer, &part.points[i]);
    if (!status)
        status = fb_begin_fabric(writer, error);
    if (!status)
        status = fb_job_agree(
            job, job->rank == 0 ? write_points(writer, &part, sizes.count, error) : FB_OK, error);
    free(part.points);
    fb_job_close_part(&team);
    return status;
}

static fb_status sweep(fb_launch *launch, const fb_settings *settings, fb_variant variant,
                       fb_error *error)
{
    fb_run_writer writer;
    fb_writer_open(&writer, launch, settings, variant);
    return fb_writer_close(&writer, run_all(&writer, variant, error), error);
}

const fb_benchmark_ops fb_congestion_ops = {.sweep = sweep};
