/* Whether two launches of one cell were made under the same UCX and MPI settings. */
#pragma once

#include "results/model/results.h"

/* "UCX_TLS unset where it was tcp", or NULL if no difference is on record. The caller frees it. */
char *fb_other_settings(const fb_results *results, const fb_run *earlier, const fb_run *later);
