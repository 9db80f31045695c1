/* On a fatal signal on any thread: say where this rank was, then let the previous handler run. */
#pragma once

/* Call it before MPI_Init and again after, because MPI and UCX put their own handlers in place. */
void fb_watch_for_crashes(void);
