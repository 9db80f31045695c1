/* What carries a benchmark's data: the half of a back end that runs in the MPI executable. The
 * other half is in catalog/api.h. A back end opens and closes its connections in its ops. */
#pragma once

#include "catalog/launcher.h"
#include "harness/bench_instance.h"

/* What choosing the transport did. */
typedef struct fb_selected {
    fb_strings replaced; /* the site's settings that ours overrode, as NAME=VALUE */
    fb_strings warnings;
    char nccl[16];     /* the version that was loaded, or "" */
    char nearest[128]; /* the port that --device nearest gave this rank, or "" */
} fb_selected;

typedef struct fb_served {
    const fb_benchmark *benchmark;
    const fb_benchmark_ops *ops;
} fb_served;

typedef struct fb_backend {
    const char *unavailable; /* why this build lacks some or all of its benchmarks */
    const fb_served *served; /* up to an empty row */
    const char *program;     /* the executable beside this one that has its ops, or NULL */
    /* The hooks may be NULL. This one sets up the transport and the devices that the settings ask
     * for, before MPI_Init and before any thread exists. */
    fb_status (*select)(const fb_settings *settings, const fb_launcher *launcher,
                        fb_selected *selected, fb_error *error);
    /* For a library that is started once, after the MPI, and stopped before it. */
    void (*start)(const fb_job *job);
    void (*stop)(void);
    /* Refuses device buffers that would crash it: before the ops are opened, and again after. */
    fb_status (*check_memory)(const fb_settings *settings, bool opened, fb_error *error);
    /* Collective. Sets what carries this size, and fails if the settings ask for something else.
     * Not called for ops that name their carrier. */
    fb_status (*prove)(fb_bench_instance *instance, fb_point *point, fb_error *error);
} fb_backend;

/* NULL if it has none for that benchmark. */
const fb_benchmark_ops *fb_ops_for(const fb_backend *backend, const fb_benchmark *benchmark);
/* For `select`: sets an environment variable, or with NULL removes it, and notes any value that it
 * replaces. */
void fb_impose(fb_selected *selected, const char *name, const char *value);
/* Collective, for `prove`. Whether all that this rank talks to are on its own node. */
bool fb_peers_are_local(const fb_bench_args *t);

/* Collective. They call the hooks of the instance's or the launch's back end. */
fb_status fb_prove(fb_bench_instance *instance, fb_point *point, fb_error *error);
fb_status fb_check_memory(const fb_backend *backend, const fb_job *job, const fb_settings *settings,
                          bool opened, fb_error *error);
