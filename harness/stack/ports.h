/* RDMA ports, as sysfs describes them. Every file is optional: drivers differ. */
#pragma once

#include "records/json.h"

#define FB_PORTS_ROOT "/sys/class/infiniband"

/* For "mlx5_0:1": its device, state, link_layer, rate_gbps and what else docs/results-format.md
 * lists. A bond of Ethernet ports has the rate of the whole bond, and bond_members counts them.
 * NULL if there is no such port. */
json_t *fb_port_describe(const char *root, const char *port);
/* Every readable counter by name. Those that count 4-byte words are given in bytes. An error
 * counter that cannot be read has a string, with what its file says. */
json_t *fb_port_counters(const char *root, const char *port);
/* The counters that grew, and by how much. */
json_t *fb_counter_growth(const json_t *before, const json_t *after);
/* The error counters that would not have shown an error, and why. */
json_t *fb_unreliable_counters(const json_t *before, const json_t *after);
/* Every port on this node. */
fb_strings fb_list_ports(const char *root);
/* For a description that lacks only its role. */
bool fb_is_for_management(const char *root, const json_t *port);
/* Those that are active, and not for management. */
fb_strings fb_active_ports(const char *root);
/* Of these, the ports of the fast network: InfiniBand where there is any, and none that has under
 * half the rate of the best. The others are usually for storage or logins. */
fb_strings fb_fabric_ports(const char *root);
/* Whether `name` is this port, or its adapter: "mlx5_0:1" or "mlx5_0". */
bool fb_names_port(const char *name, const char *port);
