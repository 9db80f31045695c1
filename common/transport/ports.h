/* RDMA ports, as sysfs describes them. Every file is optional: drivers differ. */
#pragma once

#include "results/json.h"

#define FB_PORTS_ROOT "/sys/class/infiniband"

/* For "mlx5_0:1": its device, state, link_layer and rate_gbps. NULL if there is no such port. */
json_t *fb_port_describe(const char *root, const char *port);
/* Every readable counter by name. Those that count 4-byte words are given in bytes. */
json_t *fb_port_counters(const char *root, const char *port);
/* The counters that grew, and by how much. */
json_t *fb_counter_growth(const json_t *before, const json_t *after);
bool fb_is_error_counter(const char *name);
/* Every port on this node. */
fb_strings fb_list_ports(const char *root);
