#include "backends/verbs/port.h"

#include "backends/verbs/options.h"
#include "base/lines.h"
#include "harness/stack/ports.h"

#include <stdlib.h>
#include <string.h>

static char selected_port[128];

fb_status fb_verbs_select(const fb_settings *settings, FB_UNUSED const fb_launcher *launcher,
                          fb_selected *selected, fb_error *error)
{
    const char *asked = *selected->nearest ? selected->nearest : settings->device;
    FB_TRY(fb_verbs_load(&(fb_verbs){0}, error));
    FB_AUTO(fb_strings) ports = (asked ? fb_active_ports : fb_fabric_ports)(FB_PORTS_ROOT);
    for (size_t i = 0; i < ports.count; i++) {
        if (!asked || fb_names_port(asked, ports.items[i])) {
            FB_SET_TEXT(selected_port, ports.items[i]);
            return FB_OK;
        }
    }
    if (!ports.count)
        return fb_fail(error, FB_UNAVAILABLE,
                       "--api verbs needs an RDMA adapter with an active port, and this node has "
                       "none; see 'fabricbench doctor', or use --api uct");
    FB_AUTO_FREE char *names = fb_strings_join(&ports, ", ");
    return fb_fail(error, FB_UNAVAILABLE, "device '%s' is not an active port here; use one of %s",
                   asked, names);
}

static bool read_gid(const fb_verbs_port *port, int index, union ibv_gid *gid)
{
    return !port->verbs.query_gid(port->context, port->number, index, gid) &&
           gid->global.interface_id;
}

/* Routers pass only RoCE v2, and most sites address it by IPv4. */
static int usual_gid(const fb_verbs_port *port)
{
    static const uint8_t ipv4_prefix[12] = {[10] = 0xff, 0xff};
    int best = 0, best_merit = 0;
    for (int index = 0; index < FB_MIN(port->attributes.gid_tbl_len, UINT8_MAX + 1); index++) {
        union ibv_gid gid;
        char type[32];
        FB_AUTO_FREE char *path = fb_format(FB_PORTS_ROOT "/%s/ports/%d/gid_attrs/types/%d",
                                            port->context->device->name, port->number, index);
        if (!fb_read_first_line(path, type, sizeof type) || !read_gid(port, index, &gid))
            continue;
        int merit =
            1 + 2 * !!strstr(type, "v2") + !memcmp(gid.raw, ipv4_prefix, sizeof ipv4_prefix);
        if (merit > best_merit) {
            best = index;
            best_merit = merit;
        }
    }
    return best;
}

static fb_status choose_gid(fb_verbs_port *port, const fb_settings *settings, fb_error *error)
{
    int64_t asked;
    FB_TRY(fb_asked_gid(settings, &asked, error));
    bool ethernet = port->attributes.link_layer == IBV_LINK_LAYER_ETHERNET;
    port->gid_index = asked == FB_UNSET && ethernet ? usual_gid(port) : (int)asked;
    if (port->gid_index != FB_UNSET && !read_gid(port, port->gid_index, &port->gid))
        return fb_fail(error, FB_UNAVAILABLE,
                       "%s has no GID %d; give --gid one of those that 'ibv_devinfo -v' lists",
                       port->name, port->gid_index);
    return FB_OK;
}

fb_status fb_verbs_open_port(fb_verbs_port *port, const fb_settings *settings, fb_error *error)
{
    *port = (fb_verbs_port){.name = selected_port,
                            .number = (uint8_t)strtol(strrchr(selected_port, ':') + 1, NULL, 10)};
    FB_TRY(fb_verbs_load(&port->verbs, error));
    struct ibv_device **devices = port->verbs.get_device_list(NULL);
    for (size_t i = 0; devices && devices[i] && !port->context; i++)
        if (fb_names_port(devices[i]->name, port->name))
            port->context = port->verbs.open_device(devices[i]);
    if (devices)
        port->verbs.free_device_list(devices);
    if (!port->context || port->verbs.query_device(port->context, &port->adapter) ||
        port->verbs.query_port(port->context, port->number, (void *)&port->attributes))
        return fb_fail(error, FB_UNAVAILABLE,
                       "libibverbs cannot open %s; install its provider (ibverbs-providers), and "
                       "check the access to /dev/infiniband",
                       port->name);
    return choose_gid(port, settings, error);
}

void fb_verbs_close_port(fb_verbs_port *port)
{
    if (port->context)
        port->verbs.close_device(port->context);
}
