/* A diagnosis, for people and as JSON. Both keep a cause apart from what only may be one. */
#include "judge/diagnose/signatures.h"

static bool has_followed(const fb_signature_match *match)
{
    return match->role == FB_ECHO && match->signature->role != FB_ECHO;
}

static char *meaning_of(const fb_signature_match *match)
{
    const fb_signature *signature = match->signature;
    if (has_followed(match))
        return fb_copy(signature->last_resort ? "The failure above says more than this."
                                              : "This may follow from the failure above.");
    return fb_format(
        "%s%s", signature->means,
        match->is_doubted
            ? " The log shows another failure too, so this need not be why the job failed."
            : "");
}

static fb_strings notes_of(const fb_signature_match *match)
{
    fb_strings notes = {0};
    for (size_t i = 0; i < match->signature->notes.count; i++)
        if (match->notes >> i & 1)
            fb_strings_add(&notes, "%s", match->signature->notes.items[i]);
    return notes;
}

static fb_advice advice_of(const fb_signature_match *match, const char *meaning)
{
    fb_advice advice = {.remedy = match->signature->remedy, .checks = match->signature->checks};
    *(match->role == FB_CAUSE ? &advice.cause : &advice.symptom) = meaning;
    if (match->role != FB_ECHO)
        advice.possible = match->signature->possible;
    return advice;
}

static json_t *possible_causes(fb_advice advice)
{
    json_t *possible = json_array();
    for (size_t i = 0; i < advice.possible.count; i++)
        json_array_append_new(possible, json_pack("{so,so}", "cause",
                                                  fb_json_string(advice.possible.items[i]), "check",
                                                  fb_json_string(advice.checks.items[i])));
    return possible;
}

static char *remedy_of(const fb_signature_match *match)
{
    const fb_signature *signature = match->signature;
    if (has_followed(match) || (match->role == FB_ECHO && !signature->remedy))
        return fb_copy("Start with the failure above.");
    return signature->remedy ? fb_copy(signature->remedy)
                             : fb_strings_join(&signature->checks, " ");
}

static bool is_known(const char *text)
{
    return text && *text;
}

static void add_next_steps(fb_strings *lines, fb_advice advice)
{
    for (size_t i = 0; i < advice.possible.count; i++) {
        fb_strings_add(lines, "Possibly: %s.", advice.possible.items[i]);
        fb_strings_add(lines, "  Check: %s", advice.checks.items[i]);
    }
    if (is_known(advice.remedy))
        fb_strings_add(lines, "%s: %s", is_known(advice.cause) ? "Remedy" : "Next", advice.remedy);
}

static void write_match(const fb_signature_match *match, fb_document *doc)
{
    static const char *const titles[] = {"Cause", "Warning", "Symptom", "Echo"};
    FB_AUTO_FREE char *meaning = meaning_of(match);
    FB_AUTO(fb_strings) lines = notes_of(match);
    fb_doc_heading(doc, "%s: %s (line %zu, %zu time%s)", titles[match->role],
                   match->signature->name, match->line, match->times, match->times == 1 ? "" : "s");
    fb_doc_code(doc, match->text);
    fb_doc_line(doc, "%s", meaning);
    if (has_followed(match))
        return;
    add_next_steps(&lines, advice_of(match, meaning));
    for (size_t i = 0; i < lines.count; i++)
        fb_doc_line(doc, "%s", lines.items[i]);
}

static const char *severity_name(fb_severity severity)
{
    return severity == FB_LOOKS_LIKE_ERROR ? "error" : "warning";
}

/* Those that no finding quotes. */
static size_t other_key_lines(const fb_diagnosis *diagnosis, fb_key_line lines[FB_MOST_KEY_LINES])
{
    size_t count = fb_list_key_lines(&diagnosis->key_lines, lines), others = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_quoted = false;
        for (size_t k = 0; k < diagnosis->count; k++)
            is_quoted |= diagnosis->matches[k].line == lines[i].line &&
                         !diagnosis->matches[k].signature->top_frame.count;
        if (!is_quoted)
            lines[others++] = lines[i];
    }
    return others;
}

static void write_key_lines(const fb_diagnosis *diagnosis, fb_document *doc)
{
    fb_key_line lines[FB_MOST_KEY_LINES];
    size_t count = other_key_lines(diagnosis, lines);
    if (count)
        fb_doc_heading(doc, diagnosis->count ? "Other lines to read"
                            : diagnosis->unexplained.severity
                                ? "Lines to read"
                                : "If the job failed all the same, start with these lines");
    for (size_t i = 0; i < count; i++) {
        FB_AUTO_FREE char *text = fb_format("%zu: %s", lines[i].line, lines[i].text);
        fb_doc_code(doc, text);
    }
}

static void write_verdict(const fb_diagnosis *diagnosis, fb_document *doc)
{
    const fb_stray_line *stray = &diagnosis->unexplained;
    bool failed = false;
    for (size_t i = 0; i < diagnosis->count; i++)
        failed |= diagnosis->matches[i].role != FB_WARNING;
    if (!diagnosis->has_text)
        fb_doc_verdict(doc, false,
                       "The log is empty, so it shows nothing. Errors go to standard error: keep "
                       "that too, with 2>&1.");
    else if (!diagnosis->count && !stray->severity)
        fb_doc_verdict(doc, true, "Nothing found: the log has no known sign of a failure.");
    else if (stray->severity)
        fb_doc_verdict(doc, false,
                       "No known cause. The first %s that no signature explains is on line %zu: %s",
                       severity_name(stray->severity), stray->line, stray->text);
    else if (failed)
        fb_doc_verdict(
            doc, false,
            "No known cause. The log shows how the job failed, but does not settle why.");
}

void fb_write_diagnosis(const fb_diagnosis *diagnosis, fb_document *doc)
{
    if (!diagnosis->count || diagnosis->matches->role != FB_CAUSE)
        write_verdict(diagnosis, doc);
    for (size_t i = 0; i < diagnosis->count; i++)
        write_match(&diagnosis->matches[i], doc);
    write_key_lines(diagnosis, doc);
}

static json_t *match_json(const fb_signature_match *match)
{
    FB_AUTO_FREE char *meaning = meaning_of(match);
    FB_AUTO_FREE char *remedy = remedy_of(match);
    FB_AUTO(fb_strings) notes = notes_of(match);
    return json_pack("{ss,ss,sI,sI,so,ss?,ss,so,ss,so}", "name", match->signature->name, "role",
                     fb_choice_name(FB_CHOICES(FB_ROLES), match->role).text, "line",
                     (json_int_t)match->line, "times", (json_int_t)match->times, "text",
                     fb_json_string(match->text), "cause", match->role == FB_CAUSE ? meaning : NULL,
                     "means", meaning, "possible", possible_causes(advice_of(match, meaning)),
                     "remedy", remedy, "notes", fb_json_strings(&notes));
}

json_t *fb_diagnosis_json(const fb_diagnosis *diagnosis)
{
    const fb_stray_line *stray = &diagnosis->unexplained;
    json_t *findings = json_array(), *unexplained = json_null(), *others = json_array();
    fb_key_line lines[FB_MOST_KEY_LINES];
    for (size_t i = 0, count = other_key_lines(diagnosis, lines); i < count; i++)
        json_array_append_new(others, json_pack("{sI,so}", "line", (json_int_t)lines[i].line,
                                                "text", fb_json_string(lines[i].text)));
    for (size_t i = 0; i < diagnosis->count; i++)
        json_array_append_new(findings, match_json(&diagnosis->matches[i]));
    if (stray->severity)
        unexplained = json_pack("{ss,sI,so}", "level", severity_name(stray->severity), "line",
                                (json_int_t)stray->line, "text", fb_json_string(stray->text));
    return json_pack("{so,so,so}", "findings", findings, "unexplained", unexplained, "other_lines",
                     others);
}

void fb_put_advice(json_t *record, fb_advice advice)
{
    fb_json_put(record, "cause", advice.cause);
    fb_json_put(record, "symptom", advice.symptom);
    fb_json_put(record, "remedy", advice.remedy);
    if (advice.possible.count)
        json_object_set_new(record, "possible", possible_causes(advice));
}

void fb_record_diagnosis(const fb_diagnosis *diagnosis, json_t *record)
{
    if (!diagnosis->count)
        return;
    const fb_signature_match *best = diagnosis->matches, *last = best + diagnosis->count - 1;
    /* A warning that every launch prints is not why this one crashed. */
    while (best < last && best->role == FB_WARNING &&
           fb_diagnosis_outcome(diagnosis) != FB_NO_OUTCOME)
        best++;
    FB_AUTO_FREE char *meaning = meaning_of(best);
    fb_put_advice(record, advice_of(best, meaning));
}

fb_strings fb_advice_lines(fb_advice advice)
{
    fb_strings lines = {0};
    if (is_known(advice.cause))
        fb_strings_add(&lines, "Cause: %s", advice.cause);
    else if (is_known(advice.symptom))
        fb_strings_add(&lines, "Symptom: %s", advice.symptom);
    add_next_steps(&lines, advice);
    return lines;
}
