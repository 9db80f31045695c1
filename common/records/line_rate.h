/* The line rate between nodes, from the records of their ports. Rates are in MB/s. */
#pragma once

#include "base/map.h"
#include "records/json.h"

/* Adds a port's record to `rates`, if it is active and has a rate. */
void fb_add_port_rate(fb_map *rates, const char *host, const json_t *port);

/* The sum over the host's ports among `devices` (a,b), or with `one_port` the fastest of them.
 * 0 if it has none. */
double fb_host_rate(const fb_map *rates, const char *host, const char *devices, bool one_port);
/* That of the slower end, or of the only one that is known. */
double fb_link_rate(const fb_map *rates, const char *src, const char *dst, const char *devices,
                    bool one_port);

/* Whether a port's record says that it carries no data, and only manages switches. */
bool fb_is_management_port(const json_t *port);
/* Whether it is active, and no such port. */
bool fb_carries_data(const json_t *port);
