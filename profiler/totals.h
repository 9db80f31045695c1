/* The ledgers of all ranks, added up, and what follows from them. */
#pragma once

#include "records/profile.h"

#include <mpi.h>

/* This rank's rows and lanes. Numbers in it add up, except for those under "most". */
json_t *fb_own_totals(double seconds_per_tick);
/* Collective. Rank 0's become those of all. */
void fb_add_up_totals(json_t *totals, MPI_Comm comm);
/* Fills in the calls, patterns and carriers. It needs the profile's ranks and component, and
 * "tcp_bytes" among the totals. */
void fb_profile_from_totals(fb_profile *profile, const json_t *totals);
