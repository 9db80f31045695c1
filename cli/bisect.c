#include "commands/bisect/bisect.h"

#include "cli/commands.h"

#include <math.h>

static const fb_revision *last_good(const fb_bisect *b)
{
    return b->revisions.items[b->good];
}

static const fb_revision *first_bad(const fb_bisect *b)
{
    return b->revisions.items[b->bad];
}

static bool is_confirmed(const fb_bisect *b)
{
    return b->confirmation && b->confirmation->answer == FB_GATE_FOUND;
}

static const fb_step *last_step(const fb_bisect *b)
{
    return b->confirmation ? b->confirmation : b->ends;
}

static char *headline(const fb_bisect *b)
{
    const fb_plan *plan = b->revisions.plan;
    const char *good = last_good(b)->label, *bad = first_bad(b)->label;
    const char *more = plan->soaks ? "--launches" : "--within";
    FB_AUTO_FREE char *worse = plan->soaks ? fb_copy("more likely to fail")
                                           : fb_format("%g%% slower", 100 * plan->threshold);
    if (b->answer == FB_BISECT_FOUND)
        return fb_format("FOUND: %s is the first bad %s, and %s the last good one", bad,
                         plan->git ? "commit" : "revision", good);
    if (b->answer == FB_BISECT_NO_CHANGE && b->ends->failed[0])
        return fb_format(
            "NO CHANGE: the good end, %s, fails at least as often as %s; start from an older one",
            good, bad);
    if (b->answer == FB_BISECT_NO_CHANGE)
        return fb_format("NO CHANGE: the ends do not differ: %s was not %s than %s", bad, worse,
                         good);
    if (is_confirmed(b))
        return fb_format(
            "UNDECIDED: %s is good and %s is bad, but the %zu between them could not be tested",
            good, bad, b->bad - b->good - 1);
    if (last_step(b)->answer == FB_GATE_UNDECIDED)
        return fb_format(
            "UNDECIDED: %s %s be %s than %s. The same command with a larger %s goes on from here",
            bad, b->confirmation ? "is the suspect, and may or may not" : "may or may not", worse,
            good, more);
    if (!b->confirmation)
        return fb_format(
            "UNDECIDED: %s was not %s than %s, but an end of the list could not be tested", bad,
            worse, good);
    return fb_format("UNDECIDED: the search led to %s, but on fresh launches it was not %s than "
                     "%s. The change may have come in several small steps",
                     bad, worse, good);
}

static void write_steps(const fb_bisect *b, fb_document *doc)
{
    fb_doc_table(doc, "step|revision|against|evidence|verdict");
    for (size_t i = 0; i < b->step_count; i++) {
        const fb_step *step = b->steps[i];
        FB_AUTO_FREE char *evidence = fb_step_evidence(step);
        fb_doc_cell(doc, "%s", fb_choice_name(FB_CHOICES(FB_STEP_KINDS), (int)step->kind).text);
        fb_doc_cell(doc, "%s", step->sides[1]->label);
        fb_doc_cell(doc, "%s", step->sides[0]->label);
        fb_doc_cell(doc, "%s", evidence);
        fb_doc_cell(doc, "%s", fb_step_verdict(step));
    }
    fb_doc_end_table(doc);
}

static void write_verdict(const void *subject, fb_document *doc)
{
    const fb_bisect *b = subject;
    const fb_revision *bad = first_bad(b);
    FB_AUTO_FREE char *line = headline(b), *unexplained = fb_strings_join(&b->unexplained, ", ");
    if (doc->markup == FB_AS_TEXT) {
        fb_doc_heading(doc, "Steps%s%s", b->followed ? ", following " : "",
                       b->followed ? b->followed : "");
        write_steps(b, doc);
    }
    fb_doc_verdict(doc, b->answer == FB_BISECT_FOUND, "%s", line);
    if (b->confirmation && bad->subject)
        fb_doc_line(doc, "%s %s", bad->name, bad->subject);
    if (b->answer == FB_BISECT_FOUND && bad->subject &&
        fb_strings_find(&bad->parents, last_good(b)->name) < 0)
        fb_doc_line(doc, "The good commit is not its parent but came later, so the fault is older, "
                         "and was mended on the way to the good one.");
    for (size_t i = 0; i < b->revisions.count; i++)
        if (b->revisions.items[i]->skipped)
            fb_doc_line(doc, "Skipped %s: %s", b->revisions.items[i]->label,
                        b->revisions.items[i]->skipped);
    if (*unexplained && is_confirmed(b))
        fb_doc_line(doc,
                    "It explains only a part of the slowdown in %s; search the rest of the range "
                    "for those.",
                    unexplained);
    if (b->revisions.plan->soaks && last_step(b)->failures[1])
        fb_doc_line(doc, "%s fails with: %s", bad->label, last_step(b)->failures[1]);
    fb_write_findings(&last_step(b)->gate.comparison, doc);
    if (doc->markup == FB_AS_MARKDOWN)
        write_steps(b, doc);
}

static json_t *step_json(const fb_step *step)
{
    json_t *one =
        json_pack("{ss,so,so,ss,so,sI}", "step",
                  fb_choice_name(FB_CHOICES(FB_STEP_KINDS), (int)step->kind).text, "revision",
                  fb_json_string(step->sides[1]->name), "against",
                  fb_json_string(step->sides[0]->name), "verdict", fb_step_verdict(step), "folder",
                  fb_json_string(step->folder), "launches", (json_int_t)step->launches[1]);
    if (step->gate.rounds)
        fb_json_put_real(one, "slowdown", step->slowdown);
    else
        fb_json_put_count(one, "failed", (int64_t)step->failed[1]);
    return one;
}

static json_t *bisection_json(const fb_bisect *b)
{
    FB_AUTO_FREE char *line = headline(b);
    json_t *steps = json_array(), *skipped = json_object(), *suspects = json_array();
    for (size_t i = 0; i < b->step_count; i++)
        json_array_append_new(steps, step_json(b->steps[i]));
    for (size_t i = 0; i < b->revisions.count; i++) {
        fb_json_put(skipped, b->revisions.items[i]->name, b->revisions.items[i]->skipped);
        if (b->confirmation && i > b->good && i <= b->bad)
            json_array_append_new(suspects, fb_json_string(b->revisions.items[i]->name));
    }
    json_t *all = json_pack(
        "{ss,so,so?,so?,so,so,so,so}", "verdict",
        fb_choice_name(FB_CHOICES(FB_BISECT_ANSWERS), (int)b->answer).text, "message",
        fb_json_string(line), "first_bad",
        is_confirmed(b) ? fb_json_string(first_bad(b)->name) : NULL, "last_good",
        is_confirmed(b) ? fb_json_string(last_good(b)->name) : NULL, "suspects", suspects,
        "skipped", skipped, "unexplained", fb_json_strings(&b->unexplained), "steps", steps);
    fb_json_put(all, "subject", is_confirmed(b) ? first_bad(b)->subject : NULL);
    fb_json_put(all, "followed", b->followed);
    if (!b->revisions.plan->soaks)
        json_object_update_new(all, fb_comparison_json(&last_step(b)->gate.comparison));
    return all;
}

static void report(const fb_bisect *b, const fb_plan *plan)
{
    fb_runner all_steps = {.plan = plan};
    fb_document doc = {.markup = (fb_markup)plan->format};
    for (size_t i = 0; i < b->step_count; i++) {
        all_steps.made += b->steps[i]->made;
        all_steps.resumed += b->steps[i]->resumed;
    }
    fb_report_resumed(&all_steps);
    if (doc.markup == FB_AS_JSON)
        fb_print_json(bisection_json(b));
    else if (plan->soaks && doc.markup == FB_AS_CSV)
        write_steps(b, &doc);
    else
        fb_print_comparison(&last_step(b)->gate.comparison, doc.markup, write_verdict, b);
    fb_print_document(&doc);
}

static fb_status bisect(int argc, char **argv, fb_error *error)
{
    FB_AUTO(fb_plan) plan = {0};
    FB_AUTO(fb_bisect) b = {0};
    FB_TRY(fb_plan_parse(&plan, FB_FOR_BISECT, argc, argv, error));
    FB_TRY(fb_bisect_open(&b, &plan, error));
    if (plan.dry_run) {
        for (fb_revision **at = b.revisions.items; at < b.revisions.items + b.revisions.count; at++)
            printf("%s %s\n", (*at)->label, (*at)->subject ? (*at)->subject : (*at)->prefix);
        printf("# %zu revisions, in about %.0f steps\n", b.revisions.count,
               2 + ceil(log2((double)b.revisions.count - 1)));
        return FB_OK;
    }
    fb_status status = fb_bisect_run(&b, error);
    fb_end_if_interrupted();
    FB_TRY(status);
    report(&b, &plan);
    return b.answer == FB_BISECT_FOUND       ? FB_OK
           : b.answer == FB_BISECT_NO_CHANGE ? FB_VERDICT
                                             : FB_UNDECIDED;
}

const fb_command fb_bisect_command = {
    "bisect",
    "[BENCHMARK]... --ucx LABEL=PREFIX...|--git DIR --good REV --bad REV [OPTION]... -o DIR [-- "
    "BENCHMARK FLAGS]",
    "Find the first release or commit that is slower, or that fails more often.",
    fb_plan_options,
    FB_BISECT_OPTIONS,
    bisect};
