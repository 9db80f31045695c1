#include "cli/mpi/device_test.h"

#include "base/clock.h"

#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define POLL_SECONDS 0.005
/* A device under this share of its best sibling is timed again. */
#define DOUBTFUL_SHARE 0.7
#define LONGEST_WAIT_FOR_SIBLINGS 2.0
/* A move takes milliseconds, and a GPU's start seconds. What is ended sooner only ran out of time.
 */
#define HUNG_MOVE_SECONDS 1.0
#define HUNG_START_SECONDS 30.0
enum { MOST_TIMINGS = 6 };

/* Of this process. */
static fb_device_test *own;
static const fb_device_test *siblings;
static size_t sibling_count;
static double retiming_deadline;

typedef struct standing {
    double least;  /* that is beyond doubt */
    bool timing;   /* some device is still being timed */
    bool doubtful; /* some device will be timed again */
} standing;

static standing look_at_siblings(void)
{
    standing now = {0};
    for (const fb_device_test *s = siblings; s < siblings + sibling_count; s++) {
        now.timing |= !s->timed && !s->done;
        now.least = fmax(now.least, DOUBTFUL_SHARE * s->progress.bandwidth);
    }
    for (const fb_device_test *s = siblings; s < siblings + sibling_count; s++)
        now.doubtful |= !s->done && (!s->timed || s->progress.bandwidth < now.least);
    return now;
}

/* A first timing runs beside the other devices' start, and perhaps beside other jobs. So one that
 * falls short is repeated, and the best counts. A repeat may raise the bar for the others, so none
 * leaves while another is in doubt. */
static bool wants_another_timing(int timings)
{
    double patience = fmin(retiming_deadline, fb_now() + LONGEST_WAIT_FOR_SIBLINGS);
    own->timed = true;
    for (; timings < MOST_TIMINGS && fb_now() < retiming_deadline; fb_sleep(POLL_SECONDS)) {
        standing now = look_at_siblings();
        bool waited = fb_now() >= patience;
        if (own->progress.bandwidth < now.least && (!now.timing || waited)) {
            own->timed = false;
            return true;
        }
        if (!now.doubtful || waited)
            break;
    }
    return false;
}

fb_device_test *fb_share_tests(size_t count)
{
    fb_device_test *tests = mmap(NULL, count * sizeof *tests, PROT_READ | PROT_WRITE,
                                 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (tests == MAP_FAILED)
        fb_die(FB_ERROR, "cannot map memory for %zu tests", count);
    for (size_t i = 0; i < count; i++)
        tests[i].done = true;
    return tests;
}

bool fb_start_test(fb_device_test *test, const fb_device_test *all, size_t count, double deadline)
{
    test->done = false;
    test->began = fb_now();
    pid_t child = fork();
    if (child < 0)
        fb_die(FB_ERROR, "cannot start a process");
    if (child) {
        test->process = child;
        return false;
    }
    own = test;
    siblings = all;
    sibling_count = count;
    retiming_deadline = deadline;
    fb_on_death(fb_finish_test);
    fb_on_timed(wants_another_timing);
    return true;
}

void fb_finish_test(const fb_error *error)
{
    own->error = *error;
    own->done = true;
    _exit(0);
}

/* One that is done need not have ended: a driver is slow to let go. */
void fb_await_tests(fb_device_test *tests, size_t count, double deadline)
{
    for (fb_device_test *test = tests; test < tests + count; test++) {
        for (; test->process && !test->done; fb_sleep(POLL_SECONDS)) {
            if (waitpid(test->process, NULL, WNOHANG) != 0)
                test->process = 0;
            else if (fb_now() >= deadline && kill(test->process, SIGKILL) == 0)
                break;
        }
    }
}

static const char *status_of(const fb_device_test *test)
{
    double moving = test->progress.moving_since;
    if (test->done)
        return test->in_use ? "in_use" : fb_status_name(test->error.status);
    if (!test->process)
        return "crash";
    bool hung = moving ? fb_now() - moving >= HUNG_MOVE_SECONDS
                       : !test->progress.bandwidth && fb_now() - test->began >= HUNG_START_SECONDS;
    return hung ? "timeout" : "unfinished";
}

json_t *fb_describe_test(const fb_device_test *test)
{
    json_t *transfer = json_pack("{ss}", "status", status_of(test));
    if (test->done && test->error.status)
        fb_json_put(transfer, "error", test->error.text);
    else if (test->done && test->progress.bandwidth > 0)
        fb_json_put_real(transfer, "bandwidth", test->progress.bandwidth);
    return transfer;
}
