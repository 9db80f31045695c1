/* A `round` record of fb_links --compact. Its long arrays never go through the JSON parser. */
#pragma once

#include "results/points/parsed_point.h"

enum { FB_ROUND_MEDIANS, FB_ROUND_P99S, FB_ROUND_ARRAYS };

typedef struct fb_parsed_round {
    fb_parsed_point like; /* what its links have in common */
    json_t *record;       /* without the arrays */
    const json_t *names;  /* of the ends, by their place in the schedule */
    int number, ends;
    bool round_trip; /* a pair has one figure, under the earlier of its places */
    /* By place, with NaN for none. As they were written, until fb_place_round. */
    float *arrays[FB_ROUND_ARRAYS];
    size_t counts[FB_ROUND_ARRAYS];
} fb_parsed_round;

/* Takes the arrays of figures out of the line, if it has any, and leaves them empty there. */
void fb_take_round_arrays(fb_parsed_round *round, char *line);
/* Checks the record against `names`, from its run's `ends` record, and fills in the rest. */
fb_status fb_place_round(fb_parsed_round *round, json_t *record, const json_t *names,
                         fb_error *error);
/* Makes `like` the link from this place, which has no mean. False if it has no figure. */
bool fb_choose_link(fb_parsed_round *round, int place);
void fb_parsed_round_free(fb_parsed_round *round);
