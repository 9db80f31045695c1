#include "harness/timing/floor.h"

#include "base/clock.h"
#include "harness/memory/shared.h"
#include "stats/summary.h"

#include <math.h>

#define PATIENCE 0.002
enum { LEGS = 5, TRIPS_PER_LEG = 32, SEGMENT = 128 };

void fb_floor_open(fb_floor *probe, const fb_job *job)
{
    *probe = (fb_floor){.leads = job->rank == 0};
    if (job->ranks == 2 && job->nodes == 1 && !job->crowded)
        probe->line = fb_shared_map(job->node, SEGMENT);
}

void fb_floor_close(fb_floor *probe)
{
    fb_shared_unmap((void *)probe->line, SEGMENT);
}

static bool await(const fb_floor *probe, uint64_t value, double deadline)
{
    for (unsigned spins = 1; atomic_load_explicit(probe->line, memory_order_acquire) != value;
         spins++)
        if (spins % 8192 == 0 && fb_now() > deadline)
            return false;
    return true;
}

double fb_floor_sample(fb_floor *probe)
{
    if (!probe->line)
        return NAN;
    /* Each sample has its own range of values, so one that was given up cannot confuse the next. */
    uint64_t value = ++probe->samples << 16;
    double times[LEGS], start = fb_now(), deadline = start + PATIENCE;
    for (int leg = 0; leg < LEGS; leg++) {
        for (int trip = 0; trip < TRIPS_PER_LEG; trip++, value += 2) {
            if (probe->leads)
                atomic_store_explicit(probe->line, value, memory_order_release);
            if (!await(probe, value + probe->leads, deadline))
                return NAN;
            if (!probe->leads)
                atomic_store_explicit(probe->line, value + 1, memory_order_release);
        }
        double now = probe->leads ? fb_now() : 0;
        times[leg] = (now - start) / (2 * TRIPS_PER_LEG);
        start = now;
    }
    return probe->leads ? fb_median(times, LEGS) : NAN;
}
