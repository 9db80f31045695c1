/* An MPI program of two ranks whose calls are known; profile.bats has the counts. It prints a sum
 * of what it received, and exits with its first argument. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define WORLD MPI_COMM_WORLD
static int rank, peer;
static char out[1 << 20], in[1 << 20];

/* Its receives are larger than their messages, and name no source. */
static void *exchange(void *number)
{
    char sent[100] = {0}, received[4096];
    MPI_Request requests[2];
    int tag = 10 + *(int *)number;
    for (int i = 0; i < 10; i++) {
        MPI_Irecv(received, sizeof received, MPI_CHAR, MPI_ANY_SOURCE, tag, WORLD, &requests[0]);
        MPI_Isend(sent, sizeof sent, MPI_CHAR, peer, tag, WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    return NULL;
}

static void in_threads(void)
{
    for (int wave = 0; wave < 2; wave++) {
        pthread_t threads[2];
        int numbers[2] = {0, 1};
        for (int i = 0; i < 2; i++)
            pthread_create(&threads[i], NULL, exchange, &numbers[i]);
        for (int i = 0; i < 2; i++)
            pthread_join(threads[i], NULL);
    }
}

static void windows(void)
{
    MPI_Request requests[80];
    int index, done = 0, count, indices[80];
    for (int i = 0; i < 40; i++)
        MPI_Irecv(in + (size_t)i * 16, 16, MPI_CHAR, peer, 0, WORLD, &requests[i]);
    for (int i = 0; i < 40; i++)
        MPI_Isend(out, 16, MPI_CHAR, peer, 0, WORLD, &requests[40 + i]);
    MPI_Waitany(80, requests, &index, MPI_STATUS_IGNORE);
    MPI_Waitsome(80, requests, &count, indices, MPI_STATUSES_IGNORE);
    while (!done)
        MPI_Testall(80, requests, &done, MPI_STATUSES_IGNORE);

    MPI_Recv_init(in, 300000, MPI_CHAR, peer, 0, WORLD, &requests[0]);
    MPI_Send_init(out, 300000, MPI_CHAR, peer, 0, WORLD, &requests[1]);
    for (int i = 0; i < 5; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);

    MPI_Irecv(in, 8, MPI_CHAR, peer, 99, WORLD, requests);
    MPI_Cancel(requests);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
}

static void blocking(void)
{
    MPI_Datatype column;
    MPI_Message message;
    for (int i = 0; i < 14; i++)
        if (i % 2 == rank)
            MPI_Send(out, 250, MPI_INT, peer, 0, WORLD);
        else
            MPI_Recv(in, 250, MPI_INT, peer, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Send(out, 250, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    if (rank) {
        MPI_Ssend(out, 3, MPI_CHAR, peer, 0, WORLD);
    } else {
        MPI_Mprobe(MPI_ANY_SOURCE, 0, WORLD, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(in, 3, MPI_CHAR, &message, MPI_STATUS_IGNORE);
    }
    MPI_Type_vector(625, 1, 2, MPI_DOUBLE, &column);
    MPI_Type_commit(&column);
    MPI_Sendrecv(out, 1, column, peer, 0, in, 625, MPI_DOUBLE, peer, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Type_free(&column);
}

static int collectives(void)
{
    MPI_Request request;
    MPI_Comm alone, both;
    int sum = rank + 1;
    for (int i = 0; i < 3; i++)
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Ialltoall(out, 64, MPI_CHAR, in, 64, MPI_CHAR, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    /* The arguments that do not count are not valid. */
    MPI_Gatherv(rank ? out : MPI_IN_PLACE, rank ? 30 : -1, rank ? MPI_CHAR : MPI_DATATYPE_NULL, in,
                rank ? NULL : (int[]){20, 30}, rank ? NULL : (int[]){0, 20},
                rank ? MPI_DATATYPE_NULL : MPI_CHAR, 0, WORLD);
    MPI_Comm_split(WORLD, rank, 0, &alone);
    MPI_Bcast(out, 9, MPI_CHAR, 0, alone);
    MPI_Intercomm_create(alone, 0, WORLD, peer, 7, &both);
    MPI_Scatter(out, 2000, MPI_CHAR, in, 2000, MPI_CHAR, rank ? 0 : MPI_ROOT, both);
    MPI_Comm_free(&both);
    MPI_Comm_free(&alone);
    MPI_Barrier(WORLD);
    return sum;
}

int main(int argc, char **argv)
{
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(WORLD, &rank);
    peer = 1 - rank;
    if (level < MPI_THREAD_MULTIPLE)
        MPI_Abort(WORLD, 1);
    in_threads();
    windows();
    blocking();
    int sum = collectives();
    if (!rank)
        printf("sum %d\n", sum);
    fflush(stdout);
    MPI_Finalize();
    return argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
}
