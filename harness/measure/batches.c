#include "harness/measure/batches.h"

#include "base/alloc.h"
#include "harness/job/hand_over.h"
#include "harness/job/rank_state.h"
#include "stats/summary.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

typedef struct batch_runner {
    fb_bench_instance *instance;
    int64_t size;
    int counted_ranks;
    double start;
    int64_t resident; /* pages, when last looked at */
    bool timing;      /* warm-up is over */
} batch_runner;

static int64_t page_faults(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt + usage.ru_majflt;
}

/* A library that maps and unmaps memory in every call faults for ever, and that is its steady
 * state. So faults count only as far as the process has grown. statm is quicker but not exact. */
static int64_t new_pages(batch_runner *runner, int64_t faults)
{
    char line[128];
    FILE *file = faults ? fopen("/proc/self/smaps_rollup", "re") : NULL;
    if (!file)
        return faults;
    int64_t before = runner->resident;
    while (fgets(line, sizeof line, file))
        if (fb_starts_with(line, "Rss:"))
            runner->resident = strtoll(line + strlen("Rss:"), NULL, 10) * 1024 / FB_PAGE;
    fclose(file);
    return FB_CLAMP(runner->resident - before, 0, faults);
}

/* For iterations that have untimed work between them, or their own clocks. */
static void run_one_by_one(fb_bench_instance *instance, uint64_t iterations)
{
    fb_bench_args *t = &instance->args;
    double sums[FB_CLOCKS] = {0};
    while (iterations) {
        if (t->next_buffers)
            t->next_buffers(t);
        memset(t->clocks, 0, sizeof t->clocks);
        double began = fb_start_wait(&instance->start);
        instance->ops->run(t, 1);
        if (!instance->ops->own_clock)
            t->clocks[FB_TOTAL] = fb_now() - began;
        bool on_time =
            !instance->start.by_clock || fb_start_finish(&instance->start, began, t->clocks);
        for (int c = 0; on_time && c < FB_CLOCKS; c++)
            sums[c] += t->clocks[c];
        sums[FB_LATE_STARTS] += !on_time;
        iterations -= on_time;
    }
    memcpy(t->clocks, sums, sizeof sums);
}

/* Returns whether it has set the clocks. */
static bool run_batch(fb_bench_instance *instance, uint64_t iterations)
{
    fb_bench_args *t = &instance->args;
    const fb_settings *settings = t->settings;
    if (settings->reuse == FB_FRESH || settings->start == FB_BY_CLOCK || settings->skew > 0 ||
        (t->next_buffers && instance->ops->own_clock)) {
        run_one_by_one(instance, iterations);
        return true;
    }
    for (; t->next_buffers && iterations; iterations--) {
        t->next_buffers(t);
        instance->ops->run(t, 1);
    }
    if (iterations)
        instance->ops->run(t, iterations);
    return instance->ops->own_clock;
}

/* A system call, so it is made only where the answer is wanted. */
static double processor_time(const fb_settings *settings)
{
    return settings->wait == FB_UNSET ? 0 : fb_seconds_on(CLOCK_PROCESS_CPUTIME_ID);
}

static void run_group(void *context, fb_group *group)
{
    batch_runner *runner = context;
    fb_bench_args *t = &runner->instance->args;
    enum { COST, ELAPSED, NEW_PAGES, BATCHES };
    /* Nanoseconds, since whole numbers add up the same on every rank. */
    int64_t sums[BATCHES + FB_GROUP_BATCHES] = {0};
    double walls[FB_GROUP_BATCHES] = {0}, iterations = (double)group->iterations;
    if (group->timed && !runner->timing)
        fb_enter_phase("timing", runner->size);
    runner->timing |= group->timed;

    int64_t faults = page_faults();
    double used = processor_time(t->settings), before = fb_now();
    for (size_t b = 0; b < group->batches; b++) {
        memset(t->clocks, 0, sizeof t->clocks);
        bool has_clocks = run_batch(runner->instance, group->iterations);
        double after = fb_now();
        walls[b] = after - before;
        before = after;
        if (!has_clocks)
            t->clocks[FB_TOTAL] = walls[b];
        t->clocks[FB_WALL] = walls[b];
        for (int c = 0; group->timed && c < FB_CLOCKS; c++)
            group->own[c] += t->clocks[c];
        sums[BATCHES + b] = t->counted ? (int64_t)(t->clocks[FB_TOTAL] * 1e9 + 0.5) : 0;
        fb_tick();
    }
    group->own[FB_PROCESSOR] = processor_time(t->settings) - used;
    int64_t pages = new_pages(runner, page_faults() - faults);
    /* Ranks fault side by side, so a sum would overstate the delay and a mean hide one rank's. */
    sums[NEW_PAGES] = pages * pages;
    if (t->job->rank == 0) {
        sums[COST] = (int64_t)(fb_median(walls, group->batches) * 1e9) + 1;
        sums[ELAPSED] = (int64_t)((before - runner->start) * 1e9);
    }
    fb_job_reduce(t->job, sums, BATCHES + (int)group->batches, MPI_INT64_T, MPI_SUM);

    for (size_t b = 0; b < group->batches; b++)
        group->values[b] =
            (double)FB_MAX(sums[BATCHES + b], 1) * 1e-9 / runner->counted_ranks / iterations;
    group->cost = (double)sums[COST] * 1e-9 / iterations;
    group->elapsed = (double)sums[ELAPSED] * 1e-9;
    group->new_pages = sqrt((double)sums[NEW_PAGES]);
    group->floor = group->timed ? fb_floor_sample(&runner->instance->floor) : NAN;
}

static double pass_turn(void *context, double value)
{
    const batch_runner *runner = context;
    const fb_bench_args *t = &runner->instance->args;
    const char *name = t->settings->benchmark->name;
    return fb_turns_pass(runner->instance->turns, t->job,
                         fb_hash(name, strlen(name)) + (uint64_t)runner->size, value);
}

fb_timing fb_time_batches(fb_bench_instance *instance, int64_t size)
{
    fb_bench_args *t = &instance->args;
    batch_runner runner = {.instance = instance, .size = size, .counted_ranks = t->counted};
    fb_settings settings = *t->settings;
    settings.iterations = fb_count_at(&settings.iterations_by_size, size, settings.iterations);
    settings.warmup = fb_count_at(&settings.warmup_by_size, size, settings.warmup);
    fb_enter_phase("warm-up", size);
    fb_job_reduce(t->job, &runner.counted_ranks, 1, MPI_INT, MPI_SUM);
    runner.start = fb_now();
    fb_timing timing = instance->turns
                           ? fb_time_in_turns(&settings, instance->warmth, instance->allotted,
                                              run_group, pass_turn, &runner)
                           : fb_time(&settings, instance->warmth, run_group, &runner);
    instance->warmth = FB_BUSY;
    t->seconds = timing.median;
    return timing;
}
