/* The processors that this thread may run on. A plain cpu_set_t ends at 1,024, and then the kernel
 * refuses it. */
#pragma once

#include <sched.h>
#include <stdbool.h>

enum { FB_MOST_CPUS = 8192 };

typedef struct fb_cpus {
    cpu_set_t masks[FB_MOST_CPUS / CPU_SETSIZE];
} fb_cpus;

static inline fb_cpus fb_allowed_cpus(void)
{
    fb_cpus cpus = {0};
    sched_getaffinity(0, sizeof cpus.masks, cpus.masks);
    return cpus;
}

static inline bool fb_has_cpu(const fb_cpus *cpus, int cpu)
{
    return CPU_ISSET_S((size_t)cpu, sizeof cpus->masks, cpus->masks);
}
