#include "commands/gate/gate.h"

#include "base/clock.h"
#include "base/process.h"
#include "commands/gate/alike_sides.h"

#include <math.h>
#include <string.h>

fb_status fb_gate_request_for(const fb_runner *runner, fb_gate_request *request,
                              fb_cell_group **groups, fb_error *error)
{
    const fb_matrix *matrix = &runner->matrix;
    *request = (fb_gate_request){
        .threshold = runner->plan->threshold, .within = runner->plan->within, .sought = FB_SLOWER};
    FB_TRY(fb_group_cells(matrix, true, groups, &request->group_count, error));
    request->groups = *groups;
    if (matrix->side_axes.count > 1)
        return fb_fail(error, FB_USAGE,
                       "both %s and %s have several values, but only one axis can make the sides; "
                       "gate each in turn",
                       matrix->side_axes.items[0], matrix->side_axes.items[1]);
    request->axis = matrix->side_axes.items[0];
    const json_t *values = json_object_get(matrix->axes, request->axis);
    for (const fb_cell_group *sides = *groups; sides < *groups + request->group_count; sides++) {
        const fb_cell *first = sides->cells[0];
        if (sides->count != json_array_size(values))
            return fb_fail(error, FB_USAGE, "%s cannot run on every side; leave it out",
                           first->name);
        if (first->benchmark->whole_fabric)
            return fb_fail(error, FB_USAGE,
                           "%s measures the whole fabric, and cannot be gated; use run and compare",
                           first->benchmark->name);
        if (sides->count == 2 && first->build != sides->cells[1]->build &&
            !strcmp(first->build->bin, sides->cells[1]->build->bin))
            return fb_fail(error, FB_UNAVAILABLE,
                           "--build would do nothing: both sides are %s; give two builds",
                           first->build->bin);
        for (size_t s = 0; s < sides->count; s++)
            request->names[s] = json_string_value(json_array_get(values, s));
    }
    return FB_OK;
}

void fb_gate_free(fb_gate *gate)
{
    fb_comparison_free(&gate->comparison);
    for (size_t s = 0; s < gate->side_count; s++) {
        free(gate->sides[s].failure);
        fb_strings_free(&gate->sides[s].paths);
        fb_results_free(&gate->sides[s].results);
    }
}

static size_t side_of(const fb_gate *gate, const fb_match *match)
{
    return (size_t)(match->side - gate->comparison.sides);
}

/* Rows that no side needs any longer are left out of later launches, which makes those quicker. The
 * choice rests only on earlier pairs, so the test stays valid. Adds the benchmarks that are still
 * needed. */
static fb_strings skip_flags(const fb_gate *gate, fb_strings *needed)
{
    FB_AUTO(fb_map) rows = {0};
    fb_strings flags = {0};
    for (size_t m = 0; m < gate->comparison.match_count; m++) {
        const fb_match *match = &gate->comparison.matches[m];
        for (size_t i = 0; i < match->count; i++) {
            FB_AUTO_FREE char *flag =
                fb_format("--skip-row=%s:%lld", match->base->series->benchmark,
                          (long long)match->changes[i].size);
            bool open = !match->changes[i].decided && !gate->sides[side_of(gate, match)].finished;
            fb_map_at(&rows, flag)->number += open;
            if (open)
                fb_strings_add_once(needed, match->base->series->benchmark);
        }
    }
    /* A build that cannot take turns may be too old to know the flag. */
    for (size_t i = 0; !gate->alternated && i < rows.count; i++)
        if (!rows.entries[i]->number)
            fb_strings_add(&flags, "%s", rows.entries[i]->key);
    return flags;
}

static bool runs_any(const fb_cell *cell, const fb_strings *benchmarks)
{
    bool found = fb_strings_find(benchmarks, cell->benchmark->name) >= 0;
    for (size_t i = 0; i < cell->companions.count; i++)
        found |= fb_strings_find(benchmarks, cell->companions.items[i]) >= 0;
    return found;
}

static void take_launch(fb_gate_side *side, const fb_launch_result *launch)
{
    if (launch->outcome != FB_NO_OUTCOME)
        fb_strings_add(&side->paths, "%s", launch->path);
    if (launch->outcome == FB_LAUNCH_OK || fb_interrupted())
        return;
    side->outcome = launch->record ? launch->outcome : FB_LAUNCH_UNAVAILABLE;
    side->failure = launch->record ? fb_format("%s (see %s)", fb_launch_failure(launch),
                                               fb_json_get(launch->record, "log"))
                                   : fb_copy("too few nodes remain");
    side->finished = true;
}

/* Adds the time of the launches that are resumed to `earlier`. */
static fb_status launch_round(fb_runner *runner, const fb_gate_request *request, fb_gate *gate,
                              double *earlier, fb_error *error)
{
    FB_AUTO(fb_strings) needed = {0};
    FB_AUTO(fb_strings) flags = skip_flags(gate, &needed);
    for (size_t g = 0; g < request->group_count && !gate->sides->finished && !fb_interrupted();
         g++) {
        FB_AUTO(fb_group_result) result = {0};
        fb_cell_group sides = {0};
        size_t owners[FB_MOST_SIDES] = {0};
        for (size_t s = 0; s < gate->side_count; s++) {
            owners[sides.count] = s;
            if (!gate->sides[s].finished)
                sides.cells[sides.count++] = request->groups[g].cells[s];
        }
        if (sides.count < 2 || (needed.count && !runs_any(sides.cells[0], &needed)))
            continue;
        FB_TRY(fb_runner_launch(runner, &sides, gate->next_round, 0, &flags, &result, error));
        *earlier += result.resumed ? result.seconds : 0;
        bool all_well = true;
        for (size_t s = 0; s < sides.count; s++) {
            take_launch(&gate->sides[owners[s]], &result.launches[s]);
            all_well &= result.launches[s].outcome == FB_LAUNCH_OK;
        }
        gate->alternated |= all_well && !result.took_turns;
    }
    gate->rounds++;
    gate->next_round++;
    return FB_OK;
}

static void check_axis(const char *axis, const fb_gate_side *base, fb_gate_side *side)
{
    if (side->failure || (base != side && base->failure))
        return;
    side->failure = fb_why_axis_did_nothing(axis, &base->results, &side->results);
    if (side->failure) {
        side->outcome = FB_LAUNCH_UNAVAILABLE;
        side->finished = true;
    }
}

static fb_status look(const fb_gate_request *request, fb_gate *gate, fb_error *error)
{
    fb_comparison_free(&gate->comparison);
    gate->comparison = (fb_comparison){0};
    for (size_t s = 0; s < gate->side_count; s++) {
        fb_gate_side *side = &gate->sides[s];
        fb_results_free(&side->results);
        side->results = (fb_results){0};
        if (side->paths.count)
            FB_TRY(fb_results_load(&side->results, &side->paths, error));
        if (request->axis)
            check_axis(request->axis, gate->sides, side);
        fb_add_side(&gate->comparison, request->names[s], &side->results);
    }
    fb_compare_so_far(&gate->comparison, request->threshold, request->sought);
    return FB_OK;
}

/* A pass needs a figure for every row of the base, and none that cannot be believed. */
static bool lacks_figures(const fb_gate *gate, size_t s, size_t rows)
{
    const fb_results *base = &gate->sides->results, *own = &gate->sides[s].results;
    size_t wanted = 0;
    bool faulty = false;
    for (size_t c = 0; c < base->curve_count; c++)
        wanted += base->curves[c].row_count;
    for (size_t i = 0; i < own->sample_count; i++)
        faulty |= fb_sample_fault(&own->samples[i]) != NULL;
    return faulty || !rows || rows < wanted;
}

static void answer(const fb_gate_request *request, fb_gate *gate, size_t s)
{
    fb_gate_side *side = &gate->sides[s];
    size_t rows = 0, open = 0, found = 0;
    for (size_t m = 0; m < gate->comparison.match_count; m++) {
        const fb_match *match = &gate->comparison.matches[m];
        for (size_t i = 0; side_of(gate, match) == s && i < match->count; i++) {
            rows++;
            open += !match->changes[i].decided;
            found += match->changes[i].verdict == request->sought;
        }
    }
    if (!side->failure && !gate->sides->failure && lacks_figures(gate, s, rows)) {
        side->outcome = FB_LAUNCH_ERROR;
        side->failure =
            fb_copy("some rows of the base have no sound figure on this side to be compared with");
    }
    if (found && !side->found_after)
        side->found_after = gate->rounds;
    side->answer = side->failure || (gate->sides->failure && !side->finished) ? FB_GATE_FAILED
                   : found                                                    ? FB_GATE_FOUND
                   : open                                                     ? FB_GATE_UNDECIDED
                                                                              : FB_GATE_RULED_OUT;
    side->finished = side->answer == FB_GATE_FAILED || !open ||
                     (found && !request->every_row && 2 * gate->rounds >= 3 * side->found_after);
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
    double start = fb_now(), earlier = 0, latest = 0;
    *gate = (fb_gate){.side_count = request->groups->count, .next_round = request->first_round};
    runner->rounds = 0;
    for (size_t s = 0; s < gate->side_count; s++)
        gate->sides[s].outcome = FB_LAUNCH_OK;
    for (bool open = true; open && (!gate->rounds || gate->seconds + latest <= request->within);) {
        FB_TRY(launch_round(runner, request, gate, &earlier, error));
        if (fb_interrupted())
            return FB_OK;
        FB_TRY(look(request, gate, error));
        open = false;
        for (size_t s = 1; s < gate->side_count; s++) {
            answer(request, gate, s);
            open |= !gate->sides[s].finished;
        }
        runner->progress.done++;
        latest = earlier + fb_now() - start - gate->seconds;
        gate->seconds += latest;
    }
    foresee(gate, latest);
    return FB_OK;
}
