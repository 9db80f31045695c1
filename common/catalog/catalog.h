/* The benchmarks by name, and what kind each is. The list itself is benchmarks.def. */
#pragma once

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>

/* Traits decide a benchmark's options, rank rule, defaults and columns. */
enum fb_trait {
    /* Families */
    FB_P2P = 1 << 0,
    FB_ONE_SIDED = 1 << 1,
    FB_COLLECTIVE = 1 << 2,
    FB_STARTUP = 1 << 3,
    FB_GPU = 1 << 4,
    FB_FABRIC = 1 << 5,
    /* Ranks, where not the family's rule */
    FB_PAIRS = 1 << 6, /* any even number */
    FB_SELF = 1 << 7,  /* also one rank, sending to itself */
    FB_FAN = 1 << 8,   /* one node against all the others */
    FB_ALONE = 1 << 9, /* one rank */
    /* Figures and sizes */
    FB_BANDWIDTH = 1 << 10,
    FB_RATE = 1 << 11,
    FB_SIZELESS = 1 << 12,
    FB_ELEMENT = 1 << 13, /* one element, whatever the sizes asked for */
    FB_TWO_WAY = 1 << 14,
    /* Semantics */
    FB_REDUCES = 1 << 15,
    FB_ROOTED = 1 << 16,
    FB_PER_PEER = 1 << 17, /* buffers hold a block for every rank */
    FB_IN_PLACE = 1 << 18,
    FB_NEIGHBORS = 1 << 19,
    FB_NONBLOCKING = 1 << 20,
    FB_PERSISTENT = 1 << 21,
    FB_THREADS = 1 << 22,
    FB_FORKS = 1 << 23,
    FB_PARTITIONED = 1 << 24,
    FB_COPIES = 1 << 25, /* the CUDA driver moves the data, not MPI */
    FB_STREAM = 1 << 26,
    FB_LINKS = 1 << 27,
    /* APIs beside MPI */
    FB_HAS_UCP = 1 << 28,
    FB_HAS_RAW = 1 << 29,
};

typedef struct fb_benchmark {
    const char *name;
    unsigned traits;
    const char *title; /* OSU's, where OSU has the benchmark */
} fb_benchmark;

extern const fb_benchmark fb_benchmarks[];
extern const size_t fb_benchmark_count;

static inline bool fb_is(const fb_benchmark *benchmark, unsigned traits)
{
    return (benchmark->traits & traits) != 0;
}

/* Accepts NAME, fb_NAME and osu_NAME. */
fb_status fb_find_benchmark(const char *name, const fb_benchmark **benchmark, fb_error *error);
bool fb_in_osu(const fb_benchmark *benchmark);
const char *fb_family_name(const fb_benchmark *benchmark);
/* Its folder under libexec/osu-micro-benchmarks/mpi. */
const char *fb_osu_folder(const fb_benchmark *benchmark);

/* Whether it runs on exactly two ranks (or one, with FB_SELF). */
bool fb_is_single_pair(const fb_benchmark *benchmark);
const char *fb_rank_rule(const fb_benchmark *benchmark);
fb_status fb_check_ranks(const fb_benchmark *benchmark, int ranks, fb_error *error);
