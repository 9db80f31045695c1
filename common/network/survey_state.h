/* What the steps of a survey share. */
#pragma once

#include "network/link_set.h"
#include "network/occupancy.h"
#include "network/survey.h"

typedef struct fb_readings {
    fb_reading *items;
    size_t count;
} fb_readings;

typedef struct fb_survey_state {
    fb_fabric *fabric;
    const fb_survey_plan *plan;
    const fb_surveyor *surveyor;
    uint64_t random;
    fb_readings all;
    fb_link_set measured;
    fb_map retested; /* for a pair and a metric, the number of its last attempt */
    fb_crossings crossings;
    fb_occupancy taken; /* by the round that is being put together */
    fb_readings round;
} fb_survey_state;

/* Adds the pair to the round: as a first attempt at everything, or as a retest of what it `takes`.
 */
void fb_join_round(fb_survey_state *s, int a, int b, unsigned takes);
/* Empties the round, with nothing measured. */
void fb_leave_round(fb_survey_state *s);
/* Measures the round, adds its readings to all the others, and empties it. */
fb_status fb_take_round(fb_survey_state *s, int number, fb_error *error);
bool fb_was_retested(const fb_survey_state *s, int a, int b, unsigned takes);

/* How much a pair is wanted, whose `forth` path crosses `part`. Negative if it is not. */
typedef int fb_pair_worth(void *state, int part, const fb_fabric_path *forth,
                          const fb_fabric_path *back);
/* The best pair across the part that fits in the round; false if there is none. */
bool fb_choose_pair(fb_survey_state *s, int part, fb_pair_worth *worth, void *state,
                    fb_link_ends *pair);

/* A list of rounds, which together cross every cable. Returns their number. */
size_t fb_plan_cover(fb_survey_state *s, fb_readings **rounds);
/* Measures again what fell short, until it is known why. */
fb_status fb_settle(fb_survey_state *s, fb_error *error);
