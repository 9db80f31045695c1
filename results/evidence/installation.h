/* What `fabricbench-mpi --stack` says of a node's software. A text that it leaves out is "". */
#pragma once

#include "results/model/store.h"

typedef struct fb_installation {
    const char *mpi, *mpi_path, *ucx, *ucx_path, *ucx_error;
    bool mpi_has_ucx, mpi_has_libfabric, mpi_has_cuda;
    int gpus;
    fb_strings lanes; /* "rc_mlx5/mlx5_0:1" */
    fb_fields ports;  /* each with "ACTIVE, 200 Gb/s, InfiniBand" */
    fb_strings management_ports;
} fb_installation;

/* Takes over the record. The store owns what is returned. */
fb_installation fb_read_installation(fb_store *store, json_t *record);
