/* Forwarding tables, as dump_fts and ibroute print them, and as OpenSM writes opensm-lfts.dump.
 * Each starts with "Unicast lids ... guid 0x...", and has rows of a LID, a port and its owner. */
#include "base/lines.h"
#include "network/wiring.h"

#include <inttypes.h>
#include <string.h>

#define MOST_ENTRIES 1e9
enum { LIDS = 1 << 16, NOT_FORWARDED = 255 };

typedef struct route_reader {
    fb_wiring *wiring;
    fb_device *device; /* whose table is being read, or NULL */
    size_t tables, strangers;
    int *by_lid;     /* the terminal's lane plus 1; negative where two subnets use that LID */
    uint64_t *guids; /* by LID: the last that a row gave, which saves looking it up */
    int *by_guid;
} route_reader;

static fb_status begin_table(route_reader *r, const char *line, fb_error *error)
{
    fb_wiring *wiring = r->wiring;
    const char *guid = strstr(line, " guid ");
    char key[24];
    snprintf(key, sizeof key, "1 %llx", guid ? strtoull(guid + strlen(" guid "), NULL, 16) : 0);
    const fb_entry *known = fb_map_find(&wiring->keys, key);
    fb_device *device = r->device = known ? &wiring->devices[known->index] : NULL;
    r->strangers += !device;
    if (!device || device->table)
        return FB_OK;
    if ((double)++r->tables * (double)wiring->terminal_count > MOST_ENTRIES)
        return fb_fail(error, FB_USAGE, "more than %g routes, which is the limit", MOST_ENTRIES);
    device->table = fb_alloc(wiring->terminal_count, 1);
    device->lane_at = fb_alloc(FB_MOST_PORTS + 1, sizeof(int));
    for (int port = 0; port <= FB_MOST_PORTS; port++)
        device->lane_at[port] = FB_NO_LANE;
    for (size_t i = 0; i < device->lane_count; i++)
        device->lane_at[wiring->lanes[device->lanes[i]].port] = device->lanes[i];
    return FB_OK;
}

/* A GUID outlasts a restart of the subnet manager, so it goes before the LID. Of a port with
 * several LIDs, the first is the one in use. */
static void read_row(route_reader *r, const char *line)
{
    char *rest;
    unsigned long lid = strtoul(line, &rest, 16), port = strtoul(rest, &rest, 10);
    const char *owner = strstr(rest, "portguid ");
    if (lid >= LIDS || port >= NOT_FORWARDED)
        return;
    uint64_t guid = owner ? strtoull(owner + strlen("portguid "), NULL, 16) : 0;
    if (guid && guid != r->guids[lid]) {
        r->guids[lid] = guid;
        r->by_guid[lid] = fb_lane_with_guid(r->wiring, guid);
    }
    int lane = guid ? r->by_guid[lid] : r->by_lid[lid] - 1;
    uint8_t *entry = lane < 0 ? NULL : &r->device->table[r->wiring->lanes[lane].terminal];
    if (entry && !*entry) {
        *entry = (uint8_t)port;
        r->wiring->has_routes = true;
    }
}

fb_status fb_read_routes(fb_wiring *wiring, const char *path, fb_error *error)
{
    FB_AUTO_FREE int *by_lid = fb_alloc(LIDS, sizeof(int)), *by_guid = fb_alloc(LIDS, sizeof(int));
    FB_AUTO_FREE uint64_t *guids = fb_alloc(LIDS, sizeof *guids);
    route_reader r = {wiring, .by_lid = by_lid, .guids = guids, .by_guid = by_guid};
    fb_status status = FB_OK;
    fb_lines lines;
    for (size_t i = 0; i < wiring->lane_count; i++)
        if (wiring->lanes[i].terminal >= 0)
            by_lid[wiring->lanes[i].lid] = by_lid[wiring->lanes[i].lid] ? -1 : (int)i + 1;
    FB_TRY(fb_lines_open(&lines, path, error));
    for (char *line; !status && (line = fb_lines_next(&lines));) {
        line = line[0] == '0' && line[1] == 'x' ? line : fb_tidy_line(line);
        if (fb_starts_with(line, "Unicast lids"))
            status = begin_table(&r, line, error);
        else if (fb_starts_with(line, "Multicast"))
            r.device = NULL;
        else if (r.device && fb_starts_with(line, "0x"))
            read_row(&r, line);
    }
    FB_TRY(fb_lines_close(&lines, status, error));
    if (wiring->has_routes)
        return FB_OK;
    return r.tables || r.strangers
               ? fb_fail(error, FB_USAGE,
                         "%s has no route between the switches and ports of --topology; dump both "
                         "from the same fabric",
                         path)
               : fb_fail(error, FB_USAGE,
                         "%s has no line 'Unicast lids ...'; give what dump_fts prints, or "
                         "opensm-lfts.dump",
                         path);
}
