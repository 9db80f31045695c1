/* Turns records into the model's types, and owns all that those point to. */
#pragma once

#include "base/map.h"
#include "results/model/run.h"

/* What a runner's plan.json says. */
typedef struct fb_stored_plan {
    bool is_soak, lists_hosts;
    fb_fields axes;      /* a field for each value of each axis */
    fb_fields configure; /* the flags of each UCX */
    fb_fields inherited; /* the shell's settings; `items` is NULL if they are not on record */
    fb_strings cells;
} fb_stored_plan;

/* A zeroed one is empty. */
typedef struct fb_store {
    fb_map texts;
    json_t *records;
    void **blocks;
    size_t block_count;
} fb_store;

/* These take over what they are given, and return it. */
void *fb_keep(fb_store *store, void *block);
json_t *fb_keep_record(fb_store *store, json_t *record);
/* Equal texts give the same pointer. */
const char *fb_intern(fb_store *store, const char *text);
void fb_store_free(fb_store *store);

/* The members of an object, as text. */
fb_fields fb_store_fields(fb_store *store, json_t *object);
/* The strings of an array. */
fb_strings fb_store_names(fb_store *store, json_t *array);
const fb_run_setup *fb_store_setup(fb_store *store, json_t *record);
fb_launch *fb_store_launch(fb_store *store, json_t *record);
fb_stored_plan *fb_store_plan(fb_store *store, json_t *record);
