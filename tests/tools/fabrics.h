/* Made-up fabrics, with routes and faults, and the real survey run on a simple model of them: the
 * flows of a round share each cable evenly. The model has paths of its own, and none from network/.
 */
#pragma once

#include "network/survey.h"

#include <stdio.h>

typedef struct fabric_shape {
    int pods, leaves; /* the latter in each pod */
    int nodes;        /* on a leaf */
    int spines;       /* in each pod; with none, the pods are the groups of a dragonfly */
    int parallel;     /* cables between a leaf and a spine */
    int cores;        /* above each spine */
    int emptier;      /* the last leaf has this many nodes fewer */
} fabric_shape;

typedef struct model_lane {
    int device, port; /* that it leaves; `lane ^ 1` is the other way */
    double speed;     /* as a share of a sound one's */
    bool is_used;     /* by some route */
} model_lane;

typedef struct model_device {
    char name[24];
    int *lanes;
    size_t lane_count;
    int *next; /* of a switch: the lane to each node */
} model_device;

/* The nodes are the first devices, and node n has lane 2n. */
typedef struct made_fabric {
    model_device *devices;
    model_lane *lanes;
    size_t device_count, lane_count;
    int nodes;
    double disturbed; /* the share of all attempts */
    uint64_t random;
} made_fabric;

made_fabric make_fabric(const fabric_shape *shape, uint64_t seed);
void made_fabric_free(made_fabric *fabric);
/* The lane that leaves "leaf1[10]", or -1. */
int find_lane(const made_fabric *fabric, const char *end);

/* ibnetdiscover.txt, dump_fts.txt and topology.conf. */
void write_fabric_files(const made_fabric *fabric, const char *folder);

typedef struct sweep_cost {
    size_t rounds;  /* in which anything was measured; a load counts once for both ways */
    double seconds; /* outside the model */
} sweep_cost;

/* Writes the records that fb_links would. Either path may be NULL. */
sweep_cost sweep_fabric(made_fabric *fabric, const char *topology, const char *routes,
                        fb_survey_plan plan, FILE *out);
