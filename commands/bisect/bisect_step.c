#include "commands/bisect/bisect_step.h"

#include "base/clock.h"
#include "base/process.h"
#include "commands/run/rounds.h"
#include "stats/rates.h"

#include <math.h>
#include <string.h>

enum { USUAL_LAUNCHES = 150, MIDDLE_ALLOWANCE = 4 };
/* The rates are compared after every round, so stopping early asks for more than the last look. */
#define EARLY_P 0.001
#define FINAL_P 0.04
#define ODDS 200.0 /* at which a middle revision is taken for one of the ends */

void fb_step_free(fb_step *step)
{
    fb_gate_free(&step->gate);
    free(step->folder);
    free(step->failures[0]);
    free(step->failures[1]);
}

fb_slowdown fb_slowdown_of(const fb_match *match, const fb_change *change)
{
    if (match->base->higher_is_better)
        return (fb_slowdown){1 / change->ratio, 1 / change->interval.high,
                             1 / change->interval.low};
    return (fb_slowdown){change->ratio, change->interval.low, change->interval.high};
}

static fb_status gate(fb_runner *runner, fb_step *step, fb_error *error)
{
    FB_AUTO_FREE fb_cell_group *groups = NULL;
    fb_gate_request request;
    FB_TRY(fb_gate_request_for(runner, &request, &groups, error));
    runner->progress = (fb_progress){.start = fb_now(), .duration = request.within};
    FB_TRY(fb_gate_run(runner, &request, &step->gate, error));
    const fb_comparison *comparison = &step->gate.comparison;
    step->answer = step->gate.answer;
    for (size_t s = 0; s < 2; s++) {
        const fb_gate_side *side = &step->gate.sides[s];
        step->outcomes[s] = side->outcome;
        step->failures[s] = side->failure ? fb_copy(side->failure) : NULL;
        step->launches[s] = step->gate.rounds;
    }
    step->slowdown = NAN;
    for (size_t m = 0; m < comparison->match_count; m++) {
        const fb_match *match = &comparison->matches[m];
        for (size_t i = 0; i < match->count; i++) {
            step->slowdown = fmax(step->slowdown, fb_slowdown_of(match, &match->changes[i]).factor);
            step->leans_bad |=
                fb_direction_of(match->changes[i].ratio, match->base->higher_is_better,
                                step->threshold) == FB_SLOWER;
        }
    }
    return FB_OK;
}

static void count_launch(void *state, const fb_cell *cell, const fb_launch_result *launch)
{
    fb_step *step = state;
    size_t side = !strcmp(fb_json_get(cell->axes, step->sides[1]->is_build ? "build" : "ucx"),
                          step->sides[1]->label);
    step->launches[side]++;
    if (launch->outcome == FB_LAUNCH_OK)
        return;
    step->failed[side]++;
    /* What cannot start says nothing about the fault. The loader's exit code is that of a shell. */
    if (launch->outcome == FB_LAUNCH_UNAVAILABLE || !launch->record ||
        fb_json_get_count(launch->record, "exit") == FB_NOT_FOUND) {
        step->answer = FB_GATE_FAILED;
        step->outcomes[side] = FB_LAUNCH_UNAVAILABLE;
    }
    free(step->failures[side]);
    step->failures[side] = fb_copy(fb_launch_failure(launch));
}

/* Wald's sequential test between the two rates. */
static void weigh_middle(fb_step *step)
{
    const double *rates = step->rates;
    double log_odds =
        (double)step->failed[1] * log(rates[1] / rates[0]) +
        (double)(step->launches[1] - step->failed[1]) * log((1 - rates[1]) / (1 - rates[0]));
    step->leans_bad = log_odds > 0;
    if (fabs(log_odds) >= log(ODDS))
        step->answer = step->leans_bad ? FB_GATE_FOUND : FB_GATE_RULED_OUT;
}

static void weigh_both(fb_step *step, bool last)
{
    double p = fb_excess_p(step->failed[1], step->launches[1], step->failed[0] + step->failed[1],
                           step->launches[0] + step->launches[1]);
    step->leans_bad = step->failed[1] > step->failed[0];
    if (p <= (last ? FINAL_P : EARLY_P))
        step->answer = FB_GATE_FOUND;
    else if (last && !step->leans_bad)
        step->answer = FB_GATE_RULED_OUT;
}

static bool weigh(void *state, bool last)
{
    fb_step *step = state;
    if (step->answer != FB_GATE_FAILED && step->kind == FB_STEP_MIDDLE)
        weigh_middle(step);
    else if (step->answer != FB_GATE_FAILED)
        weigh_both(step, last);
    return step->answer != FB_GATE_UNDECIDED;
}

/* Named after all that may differ between the steps of one command. */
static char *folder_of(const fb_plan *plan, const fb_step *step, const fb_strings *sides)
{
    FB_AUTO_FREE char *benchmarks = fb_strings_join(step->benchmarks, "\n"),
                      *label = fb_copy(step->sides[1]->label);
    FB_AUTO_FREE char *key = fb_format("%s\n%s\n%s", sides->items[0], sides->items[1], benchmarks);
    for (char *at = label; (at = strchr(at, '/'));)
        *at = '_';
    return fb_format("%s/%s-%.60s-%08x", plan->folder,
                     fb_choice_name(FB_CHOICES(FB_STEP_KINDS), (int)step->kind).text, label,
                     (unsigned)fb_hash(key, strlen(key)));
}

fb_status fb_step_run(const fb_plan *plan, fb_step *step, fb_error *error)
{
    FB_AUTO(fb_strings) sides = {0};
    fb_plan own = *plan; /* it borrows all that it holds */
    FB_AUTO(fb_runner) runner = {0};
    if (step->sides[0]->is_build != step->sides[1]->is_build)
        return fb_fail(error, FB_USAGE,
                       "only one of %s and %s installed an MPI or fabricbench; --make must install "
                       "the same for every commit",
                       step->sides[0]->label, step->sides[1]->label);
    for (size_t s = 0; s < 2; s++) {
        fb_strings_add(&sides, "%s=%s", step->sides[s]->label, step->sides[s]->prefix);
        step->outcomes[s] = FB_LAUNCH_OK;
    }
    *(step->sides[0]->is_build ? &own.builds : &own.ucx) = sides;
    own.folder = step->folder = folder_of(plan, step, &sides);
    own.benchmarks = *step->benchmarks;
    own.threshold = step->threshold;
    own.purpose = plan->soaks ? FB_FOR_SOAK : FB_FOR_GATE;
    own.take_turns = !plan->soaks;
    own.launches = plan->launches ? plan->launches : USUAL_LAUNCHES;
    /* The middle of a soak is held against the rates of the ends, so it is launched alone. */
    if (plan->soaks && step->kind == FB_STEP_MIDDLE) {
        own.launches *= MIDDLE_ALLOWANCE;
        *(step->sides[0]->is_build ? &own.builds : &own.ucx) = (fb_strings){sides.items + 1, 1};
    }
    FB_TRY(fb_runner_open(&runner, &own, error));
    FB_TRY(plan->soaks ? fb_run_rounds(&runner, &(fb_watcher){step, count_launch, weigh}, error)
                       : gate(&runner, step, error));
    step->made = runner.made;
    step->resumed = runner.resumed;
    return FB_OK;
}

const char *fb_step_verdict(const fb_step *step)
{
    static const char *const words[] = {
        [FB_GATE_RULED_OUT] = "good", [FB_GATE_FOUND] = "bad", [FB_GATE_FAILED] = "did not run"};
    return step->answer != FB_GATE_UNDECIDED ? words[step->answer]
           : step->leans_bad                 ? "leans bad"
                                             : "leans good";
}

char *fb_step_evidence(const fb_step *step)
{
    if (step->answer == FB_GATE_FAILED)
        return fb_copy("-");
    if (step->gate.rounds)
        return fb_format("%.3f times as slow in %zu pair%s", step->slowdown, step->gate.rounds,
                         step->gate.rounds == 1 ? "" : "s");
    if (step->kind == FB_STEP_MIDDLE)
        return fb_format("%zu of %zu failed", step->failed[1], step->launches[1]);
    return fb_format("%zu of %zu failed, against %zu of %zu", step->failed[1], step->launches[1],
                     step->failed[0], step->launches[0]);
}
