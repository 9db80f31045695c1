#include "backends/ucx/route.h"

#include "base/alloc.h"
#include "base/units.h"

#include <string.h>

/* A message may be striped over several rails; an acknowledgement is far smaller than a stripe. */
enum { SMALLEST_SHARE = 8 };

fb_route fb_route_of(const fb_traffic *traffic, size_t size, bool must_send, bool stays_local)
{
    fb_route route = {.count = traffic->count,
                      .rendezvous = traffic->rendezvous,
                      .direct = traffic->direct,
                      .bypassed = must_send && !traffic->count,
                      .calls = traffic->calls,
                      .senders = traffic->count > 0};
    uint64_t share = (size + SMALLEST_SHARE - 1) / SMALLEST_SHARE, copied = 0;
    memcpy(route.methods, traffic->methods, sizeof route.methods);
    for (int i = 0; i < traffic->count; i++) {
        route.bytes += traffic->lanes[i].bytes;
        route.lanes[i].lane = traffic->lanes[i].lane;
        route.lanes[i].carries = traffic->lanes[i].bytes >= share;
        copied += fb_is_staging(traffic->lanes[i].lane.transport) ? traffic->lanes[i].bytes : 0;
        route.loopback |=
            stays_local && route.lanes[i].carries && fb_is_network(route.lanes[i].lane.transport);
    }
    route.bounced = copied >= traffic->unstaged + FB_MAX(share, 1);
    return route;
}

void fb_route_merge(fb_route *into, const fb_route *other)
{
    for (int o = 0; o < other->count; o++) {
        int i = 0;
        while (i < into->count &&
               memcmp(&into->lanes[i].lane, &other->lanes[o].lane, sizeof(fb_lane)) != 0)
            i++;
        if (i < into->count)
            into->lanes[i].carries |= other->lanes[o].carries;
        else if (i < FB_MAX_LANES)
            into->lanes[into->count++] = other->lanes[o];
    }
    into->rendezvous |= other->rendezvous;
    into->direct |= other->direct;
    into->bounced |= other->bounced;
    into->bypassed |= other->bypassed;
    into->loopback |= other->loopback;
    into->bytes += other->bytes;
    into->calls += other->calls;
    into->senders += other->senders;
    for (int m = 0; m < FB_METHOD_COUNT; m++) {
        into->methods[m].calls += other->methods[m].calls;
        into->methods[m].bytes += other->methods[m].bytes;
    }
}

/* The proof sees only sends. In a rooted collective, each other rank needs one to or from it. In
 * the others every rank's data must be gathered and then spread, and each link is equally busy. */
bool fb_route_reaches_all(const fb_route *route, int ranks, int groups, bool rooted, double size,
                          double bus_bytes)
{
    uint64_t others = (uint64_t)(ranks - 1) * (uint64_t)groups;
    if (rooted)
        return route->calls >= others && (double)route->bytes >= (double)others * size;
    return route->senders == ranks * groups && route->calls >= 2 * others &&
           (double)route->bytes + 0.5 >= ranks * groups * bus_bytes;
}

/* Lower is a better answer to "what carried it". A rank's copy to itself is named only if nothing
 * else moved. */
static int standing(const fb_route *route, int index)
{
    const char *transport = route->lanes[index].lane.transport;
    if (fb_is_staging(transport))
        return 4;
    return (strcmp(transport, "self") ? 0 : 2) + !route->lanes[index].carries;
}

static void join_sorted(char *buffer, size_t capacity, fb_strings *list)
{
    fb_strings_sort(list);
    FB_AUTO_FREE char *text = fb_strings_join(list, ",");
    fb_copy_into(buffer, capacity, text);
    fb_strings_free(list);
}

void fb_route_describe(const fb_route *route, bool device_memory, fb_point *point)
{
    fb_strings transports = {0}, devices = {0};
    bool over_rdma = false, stays_on_gpus = false;
    int best = 4;
    for (int i = 0; i < route->count; i++)
        best = FB_MIN(best, standing(route, i));
    for (int i = 0; i < route->count; i++) {
        const fb_lane *lane = &route->lanes[i].lane;

        if (standing(route, i) != best)
            continue;
        fb_strings_add_once(&transports, lane->transport);
        if (fb_is_network(lane->transport))
            fb_strings_add_once(&devices, lane->device);
        over_rdma |= fb_is_rdma(lane->transport);
        stays_on_gpus |= !strcmp(lane->transport, "cuda_ipc");
    }
    if (route->bypassed)
        fb_strings_add(&transports, "not-ucx");
    join_sorted(point->transport, sizeof point->transport, &transports);
    join_sorted(point->devices, sizeof point->devices, &devices);
    point->protocol = route->rendezvous ? "rendezvous" : "eager";
    point->loopback = route->loopback;
    /* One rank that stages is enough, whatever the others do. */
    bool straight = route->direct && !route->bounced;

    point->gpudirect = device_memory && over_rdma && straight;
    point->staged = device_memory && !(straight && (over_rdma || stays_on_gpus));
}

void fb_route_name_method(const fb_route *route, uint64_t message, fb_point *point)
{
    const fb_method_use *most = route->methods;
    for (const fb_method_use *use = most; use < route->methods + FB_METHOD_COUNT; use++)
        most = use->bytes > most->bytes || !most->calls ? use : most;
    if (!most->calls)
        return;
    FB_SET_TEXT(point->method,
                fb_choice_name(FB_CHOICES(FB_METHODS), (int)(most - route->methods)).text);
    /* Rounding down drops headers from the bytes, and a window's acknowledgement from the calls. */
    point->fragments = message ? FB_MAX(most->calls / FB_MAX(most->bytes / message, 1), 1) : 0;
}

static bool is_acceptable(const fb_settings *settings, const fb_point *point, const char *transport)
{
    if (!*settings->transport.text || fb_list_has("none,unknown", transport))
        return true;
    /* Adapters and switches do that work, so it is no figure of tcp or of shared memory. */
    if (!strcmp(transport, "offloaded"))
        return fb_selection_has_rdma(&settings->transport);
    /* A collective's part within each node is named, and the selection is for the rest. */
    if (!strcmp(transport, "not-ucx") && strchr(point->transport, ',') && point->hierarchical)
        return true;
    /* cuda_ipc needs shared memory beside it, for locks and for the small messages that UCX stages.
     * A run in which all are staged is refused elsewhere. */
    bool helps = point->staged || fb_list_has(point->transport, "cuda_ipc");
    if (helps && fb_is_shared_memory(transport) &&
        fb_selection_has(&settings->transport, "cuda_ipc"))
        return true;
    return fb_selection_has(&settings->transport, transport);
}

fb_status fb_route_check(const fb_settings *settings, const fb_point *point, fb_error *error)
{
    FB_AUTO(fb_strings) used = fb_split(point->transport, ",");
    bool acceptable = true, names_transport = *settings->transport.text;
    if (point->unproven && !settings->no_probe && (names_transport || settings->device))
        return fb_fail(error, FB_UNAVAILABLE,
                       "--%s %s was asked for, but what carries the data cannot be shown: %s; put "
                       "the MPI on UCX, use --api ucp, or pass --no-probe for an unproven figure",
                       names_transport ? "transport" : "device",
                       names_transport ? settings->transport.text : settings->device,
                       point->unproven);
    for (size_t i = 0; i < used.count; i++)
        acceptable &= is_acceptable(settings, point, used.items[i]);
    char what[64] = "the messages";
    if (point->size >= 0)
        snprintf(what, sizeof what, "messages of %s bytes",
                 fb_size_word((uint64_t)point->size).text);
    if (strstr(point->transport, FB_LIBFABRIC) &&
        (settings->device || (!acceptable && !fb_selection_has_libfabric(&settings->transport))))
        return fb_fail(error, FB_UNAVAILABLE,
                       "--%s %s is for UCX, but the MPI sent %s over %s; leave it out, name "
                       "--transport libfabric:PROVIDER, or try --api ucp",
                       settings->device ? "device" : "transport",
                       settings->device ? settings->device : settings->transport.text, what,
                       point->transport);
    if (!acceptable && fb_list_has(point->transport, "not-ucx") &&
        fb_selection_has_libfabric(&settings->transport))
        return fb_fail(
            error, FB_UNAVAILABLE,
            "--transport %s was asked for, but %s cannot be shown to have gone that way; "
            "it takes an MPI with libfabric, and ranks on different nodes",
            settings->transport.text, what);
    if (!acceptable && fb_list_has(point->transport, "not-ucx"))
        return fb_fail(error, FB_UNAVAILABLE,
                       "--transport %s was asked for, but the MPI sent %s by its own means (%s), "
                       "not through UCX; turn that off, or try --api ucp",
                       settings->transport.text, what,
                       *point->component ? point->component : "unknown component");
    if (!acceptable)
        return fb_fail(error, FB_UNAVAILABLE,
                       "--transport %s was asked for, but %s went over %s; add that to the list, "
                       "or choose other sizes with -m",
                       settings->transport.text, what, point->transport);
    if (settings->device && !*point->devices &&
        !fb_list_has("none,offloaded,unknown", point->transport) &&
        !fb_selection_leaves_node(&settings->transport))
        return fb_fail(error, FB_UNAVAILABLE,
                       "--device %s was asked for, but %s went over %s; name a network transport "
                       "with --transport",
                       settings->device, what, point->transport);
    return FB_OK;
}
