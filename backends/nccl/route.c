#include "backends/nccl/route.h"

#include "catalog/selection.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

typedef struct network {
    char name[32];
} network;

/* "AWS Libfabric" is aws_libfabric. HPC-X's plug-in, IBext_vN, drives the same verbs as IB. */
static network network_named(const char *name)
{
    network net;
    snprintf(net.name, sizeof net.name, "%.*s", (int)strcspn(name, "/"), name);
    fb_lower_case(fb_trim(net.name));
    for (char *at = net.name; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '_';
    if (fb_starts_with(net.name, "ibext"))
        FB_SET_TEXT(net.name, "ib");
    return net;
}

/* "[0]mlx5_0:1/IB [1]mlx5_1:1/RoCE [RO]; OOB ...", or "[0]eth0:10.0.0.1<0>" */
static void read_adapters(fb_nccl_findings *findings, network net, const char *list)
{
    FB_AUTO(fb_strings) words = fb_split(list, " ;");
    for (size_t i = 0; i < words.count; i++) {
        char name[64];
        int index, port;
        int fields = sscanf(words.items[i], "[%9d]%63[A-Za-z0-9_.-]:%9d", &index, name, &port);
        if (fields == 3 && !strcmp(net.name, "ib"))
            fb_strings_add(&findings->adapters, "ib/%d=%s:%d", index, name, port);
        else if (fields >= 2)
            fb_strings_add(&findings->adapters, "%s/%d=%s", net.name, index, name);
    }
}

/* "[2] name=mlx5_0+mlx5_1 speed=..." for adapters that it drives as one. */
static void read_fused(fb_nccl_findings *findings, const char *text)
{
    char names[128];
    int index;
    if (sscanf(text, "[%9d] name=%127s", &index, names) != 2 || !strchr(names, '+'))
        return;
    FB_AUTO(fb_strings) parts = fb_split(names, "+");
    FB_AUTO(fb_text) ports = {0};
    for (size_t p = 0; p < parts.count; p++) {
        FB_AUTO_FREE char *prefix = fb_format("%s:", parts.items[p]);
        for (size_t i = 0; i < findings->adapters.count; i++)
            if (fb_starts_with(fb_pair_value(findings->adapters.items[i]), prefix))
                fb_text_join(&ports, ",", "%s", fb_pair_value(findings->adapters.items[i]));
    }
    fb_strings_add(&findings->adapters, "ib/%d=%s", index, fb_text_get(&ports));
}

/* "P2P/CUMEM/read", "SHM/direct/direct", "NET/IB/0(3)/GDRDMA/Shared" or "COLLNET/SHARP/0/GDRDMA" */
static void read_connection(fb_nccl_findings *findings, const char *way)
{
    fb_nccl_route *route = &findings->route;
    const char *rest = strchr(way, '/'), *index = rest ? strchr(rest + 1, '/') : NULL;
    network kind = network_named(way);
    bool is_network = index && fb_list_has("net,collnet", kind.name);
    if (!is_network && !fb_list_has("p2p,shm", kind.name))
        return;
    if (is_network && !strcmp(kind.name, "net"))
        kind = network_named(rest + 1);
    FB_AUTO_FREE char *transport = fb_format(FB_NCCL "%s", kind.name);
    fb_strings_add_once(&route->transports, transport);
    route->lacks_gpudirect |= is_network && !strstr(way, "/GDRDMA");
    route->through_host |= route->lacks_gpudirect || !strcmp(kind.name, "shm");
    if (!is_network)
        return;
    FB_AUTO_FREE char *key = fb_format("%s/%ld", kind.name, strtol(index + 1, NULL, 10));
    const char *devices = fb_pairs_get(&findings->adapters, key);
    fb_add_each_once(&route->devices, devices ? devices : "");
}

/* "RING proto LL128 channel{Lo..Hi}={0..7}" */
static void read_method(fb_nccl_findings *findings, const char *text)
{
    char algorithm[20], protocol[10];
    if (sscanf(text, "%19s proto %9s", algorithm, protocol) != 2)
        return;
    fb_lower_case(algorithm);
    snprintf(findings->method, sizeof findings->method, "%s/%s", algorithm,
             strcasecmp(protocol, "simple") ? protocol : "Simple");
}

static const char *behind(const char *line, const char *words)
{
    const char *found = strstr(line, words);
    return found ? found + strlen(words) : NULL;
}

void fb_nccl_read_line(fb_nccl_findings *findings, const char *line)
{
    const char *message = behind(line, " NCCL INFO "), *rest;
    char net[32];
    int used = 0;
    if (!message)
        return;
    if ((fb_starts_with(message, "Channel ") || fb_starts_with(message, "CollNet ")) &&
        (rest = behind(message, " via ")))
        read_connection(findings, rest);
    else if ((rest = behind(message, " Bytes -> Algo ")))
        read_method(findings, rest);
    else if ((rest = behind(message, "Made virtual device ")))
        read_fused(findings, rest);
    else if (sscanf(message, "NET/%31s : Using %n", net, &used) == 1 && used)
        read_adapters(findings, network_named(net), message + used);
}

void fb_nccl_route_add(fb_nccl_route *route, const fb_nccl_route *more)
{
    for (size_t i = 0; i < more->transports.count; i++)
        fb_strings_add_once(&route->transports, more->transports.items[i]);
    for (size_t i = 0; i < more->devices.count; i++)
        fb_strings_add_once(&route->devices, more->devices.items[i]);
    route->through_host |= more->through_host;
    route->lacks_gpudirect |= more->lacks_gpudirect;
}

void fb_nccl_route_free(fb_nccl_route *route)
{
    fb_strings_free(&route->transports);
    fb_strings_free(&route->devices);
    *route = (fb_nccl_route){0};
}
