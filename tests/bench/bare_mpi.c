/* bare_mpi latency|bw BYTES [cuda]: the yardstick for `make bench`. Nothing but the loop, in
 * batches, whose median it prints. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCHES = 15, WINDOW = 64 };
static int round_trips = 1000;

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void ping_pong(int rank, const char *out, char *in, int bytes)
{
    for (int i = 0; i < round_trips; i++) {
        if (rank == 0)
            MPI_Send(out, bytes, MPI_CHAR, 1, 1, MPI_COMM_WORLD);
        MPI_Recv(in, bytes, MPI_CHAR, !rank, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1)
            MPI_Send(out, bytes, MPI_CHAR, 0, 1, MPI_COMM_WORLD);
    }
}

static void window(int rank, const char *out, char *in, int bytes)
{
    MPI_Request requests[WINDOW];
    for (int i = 0; i < WINDOW; i++) {
        if (rank == 0)
            MPI_Isend(out, bytes, MPI_CHAR, 1, 1, MPI_COMM_WORLD, &requests[i]);
        else
            MPI_Irecv(in, bytes, MPI_CHAR, 0, 1, MPI_COMM_WORLD, &requests[i]);
    }
    MPI_Waitall(WINDOW, requests, MPI_STATUSES_IGNORE);
    if (rank == 0)
        MPI_Recv(in, 1, MPI_CHAR, 1, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else
        MPI_Send(out, 1, MPI_CHAR, 0, 2, MPI_COMM_WORLD);
}

/* On GPU 0. The driver's calls are declared here, so that this builds without the toolkit. */
static char *device_memory(size_t bytes)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW), *context;
    char *memory;
    if (!driver || ((int (*)(unsigned))dlsym(driver, "cuInit"))(0) ||
        ((int (*)(void **, int))dlsym(driver, "cuDevicePrimaryCtxRetain"))(&context, 0) ||
        ((int (*)(void *))dlsym(driver, "cuCtxSetCurrent"))(context) ||
        ((int (*)(char **, size_t))dlsym(driver, "cuMemAlloc_v2"))(&memory, bytes))
        exit(3);
    return memory;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    int latency = !strcmp(argv[1], "latency"), bytes = (int)strtol(argv[2], NULL, 10), rank;
    size_t room = (size_t)bytes / 4096 * 4096 + 4096;
    char *host = memset(aligned_alloc(4096, 2 * room), 1, 2 * room);
    char *out = argc > 3 ? device_memory(2 * room) : host, *in = out + room;
    double times[BATCHES];
    /* Two ranks on one GPU wait for their time slices. */
    round_trips /= argc > 3 ? 20 : 1;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int batch = -2; batch < BATCHES; batch++) {
        double start = MPI_Wtime();
        (latency ? ping_pong : window)(rank, out, in, bytes);
        times[batch < 0 ? 0 : batch] = (MPI_Wtime() - start) * 1e6;
    }
    qsort(times, BATCHES, sizeof *times, ascending);
    if (rank == 0)
        printf("%d %.4f\n", bytes,
               latency ? times[BATCHES / 2] / (2 * round_trips)
                       : (double)bytes * WINDOW / times[BATCHES / 2]);
    MPI_Finalize();
    free(host);
    return 0;
}
