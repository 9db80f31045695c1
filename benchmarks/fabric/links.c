/* Latency and bandwidth between pairs of nodes. Rank 0 runs the survey of network/survey.h, and
 * tells the others what to measure in each step. */
#include "base/hosts.h"
#include "catalog/sizes.h"
#include "fabric/link_output.h"
#include "fabric/load_step.h"
#include "fabric/placing.h"

#include <math.h>
#include <stdlib.h>

/* What one end does in a step. */
typedef struct order {
    enum { STOP, MEASURE, LOAD } kind;
    int partner; /* or for a load its place among the senders and then the receivers; or -1 */
    int takes;
    int alone, scheduled;
} order;

typedef struct link_sweep {
    fb_link_step step;
    const fb_job *job;
    int ends;
    double *worst; /* see fb_link_step */
    /* On rank 0 */
    fb_link_output output;
    fb_strings names;
    int *end_of_rank;
    size_t faults;
    fb_error first_fault;
} link_sweep;

static void note_fault(link_sweep *s, fb_status status, const char *place, const char *fault)
{
    if (!s->faults++ || status == FB_CORRUPT)
        fb_error_set(&s->first_fault, status, "%s: %s", place, fault);
}

/* Collective. `by_end` counts on rank 0. */
static order hand_out(const link_sweep *s, const order *by_end)
{
    order own;
    FB_AUTO_FREE order *by_rank = by_end ? fb_alloc((size_t)s->job->ranks, sizeof own) : NULL;
    for (int rank = 0; by_end && rank < s->job->ranks; rank++)
        by_rank[rank] = by_end[s->end_of_rank[rank]];
    PMPI_Scatter(by_rank, sizeof own, MPI_BYTE, &own, sizeof own, MPI_BYTE, 0, s->job->control);
    return own;
}

static order *orders_of_kind(const link_sweep *s, order like)
{
    order *orders = fb_alloc((size_t)s->ends, sizeof *orders);
    like.partner = -1;
    for (int end = 0; end < s->ends; end++)
        orders[end] = like;
    return orders;
}

/* Collective. The first step shows the transport, which the run's record names. */
static fb_status take_step(link_sweep *s, order own, fb_link_result **results, size_t *count,
                           fb_error *error)
{
    fb_run_writer *writer = s->step.writer;
    s->step.partner = own.partner;
    s->step.takes = (unsigned)own.takes;
    s->step.alone = own.alone;
    s->step.worst = own.scheduled ? s->worst : NULL;
    *results = fb_take_link_step(&s->step, count);
    if (writer->begun)
        return FB_OK;
    for (size_t i = 0; i < *count; i++)
        if (!(*results)[i].status)
            fb_writer_note_route(writer, &(*results)[i].point);
    return fb_begin_fabric(writer, error);
}

/* A share of line rate makes links of different rates alike. */
static fb_status take_result(link_sweep *s, fb_link_result *result, fb_reading *pair, bool is_dense,
                             fb_error *error)
{
    fb_point *point = &result->point;
    if (result->status) {
        FB_AUTO_FREE char *place = fb_format("%s to %s", point->src, point->dst);
        note_fault(s, result->status, place, result->fault);
        return fb_write_link_status(&s->output, point->src, point->dst,
                                    fb_status_name(result->status), result->fault, error);
    }
    point->attempt = pair->attempt;
    point->alone = pair->alone || (pair->attempt && !result->bandwidth);
    fb_writer_complete_point(s->step.writer, point);
    if (result->decisive)
        pair->costs[result->bandwidth + (result->bandwidth && result->from == pair->b)] =
            (float)(fb_link_cost(result) *
                    (point->line_rate_share > 0 ? point->mean / point->line_rate_share : 1));
    return fb_write_link_point(&s->output, result, is_dense, error);
}

static fb_status measure(void *state, fb_reading *pairs, size_t count, int round, fb_error *error)
{
    link_sweep *s = state;
    FB_AUTO_FREE order *orders =
        orders_of_kind(s, (order){MEASURE, .alone = count == 1, .scheduled = !s->output.has_ended});
    FB_AUTO_FREE fb_reading **pair_of = fb_alloc((size_t)s->ends, sizeof(fb_reading *));
    FB_AUTO_FREE fb_link_result *results = NULL;
    for (fb_reading *pair = pairs; pair < pairs + count; pair++) {
        orders[pair->a].partner = pair->b;
        orders[pair->b].partner = pair->a;
        orders[pair->a].takes = orders[pair->b].takes = pair->takes;
        pair_of[pair->a] = pair_of[pair->b] = pair;
    }
    bool is_dense = s->step.writer->settings->compact && round != FB_UNSCHEDULED;
    FB_TRY(take_step(s, hand_out(s, orders), &results, &count, error));
    for (size_t i = 0; i < count; i++)
        FB_TRY(take_result(s, &results[i], pair_of[results[i].from], is_dense, error));
    return FB_OK;
}

static fb_status load(void *state, const fb_reading *pairs, size_t count, fb_error *error)
{
    link_sweep *s = state;
    for (int back = 0; back < 2; back++) {
        FB_AUTO_FREE order *orders = orders_of_kind(s, (order){.kind = LOAD});
        for (size_t i = 0; i < count; i++) {
            orders[back ? pairs[i].b : pairs[i].a].partner = (int)i;
            orders[back ? pairs[i].a : pairs[i].b].partner = (int)(count + i);
        }
        FB_AUTO(fb_load) found = fb_take_load_step(&s->step, hand_out(s, orders).partner);
        if (found.failure.status)
            note_fault(s, found.failure.status, "all pairs at once", found.failure.text);
        else
            FB_TRY(fb_write_load(&s->output, &found, pairs, back, error));
    }
    return FB_OK;
}

static fb_status end_round(void *state, int round, int64_t passes, bool *more, fb_error *error)
{
    link_sweep *s = state;
    *more = fb_now() < s->output.start + s->step.writer->settings->duration;
    /* With --focus, the first rounds may have no link at all. */
    if (s->step.writer->begun)
        FB_TRY(fb_end_link_round(&s->output, round, passes, error));
    return passes && !*more ? fb_end_link_rounds(&s->output, passes, error) : FB_OK;
}

static fb_status report(void *state, int a, int b, const char *status, const char *detail,
                        fb_error *error)
{
    link_sweep *s = state;
    return fb_write_link_status(&s->output, s->names.items[a], s->names.items[b], status, detail,
                                error);
}

static void follow_orders(link_sweep *s)
{
    for (order own; (own = hand_out(s, NULL)).kind != STOP;) {
        FB_AUTO_FREE fb_link_result *results = NULL;
        fb_error ignored;
        if (own.kind == LOAD) {
            fb_load found = fb_take_load_step(&s->step, own.partner);
            fb_load_free(&found);
        } else {
            take_step(s, own, &results, &(size_t){0}, &ignored);
        }
    }
}

/* A search for a failed node repeats the launch on parts of the hosts, so a list that names none of
 * them is no error. Returns NULL where all links are measured. */
static bool *find_focus(link_sweep *s)
{
    fb_run_writer *writer = s->step.writer;
    const fb_strings *wanted = &writer->settings->focus, *hosts = &writer->launch->placement.hosts;
    FB_AUTO(fb_strings) found = {0};
    bool *in_focus = fb_alloc(hosts->count, sizeof *in_focus);
    for (size_t i = 0; i < wanted->count; i++) {
        bool is_present = false;
        for (size_t end = 0; end < hosts->count; end++)
            if (fb_same_host(wanted->items[i], hosts->items[end]))
                is_present = in_focus[end] = true;
        if (!is_present)
            fb_strings_add(&writer->warnings, "--focus names %s, which is not in the job",
                           wanted->items[i]);
    }
    for (size_t end = 0; end < hosts->count; end++)
        if (in_focus[end])
            fb_strings_add(&found, "%s", hosts->items[end]);
    if (wanted->count && !found.count)
        fb_strings_add(&writer->warnings,
                       "--focus names none of the nodes, so all links are measured");
    /* A cover takes only a few rounds, and any node's traffic may have been routed anew. */
    if (!found.count || found.count == hosts->count || writer->settings->cover == FB_COVER_CABLES) {
        free(in_focus);
        return NULL;
    }
    json_object_set_new(writer->run, "focus", fb_json_strings(&found));
    return in_focus;
}

static fb_status lead(link_sweep *s, fb_fabric *fabric, fb_error *error)
{
    const fb_settings *settings = s->step.writer->settings;
    FB_AUTO_FREE bool *focus = find_focus(s);
    FB_AUTO_FREE int *place_of = fb_alloc((size_t)s->ends, sizeof *place_of);
    FB_AUTO_FREE order *stop = orders_of_kind(s, (order){.kind = STOP});
    for (int place = 0; place < s->ends; place++)
        place_of[fabric->order[place]] = place;
    s->output = (fb_link_output){s->step.writer, &s->names, place_of, .start = fb_now()};
    fb_survey_plan plan = {.covers_cables = settings->cover == FB_COVER_CABLES,
                           .serial = settings->serial,
                           .small_messages =
                               s->step.sizes.values[s->step.sizes.count - 1] < FB_LARGE_MESSAGE,
                           .rounds = FB_MAX(settings->rounds, 0),
                           .retests = (int)settings->retests,
                           .tolerance = settings->tolerance,
                           .seed = (uint64_t)settings->seed,
                           .focus = focus,
                           .names = s->names.items};
    fb_status status =
        fb_survey(fabric, &plan, &(fb_surveyor){s, measure, load, end_round, report}, error);
    hand_out(s, stop);
    free(s->output.held);
    s->output = (fb_link_output){0};
    return status;
}

static fb_status measure_links(link_sweep *s, fb_error *error)
{
    fb_run_writer *writer = s->step.writer;
    const fb_settings *settings = writer->settings;
    FB_AUTO(fb_wiring) wiring = {0};
    FB_AUTO(fb_fabric) fabric = {0};
    int own_end = fb_own_end(s->job);
    FB_TRY(fb_plan_sizes(settings, s->step.variant.element, 2, &s->step.sizes, NULL, error));
    FB_TRY(fb_prepare_fabric(writer, error));
    FB_TRY(fb_place_ends(writer, &wiring, &fabric, error));
    s->end_of_rank = fb_gather_items(s->job->control, &own_end, &(size_t){1}, sizeof own_end);
    for (int end = 0; s->job->rank == 0 && end < s->ends; end++) {
        FB_AUTO_FREE char *name = fb_end_name(writer->launch, end);
        fb_strings_add(&s->names, "%s", name);
    }
    if (settings->duration > 0)
        s->worst = fb_alloc((size_t)s->ends * (s->step.sizes.count + 1), sizeof(double));
    if (s->job->rank != 0)
        follow_orders(s);
    FB_TRY(fb_job_agree(s->job, s->job->rank == 0 ? lead(s, &fabric, error) : FB_OK, error));
    writer->complete = true;
    return fb_job_agree(
        s->job,
        s->faults
            ? fb_fail(
                  error, s->first_fault.status,
                  "the sweep is complete, but %zu of the links' measurements failed, such as %s",
                  s->faults, s->first_fault.text)
            : FB_OK,
        error);
}

static fb_status sweep(fb_launch *launch, const fb_settings *settings, fb_variant variant,
                       fb_error *error)
{
    fb_run_writer writer;
    link_sweep s = {
        {&writer, .variant = variant}, &launch->job, .ends = fb_end_count(&launch->job)};
    fb_writer_open(&writer, launch, settings, variant);
    fb_json_put_real(writer.run, "tolerance", settings->tolerance ? settings->tolerance : NAN);
    fb_status status = fb_writer_close(&writer, measure_links(&s, error), error);
    fb_strings_free(&s.names);
    free(s.end_of_rank);
    free(s.worst);
    return status;
}

const fb_benchmark_ops fb_links_ops = {.sweep = sweep};
