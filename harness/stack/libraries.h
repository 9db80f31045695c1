/* Which UCX this process has loaded. */
#pragma once

#include "records/json.h"

typedef struct fb_libraries {
    char version[32];     /* empty if no UCX is loaded */
    char folder[1024];    /* of libucp, with links resolved */
    json_t *files;        /* path to build id, for the four libraries and their modules */
    uint64_t fingerprint; /* of the four libraries' contents */
} fb_libraries;

void fb_find_libraries(fb_libraries *libraries);
/* Fails on a mix of two installations, or one that is not under `prefix` (which may be NULL). */
fb_status fb_check_libraries(const fb_libraries *libraries, const char *prefix, fb_error *error);
/* From the UCP that is loaded, be it a library of its own or linked into the MPI; or NULL. */
void *fb_ucp_symbol(const char *name);
