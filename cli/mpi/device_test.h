/* The test of one port or GPU, in a process of its own, so that all start at once and one that
 * hangs or crashes spares the others. */
#pragma once

#include "harness/measure/transfer_test.h"
#include "harness/memory/gpu.h"
#include "records/json.h"

#include <sys/types.h>

/* In memory that the process shares with its parent. */
typedef struct fb_device_test {
    pid_t process; /* 0 once it has ended, or if it never began */
    volatile bool done, timed;
    bool in_use; /* by a job, so it was left alone */
    double began;
    fb_transfer_progress progress;
    fb_error error;
    fb_gpu_driver_state driver;
    fb_gpu_identity gpu;
    int gpu_count;
    bool lost_gpu;
    char health[1024]; /* of a GPU, as JSON */
} fb_device_test;

/* Zeroed, and all taken for done until they start. */
fb_device_test *fb_share_tests(size_t count);
/* Returns true in the new process, which ends with fb_finish_test. A timing that falls short of
 * the `siblings` is repeated, until `deadline`. */
bool fb_start_test(fb_device_test *test, const fb_device_test *siblings, size_t count,
                   double deadline);
_Noreturn void fb_finish_test(const fb_error *error);
/* Ends those that are not done by then. */
void fb_await_tests(fb_device_test *tests, size_t count, double deadline);
/* Its `status`, with `error` or `bandwidth`. */
json_t *fb_describe_test(const fb_device_test *test);
