/* A run, how it was set up, and the launch that it was part of. None changes once it is loaded.
 * The results own every text and list here. A text that is not on record is "". */
#pragma once

#include "records/json.h"
#include "results/model/fields.h"
#include "results/model/outcome.h"
#include "results/model/sample.h"

typedef enum fb_origin {
    FB_OURS,
    FB_FROM_LOG,    /* of another tool */
    FB_APPLICATION, /* a profile or a --command, whose data only it can check */
    FB_SIMULATED,
    FB_HOST_FALLBACK /* it was meant for a GPU, and found none */
} fb_origin;

/* What a `run` record says. Runs that differ only in id and time share one. */
typedef struct fb_run_setup {
    const char *benchmark, *api, *version;
    fb_origin origin;
    const char *tool;     /* that wrote the log */
    int64_t ranks, nodes; /* 0 if unknown */
    fb_strings hosts;
    fb_strings focus; /* of a sweep that measured only these nodes' links; else `items` is NULL */
    fb_fields labels, params;
    fb_fields settings;  /* of the environment; `items` is NULL if they are not on record */
    const char *command; /* that a log echoed, without its hosts */
    struct {
        const char *mpi, *ucx, *ucx_path, *cuda_driver, *nccl;
        fb_fields libraries; /* paths and build ids */
    } stack;
    struct {
        const char *requested, *component;
        const char *used, *devices; /* lists with commas */
        bool loopback, no_gpudirect, fell_back;
    } transport;
    const char *binding;
    const char *switches;    /* "at 8192 to rendezvous; ...", or NULL if they are not on record */
    int64_t rendezvous_from; /* the byte at which one of those leaves the eager protocols, or 0 */
    fb_strings warnings, idle_settings;
    bool shared_cores;
    bool stand_in;  /* the runner wrote it, for a launch that died before it could */
    bool is_unsure; /* a log lists several commands, and does not say which one this was */
    json_t *record; /* only for the readers of ports and GPUs */
} fb_run_setup;

/* What the log of a failed launch shows. A text that is not known may be NULL. */
typedef struct fb_advice {
    const char *cause, *symptom, *remedy;
    fb_strings possible,
        checks; /* causes of the symptom, and for each what tells it from the others */
} fb_advice;

/* What the runner says of one launch. */
typedef struct fb_launch {
    const char *cell, *time;
    fb_fields axes;
    const char *retest; /* the id of the one that made it */
    const char *pair;   /* the id that it shares with the other sides' launches */
    int64_t round, rounds, nodes;
    double seconds;
    bool stopped;       /* with its runner, or it is still going; then it has no outcome */
    fb_outcome outcome; /* the rest is of a failure */
    const char *signature, *message, *command, *log, *host;
    fb_strings failed_nodes;
    fb_fields failed_with; /* a failed node, and the other end where its link is at fault */
    fb_advice advice;
    fb_fields
        slow_nodes; /* each with its evidence; `items` is NULL unless they were searched for */
    bool search_failed;
} fb_launch;

#define FB_RUN_STATUSES(X) \
    X(FB_RUN_INCOMPLETE, "incomplete") \
    X(FB_RUN_OK, "ok") \
    X(FB_RUN_STOPPED, "stopped") \
    X(FB_RUN_CRASH, "crash") \
    X(FB_RUN_TIMEOUT, "timeout") \
    X(FB_RUN_ERROR, "error") \
    X(FB_RUN_CORRUPT, "corrupt") \
    X(FB_RUN_UNAVAILABLE, "unavailable")
typedef enum fb_run_status { FB_ENUM(FB_RUN_STATUSES) } fb_run_status;

typedef struct fb_run {
    const fb_run_setup *setup;
    const fb_launch *launch; /* NULL for a run by hand, or a log's */
    bool ends_launch;        /* it is the last of that launch's runs */
    const char *id, *path, *time;
    double start;  /* `time` in seconds since 1970, or 0 */
    size_t number; /* in the order of reading */
    size_t series;

    fb_run_status status;    /* a word that this release does not know is an error */
    const char *status_word; /* as it was written */
    const char *error;
    fb_strings warnings; /* that came with its end; its setup has the earlier ones */
    bool complete;       /* a sweep of links that reached its end */
    bool compact;        /* it has a grid of links */
    fb_doubts doubts;    /* which all its samples have too; it counts if there is none */

    /* Launches whose number was fixed beforehand share an occasion, and may outvote each other.
     * `order` rises with time, and keeps an occasion together. */
    uint32_t occasion, order;

    const char *superseded_by;   /* the id of a retest, or NULL */
    fb_strings superseded_hosts; /* of what is left of a sweep: those that it no longer covers */

    /* Only for the readers of ports, GPUs and links. */
    json_t *record; /* its setup's */
    json_t *ports;  /* from its end record */
    json_t *others; /* its launch, stopped, node, link, load, interval, ports, gpu, profile and
                       pattern records */
} fb_run;

static inline bool fb_ended_well(const fb_run *run)
{
    return run->status == FB_RUN_OK || run->status == FB_RUN_STOPPED;
}

/* The length of a path's folder, with its slash. */
size_t fb_folder_length(const char *path);
/* Its status, or for one that ended well and yet does not count "superseded" or "unvalidated". */
const char *fb_standing_of(const fb_run *run);
/* The id of the retest that made it, or "". */
const char *fb_retest_of(const fb_run *run);
/* What it ran on, in lines for people. The caller frees the text. */
char *fb_describe_setup(const fb_run_setup *setup);
/* Of a sweep with --duration: the worst link of one metric in one interval of time. */
typedef struct fb_worst_link {
    const char *src, *dst, *metric;
    double elapsed, median;
} fb_worst_link;
/* The caller frees the array. */
fb_worst_link *fb_worst_links(const fb_run *run, size_t *count);

/* The run's last record of this type, or NULL. */
const json_t *fb_record_of(const fb_run *run, const char *type);
