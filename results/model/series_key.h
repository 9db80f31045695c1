/* What makes runs one series, and series one test; and names made from their keys. */
#pragma once

#include "results/model/results.h"

/* A key has those of these fields that are known. */
typedef enum fb_role {
    FB_MEASURED, /* benchmark, transport, api, ranks, params.NAME */
    FB_LABEL,    /* labels.NAME */
    /* settings.NAME, a log's `command`, and for a table that is like no other its place, `table` */
    FB_SETTING,
    /* What follows from the others, or from the node or launcher: carrier, stack.ucx, stack.mpi,
     * stack.nccl, stack.source, and the MPI's own settings.NAME */
    FB_INCIDENTAL
} fb_role;
fb_role fb_role_of(const char *field);

fb_fields fb_series_key(fb_store *store, const fb_run *run);
/* Why a log's table is not known to be set up like any other, and the way out; or NULL. */
const char *fb_why_apart(const fb_run_setup *setup);

/* "" or false if its key lacks the field. */
const char *fb_key_value(const fb_series *series, const char *field);
bool fb_key_has(const fb_series *series, const char *field);
/* The field's value, or else a parameter's usual one, or else NULL. The caller frees it. */
char *fb_value_or_usual(const fb_series *series, const char *field);
/* Whether each node has a series of its own. */
bool fb_is_per_node(const fb_series *series);
/* The same text for series that are one test, but for the `ignored` fields (a,b). Their figures may
 * be held against each other. The caller frees it. */
char *fb_test_of(const fb_series *series, const char *ignored);

/* The field that a user means by "ucx" or "window", or NULL. The caller frees it. */
char *fb_resolve_field(const fb_results *results, const char *name);
/* "window" for "params.window". */
const char *fb_field_name(const char *field);
/* The values that a field takes: in the plan's order, else in the order of the runs. */
fb_strings fb_field_values(const fb_results *results, const char *field);

/* The fields in which some of these series differ, less `ignored` (or NULL) and any that add
 * nothing. */
fb_strings fb_varying_fields(const fb_series *const *series, size_t count, const char *ignored);
/* Adds "shm ucx=old" for those fields. */
void fb_add_fields(fb_text *out, const fb_series *series, const fb_strings *fields);
/* Adds " (simulated)" or the like, where a series is not what it seems. */
void fb_add_caveats(fb_text *out, const fb_series *series);

/* A line for each setting that did nothing in a series, starting "NAME did nothing". */
fb_strings fb_idle_settings(const fb_series *series);
