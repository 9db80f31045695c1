#include "launch/fabric_files.h"

#include "base/files.h"
#include "base/hosts.h"
#include "network/wiring.h"

#include <unistd.h>

fb_status fb_check_fabric_files(const fb_plan *plan, fb_error *error)
{
    FB_AUTO(fb_wiring) wiring = {0};
    return fb_wiring_load(&wiring, plan->topology, plan->routes, error);
}

static char *kept_path(const fb_plan *plan, const char *name)
{
    return fb_format("%s/%s", plan->folder, name);
}

fb_status fb_keep_fabric_files(const fb_plan *plan, fb_error *error)
{
    FB_AUTO(fb_wiring) wiring = {0};
    FB_AUTO_FREE char *topology = kept_path(plan, FB_KEPT_TOPOLOGY),
                      *routes = kept_path(plan, FB_KEPT_ROUTES);
    if (!plan->topology || access(topology, F_OK) == 0)
        return FB_OK;
    FB_TRY(fb_wiring_load(&wiring, plan->topology, NULL, error));
    /* The topology comes last, since it stands for both. */
    if (plan->routes)
        FB_TRY(fb_copy_file(plan->routes, routes, error));
    return wiring.has_cables
               ? fb_copy_file(plan->topology, topology, error)
               : fb_write_file(topology, fb_text_get(&wiring.flat), wiring.flat.length, error);
}

static void add_flag(fb_strings *flags, const char *name, const char *path)
{
    FB_AUTO_FREE char *whole = path ? realpath(path, NULL) : NULL;
    if (whole)
        fb_strings_add(flags, "--%s=%s", name, whole);
}

void fb_add_fabric_flags(const fb_plan *plan, fb_strings *flags)
{
    FB_AUTO_FREE char *topology = plan->folder ? kept_path(plan, FB_KEPT_TOPOLOGY) : NULL,
                      *routes = plan->folder ? kept_path(plan, FB_KEPT_ROUTES) : NULL;
    bool is_kept = topology && access(topology, F_OK) == 0;
    add_flag(flags, "topology", is_kept ? topology : plan->topology);
    add_flag(flags, "routes", is_kept ? routes : plan->routes);
}

fb_status fb_list_switches(fb_plan *plan, fb_error *error)
{
    FB_AUTO(fb_wiring) wiring = {0};
    const char *name;
    json_t *hosts;
    void *next;
    FB_AUTO(fb_strings) strangers = {0};
    FB_TRY(fb_wiring_load(&wiring, plan->topology, NULL, error));
    plan->switches = json_object();
    for (size_t i = 0; i < plan->hosts.count; i++) {
        int lane = fb_first_attachment(&wiring, plan->hosts.items[i]);
        if (lane == FB_NO_LANE) {
            fb_strings_add(&strangers, "%s", plan->hosts.items[i]);
            continue;
        }
        name = wiring.devices[fb_far_device(&wiring, lane)].name;
        if (!json_object_get(plan->switches, name))
            json_object_set_new_nocheck(plan->switches, name, json_array());
        json_array_append_new(json_object_get(plan->switches, name),
                              fb_json_string(plan->hosts.items[i]));
    }
    FB_AUTO_FREE char *list = fb_compress_hosts(&strangers);
    if (plan->topology && strangers.count)
        fb_warn("%s does not name %.300s, so no switch's launch has them", plan->topology, list);
    json_object_foreach_safe (plan->switches, next, name, hosts)
        if (json_array_size(hosts) < 2)
            json_object_del(plan->switches, name);
    if (plan->each_switch && !json_object_size(plan->switches))
        return fb_fail(error, FB_USAGE, "--each-switch: %s has no switch with two of these hosts",
                       plan->topology);
    return FB_OK;
}
