/* What `accept`, `health` and `doctor` find. */
#pragma once

#include "results/evidence/subject.h"

#define FB_SEVERITIES(X) X(FB_SOUND, "ok") X(FB_DOUBTFUL, "warning") X(FB_PROBLEM, "problem")
typedef enum fb_level { FB_ENUM(FB_SEVERITIES) } fb_level;

/* How surely a finding points at its subject. See judge/accept/blame.c. */
typedef enum fb_directness {
    FB_DIFFERS,    /* from its peers, which is no reason to exclude it */
    FB_INDIRECT,   /* any other fault of its node would show like this */
    FB_AT_AN_END,  /* a faulty link of its own would show like this */
    FB_LEFT_OUT,   /* a run went on without it, because of such a link */
    FB_BY_FIGURES, /* its figures are poor */
    FB_BY_READING, /* its state is faulty */
} fb_directness;

/* Any member but the first three may be left out. */
typedef struct fb_finding {
    const char *check, *detail;
    fb_level severity;
    const fb_subject *subject;
    fb_directness weight;
    const char *reason;   /* why its subject is suspect; by default the detail */
    double figure, limit; /* if it has a unit, which may be "" */
    const char *unit;
    const char *remedy;    /* what to do about it */
    const char *command;   /* that shows it again */
    const char *rules;     /* by which the results of that fail, while the fault lasts */
    const char *attempts;  /* their figures, in order */
    const fb_nodes *among; /* any of these nodes, if it is at fault, explains it */
    bool crosses_fabric;   /* so any bad cable or switch explains it */
} fb_finding;

/* A zeroed one is empty. */
typedef struct fb_findings {
    fb_finding *items;
    size_t count;
    fb_store store;
} fb_findings;

#define FB_FOR_FINDINGS(finding, findings) \
    for (const fb_finding *(finding) = (findings)->items; \
         (finding) && (finding) < (findings)->items + (findings)->count; (finding)++)

/* These copy the texts. A finding that is sound has no remedy. */
void fb_keep_finding(fb_findings *findings, fb_finding finding);
void fb_add_finding(fb_findings *findings, const char *check, fb_level severity, const char *remedy,
                    const char *format, ...) FB_PRINTF(5, 6);
size_t fb_count_findings(const fb_findings *findings, fb_level severity);
void fb_findings_free(fb_findings *findings);

fb_choice fb_severity_name(fb_level severity);
json_t *fb_finding_json(const fb_finding *finding);
json_t *fb_findings_json(const fb_findings *findings);
