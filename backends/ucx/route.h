/* From the traffic that each rank saw to a statement of what carried a message. No MPI here. */
#pragma once

#include "backends/ucx/uct_intercept.h"
#include "records/point.h"

typedef struct fb_route {
    struct {
        fb_lane lane;
        bool carries; /* the payload, not just the protocol's own messages */
    } lanes[FB_MAX_LANES];
    int count;
    bool rendezvous, direct;
    bool bounced;  /* some rank copied payload between a device buffer and one of UCX's own */
    bool bypassed; /* some rank that had to send never called UCX */
    bool loopback;
    bool uncountable; /* the calls do not tell the fragments of one message */
    uint64_t bytes, calls;
    int senders;
    fb_method_use methods[FB_METHOD_COUNT];
} fb_route;

/* One rank's part. `stays_local` says that all its peers are on its node. */
fb_route fb_route_of(const fb_traffic *traffic, size_t size, bool must_send, bool stays_local);
void fb_route_merge(fb_route *into, const fb_route *other);
/* Whether UCX saw enough of a collective for it to have carried every rank's part. */
bool fb_route_reaches_all(const fb_route *route, int ranks, int groups, bool rooted, double size,
                          double bus_bytes);

/* Sets the point's transport, devices, protocol and marks. The route must have a lane. */
void fb_route_describe(const fb_route *route, bool device_memory, fb_point *point);
/* Sets the point's method to the one that moved most. `message` is the bytes of each, or 0 if they
 * differ, and then fragments are not counted. */
void fb_route_name_method(const fb_route *route, uint64_t message, fb_point *point);
/* Fails where the point's transport or device is not one that the settings ask for. */
fb_status fb_route_check(const fb_settings *settings, const fb_point *point, fb_error *error);
