/* The port that this rank sends from. */
#pragma once

#include "backends/verbs/library.h"
#include "harness/backend.h"

typedef struct fb_verbs_port {
    fb_verbs verbs;
    const char *name; /* "mlx5_0:1" */
    struct ibv_context *context;
    uint8_t number;
    struct ibv_device_attr adapter;
    struct ibv_port_attr attributes;
    int gid_index; /* FB_UNSET: packets go by LID alone */
    union ibv_gid gid;
} fb_verbs_port;

/* The back end's `select`. It fails before the MPI starts if there is no library or no port. */
fb_status fb_verbs_select(const fb_settings *settings, const fb_launcher *launcher,
                          fb_selected *selected, fb_error *error);
/* Opens the port that was selected. Close it even after a failure. */
fb_status fb_verbs_open_port(fb_verbs_port *port, const fb_settings *settings, fb_error *error);
void fb_verbs_close_port(fb_verbs_port *port);
