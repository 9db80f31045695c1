/* Adapters, switches, cables and forwarding tables, as a site's files describe them. */
#pragma once

#include "base/map.h"

/* In a folder of `fabricbench run`. */
#define FB_KEPT_TOPOLOGY "topology.txt"
#define FB_KEPT_ROUTES "routes.txt"

enum { FB_MOST_DEVICES = 1 << 19, FB_MOST_PORTS = 254, FB_NO_LANE = -1 };

typedef struct fb_device {
    char *name; /* a switch's is unique */
    char *description;
    uint64_t guid;
    bool is_switch;
    int *lanes; /* that leave it */
    size_t lane_count;
    uint8_t *table; /* of a switch: the port for each terminal, or 0; NULL if it has no routes */
    int *lane_at;   /* with a table: by port */
} fb_device;

/* One direction of a cable. `lane ^ 1` is the other. */
typedef struct fb_cable_lane {
    int device, port; /* that it leaves */
    int terminal;     /* its number among the lanes that leave an adapter, or -1 */
    int lid;
    uint64_t guid; /* of an adapter's port */
    double gbps;   /* 0 if unknown */
    char rate[16]; /* "4xHDR" */
} fb_cable_lane;

/* A zeroed one is empty. */
typedef struct fb_wiring {
    fb_device *devices;
    fb_cable_lane *lanes;
    size_t device_count, lane_count, terminal_count;
    bool has_cables; /* and not only which switch is below which, as in topology.conf */
    bool has_routes;
    fb_map hosts; /* a group of the lanes that leave each one's adapters */
    fb_map short_names, guids, keys;
    char *topology_path, *routes_path; /* or NULL */
    fb_text flat;                      /* topology.conf, with what it includes */
} fb_wiring;

/* `topology` is Slurm's topology.conf or the output of ibnetdiscover. Either path may be NULL. Free
 * the wiring even after a failure. */
fb_status fb_wiring_load(fb_wiring *wiring, const char *topology, const char *routes,
                         fb_error *error);
void fb_wiring_free(fb_wiring *wiring);

static inline int fb_far_device(const fb_wiring *wiring, int lane)
{
    return wiring->lanes[lane ^ 1].device;
}

static inline bool fb_joins_switches(const fb_wiring *wiring, int lane)
{
    return wiring->lanes[lane].terminal < 0 && wiring->lanes[lane ^ 1].terminal < 0;
}

/* The lane that leaves that port of that host, or FB_NO_LANE. `device` may be "", and `guid` 0. */
int fb_find_attachment(const fb_wiring *wiring, const char *host, const char *device,
                       uint64_t guid);
/* "leaf1[10]": where the lane begins. The caller frees it. */
char *fb_lane_end(const fb_wiring *wiring, int lane);

/* For the readers. The first gives the device with this key, which is added if it is new. */
int fb_device_at(fb_wiring *wiring, const char *key, bool is_switch);
/* Returns the lane from `a`. */
int fb_add_cable(fb_wiring *wiring, int a, int a_port, int b, int b_port);
int fb_lane_at(const fb_wiring *wiring, int device, int port);
/* The lane that leaves the adapter's port with this GUID, or FB_NO_LANE. */
int fb_lane_with_guid(const fb_wiring *wiring, uint64_t guid);
fb_status fb_read_slurm_topology(fb_wiring *wiring, const char *path, fb_error *error);
/* Adds nothing if the file is of another kind. */
fb_status fb_read_ibnetdiscover(fb_wiring *wiring, const char *path, fb_error *error);
fb_status fb_read_routes(fb_wiring *wiring, const char *path, fb_error *error);
/* The lane that leaves the host's first adapter, by name; or FB_NO_LANE. */
int fb_first_attachment(const fb_wiring *wiring, const char *host);
