/* A small application to profile: heat spreading over a slab, which is cut into layers among the
 * ranks.     mpicc -O2 stencil.c -o stencil; mpirun -np 2 ./stencil [STEPS [EDGE [LAYERS]]] */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static void exchange_faces(double *cells, long face, long layers, int below, int above)
{
    MPI_Request requests[4];
    MPI_Status statuses[4];
    int count = (int)face;
    MPI_Irecv(cells, count, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(cells + (layers + 1) * face, count, MPI_DOUBLE, above, 1, MPI_COMM_WORLD,
              &requests[1]);
    MPI_Isend(cells + layers * face, count, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(cells + face, count, MPI_DOUBLE, below, 1, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, statuses);
}

static double relax(const double *old, double *new, long edge, long layers)
{
    long face = edge * edge;
    double heat = 0;
    for (long i = face; i < (layers + 1) * face; i++) {
        new[i] = (old[i - 1] + old[i + 1] + old[i - edge] + old[i + edge] + old[i - face] +
                  old[i + face]) /
                 6;
        heat += new[i];
    }
    return heat;
}

int main(int argc, char **argv)
{
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 2000,
         edge = argc > 2 ? strtol(argv[2], NULL, 10) : 128,
         layers = argc > 3 ? strtol(argv[3], NULL, 10) : 8, cells = (layers + 2) * edge * edge;
    int rank, ranks;
    double heat = 0, *both = calloc(2 * (size_t)cells, sizeof *both);
    if (!both)
        return 1;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (long i = 0; i < cells; i++)
        both[i] = (double)((i + rank) % 7);
    double start = MPI_Wtime();
    for (long step = 0; step < steps; step++) {
        double *old = both + step % 2 * cells, *new = both + (step + 1) % 2 * cells;
        exchange_faces(old, edge * edge, layers, (rank + ranks - 1) % ranks, (rank + 1) % ranks);
        heat = relax(old, new, edge, layers);
        if (step % 10 == 9)
            MPI_Allreduce(MPI_IN_PLACE, &heat, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("heat %.12g\nloop time: %.6f s\n", heat, MPI_Wtime() - start);
    free(both);
    MPI_Finalize();
    return 0;
}
