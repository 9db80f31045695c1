/* The table of known failures, share/signatures.yaml, and what it finds in a log. */
#pragma once

#include "formats/document.h"
#include "judge/diagnose/key_lines.h"
#include "results/model/run.h"

#define FB_ROLES(X) \
    X(FB_CAUSE, "cause") X(FB_WARNING, "warning") X(FB_SYMPTOM, "symptom") X(FB_ECHO, "echo")
enum { FB_ENUM(FB_ROLES) };

typedef struct fb_signature {
    char *name, *remedy;
    char *means; /* the cause, or else what the message shows */
    fb_strings possible,
        checks; /* causes that the message leaves open, and what tells each apart */
    fb_strings prints, top_frame;         /* what it matches */
    fb_strings beside, unless;            /* what that line must, and must not, hold too */
    fb_strings with, without, fatal_with; /* the same for the whole log */
    fb_strings note_texts, notes;         /* a note is shown if a line holds its text */
    bool may_follow;                      /* an echo after any failure, or beside a firm finding */
    bool last_resort;                     /* an echo beside any more exact finding */
    bool general;                         /* a sign that many failures share */
    bool any_level;                       /* matches info and debug lines too */
    int role;
    fb_outcome kind; /* that the text shows, or FB_NO_OUTCOME */
} fb_signature;

typedef struct fb_signatures {
    fb_signature *items;
    size_t count;
} fb_signatures;

/* The site's files (`extra` and FABRICBENCH_SIGNATURES) come first, and win. Free it even after a
 * failure. */
fb_status fb_signatures_load(fb_signatures *table, const fb_strings *extra, fb_error *error);
void fb_signatures_free(fb_signatures *table);

typedef struct fb_signature_match {
    const fb_signature *signature;
    int role;                           /* the signature's, unless the rest of the log changes it */
    bool accompanied, ruled_out, fatal; /* the log has a text of `with`, `without`, `fatal_with` */
    bool is_doubted; /* a cause by its message, in a log that shows another failure */
    size_t line, times;
    uint32_t notes; /* a bit for each of the signature's that applies */
    char text[640];
} fb_signature_match;

enum { FB_MOST_NOTES = 32 };

typedef enum fb_severity { FB_HARMLESS, FB_LOOKS_LIKE_WARNING, FB_LOOKS_LIKE_ERROR } fb_severity;

/* A line that no signature explains. */
typedef struct fb_stray_line {
    fb_severity severity;
    size_t line;
    char text[640];
} fb_stray_line;

enum { FB_TOP_FRAMES = 3, FB_FRAME_SLOTS = 48 };

typedef struct fb_diagnosis {
    fb_signature_match *matches; /* by role, then by first line */
    size_t count;
    bool has_text;
    fb_stray_line unexplained; /* the first error, or else the first warning */
    fb_stray_line in_message;  /* the same within the message of Open MPI's that is being read */
    fb_key_lines key_lines;
    size_t message_start;
    bool message_is_known;
    char first_error[320];    /* without addresses, process ids or hosts */
    bool first_error_is_echo; /* and so gives way to a later one */
    char frames[FB_FRAME_SLOTS][96];
    size_t backtrace_line;
    char own_error[1024];  /* a benchmark's own message */
    char host[128];        /* where it seems to have begun */
    fb_strings hung_hosts; /* that reported a hang, and so were alive */
    long crashed_rank;
    double hang_step;
    char hang_phase[48];
} fb_diagnosis;

fb_status fb_diagnose(const fb_signatures *table, const char *path, fb_diagnosis *diagnosis,
                      fb_error *error);
void fb_diagnosis_free(fb_diagnosis *diagnosis);
/* A crash, a hang or corrupt data where the log shows that, else FB_NO_OUTCOME. */
fb_outcome fb_diagnosis_outcome(const fb_diagnosis *diagnosis);
/* Adds the finding that best explains the failure to a launch's record: `cause` and `remedy`, or
 * `symptom` with `possible` or `remedy`. */
void fb_record_diagnosis(const fb_diagnosis *diagnosis, json_t *record);
void fb_put_advice(json_t *record, fb_advice advice);
fb_strings fb_advice_lines(fb_advice advice);
void fb_write_diagnosis(const fb_diagnosis *diagnosis, fb_document *doc);
json_t *fb_diagnosis_json(const fb_diagnosis *diagnosis);

/* The same text for the same fault in any launch: the first error and the top frames. The caller
 * frees it. */
char *fb_fingerprint(const fb_diagnosis *diagnosis, fb_outcome outcome, int exit_code);
/* The line without its bracketed prefixes, and with '#' for numbers and hosts. */
void fb_generalise(char *into, size_t capacity, const char *line);
/* For fb_diagnose: takes from one line what the fingerprint needs. `owner` is the line's signature,
 * or NULL. Returns whether the line is a stack frame. */
bool fb_gather_evidence(fb_diagnosis *diagnosis, const char *line, const fb_signature *owner);
/* The first backtrace as OBJECT(FUNCTION), from the first frame that is neither a signal handler's
 * nor the C library's. */
fb_strings fb_faulting_frames(const fb_diagnosis *diagnosis);
/* For fb_diagnose: keeps `unexplained` and `key_lines` up to date. fb_end_message follows the last
 * line. */
void fb_note_line(fb_diagnosis *diagnosis, const char *line, size_t number,
                  const fb_signature *owner, bool is_frame);
void fb_end_message(fb_diagnosis *diagnosis);
/* Whether it is logged below the level of a warning. Such lines tell of failures that do no harm.
 */
bool fb_is_chatter(const char *line);
