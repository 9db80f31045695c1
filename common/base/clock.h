#pragma once

#include <time.h>

static inline double fb_seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Seconds on the monotonic clock. */
static inline double fb_now(void)
{
    return fb_seconds_on(CLOCK_MONOTONIC);
}

/* Safe in signal handlers, and not cut short by them. */
static inline void fb_sleep(double seconds)
{
    struct timespec left = {(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};
    while (seconds > 0 && nanosleep(&left, &left) != 0)
        continue;
}

/* Returns the first reading of the clock that is not before `deadline`. */
static inline double fb_spin_until(double deadline)
{
    double now;
    do
        now = fb_now();
    while (now < deadline);
    return now;
}

/* The least that one reading adds to a time. */
static inline double fb_reading_cost(void)
{
    double least = 1, before = fb_now();
    for (int i = 0; i < 100; i++) {
        double now = fb_now();
        least = now - before < least ? now - before : least;
        before = now;
    }
    return least;
}
