/* Which of libfabric's providers the MPI has opened. Every provider is loaded, so the list of
 * libraries does not tell. */
#pragma once

#include "harness/stack/mpi_stack.h"

/* True only where it is certain that FI_PROVIDER leaves none, which is fatal in MPI_Init. */
bool fb_libfabric_offers_nothing(double timeout);
/* Before MPI_Init. */
void fb_watch_libfabric(void);
/* Collective, after it. */
void fb_settle_provider(MPI_Comm all);
/* Such as "verbs"; empty unless the MPI sends its messages through libfabric. */
const char *fb_libfabric_provider(void);
