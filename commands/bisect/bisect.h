/* Finds the first revision that is slower, or fails more often; see docs/bisect.md. */
#pragma once

#include "commands/bisect/bisect_step.h"

#define FB_BISECT_ANSWERS(X) \
    X(FB_BISECT_UNDECIDED, "undecided") \
    X(FB_BISECT_NO_CHANGE, "no change") \
    X(FB_BISECT_FOUND, "found")
typedef enum fb_bisect_answer { FB_ENUM(FB_BISECT_ANSWERS) } fb_bisect_answer;

typedef struct fb_bisect {
    fb_revisions revisions;
    fb_step **steps;
    size_t step_count;
    const fb_step *ends, *confirmation; /* the second is NULL unless the ends differ */
    size_t good, bad;                   /* places among the revisions */
    fb_bisect_answer answer;
    char *followed;         /* the row that the middle steps measured, or NULL */
    fb_strings unexplained; /* rows that slowed by more between the ends than at `bad` */
} fb_bisect;

/* Lists the revisions, and checks the plan as far as that can be done without building. Free the
 * bisection even after a failure. */
fb_status fb_bisect_open(fb_bisect *b, const fb_plan *plan, fb_error *error);
fb_status fb_bisect_run(fb_bisect *b, fb_error *error);
void fb_bisect_free(fb_bisect *b);
