#include "harness/measure/transfer_test.h"

#include "base/clock.h"

#include <math.h>
#include <semaphore.h>
#include <sys/mman.h>

#define TIMING 0.03
enum { VALIDATED_MOVES = 2, FEWEST_TIMED_MOVES = 3, LONGEST_WAIT_SECONDS = 1 };

static sem_t *turn;
static fb_retiming_rule *retiming_rule;

void fb_on_timed(fb_retiming_rule *wants_another)
{
    retiming_rule = wants_another;
}

void fb_share_timing(void)
{
    turn = mmap(NULL, sizeof *turn, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (turn == MAP_FAILED || sem_init(turn, 1, 1) != 0)
        fb_die(FB_ERROR, "cannot make a shared semaphore");
}

/* A device that hangs in its turn must not keep the others from theirs. */
static bool await_turn(void)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += LONGEST_WAIT_SECONDS;
    return sem_timedwait(turn, &deadline) == 0;
}

static fb_status move(fb_transfer *transfer, fb_transfer_progress *progress, fb_error *error)
{
    progress->moving_since = fb_now();
    fb_status status = transfer->move(transfer, error);
    progress->moving_since = 0;
    return status;
}

static fb_status move_validated(fb_transfer *transfer, fb_transfer_progress *progress,
                                uint64_t round, fb_error *error)
{
    const fb_buffer *to = &transfer->to;
    fb_payload payload = {.content = fb_message_from(0, 0), .round = round, .ranks = 1},
               poison = payload;
    poison.inverted = true;
    fb_buffer_fill(&transfer->from, transfer->from.base, transfer->from.bytes, &payload);
    fb_buffer_fill(to, to->base, to->bytes, &poison);
    FB_TRY(move(transfer, progress, error));
    progress->moving_since = fb_now();
    size_t right = fb_buffer_compare_on_host(to, to->base, 0, to->bytes, &payload);
    progress->moving_since = 0;
    if (right < to->bytes)
        return fb_fail(error, FB_CORRUPT, "data arrived wrong at byte %zu", right);
    return FB_OK;
}

static fb_status time_moves(fb_transfer *transfer, fb_transfer_progress *progress, fb_error *error)
{
    double start = fb_now();
    for (int moves = 0; moves < FEWEST_TIMED_MOVES || fb_now() < start + TIMING; moves++) {
        double before = fb_now();
        FB_TRY(move(transfer, progress, error));
        progress->bandwidth =
            fmax(progress->bandwidth, (double)transfer->to.bytes / (fb_now() - before) / 1e6);
    }
    return FB_OK;
}

static fb_status test(fb_transfer *transfer, fb_transfer_progress *progress, fb_error *error)
{
    if (fb_buffer_allocate(&transfer->from, error) || fb_buffer_allocate(&transfer->to, error))
        return fb_fail(error, FB_UNAVAILABLE, "there is no free memory for it");
    for (uint64_t round = 1; round <= VALIDATED_MOVES; round++)
        FB_TRY(move_validated(transfer, progress, round, error));
    for (int timings = 1;; timings++) {
        bool has_turn = await_turn();
        fb_status status = time_moves(transfer, progress, error);
        if (has_turn)
            sem_post(turn);
        if (status || !retiming_rule || !retiming_rule(timings))
            return status;
    }
}

fb_status fb_test_transfer(fb_transfer *transfer, fb_transfer_progress *progress, fb_error *error)
{
    fb_status status = test(transfer, progress, error);
    fb_buffer_release(&transfer->from);
    fb_buffer_release(&transfer->to);
    return status;
}
