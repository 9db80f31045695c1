/* The one streaming reader of result files, folders of them, and other tools' logs. */
#pragma once

#include "base/lines.h"
#include "results/points/parsed_round.h"

/* Receives records that have been checked. It must take a reference to any that it keeps. */
typedef struct fb_sink {
    void *state;
    /* Returns a number by which the run's later records are passed. */
    size_t (*run)(void *state, json_t *record, const char *path);
    void (*point)(void *state, size_t run, const fb_parsed_point *point);
    /* May take over the round's arrays. */
    void (*round)(void *state, size_t run, fb_parsed_round *round);
    /* `run` is FB_NO_RUN for a record that belongs to none. The reader adds one of type `unread`,
     * with a `detail`, for results that were lost and that leave no run incomplete. */
    void (*other)(void *state, size_t run, json_t *record);
    /* Told of each file that held any result or record. */
    void (*file)(void *state, const char *path);
} fb_sink;

#define FB_NO_RUN SIZE_MAX

/* Fails if no path holds results. A path may end in facts; see log_facts.h. */
fb_status fb_read_paths(const fb_strings *paths, const fb_sink *sink, fb_error *error);

/* The files under one path. */
typedef struct fb_source {
    json_t *facts;       /* that came with the path */
    size_t found;        /* runs and launches */
    const char *foreign; /* a format among them that is known but not read */
    bool has_metric;     /* some point has the metric that `facts` name */
} fb_source;

fb_status fb_read_file(const char *path, const fb_sink *sink, fb_source *source, fb_error *error);

/* Whether the file has a record, or the start of another tool's table. */
fb_status fb_find_any_result(const char *path, bool *found, fb_error *error);
/* For a path that is about to be written: fails if it holds records or another tool's table. */
fb_status fb_refuse_results(const char *path, fb_error *error);
