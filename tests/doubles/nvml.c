/* Test double of libnvidia-ml.so.1: just what UCX and fb_gpu_matrix ask. CUDOUBLE_NVLINKS=0 models
 * PCIe. */
#include <stdint.h>
#include <stdlib.h>

enum { SUCCESS = 0, NOT_SUPPORTED = 3, TYPE_UNSIGNED = 1 };
struct pci {
    char legacy_id[16];
    unsigned domain, bus, slot, device_id, subsystem_id;
    char id[32];
};
struct field {
    unsigned id, scope;
    long long time, latency;
    int type, result;
    unsigned long long value;
};

static unsigned setting(const char *name, unsigned fallback)
{
    const char *text = getenv(name);
    return text ? (unsigned)strtoul(text, NULL, 10) : fallback;
}

int nvmlInit_v2(void)
{
    return SUCCESS;
}
int nvmlShutdown(void)
{
    return SUCCESS;
}
const char *nvmlErrorString(int error)
{
    return "NVML error (test double)";
}
int nvmlDeviceGetCount_v2(unsigned *n)
{
    *n = setting("CUDOUBLE_DEVICES", 2);
    return SUCCESS;
}
int nvmlDeviceGetHandleByIndex_v2(unsigned i, uintptr_t *device)
{
    *device = i + 1;
    return SUCCESS;
}
int nvmlDeviceGetPciInfo_v3(uintptr_t device, struct pci *p)
{
    *p = (struct pci){.bus = 0xe0 + device - 1};
    return SUCCESS;
}
int nvmlDeviceGetNvLinkRemotePciInfo_v2(uintptr_t device, unsigned link, struct pci *p)
{
    *p = (struct pci){.bus = 0xf0};
    return SUCCESS;
}
int nvmlDeviceGetGpuFabricInfoV(uintptr_t device, void *info)
{
    return NOT_SUPPORTED;
}

/* The only field UCX reads is the number of NVLinks. */
int nvmlDeviceGetFieldValues(uintptr_t device, int n, struct field *f)
{
    for (int i = 0; i < n; i++) {
        f[i].type = TYPE_UNSIGNED;
        f[i].result = SUCCESS;
        f[i].value = setting("CUDOUBLE_NVLINKS", 18);
    }
    return SUCCESS;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *id, uintptr_t *device)
{
    *device = strtoul(id + sizeof "0000", NULL, 16) - 0xe0 + 1;
    return SUCCESS;
}
int nvmlDeviceGetP2PStatus(uintptr_t a, uintptr_t b, int capability, int *status)
{
    *status = setting("CUDOUBLE_NVLINKS", 18) ? SUCCESS : NOT_SUPPORTED;
    return SUCCESS;
}
