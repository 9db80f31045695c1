#include "commands/gate/gate.h"

#include "base/clock.h"
#include "base/process.h"
#include "commands/gate/alike_sides.h"
#include "commands/gate/allot.h"

#include <math.h>
#include <string.h>

#define AFTER_A_FIND 1.5 /* times the time that it took */

fb_status fb_gate_request_for(const fb_runner *runner, fb_gate_request *request,
                              fb_cell_group **groups, fb_error *error)
{
    const fb_plan *plan = runner->plan;
    FB_AUTO(fb_strings) axes = fb_compared_axes(&runner->matrix);
    *request = (fb_gate_request){.checks_sides = true,
                                 .threshold = plan->threshold,
                                 .within = plan->within,
                                 .sought = FB_SLOWER,
                                 .every_row = plan->is_upgrade,
                                 .goes_on = plan->is_upgrade,
                                 .may_lack_transports = plan->finds_transports};
    FB_TRY(fb_group_cells(&runner->matrix, true, groups, &request->group_count, error));
    request->groups = *groups;
    if (axes.count > 1)
        return fb_fail(error, FB_USAGE,
                       "both %s and %s have several values, but only one axis can make the sides; "
                       "gate each in turn, or put them together with --side",
                       axes.items[0], axes.items[1]);
    const json_t *values = json_object_get(runner->matrix.axes, axes.items[0]);
    if (json_array_size(values) != 2)
        return fb_fail(error, FB_USAGE,
                       "%s has %zu values, but a gate has two sides; for more, use 'run "
                       "--take-turns' and compare",
                       axes.items[0], json_array_size(values));
    for (size_t s = 0; s < 2; s++)
        request->names[s] = json_string_value(json_array_get(values, s));
    for (const fb_cell_group *sides = *groups; sides < *groups + request->group_count; sides++) {
        const fb_cell *first = sides->cells[0];
        if (sides->count != 2)
            return fb_fail(error, FB_USAGE, "%s cannot run on every side; leave it out",
                           first->name);
        if (first->benchmark && first->benchmark->whole_fabric)
            return fb_fail(error, FB_USAGE,
                           "%s measures the whole fabric, and cannot be gated; use run and compare",
                           first->benchmark->name);
    }
    return fb_check_sides_differ(*groups, request->group_count, error);
}

void fb_gate_free(fb_gate *gate)
{
    fb_comparison_free(&gate->comparison);
    for (size_t s = 0; s < 2; s++) {
        free(gate->sides[s].failure);
        fb_strings_free(&gate->sides[s].losses);
        fb_strings_free(&gate->sides[s].paths);
        fb_results_free(&gate->sides[s].results);
    }
}

typedef struct gating {
    fb_runner *runner;
    const fb_gate_request *request;
    fb_gate *gate;
    fb_strings *dropped;   /* by group: the benchmarks that it goes on without */
    fb_outcome first_loss; /* of the base */
    bool only_suspects;    /* in this round */
    /* Seconds, as the launches' records have them, so that a gate that resumes decides alike. */
    double spent[2]; /* in rounds of all rows, and of suspects */
    double resumed, found_after;
} gating;

static bool has_ended(const fb_gate *gate)
{
    return gate->sides[0].failure || gate->sides[1].failure || fb_interrupted();
}

static bool ended_well(const fb_launch_result *launch)
{
    return launch->outcome == FB_LAUNCH_OK;
}

static char *failure_of(const fb_launch_result *launch)
{
    return launch->record ? fb_format("%s (see %s)", fb_launch_failure(launch),
                                      fb_json_get(launch->record, "log"))
                          : fb_copy("too few nodes remain");
}

static void end_gate(fb_gate *gate, const fb_group_result *pair)
{
    for (size_t s = 0; s < 2; s++) {
        const fb_launch_result *launch = &pair->launches[s];
        if (launch->outcome != FB_NO_OUTCOME)
            fb_strings_add(&gate->sides[s].paths, "%s", launch->path);
        if (ended_well(launch))
            continue;
        gate->sides[s].outcome = launch->record ? launch->outcome : FB_LAUNCH_UNAVAILABLE;
        gate->sides[s].failure = failure_of(launch);
    }
}

/* Its figures count only if both ended well. */
static fb_status launch_pair(gating *g, const fb_cell_group *group, const fb_allotment *allotment,
                             int repeat, fb_group_result *pair, bool *well, fb_error *error)
{
    fb_gate *gate = g->gate;
    FB_AUTO(fb_strings) flags = fb_allotment_flags(allotment, group);
    FB_TRY(fb_runner_launch(g->runner, group, gate->rounds, repeat, &flags, pair, error));
    g->resumed += pair->resumed ? pair->seconds : 0;
    g->spent[g->only_suspects] += pair->seconds;
    *well = ended_well(&pair->launches[0]) && ended_well(&pair->launches[1]);
    for (size_t s = 0; *well && s < 2; s++)
        fb_strings_add(&gate->sides[s].paths, "%s", pair->launches[s].path);
    gate->alternated |= *well && !pair->took_turns;
    return FB_OK;
}

/* What the base cannot do either is not held against the new side, unless that gave wrong data. */
static void note_loss(gating *g, const fb_cell_group *group, const char *what,
                      const fb_group_result *pair)
{
    size_t s = ended_well(pair->launches) || pair->launches[1].outcome == FB_LAUNCH_CORRUPT;
    const char *transport = group->cells[s]->transport;
    FB_AUTO_FREE char *why = failure_of(&pair->launches[s]);
    fb_strings_add(&g->gate->sides[s].losses, "%s%s%s, %s: %s", what, transport ? " over " : "",
                   transport ? transport : "", g->request->names[s], why);
    if (!s && g->first_loss == FB_LAUNCH_OK)
        g->first_loss = pair->launches->outcome;
}

/* A launch has failed, so each of its benchmarks gets one of its own. If the first two fail too, it
 * is the transport or the stack that does not work. */
static fb_status find_what_fails(gating *g, const fb_cell_group *group,
                                 const fb_allotment *allotment, const fb_group_result *failed,
                                 fb_error *error)
{
    const fb_strings *benchmarks = &allotment->benchmarks;
    fb_strings *dropped = &g->dropped[group - g->request->groups];
    size_t lost = 0;
    bool all = !fb_takes_allotments(group);
    fb_group_result *pairs = fb_alloc(benchmarks->count, sizeof *pairs);
    FB_AUTO_FREE bool *well = fb_alloc(benchmarks->count, sizeof *well);
    fb_status status = FB_OK;
    for (size_t i = 0; !status && !all && !fb_interrupted() && i < benchmarks->count; i++) {
        fb_allotment one = {{&benchmarks->items[i], 1}, allotment->flags};
        status = launch_pair(g, group, &one, (int)i + 1, &pairs[i], &well[i], error);
        lost += !well[i];
        all = !g->gate->rounds && lost == i + 1 && lost == FB_MIN(benchmarks->count, 2);
    }
    bool known = !status && !fb_interrupted();
    if (known && all && !g->request->may_lack_transports && !ended_well(failed->launches))
        end_gate(g->gate, failed);
    else if (known && (all || !lost))
        note_loss(g, group, all ? "everything" : "one launch", failed);
    for (size_t i = 0; i < benchmarks->count; i++) {
        if (known && !well[i] && (!all || pairs[i].launches[1].outcome == FB_LAUNCH_CORRUPT))
            note_loss(g, group, benchmarks->items[i], &pairs[i]);
        if (all || !well[i])
            fb_strings_add(dropped, "%s", benchmarks->items[i]);
        fb_group_result_free(&pairs[i]);
    }
    free(pairs);
    return status;
}

static fb_status launch_group(gating *g, size_t index, fb_error *error)
{
    const fb_cell_group *group = &g->request->groups[index];
    FB_AUTO(fb_allotment) allotment =
        fb_allot(g->request, &g->gate->comparison, group, g->only_suspects);
    FB_AUTO(fb_group_result) pair = {0};
    bool well;
    for (size_t i = 0; i < g->dropped[index].count; i++)
        fb_strings_remove(&allotment.benchmarks, g->dropped[index].items[i]);
    if (!allotment.benchmarks.count)
        return FB_OK;
    FB_TRY(launch_pair(g, group, &allotment, 0, &pair, &well, error));
    if (well || fb_interrupted())
        return FB_OK;
    if (g->request->goes_on && pair.launches->record && pair.launches->outcome != FB_LAUNCH_CORRUPT)
        return find_what_fails(g, group, &allotment, &pair, error);
    end_gate(g->gate, &pair);
    return FB_OK;
}

static void fail(fb_gate_side *side, fb_outcome outcome, char *why)
{
    side->outcome = why ? outcome : side->outcome;
    side->failure = why;
}

/* A pass needs a figure for every row of the base, and none that cannot be believed. */
static bool lacks_figures(const fb_gate *gate)
{
    const fb_results *base = &gate->sides[0].results, *own = &gate->sides[1].results;
    size_t wanted = 0;
    bool faulty = false;
    for (size_t c = 0; c < base->curve_count; c++)
        wanted += base->curves[c].row_count;
    for (size_t i = 0; i < own->sample_count; i++)
        faulty |= fb_sample_fault(&own->samples[i]) != NULL;
    return faulty || gate->comparison.rows < FB_MAX(wanted, (size_t)!gate->sides[1].losses.count);
}

static fb_status look(gating *g, fb_error *error)
{
    const fb_gate_request *request = g->request;
    fb_gate *gate = g->gate;
    fb_gate_side *base = &gate->sides[0], *new = &gate->sides[1];
    fb_comparison_free(&gate->comparison);
    gate->comparison = (fb_comparison){0};
    for (size_t s = 0; s < 2; s++) {
        fb_gate_side *side = &gate->sides[s];
        fb_results_free(&side->results);
        side->results = (fb_results){0};
        if (side->paths.count)
            FB_TRY(fb_results_load(&side->results, &side->paths, error));
        fb_add_side(&gate->comparison, request->names[s], &side->results);
    }
    fb_compare_so_far(&gate->comparison, request->threshold, request->sought);
    if (!has_ended(gate) && !base->paths.count && !new->losses.count && base->losses.count)
        fail(base, g->first_loss, fb_copy(base->losses.items[0]));
    for (size_t s = 0; request->checks_sides && s < 2 && !has_ended(gate); s++)
        fail(&gate->sides[s], FB_LAUNCH_UNAVAILABLE,
             fb_why_side_did_nothing(request->groups, request->group_count, s, &base->results,
                                     &new->results));
    if (!has_ended(gate) && lacks_figures(gate))
        fail(
            new, FB_LAUNCH_ERROR,
            fb_copy("some rows of the base have no sound figure on this side to be compared with"));
    return FB_OK;
}

/* Returns whether another round is wanted. */
static bool answer(gating *g)
{
    fb_gate *gate = g->gate;
    bool found = gate->comparison.verdicts[g->request->sought], measurable = false;
    double spent = g->spent[0] + g->spent[1];
    gate->open_rows = 0;
    for (size_t m = 0; m < gate->comparison.match_count; m++) {
        const fb_match *match = &gate->comparison.matches[m];
        const fb_strings *dropped =
            &g->dropped[fb_group_of(g->request, &gate->comparison, match) - g->request->groups];
        for (size_t i = 0; i < match->count; i++) {
            gate->open_rows += !match->changes[i].decided;
            measurable |= !match->changes[i].decided &&
                          fb_strings_find(dropped, match->base->series->benchmark) < 0;
        }
    }
    found |= gate->sides[1].losses.count > 0;
    if (found && !g->found_after)
        g->found_after = spent;
    gate->answer = has_ended(gate) || gate->sides[1].losses.count ? FB_GATE_FAILED
                   : found                                        ? FB_GATE_FOUND
                   : gate->open_rows                              ? FB_GATE_UNDECIDED
                                                                  : FB_GATE_RULED_OUT;
    return !has_ended(gate) && measurable &&
           (!found || g->request->every_row || spent < AFTER_A_FIND * g->found_after);
}

static void foresee(fb_gate *gate, double seconds_a_round)
{
    double more = 0;
    bool blind = false;
    for (size_t m = 0; m < gate->comparison.match_count; m++) {
        const fb_match *match = &gate->comparison.matches[m];
        for (const fb_change *row = match->changes; row && row < match->changes + match->count;
             row++) {
            if (row->decided)
                continue;
            blind |= isnan(row->interval.low);
            gate->visible = fmax(gate->visible, sqrt(row->interval.high / row->interval.low) - 1);
            more =
                fmax(more, fmax(row->pairs_needed, 1.25 * (double)row->pairs) - (double)row->pairs);
        }
    }
    gate->visible = blind ? NAN : gate->visible;
    gate->seconds_needed = gate->seconds + ceil(more) * seconds_a_round;
}

fb_status fb_gate_run(fb_runner *runner, const fb_gate_request *request, fb_gate *gate,
                      fb_error *error)
{
    gating g = {runner, request, gate,
                .dropped = fb_alloc(request->group_count, sizeof(fb_strings))};
    double start = fb_now(), latest[2] = {0};
    fb_status status = FB_OK;
    *gate = (fb_gate){0};
    runner->rounds = 0;
    for (bool open = true;
         open && (!gate->rounds || gate->seconds + latest[g.only_suspects] <= request->within);) {
        double before = g.spent[g.only_suspects];
        for (size_t i = 0; !status && i < request->group_count && !has_ended(gate); i++)
            status = launch_group(&g, i, error);
        if (status || fb_interrupted() || (status = look(&g, error)))
            break;
        gate->rounds++;
        runner->progress.done++;
        open = answer(&g);
        latest[g.only_suspects] = g.resumed + fb_now() - start - gate->seconds;
        gate->seconds += latest[g.only_suspects];
        /* The suspects need the most pairs, and one of them can settle the answer. So they get up
         * to half of the time for short launches of their own. */
        g.only_suspects = g.spent[g.only_suspects] > before && !g.found_after &&
                          g.spent[1] < g.spent[0] && fb_has_suspects(&gate->comparison);
    }
    foresee(gate, latest[0]);
    for (size_t i = 0; i < request->group_count; i++)
        fb_strings_free(&g.dropped[i]);
    free(g.dropped);
    return status;
}
