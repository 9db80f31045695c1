#include "harness/job/crash.h"

#include "base/alloc.h"
#include "harness/job/rank_state.h"
#include "harness/memory/memory.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static const struct {
    int number;
    const char *name;
} fatal[] = {{SIGSEGV, "SIGSEGV"},
             {SIGBUS, "SIGBUS"},
             {SIGILL, "SIGILL"},
             {SIGFPE, "SIGFPE"},
             {SIGABRT, "SIGABRT"}};

static struct sigaction previous[FB_COUNT(fatal)];
static atomic_bool reported;

/* Which calls take device buffers depends on an MPI's release, components and algorithms, so not
 * every case can be refused beforehand. */
_Noreturn static void refuse_device_buffer(void)
{
    fb_safe_line line = {0};
    fb_safe_add(&line, "the MPI or UCX touched a device buffer from the host (", NULL);
    fb_add_whereabouts(&line);
    fb_safe_add(&line,
                "), so it does not take device buffers in this operation; use host or managed "
                "buffers, or a stack that does",
                NULL);
    fb_give_up(FB_UNAVAILABLE, line.text);
}

static void on_fatal_signal(int number, siginfo_t *info, FB_UNUSED void *context)
{
    size_t which = 0;
    if (fb_settled_status())
        fb_end_now(fb_settled_status());
    if (number == SIGSEGV && info->si_code > 0 && fb_in_device_buffer(info->si_addr))
        refuse_device_buffer();
    while (fatal[which].number != number)
        which++;
    /* UCX's handler passes the signal back to the one it found, which may be this one. */
    if (atomic_exchange(&reported, true)) {
        signal(number, SIG_DFL);
    } else {
        fb_safe_line line = {0};
        fb_safe_add(&line, "fabricbench: crash: ", fatal[which].name, " in ", NULL);
        fb_add_whereabouts(&line);
        fb_safe_write(&line, STDERR_FILENO);
        fb_write_fatal_record("crash");
        fb_print_backtrace();
        sigaction(number, &previous[which], NULL);
    }
    /* A fault comes again on return. A signal that was sent does not. */
    if (info->si_code <= 0)
        raise(number);
}

void fb_watch_for_crashes(void)
{
    struct sigaction ours = {.sa_sigaction = on_fatal_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK},
                     found;
    for (size_t i = 0; i < FB_COUNT(fatal); i++)
        if (sigaction(fatal[i].number, &ours, &found) == 0 && found.sa_sigaction != on_fatal_signal)
            previous[i] = found;
}
