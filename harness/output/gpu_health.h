/* A GPU's links and error counters, after it has done some work. No MPI here. */
#pragma once

#include "harness/memory/gpu.h"
#include "harness/stack/nvml.h"

/* Its `model`, `pci` and `uuid`, the fields of fb_nvml_put_state, its `errors`, and those that
 * `rose` since `before`, which is from fb_nvml_errors. */
json_t *fb_read_gpu_health(const fb_nvml *nvml, fb_gpu *gpu, json_t *before);
/* Whether such a record has the PCIe link below the most that the GPU and its slot allow. */
bool fb_pcie_is_degraded(const json_t *health);
/* The same through NVML alone, for a GPU that is another's. */
json_t *fb_read_busy_gpu(const fb_nvml *nvml, const fb_gpu_identity *identity, json_t *before);
