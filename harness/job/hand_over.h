/* Lets several jobs share the same cores, one awake at a time; see docs/gate.md.
 *
 * Each rank talks to the same rank of every other side over a socket in Linux's abstract namespace.
 * That reaches no other node, leaves no file, and closes when its process dies. */
#pragma once

#include "catalog/turn_order.h"
#include "harness/job/job.h"

typedef struct fb_turns {
    fb_turn_order order;
    int sockets[FB_MOST_SIDES];  /* by place */
    double given[FB_MOST_SIDES]; /* by each side in its latest turn */
    uint64_t steps[FB_MOST_SIDES];
    double patience; /* seconds that another side's turn may last, or 0 */
} fb_turns;

/* Before MPI_Init, so that a side which fails there frees the others at once. All of these do
 * nothing for a launch that is alone. The later ones end the job if another side has gone. */
fb_status fb_turns_meet(fb_turns *turns, fb_turn_order order, int rank, double timeout,
                        fb_error *error);
/* Sleeps until this side's first turn. */
void fb_turns_begin(fb_turns *turns);
/* Collective. Sleeps while every other side has a turn. `step` names what the turn was spent on,
 * and must be the same on all sides. Returns the largest `value` that they gave for it. */
double fb_turns_pass(fb_turns *turns, const fb_job *job, uint64_t step, double value);
/* Collective. Ends the last turn, and sleeps until all have ended theirs. */
void fb_turns_end(fb_turns *turns, const fb_job *job);
