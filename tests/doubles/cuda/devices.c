/* Devices and their primary contexts. */
#include "double.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { STACK_DEPTH = 16 };

struct CUctx_st primary[MAX_DEVICES];
int devices;
static __thread CUcontext stack[STACK_DEPTH];
static __thread int depth;

CUcontext current(void)
{
    return depth ? stack[depth - 1] : NULL;
}

int physical(CUdevice d)
{
    if (getenv("CUDA_VISIBLE_DEVICES"))
        return setting("CUDA_VISIBLE_DEVICES", 0);
    return setting("CUDOUBLE_ONE_PER_TASK", 0) ? setting("OMPI_COMM_WORLD_LOCAL_RANK", 0) : d;
}

CUresult cuInit(unsigned flags)
{
    ENTER(NOTHING);
    int n = setting("CUDOUBLE_DEVICES", 2);
    REQUIRE(!flags, INVALID_VALUE);
    REQUIRE(n > 0 && n <= MAX_DEVICES, NO_DEVICE);
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    REQUIRE(!visible || (*visible >= '0' && *visible <= '9' && physical(0) < n), NO_DEVICE);
    devices = visible || setting("CUDOUBLE_ONE_PER_TASK", 0) ? 1 : n;
    return OK;
}

CUresult cuDriverGetVersion(int *v)
{
    ENTER(NOTHING);
    *v = 13000;
    return OK;
}
CUresult cuDeviceGetCount(int *n)
{
    ENTER(INIT);
    *n = devices;
    return OK;
}
CUresult cuDeviceGet(CUdevice *d, int i)
{
    ENTER(INIT);
    VALID(i);
    *d = i;
    return OK;
}
CUresult cuDeviceTotalMem(size_t *n, CUdevice d)
{
    ENTER(INIT);
    VALID(d);
    *n = 16ul << 30;
    return OK;
}
CUresult cuDeviceGetName(char *s, int n, CUdevice d)
{
    ENTER(INIT);
    VALID(d);
    snprintf(s, n, "Test double%s", has_fault("CUDOUBLE_ODD_MODEL", physical(d)) ? " B" : "");
    return OK;
}
CUresult cuDeviceGetPCIBusId(char *s, int n, CUdevice d)
{
    ENTER(INIT);
    VALID(d);
    snprintf(s, n, "0000:%02x:00.0", FIRST_BUS + physical(d));
    return OK;
}
CUresult cuDeviceGetUuid(CUuuid *u, CUdevice d)
{
    ENTER(INIT);
    VALID(d);
    memset(u, 0xd0 + physical(d), sizeof *u);
    return OK;
}

bool reachable(int a, int b)
{
    return a == b || !setting("CUDOUBLE_NO_PEER", 0);
}

CUresult cuDeviceCanAccessPeer(int *can, CUdevice a, CUdevice b)
{
    ENTER(INIT);
    VALID(a);
    VALID(b);
    *can = a != b && reachable(a, b);
    return OK;
}

CUresult cuDeviceGetP2PAttribute(int *v, CUdevice_P2PAttribute attribute, CUdevice a, CUdevice b)
{
    ENTER(INIT);
    VALID(a);
    VALID(b);
    REQUIRE(a != b, INVALID_DEVICE);
    *v = attribute == CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK ? !joined_by_nvlink(a, b)
                                                               : reachable(a, b);
    return OK;
}

CUresult cuDeviceGetAttribute(int *v, CUdevice_attribute attribute, CUdevice d)
{
    ENTER(INIT);
    VALID(d);
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_PCI_BUS_ID:
        *v = FIRST_BUS + physical(d);
        break;
#if CUDA_VERSION >= 12020
    case CU_DEVICE_ATTRIBUTE_HOST_NUMA_ID:
        *v = setting("CUDOUBLE_NUMA", -1);
        break;
#endif
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        *v = 9;
        break;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
        *v = 4;
        break;
    case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
    case CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY:
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED:
        *v = 1;
        break;
    default:
        *v = 0;
    }
    return OK;
}

/* Contexts: primary ones only */

CUresult cuDevicePrimaryCtxRetain(CUcontext *c, CUdevice d)
{
    ENTER(INIT);
    VALID(d);
    REQUIRE(!has_fault("CUDOUBLE_EXCLUSIVE", physical(d)), DEVICE_UNAVAILABLE);
    REQUIRE(!has_fault("CUDOUBLE_IN_USE", physical(d)), UNKNOWN);
    if (!primary[d].refs)
        usleep(1000 * setting("CUDOUBLE_CONTEXT_MS", 0));
    primary[d].device = d;
    primary[d].refs++;
    *c = &primary[d];
    return OK;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice d)
{
    ENTER(INIT);
    VALID(d);
    REQUIRE(primary[d].refs, INVALID_CONTEXT);
    primary[d].refs--;
    return OK;
}
CUresult cuDevicePrimaryCtxGetState(CUdevice d, unsigned *flags, int *active)
{
    ENTER(INIT);
    VALID(d);
    *flags = primary[d].flags;
    *active = primary[d].refs > 0;
    return OK;
}
CUresult cuCtxGetCurrent(CUcontext *c)
{
    ENTER(INIT);
    *c = current();
    return OK;
}
CUresult cuCtxSetCurrent(CUcontext c)
{
    ENTER(INIT);
    depth -= depth > 0;
    if (c)
        stack[depth++] = c;
    return OK;
}
CUresult cuCtxPushCurrent(CUcontext c)
{
    ENTER(INIT);
    REQUIRE(c && depth < STACK_DEPTH, INVALID_VALUE);
    stack[depth++] = c;
    return OK;
}
CUresult cuCtxPopCurrent(CUcontext *c)
{
    ENTER(INIT);
    REQUIRE(depth, INVALID_CONTEXT);
    if (c)
        *c = current();
    depth--;
    return OK;
}
CUresult cuCtxGetDevice(CUdevice *d)
{
    ENTER(INIT);
    REQUIRE(depth, INVALID_CONTEXT);
    *d = current()->device;
    return OK;
}
CUresult cuCtxSetFlags(unsigned flags)
{
    ENTER(CONTEXT);
    current()->flags = flags;
    return OK;
}
CUresult cuCtxSynchronize(void)
{
    ENTER(CONTEXT);
    finish_all_work();
    return OK;
}

CUresult cuCtxGetId(CUcontext c, unsigned long long *id)
{
    ENTER(INIT);
    c = c ? c : current();
    REQUIRE(c, INVALID_CONTEXT);
    REQUIRE(c->refs, CONTEXT_IS_DESTROYED);
    *id = c->device + 1;
    return OK;
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags)
{
    ENTER(CONTEXT);
    REQUIRE(peer && !flags, INVALID_VALUE);
    REQUIRE(peer != current() && reachable(peer->device, current()->device),
            PEER_ACCESS_UNSUPPORTED);
    REQUIRE(!(current()->peers >> peer->device & 1), PEER_ACCESS_ALREADY_ENABLED);
    current()->peers |= 1u << peer->device;
    return OK;
}
