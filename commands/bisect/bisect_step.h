/* One step of a bisection: is this revision worse than that one? Each step is a gate or a soak with
 * a folder of its own, so it resumes as they do. */
#pragma once

#include "commands/bisect/revisions.h"
#include "commands/gate/gate.h"

#define FB_STEP_KINDS(X) \
    X(FB_STEP_ENDS, "ends") X(FB_STEP_MIDDLE, "middle") X(FB_STEP_CONFIRM, "confirm")
typedef enum fb_step_kind { FB_ENUM(FB_STEP_KINDS) } fb_step_kind;

typedef struct fb_step {
    fb_step_kind kind;
    fb_revision *sides[2];        /* the older first */
    const fb_strings *benchmarks; /* only while it runs */
    double threshold;
    double rates[2]; /* for the middle of a soak: how often a good and a bad revision fail */

    fb_gate_answer answer;
    bool leans_bad;         /* what the evidence favours, decided or not */
    fb_outcome outcomes[2]; /* with FB_GATE_FAILED, how each side ended */
    char *failures[2];      /* what a side said when it failed, or NULL */
    char *folder;
    fb_gate gate;    /* unless it soaks */
    double slowdown; /* the largest among its rows, as a factor */
    size_t launches[2], failed[2];
    size_t made, resumed;
} fb_step;

/* The step must not move in memory afterwards. After Ctrl-C this ends the program. */
fb_status fb_step_run(const fb_plan *plan, fb_step *step, fb_error *error);
void fb_step_free(fb_step *step);
/* "bad", "good", "leans bad" and so on. */
const char *fb_step_verdict(const fb_step *step);
/* The evidence, in a few words. The caller frees it. */
char *fb_step_evidence(const fb_step *step);

/* A row's slowdown as factors, which are above 1 for a longer time and for a lower rate alike. */
typedef struct fb_slowdown {
    double factor, least, most;
} fb_slowdown;
fb_slowdown fb_slowdown_of(const fb_match *match, const fb_change *change);
