/* The gate: adds pairs of launches until every row is decided or the time is up; see docs/gate.md.
 * `gate` is one call of it, and a search is a loop over it with one runner. */
#pragma once

#include "judge/compare/compare.h"
#include "launch/runner.h"

typedef struct fb_gate_request {
    /* What to launch in each round. Every group has the base and then the new side;
     * fb_group_cells makes such groups. The cells need not be the runner's own. */
    const fb_cell_group *groups;
    size_t group_count;
    const char *names[2];
    bool checks_sides; /* the new side fails if what sets it apart did nothing */

    double threshold;  /* 0.03 for 3% */
    double within;     /* seconds, counting launches that are resumed; one round is always made */
    fb_verdict sought; /* FB_SLOWER, or FB_FASTER to look for a gain */
    /* Once one row shows what is sought, the others get only half as much time again. With this
     * they get all that is left. */
    bool every_row;
    bool goes_on;             /* without a benchmark that fails, where it would otherwise end */
    bool may_lack_transports; /* and without a group whose transport the base lacks */
} fb_gate_request;

#define FB_GATE_ANSWERS(X) \
    X(FB_GATE_UNDECIDED, "undecided") \
    X(FB_GATE_RULED_OUT, "ruled out") /* in every row */ \
    X(FB_GATE_FOUND, "found")         /* in some row */ \
    X(FB_GATE_FAILED, "failed")       /* a launch of either side did not end well */
typedef enum fb_gate_answer { FB_ENUM(FB_GATE_ANSWERS) } fb_gate_answer;

typedef struct fb_gate_side {
    fb_outcome outcome; /* FB_LAUNCH_OK, or that of its launch that ended the gate */
    char *failure;      /* what that one said, or NULL */
    fb_strings losses;  /* a line for each failure that the gate went on without */
    fb_strings paths;
    fb_results results;
} fb_gate_side;

typedef struct fb_gate {
    fb_gate_answer answer;
    fb_gate_side sides[2];
    /* The rows: each of its matches has an fb_change for each size, with the ratio, its interval,
     * the verdict and whether it is decided. */
    fb_comparison comparison;
    size_t rounds, open_rows;
    double seconds;
    bool alternated; /* some sides could not take turns */
    /* Over the rows that are not decided: the smallest change that all could have shown, or NaN if
     * they have too few pairs for any, and about how long deciding them would take in all. */
    double visible, seconds_needed;
} fb_gate;

/* A launch that fails is no failure of this call, and nor is Ctrl-C: see fb_interrupted. The gate
 * must not move in memory afterwards. Free it even after a failure. */
fb_status fb_gate_run(fb_runner *runner, const fb_gate_request *request, fb_gate *gate,
                      fb_error *error);
void fb_gate_free(fb_gate *gate);

/* A request for the two sides of the runner's one axis with several values, with the plan's
 * threshold and time. The caller frees `groups`, even after a failure. */
fb_status fb_gate_request_for(const fb_runner *runner, fb_gate_request *request,
                              fb_cell_group **groups, fb_error *error);
