/* The names that other suites give to benchmarks on NCCL. */
#pragma once

#include "catalog/catalog.h"

#define FB_XCCL_PREFIX "osu_xccl_"

typedef struct fb_nccl_program {
    const fb_benchmark *benchmark;
    const char *perf_name; /* nccl-tests', or NULL */
    bool in_osu;           /* as osu_xccl_NAME */
} fb_nccl_program;

/* Up to a row without a benchmark. */
extern const fb_nccl_program fb_nccl_programs[];

/* NULL for any other name. Those of nccl-tests may end in _mpi, as many builds' do. */
const fb_nccl_program *fb_find_nccl_program(const char *name);
/* Every name that the MPI executable is installed under. */
fb_strings fb_program_names(void);
