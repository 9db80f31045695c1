/* What the benchmarks share that run on one rank, over all the GPUs of its node. */
#pragma once

#include "harness/memory/cuda_driver.h"
#include "harness/output/run_writer.h"

typedef struct fb_gpu_node {
    fb_run_writer writer;
    fb_variant variant;
    fb_sizes sizes;
    int count;
    fb_gpu **ends; /* NULL for the host, then the GPUs */
    bool *reaches; /* see fb_reaches */
} fb_gpu_node;

typedef struct fb_node_sweep {
    /* The rows that it will write for each metric and size. It may add warnings. */
    int (*count_paths)(fb_gpu_node *node);
    fb_status (*measure)(fb_gpu_node *node, fb_error *error);
} fb_node_sweep;

fb_status fb_sweep_node(fb_launch *launch, const fb_settings *settings, fb_variant variant,
                        fb_node_sweep sweep, fb_error *error);

size_t fb_largest_size(const fb_gpu_node *node);
/* Whether a GPU can address the memory of another end. */
bool fb_reaches(const fb_gpu_node *node, const fb_gpu *gpu, const fb_gpu *other);
/* "gpu3", or "host" for NULL. */
fb_name fb_gpu_end_name(const fb_gpu *gpu);

/* One row of the results. */
typedef struct fb_path {
    fb_name src, dst;
    bool staged;
    const fb_benchmark_ops *ops;
    void *state;
} fb_path;

/* Measures it as a `fb_latency` or a `fb_bw`, at `sizes` or else at 8 bytes, and writes the points.
 */
fb_status fb_measure_path(fb_gpu_node *node, const fb_path *path, const fb_benchmark *kind,
                          const fb_sizes *sizes, fb_error *error);
