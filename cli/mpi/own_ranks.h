/* nccl-tests drives several GPUs from one process. Here each has a rank. */
#pragma once

#include "base/status.h"

#include <stdint.h>

/* Replaces this process by the MPI's launcher, which starts it `ranks` times on this node. */
fb_status fb_start_own_ranks(int64_t ranks, int argc, char **argv, fb_error *error);
