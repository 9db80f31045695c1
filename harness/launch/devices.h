/* Gives this rank its GPU and its adapter. */
#pragma once

#include "harness/launch_state.h"
#include "harness/memory/gpu.h"

/* Before any thread exists. Sets `nearest` for --device nearest, and drops the GPU from settings
 * that can do without one if no driver is installed. */
fb_status fb_prepare_devices(fb_settings *settings, const fb_launcher *launcher, fb_name *nearest,
                             fb_error *error);
/* Best before MPI_Init, so that UCX finds an active context. Opens none for host
 * buffers. */
fb_status fb_open_own_gpu(const fb_settings *settings, int local_rank, fb_gpu **gpu,
                          fb_error *error);
/* After MPI_Init, where only the MPI can tell a rank its place on the node. */
fb_status fb_choose_devices_late(fb_launch *launch, const fb_settings *settings, fb_error *error);
/* Collective. Moves all ranks' buffers to the host if any rank had to. */
fb_status fb_settle_memory(fb_launch *launch, fb_settings *settings, fb_error *error);

/* Whether Slurm hides from each task the GPUs of the others, as --gpus-per-task does. */
bool fb_gpus_are_bound_to_tasks(void);
#define FB_UNBIND_GPUS \
    "Slurm binds each task to its own GPU, which hides the others from it; ask for " \
    "--gpus-per-node in place of --gpus-per-task, or give srun --gres-flags=allow-task-sharing"
