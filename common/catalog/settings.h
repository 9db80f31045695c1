/* Everything that a benchmark's command line says, with the defaults filled in. */
#pragma once

#include "base/alloc.h"
#include "base/options.h"
#include "catalog/catalog.h"
#include "catalog/counts.h"
#include "catalog/grouping.h"
#include "catalog/selection.h"
#include "catalog/topology.h"
#include "catalog/traffic_matrix.h"
#include "catalog/turn_order.h"
#include "records/json.h"
#include "records/pattern.h"
#include "records/style.h"

/* clang-format off */
#define FB_BUFFER_MODES(X) X(FB_SINGLE, "single") X(FB_MULTIPLE, "multiple")
#define FB_REUSE_MODES(X) X(FB_HOT, "hot") X(FB_COLD, "cold") X(FB_FRESH, "fresh")
#define FB_START_MODES(X) X(FB_AFTER_BARRIER, "barrier") X(FB_BY_CLOCK, "clock")
#define FB_SYMMETRIC_PLACES(X) X(FB_HEAP, "heap") X(FB_GLOBAL, "global")
#define FB_WINDOW_KINDS(X) X(FB_WIN_ALLOCATE, "allocate") X(FB_WIN_CREATE, "create") X(FB_WIN_DYNAMIC, "dynamic")
#define FB_SYNC_MODES(X) X(FB_FLUSH, "flush") X(FB_FLUSH_LOCAL, "flush_local") X(FB_LOCK, "lock") \
    X(FB_LOCK_ALL, "lock_all") X(FB_PSCW, "pscw") X(FB_FENCE, "fence")
#define FB_ALLOCATORS(X) X(FB_CUDA_MALLOC, "malloc") X(FB_CUDA_ASYNC, "async") X(FB_CUDA_VMM, "vmm") \
    X(FB_CUDA_MANAGED, "managed") X(FB_CUDA_PINNED, "pinned")
#define FB_MEMORY_KINDS(X) FB_ALLOCATORS(X) X(FB_HOST, "host")
#define FB_ENGINES(X) X(FB_COPY_ENGINE, "copy") X(FB_KERNEL, "kernel")
#define FB_COVERS(X) X(FB_COVER_LINKS, "links") X(FB_COVER_CABLES, "cables")
#define FB_WAIT_MODES(X) X(FB_BY_POLLING, "poll") X(FB_BY_SLEEPING, "sleep")
/* clang-format on */
enum { FB_ENUM(FB_BUFFER_MODES) };
enum { FB_ENUM(FB_REUSE_MODES) };
enum { FB_ENUM(FB_START_MODES) };
enum { FB_ENUM(FB_SYMMETRIC_PLACES) };
enum { FB_ENUM(FB_WINDOW_KINDS) };
enum { FB_ENUM(FB_SYNC_MODES) };
typedef enum fb_memory_kind { FB_ENUM(FB_MEMORY_KINDS) } fb_memory_kind;
enum { FB_ENUM(FB_ENGINES) };
enum { FB_ENUM(FB_COVERS) };
enum { FB_ENUM(FB_WAIT_MODES) };

enum {
    FB_UNSET = -1,
    FB_ROTATE = -2,
    FB_MAX_SIZES = 256,
    FB_BLOCK_UNIT = 16, /* bytes; nccl-tests divides a buffer among the ranks in these */
    FB_MAX_THREADS = 128,
    FB_MOST_IN_FLIGHT = 1 << 20, /* messages, or their blocks */
    FB_OWN_OPTIONS = 8,
    FB_MOST_APIS = 16,
    FB_API_OPTIONS = 4
};

/* The value of a benchmark's or a back end's own option, in the member that its reader fills. */
typedef union fb_own_value {
    int64_t count; /* or a size */
    double real;
    int choice;
    bool on;
    const char *text;
    struct {
        int64_t value; /* a count or a choice, in the case at hand */
        const char *list;
    } cases; /* see catalog/cases.h */
} fb_own_value;
#define FB_OWN(index) .offset = offsetof(fb_settings, own[index])
#define FB_API_OWN(index) .offset = offsetof(fb_settings, api_own[0][index])

typedef struct fb_sizes {
    int64_t values[FB_MAX_SIZES];
    size_t count;
} fb_sizes;

typedef struct fb_size_request {
    int64_t min, max, factor; /* each may be FB_UNSET */
    fb_sizes list;            /* overrides the range */
    bool exact;               /* none may be left out for want of memory */
    bool all_required;        /* nor any of a list for another reason */
    bool of_all_blocks; /* each is of a whole buffer, which has an equal block for each rank */
} fb_size_request;

/* A setting whose option the benchmark lacks is FB_UNSET, or else zero. */
struct fb_settings {
    const fb_benchmark *benchmark;
    bool osu_name, help, version;
    fb_strings warnings;
    fb_strings companions; /* further benchmarks in the same launch */

    fb_turn_order turns;
    bool count_records;
    fb_strings allotted; /* by a gate; see allotment.h */

    fb_size_request sizes;
    uint64_t memory_limit;
    int64_t iterations, warmup;                   /* FB_UNSET: adaptive */
    double budget;                                /* the same */
    fb_counts iterations_by_size, warmup_by_size; /* these replace the two counts, if given */
    double precision, timeout;
    double clock_cost; /* that the back end's own clock adds to a batch, in seconds */
    bool full_validation;
    int64_t extra_rounds;

    unsigned elements; /* a bit for each fb_element */
    bool default_element;
    fb_operator reduction;
    fb_shape shape;
    int64_t window, pairs, partitions, test_calls;
    int64_t blocks;                   /* of the size, in each message */
    int wait;                         /* if it is set, the processor time is measured */
    bool never_empty;                 /* the back end cannot send 0 bytes in this way */
    int64_t root;                     /* or FB_ROTATE */
    int64_t threads[2], processes[2]; /* of the sender, of the receiver */
    int buffers, window_kind, sync;
    int reuse, start, symmetric;
    uint64_t cache_bytes; /* 0: ask hwloc */
    double skew;
    int64_t skewed_rank; /* FB_UNSET: the last */
    bool vary_window, in_place, session;
    fb_topology topology;
    fb_grouping grouping;
    fb_traffic_matrix traffic;

    int api;
    bool progress_thread, no_probe;
    bool always_flushes;      /* the back end has no other way to complete a one-sided operation */
    unsigned atomic_elements; /* those that it has atomics for */
    fb_selection transport;
    const char *device;
    const char *expected_ucx;
    fb_strings expected_environment;

    fb_memory_kind memory[2]; /* of the senders, of the receivers */
    bool memory_optional;     /* fall back on host memory where there is no GPU */
    bool fell_back;
    bool trust_cuda;
    int accelerator, allocator, engine;
    const char *gpus;

    int64_t rounds, retests, seed;
    double duration, tolerance;
    bool serial, compact;
    fb_strings focus; /* hosts */
    int cover;
    const char *wiring, *routes; /* files */

    const char *profile;
    fb_mix mix;

    int format;
    bool full;
    int64_t print_rate;
    double tails[FB_MAX_TAILS];
    size_t tail_count;
    const char *output;
    fb_strings labels;
    bool osu_omits_datatype;
    fb_perf_style perf;

    fb_own_value own[FB_OWN_OPTIONS], api_own[FB_MOST_APIS][FB_API_OPTIONS];
    bool later_case; /* it goes on with the table of the case before */
};

/* The value of an own option of the back end in use. */
static inline const fb_own_value *fb_api_option(const fb_settings *settings, int index)
{
    return &settings->api_own[settings->api][index];
}

static inline bool fb_sends_lists(const fb_settings *settings)
{
    return settings->blocks > 0;
}

static inline size_t fb_list_length(const fb_settings *settings)
{
    return fb_sends_lists(settings) ? (size_t)settings->blocks : 1;
}

static inline int fb_skewed_rank(const fb_settings *settings, int ranks)
{
    return settings->skewed_rank == FB_UNSET ? ranks - 1 : (int)settings->skewed_rank;
}

static inline int fb_pair_count(const fb_settings *settings, int ranks)
{
    return settings->pairs == FB_UNSET ? ranks / 2 : (int)settings->pairs;
}

/* Those that communicate, in a rank of the side that sends first or of the other. */
static inline int fb_thread_count(const fb_settings *settings, bool leads)
{
    return (settings->threads[!leads] ? (int)settings->threads[!leads] : 1) +
           settings->progress_thread;
}

static inline int fb_most_threads(const fb_settings *settings)
{
    return FB_MAX(fb_thread_count(settings, true), fb_thread_count(settings, false));
}

static inline bool fb_on_device(fb_memory_kind kind)
{
    return kind != FB_HOST && kind != FB_CUDA_PINNED;
}

static inline bool fb_uses_device_memory(const fb_settings *settings)
{
    return fb_on_device(settings->memory[0]) || fb_on_device(settings->memory[1]);
}

static inline bool fb_uses_cuda(const fb_settings *settings)
{
    return settings->memory[0] != FB_HOST || settings->memory[1] != FB_HOST;
}

/* One table of a launch: -T and -V ask for several. */
typedef struct fb_variant {
    fb_element element;
    int window;
    void *state; /* what the ops start with, where a sweep of its own has something to tell them */
} fb_variant;
