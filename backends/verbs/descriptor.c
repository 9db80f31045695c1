#include "backends/direct/descriptor.h"
#include "backends/verbs/options.h"
#include "base/units.h"

#include <string.h>

/* --gid is kept as text, since its default is not 0. */
static const fb_option options[] = {
    {"queue-pairs", 0, "N", "With --api verbs: send on this many queue pairs in turn (1).",
     fb_read_count, FB_API_OWN(FB_QUEUE_PAIRS_OPTION), 1, FB_MOST_QUEUE_PAIRS, .group = "transport",
     FB_PARAMETER(.key = "queue_pairs", .usual = "1")},
    {"gid", 0, "INDEX",
     "With --api verbs: the port's GID to send from. By default none on InfiniBand, and on "
     "Ethernet the first of RoCE v2, with an IPv4 address if there is one.",
     fb_read_string, FB_API_OWN(FB_GID_OPTION), .group = "transport"},
    {"service-level", 0, "N", "With --api verbs: the service level, from 0 to 15 (0).",
     fb_read_count, FB_API_OWN(FB_SERVICE_LEVEL_OPTION), 0, 15, .group = "transport",
     FB_PARAMETER(.key = "service_level", .usual = "0")},
    {0},
};

fb_status fb_asked_gid(const fb_settings *settings, int64_t *index, fb_error *error)
{
    const char *text = fb_api_option(settings, FB_GID_OPTION)->text;
    *index = FB_UNSET;
    return text && fb_parse_count(text, 0, UINT8_MAX, index, error) ? fb_error_at(error, "--gid")
                                                                    : FB_OK;
}

static fb_status check(fb_settings *s, fb_error *error)
{
    fb_own_value *queue_pairs = &s->api_own[s->api][FB_QUEUE_PAIRS_OPTION];
    queue_pairs->count = FB_MAX(queue_pairs->count, 1);
    FB_TRY(fb_asked_gid(s, &(int64_t){0}, error));
    if (fb_uses_datagrams(s) && !fb_selection_has(&s->transport, "ud_verbs"))
        return fb_fail(error, FB_UNAVAILABLE, "--api verbs runs over rc or ud, not over %s",
                       s->transport.text);
    if (fb_uses_datagrams(s) && fb_access_of(s) != FB_BY_MESSAGE)
        return fb_fail(error, FB_UNAVAILABLE, "ud can neither write nor read; use --transport rc");
    if (s->device && strchr(s->device, ','))
        return fb_fail(error, FB_USAGE, "--api verbs uses one port; give --device one name");
    return fb_check_direct(s, error);
}

const fb_api fb_verbs_api = {
    .name = "verbs", .benchmarks = FB_DIRECT_BENCHMARKS, .own_options = options, .check = check};
