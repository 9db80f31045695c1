/* The yardstick for NCCL: mpirun bare_nccl allreduce|sendrecv BYTES prints the microseconds of a
 * call, in a long loop of nothing else that the host times, as nccl-tests does. */
#include "backends/nccl/library.h"
#include "base/clock.h"
#include "harness/memory/cuda_driver.h"
#include "harness/memory/memory.h"
#include "stats/summary.h"

#include <dlfcn.h>
#include <mpi.h>
#include <sched.h>
#include <string.h>

#define PASS_SECONDS 0.05
enum { PASSES = 7, FLOAT = 7 };

fb_nccl_library fb_nccl;

void fb_nccl_die(const char *call, unsigned result)
{
    fb_die(FB_ERROR, "%s gave %u", call, result);
}

typedef struct loop {
    bool reduces;
    int rank, ranks;
    fb_nccl_comm comm;
    fb_buffer from, to;
} loop;

static double seconds_per_call(const loop *l, long calls)
{
    fb_gpu *gpu = l->to.gpu;
    size_t count = l->to.bytes / sizeof(float);
    MPI_Barrier(MPI_COMM_WORLD);
    double start = fb_now();
    for (long i = 0; i < calls; i++) {
        if (l->reduces) {
            FB_NCCL_CALL(AllReduce, l->from.base, l->to.base, count, FLOAT, FB_ADD, l->comm,
                         gpu->stream);
            continue;
        }
        FB_NCCL_CALL(GroupStart, );
        FB_NCCL_CALL(Send, l->from.base, count, FLOAT, (l->rank + 1) % l->ranks, l->comm,
                     gpu->stream);
        FB_NCCL_CALL(Recv, l->to.base, count, FLOAT, (l->rank + l->ranks - 1) % l->ranks, l->comm,
                     gpu->stream);
        FB_NCCL_CALL(GroupEnd, );
    }
    while (FB_CUDA_TRY(gpu, cuStreamQuery, gpu->stream) == CUDA_ERROR_NOT_READY)
        sched_yield();
    double each = (fb_now() - start) / (double)calls / l->ranks;
    MPI_Allreduce(MPI_IN_PLACE, &each, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return each;
}

int main(int argc, char **argv)
{
    void *library = dlopen("libnccl.so.2", RTLD_NOW);
    ncclUniqueId id = {{0}};
    fb_error error;
    fb_gpu *gpu;
    int gpus;
    if (argc != 3 || !library)
        return FB_USAGE;
#define LOOK_UP(name, ...) fb_nccl.name = dlsym(library, "nccl" #name);
    FB_NCCL_FUNCTIONS(LOOK_UP)
    loop l = {.reduces = !strcmp(argv[1], "allreduce")};
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &l.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &l.ranks);
    if (fb_gpu_count(&gpus, &error) || fb_gpu_open(l.rank % gpus, &gpu, &error))
        fb_die(error.status, "%s", error.text);
    l.from = l.to =
        (fb_buffer){.bytes = strtoul(argv[2], NULL, 10), .kind = FB_CUDA_MALLOC, .gpu = gpu};
    if (fb_buffer_allocate(&l.from, &error) || fb_buffer_allocate(&l.to, &error))
        fb_die(error.status, "%s", error.text);
    fb_buffer_fill(&l.from, l.from.base, l.from.bytes,
                   &(fb_payload){fb_input_of(l.rank), .ranks = l.ranks, .element = FB_FLOAT});
    if (l.rank == 0)
        FB_NCCL_CALL(GetUniqueId, &id);
    MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, MPI_COMM_WORLD);
    FB_NCCL_CALL(CommInitRank, &l.comm, l.ranks, id, l.rank);
    seconds_per_call(&l, 5);
    long calls = (long)(PASS_SECONDS / seconds_per_call(&l, 20)) + 20;
    double times[PASSES];
    for (int pass = 0; pass < PASSES; pass++)
        times[pass] = seconds_per_call(&l, calls);
    if (l.rank == 0)
        printf("%.4f\n", fb_median(times, PASSES) * 1e6);
    FB_NCCL_CALL(CommDestroy, l.comm);
    MPI_Finalize();
    return 0;
}
