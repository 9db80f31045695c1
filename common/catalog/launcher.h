/* What the launcher tells a rank before MPI_Init. */
#pragma once

#include <stdbool.h>

typedef struct fb_launcher {
    int rank, local_rank; /* 0 if not told */
    bool tells_local_rank;
    int ranks, local_ranks; /* 0 if not told */
    int hydra_socket;       /* to MPICH's launcher, or -1 */
} fb_launcher;

fb_launcher fb_ask_launcher(void);
