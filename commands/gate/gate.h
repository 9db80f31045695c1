/* The gate: adds pairs of launches until every row is decided or the time is up; see docs/gate.md.
 * `gate` is one call of it, and a search is a loop over it with one runner. */
#pragma once

#include "judge/compare/compare.h"
#include "launch/runner.h"

typedef struct fb_gate_request {
    /* What to launch in each round. Every group has the same sides in the same order, the base
     * first; fb_group_cells makes such groups. The cells need not be the runner's own. */
    const fb_cell_group *groups;
    size_t group_count;
    const char *names[FB_MOST_SIDES];
    const char *axis; /* that makes the sides, or NULL; a side on which it did nothing fails */

    double threshold;  /* 0.03 for 3% */
    double within;     /* seconds, counting launches that are resumed; one round is always made */
    fb_verdict sought; /* FB_SLOWER, or FB_FASTER to look for a gain */
    /* Once one row of a side shows what is sought, the others get only half as many rounds again.
     * With this they get all the time that is left. */
    bool every_row;
    size_t first_round; /* gates that share a cell and a folder must not share rounds */
} fb_gate_request;

#define FB_GATE_ANSWERS(X) \
    X(FB_GATE_UNDECIDED, "undecided") \
    X(FB_GATE_RULED_OUT, "ruled out") /* in every row */ \
    X(FB_GATE_FOUND, "found")         /* in some row */ \
    X(FB_GATE_FAILED, "failed")       /* a launch of it, or of the base, did not end well */
typedef enum fb_gate_answer { FB_ENUM(FB_GATE_ANSWERS) } fb_gate_answer;

typedef struct fb_gate_side {
    fb_gate_answer answer; /* of a side other than the base */
    fb_outcome outcome;    /* FB_LAUNCH_OK, or that of its launch that failed */
    char *failure;         /* what that one said, or NULL */
    fb_strings paths;
    fb_results results;
    size_t found_after; /* rounds, or 0 */
    bool finished;
} fb_gate_side;

typedef struct fb_gate {
    fb_gate_side sides[FB_MOST_SIDES];
    size_t side_count;
    /* The rows: each of its matches has a side, and an fb_change for each size with the ratio, its
     * interval, the verdict and whether it is decided. Its sides are in the order of those above.
     */
    fb_comparison comparison;
    size_t rounds, next_round;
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

/* A request for the sides of the runner's one axis with several values, with the plan's threshold
 * and time. The caller frees `groups`, even after a failure. */
fb_status fb_gate_request_for(const fb_runner *runner, fb_gate_request *request,
                              fb_cell_group **groups, fb_error *error);
