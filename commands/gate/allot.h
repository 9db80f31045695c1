/* Shares a gate's time among its rows, and between more launches and longer ones. It goes only by
 * earlier pairs, so the test stays valid. */
#pragma once

#include "commands/gate/gate.h"

/* The group that measured a match. */
const fb_cell_group *fb_group_of(const fb_gate_request *request, const fb_comparison *comparison,
                                 const fb_match *match);
/* Whether some undecided row leans towards what is sought. */
bool fb_has_suspects(const fb_comparison *comparison);

/* In how many slices the row's next pair is best timed. `overhead` is the part of that pair's cost,
 * in seconds, which does not depend on them. */
size_t fb_best_slices(const fb_change *row, double overhead);

typedef struct fb_allotment {
    fb_strings benchmarks; /* that the launch needs */
    fb_strings flags;      /* for their rows */
} fb_allotment;

/* For the next launch of a group. Before its first, all its benchmarks are needed. */
fb_allotment fb_allot(const fb_gate_request *request, const fb_comparison *comparison,
                      const fb_cell_group *group, bool only_suspects);
void fb_allotment_free(fb_allotment *allotment);
/* Its flags, and those that leave out the group's other benchmarks. None if a side's build is too
 * old for them. */
fb_strings fb_allotment_flags(const fb_allotment *allotment, const fb_cell_group *group);
bool fb_takes_allotments(const fb_cell_group *group);
