#include "harness/stack/ports.h"

#include "base/lines.h"
#include "base/units.h"
#include "catalog/port_counters.h"
#include "records/line_rate.h"

#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *port_folder(const char *root, const char *port)
{
    const char *colon = strchr(port, ':');
    return fb_format("%s/%.*s/ports/%s", root, (int)strcspn(port, ":"), port,
                     colon ? colon + 1 : "1");
}

static bool read_attribute(const char *folder, const char *name, char *text, size_t capacity)
{
    FB_AUTO_FREE char *path = fb_format("%s/%s", folder, name);
    return fb_read_first_line(path, text, capacity);
}

/* A bonded RoCE port may give the rate of one member. The bond's network device has the whole. */
static void describe_bond(json_t *description, const char *root, const char *folder)
{
    char text[256];
    double megabits;
    if (!read_attribute(folder, "gid_attrs/ndevs/0", text, sizeof text))
        return;
    FB_AUTO_FREE char *bond = fb_format("%s/../net/%s", root, text);
    if (read_attribute(bond, "bonding/slaves", text, sizeof text)) {
        FB_AUTO(fb_strings) members = fb_split(text, " ");
        fb_json_put_count(description, "bond_members", (int64_t)members.count);
        if (read_attribute(bond, "speed", text, sizeof text) && fb_parse_number(text, &megabits) &&
            megabits > 0)
            fb_json_put_real(description, "rate_gbps", megabits / 1000);
        else
            fb_json_put_real(description, "rate_gbps",
                             fb_json_get_real(description, "rate_gbps") * (double)members.count);
    }
}

/* An InfiniBand port's first GID ends with its GUID, by which ibnetdiscover knows it. */
static void describe_address(json_t *description, const char *folder)
{
    char text[64], guid[24] = "0x";
    if (strcmp(fb_json_get(description, "link_layer"), "InfiniBand") != 0)
        return;
    if (read_attribute(folder, "gids/0", text, sizeof text) &&
        sscanf(text, "%*x:%*x:%*x:%*x:%4s:%4s:%4s:%4s", guid + 2, guid + 6, guid + 10, guid + 14) ==
            4)
        fb_json_put(description, "guid", guid);
    if (read_attribute(folder, "lid", text, sizeof text))
        fb_json_put_count(description, "lid", strtol(text, NULL, 16));
}

static void describe_adapter(json_t *description, const char *folder)
{
    static const char *const files[][2] = {{"../../device/current_link_speed", "pcie_gts"},
                                           {"../../device/current_link_width", "pcie_lanes"}};
    char text[64];
    const char *rest;
    double number;
    for (size_t i = 0; i < FB_COUNT(files); i++)
        if (read_attribute(folder, files[i][0], text, sizeof text) &&
            fb_scan_number(text, &number, &rest) && number > 0)
            fb_json_put_real(description, files[i][1], number);
    if (read_attribute(folder, "../../fw_ver", text, sizeof text))
        fb_json_put(description, "firmware", text);
}

json_t *fb_port_describe(const char *root, const char *port)
{
    char *folder = port_folder(root, port), text[128];
    const char *rest;
    double rate;
    json_t *description = NULL;
    if (read_attribute(folder, "state", text, sizeof text)) {
        description = json_object();
        fb_json_put(description, "device", port);
        fb_json_put(description, "state", text + strspn(text, "0123456789: "));
        if (read_attribute(folder, "link_layer", text, sizeof text))
            fb_json_put(description, "link_layer", text);
        if (read_attribute(folder, "rate", text, sizeof text) && fb_scan_number(text, &rate, &rest))
            fb_json_put_real(description, "rate_gbps", rate);
        describe_bond(description, root, folder);
        describe_address(description, folder);
        describe_adapter(description, folder);
        fb_json_put(description, "role",
                    fb_is_for_management(root, description) ? "management" : NULL);
    }
    free(folder);
    return description;
}

json_t *fb_port_counters(const char *root, const char *port)
{
    char *folder = port_folder(root, port), *pattern = fb_format("%s/{hw_,}counters/*", folder),
         text[64], *end;
    json_t *counters = json_object();
    glob_t files = {0};
    glob(pattern, GLOB_BRACE, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *name = basename(files.gl_pathv[i]);
        if (!strcmp(name, "lifespan"))
            continue;
        if (!fb_read_first_line(files.gl_pathv[i], text, sizeof text))
            *text = '\0';
        unsigned long long value = strtoull(text, &end, 10);
        if (end != text && !*end)
            fb_json_put_count(
                counters, name,
                (int64_t)((fb_list_has("port_xmit_data,port_rcv_data", name) ? 4 * value : value) &
                          INT64_MAX));
        else if (fb_is_error_counter(name))
            fb_json_put(counters, name, *text ? text : "no value");
    }
    globfree(&files);
    free(pattern);
    free(folder);
    return counters;
}

json_t *fb_counter_growth(const json_t *before, const json_t *after)
{
    json_t *growth = json_object(), *value;
    const char *name;
    json_object_foreach ((json_t *)after, name, value) {
        const json_t *old = json_object_get(before, name);
        if (json_is_integer(old) && json_integer_value(value) > json_integer_value(old))
            fb_json_put_count(growth, name, json_integer_value(value) - json_integer_value(old));
    }
    return growth;
}

json_t *fb_unreliable_counters(const json_t *before, const json_t *after)
{
    json_t *reasons = json_object(), *old;
    const char *name;
    bool has_any = false;
    json_object_foreach ((json_t *)before, name, old) {
        const json_t *new = json_object_get(after, name);
        if (!fb_is_error_counter(name))
            continue;
        has_any = true;
        if (!json_is_integer(old) || !json_is_integer(new))
            json_object_set_new(
                reasons, name,
                json_sprintf("unreadable (%s)",
                             fb_json_get(json_is_integer(old) ? after : before, name)));
        else if (json_integer_value(new) < json_integer_value(old))
            fb_json_put(reasons, name, "reset during the run");
        else if (fb_counter_is_saturated(name, json_integer_value(new)))
            json_object_set_new(reasons, name,
                                json_sprintf("stuck at its maximum (%" JSON_INTEGER_FORMAT ")",
                                             json_integer_value(new)));
    }
    if (!has_any)
        fb_json_put(reasons, "counters", "absent");
    return reasons;
}

fb_strings fb_list_ports(const char *root)
{
    fb_strings ports = {0};
    FB_AUTO_FREE char *pattern = fb_format("%s/*/ports/*", root);
    glob_t folders = {0};
    glob(pattern, 0, NULL, &folders);
    for (size_t i = 0; i < folders.gl_pathc; i++) {
        const char *device = folders.gl_pathv[i] + strlen(root) + 1;
        fb_strings_add(&ports, "%.*s:%s", (int)strcspn(device, "/"), device, basename(device));
    }
    globfree(&folders);
    return ports;
}

static bool is_infiniband(const json_t *port)
{
    return !strcmp(fb_json_get(port, "link_layer"), "InfiniBand");
}

static json_t *describe_active(const char *root)
{
    FB_AUTO(fb_strings) names = fb_list_ports(root);
    json_t *active = json_array();
    for (size_t i = 0; i < names.count; i++) {
        json_auto_t *port = fb_port_describe(root, names.items[i]);
        if (fb_carries_data(port))
            json_array_append(active, port);
    }
    return active;
}

fb_strings fb_active_ports(const char *root)
{
    json_auto_t *active = describe_active(root);
    fb_strings names = {0};
    for (size_t i = 0; i < json_array_size(active); i++)
        fb_strings_add(&names, "%s", fb_json_get(json_array_get(active, i), "device"));
    return names;
}

fb_strings fb_fabric_ports(const char *root)
{
    json_auto_t *active = describe_active(root);
    fb_strings names = {0};
    json_t *port;
    double fastest[2] = {0, 0}; /* of the others, of InfiniBand */
    bool has_infiniband = false;
    size_t index;
    json_array_foreach (active, index, port) {
        double *best = &fastest[is_infiniband(port)];
        *best = fmax(*best, fb_json_get_real(port, "rate_gbps"));
        has_infiniband |= is_infiniband(port);
    }
    json_array_foreach (active, index, port)
        if (is_infiniband(port) == has_infiniband &&
            !(2 * fb_json_get_real(port, "rate_gbps") < fastest[has_infiniband]))
            fb_strings_add(&names, "%s", fb_json_get(port, "device"));
    return names;
}

bool fb_names_port(const char *name, const char *port)
{
    return !strcmp(name, port) || (fb_starts_with(port, name) && port[strlen(name)] == ':');
}
