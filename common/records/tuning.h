/* The variables of this process's environment that tune UCX, the MPI or NCCL. */
#pragma once

#include "records/json.h"

/* GPU nodes set NCCL's for every job, so they count only for one that uses it. */
json_t *fb_tuning_settings(bool with_nccl);
bool fb_is_tuning(const char *variable);
/* Whether a NAME=VALUE only says what NCCL logs. */
bool fb_is_for_nccl_log(const char *variable);
/* Whether a NAME=VALUE of the environment finds or sets up a library that ranks communicate
 * through. */
bool fb_is_for_libraries(const char *variable);
