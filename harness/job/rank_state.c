#include "harness/job/rank_state.h"

#include "base/clock.h"
#include "base/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#define HEAD_START 1.2
enum {
    MAX_FRAMES = 24,
    OWN_FRAMES = 3
}; /* fb_print_backtrace, the handler, the kernel's trampoline */

static struct {
    atomic_int rank;
    char host[256];
    _Atomic(const char *) phase;
    _Atomic int64_t size;
    _Atomic uint64_t ticks;
    _Atomic(char *) fatal_record;
    int fds[2], hydra_socket;
    atomic_bool ending;
    _Atomic fb_status settled;
} rank_state = {.hydra_socket = -1};

static void on_death(const fb_error *error)
{
    fb_safe_line line = {0};
    fb_safe_add(&line, error->text, " (", NULL);
    fb_add_whereabouts(&line);
    fb_safe_add(&line, ")", NULL);
    fb_give_up(error->status, line.text);
}

void fb_rank_state_init(const fb_launcher *launcher)
{
    void *frame;
    backtrace(&frame, 1); /* loads the unwinder now, not inside a handler */
    gethostname(rank_state.host, sizeof rank_state.host - 1);
    rank_state.rank = launcher->rank;
    rank_state.hydra_socket = launcher->hydra_socket;
    fb_enter_phase("start-up", -1);
    fb_on_death(on_death);
}

void fb_rank_state_set_rank(int rank)
{
    rank_state.rank = rank;
}

void fb_enter_phase(const char *phase, int64_t size)
{
    rank_state.phase = phase;
    rank_state.size = size;
    fb_tick();
}

void fb_tick(void)
{
    atomic_fetch_add_explicit(&rank_state.ticks, 1, memory_order_relaxed);
}

uint64_t fb_ticks(void)
{
    return rank_state.ticks;
}

void fb_add_whereabouts(fb_safe_line *line)
{
    int64_t size = rank_state.size;
    fb_safe_add(line, "rank ", NULL);
    fb_safe_add_number(line, (uint64_t)rank_state.rank);
    fb_safe_add(line, " on ", rank_state.host, ", phase ", rank_state.phase,
                size >= 0 ? ", size " : "", NULL);
    if (size >= 0)
        fb_safe_add_number(line, (uint64_t)size);
}

__attribute__((noinline)) void fb_print_backtrace(void)
{
    void *frames[OWN_FRAMES + MAX_FRAMES];
    int count = backtrace(frames, OWN_FRAMES + MAX_FRAMES);
    /* Each line names its rank, since the launcher interleaves them. */
    for (int i = OWN_FRAMES; i < count; i++) {
        fb_safe_line line = {0};
        Dl_info info = {.dli_fname = "?"};
        dladdr(frames[i], &info);
        fb_safe_add(&line, "fabricbench: frame: rank ", NULL);
        fb_safe_add_number(&line, (uint64_t)rank_state.rank);
        fb_safe_add(&line, " ", basename(info.dli_fname ? info.dli_fname : "?"), "(",
                    info.dli_sname ? info.dli_sname : "", ") +", NULL);
        fb_safe_add_number(&line, (uint64_t)((char *)frames[i] - (char *)info.dli_fbase));
        fb_safe_write(&line, STDERR_FILENO);
    }
}

void fb_set_fatal_record(const int fds[2], const char *opening)
{
    free(atomic_exchange(&rank_state.fatal_record, NULL));
    memcpy(rank_state.fds, fds, sizeof rank_state.fds);
    rank_state.fatal_record = opening ? fb_copy(opening) : NULL;
}

void fb_write_fatal_record(const char *status)
{
    const char *opening = atomic_exchange(&rank_state.fatal_record, NULL);
    for (int i = 0; opening && i < 2; i++)
        if (rank_state.fds[i] >= 0 && fb_write_all(rank_state.fds[i], opening, strlen(opening)) &&
            fb_write_all(rank_state.fds[i], status, strlen(status)))
            fb_write_all(rank_state.fds[i], "\"}\n", 3);
}

void fb_print_error(const fb_error *error)
{
    fprintf(stderr, "%s: error: %s\n", program_invocation_short_name, error->text);
}

void fb_report_failure(const fb_error *error)
{
    if (rank_state.settled)
        return;
    if (rank_state.rank == 0)
        fb_print_error(error);
    rank_state.settled = error->status;
}

fb_status fb_settled_status(void)
{
    return rank_state.settled;
}

static bool has_unread_bytes(int pipe_end)
{
    int bytes = 0;
    return ioctl(pipe_end, FIONREAD, &bytes) == 0 && bytes > 0;
}

/* MPICH's launcher kills the other ranks and exits with their 9, unless it is told the code in
 * PMI's wire protocol. It then drops any output that it has not yet read. */
static void tell_hydra(fb_status status)
{
    enum { MOST_NAPS = 200 };
    char request[] = "cmd=abort exitcode=?\n";
    *strchr(request, '?') = (char)('0' + status);
    for (int i = 0;
         i < MOST_NAPS && (has_unread_bytes(STDOUT_FILENO) || has_unread_bytes(STDERR_FILENO)); i++)
        fb_sleep(0.005);
    send(rank_state.hydra_socket, request, strlen(request), MSG_NOSIGNAL | MSG_DONTWAIT);
}

void fb_end_now(fb_status status)
{
    if (rank_state.hydra_socket >= 0)
        tell_hydra(status);
    _exit((int)status);
}

void fb_give_up(fb_status status, const char *text)
{
    fb_safe_line line = {0};
    if (rank_state.settled)
        fb_end_now(rank_state.settled);
    if (atomic_exchange(&rank_state.ending, true))
        for (;;)
            pause(); /* the first error wins */
    if (rank_state.rank != 0)
        fb_sleep(HEAD_START);
    fb_safe_add(&line, program_invocation_short_name, ": error: ", text, NULL);
    fb_safe_write(&line, STDERR_FILENO);
    fb_write_fatal_record(fb_status_name(status));
    fb_end_now(status);
}
