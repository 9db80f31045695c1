/* What `fabricbench profile` found out about one run of an application; see docs/profile.md. */
#pragma once

#include "records/metric.h"
#include "records/pattern.h"

/* The MPI's own ways, which UCX does not see. */
#define FB_MPI_TCP "mpi:tcp"
#define FB_MPI_SHM "mpi:shm"

/* Settings for the profiler: the folder that it writes to, and that only rank 0 is sure to be
 * profiled, so that it must talk to no other. */
#define FB_PROFILE_FOLDER "FABRICBENCH_PROFILE"
#define FB_PROFILE_ALONE "FABRICBENCH_PROFILE_ALONE"
/* Under the installation's prefix. The first is preloaded, and brings in the second. */
#define FB_PROFILE_LOADER "lib/fabricbench/load-profiler.so"
#define FB_PROFILER "profiler.so"
/* In the folder, when a program could not be profiled: why. */
#define FB_NOT_PROFILED "not-profiled"
#define FB_PROFILE_SUMMARY "profile-summary.txt"
/* A share of the bytes or of the time that is not worth naming. */
#define FB_NEGLIGIBLE 0.005

/* The calls of one kind and range of sizes, over all ranks. */
typedef struct fb_call_total {
    char call[40];
    int64_t range_end; /* or FB_NO_SIZE */
    fb_peers peers;
    int64_t calls, bytes;
    double seconds;
    double in_flight; /* a rank's messages, on average, once this one had begun; or 0 */
} fb_call_total;

typedef struct fb_carrier {
    char transport[32], device[32];
    double bytes;
} fb_carrier;

typedef struct fb_profile {
    char program[128], component[64];
    int64_t ranks, nodes;
    double seconds;       /* from MPI_Init to MPI_Finalize */
    double mpi_seconds;   /* of a rank, on average */
    double most_outside;  /* the most that any rank spent outside those calls */
    int64_t rdma_nodes;   /* that have an active port */
    char link_layer[32];  /* of one of those */
    fb_call_total *calls; /* each of the three by falling time or bytes */
    fb_call_pattern *patterns;
    fb_carrier *carriers;
    size_t call_count, pattern_count, carrier_count;
} fb_profile;

extern const fb_metric fb_wall_time_metric, fb_mpi_time_metric;
/* What a --command prints: better if lower, and better if higher. */
extern const fb_metric fb_figure_metric, fb_score_metric;

/* Its `profile` record. Each pattern has a record of its own. */
json_t *fb_profile_record(const char *run, const fb_profile *profile);
/* The same with the patterns in it, for a program to read. */
json_t *fb_profile_json(const fb_profile *profile);
/* From an array of a run's records. False if none of them is a `profile`, though it may still get
 * patterns. */
bool fb_profile_from_records(fb_profile *profile, const json_t *records);
/* The files of the profiles in a folder, from the earliest; or else `path` itself. */
fb_strings fb_list_profiles(const char *path);
/* The records of the profile at `path`, or of the latest in that folder, with its `run` first. */
fb_status fb_read_profile_records(const char *path, json_t **records, fb_error *error);
fb_status fb_read_profile(const char *path, fb_profile *profile, fb_error *error);
void fb_profile_sort(fb_profile *profile);
void fb_profile_free(fb_profile *profile);

/* A point of an application's run, which is one figure and is not validated. */
json_t *fb_program_point(const char *run, const fb_metric *metric, double value,
                         const json_t *transport);
