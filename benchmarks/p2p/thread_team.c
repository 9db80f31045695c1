#include "p2p/thread_team.h"

#include "base/alloc.h"
#include "harness/memory/gpu.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

typedef struct member {
    fb_bench_args *t;
    fb_exchange *exchange;
    void (*idle)(fb_bench_args *, int);
    atomic_int *working;
    pthread_barrier_t *gate;
    size_t iterations;
    int index;
    double start, end;
    pthread_t thread;
} member;

void fb_note_yielding(fb_bench_args *t)
{
    t->method = t->job->crowded ? "yielding" : NULL;
}

int fb_lane_count(const fb_bench_args *t)
{
    return (int)FB_MAX(t->settings->threads[0], t->settings->threads[1]);
}

fb_blocks fb_lane_blocks(const fb_bench_args *t)
{
    return (fb_blocks){(size_t)fb_lane_count(t), (size_t)fb_lane_count(t)};
}

double fb_lane_messages(const fb_bench_args *t)
{
    return 2 * fb_lane_count(t);
}

/* Both sides take their lanes in rising order, so no thread can wait on one that waits on it. */
static void *work(void *argument)
{
    member *self = argument;
    fb_bench_args *t = self->t;
    int threads = (int)t->settings->threads[!t->leads], lanes = fb_lane_count(t);
    if (t->gpu)
        fb_gpu_make_current(t->gpu);
    pthread_barrier_wait(self->gate);
    self->start = fb_now();
    for (size_t i = 0; i < self->iterations; i++)
        for (int lane = self->index; lane < lanes; lane += threads)
            self->exchange(t, self->index, lane);
    self->end = fb_now();
    --*self->working;
    while (self->idle && *self->working)
        self->idle(t, self->index);
    return NULL;
}

void fb_run_thread_team(fb_bench_args *t, size_t iterations, fb_exchange *exchange,
                        void (*idle)(fb_bench_args *, int thread))
{
    int threads = (int)t->settings->threads[!t->leads];
    member team[FB_MAX_THREADS] = {0};
    atomic_int working = threads;
    pthread_barrier_t gate;
    pthread_barrier_init(&gate, NULL, (unsigned)threads);
    /* This thread is member 0. */
    for (int i = 0; i < threads; i++) {
        team[i] = (member){.t = t,
                           .exchange = exchange,
                           .idle = idle,
                           .working = &working,
                           .gate = &gate,
                           .iterations = iterations,
                           .index = i};
        int failure = i ? pthread_create(&team[i].thread, NULL, work, &team[i]) : 0;
        if (failure)
            fb_die(FB_ERROR, "cannot start a thread: %s; lower -t", strerror(failure));
    }
    fb_realign(t);
    if (threads > 0)
        work(&team[0]);
    for (int i = 1; i < threads; i++) {
        pthread_join(team[i].thread, NULL);
        team[0].start = FB_MIN(team[0].start, team[i].start);
        team[0].end = FB_MAX(team[0].end, team[i].end);
    }
    t->clocks[FB_TOTAL] = team[0].end - team[0].start;
    pthread_barrier_destroy(&gate);
}
