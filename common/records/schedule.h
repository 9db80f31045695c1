/* Every pair of n ends exactly once, in rounds of disjoint pairs: a round-robin tournament. */
#pragma once

#include <stdint.h>

static inline int fb_round_count(int ends)
{
    return ends - 1 + ends % 2;
}

/* Whom `end` meets in `round`, or -1 for the one that sits it out when their number is odd. */
static inline int fb_partner(int ends, int round, int end)
{
    int rounds = fb_round_count(ends);
    if (rounds < 1)
        return -1;
    /* Ends meet when their numbers add up to the round's. The one left facing itself meets the
     * last. */
    if (end == rounds)
        return (int)((int64_t)round * ((rounds + 1) / 2) % rounds);
    int other = (round - end + rounds) % rounds;
    return other != end ? other : rounds < ends ? rounds : -1;
}

/* The round in which two different ends meet. */
static inline int fb_round_of(int ends, int a, int b)
{
    int rounds = fb_round_count(ends);
    return (a == rounds ? 2 * b : b == rounds ? 2 * a : a + b) % rounds;
}
