/* The NCCL back end of a build without the CUDA Toolkit. */
#include "harness/backend.h"

const fb_backend fb_nccl_backend = {.unavailable =
                                        "this build has no CUDA support, which NCCL needs; run "
                                        "make again with CUDA_HOME set to a CUDA Toolkit"};
