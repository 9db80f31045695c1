#include "backends/ucx/transport_select.h"

#include "backends/ucx/ucx_query.h"
#include "harness/stack/ports.h"
#include "records/line_rate.h"

#include <stdlib.h>
#include <string.h>

static fb_name transport_of(const char *lane)
{
    fb_name name;
    snprintf(name.text, sizeof name.text, "%.*s", (int)strcspn(lane, "/"), lane);
    return name;
}

static bool offers(const fb_ucx_offer *offer, const char *transport)
{
    for (size_t i = 0; i < offer->lanes.count; i++)
        if (!strcmp(transport_of(offer->lanes.items[i]).text, transport))
            return true;
    return offer->skipped;
}

static fb_status refuse(const fb_ucx_offer *offer, const char *kind, const char *name,
                        fb_error *error)
{
    FB_AUTO_FREE char *lanes = fb_strings_join(&offer->lanes, ", ");
    const char *devices = getenv("UCX_NET_DEVICES");
    fb_error_set(
        error, FB_UNAVAILABLE,
        "%s '%s' is not available: UCX finds no such device on this node. What it finds%s%s: %s",
        kind, name, devices ? " with UCX_NET_DEVICES=" : "", devices ? devices : "", lanes);
    return FB_UNAVAILABLE;
}

static bool is_for_management(const char *device)
{
    json_auto_t *port = fb_port_describe(FB_PORTS_ROOT, device);
    return fb_is_management_port(port);
}

/* UCX's names for the devices in `list`. An adapter without a port stands for all its ports. */
static fb_status find_devices(const fb_ucx_offer *offer, const char *list, fb_strings *found,
                              fb_error *error)
{
    FB_AUTO(fb_strings) devices = fb_split(list, ",");
    fb_status status = FB_OK;
    for (size_t d = 0; !status && d < devices.count; d++) {
        FB_AUTO(fb_strings) ports = {0};
        for (size_t i = 0; i < offer->lanes.count; i++)
            if (fb_names_port(devices.items[d], strchr(offer->lanes.items[i], '/') + 1))
                fb_strings_add_once(&ports, strchr(offer->lanes.items[i], '/') + 1);
        if (is_for_management(devices.items[d]))
            status = fb_fail(error, FB_UNAVAILABLE,
                             "%s is a management port, which carries no data between nodes; "
                             "'fabricbench doctor' lists the others",
                             devices.items[d]);
        else if (offer->skipped || fb_strings_find(&ports, devices.items[d]) >= 0)
            fb_strings_add(found, "%s", devices.items[d]);
        else if (ports.count)
            fb_strings_add_all(found, &ports);
        else
            status = refuse(offer, "device", devices.items[d], error);
    }
    return status;
}

/* UCX takes the ports that manage NVSwitches for ordinary ones. */
static void keep_off_management(const fb_ucx_offer *offer, fb_strings *devices)
{
    FB_AUTO(fb_strings) offered = {0}, others = {0};
    for (size_t i = 0; i < offer->lanes.count; i++)
        if (fb_is_network(transport_of(offer->lanes.items[i]).text))
            fb_strings_add_once(&offered, strchr(offer->lanes.items[i], '/') + 1);
    for (size_t i = 0; i < offered.count; i++)
        if (!is_for_management(offered.items[i]))
            fb_strings_add(&others, "%s", offered.items[i]);
    if (others.count < offered.count)
        fb_strings_add_all(devices, &others);
}

static bool is_on_devices(const char *lane, const char *devices)
{
    return !devices || !fb_is_network(transport_of(lane).text) ||
           fb_list_has(devices, strchr(lane, '/') + 1);
}

/* The selection's members that exist here. */
static fb_strings usable_members(const fb_selection *selection, const fb_ucx_offer *offer,
                                 const char *devices)
{
    fb_strings members = offer->skipped ? fb_split(selection->text, ",") : (fb_strings){0};
    for (size_t i = 0; i < offer->lanes.count; i++) {
        fb_name transport = transport_of(offer->lanes.items[i]);
        if (fb_selection_has(selection, transport.text) &&
            is_on_devices(offer->lanes.items[i], devices))
            fb_strings_add_once(&members, transport.text);
    }
    return members;
}

static void warn_of_absent(const fb_selection *selection, const fb_ucx_offer *offer,
                           fb_selected *selected)
{
    FB_AUTO(fb_strings) names = fb_split(selection->text, ",");
    for (size_t i = 0; i < names.count; i++) {
        fb_selection one;
        fb_error ignored;
        fb_parse_selection(names.items[i], &one, &ignored);
        FB_AUTO(fb_strings) members = usable_members(&one, offer, NULL);
        if (!members.count)
            fb_strings_add(&selected->warnings,
                           "transport %s is not available here; the rest of the list is used",
                           one.text);
    }
}

static void add_helper(fb_strings *members, const fb_ucx_offer *offer, const char *transport,
                       const char *role)
{
    if (offers(offer, transport) && fb_strings_find(members, transport) < 0)
        fb_strings_add(members, "%s%s", transport, role);
}

static void add_helpers(fb_strings *members, const fb_settings *settings, const fb_ucx_offer *offer)
{
    bool sends_messages = false, connects = false;
    for (size_t i = 0; i < members->count; i++) {
        const char *member = members->items[i];
        sends_messages |=
            fb_is_network(member) || fb_list_has("posix,sysv,xpmem,shm,sm,mm,rc,ud,dc,ib", member);
        connects |= fb_starts_with(member, "rc_");
    }
    add_helper(members, offer, "self", "");
    if (connects) {
        add_helper(members, offer, "ud_verbs", ":aux");
        add_helper(members, offer, "ud_mlx5", ":aux");
    }
    if (!sends_messages && !fb_selection_is_self(&settings->transport)) {
        add_helper(members, offer, "sysv", "");
        add_helper(members, offer, "posix", "");
    }
    if (fb_uses_cuda(settings))
        add_helper(members, offer, "cuda_copy", "");
    /* Small messages take it where it exists. UCX warns if it is named and does not. */
    if (fb_uses_cuda(settings) && !offer->skipped)
        add_helper(members, offer, "gdr_copy", "");
}

static fb_status select_transport(const fb_settings *settings, const fb_launcher *launcher,
                                  const fb_ucx_offer *offer, const char *devices,
                                  fb_selected *selected, fb_error *error)
{
    const fb_selection *selection = &settings->transport;
    FB_AUTO(fb_strings) members = usable_members(selection, offer, devices);
    bool may_be_alone = launcher->ranks <= 1,
         spans_nodes = launcher->local_ranks && launcher->local_ranks < launcher->ranks;
    bool usable = offer->skipped, leaves_node = offer->skipped;
    for (size_t i = 0; i < members.count; i++) {
        usable |=
            !fb_is_staging(members.items[i]) && (may_be_alone || fb_selection_is_self(selection) ||
                                                 strcmp(members.items[i], "self") != 0);
        leaves_node |= fb_is_network(members.items[i]);
    }
    add_helpers(&members, settings, offer);
    FB_AUTO_FREE char *list = fb_strings_join(&members, ",");
    fb_impose(selected, "UCX_TLS", list);
    fb_impose(selected, "MPI_UCX_TLS", NULL);
    if (!usable)
        return refuse(offer, "transport", selection->text, error);
    if (spans_nodes && !leaves_node)
        return fb_fail(error, FB_UNAVAILABLE,
                       "the ranks are on several nodes, and nothing in '%s' that exists here can "
                       "join them; add a network transport",
                       selection->text);
    warn_of_absent(selection, offer, selected);
    return FB_OK;
}

fb_status fb_select_transport(const fb_settings *settings, const fb_launcher *launcher,
                              fb_selected *selected, fb_error *error)
{
    const char *asked = *selected->nearest ? selected->nearest : settings->device;
    FB_AUTO(fb_ucx_offer) offer = {0};
    FB_AUTO(fb_strings) found = {0};
    if (!*settings->transport.text && !asked)
        return FB_OK;
    if (asked && !strcmp(asked, "each"))
        return fb_fail(
            error, FB_USAGE,
            "--device each takes one launch for each port; give it to 'fabricbench run'");
    FB_TRY(fb_query_ucx(asked ? "all" : NULL, settings->timeout, &offer, error));
    if (asked) {
        fb_impose(selected, "UCX_NET_DEVICES", NULL);
        fb_impose(selected, "MPI_UCX_NET_DEVICES", NULL);
        FB_TRY(find_devices(&offer, asked, &found, error));
    }
    if (!asked && !getenv("UCX_NET_DEVICES"))
        keep_off_management(&offer, &found);
    FB_AUTO_FREE char *devices = found.count ? fb_strings_join(&found, ",") : NULL;
    if (*settings->transport.text)
        FB_TRY(select_transport(settings, launcher, &offer, devices, selected, error));
    if (devices)
        setenv("UCX_NET_DEVICES", devices, 1);
    return FB_OK;
}
