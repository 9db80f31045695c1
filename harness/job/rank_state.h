/* Where this rank has got to, kept so that a signal handler or the watchdog can tell it. One per
 * process. It is safe in a handler, but for fb_rank_state_init, fb_set_fatal_record and printing
 * errors. */
#pragma once

#include "base/safe_line.h"
#include "base/status.h"
#include "catalog/launcher.h"

void fb_rank_state_init(const fb_launcher *launcher);
void fb_rank_state_set_rank(int rank);

/* `phase` must be a literal. Entering one counts as progress. */
void fb_enter_phase(const char *phase, int64_t size);
void fb_tick(void);
uint64_t fb_ticks(void);

/* Adds "rank 1 on HOST, phase timing, size 1024". */
void fb_add_whereabouts(fb_safe_line *line);
/* Prints the calling thread's frames, from the one that a signal interrupted. */
void fb_print_backtrace(void);

/* What to write to `fds` (-1 for none) if the process must end at once: `opening`, the status,
 * `"}`. NULL for nothing. */
void fb_set_fatal_record(const int fds[2], const char *opening);
/* Writes them, the first time only. */
void fb_write_fatal_record(const char *status);

/* These two use stdio. The second reports a failure that all ranks have agreed on, once, so that
 * trouble in clean-up cannot replace it. */
void fb_print_error(const fb_error *error);
void fb_report_failure(const fb_error *error);
/* That failure's status, or FB_OK. */
fb_status fb_settled_status(void);

/* Exits at once, so that the job's exit code is `status`. */
_Noreturn void fb_end_now(fb_status status);
/* Ends the process with no clean-up. Ranks other than 0 wait first, so that the launcher has ended
 * them by then if rank 0 met the same failure, and it is printed once. */
_Noreturn void fb_give_up(fb_status status, const char *text);
