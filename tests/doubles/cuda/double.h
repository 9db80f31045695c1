/* A test double of the CUDA driver, libcuda.so.1. It checks logic, never speed. Never install it.
 *
 * A device pointer is an inaccessible address range, so touching it from the host faults. The bytes
 * live in a memfd mapped elsewhere, which IPC reopens in the importer. Asynchronous work runs only
 * when somebody waits for it, so a missing synchronisation shows as wrong data.
 *
 * The settings of node.h, and:
 * CUDOUBLE_MODEL=1        events show the times of clock.c, not real ones
 * CUDOUBLE_NUMA=n         the GPUs' NUMA node
 * CUDOUBLE_ONE_PER_TASK=1 as under Slurm's --gpus-per-task, a rank sees only its own GPU, as 0
 * CUDOUBLE_STATS=1        print bytes per route, leaks and call counts at exit
 * CUDOUBLE_CORRUPT=1      flip one bit in every copy from one device buffer to another
 * CUDOUBLE_CORRUPT=2      and in every copy from a device to the host
 * CUDOUBLE_CORRUPT=3      only in what a kernel loads by pointer chasing
 * CUDOUBLE_ELAPSED_MS=t   the time between any two events
 * CUDOUBLE_STALLS=g:n     GPU g's first n copies of 8 MiB or more from the host take 50 ms longer
 * CUDOUBLE_FAIL=f:n:code  the n-th call of f returns code; 700 and 719 are sticky; -1 blocks for
 * ever
 */
#pragma once

#include "node.h"

#include <cuda.h>

#pragma GCC visibility push(hidden)

enum { PAGE = 4096 };
enum kind { LEGACY, POOL, VIRTUAL, MANAGED, PINNED, REGISTERED, IMPORTED };
enum route { H2H, H2D, D2H, D2D, IPC, ROUTES };
enum needs { NOTHING, INIT, CONTEXT };

struct CUctx_st {
    int device, refs;
    unsigned flags, peers;
    unsigned pool_peers; /* that may reach this device's pool */
};

struct region {
    struct region *next;
    CUdeviceptr base;
    char *bytes;
    size_t size;
    enum kind kind;
    int device, fd;
    unsigned access; /* VIRTUAL only: a bit for each device */
    unsigned long long id;
};

struct counter {
    struct counter *next;
    const char *name;
    unsigned long calls;
};

extern struct CUctx_st primary[MAX_DEVICES];
extern struct region *regions;
extern unsigned long long moved[ROUTES];
extern int devices, freed_early;
extern int far_pinned;  /* allocations that nothing steered to the GPU's NUMA node */
extern int stuck_gates; /* awaited while closed: a GPU would spin until the time limit */
extern CUresult sticky;

/* Its number in the node. */
int physical(CUdevice d);
CUcontext current(void);
bool reachable(int a, int b);
CUresult enter(struct counter *c, enum needs needs);
void leave(CUresult *unused);

struct region *find(CUdeviceptr p);
bool on_device(const struct region *r);
struct region *add_region(enum kind kind, size_t size);
/* Frees the allocation at `p` if its kind has a bit in `kinds`. */
CUresult release(CUdeviceptr p, unsigned kinds);
/* A file of `size` bytes, or -1. */
int new_storage(size_t size);
/* Where the bytes of [p, p + size) are; NULL if the range overruns device memory. */
char *translate(CUdeviceptr p, size_t size);
void finish_all_work(void);
/* Whether a kernel on the current device may touch it. */
bool kernel_reaches(const struct region *r);

/* The arguments of the kernel fb_pattern, with addresses that the host can use. */
struct pattern {
    uint64_t *at, *wrong, words, start, step;
    const char *rows;
    unsigned shift;
};
/* False if the kernel would fault. */
bool read_pattern(void **arguments, struct pattern *p);
void run_pattern(const struct pattern *p);

/* The model of time, in microseconds. An end is a GPU's number in the node, or HOST. */
enum { HOST = -1, NO_LINK = -1, LAUNCH_TIME = 5 };
double copy_time(int from, int to, size_t size, int sharers);
double load_time(int from, int to);
/* What a copy shares with others that have the same number, or NO_LINK. */
int shared_link(int from, int to);

#pragma GCC visibility pop

/* Opens every entry point: lock until return, count, inject faults, check state. */
#define ENTER(needs) \
    static struct counter counter = {NULL, __func__, 0}; \
    CUresult entry __attribute__((cleanup(leave))) = enter(&counter, needs); \
    if (entry != CUDA_SUCCESS) \
    return entry
#define REQUIRE(condition, error) \
    do { \
        if (!(condition)) \
            return CUDA_ERROR_##error; \
    } while (0)
#define VALID(device) REQUIRE((device) >= 0 && (device) < devices, INVALID_DEVICE)
#define OK CUDA_SUCCESS
