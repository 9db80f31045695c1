/* Test double of libnvidia-ml.so.1: just what UCX and fabricbench ask. It takes the settings of
 * cuda/node.h, and:
 *
 * CUDOUBLE_NO_NVML=1  it does not start
 * CUDOUBLE_LOST=g     that GPU has left the bus
 * CUDOUBLE_ERRORS=g   its replay and CRC counters rise each time that they are read
 * CUDOUBLE_ECC=g      it has had an uncorrected memory error
 * CUDOUBLE_OLD_NVML=1 NVLink errors are answered by the older call, not as fields
 * CUDOUBLE_ASLEEP=g   its NVLinks sleep, and only their field tells that from being down
 * CUDOUBLE_NO_P2P_STATUS=1 it does not know whether NVLink joins two GPUs
 */
#include "cuda/node.h"

#include <dlfcn.h>
#include <stdint.h>

enum {
    SUCCESS = 0,
    INVALID_ARGUMENT = 2,
    NOT_SUPPORTED = 3,
    INSUFFICIENT_SIZE = 7,
    DRIVER_NOT_LOADED = 9,
    GPU_IS_LOST = 15
};
enum { TYPE_UNSIGNED = 1, TYPE_UNSIGNED_LONG_LONG = 3 };
enum { FIELD_LINK_COUNT = 91, FIELD_REPLAY = 161, FIELD_CRC = 163, COUNTER_CRC_FLIT = 2 };
enum { FIELD_LINK_STATE = 165, LINK_DOWN = 0, LINK_ACTIVE = 1, LINK_ASLEEP = 2 };
enum { MOST_GENERATION = 5, P2P_NOT_SUPPORTED = 5, P2P_UNKNOWN = 6, SAME_NUMA_NODE = 40 };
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

/* A handle is the GPU's number plus 1. */
static int gpu_of(uintptr_t device)
{
    return (int)device - 1;
}

static unsigned rising_count(uintptr_t device)
{
    static _Atomic unsigned count;
    return has_fault("CUDOUBLE_ERRORS", gpu_of(device)) ? ++count : 0;
}

static unsigned link_state(uintptr_t device, unsigned link)
{
    if ((int)link >= nvlinks_up(gpu_of(device)))
        return LINK_DOWN;
    return has_fault("CUDOUBLE_ASLEEP", gpu_of(device)) ? LINK_ASLEEP : LINK_ACTIVE;
}

int nvmlInit_v2(void)
{
    return setting("CUDOUBLE_NO_NVML", 0) ? DRIVER_NOT_LOADED : SUCCESS;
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
    return has_fault("CUDOUBLE_LOST", (int)i) ? GPU_IS_LOST : SUCCESS;
}
int nvmlDeviceGetPciInfo_v3(uintptr_t device, struct pci *p)
{
    *p = (struct pci){.bus = FIRST_BUS + gpu_of(device)};
    return SUCCESS;
}
int nvmlDeviceGetNvLinkRemotePciInfo_v2(uintptr_t device, unsigned link, struct pci *p)
{
    *p = (struct pci){.bus = 0xf0};
    return SUCCESS;
}
int nvmlDeviceGetComputeRunningProcesses_v3(uintptr_t device, unsigned *count, void *processes)
{
    *count = has_fault("CUDOUBLE_IN_USE", gpu_of(device));
    return *count ? INSUFFICIENT_SIZE : SUCCESS;
}
int nvmlDeviceGetGpuFabricInfoV(uintptr_t device, void *info)
{
    return NOT_SUPPORTED;
}

int nvmlDeviceGetFieldValues(uintptr_t device, int n, struct field *fields)
{
    for (struct field *f = fields; f < fields + n; f++) {
        bool is_error =
            f->id >= FIELD_REPLAY && f->id <= FIELD_CRC && !setting("CUDOUBLE_OLD_NVML", 0);
        f->type = is_error ? TYPE_UNSIGNED_LONG_LONG : TYPE_UNSIGNED;
        f->result = is_error || f->id == FIELD_LINK_COUNT || f->id == FIELD_LINK_STATE
                        ? SUCCESS
                        : NOT_SUPPORTED;
        f->value = f->id == FIELD_LINK_COUNT             ? (unsigned)all_nvlinks()
                   : f->id == FIELD_LINK_STATE           ? link_state(device, f->scope)
                   : f->id == FIELD_CRC && f->scope == 1 ? rising_count(device)
                                                         : 0;
    }
    return SUCCESS;
}
int nvmlDeviceGetNvLinkErrorCounter(uintptr_t device, unsigned link, int counter,
                                    unsigned long long *count)
{
    *count = counter == COUNTER_CRC_FLIT && link == 1 ? rising_count(device) : 0;
    return setting("CUDOUBLE_OLD_NVML", 0) ? SUCCESS : NOT_SUPPORTED;
}
int nvmlDeviceGetPcieReplayCounter(uintptr_t device, unsigned *count)
{
    *count = rising_count(device);
    return SUCCESS;
}
int nvmlDeviceGetTotalEccErrors(uintptr_t device, int uncorrected, int aggregate,
                                unsigned long long *count)
{
    *count = uncorrected && has_fault("CUDOUBLE_ECC", gpu_of(device));
    return SUCCESS;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *id, uintptr_t *device)
{
    *device = strtoul(id + sizeof "0000", NULL, 16) - FIRST_BUS + 1;
    return has_fault("CUDOUBLE_LOST", gpu_of(*device)) ? GPU_IS_LOST : SUCCESS;
}
int nvmlDeviceGetP2PStatus(uintptr_t a, uintptr_t b, int capability, int *status)
{
    *status = setting("CUDOUBLE_NO_P2P_STATUS", 0)     ? P2P_UNKNOWN
              : joined_by_nvlink(gpu_of(a), gpu_of(b)) ? SUCCESS
                                                       : P2P_NOT_SUPPORTED;
    return SUCCESS;
}
int nvmlDeviceGetTopologyCommonAncestor(uintptr_t a, uintptr_t b, int *level)
{
    *level = SAME_NUMA_NODE;
    return SUCCESS;
}
int nvmlDeviceGetNvLinkState(uintptr_t device, unsigned link, int *enabled)
{
    *enabled = link_state(device, link) == LINK_ACTIVE;
    return (int)link < all_nvlinks() ? SUCCESS : INVALID_ARGUMENT;
}

/* An idle link drops to the first generation. It has always done so by the first question. */
int nvmlDeviceGetCurrPcieLinkGeneration(uintptr_t device, unsigned *generation)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    bool (*was_busy)(int) = driver ? dlsym(driver, "cudouble_link_was_busy") : NULL;
    static bool asked[MAX_DEVICES];
    bool busy = was_busy && was_busy(gpu_of(device)) && asked[gpu_of(device)];
    asked[gpu_of(device)] = true;
    *generation = busy ? MOST_GENERATION : 1;
    return SUCCESS;
}
int nvmlDeviceGetMaxPcieLinkGeneration(uintptr_t device, unsigned *generation)
{
    *generation = MOST_GENERATION;
    return SUCCESS;
}
int nvmlDeviceGetCurrPcieLinkWidth(uintptr_t device, unsigned *width)
{
    *width = pcie_width(gpu_of(device));
    return SUCCESS;
}
int nvmlDeviceGetMaxPcieLinkWidth(uintptr_t device, unsigned *width)
{
    *width = has_fault("CUDOUBLE_NARROW_SLOT", gpu_of(device)) ? FULL_WIDTH / 2 : FULL_WIDTH;
    return SUCCESS;
}
