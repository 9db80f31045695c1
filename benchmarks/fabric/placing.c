#include "fabric/placing.h"

#include "base/hosts.h"
#include "harness/stack/ports.h"

#include <string.h>

typedef struct own_port {
    char device[64];
    uint64_t guid;
    bool has_others; /* that UCX may use beside it */
} own_port;

/* The proof will tell which port was used, but the plan must be made before it. */
static own_port find_own_port(const fb_run_writer *writer)
{
    const char *named = *writer->launch->selected.nearest ? writer->launch->selected.nearest
                        : writer->settings->device        ? writer->settings->device
                                                          : getenv("UCX_NET_DEVICES");
    FB_AUTO(fb_strings) ports =
        named && strcmp(named, "all") != 0 ? fb_split(named, ",") : fb_fabric_ports(FB_PORTS_ROOT);
    own_port own = {.has_others = ports.count > 1};
    FB_SET_TEXT(own.device, ports.count ? ports.items[0] : "");
    json_auto_t *port = ports.count ? fb_port_describe(FB_PORTS_ROOT, own.device) : NULL;
    own.guid = strtoull(fb_json_get(port, "guid"), NULL, 16);
    return own;
}

static fb_status place(fb_run_writer *writer, const own_port *ports, fb_wiring *wiring,
                       fb_fabric *fabric, fb_error *error)
{
    const fb_settings *settings = writer->settings;
    const fb_placement *placement = &writer->launch->placement;
    int ends = fb_end_count(&writer->launch->job);
    FB_AUTO(fb_strings) strangers = {0};
    bool several_rails = false;
    FB_TRY(fb_wiring_load(wiring, settings->wiring, settings->routes, error));
    int *lanes = settings->wiring && writer->launch->job.nodes > 1
                     ? fb_alloc((size_t)ends, sizeof(int))
                     : NULL;
    for (int end = 0; lanes && end < ends; end++) {
        const own_port *own = &ports[end];
        lanes[end] =
            fb_find_attachment(wiring, placement->hosts.items[end], own->device, own->guid);
        if (lanes[end] == FB_NO_LANE && placement->hostnames.count)
            lanes[end] =
                fb_find_attachment(wiring, placement->hostnames.items[end], own->device, own->guid);
        if (lanes[end] == FB_NO_LANE)
            fb_strings_add(&strangers, "%s", placement->hosts.items[end]);
        several_rails |= own->has_others;
    }
    fb_fabric_open(fabric, wiring, ends, lanes, !several_rails);
    FB_AUTO_FREE char *list = fb_compress_hosts(&strangers);
    if (strangers.count)
        fb_strings_add(&writer->warnings, "--topology does not show the ports in use on %.300s",
                       list);
    if (several_rails && wiring->has_routes)
        fb_strings_add(&writer->warnings,
                       "--routes is left aside, since UCX may use several ports of a node at once; "
                       "measure one at a time, with --device");
    if (settings->cover == FB_COVER_CABLES && !fabric->knowledge)
        return fb_fail(error, FB_USAGE,
                       "--cover cables needs two nodes or more, and a --topology that shows their "
                       "ports, such as what ibnetdiscover prints");
    if (settings->cover == FB_COVER_CABLES && fabric->knowledge != FB_KNOWS_ROUTES)
        fb_strings_add(&writer->warnings,
                       "without routes, --cover cables crosses most cables but cannot tell which");
    return FB_OK;
}

fb_status fb_place_ends(fb_run_writer *writer, fb_wiring *wiring, fb_fabric *fabric,
                        fb_error *error)
{
    const fb_job *job = &writer->launch->job;
    size_t count = writer->settings->wiring && job->local_rank == 0;
    own_port own = count ? find_own_port(writer) : (own_port){0};
    FB_AUTO_FREE own_port *ports = fb_gather_items(job->control, &own, &count, sizeof own);
    return fb_job_agree(job, job->rank == 0 ? place(writer, ports, wiring, fabric, error) : FB_OK,
                        error);
}
