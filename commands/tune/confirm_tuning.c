/* Judges what the screen favours against the defaults, on fresh launches. A gate of a few rows
 * shows the gain in few pairs. A gate of all rows then shows what it costs at other sizes,
 * and one of the held plan what it costs in other benchmarks and transports. */
#include "commands/tune/tune.h"

#include "launch/node_survey.h"

#include <math.h>
#include <string.h>

enum { PROOF_ROWS = 3 };
#define FOR_LAUNCHES 0.93 /* of --within, since some time passes between them */

/* Of the time that is left. */
#define FOR_A_GAIN 0.6
#define FOR_ALL_SIZES 0.25
#define FOR_A_LOSS 0.6

/* Changes beyond the threshold, sure or not, must add up to a gain. */
static bool gains_on_the_whole(const fb_comparison *comparison)
{
    double sum = 0;
    for (size_t m = 0; m < comparison->match_count; m++) {
        const fb_match *match = &comparison->matches[m];
        for (const fb_change *row = match->changes; row < match->changes + match->count; row++)
            if (fb_direction_of(row->ratio, match->base->higher_is_better, comparison->threshold) !=
                FB_SAME)
                sum += (match->base->higher_is_better ? 1 : -1) * log(row->ratio);
    }
    return sum > 0;
}

static double gain_over_defaults(const fb_candidate *candidate, size_t row)
{
    double sum = 0;
    for (; candidate; candidate = candidate->base)
        sum += isnan(fb_candidate_gain(candidate, row)) ? 0 : fb_candidate_gain(candidate, row);
    return sum;
}

static void choose_rows(const fb_tuning *t, const fb_candidate *finalist, bool *wanted)
{
    for (size_t r = 0; r < t->screen.row_count; r++) {
        double gain = gain_over_defaults(finalist, r);
        size_t better = 0;
        for (size_t other = 0; other < t->screen.row_count; other++)
            better += gain_over_defaults(finalist, other) > gain;
        wanted[r] = !better || (better < PROOF_ROWS && gain > 0);
    }
}

static bool has_wanted_row(const fb_screen *screen, size_t cell, const bool *wanted)
{
    bool found = false;
    for (size_t r = 0; r < screen->row_count; r++)
        found |= wanted[r] && screen->rows[r].cell == cell;
    return found;
}

/* That the sides differ in these settings, and in the label that names them, is no news. */
static void forget_differences(fb_strings *differences, const fb_strings *settings,
                               const char *stage)
{
    FB_AUTO(fb_strings) starts = {0}, lines = {0};
    fb_strings_add(&starts, "%s:", stage);
    for (size_t i = 0; i < settings->count; i++)
        fb_strings_add(&starts, "%.*s:", (int)strcspn(settings->items[i], "="), settings->items[i]);
    fb_strings_add_all(&lines, differences);
    for (size_t i = 0; i < lines.count; i++)
        for (size_t k = 0; k < starts.count; k++)
            if (fb_starts_with(lines.items[i], starts.items[k]))
                fb_strings_remove(differences, lines.items[i]);
}

/* `wanted` is NULL for all rows. The request's `within` is a share of the time that is left. */
static fb_status run_gate(fb_tuning *t, const fb_trial *trial, const char *kind,
                          const fb_matrix *matrix, const bool *wanted, fb_gate_request request,
                          fb_gate *gate, fb_error *error)
{
    const fb_plan *plan = t->runner.plan;
    const fb_candidate *sides[] = {&(fb_candidate){.name = "defaults"}, trial->finalist};
    FB_AUTO_FREE char *stage = fb_format("%s%.0zu", kind, trial->number);
    FB_AUTO_FREE fb_cell *cells = fb_alloc(2 * matrix->count, sizeof *cells);
    FB_AUTO_FREE fb_cell_group *groups = fb_alloc(matrix->count, sizeof *groups);
    size_t count = 0;
    for (size_t c = 0; c < matrix->count; c++) {
        for (size_t s = 0; s < 2 && (!wanted || has_wanted_row(&t->screen, c, wanted));
             s++, count++) {
            cells[count] = fb_candidate_cell(sides[s], &matrix->cells[c], stage);
            if (wanted)
                fb_narrow_sizes(&t->screen, c, wanted, &cells[count].arguments);
            groups[count / 2].cells[groups[count / 2].count++] = &cells[count];
        }
    }
    bool goes_on = gate->rounds; /* from an earlier call, whose launches it finds again */
    t->seconds -= gate->seconds;
    fb_gate_free(gate);
    request.groups = groups;
    request.group_count = count / 2;
    request.names[0] = "defaults";
    request.names[1] = "tuned";
    request.threshold = plan->threshold;
    request.within *= FOR_LAUNCHES * plan->within - t->seconds;
    size_t resumed = t->runner.resumed;
    fb_status status = fb_gate_run(&t->runner, &request, gate, error);
    t->runner.resumed = goes_on ? resumed : t->runner.resumed;
    fb_progress_clear(&t->runner.progress);
    t->runner.progress.current = NULL; /* it pointed into a cell */
    for (size_t i = 0; i < count; i++)
        fb_cell_free(&cells[i]);
    fb_end_if_interrupted();
    FB_TRY(status);
    if (gate->sides->failure)
        return fb_fail(error, fb_exit_status(gate->sides->outcome), "the defaults did not run: %s",
                       gate->sides->failure);
    forget_differences(&gate->comparison.differences, &trial->finalist->settings, stage);
    t->seconds += gate->seconds;
    /* Nothing that crashes, hangs or corrupts data anywhere is advised. */
    trial->finalist->failed = gate->answer == FB_GATE_FAILED;
    if (trial->finalist->failed)
        fb_candidate_drop(trial->finalist, "%s",
                          gate->sides[1].failure ? gate->sides[1].failure
                                                 : gate->sides[1].losses.items[0]);
    return FB_OK;
}

fb_status fb_confirm_tuning(fb_tuning *t, fb_trial *trial, fb_error *error)
{
    FB_AUTO_FREE bool *wanted = fb_alloc(t->screen.row_count, sizeof *wanted);
    fb_candidate *finalist = trial->finalist;
    fb_gate_request gains = {.sought = FB_FASTER, .within = FOR_A_GAIN};
    choose_rows(t, finalist, wanted);
    fb_progress_say(&t->runner.progress, "Confirming on fresh launches: %s", finalist->name);
    FB_TRY(run_gate(t, trial, "proof", &t->runner.matrix, wanted, gains, &trial->proof, error));
    t->out_of_time |= trial->proof.answer == FB_GATE_UNDECIDED;
    if (trial->proof.answer != FB_GATE_FOUND) {
        fb_candidate_drop(finalist, "no %sgain on fresh launches",
                          trial->proof.answer == FB_GATE_UNDECIDED ? "sure " : "");
        return FB_OK;
    }
    gains.within = FOR_ALL_SIZES;
    if (trial->proof.comparison.rows < t->screen.row_count)
        FB_TRY(run_gate(t, trial, "sweep", &t->runner.matrix, NULL, gains, &trial->sweep, error));
    if (!gains_on_the_whole(&fb_widest_gate(trial)->comparison))
        fb_candidate_drop(finalist, "loses more than it gains on fresh launches");
    return FB_OK;
}

fb_status fb_open_held_plan(fb_tuning *t, fb_error *error)
{
    const fb_plan *plan = t->runner.plan;
    fb_strings *words = &t->held_words;
    fb_strings_add(words, "gate");
    fb_strings_add(words, "--plan=%s", plan->hold);
    fb_strings_add(words, "--timeout=%g", plan->timeout < 0 ? FB_TUNING_TIMEOUT : plan->timeout);
    if (plan->folder)
        fb_strings_add(words, "--output=%s", plan->folder);
    if (plan->dry_run)
        fb_strings_add(words, "--dry-run");
    bool on_nccl = t->runner.matrix.cells->uses_nccl;
    if (on_nccl)
        fb_strings_add(words, "--api=nccl");
    for (size_t c = 0; c < t->runner.matrix.count; c++)
        fb_add_cell_options(words, plan, &t->runner.matrix.cells[c], false,
                            on_nccl ? "api" : "transport,api");
    FB_AUTO_FREE char **argv =
        memcpy(fb_alloc(words->count + 1, sizeof *argv), words->items, words->count * sizeof *argv);
    if (fb_plan_parse(&t->held_plan, FB_FOR_GATE, (int)words->count, argv, error) ||
        fb_expand_by_survey(&t->held_plan, error) ||
        fb_matrix_build(&t->held, &t->held_plan, error))
        return fb_error_at(error, "--hold %s", plan->hold);
    return FB_OK;
}

/* A row that is undecided is named if it leans towards a loss, and otherwise counted. */
static void add_doubts(fb_strings *doubts, const fb_gate *hold)
{
    const fb_comparison *comparison = &hold->comparison;
    size_t others = 0;
    for (size_t m = 0; m < comparison->match_count; m++) {
        const fb_match *match = &comparison->matches[m];
        for (size_t i = 0; i < match->count; i++) {
            const fb_change *row = &match->changes[i];
            bool leans = fb_direction_of(row->ratio, match->base->higher_is_better,
                                         comparison->threshold) == FB_SLOWER;
            others += !row->decided && !leans;
            if (row->decided || !leans)
                continue;
            FB_AUTO(fb_text) name = fb_range_name(match, i, i + 1);
            fb_strings_add(doubts, "%s perhaps %s slower", name.data,
                           fb_amount_word(row->ratio).text);
        }
    }
    if (others)
        fb_strings_add(doubts,
                       "%zu %sof %zu rows seem no slower, but had too little time to be sure",
                       others, doubts->count ? "more " : "", comparison->rows);
    for (size_t i = 0; i < hold->sides->losses.count; i++)
        fb_strings_add(doubts, "not checked: %s", hold->sides->losses.items[i]);
}

fb_status fb_hold_tuning(fb_tuning *t, fb_trial *trial, bool in_full, fb_error *error)
{
    fb_progress_say(&t->runner.progress, "Looking for what it slows: %s", trial->finalist->name);
    FB_TRY(run_gate(t, trial, "hold", &t->held, NULL,
                    (fb_gate_request){.sought = FB_SLOWER,
                                      .within = in_full ? 1 : FOR_A_LOSS,
                                      .every_row = in_full,
                                      .goes_on = true,
                                      .may_lack_transports = true},
                    &trial->hold, error));
    fb_strings_free(&trial->costs);
    fb_strings_free(&trial->doubts);
    FB_AUTO(fb_strings) at_other_sizes =
        fb_describe_stretches(&fb_widest_gate(trial)->comparison, FB_SLOWER);
    trial->costs = fb_describe_stretches(&trial->hold.comparison, FB_SLOWER);
    trial->doubts = (fb_strings){0};
    fb_strings_add_all(&trial->costs, &at_other_sizes);
    add_doubts(&trial->doubts, &trial->hold);
    return FB_OK;
}

void fb_trial_free(fb_trial *trial)
{
    fb_gate_free(&trial->proof);
    fb_gate_free(&trial->sweep);
    fb_gate_free(&trial->hold);
    fb_strings_free(&trial->costs);
    fb_strings_free(&trial->doubts);
}

const fb_gate *fb_widest_gate(const fb_trial *trial)
{
    return trial->sweep.rounds ? &trial->sweep : &trial->proof;
}
