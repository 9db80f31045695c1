/* From the totals of all ranks to a profile's calls, patterns and carriers. No MPI here. */
#include "catalog/selection.h"
#include "profiler/ledger.h"
#include "profiler/totals.h"

#include <math.h>
#include <string.h>

/* Less than this share of some bytes is the traffic of other calls, which went out meanwhile. */
#define SMALLEST_SHARE 0.125
enum { SOCKET_NOISE = 4096 }; /* bytes that a rank may send its launcher */

static double number(const json_t *row, const char *key)
{
    return json_number_value(json_object_get(row, key));
}

static fb_call_role role_of(const json_t *row)
{
    return (fb_call_role)fb_choice_index(FB_CHOICES(FB_ROLES), fb_json_get(row, "role"));
}

static bool is_send(const json_t *row)
{
    return role_of(row) >= FB_BLOCKING_SEND && role_of(row) <= FB_SEND_AND_RECEIVE;
}

static fb_call_total total_of(const json_t *row)
{
    const json_t *place = json_object_get(row, "most");
    fb_call_total total = {.range_end = fb_json_get_count(place, "range_end"),
                           .peers = (fb_peers)fb_json_get_count(place, "peers"),
                           .calls = fb_json_get_count(row, "calls"),
                           .bytes = fb_json_get_count(row, "bytes"),
                           .seconds = number(row, "seconds"),
                           .in_flight = number(row, "in_flight") / fmax(number(row, "calls"), 1)};
    FB_SET_TEXT(total.call, fb_json_get(row, "call"));
    return total;
}

static void add_lanes(json_t *lanes, const json_t *row, double share)
{
    const char *transport;
    json_t *bytes;
    json_object_foreach (json_object_get(row, "lanes"), transport, bytes)
        if (strcmp(transport, "self") != 0 && !fb_is_staging(transport))
            fb_json_put_real(lanes, transport,
                             number(lanes, transport) + share * json_number_value(bytes));
}

/* A receive does not know how its message was sent. So the sends of each size and kind of peer
 * share the time of its receives, and the bytes that those fetched. */
static double add_receives(json_t *rows, const json_t *sends, json_t *lanes)
{
    const json_t *place = json_object_get(sends, "most");
    const char *key;
    json_t *row;
    double all_sends = 0, seconds = 0;
    json_object_foreach (rows, key, row)
        if (is_send(row) && json_equal(json_object_get(row, "most"), place))
            all_sends += number(row, "calls");
    double share = number(sends, "calls") / all_sends;
    json_object_foreach (rows, key, row) {
        if (role_of(row) == FB_RECEIVE && json_equal(json_object_get(row, "most"), place)) {
            seconds += share * number(row, "charged");
            add_lanes(lanes, row, share);
        }
    }
    return seconds;
}

/* It stays empty unless UCX carried the row. */
static void name_lanes(fb_call_pattern *pattern, const json_t *row, json_t *lanes)
{
    FB_AUTO(fb_strings) names = fb_json_sorted_keys(lanes);
    FB_AUTO(fb_text) list = {0};
    double all = 0;
    for (size_t i = 0; i < names.count; i++)
        all += number(lanes, names.items[i]);
    for (size_t i = 0; i < names.count; i++)
        if (number(lanes, names.items[i]) >= SMALLEST_SHARE * all)
            fb_text_join(&list, ",", "%s", names.items[i]);
    double seen = number(row, "eager") + number(row, "rendezvous");
    if (seen < SMALLEST_SHARE * number(row, "calls") &&
        all < SMALLEST_SHARE * fmax(number(row, "bytes"), 1))
        return;
    FB_SET_TEXT(pattern->transport, fb_text_get(&list));
    FB_SET_TEXT(pattern->sent_as, !seen                             ? ""
                                  : 2 * number(row, "eager") > seen ? "eager"
                                                                    : "rendezvous");
}

static void shape_as_messages(fb_call_pattern *pattern, const json_t *row)
{
    bool in_turn = 2 * number(row, "two_way") < number(row, "calls");
    fb_exchange_kind exchange = role_of(row) == FB_SEND_AND_RECEIVE ? FB_SENDRECV
                                : role_of(row) == FB_BLOCKING_SEND
                                    ? (in_turn ? FB_SEND_IN_TURN : FB_SEND)
                                    : (in_turn ? FB_ISEND_IN_TURN : FB_ISEND);
    FB_SET_TEXT(pattern->call, fb_choice_name(FB_CHOICES(FB_EXCHANGES), (int)exchange).text);
    pattern->window = llround(number(row, "calls") / fmax(number(row, "bursts"), 1));
}

/* Sends of one size may be partly strided, as the rows and columns of a grid are. */
static void add_pattern(fb_profile *profile, fb_call_pattern pattern, const json_t *row)
{
    double calls = number(row, "calls") / (double)profile->ranks,
           strided = number(row, "strided") / number(row, "calls");
    for (int is_strided = 0; is_strided < 2; is_strided++) {
        double share = is_strided ? strided : 1 - strided;
        fb_call_pattern part = pattern;
        part.strided = is_strided;
        part.window = FB_MAX(llround(share * (double)pattern.window), 1);
        part.count = share * calls / (double)(is_send(row) ? part.window : 1);
        part.seconds = share * pattern.seconds / (double)profile->ranks;
        if (share > 0)
            FB_PUSH(profile->patterns, profile->pattern_count, part);
    }
}

static void take_row(fb_profile *profile, json_t *rows, const json_t *row)
{
    fb_call_total total = total_of(row);
    fb_call_role role = role_of(row);
    FB_PUSH(profile->calls, profile->call_count, total);
    if (role == FB_OTHER_CALL || role == FB_RECEIVE || !number(row, "blocks") ||
        total.peers == FB_NO_PEER)
        return;
    json_auto_t *lanes = json_object();
    fb_call_pattern pattern = {.size =
                                   llround(number(row, "bytes") / fmax(number(row, "blocks"), 1)),
                               .window = 1,
                               .peers = total.peers,
                               .seconds = number(row, "charged")};
    add_lanes(lanes, row, 1);
    FB_SET_TEXT(pattern.call, total.call + (role == FB_NONBLOCKING_COLLECTIVE));
    fb_lower_case(pattern.call);
    if (is_send(row)) {
        shape_as_messages(&pattern, row);
        pattern.seconds += add_receives(rows, row, lanes);
    } else if (fb_exchange_of(pattern.call) >= 0) {
        pattern.window = llround(number(row, "blocks") / number(row, "calls"));
    } else if (role != FB_ONE_SIDED_CALL) {
        pattern.window =
            llround((double)profile->ranks * number(row, "calls") / number(row, "ranks"));
    }
    name_lanes(&pattern, row, lanes);
    add_pattern(profile, pattern, row);
}

static void add_carrier(fb_profile *profile, const char *transport, const char *device,
                        double bytes)
{
    fb_carrier *carrier = profile->carriers;
    while (carrier && carrier < profile->carriers + profile->carrier_count &&
           (strcmp(carrier->transport, transport) != 0 || strcmp(carrier->device, device) != 0))
        carrier++;
    if (!carrier || carrier == profile->carriers + profile->carrier_count) {
        FB_PUSH(profile->carriers, profile->carrier_count, (fb_carrier){.bytes = 0});
        carrier = &profile->carriers[profile->carrier_count - 1];
        FB_SET_TEXT(carrier->transport, transport);
        FB_SET_TEXT(carrier->device, device);
    }
    carrier->bytes += bytes;
}

static double bytes_of(const fb_profile *profile, const fb_call_pattern *pattern)
{
    return pattern->count * (double)profile->ranks * (double)FB_MAX(pattern->size, 1) *
           (double)(fb_exchange_of(pattern->call) >= 0 ? pattern->window : 1);
}

static bool is_one_sided(const fb_call_pattern *pattern)
{
    return fb_list_has("put,rput,get,rget,accumulate,raccumulate,get_accumulate,rget_accumulate,"
                       "fetch_and_op,compare_and_swap",
                       pattern->call);
}

/* UCX may move a pattern's data during other calls: the target answers a get, and a send waits for
 * its connection. Such a pattern gets the name of the busiest lane. */
static void name_late_transfers(fb_profile *profile)
{
    fb_call_pattern *end = profile->patterns + profile->pattern_count;
    double surplus = 0;
    for (size_t i = 0; i < profile->carrier_count; i++)
        surplus += profile->carriers[i].bytes;
    for (const fb_call_pattern *p = profile->patterns; p && p < end; p++)
        surplus -= *p->transport ? bytes_of(profile, p) : 0;
    for (fb_call_pattern *p = profile->patterns; p && profile->carrier_count && p < end; p++)
        if (!*p->transport && (is_one_sided(p) ? 2 * surplus >= bytes_of(profile, p)
                                               : !strcmp(profile->component, "pml/ucx")))
            FB_SET_TEXT(p->transport, profile->carriers->transport);
}

/* What UCX did not carry went through sockets if those sent enough, and else, within a node,
 * through the MPI's own shared memory. */
static void explain_the_rest(fb_profile *profile, double tcp_bytes)
{
    double unseen[FB_PEER_KINDS] = {0};
    fb_call_pattern *end = profile->patterns + profile->pattern_count;
    for (const fb_call_pattern *p = profile->patterns; p && p < end; p++)
        unseen[p->peers] += *p->transport ? 0 : bytes_of(profile, p);
    for (size_t i = 0; i < profile->carrier_count; i++)
        tcp_bytes = strcmp(profile->carriers[i].transport, "tcp") ? tcp_bytes : 0;
    tcp_bytes -= (double)(SOCKET_NOISE * profile->ranks);
    double beyond = tcp_bytes - unseen[FB_BETWEEN_NODES];
    const char *names[FB_PEER_KINDS] = {
        [FB_NO_PEER] = "not-ucx",
        [FB_ON_NODE] =
            2 * beyond > unseen[FB_ON_NODE] && (profile->nodes == 1 || beyond > tcp_bytes / 2)
                ? FB_MPI_TCP
            : unseen[FB_ON_NODE] > 2 * fmax(beyond, SOCKET_NOISE * (double)profile->ranks)
                ? FB_MPI_SHM
                : "not-ucx",
        [FB_BETWEEN_NODES] = 2 * tcp_bytes > unseen[FB_BETWEEN_NODES] ? FB_MPI_TCP : "not-ucx"};
    for (fb_call_pattern *p = profile->patterns; p && p < end; p++) {
        if (*p->transport)
            continue;
        FB_SET_TEXT(p->transport, names[p->peers]);
        add_carrier(profile, p->transport, "", bytes_of(profile, p));
    }
}

void fb_profile_from_totals(fb_profile *profile, const json_t *totals)
{
    json_t *rows = json_object_get(totals, "rows"), *value;
    const char *key;
    json_object_foreach (rows, key, value)
        take_row(profile, rows, value);
    json_object_foreach (json_object_get(totals, "lanes"), key, value) {
        FB_AUTO_FREE char *transport = fb_format("%.*s", (int)strcspn(key, "/"), key);
        if (strcmp(transport, "self") != 0 && !fb_is_staging(transport))
            add_carrier(profile, transport, fb_is_network(transport) ? strchr(key, '/') + 1 : "",
                        json_number_value(value));
    }
    fb_profile_sort(profile);
    name_late_transfers(profile);
    explain_the_rest(profile, number(totals, "tcp_bytes"));
    fb_profile_sort(profile);
}
