#include "base/clock.h"
#include "base/process.h"
#include "cli/commands.h"
#include "commands/gate/gate_page.h"

static void write_verdict(const void *subject, fb_document *doc)
{
    const fb_gate *gate = subject;
    fb_write_gate_verdict(gate, doc);
    fb_write_findings(&gate->comparison, doc);
}

static json_t *gate_json(const fb_gate_outcome *outcome, const char *page)
{
    const fb_gate *gate = outcome->gate;
    FB_AUTO(fb_strings) steps = fb_steps_after_gate(outcome);
    FB_AUTO_FREE char *word = fb_copy(fb_gate_word(gate));
    fb_lower_case(word);
    json_t *all = json_pack("{ss,sI,sf,sb,sI,so,so,so,so}", "verdict", word, "pairs",
                            (json_int_t)gate->rounds, "seconds", gate->seconds, "took_turns",
                            !gate->alternated, "undecided", (json_int_t)gate->open_rows, "page",
                            fb_json_string(page), "next_steps", fb_json_strings(&steps), "failed",
                            fb_json_strings(&gate->sides[1].losses), "left_out",
                            fb_json_strings(&gate->sides[0].losses));
    fb_json_put(all, "failure", gate->sides[1].failure);
    if (gate->answer == FB_GATE_UNDECIDED) {
        fb_json_put_real(all, "smallest_change", gate->visible);
        fb_json_put_real(all, "seconds_needed", gate->seconds_needed);
    }
    json_auto_t *rows = fb_comparison_json(&gate->comparison);
    json_object_update(all, rows);
    return all;
}

static fb_status report(const fb_gate_outcome *outcome, fb_error *error)
{
    const fb_gate *gate = outcome->gate;
    fb_document doc = {.markup = (fb_markup)outcome->plan->format};
    FB_AUTO_FREE char *page = fb_format("%s/report.html", outcome->plan->folder);
    /* Nothing has been learnt about the new side's speed. */
    for (size_t i = 0; gate->sides->failure && i < gate->sides[1].losses.count; i++)
        fb_warn("the new side failed too: %s", gate->sides[1].losses.items[i]);
    for (size_t s = 0; s < 2; s++)
        if (gate->sides[s].failure && (!s || gate->sides[s].outcome == FB_LAUNCH_UNAVAILABLE))
            return fb_fail(error, fb_exit_status(gate->sides[s].outcome),
                           "the %s, %s, did not run as asked: %s", s ? "new side" : "base",
                           outcome->request->names[s], gate->sides[s].failure);
    if (doc.markup == FB_AS_JSON) {
        fb_print_json(gate_json(outcome, page));
    } else if (outcome->plan->is_upgrade && doc.markup != FB_AS_CSV) {
        fb_write_gate_page(outcome, &doc);
        fb_print_document(&doc);
    } else {
        fb_print_comparison(&gate->comparison, doc.markup, write_verdict, gate);
    }
    FB_TRY(fb_save_gate_page(outcome, page, error));
    if (doc.markup == FB_AS_TEXT)
        printf("\nThe page, with every row and warning: %s\n", page);
    return gate->answer == FB_GATE_RULED_OUT   ? FB_OK
           : gate->answer == FB_GATE_UNDECIDED ? FB_UNDECIDED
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
    if (result.answer == FB_GATE_UNDECIDED && !runner.made)
        runner.resumed = 0;
    fb_report_resumed(&runner);
    return report(&(fb_gate_outcome){&result, &request, &plan}, error);
}

const fb_command fb_gate_command = {
    "gate",
    "[BENCHMARK]... SIDES [OPTION]... -o DIR [-- BENCHMARK FLAGS]",
    "Say whether the second of two sides is slower than the first (by default in latency and bw).",
    fb_plan_options,
    FB_GATE_OPTIONS,
    gate};
