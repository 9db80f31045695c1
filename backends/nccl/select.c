#include "backends/nccl/select.h"

#include "base/units.h"
#include "harness/stack/ports.h"
#include "records/line_rate.h"

#include <net/if.h>
#include <string.h>

static bool wants(const fb_settings *settings, const char *name)
{
    FB_AUTO_FREE char *transport = fb_format(FB_NCCL "%s", name);
    return fb_selection_has(&settings->transport, transport);
}

static bool wants_other_network_than_sockets(const fb_settings *settings)
{
    FB_AUTO(fb_strings) members = fb_split(settings->transport.members, ",");
    bool found = false;
    for (size_t i = 0; i < members.count; i++)
        found |= fb_is_network(members.items[i]) &&
                 strcmp(fb_transport_family(members.items[i]), "tcp") != 0;
    return found;
}

static void keep_off_sockets(fb_selected *selected)
{
    const char *network = getenv("NCCL_NET");
    fb_impose(selected, "NCCL_IB_DISABLE", NULL);
    if (network && !strcasecmp(network, "socket"))
        fb_impose(selected, "NCCL_NET", NULL);
}

/* Sockets cannot be switched off, and are left to the proof. */
static fb_status select_transport(const fb_settings *settings, const fb_launcher *launcher,
                                  fb_selected *selected, fb_error *error)
{
    if (launcher->local_ranks && launcher->local_ranks < launcher->ranks &&
        !*settings->grouping.name && !fb_selection_leaves_node(&settings->transport) &&
        !wants(settings, "p2p"))
        return fb_fail(error, FB_UNAVAILABLE,
                       "the ranks are on several nodes, and nothing in '%s' can join them; add a "
                       "network transport",
                       settings->transport.text);
    fb_impose(selected, "NCCL_P2P_DISABLE",
              wants(settings, "p2p") || wants(settings, "nvls") ? NULL : "1");
    fb_impose(selected, "NCCL_SHM_DISABLE", wants(settings, "shm") ? NULL : "1");
    if (!wants(settings, "nvls"))
        fb_impose(selected, "NCCL_NVLS_ENABLE", "0");
    if (wants_other_network_than_sockets(settings))
        keep_off_sockets(selected);
    else if (wants(settings, "socket"))
        fb_impose(selected, "NCCL_NET", "Socket");
    return FB_OK;
}

static fb_status select_devices(const char *list, fb_selected *selected, fb_error *error)
{
    FB_AUTO(fb_strings) named = fb_split(list, ","), ports = fb_active_ports(FB_PORTS_ROOT);
    FB_AUTO(fb_text) adapters = {0}, interfaces = {0};
    for (size_t n = 0; n < named.count; n++) {
        bool is_adapter = false;
        for (size_t i = 0; i < ports.count; i++)
            is_adapter |= fb_names_port(named.items[n], ports.items[i]);
        if (!is_adapter && !if_nametoindex(named.items[n]))
            return fb_fail(
                error, FB_UNAVAILABLE,
                "device '%s' is not available: it is neither an active RDMA port nor a network "
                "interface of this node; 'fabricbench doctor' lists them",
                named.items[n]);
        /* After = a name is exact, and no prefix. */
        fb_text *kind = is_adapter ? &adapters : &interfaces;
        fb_text_add(kind, "%c%s", kind->length ? ',' : '=', named.items[n]);
    }
    if (interfaces.length)
        fb_impose(selected, "NCCL_SOCKET_IFNAME", interfaces.data);
    if (adapters.length) {
        fb_impose(selected, "NCCL_IB_HCA", adapters.data);
        keep_off_sockets(selected);
    } else {
        fb_impose(selected, "NCCL_NET", "Socket");
    }
    return FB_OK;
}

fb_status fb_nccl_select(const fb_settings *settings, const fb_launcher *launcher,
                         fb_selected *selected, fb_error *error)
{
    const char *devices = *selected->nearest ? selected->nearest : settings->device;
    if (devices && !strcmp(devices, "each"))
        return fb_fail(
            error, FB_USAGE,
            "--device each takes one launch for each port; give it to 'fabricbench run'");
    if (devices)
        FB_TRY(select_devices(devices, selected, error));
    return *settings->transport.text ? select_transport(settings, launcher, selected, error)
                                     : FB_OK;
}

static bool used_only_named_devices(const fb_settings *settings, const fb_point *point)
{
    FB_AUTO(fb_strings) named = fb_split(settings->device, ","),
                        used = fb_split(point->devices, ",");
    bool all = used.count > 0;
    for (size_t i = 0; i < used.count && strcmp(settings->device, "nearest") != 0; i++) {
        bool is_named = false;
        for (size_t n = 0; n < named.count; n++)
            is_named |= fb_names_port(named.items[n], used.items[i]);
        all &= is_named;
    }
    return all;
}

fb_status fb_nccl_check_route(const fb_settings *settings, const fb_point *point, fb_error *error)
{
    FB_AUTO(fb_strings) used = fb_split(point->transport, ",");
    const fb_selection *asked = &settings->transport;
    if (point->unproven && !settings->no_probe && (*asked->text || settings->device))
        return fb_fail(
            error, FB_UNAVAILABLE,
            "a transport or device was asked for, but what carries the data cannot be shown: %s; "
            "pass --no-probe for an unproven figure",
            point->unproven);
    if (fb_list_has("none,unknown", point->transport))
        return FB_OK;
    for (size_t i = 0; *asked->text && i < used.count; i++)
        if (!fb_selection_has(asked, used.items[i]))
            return fb_fail(
                error, FB_UNAVAILABLE,
                "--transport %s was asked for, but NCCL sent messages of %s bytes over %s; "
                "NCCL_DEBUG=INFO shows why, or add that to the list",
                asked->text, fb_size_word((uint64_t)point->size).text, used.items[i]);
    if (settings->device && !used_only_named_devices(settings, point))
        return fb_fail(
            error, FB_UNAVAILABLE,
            "--device %s was asked for, but NCCL sent messages of %s bytes over %s%s%s; name a "
            "network transport with --transport",
            settings->device, fb_size_word((uint64_t)point->size).text, point->transport,
            *point->devices ? " on " : "", point->devices);
    return FB_OK;
}
