/* The proof for NCCL: makes the benchmark's own calls once, and reads what NCCL logs of them. */
#pragma once

#include "harness/backend.h"

fb_status fb_nccl_prove(fb_bench_instance *instance, fb_point *point, fb_error *error);
