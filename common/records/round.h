/* The dense `round` record of fb_links --compact: one measurement of all the links of one round. */
#pragma once

#include "records/json.h"
#include "records/point.h"

typedef struct fb_round {
    const char *run;
    int number, ends;
    /* By the sender's place in the schedule; for a latency, by the earlier of the pair's places. */
    const fb_point **points;
} fb_round;

/* The record, or NULL if no point fits in one. The points that it takes become NULL. Those that are
 * left need a record of their own: the worst suspects, and any on another route than most. */
json_t *fb_round_record(const fb_round *round);
