/* One start of the MPI executable: from choosing the transport to MPI_Finalize. */
#pragma once

#include "harness/backend.h"

typedef struct fb_task {
    fb_settings settings;
    const fb_benchmark_ops *ops;
} fb_task;

/* Runs the tasks one after another and returns the exit code. The first sets up the launch. */
fb_status fb_launch_tasks(const fb_backend *backend, fb_task *tasks, size_t count);

/* Reports a failure met before MPI_Init, once for the job where it can, and returns its status. */
fb_status fb_fail_before_mpi(const fb_error *error);
