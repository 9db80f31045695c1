/* A thread that ends the job when this rank makes no progress. It calls no MPI, stdio or getenv. */
#pragma once

#include "harness/job/job.h"

/* After the last setenv and before MPI_Init. A timeout of 0 starts nothing. */
void fb_watchdog_start(double timeout);
/* Collective. Lets the watchdogs of a node see each other, so that they can name the rank that
 * stopped. */
void fb_watchdog_join(const fb_job *job);
