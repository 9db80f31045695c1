#include "noise/watch.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "harness/job/rank_state.h"
#include "stats/summary.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

/* Seconds in which the threads reach their cores, and those their speed. */
#define SETTLING 0.05
/* All detours are counted. The period is sought among these first ones. */
enum { KEPT_DETOURS = 1 << 16 };
enum { PARTS = 5 };

/* `from` and `to` count parts. A detour may reach over several. */
static void share_out(double *parts, double from, double to)
{
    for (int part = (int)from; part < PARTS && part < to; part++)
        parts[part] += FB_MIN(to, part + 1) - FB_MAX(from, part);
}

typedef struct watcher {
    pthread_t thread;
    double threshold, duration;
    const _Atomic double *start; /* 0 until all the threads exist */
    atomic_int *watching;
    fb_core_noise *result;
} watcher;

static void *watch(void *state)
{
    const watcher *w = state;
    fb_core_noise core = *w->result;
    FB_AUTO_FREE fb_detour *kept = fb_alloc(KEPT_DETOURS, sizeof *kept);
    memset(kept, 1, KEPT_DETOURS * sizeof *kept); /* a page fault would be a detour */
    while (*w->start == 0)
        fb_sleep(1e-3);
    double first = fb_spin_until(*w->start), before = first, end = first + w->duration,
           threshold = w->threshold, tick = first;
    double parts[PARTS] = {0}, parts_per_second = PARTS / w->duration;
    while (before < end) {
        double now = fb_now(), gap = now - before;
        if (gap >= threshold) {
            if (core.detours < KEPT_DETOURS)
                kept[core.detours] = (fb_detour){before - first, gap};
            core.detours++;
            core.lost += gap;
            share_out(parts, (before - first) * parts_per_second, (now - first) * parts_per_second);
            core.longest = FB_MAX(core.longest, gap);
        }
        if (now > tick) {
            fb_tick();
            tick = now + 0.1;
        }
        before = now;
    }
    core.watched = before - first;
    /* Its own work must not disturb a sibling thread that is still watching. */
    for (--*w->watching; *w->watching > 0;)
        fb_sleep(1e-3);
    core.usual_share = fb_median(parts, PARTS);
    core.source = fb_find_periodic_source(kept, FB_MIN(core.detours, KEPT_DETOURS),
                                          core.detours > KEPT_DETOURS ? kept[KEPT_DETOURS - 1].start
                                                                      : core.watched);
    *w->result = core;
    return NULL;
}

static int start_on(int processor, watcher *w)
{
    pthread_attr_t attributes;
    size_t bytes = CPU_ALLOC_SIZE(processor + 1);
    FB_AUTO_FREE cpu_set_t *set = fb_alloc(bytes, 1);
    CPU_SET_S((size_t)processor, bytes, set);
    pthread_attr_init(&attributes);
    pthread_attr_setaffinity_np(&attributes, bytes, set);
    int failure = pthread_create(&w->thread, &attributes, watch, w);
    pthread_attr_destroy(&attributes);
    return failure;
}

fb_status fb_watch_cores(hwloc_const_cpuset_t processors, double threshold, double duration,
                         fb_core_noise *cores, fb_error *error)
{
    int count = hwloc_bitmap_weight(processors), started = 0, failure = 0;
    FB_AUTO_FREE watcher *watchers = fb_alloc((size_t)count, sizeof *watchers);
    _Atomic double start = 0;
    atomic_int watching;
    for (int processor = -1; started < count && !failure; started += !failure) {
        cores[started] =
            (fb_core_noise){.processor = processor = hwloc_bitmap_next(processors, processor)};
        watchers[started] = (watcher){.threshold = threshold,
                                      .duration = duration,
                                      .start = &start,
                                      .watching = &watching,
                                      .result = &cores[started]};
        failure = start_on(processor, &watchers[started]);
    }
    watching = started;
    start = fb_now() + SETTLING;
    for (int i = 0; i < started; i++)
        pthread_join(watchers[i].thread, NULL);
    if (failure)
        return fb_fail(error, FB_UNAVAILABLE,
                       "cannot start a thread on processor %d: %s; name others with --cores",
                       cores[started].processor, strerror(failure));
    return FB_OK;
}
