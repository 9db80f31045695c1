#include "commands/tune/tune.h"

#include "base/units.h"
#include "cli/commands.h"

#include <math.h>

static const char *fate(const fb_tuning *t, const fb_candidate *candidate)
{
    return candidate->dropped                              ? candidate->dropped
           : t->winner && candidate == t->winner->finalist ? "confirmed"
                                                           : "gains";
}

static void write_candidates(const fb_tuning *t, fb_document *doc)
{
    fb_doc_heading(
        doc,
        "Candidates: rough speed-ups over the defaults, or over the settings that they add to");
    fb_doc_table(doc, "candidate|mean|best|result");
    for (size_t i = 0; i < t->candidate_count; i++) {
        const fb_candidate *candidate = t->candidates[i];
        const double gains[] = {candidate->score, candidate->best};
        fb_doc_cell(doc, "%s", candidate->name);
        for (size_t k = 0; k < FB_COUNT(gains); k++)
            if (isnan(gains[k]) || candidate->failed)
                fb_doc_cell(doc, "-");
            else
                fb_doc_cell(doc, "%.2f", exp(gains[k]));
        fb_doc_cell(doc, "%s", candidate->failed ? "unusable" : fate(t, candidate));
    }
    fb_doc_end_table(doc);
}

/* What the settings cost comes before them. */
static void write_winner(const fb_tuning *t, fb_document *doc)
{
    const fb_trial *trial = t->winner;
    const fb_gate *gate = fb_gain_gate(trial);
    const fb_comparison *held = &trial->hold.comparison;
    fb_doc_verdict(
        doc, !trial->costs.count,
        "TUNED%s: %zu of %zu rows faster by %g%% and %zu slower, in %zu fresh pairs of launches. "
        "Of the %zu rows of the plan %s, %zu are slower and %zu undecided.",
        trial->costs.count ? ", AT A COST" : "", gate->comparison.verdicts[FB_FASTER],
        gate->comparison.rows, 100 * held->threshold, gate->comparison.verdicts[FB_SLOWER],
        gate->rounds, held->rows, t->runner.plan->hold, held->verdicts[FB_SLOWER],
        trial->hold.open_rows);
    for (size_t i = 0; i < trial->costs.count; i++)
        fb_doc_line(doc, "Cost: %s", trial->costs.items[i]);
    for (size_t i = 0; i < trial->doubts.count; i++)
        fb_doc_line(doc, "Undecided: %s", trial->doubts.items[i]);
    fb_doc_line(doc, "%s has:", t->script_path);
}

static void write_verdict(const void *subject, fb_document *doc)
{
    const fb_tuning *t = subject;
    const fb_trial *trial = fb_shown_trial(t);
    const fb_gate *gate = fb_gain_gate(trial);
    const fb_comparison *comparison = &gate->comparison;
    double threshold = 100 * t->runner.plan->threshold;
    if (doc->markup == FB_AS_TEXT)
        write_candidates(t, doc);
    if (t->winner)
        write_winner(t, doc);
    else
        fb_doc_verdict(doc, true,
                       "Nothing was shown to be %g%% faster on the whole: keep the defaults",
                       threshold);
    for (size_t i = 0; i < t->settings.count; i++)
        fb_doc_line(doc, "%s", t->settings.items[i]);
    for (size_t i = 0; i < t->candidate_count; i++)
        if (t->candidates[i]->failed)
            fb_doc_line(doc, "Dropped %s: %s", t->candidates[i]->name, t->candidates[i]->dropped);
    for (size_t i = 0; i < t->notes.count; i++)
        fb_doc_line(doc, "%s", t->notes.items[i]);
    if (t->winner && gate != fb_widest_gate(trial))
        fb_doc_line(doc, "Those are the rows where it gains most. The table of all sizes has "
                         "estimates for the others, which may be losses.");
    if (t->out_of_time)
        fb_doc_line(
            doc, "The time ran short. The same command with a larger --within goes on from here.");
    if (t->winner)
        fb_write_findings(comparison, doc);
    if (doc->markup == FB_AS_MARKDOWN)
        write_candidates(t, doc);
}

static json_t *tuning_json(const fb_tuning *t)
{
    json_t *settings = json_object(), *candidates = json_array();
    for (size_t i = 0; i < t->settings.count; i++)
        fb_json_put_pair(settings, t->settings.items[i]);
    for (size_t i = 0; i < t->candidate_count; i++) {
        const fb_candidate *candidate = t->candidates[i];
        json_t *one = json_pack("{so,so,sb}", "name", fb_json_string(candidate->name), "result",
                                fb_json_string(fate(t, candidate)), "failed", candidate->failed);
        fb_json_put_real(one, "mean", exp(candidate->score));
        fb_json_put_real(one, "best", exp(candidate->best));
        json_array_append_new(candidates, one);
    }
    json_t *all = json_pack(
        "{ss,so,so,sf,sb,so,so}", "verdict", t->winner ? "tuned" : "keep the defaults", "settings",
        settings, "script", fb_json_string(t->script_path), "seconds", t->seconds, "out_of_time",
        t->out_of_time, "notes", fb_json_strings(&t->notes), "candidates", candidates);
    fb_json_put(all, "rules", t->rules_path);
    const fb_trial *trial = fb_shown_trial(t);
    if (trial->finalist) {
        json_object_update_new(all, fb_comparison_json(&fb_widest_gate(trial)->comparison));
        json_object_set_new(all, "proof", fb_comparison_json(&trial->proof.comparison));
    }
    if (t->winner)
        json_object_update_new(all, json_pack("{so,so,so}", "costs", fb_json_strings(&trial->costs),
                                              "doubts", fb_json_strings(&trial->doubts), "held",
                                              fb_comparison_json(&trial->hold.comparison)));
    return all;
}

static fb_status tune(int argc, char **argv, fb_error *error)
{
    FB_AUTO(fb_plan) plan = {0};
    FB_AUTO(fb_tuning) t = {0};
    FB_TRY(fb_plan_parse(&plan, FB_FOR_TUNE, argc, argv, error));
    FB_TRY(fb_tuning_open(&t, &plan, error));
    if (plan.dry_run) {
        for (size_t c = 0; c < t.runner.matrix.count; c++)
            FB_TRY(fb_runner_print(&t.runner, &(fb_cell_group){{&t.runner.matrix.cells[c]}, 1},
                                   error));
        printf("# then with each candidate, for at most %s\n", fb_duration_word(plan.within).text);
        return FB_OK;
    }
    FB_TRY(fb_tuning_run(&t, error));
    fb_report_resumed(&t.runner);
    if (plan.format == FB_AS_JSON)
        fb_print_json(tuning_json(&t));
    else
        fb_print_comparison(&fb_widest_gate(fb_shown_trial(&t))->comparison, (fb_markup)plan.format,
                            write_verdict, &t);
    for (size_t i = 0; i < t.candidate_count; i++)
        if (!t.candidates[i]->failed)
            return FB_OK;
    return fb_fail(error, FB_UNAVAILABLE,
                   "no candidate could be used, so nothing was tuned; the reasons are above");
}

const fb_command fb_tune_command = {
    "tune",
    "[BENCHMARK]... [--env NAME=VALUE]... [OPTION]... -o DIR [-- BENCHMARK FLAGS]",
    "Find settings that are faster than the defaults, among known ones or those of --env.",
    fb_plan_options,
    FB_TUNE_OPTIONS,
    tune};
