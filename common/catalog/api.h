/* The half of a back end that needs no MPI. The other half is in harness/backend.h. */
#pragma once

#include "catalog/catalog.h"

typedef struct fb_api {
    const char *name;
    const char *benchmarks; /* those that it runs, with commas; NULL for all without their own */
    bool stays_on_node;
    bool on_gpu; /* its buffers are, unless others are named */
    bool takes_derived_types, takes_progress_thread;
    bool takes_moving_buffers;    /* its ops look up the buffers anew in every call */
    const fb_option *own_options; /* each fills FB_API_OWN(0) to FB_API_OWN(3), which start as 0 */
    /* Refuses the settings that it cannot serve. May be NULL. */
    fb_status (*check)(fb_settings *settings, fb_error *error);
} fb_api;

/* In the order of backends.def, up to a NULL. */
extern const fb_api *const fb_apis[];
extern const char fb_api_names[];
#define FB_APIS (fb_api_names + 1) /* "mpi|ucp|raw" */

bool fb_api_runs(const fb_api *api, const fb_benchmark *benchmark);
bool fb_uses_nccl(const fb_settings *settings);
/* Whether the back end that the settings name can serve them. */
fb_status fb_check_api(fb_settings *settings, fb_error *error);

/* The row, pointing at the place that this back end has in the settings. */
fb_option fb_placed_api_option(const fb_option *row, int api);
bool fb_is_api_option(const fb_option *placed);
