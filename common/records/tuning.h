/* The variables of this process's environment that tune UCX or the MPI. */
#pragma once

#include "records/json.h"

json_t *fb_tuning_settings(void);
/* Whether a NAME=VALUE of the environment finds or sets up a library that ranks communicate
 * through. */
bool fb_is_for_libraries(const char *variable);
