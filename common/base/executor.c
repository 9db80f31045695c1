#include "base/executor.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_DESCRIPTORS = 1024 };

pid_t fb_appoint_executor(void (*will)(const void *state), const void *state)
{
    pid_t parent = getpid();
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    pid_t executor = fork();
    if (executor != 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        return executor;
    }
    /* It must outlive a signal to the whole group, and hold no lock or pipe open. */
    setsid();
    for (int fd = 0; fd < MOST_DESCRIPTORS; fd++)
        close(fd);
    prctl(PR_SET_PDEATHSIG, SIGUSR1);
    while (getppid() == parent)
        sigwaitinfo(&all, NULL);
    will(state);
    _exit(0);
}

void fb_dismiss_executor(pid_t executor)
{
    if (executor > 0 && kill(executor, SIGKILL) == 0)
        waitpid(executor, NULL, 0);
}
