/* What the benchmarks of one launch share. */
#pragma once

#include "harness/backend.h"
#include "harness/job/hand_over.h"
#include "harness/job/placement.h"
#include "harness/stack/libraries.h"
#include "records/output.h"

struct fb_launch {
    const fb_backend *backend;
    fb_job job;
    fb_turns turns;
    fb_placement placement;
    fb_selected selected;
    fb_libraries libraries;
    json_t *tuning; /* the settings before MPI_Init, in which an MPI may add its own */
    fb_gpu *gpu;
    fb_output output; /* on rank 0 */
    fb_strings warnings;
    bool has_swept; /* so its processors are up to speed */

    char id[32]; /* on rank 0 */
    int runs;
};
