/* A small seeded generator (SplitMix64), so that every rank and every rerun draws the same. */
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline uint64_t fb_random(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

/* Fills `order` with a permutation of 0 to count - 1. */
static inline void fb_permutation(uint64_t *state, int *order, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t other = fb_random(state) % (i + 1);
        order[i] = other < i ? order[other] : 0;
        order[other] = (int)i;
    }
}
