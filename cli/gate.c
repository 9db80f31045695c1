#include "commands/gate/gate.h"

#include "base/clock.h"
#include "base/process.h"
#include "base/units.h"
#include "cli/commands.h"

#include <math.h>

static const char *result_word(const fb_gate *gate)
{
    static const char *const words[] = {[FB_GATE_UNDECIDED] = "UNDECIDED",
                                        [FB_GATE_RULED_OUT] = "PASSED",
                                        [FB_GATE_FOUND] = "SLOWER",
                                        [FB_GATE_FAILED] = "FAILED"};
    return words[gate->sides[1].answer];
}

static void write_verdict(const void *subject, fb_document *doc)
{
    const fb_gate *gate = subject;
    const fb_comparison *comparison = &gate->comparison;
    const fb_gate_side *new = &gate->sides[1];
    size_t open = 0;
    for (size_t m = 0; m < comparison->match_count; m++)
        for (size_t i = 0; i < comparison->matches[m].count; i++)
            open += !comparison->matches[m].changes[i].decided;
    if (!comparison->rows)
        fb_doc_verdict(doc, false, "%s: %s against %s", result_word(gate),
                       comparison->sides[1].name, comparison->sides->name);
    else
        fb_doc_verdict(
            doc, new->answer == FB_GATE_RULED_OUT,
            "%s: %s against %s: %zu of %zu rows slower by %g%%, %zu undecided, after %zu "
            "pair%s of launches in %s",
            result_word(gate), comparison->sides[1].name, comparison->sides->name,
            comparison->verdicts[FB_SLOWER], comparison->rows, 100 * comparison->threshold, open,
            gate->rounds, gate->rounds == 1 ? "" : "s", fb_duration_word(gate->seconds).text);
    if (new->failure)
        fb_doc_line(doc, "%s: %s", comparison->sides[1].name, new->failure);
    if (new->answer == FB_GATE_UNDECIDED) {
        if (isnan(gate->visible))
            fb_doc_line(doc, "So few pairs could not have shown a change of any size.");
        else
            fb_doc_line(
                doc,
                "The smallest change that every row could have told from none is about %.1f%%.",
                100 * gate->visible);
        fb_doc_line(doc,
                    "Deciding would take about %s in all. The same command with a larger --within "
                    "goes on from here.",
                    fb_duration_word(gate->seconds_needed).text);
    }
    if (gate->alternated)
        fb_doc_line(doc, "In some or all pairs the sides could not take turns, and were launched "
                         "one after the other.");
    fb_write_findings(comparison, doc);
}

static json_t *gate_json(const fb_gate *gate)
{
    FB_AUTO_FREE char *word = fb_copy(result_word(gate));
    fb_lower_case(word);
    json_t *all = json_pack("{ss,sI,sf,sb}", "verdict", word, "pairs", (json_int_t)gate->rounds,
                            "seconds", gate->seconds, "took_turns", !gate->alternated);
    fb_json_put(all, "failure", gate->sides[1].failure);
    if (gate->sides[1].answer == FB_GATE_UNDECIDED) {
        fb_json_put_real(all, "smallest_change", gate->visible);
        fb_json_put_real(all, "seconds_needed", gate->seconds_needed);
    }
    json_auto_t *rows = fb_comparison_json(&gate->comparison);
    json_object_update(all, rows);
    return all;
}

static fb_status report(const fb_gate *gate, const fb_gate_request *request, fb_markup markup,
                        fb_error *error)
{
    /* Nothing has been learnt about the new side's speed. */
    for (size_t s = 0; s < 2; s++)
        if (gate->sides[s].failure && (!s || gate->sides[s].outcome == FB_LAUNCH_UNAVAILABLE))
            return fb_fail(error, fb_exit_status(gate->sides[s].outcome),
                           "the %s, %s, did not run as asked: %s", s ? "new side" : "base",
                           request->names[s], gate->sides[s].failure);
    if (markup == FB_AS_JSON)
        fb_print_json(gate_json(gate));
    else
        fb_print_comparison(&gate->comparison, markup, write_verdict, gate);
    fb_gate_answer answer = gate->sides[1].answer;
    return answer == FB_GATE_RULED_OUT   ? FB_OK
           : answer == FB_GATE_UNDECIDED ? FB_UNDECIDED
                                         : FB_VERDICT;
}

static fb_status gate(int argc, char **argv, fb_error *error)
{
    FB_AUTO(fb_plan) plan = {0};
    FB_AUTO(fb_runner) runner = {0};
    FB_AUTO(fb_gate) result = {0};
    FB_AUTO_FREE fb_cell_group *groups = NULL;
    fb_gate_request request;
    FB_TRY(fb_plan_parse(&plan, FB_FOR_GATE, argc, argv, error));
    FB_TRY(fb_runner_open(&runner, &plan, error));
    FB_TRY(fb_gate_request_for(&runner, &request, &groups, error));
    if (groups->count != 2)
        return fb_fail(error, FB_USAGE,
                       "%s has %zu values, but a gate has two sides; for more, use 'run "
                       "--take-turns' and compare",
                       runner.matrix.side_axes.items[0], groups->count);
    for (size_t g = 0; plan.dry_run && g < request.group_count; g++)
        FB_TRY(fb_runner_print(&runner, &groups[g], error));
    if (plan.dry_run) {
        printf("# again and again, for at most %s\n", fb_duration_word(plan.within).text);
        return FB_OK;
    }
    runner.progress = (fb_progress){.start = fb_now(), .duration = plan.within};
    FB_TRY(fb_gate_run(&runner, &request, &result, error));
    if (fb_interrupted())
        return FB_OK;
    /* An undecided gate says itself how to go on. */
    if (result.sides[1].answer == FB_GATE_UNDECIDED && !runner.made)
        runner.resumed = 0;
    fb_report_resumed(&runner);
    return report(&result, &request, (fb_markup)plan.format, error);
}

const fb_command fb_gate_command = {
    "gate",
    "[BENCHMARK]... SIDES [OPTION]... -o DIR [-- BENCHMARK FLAGS]",
    "Say whether the second of two sides is slower than the first (by default in latency and bw).",
    fb_plan_options,
    FB_GATE_OPTIONS,
    gate};
