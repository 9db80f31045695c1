/* How a check records its failures, findings, notes and remedies. */
#include "judge/accept/checks.h"

#include "base/escape.h"

#include <string.h>

#define ADDING "Measure what is missing, and give accept that folder too"
enum { LONGEST_DETAIL = 400, LONGEST_HOST_LIST = 300, MOST_REMEDIES = 4 };

fb_check *fb_add_check(fb_acceptance *acceptance, const char *format, ...)
{
    FB_FORMATTED(name, format);
    for (size_t i = acceptance->rules->count; i < acceptance->count; i++)
        if (!strcmp(acceptance->checks[i].name, name))
            return &acceptance->checks[i];
    FB_PUSH(acceptance->checks, acceptance->count,
            (fb_check){acceptance, fb_copy(name), .passed = true});
    return &acceptance->checks[acceptance->count - 1];
}

void fb_fail_check(fb_check *check, const char *format, ...)
{
    FB_FORMATTED(reason, format);
    if (check->passed)
        check->detail.length = 0;
    check->passed = false;
    check->faults++;
    if (check->detail.length && fb_ends_with(check->detail.data, reason))
        return;
    if (check->detail.length < LONGEST_DETAIL)
        fb_text_join(&check->detail, "; ", "%s", reason);
    else if (!fb_ends_with(check->detail.data, "; and more"))
        fb_text_add(&check->detail, "; and more");
}

void fb_fail_check_first(fb_check *check, const char *reason)
{
    FB_AUTO_FREE char *earlier = fb_copy(check->passed ? "" : fb_text_get(&check->detail));
    char *cut = strlen(earlier) > LONGEST_DETAIL ? strstr(earlier + LONGEST_DETAIL, "; ") : NULL;
    check->detail.length = 0;
    fb_fail_check(check, "%s", reason);
    if (*earlier)
        fb_text_add(&check->detail, "; %.*s%s",
                    (int)(cut ? (size_t)(cut - earlier) : strlen(earlier)), earlier,
                    cut ? "; and more" : "");
}

bool fb_fail_for_nodes(fb_check *check, const fb_nodes *nodes, const char *format, ...)
{
    FB_FORMATTED(what, format);
    FB_AUTO_FREE char *list = fb_node_list(&check->of->evidence.cluster, nodes);
    if (nodes->count)
        fb_fail_check(check, "%s %.*s%s", what, LONGEST_HOST_LIST, list,
                      strlen(list) > LONGEST_HOST_LIST ? " and more" : "");
    return nodes->count > 0;
}

size_t fb_failed_checks(const fb_acceptance *acceptance)
{
    size_t failed = 0;
    FB_FOR_CHECKS (check, acceptance)
        failed += !check->passed;
    return failed;
}

bool fb_accepted(const fb_acceptance *acceptance)
{
    return !fb_failed_checks(acceptance);
}

void fb_set_figure(fb_check *check, double value, const char *relation, double limit,
                   const char *unit)
{
    check->value = value;
    check->relation = relation;
    check->limit = limit;
    check->unit = unit;
}

void fb_point_at(fb_check *check, fb_finding finding, const fb_rerun *again)
{
    const fb_subject *subject = finding.subject;
    FB_AUTO(fb_text) health = {0};
    FB_AUTO_FREE char *key = fb_format("%zu", subject->index);
    if (!fb_map_add(&check->named, key))
        return;
    fb_text_add(&health, "srun --nodelist ");
    fb_escape_shell(&health, subject->kind == FB_PORT ? subject->whole->name : subject->name);
    fb_text_add(&health, " fabricbench health");
    FB_AUTO_FREE char *command = again ? fb_rerun_command(check->of, *again, "NEW") : NULL;
    finding.check = check->name;
    finding.severity = FB_PROBLEM;
    finding.command = finding.command ? finding.command : command ? command : health.data;
    fb_keep_finding(&check->findings, finding);
}

void fb_add_note(fb_notes *notes, const char *kind, uint32_t node, const char *format, ...)
{
    FB_FORMATTED(text, format);
    kind = kind ? kind : format;
    if (!fb_map_add(&notes->seen, text))
        return;
    if (!fb_map_find(&notes->kinds, kind))
        fb_map_set(&notes->kinds, kind, "%s", text);
    FB_GROUP(&notes->kinds, kind, uint32_t, node);
}

fb_strings fb_note_lines(const fb_acceptance *acceptance, const fb_notes *notes)
{
    fb_strings lines = {0};
    for (size_t i = 0; i < notes->kinds.count; i++) {
        const fb_entry *kind = notes->kinds.entries[i];
        FB_AUTO(fb_nodes) others = {0};
        for (size_t k = 1; k < kind->number; k++)
            fb_add_node(&others, ((const uint32_t *)kind->pointer)[k]);
        FB_AUTO_FREE char *list = fb_node_list(&acceptance->evidence.cluster, &others);
        if (kind->number == 1)
            fb_strings_add(&lines, "%s", kind->text);
        else
            fb_strings_add(&lines, "%s (and %zu more like it%s%.*s)", kind->text, kind->number - 1,
                           *list ? ", on " : "", LONGEST_HOST_LIST, list);
    }
    return lines;
}

void fb_add_remedy(fb_check *check, const char *format, ...)
{
    FB_FORMATTED(remedy, format);
    if (check->remedies.count < MOST_REMEDIES)
        fb_strings_add_once(&check->remedies, remedy);
}

void fb_remedy_by_adding(fb_check *check, fb_rerun rerun)
{
    if (check->remedies.count == MOST_REMEDIES)
        return;
    FB_AUTO_FREE char *command = fb_rerun_command(check->of, rerun, "MORE");
    fb_add_remedy(check, ADDING ": %s", command);
}

void fb_remedy_by_repeating(fb_check *check, const char *first, fb_rerun rerun)
{
    if (check->remedies.count == MOST_REMEDIES)
        return;
    FB_AUTO_FREE char *command = fb_rerun_command(check->of, rerun, "NEW");
    check->benchmark = check->benchmark ? check->benchmark : fb_rerun_benchmark(&rerun);
    fb_add_remedy(check, "%s, then replace these results: %s", first, command);
}

/* Each command comes once, whatever is said before it. `steps` is NULL for those of a retest. */
static void add_steps(fb_strings *steps, fb_map *commands, const fb_check *check, bool adding)
{
    for (size_t i = 0; i < check->remedies.count; i++) {
        const char *remedy = check->remedies.items[i], *command = strstr(remedy, ": ");
        if (fb_starts_with(remedy, ADDING) == adding &&
            fb_map_add(commands, command ? command : remedy) && steps)
            fb_strings_add(steps, "%s", remedy);
    }
}

/* A folder holds the results of one command. */
static void number_folders(fb_strings *steps, const char *option)
{
    for (size_t i = 0, number = 0; i < steps->count; i++) {
        char *step = steps->items[i], *at = strstr(step, option);
        if (!at || !number++)
            continue;
        at += strlen(option);
        steps->items[i] = fb_format("%.*s%zu%s", (int)(at - step), step, number, at);
        free(step);
    }
}

fb_strings fb_next_steps(const fb_acceptance *acceptance)
{
    const char *retest = acceptance->retest_command;
    FB_AUTO(fb_map) commands = {0}, benchmarks = {0};
    fb_strings steps = {0};
    FB_FOR_FAULTS (fault, acceptance)
        if (retest && fault->finding_count && *fault->lead->remedy &&
            fb_map_add(&commands, fault->lead->remedy))
            fb_strings_add(&steps, "%s: %s.", fault->subject->name, fault->lead->remedy);
    if (retest)
        fb_strings_add(&steps, "Repair the suspects, then measure only them again: %s", retest);
    /* A check that only shows a known fault again adds a step only if it takes another test. */
    for (int leading = 1; leading >= 0; leading--) {
        FB_FOR_CHECKS (check, acceptance) {
            if (!check->findings.count || check->leads != leading)
                continue;
            bool is_new = fb_map_add(&benchmarks, check->benchmark ? check->benchmark : "");
            add_steps(!retest && (leading || is_new) ? &steps : NULL, &commands, check, false);
        }
    }
    FB_FOR_CHECKS (check, acceptance) {
        add_steps(&steps, &commands, check, false);
        /* Nothing can be measured on all nodes while one is lost. */
        if (!acceptance->lost_nodes)
            add_steps(&steps, &commands, check, true);
    }
    number_folders(&steps, " -o NEW");
    number_folders(&steps, " -o MORE");
    return steps;
}
