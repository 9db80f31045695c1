#include "records/line_rate.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fb_add_port_rate(fb_map *rates, const char *host, const json_t *port)
{
    double gbps = fb_json_get_real(port, "rate_gbps");
    FB_AUTO_FREE char *key = fb_format("%s %s", host, fb_json_get(port, "device"));
    if (gbps > 0 && gbps < 1e9 && !strcmp(fb_json_get(port, "state"), "ACTIVE"))
        fb_map_at(rates, key)->number = (size_t)round(gbps * 1e6); /* kb/s */
}

double fb_host_rate(const fb_map *rates, const char *host, const char *devices, bool one_port)
{
    double rate = 0;
    while (*(devices += strspn(devices, ","))) {
        char key[512];
        size_t length = strcspn(devices, ",");
        snprintf(key, sizeof key, "%s %.*s", host, (int)length, devices);
        const fb_entry *port = fb_map_find(rates, key);
        double own = port ? (double)port->number / 8000 : 0;
        rate = one_port ? fmax(rate, own) : rate + own;
        devices += length;
    }
    return rate;
}

double fb_link_rate(const fb_map *rates, const char *src, const char *dst, const char *devices,
                    bool one_port)
{
    double from = fb_host_rate(rates, src, devices, one_port),
           to = fb_host_rate(rates, dst, devices, one_port);
    return from > 0 && to > 0 ? fmin(from, to) : fmax(from, to);
}

bool fb_is_management_port(const json_t *port)
{
    return !strcmp(fb_json_get(port, "role"), "management");
}

bool fb_carries_data(const json_t *port)
{
    return !strcmp(fb_json_get(port, "state"), "ACTIVE") && !fb_is_management_port(port);
}
