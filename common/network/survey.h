/* Which pairs a sweep of links measures, and when. It calls no MPI, so its tests run it on made-up
 * fabrics. See docs/fabric.md. */
#pragma once

#include "network/fabric.h"

enum { FB_LATENCY_COST, FB_FORTH_COST, FB_BACK_COST, FB_COSTS };
enum { FB_TAKES_LATENCY = 1, FB_TAKES_BANDWIDTH = 2, FB_UNSCHEDULED = -1 };

/* One measurement of a pair. A sweep of all pairs keeps them all, so it is small. */
typedef struct fb_reading {
    int a : 24;
    unsigned attempt : 8; /* 0, or the number of a retest */
    int b : 24;
    unsigned takes : 2;
    bool alone : 1; /* no other pair of its round can share a cable with it */
    /* A latency in us, and in proportion the inverse of each bandwidth. NaN where there is none. */
    float costs[FB_COSTS];
} fb_reading;

typedef struct fb_surveyor {
    void *state;
    /* Measures the pairs at once, and sets their costs. `round` is that of fb_partner, with the
     * ends in the fabric's order. */
    fb_status (*measure)(void *state, fb_reading *pairs, size_t count, int round, fb_error *error);
    /* Lets every `a` send to its `b` at the same time, and then the other way. */
    fb_status (*load)(void *state, const fb_reading *pairs, size_t count, fb_error *error);
    /* `passes` is how often all the rounds have been gone through. Sets `more` to repeat them. */
    fb_status (*end_round)(void *state, int round, int64_t passes, bool *more, fb_error *error);
    /* For a pair that fell well short of the rest. */
    fb_status (*report)(void *state, int a, int b, const char *status, const char *detail,
                        fb_error *error);
} fb_surveyor;

typedef struct fb_survey_plan {
    bool covers_cables, serial;
    bool small_messages; /* whose bandwidth depends on the length of the path */
    int64_t rounds;      /* or 0 for all */
    int retests;
    double tolerance; /* or 0 to go by the scatter */
    uint64_t seed;
    const bool *focus; /* by end; or NULL */
    char *const *names;
} fb_survey_plan;

/* It infers the switches of a fabric of which nothing is known. */
fb_status fb_survey(fb_fabric *fabric, const fb_survey_plan *plan, const fb_surveyor *surveyor,
                    fb_error *error);
