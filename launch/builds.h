/* The builds and UCX installations that a plan names, and how each is started. */
#pragma once

#include "catalog/launchers.h"
#include "launch/plan.h"
#include "records/json.h"

typedef struct fb_build {
    char *bin;     /* the folder of its programs; NULL for a --command */
    json_t *stack; /* what `fabricbench-mpi --stack` says */
    fb_strings launcher;
    const fb_launcher_row *row; /* of that launcher; NULL if there is none */
    bool as_typed;              /* the user's own launcher */
} fb_build;

/* `folder` is a build folder or an installation, or NULL for this one. Free it even after a
 * failure. */
fb_status fb_build_open(fb_build *build, const fb_plan *plan, const char *folder, fb_error *error);
void fb_build_free(fb_build *build);
/* Whether its benchmarks take --count-records. A --build may be of any release. */
static inline bool fb_build_counts_records(const fb_build *build)
{
    return fb_json_get_flag(build->stack, "counts_records");
}
/* The same for --allot. */
static inline bool fb_build_takes_allotments(const fb_build *build)
{
    return fb_json_get_flag(build->stack, "takes_allotments");
}
/* Runs `fabricbench-mpi --stack` in `bin`. NULL after a failure. */
json_t *fb_ask_stack(const char *bin, bool with_devices, fb_error *error);

/* PREFIX's libucp, with the prefix made absolute. The caller frees it. */
fb_status fb_find_ucp(const char *prefix, char **library, fb_error *error);
/* How the UCX with this libucp was configured, or "". The caller frees it. */
char *fb_ucx_configuration(const char *library);

/* Add path-to-hash entries for what a resumed run must find unchanged. */
void fb_fingerprint_file(json_t *files, const char *path);
void fb_fingerprint_ucx(json_t *files, const char *folder);
