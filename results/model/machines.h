/* Which names are one machine, by what the ranks reported: their host name and their boot id. The
 * name that a node was reached under, its `node` label, proves nothing by itself. */
#pragma once

#include "results/model/results.h"

/* The same text for every spelling of a name. The caller frees it. */
typedef char *fb_name_key(const void *state, const char *name);

typedef struct fb_machines {
    fb_map joined;    /* a key's `pointer` is to the entry of another one of its machine */
    fb_map namesakes; /* the keys of host names that several machines report */
} fb_machines;

void fb_find_machines(fb_machines *machines, const fb_results *results, fb_name_key *key_of,
                      const void *state);
/* The same text for every key of one machine. */
const char *fb_machine_of(const fb_machines *machines, const char *key);
void fb_machines_free(fb_machines *machines);
