/* What NCCL's log says about the paths that it set up. It calls neither NCCL nor MPI. */
#pragma once

#include "base/text.h"

typedef struct fb_nccl_route {
    fb_strings transports, devices;
    bool through_host;    /* some connection bounces through host memory */
    bool lacks_gpudirect; /* and that one is over a network */
} fb_nccl_route;

typedef struct fb_nccl_findings {
    fb_nccl_route route; /* of this rank's connections */
    char method[32];     /* of the latest collective, such as "ring LL128"; only rank 0 is told */
    fb_strings adapters; /* NETWORK/INDEX=NAME */
} fb_nccl_findings;

void fb_nccl_read_line(fb_nccl_findings *findings, const char *line);
void fb_nccl_route_add(fb_nccl_route *route, const fb_nccl_route *more);
void fb_nccl_route_free(fb_nccl_route *route);
