/* Judges each line by its words alone, for what no signature explains. */
#include "judge/diagnose/signatures.h"

#include <ctype.h>
#include <string.h>

/* Open MPI puts each message between two rules, and one known phrase explains all of it. */
enum { SHORTEST_RULE = 50, LONGEST_RULE = 76, LONGEST_MESSAGE = 45 };

bool fb_is_chatter(const char *line)
{
    static const char *const levels[] = {"NCCL INFO", "UCX INFO",  "UCX DEBUG", "UCX TRACE",
                                         "UCX REQ",   "UCX DATA",  "UCX ASYNC", "UCX FUNC",
                                         "UCX POLL",  "NCCL TRACE"};
    if (!strstr(line, "UCX ") && !strstr(line, "NCCL "))
        return false;
    for (size_t i = 0; i < FB_COUNT(levels); i++)
        if (strstr(line, levels[i]))
            return !strstr(line, "NCCL WARN") && !strstr(line, "UCX ERROR");
    return false;
}

/* Not as a part of a path or a setting's name, and not in a count of none. */
static bool says(const char *line, const char *word)
{
    for (const char *at = line; (at = strstr(at, word)); at++) {
        const char *after = at + strlen(word);
        after += *after == 's';
        bool in_name = (at > line && strchr("_/-", at[-1])) || (*after && strchr("_/=", *after));
        bool none =
            (at - line >= 2 && !strncmp(at - 2, "0 ", 2) && (at - line == 2 || at[-3] == ' ')) ||
            (at - line >= 3 && !strncmp(at - 3, "no ", 3)) || !strcmp(after, ": 0");
        if (!in_name && !none)
            return true;
    }
    return false;
}

/* As gdb, gfortran and backtrace_symbols print one. */
static bool looks_like_frame(const char *line)
{
    return (*line == '#' && isdigit((unsigned char)line[1]) && strstr(line, " 0x") &&
            strstr(line, " in ")) ||
           (strstr(line, ".so") && strstr(line, "[0x"));
}

/* Words that healthy logs have too, so they only count once something else is wrong. */
static bool may_complain(const char *original)
{
    static const char *const words[] = {
        " not ",   " no ",         "n't ",   "missing", " bad ",   " too ",      " must ",
        "exceed",  "insufficient", "wrong",  "illegal", "unknown", "unexpected", "require",
        "timeout", "out of ",      "signal", "exit",    "fault",   "): "};
    char line[1024] = " ";
    fb_copy_into(line + 1, sizeof line - 1, original);
    fb_lower_case(line);
    for (size_t i = 0; i < FB_COUNT(words); i++)
        if (strstr(line, words[i]))
            return true;
    return false;
}

static fb_severity severity_of(const char *original)
{
    static const char *const errors[] = {
        "error",         "severe",      "sigsegv",         "access fault",   "fatal",
        "failed",        "failure",     "abort",           "assertion",      "cannot",
        "can't",         "could not",   "couldn't",        "unable to",      "denied",
        "not found",     "exception",   "no such file",    "timed out",      "refused",
        "traceback",     "panic",       "killed",          "core dumped",    "err_",
        "invalid",       "unreachable", "unrecognized",    "unknown option", "not supported",
        "not permitted", "mismatch",    "corrupt",         "unsupported",    "not available",
        "no device",     "what():",     "terminate called"};
    char line[1024];
    FB_SET_TEXT(line, original);
    fb_lower_case(line);
    if (looks_like_frame(line))
        return FB_LOOKS_LIKE_ERROR;
    if (*line == '{' || (*line == '#' && !strstr(line, "error:") && !strstr(line, "warning:") &&
                         !strstr(line, "failed")))
        return FB_HARMLESS;
    if (fb_starts_with(line, "warning") || strstr(original, "UCX WARN") ||
        strstr(original, "UCX DIAG"))
        return FB_LOOKS_LIKE_WARNING;
    if (fb_ends_with(line, " fail") || strstr(original, "NCCL WARN") || strstr(original, "_ERR_") ||
        strstr(original, "_ERROR_"))
        return FB_LOOKS_LIKE_ERROR;
    for (size_t i = 0; i < FB_COUNT(errors); i++)
        if (says(line, errors[i]))
            return FB_LOOKS_LIKE_ERROR;
    return says(line, "warn") ? FB_LOOKS_LIKE_WARNING : FB_HARMLESS;
}

static void keep_worse(fb_stray_line *kept, const fb_stray_line *other)
{
    if (other->severity > kept->severity ||
        (other->severity && other->severity == kept->severity && other->line < kept->line))
        *kept = *other;
}

void fb_end_message(fb_diagnosis *diagnosis)
{
    if (!diagnosis->message_is_known)
        keep_worse(&diagnosis->unexplained, &diagnosis->in_message);
    diagnosis->in_message.severity = FB_HARMLESS;
    diagnosis->message_start = 0;
    diagnosis->message_is_known = false;
}

static fb_weight weight_of(const fb_diagnosis *diagnosis, const fb_stray_line *line,
                           const fb_signature *owner)
{
    size_t start = diagnosis->message_start;
    if (owner)
        return owner->role == FB_ECHO || owner->role == FB_WARNING ? FB_HINT : FB_COMPLAINT;
    if (looks_like_frame(line->text))
        return FB_HINT;
    /* Open MPI's messages open with what happened, and give the details as NAME: VALUE. */
    if (start && *line->text != '[')
        return line->line == start + 1 || strstr(line->text, ": ") ? FB_COMPLAINT
               : line->severity || line->line == start + 2         ? FB_HINT
                                                                   : FB_ORDINARY;
    if (line->severity == FB_LOOKS_LIKE_ERROR)
        return FB_COMPLAINT;
    return line->severity || may_complain(line->text) ? FB_HINT : FB_ORDINARY;
}

void fb_note_line(fb_diagnosis *diagnosis, const char *line, size_t number,
                  const fb_signature *owner, bool is_frame)
{
    bool is_known = owner || is_frame;
    size_t dashes = strspn(line, "-"), start = diagnosis->message_start;
    bool is_rule = !line[dashes] && dashes >= SHORTEST_RULE && dashes <= LONGEST_RULE;
    if (is_rule || (start && number > start + LONGEST_MESSAGE)) {
        fb_end_message(diagnosis);
        diagnosis->message_start = is_rule && !start ? number : 0;
    }
    /* Other processes' lines, which start with their names, get into a message. */
    bool in_message = diagnosis->message_start && *line != '[';
    diagnosis->message_is_known |= in_message && is_known;
    if (is_rule || (is_frame && !owner))
        return;
    fb_stray_line stray = {.severity = severity_of(line), .line = number};
    FB_SET_TEXT(stray.text, line);
    fb_offer_key_line(&diagnosis->key_lines, line, number, weight_of(diagnosis, &stray, owner));
    if (!is_known)
        keep_worse(in_message ? &diagnosis->in_message : &diagnosis->unexplained, &stray);
}
