/* What ibnetdiscover prints: a block for each device with a line for each port, or with --ports one
 * line for each port. Each cable is listed from both its ends. */
#include "base/lines.h"
#include "network/wiring.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

typedef struct port {
    char kind; /* 'S' for a switch */
    uint64_t device_guid, guid;
    long number, lid;
    const char *description; /* up to `description_end`, or NULL */
    const char *description_end;
} port;

/* Of one lane of a link, in Gb/s of data. */
static double gbps_of(const char *speed)
{
    static const struct {
        const char *name;
        double gbps;
    } speeds[] = {{"SDR", 2},  {"DDR", 4},  {"QDR", 8},   {"FDR10", 10}, {"FDR", 13.64},
                  {"EDR", 25}, {"HDR", 50}, {"NDR", 100}, {"XDR", 200}};
    for (size_t i = 0; i < FB_COUNT(speeds); i++)
        if (!strcasecmp(speed, speeds[i].name))
            return speeds[i].gbps;
    return 0;
}

static int add_device(fb_wiring *wiring, const port *p)
{
    char key[24];
    snprintf(key, sizeof key, "%d %" PRIx64, p->kind == 'S', p->device_guid);
    int index = fb_device_at(wiring, key, p->kind == 'S');
    fb_device *device = &wiring->devices[index];
    device->guid = p->device_guid;
    if (!device->description && p->description && p->description_end > p->description)
        device->description =
            fb_format("%.*s", (int)(p->description_end - p->description), p->description);
    return index;
}

/* `rate` starts with "4xHDR" or "4x HDR". */
static fb_status add_cable(fb_wiring *wiring, const port *ends, const char *rate, fb_error *error)
{
    if (FB_MIN(ends[0].number, ends[1].number) < 1 ||
        FB_MAX(ends[0].number, ends[1].number) > FB_MOST_PORTS)
        return fb_fail(error, FB_USAGE, "a port's number must lie from 1 to %d", FB_MOST_PORTS);
    int a = add_device(wiring, &ends[0]), b = add_device(wiring, &ends[1]),
        lane = fb_lane_at(wiring, a, (int)ends[0].number),
        back = fb_lane_at(wiring, b, (int)ends[1].number);
    if (lane == FB_NO_LANE && back == FB_NO_LANE)
        lane = fb_add_cable(wiring, a, (int)ends[0].number, b, (int)ends[1].number);
    else if (lane != (back ^ 1))
        return fb_fail(error, FB_USAGE,
                       "an earlier line has another cable at one of these ports; give one dump of "
                       "each subnet, made while no cable was being moved");
    char *rest, speed[8] = "";
    long width = strtol(rate, &rest, 10);
    bool has_rate = width > 0 && width <= 12 && sscanf(rest, "%*1[xX] %7[0-9A-Za-z]", speed) == 1;
    for (int side = 0; side < 2; side++) {
        fb_cable_lane *own = &wiring->lanes[lane ^ side];
        own->guid = ends[side].guid ? ends[side].guid : own->guid;
        own->lid = ends[side].lid > 0 && ends[side].lid < 1 << 16 ? (int)ends[side].lid : own->lid;
        if (!has_rate)
            continue;
        own->gbps = (double)width * gbps_of(speed);
        snprintf(own->rate, sizeof own->rate, "%dx%s", (int)width, speed);
    }
    wiring->has_cables = true;
    return FB_OK;
}

/* "S-0002c90200493108", in its quotes. Returns what follows, or NULL. */
static const char *scan_device(const char *at, port *p)
{
    char *end;
    if (!at || *at != '"' || !isupper((unsigned char)at[1]) || at[2] != '-')
        return NULL;
    p->kind = at[1];
    p->device_guid = strtoull(at + 3, &end, 16);
    return *end == '"' ? end + 1 : NULL;
}

/* "[3]", with any "[ext 5]" of a chassis and "(GUID)". */
static const char *scan_port(const char *at, port *p)
{
    char *end;
    if (!at || *at != '[' || !isdigit((unsigned char)at[1]))
        return NULL;
    p->number = strtol(at + 1, &end, 10);
    const char *guid = end + strcspn(end, "(\"#");
    p->guid = *guid == '(' ? strtoull(guid + 1, NULL, 16) : 0;
    return *end == ']' ? end + strcspn(end, "\"#") : NULL;
}

/* Returns what follows it. */
static const char *scan_description(const char *comment, port *p)
{
    const char *quote = strchr(comment, '"');
    p->description = quote ? quote + 1 : NULL;
    p->description_end = strrchr(comment, '"');
    return quote ? p->description_end + 1 : comment;
}

static fb_status read_port_of_block(fb_wiring *wiring, const port *head, const char *line,
                                    fb_error *error)
{
    port ends[2] = {{head->kind, .device_guid = head->device_guid}};
    const char *comment = scan_port(scan_device(scan_port(line, ends), &ends[1]), &ends[1]);
    if (!comment)
        return fb_fail(error, FB_USAGE,
                       "expected a port and its peer, as in [1] \"S-GUID\"[2]; is the file whole?");
    const char *rest = scan_description(comment, &ends[1]);
    char *rate = (char *)rest;
    if (fb_starts_with(comment, "# lid "))
        ends[0].lid = strtol(comment + strlen("# lid "), NULL, 10);
    if (fb_starts_with(rest, " lid "))
        ends[1].lid = strtol(rest + strlen(" lid "), &rate, 10);
    return add_cable(wiring, ends, rate, error);
}

/* "CA 182 1 0x001175000077d284", where the GUID is the port's. */
static const char *scan_listed_port(const char *at, port *p)
{
    char *end;
    if (!fb_starts_with(at, "SW ") && !fb_starts_with(at, "CA ") && !fb_starts_with(at, "RT "))
        return NULL;
    p->kind = *at;
    p->lid = strtol(at + 3, &end, 10);
    p->number = strtol(end, &end, 10);
    if (!fb_starts_with(end, " 0x"))
        return NULL;
    p->guid = p->device_guid = strtoull(end, &end, 16);
    return end;
}

/* ... 4x QDR - SW 18 18 0x00066a00ec002dd9 ( 'node179 HCA-1' - 'L112' ). A free port has no peer.
 */
static fb_status read_listed_port(fb_wiring *wiring, const char *line, fb_error *error)
{
    port ends[2] = {0};
    const char *rate = scan_listed_port(line, ends), *dash = rate ? strstr(rate, " - ") : NULL,
               *rest = dash ? scan_listed_port(dash + 3, &ends[1]) : NULL;
    if (!rest)
        return FB_OK;
    const char *first = strchr(rest, '\''), *middle = strstr(rest, "' - '");
    if (first && middle) {
        ends[0].description = first + 1;
        ends[0].description_end = middle;
        ends[1].description = middle + strlen("' - '");
        ends[1].description_end = strrchr(rest, '\'');
    }
    return add_cable(wiring, ends, rate, error);
}

static bool read_head(fb_wiring *wiring, const char *line, port *head)
{
    port own = {0};
    bool is_head = fb_starts_with(line, "Switch ") || fb_starts_with(line, "Ca ") ||
                   fb_starts_with(line, "Rt ");
    const char *comment = is_head ? scan_device(strchr(line, '"'), &own) : NULL;
    if (!comment)
        return false;
    scan_description(comment, &own);
    add_device(wiring, &own);
    *head = own;
    return true;
}

fb_status fb_read_ibnetdiscover(fb_wiring *wiring, const char *path, fb_error *error)
{
    fb_lines lines;
    port head = {0};
    fb_status status = FB_OK;
    FB_TRY(fb_lines_open(&lines, path, error));
    for (char *line; !status && (line = fb_lines_next(&lines));) {
        for (char *tab = line; (tab = strchr(tab, '\t'));)
            *tab = ' ';
        line = fb_trim(line);
        /* Tidying would take "[1] " for a launcher's prefix. */
        if (head.kind && *line == '[')
            status = read_port_of_block(wiring, &head, line, error);
        else if (!read_head(wiring, line = fb_tidy_line(line), &head))
            status = read_listed_port(wiring, line, error);
        if (!status && wiring->device_count > FB_MOST_DEVICES)
            status = fb_fail(error, FB_USAGE, "more than %d devices, which is the limit",
                             FB_MOST_DEVICES);
    }
    FB_TRY(fb_lines_close(&lines, status, error));
    if (wiring->device_count && !wiring->has_cables)
        return fb_fail(error, FB_USAGE, "%s lists no cable; give all that ibnetdiscover prints",
                       path);
    return FB_OK;
}
