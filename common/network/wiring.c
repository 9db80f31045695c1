#include "network/wiring.h"

#include "base/hosts.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

int fb_device_at(fb_wiring *wiring, const char *key, bool is_switch)
{
    size_t index = fb_map_at(&wiring->keys, key)->index;
    if (index == wiring->device_count)
        FB_PUSH(wiring->devices, wiring->device_count, (fb_device){.is_switch = is_switch});
    return (int)index;
}

int fb_add_cable(fb_wiring *wiring, int a, int a_port, int b, int b_port)
{
    for (int side = 0; side < 2; side++) {
        fb_device *device = &wiring->devices[side ? b : a];
        FB_PUSH(device->lanes, device->lane_count, (int)wiring->lane_count);
        FB_PUSH(
            wiring->lanes, wiring->lane_count,
            (fb_cable_lane){side ? b : a, side ? b_port : a_port,
                            .terminal = device->is_switch ? -1 : (int)wiring->terminal_count++});
    }
    return (int)wiring->lane_count - 2;
}

int fb_lane_at(const fb_wiring *wiring, int device, int port)
{
    const fb_device *own = &wiring->devices[device];
    for (size_t i = 0; i < own->lane_count; i++)
        if (wiring->lanes[own->lanes[i]].port == port)
            return own->lanes[i];
    return FB_NO_LANE;
}

int fb_lane_with_guid(const fb_wiring *wiring, uint64_t guid)
{
    char key[20];
    snprintf(key, sizeof key, "%" PRIx64, guid);
    const fb_entry *entry = guid ? fb_map_find(&wiring->guids, key) : NULL;
    return entry ? (int)entry->number : FB_NO_LANE;
}

/* NVIDIA's managed switches call themselves "MF0;NAME:MODEL/U1", and a chassis has "/L01/U1". */
static char *name_in(const char *description)
{
    const char *name = fb_starts_with(description, "MF0;") ? description + 4 : NULL;
    if (!name || !strchr(name, ':'))
        return fb_copy(description);
    const char *slot = strchr(strchr(name, ':'), '/');
    return fb_format("%.*s%s", (int)strcspn(name, ":"), name,
                     slot && strcmp(slot, "/U1") != 0 ? slot : "");
}

/* Switches that nobody has named share a description, and go by their GUID. */
static void name_devices(fb_wiring *wiring)
{
    FB_AUTO(fb_map) uses = {0};
    if (!wiring->device_count)
        return;
    fb_device *end = wiring->devices + wiring->device_count;
    for (fb_device *device = wiring->devices; device && device < end; device++) {
        const char *text = device->description ? device->description : "";
        device->name =
            device->is_switch ? name_in(text) : fb_format("%.*s", (int)strcspn(text, " "), text);
        fb_map_at(&uses, device->name)->number += device->is_switch;
    }
    for (fb_device *device = wiring->devices; device && device < end; device++) {
        if (*device->name && (!device->is_switch || fb_map_at(&uses, device->name)->number == 1))
            continue;
        free(device->name);
        device->name = fb_format("%c-%016" PRIx64, device->is_switch ? 'S' : 'H', device->guid);
    }
}

static void list_terminals(fb_wiring *wiring)
{
    for (size_t i = 0; i < wiring->lane_count; i++) {
        const fb_cable_lane *lane = &wiring->lanes[i];
        if (lane->terminal < 0)
            continue;
        const char *host = wiring->devices[lane->device].name;
        FB_AUTO_FREE char *brief = fb_host_key(host), *guid = fb_format("%" PRIx64, lane->guid);
        FB_GROUP(&wiring->hosts, host, int, (int)i);
        fb_entry *namesake = fb_map_at(&wiring->short_names, brief),
                 *own = fb_map_at(&wiring->hosts, host);
        namesake->number += namesake->pointer != own;
        namesake->pointer = own;
        fb_map_at(&wiring->guids, guid)->number = i;
    }
}

fb_status fb_wiring_load(fb_wiring *wiring, const char *topology, const char *routes,
                         fb_error *error)
{
    struct stat file;
    *wiring = (fb_wiring){.topology_path = topology ? fb_copy(topology) : NULL,
                          .routes_path = routes ? fb_copy(routes) : NULL};
    if (topology && (!strcmp(topology, "-") || (!stat(topology, &file) && S_ISFIFO(file.st_mode))))
        return fb_fail(error, FB_USAGE, "--topology takes a file and not a pipe; save it first");
    if (topology)
        FB_TRY(fb_read_ibnetdiscover(wiring, topology, error));
    if (topology && !wiring->has_cables)
        FB_TRY(fb_read_slurm_topology(wiring, topology, error));
    name_devices(wiring);
    list_terminals(wiring);
    if (routes && !wiring->has_cables)
        return fb_fail(error, FB_USAGE,
                       "--routes needs the cables too; give --topology what ibnetdiscover prints");
    return routes ? fb_read_routes(wiring, routes, error) : FB_OK;
}

/* A description names the adapter as the kernel does, or counts the host's from 1 as "HCA-1". */
static bool is_named(const fb_wiring *wiring, int lane, const char *device)
{
    const char *description = wiring->devices[wiring->lanes[lane].device].description,
               *own = description ? description + strcspn(description, " ") : "",
               *colon = strchr(device, ':'), *number = strrchr(device, '_');
    FB_AUTO_FREE char *plain = fb_format(" %.*s", (int)strcspn(device, ":"), device),
                      *counted =
                          fb_format(" HCA-%ld", number ? strtol(number + 1, NULL, 10) + 1 : 0);
    return (!strcmp(own, plain) || !strcmp(own, counted)) &&
           (!colon || strtol(colon + 1, NULL, 10) == wiring->lanes[lane].port);
}

static const fb_entry *find_host(const fb_wiring *wiring, const char *host)
{
    FB_AUTO_FREE char *brief = fb_host_key(host);
    const fb_entry *own = fb_map_find(&wiring->hosts, host),
                   *namesake = fb_map_find(&wiring->short_names, brief);
    return own ? own : namesake && namesake->number == 1 ? namesake->pointer : NULL;
}

int fb_first_attachment(const fb_wiring *wiring, const char *host)
{
    const fb_entry *own = find_host(wiring, host);
    const int *lanes = own ? own->pointer : NULL;
    const char *best = NULL;
    int first = FB_NO_LANE;
    for (size_t i = 0; own && i < own->number; i++) {
        const char *name = wiring->devices[wiring->lanes[lanes[i]].device].description;
        if (!i || (name && best && strverscmp(name, best) < 0)) {
            first = lanes[i];
            best = name;
        }
    }
    return first;
}

int fb_find_attachment(const fb_wiring *wiring, const char *host, const char *device, uint64_t guid)
{
    const fb_entry *own = find_host(wiring, host);
    if (fb_lane_with_guid(wiring, guid) != FB_NO_LANE)
        return fb_lane_with_guid(wiring, guid);
    if (!own)
        return FB_NO_LANE;
    const int *lanes = own->pointer;
    for (size_t i = 0; i < own->number; i++)
        if (is_named(wiring, lanes[i], device))
            return lanes[i];
    /* A port with a GUID of its own is on another fabric, and so is one such as eth0. */
    bool may_be_it = !guid && (!*device || strchr(device, ':') || fb_starts_with(device, "ib"));
    return !wiring->has_cables || (may_be_it && own->number == 1) ? lanes[0] : FB_NO_LANE;
}

char *fb_lane_end(const fb_wiring *wiring, int lane)
{
    const fb_device *device = &wiring->devices[wiring->lanes[lane].device];
    const fb_entry *host = device->is_switch ? NULL : fb_map_find(&wiring->hosts, device->name);
    bool has_others =
        host && host->number > device->lane_count && device->description && *device->description;
    return fb_format("%s[%d]", has_others ? device->description : device->name,
                     wiring->lanes[lane].port);
}

void fb_wiring_free(fb_wiring *wiring)
{
    for (size_t i = 0; i < wiring->device_count; i++) {
        fb_device *device = &wiring->devices[i];
        free(device->name);
        free(device->description);
        free(device->lanes);
        free(device->table);
        free(device->lane_at);
    }
    free(wiring->topology_path);
    free(wiring->routes_path);
    free(wiring->devices);
    free(wiring->lanes);
    fb_free_groups(&wiring->hosts);
    fb_map_free(&wiring->short_names);
    fb_map_free(&wiring->guids);
    fb_map_free(&wiring->keys);
    fb_text_free(&wiring->flat);
    *wiring = (fb_wiring){0};
}
