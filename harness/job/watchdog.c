#include "harness/job/watchdog.h"

#include "base/clock.h"
#include "harness/job/rank_state.h"
#include "harness/memory/shared.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#define INTERVAL 0.25
#define PATIENCE_AFTER_ERROR 5.0
#define TIME_FOR_EVIDENCE 0.6
#define BACKTRACE_SIGNAL (SIGRTMIN + 5)

/* What one rank's watchdog shows to the others on its node. */
typedef struct slot {
    _Atomic uint64_t wakeups, ticks;
    atomic_int rank;
    atomic_bool asleep;
} slot;

static struct {
    double timeout;
    pthread_t watched;
    clockid_t watched_clock;
    _Atomic(slot *) slots;
    int slot_count, own_slot;
    bool others_elsewhere;
} watchdog;

static void show_stack(FB_UNUSED int number)
{
    fb_print_backtrace(); // NOLINT(bugprone-signal-handler): it calls neither malloc nor stdio
    /* Returning would cut short whatever call it is stuck in, and hide the evidence from the
     * others. */
    for (;;)
        pause();
}

static double busy_seconds(void)
{
    struct timespec used = {0};
    clock_gettime(watchdog.watched_clock, &used);
    return (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
}

static void update_slot(bool asleep)
{
    slot *slots = watchdog.slots;
    if (!slots)
        return;
    slots[watchdog.own_slot].wakeups++;
    slots[watchdog.own_slot].ticks = fb_ticks();
    slots[watchdog.own_slot].asleep = asleep;
}

static void name_rank(fb_safe_line *line, const slot *suspect, const char *why)
{
    fb_safe_add(line, "; rank ", NULL);
    fb_safe_add_number(line, (uint64_t)suspect->rank);
    fb_safe_add(line, " stopped making progress: ", why, NULL);
}

/* `before` holds each slot's wake-ups from a moment ago. Ranks that wait for a peer spin, and ranks
 * tick in step. */
static void name_suspect(fb_safe_line *line, const slot *slots, const uint64_t *before, int count)
{
    const slot *behind = slots, *asleep = NULL;
    int sleepers = 0, level = 0;
    for (int i = 0; i < count; i++) {
        if (slots[i].wakeups == before[i]) {
            name_rank(line, &slots[i], "its process is stopped or gone");
            return;
        }
        behind = slots[i].ticks < behind->ticks ? &slots[i] : behind;
        asleep = slots[i].asleep ? &slots[i] : asleep;
        sleepers += slots[i].asleep;
    }
    for (int i = 0; i < count; i++)
        level += slots[i].ticks == behind->ticks;
    if (count > 1 && asleep && sleepers == 1)
        name_rank(line, asleep, "it is blocked while the others wait");
    else if (count > 1 && level == 1)
        name_rank(line, behind, "it is behind the others");
    else if (watchdog.others_elsewhere)
        fb_safe_add(line, "; a rank that printed no 'hang' line is the one that stopped", NULL);
}

_Noreturn static void fire(bool asleep)
{
    enum { MAX_SLOTS = 1024 };
    const slot *slots = watchdog.slots;
    int count = !slots ? 0 : watchdog.slot_count < MAX_SLOTS ? watchdog.slot_count : MAX_SLOTS;
    uint64_t before[MAX_SLOTS];
    fb_safe_line line = {0};
    fb_safe_add(&line, "fabricbench: hang: ", NULL);
    fb_add_whereabouts(&line);
    fb_safe_add(&line, ", step ", NULL);
    fb_safe_add_number(&line, fb_ticks());
    fb_safe_add(&line, asleep ? ", asleep" : ", spinning", NULL);
    fb_safe_write(&line, STDERR_FILENO);
    pthread_kill(watchdog.watched, BACKTRACE_SIGNAL);

    for (int i = 0; i < count; i++)
        before[i] = slots[i].wakeups;
    for (int i = 0; i < 6; i++) {
        fb_sleep(TIME_FOR_EVIDENCE / 6);
        update_slot(asleep);
    }
    line.length = 0;
    fb_safe_add(&line, "no progress for ", NULL);
    fb_safe_add_number(&line, (uint64_t)ceil(watchdog.timeout));
    fb_safe_add(&line, " s (", NULL);
    fb_add_whereabouts(&line);
    fb_safe_add(&line, ")", NULL);
    if (count)
        name_suspect(&line, slots, before, count);
    fb_safe_add(&line, ". If the job is only slow, raise --timeout", NULL);
    fb_give_up(FB_TIMEOUT, line.text);
}

/* Counts wake-ups instead of reading a clock, so that a job that was suspended whole is not called
 * hung. */
static void *watch(FB_UNUSED void *unused)
{
    uint64_t seen = 0;
    double idle = 0, busy = 0;
    for (;;) {
        fb_sleep(INTERVAL);
        double now_busy = busy_seconds();
        bool asleep = now_busy - busy < INTERVAL / 1000;
        busy = now_busy;
        idle = fb_ticks() == seen ? idle + INTERVAL : 0;
        seen = fb_ticks();
        if (fb_settled_status() && idle >= fmin(watchdog.timeout, PATIENCE_AFTER_ERROR))
            fb_end_now(fb_settled_status());
        if (idle >= watchdog.timeout)
            fire(asleep);
        update_slot(asleep);
    }
    return NULL;
}

void fb_watchdog_start(double timeout)
{
    pthread_t thread;
    pthread_attr_t small;
    sigset_t all, old;
    watchdog.timeout = timeout;
    if (timeout <= 0)
        return;
    watchdog.watched = pthread_self();
    pthread_getcpuclockid(watchdog.watched, &watchdog.watched_clock);
    signal(BACKTRACE_SIGNAL, show_stack);
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 20);
    pthread_attr_setdetachstate(&small, PTHREAD_CREATE_DETACHED);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    int failure = pthread_create(&thread, &small, watch, NULL);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    pthread_attr_destroy(&small);
    if (failure)
        fb_die(FB_ERROR, "cannot start the watchdog thread: %s; check ulimit -u and -v",
               strerror(failure));
}

void fb_watchdog_join(const fb_job *job)
{
    /* Never unmapped: it is needed through MPI_Finalize. */
    slot *slots = fb_shared_map(job->node, (size_t)job->local_ranks * sizeof *slots);
    if (!slots)
        return;
    slots[job->local_rank].rank = job->rank;
    watchdog.slot_count = job->local_ranks;
    watchdog.own_slot = job->local_rank;
    watchdog.others_elsewhere = job->nodes > 1;
    watchdog.slots = slots;
}
