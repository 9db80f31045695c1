#include "fabric/link_step.h"

#include "base/alloc.h"
#include "fabric/link_bandwidth.h"
#include "harness/job/rank_state.h"

#include <stdlib.h>
#include <string.h>

#define INTERVAL 0.002
enum { TIMEOUTS_OF_PATIENCE = 10 };

typedef struct findings {
    fb_link_result *items;
    size_t count;
} findings;

double fb_link_cost(const fb_link_result *result)
{
    return result->bandwidth ? 1 / result->point.median : result->point.median;
}

static char *name_of(const fb_job *job, const char *host, int rank)
{
    return job->nodes > 1 ? fb_copy(host) : fb_format("%.56s:%d", host, rank);
}

char *fb_end_name(const fb_launch *launch, int end)
{
    return name_of(&launch->job, launch->placement.hosts.items[launch->job.nodes > 1 ? end : 0],
                   end);
}

static bool is_news(const fb_link_step *step, const fb_link_result *result, size_t measurement)
{
    double *worst = step->worst
                        ? &step->worst[(size_t)result->to * (step->sizes.count + 1) + measurement]
                        : NULL;
    if (!worst || result->status)
        return true;
    bool news = fb_link_cost(result) > *worst;
    *worst = FB_MAX(*worst, fb_link_cost(result));
    return news;
}

/* The pair's first rank sends. The lower end also measures the latency, which is the same both
 * ways. */
static void measure_direction(const fb_link_step *step, fb_job *pair, bool with_latency,
                              findings *found)
{
    fb_launch *launch = step->writer->launch;
    fb_part part = {.job = pair,
                    .launch = launch,
                    .settings = step->writer->settings,
                    .variant = step->variant};
    char own[FB_HOST_LENGTH] = "", other[FB_HOST_LENGTH];
    fb_error error;
    FB_AUTO_FREE char *name = name_of(&launch->job, launch->job.host, launch->job.rank);
    FB_SET_TEXT(own, name);
    PMPI_Sendrecv(own, sizeof own, MPI_CHAR, !pair->rank, 0, other, sizeof other, MPI_CHAR,
                  !pair->rank, 0, pair->control, MPI_STATUS_IGNORE);
    fb_status status = with_latency
                           ? fb_measure_part(&part, &fb_latency,
                                             fb_ops_for(launch->backend, &fb_latency), NULL, &error)
                           : FB_OK;
    if (!status && step->takes & FB_TAKES_BANDWIDTH)
        status = fb_measure_link_bandwidth(&part, &fb_bw, &step->sizes, &error);
    if (status && (!part.count || part.points[part.count - 1].validated))
        FB_PUSH(part.points, part.count, fb_point_empty(FB_NO_SIZE, &fb_bandwidth_metric));
    for (size_t i = 0; pair->rank == 0 && i < part.count; i++) {
        size_t measurement = i + !with_latency;
        const fb_point *point = &part.points[i];
        fb_link_result result = {.from = fb_own_end(&launch->job),
                                 .to = step->partner,
                                 .status = point->validated ? FB_OK : status,
                                 .measurement = measurement,
                                 .bandwidth = measurement > 0,
                                 .rendezvous =
                                     point->protocol && !strcmp(point->protocol, "rendezvous"),
                                 .decisive = !measurement || measurement == step->sizes.count,
                                 .point = *point};
        FB_SET_TEXT(result.fault, result.status ? error.text : "");
        FB_SET_TEXT(result.point.src, own);
        FB_SET_TEXT(result.point.dst, other);
        result.news = is_news(step, &result, measurement);
        FB_PUSH(found->items, found->count, result);
    }
    free(part.points);
}

/* Sleeps, so as to take nothing from the pairs at work. */
void fb_wait_for_pairs(const fb_run_writer *writer, bool patient)
{
    double patient_until =
        patient ? fb_now() + TIMEOUTS_OF_PATIENCE * writer->settings->timeout : 0;
    MPI_Request request;
    int done = 0;
    fb_enter_phase("waiting for other pairs", FB_NO_SIZE);
    PMPI_Ibarrier(writer->launch->job.control, &request);
    for (int turn = 1; !done; turn++) {
        PMPI_Test(&request, &done, MPI_STATUS_IGNORE);
        if (turn % 8 == 0)
            fb_sleep(INTERVAL);
        if (fb_now() < patient_until)
            fb_tick();
    }
}

fb_link_result *fb_take_link_step(const fb_link_step *step, size_t *count)
{
    const fb_job *job = &step->writer->launch->job;
    int end = fb_own_end(job);
    bool works = step->partner >= 0 && fb_leads_end(job);
    findings found = {0};
    fb_job forth, back;
    fb_enter_phase("pairing", FB_NO_SIZE);
    if (fb_job_split(job, works ? FB_MIN(end, step->partner) : MPI_UNDEFINED, end, &forth)) {
        fb_job_split(&forth, 0, -end, &back);
        measure_direction(step, &forth, step->takes & FB_TAKES_LATENCY, &found);
        measure_direction(step, &back, false, &found);
        fb_job_close_part(&back);
        fb_job_close_part(&forth);
    }
    fb_wait_for_pairs(step->writer, !works || !step->alone);
    *count = found.count;
    fb_link_result *all = fb_gather_items(job->control, found.items, count, sizeof *all);
    free(found.items);
    /* Pointers mean nothing on another rank. */
    for (size_t i = 0; i < *count; i++) {
        all[i].point.metric = all[i].bandwidth ? &fb_bandwidth_metric : &fb_latency_metric;
        all[i].point.unproven = all[i].point.unproven ? "the proof cannot see the library" : NULL;
        all[i].point.protocol = !all[i].point.protocol ? NULL
                                : all[i].rendezvous    ? "rendezvous"
                                                       : "eager";
    }
    return all;
}
