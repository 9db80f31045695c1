/* Latency and bandwidth between all pairs of nodes, in rounds of disjoint pairs. Links that fall
 * short of the rest are then measured again alone, a fixed number of times. */
#include "base/hosts.h"
#include "catalog/sizes.h"
#include "fabric/link_output.h"
#include "fabric/suspects.h"
#include "records/schedule.h"
#include "stats/random.h"

#include <stdlib.h>

/* A bad node takes two places for each of its links, and few of those are retested. */
enum { SUSPECTS_PER_END = 16, RETESTED_PER_END = 8, LATENCY_TOLERANCES = 5, LINKS_TO_CONVICT = 3 };

/* What the retests of one end's links have shown so far. */
typedef struct end_tally {
    int bad, other;
} end_tally;

typedef struct link_sweep {
    fb_link_step step;
    const fb_job *job;
    int ends, own_end;
    int *end_at, *place_of; /* in the schedule */
    bool *in_focus;         /* by end; NULL where all are */
    /* On rank 0 */
    fb_link_output output;
    fb_suspects suspects[2]; /* by latency, by bandwidth */
    end_tally *tallies;
    size_t faults;
    fb_error first_fault;
} link_sweep;

static fb_status write_result(link_sweep *s, fb_link_result *result, int attempt, fb_error *error)
{
    const fb_point *point = &result->point;
    if (result->status) {
        if (!s->faults++ || result->status == FB_CORRUPT)
            fb_error_set(&s->first_fault, result->status, "%s to %s: %s", point->src, point->dst,
                         result->fault);
        return fb_write_link_status(&s->output, point->src, point->dst,
                                    fb_status_name(result->status), result->fault, error);
    }
    if (result->decisive && result->news && !attempt)
        fb_suspects_add(&s->suspects[result->bandwidth],
                        (fb_suspect){result->from, result->to, fb_link_cost(result)});
    return fb_write_link_point(&s->output, result, attempt, error);
}

/* `poor` (on rank 0) says whether a retest fell short again. */
static fb_status take_step(link_sweep *s, int partner, int attempt, bool *poor, fb_error *error)
{
    fb_run_writer *writer = s->step.writer;
    size_t count;
    fb_status status = FB_OK;
    s->step.partner = partner;
    fb_link_result *results = fb_take_link_step(&s->step, &count);
    for (size_t i = 0; !writer->begun && i < count; i++)
        if (!results[i].status)
            fb_writer_note_route(writer, &results[i].point);
    if (!writer->begun)
        status = fb_begin_fabric(writer, error);
    for (size_t i = 0; !status && i < count; i++) {
        status = write_result(s, &results[i], attempt, error);
        *poor |= results[i].status ||
                 (results[i].decisive &&
                  fb_link_cost(&results[i]) > s->suspects[results[i].bandwidth].limit);
    }
    free(results);
    return fb_job_agree(s->job, status, error);
}

static fb_status run_round(link_sweep *s, int round, fb_error *error)
{
    int own_partner = -1;
    bool ignored = false, any = false;
    for (int place = 0; place < s->ends; place++) {
        int other = fb_partner(s->ends, round, place);
        if (other < place)
            continue;
        int a = s->end_at[place], b = s->end_at[other];
        if (s->in_focus && !s->in_focus[a] && !s->in_focus[b])
            continue;
        int partner = s->own_end == a ? b : s->own_end == b ? a : -1;
        own_partner = FB_MAX(own_partner, partner);
        any = true;
        if (s->step.alone)
            FB_TRY(take_step(s, partner, 0, &ignored, error));
    }
    return s->step.alone || !any ? FB_OK : take_step(s, own_partner, 0, &ignored, error);
}

static fb_status run_rounds(link_sweep *s, fb_error *error)
{
    const fb_settings *settings = s->step.writer->settings;
    int all = fb_round_count(s->ends), rounds = settings->rounds == FB_UNSET || s->in_focus
                                                    ? all
                                                    : (int)FB_MIN(settings->rounds, all);
    bool writes = s->job->rank == 0;
    int64_t done = 0;
    s->output.start = s->output.interval_start = fb_now();
    while (done < rounds ||
           fb_job_any(s->job, writes && fb_now() < s->output.start + settings->duration)) {
        int round = (int)(done++ % rounds);
        FB_TRY(run_round(s, round, error));
        /* With --focus, the first rounds may have no link at all. */
        bool begun = writes && s->step.writer->begun;
        FB_TRY(fb_job_agree(
            s->job, begun ? fb_end_link_round(&s->output, round, done / rounds, error) : FB_OK,
            error));
    }
    return fb_job_agree(
        s->job, writes ? fb_end_link_rounds(&s->output, done / rounds, error) : FB_OK, error);
}

static fb_status write_verdict(link_sweep *s, fb_int_pair link, const char *verdict,
                               const char *detail, fb_error *error)
{
    FB_AUTO_FREE char *src = fb_end_name(s->step.writer->launch, link.first),
                      *dst = fb_end_name(s->step.writer->launch, link.second);
    return fb_write_link_status(&s->output, src, dst, verdict, detail, error);
}

static fb_status retest(link_sweep *s, fb_int_pair link, fb_error *error)
{
    const fb_settings *settings = s->step.writer->settings;
    int poor_attempts = 0, partner = s->own_end == link.first    ? link.second
                                     : s->own_end == link.second ? link.first
                                                                 : -1;
    for (int attempt = 1; attempt <= settings->retests; attempt++) {
        bool poor = false;
        FB_TRY(take_step(s, partner, attempt, &poor, error));
        poor_attempts += poor;
    }
    if (s->job->rank != 0)
        return FB_OK;
    bool bad = poor_attempts == settings->retests;
    for (int side = 0; side < 2; side++) {
        end_tally *tally = &s->tallies[side ? link.second : link.first];
        ++*(bad ? &tally->bad : &tally->other);
    }
    FB_AUTO_FREE char *detail =
        fb_format("it fell short of the rest, and again in %d of %d retests alone", poor_attempts,
                  (int)settings->retests);
    return write_verdict(s, link,
                         bad                                 ? "bad"
                         : poor_attempts || settings->serial ? "unstable"
                                                             : "slow-under-load",
                         detail, error);
}

/* The end whose other links make a retest of this one needless, or -1. */
static int convicted_end(const link_sweep *s, fb_int_pair link)
{
    for (int side = 0; side < 2; side++) {
        int end = side ? link.second : link.first;
        if (s->tallies[end].bad >= LINKS_TO_CONVICT &&
            s->tallies[end].bad > 2 * s->tallies[end].other)
            return end;
    }
    return -1;
}

static fb_status pass_over(link_sweep *s, fb_int_pair link, int convicted, fb_error *error)
{
    FB_AUTO_FREE char *name = fb_end_name(s->step.writer->launch, convicted);
    FB_AUTO_FREE char *detail = fb_format(
        "it fell short of the rest, and was not retested, since %d other links of %s are bad",
        s->tallies[convicted].bad, name);
    return write_verdict(s, link, "bad", detail, error);
}

/* Each once, and the worst first. */
static fb_int_pair *list_suspects(link_sweep *s, size_t *count)
{
    FB_AUTO(fb_map) listed = {0};
    fb_int_pair *links = NULL;
    fb_suspects_settle(&s->suspects[0]);
    fb_suspects_settle(&s->suspects[1]);
    for (size_t i = 0; i < FB_MAX(s->suspects[0].count, s->suspects[1].count); i++) {
        for (const fb_suspects *kind = s->suspects; kind < s->suspects + 2; kind++) {
            if (i >= kind->count)
                continue;
            fb_int_pair link = {FB_MIN(kind->worst[i].from, kind->worst[i].to),
                                FB_MAX(kind->worst[i].from, kind->worst[i].to)};
            FB_AUTO_FREE char *key = fb_format("%d %d", link.first, link.second);
            if (fb_map_add(&listed, key))
                FB_PUSH(links, *count, link);
        }
    }
    return links;
}

static fb_status retest_suspects(link_sweep *s, fb_error *error)
{
    size_t count = 0, next = 0;
    FB_AUTO_FREE fb_int_pair *links = list_suspects(s, &count);
    s->step.alone = true;
    s->step.worst = NULL;
    for (size_t retested = 0;; retested++) {
        fb_status status = FB_OK;
        for (int end; !status && next < count && (end = convicted_end(s, links[next])) >= 0; next++)
            status = pass_over(s, links[next], end, error);
        FB_TRY(fb_job_agree(s->job, status, error));
        fb_int_pair link = next < count && retested < RETESTED_PER_END * (size_t)s->ends
                               ? links[next++]
                               : (fb_int_pair){-1, -1};
        PMPI_Bcast(&link, 2, MPI_INT, 0, s->job->control);
        if (link.first < 0)
            return FB_OK;
        FB_TRY(fb_job_agree(s->job, retest(s, link, error), error));
    }
}

/* A search for a failed node repeats the launch on parts of the hosts, so a list that names none of
 * them is no error. */
static void find_focus(link_sweep *s)
{
    fb_run_writer *writer = s->step.writer;
    const fb_strings *wanted = &writer->settings->focus, *hosts = &writer->launch->placement.hosts;
    FB_AUTO(fb_strings) found = {0};
    bool *in_focus = fb_alloc((size_t)s->ends, sizeof *in_focus);
    FB_AUTO_FREE bool *present = fb_alloc(wanted->count, sizeof *present);
    for (size_t i = 0; i < wanted->count; i++)
        in_focus[s->own_end] |= present[i] = fb_same_host(wanted->items[i], s->job->host);
    fb_job_reduce(s->job, present, (int)wanted->count, MPI_C_BOOL, MPI_LOR);
    for (size_t i = 0; i < wanted->count; i++)
        if (!present[i])
            fb_strings_add(&writer->warnings, "--focus names %s, which is not in the job",
                           wanted->items[i]);
    fb_job_reduce(s->job, in_focus, s->ends, MPI_C_BOOL, MPI_LOR);
    int count = 0;
    for (int end = 0; end < s->ends; end++)
        count += in_focus[end];
    if (!count)
        fb_strings_add(&writer->warnings,
                       "--focus names none of the nodes, so all links are measured");
    if (!count || count == s->ends) {
        free(in_focus);
        return;
    }
    s->in_focus = in_focus;
    for (size_t end = 0; end < hosts->count; end++)
        if (in_focus[end])
            fb_strings_add(&found, "%s", hosts->items[end]);
    json_object_set_new(writer->run, "focus", fb_json_strings(&found));
}

/* Shuffled, so that a sample of the rounds is a sample of the links, and neighbours do not always
 * share a round. */
static void place_ends(link_sweep *s)
{
    uint64_t random = (uint64_t)s->step.writer->settings->seed;
    s->end_at = fb_alloc((size_t)s->ends, sizeof *s->end_at);
    s->place_of = fb_alloc((size_t)s->ends, sizeof *s->place_of);
    fb_permutation(&random, s->end_at, (size_t)s->ends);
    for (int place = 0; place < s->ends; place++)
        s->place_of[s->end_at[place]] = place;
}

static fb_status measure_links(link_sweep *s, fb_error *error)
{
    const fb_settings *settings = s->step.writer->settings;
    FB_TRY(fb_plan_sizes(settings, s->step.variant.element, 2, &s->step.sizes, NULL, error));
    FB_TRY(fb_prepare_fabric(s->step.writer, error));
    FB_AUTO_FREE double *worst =
        settings->duration > 0
            ? fb_alloc((size_t)s->ends * (s->step.sizes.count + 1), sizeof(double))
            : NULL;
    if (settings->focus.count)
        find_focus(s);
    s->step.worst = worst;
    fb_status status = run_rounds(s, error);
    FB_TRY(status);
    if (settings->retests)
        FB_TRY(retest_suspects(s, error));
    s->step.writer->complete = true;
    if (s->faults)
        status =
            fb_fail(error, s->first_fault.status,
                    "the sweep is complete, but %zu of the links' measurements failed, such as %s",
                    s->faults, s->first_fault.text);
    return fb_job_agree(s->job, status, error);
}

static fb_status sweep(fb_launch *launch, const fb_settings *settings, fb_variant variant,
                       fb_error *error)
{
    fb_run_writer writer;
    link_sweep *s = fb_alloc(1, sizeof *s);
    fb_writer_open(&writer, launch, settings, variant);
    s->step = (fb_link_step){.writer = &writer, .variant = variant, .alone = settings->serial};
    fb_json_put_real(writer.run, "tolerance", settings->tolerance);
    s->job = &launch->job;
    s->ends = fb_end_count(s->job);
    s->own_end = fb_own_end(s->job);
    s->suspects[0].most = s->suspects[1].most = SUSPECTS_PER_END * (size_t)s->ends;
    s->suspects[0].slack = 1 + LATENCY_TOLERANCES * settings->tolerance;
    s->suspects[1].slack = 1 / (1 - settings->tolerance);
    place_ends(s);
    s->tallies = fb_alloc(s->job->rank == 0 ? (size_t)s->ends : 0, sizeof *s->tallies);
    s->output = (fb_link_output){.writer = &writer,
                                 .ends = s->ends,
                                 .place_of = s->place_of,
                                 .slack = {s->suspects[0].slack, s->suspects[1].slack}};
    fb_status status = fb_writer_close(&writer, measure_links(s, error), error);
    free(s->output.held);
    free(s->tallies);
    free(s->in_focus);
    free(s->place_of);
    free(s->end_at);
    free(s->suspects[0].worst);
    free(s->suspects[1].worst);
    free(s);
    return status;
}

const fb_benchmark_ops fb_links_ops = {.sweep = sweep};
