/* Reads a log against the table of signatures. */
#include "base/lines.h"
#include "judge/diagnose/signatures.h"
#include "judge/diagnose/window.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void count_match(fb_signature_match *match, const fb_signature *signature, const char *line,
                        size_t number)
{
    for (size_t i = 0; i < signature->notes.count; i++)
        match->notes |= (uint32_t)(strcasestr(line, signature->note_texts.items[i]) != NULL) << i;
    if (match->times++)
        return;
    match->signature = signature;
    match->role = signature->role;
    match->line = number;
    FB_SET_TEXT(match->text, line);
}

static bool fits_line(const fb_signature *signature, const fb_window *w)
{
    return (!signature->beside.count || fb_window_has(w, &signature->beside)) &&
           !fb_window_has(w, &signature->unless);
}

static bool needs_whole_log(const fb_signature *signature)
{
    return signature->with.count || signature->without.count;
}

/* The signature that the line belongs to: the first that needs nothing else. NULL if there is none.
 */
static const fb_signature *scan_line(const fb_signatures *table, fb_signature_match *seen,
                                     const fb_window *w, size_t number, bool chatter)
{
    const fb_signature *owner = NULL;
    for (size_t i = 0; i < table->count; i++) {
        const fb_signature *signature = &table->items[i];
        seen[i].accompanied = seen[i].accompanied || fb_window_has(w, &signature->with);
        seen[i].ruled_out |= !chatter && fb_window_has(w, &signature->without);
        seen[i].fatal |= !chatter && fb_window_has(w, &signature->fatal_with);
        if (owner || (chatter && !signature->any_level) || !fb_window_has(w, &signature->prints) ||
            !fits_line(signature, w))
            continue;
        owner = needs_whole_log(signature) ? NULL : signature;
        count_match(&seen[i], signature, w->line, number);
    }
    return owner;
}

static bool holds(const fb_signature_match *match, const fb_signature *signature)
{
    return (match->accompanied || !signature->with.count) && !match->ruled_out;
}

/* The first backtrace belongs to the first signature that fits it, as a line does. */
static void scan_backtrace(const fb_signatures *table, fb_diagnosis *diagnosis)
{
    FB_AUTO(fb_strings) frames = fb_faulting_frames(diagnosis);
    FB_AUTO(fb_text) chain = {0};
    fb_window top = {0}, whole = {0};
    if (!frames.count)
        return;
    for (size_t i = 0; i < frames.count; i++)
        fb_text_join(&chain, " < ", "%s", frames.items[i]);
    fb_window_slide(&top, frames.items[0]);
    fb_window_slide(&whole, chain.data);
    for (size_t i = 0; i < table->count; i++) {
        const fb_signature *signature = &table->items[i];
        if (fb_window_has(&top, &signature->top_frame) && fits_line(signature, &whole) &&
            holds(&diagnosis->matches[i], signature)) {
            count_match(&diagnosis->matches[i], signature, whole.line, diagnosis->backtrace_line);
            return;
        }
    }
}

static bool is_earlier(const fb_signature_match *a, const fb_signature_match *b)
{
    return a->line < b->line || (a->line == b->line && a->signature < b->signature);
}

static bool is_failure(int role)
{
    return role == FB_CAUSE || role == FB_SYMPTOM;
}

/* Whether it says what went wrong, and not only that something did. */
static bool is_exact(const fb_signature_match *match)
{
    return is_failure(match->role) && !match->signature->general;
}

static bool is_firm(const fb_signature_match *match)
{
    return is_exact(match) && !match->signature->may_follow && !match->signature->last_resort;
}

static bool follows_from(const fb_signature_match *match, const fb_signature_match *other)
{
    return is_firm(other) || (is_earlier(other, match) && !other->signature->last_resort &&
                              (other->fatal || is_failure(other->signature->role)));
}

/* A backtrace says more about a crash than its signal does, so only exact findings displace it. */
static bool gives_way_to(const fb_signature_match *match, const fb_signature_match *other)
{
    if (is_exact(other))
        return !other->signature->last_resort || is_earlier(other, match);
    return other->role == FB_SYMPTOM && !match->signature->top_frame.count &&
           is_earlier(other, match);
}

static void mark_echoes(fb_signature_match *seen, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; seen[i].signature->may_follow && k < count; k++)
            if (k != i && seen[i].role != FB_WARNING && follows_from(&seen[i], &seen[k]))
                seen[i].role = FB_ECHO;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; seen[i].signature->last_resort && k < count; k++)
            if (k != i && seen[i].role != FB_WARNING && gives_way_to(&seen[i], &seen[k]))
                seen[i].role = FB_ECHO;
}

/* An echo of nothing that the log shows is its only symptom. */
static void promote_first_echo(fb_signature_match *seen, size_t count)
{
    fb_signature_match *first = NULL;
    for (size_t i = 0; i < count; i++) {
        if (is_failure(seen[i].role))
            return;
        if (seen[i].role == FB_ECHO && (!first || seen[i].signature < first->signature))
            first = &seen[i];
    }
    if (first)
        first->role = FB_SYMPTOM;
}

/* A program may report an error, go on, and crash for another reason. */
static bool is_other_crash(const fb_signature_match *match, const fb_signature_match *cause)
{
    return match->role == FB_SYMPTOM && match->signature->kind == FB_LAUNCH_CRASH &&
           cause->signature->kind != FB_LAUNCH_CRASH;
}

/* A message settles why the job failed only if nothing failed before it, and nothing else failed
 * on its own. */
static void doubt_causes(fb_diagnosis *diagnosis)
{
    const fb_stray_line *stray = &diagnosis->unexplained;
    fb_signature_match *seen = diagnosis->matches;
    for (size_t i = 0; i < diagnosis->count; i++) {
        if (seen[i].role != FB_CAUSE)
            continue;
        bool doubted = stray->severity == FB_LOOKS_LIKE_ERROR && stray->line < seen[i].line;
        for (size_t k = 0; k < diagnosis->count; k++)
            doubted |= k != i && (is_firm(&seen[k]) || is_other_crash(&seen[k], &seen[i]) ||
                                  (is_failure(seen[k].role) && seen[k].line < seen[i].line));
        seen[i].is_doubted = doubted;
        seen[i].role = doubted ? FB_SYMPTOM : FB_CAUSE;
    }
}

/* One that needs two things in the log says more than one that needs either. */
static int rank_of(const fb_signature_match *match)
{
    bool is_leading = is_exact(match) && match->signature->role != FB_ECHO;
    int group = match->role == FB_CAUSE ? 0 : is_leading ? 1 : 1 + match->role;
    return 2 * group - (match->signature->with.count > 0);
}

static int by_importance(const void *first, const void *second)
{
    const fb_signature_match *a = first, *b = second;
    int ranks[2] = {rank_of(a), rank_of(b)};
    return ranks[0] != ranks[1] ? FB_ORDER(ranks[0], ranks[1])
           : a->line != b->line ? FB_ORDER(a->line, b->line)
                                : FB_ORDER(a->signature, b->signature);
}

/* Of two findings for one line, the first in the table is the more exact. */
static bool repeats(const fb_signature_match *match, const fb_signature_match *first)
{
    return first->line == match->line && is_exact(first) &&
           (is_exact(match) ||
            (match->times == 1 && match->signature->kind == first->signature->kind));
}

/* Keeps the matches that hold, each in its role. */
static void settle(fb_diagnosis *diagnosis, size_t count)
{
    fb_signature_match *seen = diagnosis->matches;
    for (size_t i = 0; i < count; i++) {
        bool keep = seen[i].times && holds(&seen[i], seen[i].signature);
        seen[i].role = seen[i].fatal ? FB_SYMPTOM : seen[i].role;
        for (size_t k = 0; keep && k < diagnosis->count; k++)
            keep = !repeats(&seen[i], &seen[k]);
        if (keep)
            seen[diagnosis->count++] = seen[i];
    }
    mark_echoes(seen, diagnosis->count);
    promote_first_echo(seen, diagnosis->count);
    doubt_causes(diagnosis);
    fb_sort(seen, diagnosis->count, sizeof *seen, by_importance);
}

fb_status fb_diagnose(const fb_signatures *table, const char *path, fb_diagnosis *diagnosis,
                      fb_error *error)
{
    fb_lines lines;
    fb_window w = {0};
    *diagnosis = (fb_diagnosis){.crashed_rank = -1, .hang_step = INFINITY};
    FB_TRY(fb_lines_open(&lines, path, error));
    diagnosis->matches = fb_alloc(table->count, sizeof *diagnosis->matches);
    for (char *raw; (raw = fb_lines_next(&lines));) {
        fb_window_slide(&w, fb_tidy_line(raw));
        if (!*w.line)
            continue;
        bool chatter = fb_is_chatter(w.line);
        const fb_signature *owner = scan_line(table, diagnosis->matches, &w, lines.number, chatter);
        diagnosis->has_text = true;
        if (chatter && !owner)
            continue;
        bool is_frame = fb_gather_evidence(diagnosis, w.line, owner);
        if (is_frame && !diagnosis->backtrace_line)
            diagnosis->backtrace_line = lines.number;
        fb_note_line(diagnosis, w.line, lines.number, owner, is_frame);
    }
    fb_end_message(diagnosis);
    scan_backtrace(table, diagnosis);
    settle(diagnosis, table->count);
    return fb_lines_close(&lines, FB_OK, error);
}

void fb_diagnosis_free(fb_diagnosis *diagnosis)
{
    free(diagnosis->matches);
    fb_strings_free(&diagnosis->hung_hosts);
}

fb_outcome fb_diagnosis_outcome(const fb_diagnosis *diagnosis)
{
    const fb_signature_match *first = NULL;
    for (size_t i = 0; i < diagnosis->count; i++)
        if (diagnosis->matches[i].signature->kind != FB_NO_OUTCOME &&
            (!first || diagnosis->matches[i].line < first->line))
            first = &diagnosis->matches[i];
    return first ? first->signature->kind : FB_NO_OUTCOME;
}
