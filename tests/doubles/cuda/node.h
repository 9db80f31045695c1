/* The made-up node that the doubles of the driver and of NVML share. g is a GPU's number.
 *
 * CUDOUBLE_DEVICES=n        number of GPUs (2); 0 makes cuInit fail
 * CUDA_VISIBLE_DEVICES=g    only that one is seen, as GPU 0; of a list, the first counts
 * CUDOUBLE_IN_USE=g         NVML shows a process on it, and any further context is an error
 * CUDOUBLE_EXCLUSIVE=g      it refuses a context, as in exclusive mode
 * CUDOUBLE_CONTEXT_MS=t     a context takes that long, and a process makes one at a time
 * CUDOUBLE_NVLINKS=n        of each GPU (18); 0 models PCIe
 * CUDOUBLE_NO_PEER=1        different GPUs cannot reach each other
 * CUDOUBLE_BRIDGED=1        NVLink joins only GPUs 0 and 1, 2 and 3, and so on
 * CUDOUBLE_SLOW=g           all its copies go at half speed
 * CUDOUBLE_ODD_MODEL=g      it is of another model
 * CUDOUBLE_NARROW=g         its PCIe link has 8 of 16 lanes
 * CUDOUBLE_NARROW_SLOT=g    and NVML takes 8 for the most
 * CUDOUBLE_NVLINK_DOWN=g    one of its NVLinks to the switch is down
 * CUDOUBLE_NO_NVLINK=g      the NVLinks between it and the next GPU are down
 * CUDOUBLE_SHARED_SWITCH=g  it and the next GPU share one link to the host
 */
#pragma once

#include <stdbool.h>
#include <stdlib.h>

enum { MAX_DEVICES = 8, FIRST_BUS = 0xe0, FULL_WIDTH = 16 };

static inline int setting(const char *name, int fallback)
{
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : fallback;
}

static inline bool has_fault(const char *name, int gpu)
{
    return gpu >= 0 && setting(name, -1) == gpu;
}

static inline int all_nvlinks(void)
{
    return setting("CUDOUBLE_NVLINKS", 18);
}

static inline int nvlinks_up(int gpu)
{
    return all_nvlinks() - has_fault("CUDOUBLE_NVLINK_DOWN", gpu) -
           2 * (has_fault("CUDOUBLE_NO_NVLINK", gpu) || has_fault("CUDOUBLE_NO_NVLINK", gpu - 1));
}

static inline bool joined_by_nvlink(int a, int b)
{
    if (setting("CUDOUBLE_BRIDGED", 0) && a / 2 != b / 2)
        return false;
    return all_nvlinks() && !(abs(a - b) == 1 && has_fault("CUDOUBLE_NO_NVLINK", a < b ? a : b));
}

static inline int pcie_width(int gpu)
{
    return has_fault("CUDOUBLE_NARROW", gpu) || has_fault("CUDOUBLE_NARROW_SLOT", gpu)
               ? FULL_WIDTH / 2
               : FULL_WIDTH;
}
