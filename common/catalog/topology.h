/* Who is whose neighbour in the neighbourhood collectives (-N). */
#pragma once

#include "catalog/datatype.h"

typedef struct fb_topology {
    int64_t dimensions, radius; /* of a periodic grid */
    fb_int_pair *edges;         /* or a graph: source and destination */
    size_t edge_count;
    char name[64];
} fb_topology;

enum { FB_MAX_DIMENSIONS = 8 };

fb_status fb_parse_topology(const char *text, fb_topology *topology, fb_error *error);
fb_status fb_check_topology(const fb_topology *topology, int ranks, fb_error *error);

/* The ranks that `rank` sends to, or with `incoming` receives from: ascending, each once, never
 * itself. `extents` are the sides of the grid. The caller frees the array, which is never NULL. */
int *fb_neighbors(const fb_topology *topology, const int *extents, int rank, bool incoming,
                  int *count);
