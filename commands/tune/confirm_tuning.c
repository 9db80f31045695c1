/* Judges what the screen favours against the defaults, on fresh launches. A gate of a few rows
 * shows the gain in few pairs. A gate of all rows then shows what it costs elsewhere. */
#include "commands/tune/tune.h"

#include <math.h>
#include <string.h>

enum { PROOF_ROWS = 3 };
#define FOR_LAUNCHES 0.93 /* of --within, since some time passes between them */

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

static void choose_rows(const fb_tuning *t, bool *wanted)
{
    for (size_t r = 0; r < t->screen.row_count; r++) {
        double gain = gain_over_defaults(t->finalist, r);
        size_t better = 0;
        for (size_t other = 0; other < t->screen.row_count; other++)
            better += gain_over_defaults(t->finalist, other) > gain;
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

/* `wanted` is NULL for all rows. It may take `share` of the time that is left. */
static fb_status run_gate(fb_tuning *t, const char *stage, const bool *wanted, double share,
                          fb_gate *gate, fb_error *error)
{
    const fb_plan *plan = t->runner.plan;
    const fb_matrix *matrix = &t->runner.matrix;
    const fb_candidate *sides[] = {&(fb_candidate){.name = "defaults"}, t->finalist};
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
    fb_gate_request request = {.groups = groups,
                               .group_count = count / 2,
                               .names = {"defaults", "tuned"},
                               .threshold = plan->threshold,
                               .within = share * (FOR_LAUNCHES * plan->within - t->seconds),
                               .sought = FB_FASTER};
    fb_status status = fb_gate_run(&t->runner, &request, gate, error);
    fb_progress_clear(&t->runner.progress);
    t->runner.progress.current = NULL; /* it pointed into a cell */
    for (size_t i = 0; i < count; i++)
        fb_cell_free(&cells[i]);
    fb_end_if_interrupted();
    FB_TRY(status);
    if (gate->sides->failure)
        return fb_fail(error, fb_exit_status(gate->sides->outcome), "the defaults did not run: %s",
                       gate->sides->failure);
    forget_differences(&gate->comparison.differences, &t->finalist->settings, stage);
    t->seconds += gate->seconds;
    t->out_of_time |= gate->sides[1].answer == FB_GATE_UNDECIDED;
    t->finalist->failed = gate->sides[1].answer == FB_GATE_FAILED;
    if (t->finalist->failed)
        fb_candidate_drop(t->finalist, "%s", gate->sides[1].failure);
    return FB_OK;
}

fb_status fb_confirm_tuning(fb_tuning *t, fb_candidate *best, size_t attempt, fb_error *error)
{
    FB_AUTO_FREE bool *wanted = fb_alloc(t->screen.row_count, sizeof *wanted);
    FB_AUTO_FREE char *proof = fb_format("proof%.0zu", attempt),
                      *sweep = fb_format("sweep%.0zu", attempt);
    fb_gate_free(&t->proof);
    fb_gate_free(&t->sweep);
    t->proof = t->sweep = (fb_gate){0};
    t->finalist = best;
    choose_rows(t, wanted);
    fb_progress_say(&t->runner.progress, "Confirming on fresh launches: %s", best->name);
    FB_TRY(run_gate(t, proof, wanted, 0.6, &t->proof, error));
    if (t->proof.sides[1].answer != FB_GATE_FOUND) {
        fb_candidate_drop(best, "no %sgain on fresh launches",
                          t->proof.sides[1].answer == FB_GATE_UNDECIDED ? "sure " : "");
        return FB_OK;
    }
    if (t->proof.comparison.rows < t->screen.row_count)
        FB_TRY(run_gate(t, sweep, NULL, 1, &t->sweep, error));
    if (!gains_on_the_whole(&fb_widest_gate(t)->comparison))
        fb_candidate_drop(best, "loses more than it gains on fresh launches");
    t->wins = !best->dropped;
    return FB_OK;
}

const fb_gate *fb_widest_gate(const fb_tuning *t)
{
    return t->sweep.side_count ? &t->sweep : &t->proof;
}
