/* What a bisection chooses among, oldest first: installations, or commits that are built when they
 * are needed. */
#pragma once

#include "launch/plan.h"

typedef struct fb_revision {
    char *name;    /* a label, or a commit's hash */
    char *label;   /* the same, with a hash cut short */
    char *subject; /* of a commit, or NULL */
    fb_strings parents;
    char *prefix;  /* NULL until it is built */
    bool is_build; /* of fabricbench, as for --build; or else a UCX, as for --ucx */
    char *skipped; /* why it cannot be tested, or NULL */
    bool opened;   /* a merge whose own commits are in the list */
} fb_revision;

typedef struct fb_revisions {
    const fb_plan *plan;
    char *repository; /* NULL without --git */
    fb_revision **items;
    size_t count;
} fb_revisions;

/* There are then at least two. Free them even after a failure. */
fb_status fb_revisions_list(fb_revisions *revisions, const fb_plan *plan, fb_error *error);
/* If the one at `place` is a merge, puts the commits that it brought in before it. */
fb_status fb_revisions_open_merge(fb_revisions *revisions, size_t place, fb_error *error);
void fb_revisions_free(fb_revisions *revisions);

/* Gives it a `prefix` to run, or else skips it. An earlier build is used again, and so is an
 * earlier failure to build unless `retry` is set. */
fb_status fb_revision_prepare(const fb_revisions *revisions, fb_revision *revision, bool retry,
                              fb_error *error);
/* Says so on standard error. */
void fb_revision_skip(fb_revision *revision, const char *format, ...) FB_PRINTF(2, 3);
