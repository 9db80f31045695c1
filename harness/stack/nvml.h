/* What NVIDIA's management library says of a GPU. It comes with the driver and its header does not,
 * so the few calls are declared here, and looked up at run time. */
#pragma once

#include "records/json.h"

/* A zeroed one answers nothing. */
typedef struct fb_nvml {
    void *library;
} fb_nvml;

fb_nvml fb_nvml_open(void);
void fb_nvml_close(fb_nvml *nvml);

/* -1 if it cannot tell. */
int fb_nvml_count(const fb_nvml *nvml);
/* Whether one of them has left the bus. */
bool fb_nvml_has_lost_gpu(const fb_nvml *nvml);

/* GPUs are named by their PCI address. What NVML cannot tell is left out. */

/* Whether some process computes on it. */
bool fb_nvml_is_in_use(const fb_nvml *nvml, const char *pci);

/* Adds the PCIe link's generation and width with their maxima, and the NVLinks. If the GPU cannot
 * be read it adds `nvml_error`, and `lost` where it has left the bus. */
void fb_nvml_put_state(const fb_nvml *nvml, const char *pci, json_t *record);
/* The error counters since the driver was loaded. */
json_t *fb_nvml_errors(const fb_nvml *nvml, const char *pci);
/* Adds what joins two GPUs: `link` (nvlink, pcie or unknown), and `pcie_distance`. */
void fb_nvml_put_link(const fb_nvml *nvml, const char *a, const char *b, json_t *record);
