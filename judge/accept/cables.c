/* Cables as subjects. */
#include "judge/accept/checks.h"

static fb_subject *end_of(fb_evidence *evidence, int lane)
{
    const fb_wiring *wiring = evidence->wiring;
    const fb_device *device = &wiring->devices[wiring->lanes[lane].device];
    fb_subjects *all = &evidence->facts.subjects;
    FB_AUTO_FREE char *name = fb_lane_end(wiring, lane);
    fb_subject *socket = fb_subject_at(
        all, FB_SOCKET,
        device->is_switch ? fb_subject_at(all, FB_SWITCH, NULL, device->name) : NULL, name);
    socket->lane = lane;
    return socket;
}

fb_subject *fb_cable_of(fb_evidence *evidence, int lane)
{
    return fb_path_between(&evidence->facts.subjects, end_of(evidence, lane),
                           end_of(evidence, lane ^ 1));
}

fb_subject *fb_cable_at(fb_evidence *evidence, int lane, bool one_way)
{
    fb_subject *cable = fb_cable_of(evidence, lane);
    for (int side = 0; side < 2; side++)
        cable->is_slow_from[side] |= !one_way || cable->ends[side] == end_of(evidence, lane);
    return cable;
}

void fb_add_cable_name(fb_text *text, const fb_subject *cable)
{
    int from = fb_slow_end(cable);
    if (from < 0)
        fb_text_add(text, "the cable between %s and %s", cable->ends[0]->name,
                    cable->ends[1]->name);
    else
        fb_text_add(text, "the cable from %s to %s, in that direction only",
                    cable->ends[from]->name, cable->ends[!from]->name);
}
