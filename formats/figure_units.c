#include "formats/figure_units.h"

#include "base/alloc.h"

#include <string.h>
#include <strings.h>

static const fb_unit units[] = {
    {"ns", "us", 1e-3},
    {"us", "us", 1},
    {"\xc2\xb5s", "us", 1},
    {"\xce\xbcs", "us", 1},
    {"usec", "us", 1},
    {"ms", "us", 1e3},
    {"s", "us", 1e6},
    {"Mb/s", "MB/s", 0.125},
    {"Mbit/s", "MB/s", 0.125},
    {"Mbps", "MB/s", 0.125},
    {"Gb/s", "MB/s", 125},
    {"Gbit/s", "MB/s", 125},
    {"Gbps", "MB/s", 125},
    {"Tb/s", "MB/s", 125e3},
    {"kB/s", "MB/s", 1e-3},
    {"MB/s", "MB/s", 1},
    {"GB/s", "MB/s", 1e3},
    {"TB/s", "MB/s", 1e6},
    {"MiB/s", "MB/s", 0x1p20 / 1e6},
    {"GiB/s", "MB/s", 0x1p30 / 1e6},
    {"TiB/s", "MB/s", 0x1p40 / 1e6},
    {"msg/s", "msg/s", 1},
    {"Mmsg/s", "msg/s", 1e6},
    {"Hz", "Hz", 1},
    {"kHz", "Hz", 1e3},
    {"x", "x", 1},
};

const fb_unit *fb_find_unit(const char *name)
{
    for (size_t i = 0; i < FB_COUNT(units); i++)
        if (!strcmp(name, units[i].name))
            return &units[i];
    return NULL;
}

bool fb_unit_is_ambiguous(const char *name)
{
    int spellings = 0;
    for (size_t i = 0; i < FB_COUNT(units); i++)
        spellings += !strcasecmp(name, units[i].name);
    return spellings > 1;
}
