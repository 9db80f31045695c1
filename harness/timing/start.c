#include "harness/timing/start.h"

#include "base/clock.h"
#include "harness/job/rank_state.h"
#include "harness/timing/timing.h"

#include <math.h>
#include <sched.h>

/* Seconds */
#define FIRST_LEAD 20e-6
#define LONGEST_LEAD 0.1
#define SPARE_LEAD 1e-6
#define TOLERANCE 0.2e-6
enum { EXCHANGES = 32, SYNC_TAG = 9, MOST_LATE_IN_A_ROW = 1000 };

static void teach(const fb_start *start, int peer)
{
    for (int i = 0; i < EXCHANGES; i++) {
        PMPI_Recv(NULL, 0, MPI_DOUBLE, peer, SYNC_TAG, start->job->control, MPI_STATUS_IGNORE);
        double answer = fb_common_time(&start->model, fb_now());
        PMPI_Send(&answer, 1, MPI_DOUBLE, peer, SYNC_TAG, start->job->control);
    }
    PMPI_Send(&start->model.error, 1, MPI_DOUBLE, peer, SYNC_TAG, start->job->control);
}

static void learn(fb_start *start, int peer)
{
    MPI_Comm control = start->job->control;
    fb_clock_exchange exchanges[EXCHANGES];
    double teacher_error;
    for (fb_clock_exchange *e = exchanges; e < exchanges + EXCHANGES; e++) {
        e->asked = fb_now();
        PMPI_Send(NULL, 0, MPI_DOUBLE, peer, SYNC_TAG, control);
        PMPI_Recv(&e->answer, 1, MPI_DOUBLE, peer, SYNC_TAG, control, MPI_STATUS_IGNORE);
        e->answered = fb_now();
    }
    PMPI_Recv(&teacher_error, 1, MPI_DOUBLE, peer, SYNC_TAG, control, MPI_STATUS_IGNORE);
    fb_clock_learn(&start->model, exchanges, EXCHANGES, teacher_error);
}

static void synchronise(fb_start *start)
{
    const fb_job *job = start->job;
    double error_before = start->model.error;
    fb_job_barrier(job);
    for (int round = 0; round < fb_sync_rounds(job->ranks); round++) {
        fb_sync_step step = fb_sync_step_of(job->rank, job->ranks, round);
        if (step.peer >= 0 && step.teaches)
            teach(start, step.peer);
        else if (step.peer >= 0)
            learn(start, step.peer);
    }
    /* The model's fault grows in a line, so it was largest at one end of the interval. */
    enum { NOW, MISS, ERROR, FAULT, VALUES };
    double most[VALUES] = {fb_common_time(&start->model, fb_now()), start->model.miss,
                           start->model.error,
                           fmax(error_before, start->model.miss + start->model.error)};
    fb_job_reduce(job, most, VALUES, MPI_DOUBLE, MPI_MAX);
    start->error = fmax(start->error, most[FAULT]);
    start->interval = fb_next_sync_interval(start->interval, most[MISS], most[ERROR]);
    start->sync_due = most[NOW] + start->interval;
}

void fb_start_open(fb_start *start, const fb_job *job, const fb_settings *settings)
{
    *start =
        (fb_start){.job = job,
                   .by_clock = settings->start == FB_BY_CLOCK,
                   .delay = job->rank == fb_skewed_rank(settings, job->ranks) ? settings->skew : 0,
                   .lead = FIRST_LEAD};
    if (!start->by_clock)
        return;
    /* Ranks that share a core cannot start together, and the run warns of that. */
    start->tolerance = job->crowded ? INFINITY : TOLERANCE + 4 * fb_reading_cost();
    /* A drift takes two fixes. */
    synchronise(start);
    fb_spin_until(fb_now() + 2 * FB_FIRST_SYNC_INTERVAL);
    synchronise(start);
    start->interval = FB_FIRST_SYNC_INTERVAL;
    start->error = 0;
}

static double latest_common_time(const fb_start *start)
{
    double now = fb_common_time(&start->model, fb_now());
    fb_job_reduce(start->job, &now, 1, MPI_DOUBLE, MPI_MAX);
    return now;
}

double fb_start_wait(fb_start *start)
{
    if (!start->by_clock)
        return start->delay > 0 ? fb_spin_until(fb_now() + start->delay) : fb_now();
    double agreed = latest_common_time(start);
    if (agreed >= start->sync_due) {
        synchronise(start);
        agreed = latest_common_time(start);
    }
    double instant = fb_own_time(&start->model, agreed + start->lead + start->delay),
           heard = fb_now();
    while (start->job->crowded && fb_now() < instant)
        sched_yield();
    start->heard_after = fb_common_time(&start->model, heard) - agreed;
    double began = fb_spin_until(instant);
    start->late = heard > instant || began > instant + start->tolerance;
    return began;
}

bool fb_start_finish(fb_start *start, double began, double *clocks)
{
    enum { EARLY, END, HEARD, LATE, VALUES };
    double own_end = fb_common_time(&start->model, began + clocks[FB_TOTAL]);
    double most[VALUES] = {-fb_common_time(&start->model, began), own_end, start->heard_after,
                           start->late};
    fb_job_reduce(start->job, most, VALUES, MPI_DOUBLE, MPI_MAX);
    clocks[FB_TOTAL] = most[END] + most[EARLY];
    clocks[FB_OWN_END] = own_end + most[EARLY];
    /* One stall must not make the lead long for good. */
    start->lead = fmax(0.95 * start->lead,
                       fmin(2 * most[HEARD] + SPARE_LEAD, fmin(4 * start->lead, LONGEST_LEAD)));
    start->late_in_a_row = most[LATE] > 0 ? start->late_in_a_row + 1 : 0;
    if (start->late_in_a_row == MOST_LATE_IN_A_ROW)
        fb_die(FB_UNAVAILABLE,
               "in %d tries the ranks never all started on time; give each an idle core, look at "
               "fb_noise, or use --start barrier",
               MOST_LATE_IN_A_ROW);
    return !start->late_in_a_row;
}

double fb_start_take_error(fb_start *start)
{
    synchronise(start);
    double error = start->error;
    start->error = 0;
    return error;
}
