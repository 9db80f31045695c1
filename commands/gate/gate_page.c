#include "commands/gate/gate_page.h"

#include "base/escape.h"
#include "base/files.h"
#include "catalog/selection.h"
#include "commands/gate/allot.h"
#include "present/report/page.h"
#include "present/tables/ratio_map.h"

#include <math.h>
#include <string.h>

#define CLONE "ucx.git"

const char *fb_gate_word(const fb_gate *gate)
{
    static const char *const words[] = {[FB_GATE_UNDECIDED] = "UNDECIDED",
                                        [FB_GATE_RULED_OUT] = "PASSED",
                                        [FB_GATE_FOUND] = "SLOWER",
                                        [FB_GATE_FAILED] = "FAILED"};
    return words[gate->answer];
}

static void write_lines(fb_document *doc, const char *heading, const char *prefix,
                        const fb_strings *lines)
{
    if (heading && lines->count)
        fb_doc_heading(doc, "%s", heading);
    for (size_t i = 0; i < lines->count; i++)
        fb_doc_line(doc, "%s%s", prefix, lines->items[i]);
}

void fb_write_gate_verdict(const fb_gate *gate, fb_document *doc)
{
    const fb_comparison *comparison = &gate->comparison;
    const char *base = comparison->sides[0].name, *new = comparison->sides[1].name;
    FB_AUTO(fb_text) counts = {0};
    if (comparison->rows)
        fb_text_add(&counts,
                    ": %zu of %zu rows slower by %g%%, %zu faster, %zu undecided, after %zu pair%s "
                    "of launches in %s",
                    comparison->verdicts[FB_SLOWER], comparison->rows, 100 * comparison->threshold,
                    comparison->verdicts[FB_FASTER], gate->open_rows, gate->rounds,
                    gate->rounds == 1 ? "" : "s", fb_duration_word(gate->seconds).text);
    fb_doc_verdict(doc, gate->answer == FB_GATE_RULED_OUT, "%s: %s against %s%s",
                   fb_gate_word(gate), new, base, fb_text_get(&counts));
    if (gate->sides[1].failure)
        fb_doc_line(doc, "%s: %s", new, gate->sides[1].failure);
    write_lines(doc, NULL, "Failed: ", &gate->sides[1].losses);
    write_lines(doc, NULL, "Left out, since the base cannot run it: ", &gate->sides[0].losses);
    if (gate->answer == FB_GATE_UNDECIDED) {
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
    if (gate->alternated && gate->sides->results.series->setup->origin != FB_APPLICATION)
        fb_doc_line(doc, "In some or all pairs the sides could not take turns, and were launched "
                         "one after the other.");
}

/* A setting can often bring back a protocol. Anything else between two releases is in the code. */
static bool wants_bisect(const fb_stretch *stretch)
{
    const fb_match *match = stretch->match;
    const fb_run_setup *base = match->base->series->setup, *new = match->new->series->setup;
    const char *sent_as[2];
    fb_reason_for(&match->changes[stretch->end - 1], sent_as);
    return !*sent_as[0] && strverscmp(base->stack.ucx, new->stack.ucx) < 0 && *base->stack.ucx &&
           !strcmp(base->stack.mpi, new->stack.mpi) && !fb_is_off_ucx(new->transport.used);
}

/* The benchmark's own flags, as the plan has them. */
static void add_benchmark_flags(fb_strings *words, const fb_cell *cell, const fb_stretch *stretch)
{
    FB_AUTO(fb_text) sizes = {0};
    FB_AUTO(fb_strings) flags = {0};
    for (size_t i = 0; i < cell->own_flags; i++) {
        const char *flag = cell->arguments.items[i];
        if (fb_list_has("--sizes,-m,--message-size", flag))
            i++;
        else if (!fb_starts_with(flag, "--sizes=") && !fb_starts_with(flag, "-m") &&
                 !fb_starts_with(flag, "--message-size="))
            fb_strings_add(&flags, "%s", flag);
    }
    for (size_t i = stretch->first; i < stretch->end; i++)
        if (stretch->match->changes[i].size >= 0)
            fb_text_join(&sizes, ",", "%s",
                         fb_size_word((uint64_t)stretch->match->changes[i].size).text);
    if (sizes.length)
        fb_strings_add(&flags, "--sizes=%s", sizes.data);
    if (flags.count)
        fb_strings_add(words, "--");
    fb_strings_add_all(words, &flags);
}

static void add_subject(fb_strings *words, const fb_plan *plan, const char *benchmark)
{
    if (plan->profile)
        fb_strings_add(words, "--profile=%s", plan->profile);
    else if (plan->command)
        fb_strings_add(words, "--command=%s", plan->command);
    else
        fb_strings_add(words, "%s", benchmark);
    if (plan->figure)
        fb_strings_add(words, "--figure=%s", plan->figure);
    if (plan->higher_is_better)
        fb_strings_add(words, "--higher-is-better");
}

static char *next_step(const fb_gate_outcome *outcome, const fb_stretch *stretch, size_t number)
{
    const fb_match *match = stretch->match;
    const fb_cell *cell =
        fb_group_of(outcome->request, &outcome->gate->comparison, match)->cells[1];
    bool bisects = wants_bisect(stretch);
    const char *folder = outcome->plan->folder, *command = bisects ? "bisect" : "tune";
    int length = (int)strlen(folder);
    FB_AUTO(fb_strings) words = {0};
    while (length > 1 && folder[length - 1] == '/')
        length--;
    fb_strings_add(&words, "fabricbench");
    fb_strings_add(&words, "%s", command);
    add_subject(&words, outcome->plan, match->base->series->benchmark);
    fb_add_cell_options(&words, outcome->plan, cell, !bisects, bisects ? "ucx" : "");
    if (bisects) {
        fb_strings_add(&words, "--git=" CLONE);
        fb_strings_add(&words, "--good=v%s", match->base->series->setup->stack.ucx);
        fb_strings_add(&words, "--bad=v%s", match->new->series->setup->stack.ucx);
    }
    if (outcome->plan->threshold != FB_DEFAULT_THRESHOLD)
        fb_strings_add(&words, "--threshold=%g", 100 * outcome->plan->threshold);
    fb_strings_add(&words, "-o");
    fb_strings_add(&words, "%.*s-%s-%zu", length, folder, command, number);
    if (!outcome->plan->profile)
        add_benchmark_flags(&words, cell, stretch);
    return fb_shell_line(&words);
}

fb_strings fb_steps_after_gate(const fb_gate_outcome *outcome)
{
    fb_strings commands = {0};
    size_t count;
    FB_AUTO_FREE fb_stretch *stretches =
        fb_stretches(&outcome->gate->comparison, FB_SLOWER, &count);
    for (size_t i = 0; i < count; i++) {
        FB_AUTO_FREE char *command = next_step(outcome, &stretches[i], i + 1);
        fb_strings_add(&commands, "%s", command);
    }
    return commands;
}

static void write_slower(const fb_gate_outcome *outcome, fb_document *doc)
{
    FB_AUTO(fb_strings) lines = fb_describe_stretches(&outcome->gate->comparison, FB_SLOWER),
                        commands = fb_steps_after_gate(outcome);
    bool needs_clone = false;
    if (lines.count)
        fb_doc_heading(doc, "Slower, worst first");
    for (size_t i = 0; i < FB_MIN(lines.count, commands.count); i++) {
        fb_doc_line(doc, "%s", lines.items[i]);
        fb_doc_code(doc, commands.items[i]);
        needs_clone |= fb_starts_with(commands.items[i], "fabricbench bisect");
    }
    if (needs_clone)
        fb_doc_line(doc, "Before bisect: git clone https://github.com/openucx/ucx " CLONE);
}

/* Names the series in which every row is safe, and the sizes that are undecided. */
static void write_the_rest(const fb_comparison *comparison, fb_document *doc)
{
    FB_AUTO(fb_text) safe = {0}, open = {0};
    for (size_t m = 0; m < comparison->match_count; m++) {
        const fb_match *match = &comparison->matches[m];
        FB_AUTO(fb_text) sizes = {0};
        bool all = true;
        for (const fb_change *row = match->changes; row < match->changes + match->count; row++) {
            all &= row->decided && row->verdict != FB_SLOWER;
            if (!row->decided)
                fb_text_join(&sizes, ", ", "%s",
                             row->size < 0 ? "its one row"
                                           : fb_size_word((uint64_t)row->size).text);
        }
        if (all)
            fb_text_join(&safe, "; ", "%s", match->name);
        if (sizes.length)
            fb_text_join(&open, "; ", "%s at %s", match->name, sizes.data);
    }
    write_lines(doc, "Safe at every size that was measured", "",
                &(fb_strings){&safe.data, safe.length > 0});
    write_lines(doc, "Undecided: the same command with a larger --within goes on with these", "",
                &(fb_strings){&open.data, open.length > 0});
}

static void write_findings(const fb_gate_outcome *outcome, fb_document *doc)
{
    const fb_comparison *comparison = &outcome->gate->comparison;
    FB_AUTO(fb_strings) faster = fb_describe_stretches(comparison, FB_FASTER);
    fb_write_ratio_map(comparison, doc);
    write_slower(outcome, doc);
    write_lines(doc, "Faster", "", &faster);
    write_the_rest(comparison, doc);
}

static void write_opening(const fb_gate *gate, fb_document *doc)
{
    fb_write_gate_verdict(gate, doc);
    write_lines(doc, NULL, "", &gate->comparison.failures);
    write_lines(doc, NULL, "", &gate->comparison.what_ran);
}

void fb_write_gate_page(const fb_gate_outcome *outcome, fb_document *doc)
{
    /* A terminal shows the end of the output, and a page its start. */
    if (doc->markup == FB_AS_TEXT) {
        write_findings(outcome, doc);
        write_opening(outcome->gate, doc);
        return;
    }
    write_opening(outcome->gate, doc);
    write_findings(outcome, doc);
}

fb_status fb_save_gate_page(const fb_gate_outcome *outcome, const char *path, fb_error *error)
{
    FB_AUTO_FREE char *title =
        fb_format("%s against %s", outcome->request->names[1], outcome->request->names[0]);
    fb_document doc;
    FB_TRY(fb_begin_page(&doc, title, error));
    fb_write_gate_page(outcome, &doc);
    fb_text_add(&doc.out, "<br><details><summary>What else differs, and warnings</summary>\n");
    fb_write_differences(&outcome->gate->comparison, &doc);
    fb_text_add(&doc.out, "</details><details><summary>Every row, with its interval</summary>\n");
    fb_write_changes(&outcome->gate->comparison, &doc);
    fb_text_add(&doc.out, "</details>\n");
    fb_end_page(&doc);
    FB_AUTO(fb_text) html = doc.out;
    return fb_write_file(path, html.data, html.length, error);
}
