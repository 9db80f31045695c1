/* Clean-up that happens however this process ends, even by KILL: a process that waits for that. */
#pragma once

#include <sys/types.h>

/* `will` gets the state as it is now. Call this while there is only one thread. */
pid_t fb_appoint_executor(void (*will)(const void *state), const void *state);
void fb_dismiss_executor(pid_t executor);
