#include "records/pattern.h"

#include "base/units.h"
#include "records/record.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { LARGEST_WINDOW = 1 << 20 };

int fb_exchange_of(const char *call)
{
    return fb_starts_with(call, "neighbor_") ? FB_ISEND
                                             : fb_choice_index(FB_CHOICES(FB_EXCHANGES), call);
}

int64_t fb_range_end(int64_t size)
{
    return size <= 1 ? size : (int64_t)1 << (64 - __builtin_clzll((uint64_t)size - 1));
}

char *fb_pattern_name(const fb_call_pattern *pattern)
{
    fb_text name = {0};
    bool is_exchange = fb_exchange_of(pattern->call) >= 0;
    if (is_exchange && pattern->window > 1)
        fb_text_add(&name, "%" PRId64 " x ", pattern->window);
    fb_text_add(&name, "%s%s", pattern->strided ? "strided " : "", pattern->call);
    if (pattern->size > 0)
        fb_text_add(&name, " of %s", fb_size_word((uint64_t)pattern->size).text);
    if (!is_exchange && pattern->window > 1)
        fb_text_add(&name, " in %" PRId64 " groups", pattern->window);
    fb_text_add(&name, "%s", pattern->peers == FB_BETWEEN_NODES ? " between nodes" : "");
    return fb_text_take(&name);
}

json_t *fb_pattern_record(const char *run, const fb_call_pattern *pattern)
{
    json_t *record = fb_record_new("pattern", run);
    fb_json_put(record, "call", pattern->call);
    fb_json_put_count(record, "size", pattern->size);
    fb_json_put_count(record, "window", pattern->window);
    fb_json_put_real(record, "count", pattern->count);
    fb_json_put(record, "peers", fb_choice_name(FB_CHOICES(FB_PEERS), (int)pattern->peers).text);
    fb_json_put_flag(record, "strided", pattern->strided);
    fb_json_put_real(record, "seconds", pattern->seconds);
    json_object_set_new(record, "transport", fb_json_list(pattern->transport));
    fb_json_put(record, "sent_as", pattern->sent_as);
    return record;
}

fb_call_pattern fb_pattern_from_record(const json_t *record)
{
    int peers = fb_choice_index(FB_CHOICES(FB_PEERS), fb_json_get(record, "peers"));
    int64_t size = fb_json_get_count(record, "size"), window = fb_json_get_count(record, "window");
    fb_call_pattern pattern = {.size = FB_CLAMP(size, 0, (int64_t)FB_MAX_SIZE),
                               .window = FB_CLAMP(window, 1, LARGEST_WINDOW),
                               .count = fmax(fb_json_get_real(record, "count"), 0),
                               .peers = (fb_peers)FB_MAX(peers, 0),
                               .strided = fb_json_get_flag(record, "strided"),
                               .seconds = fmax(fb_json_get_real(record, "seconds"), 0)};
    FB_AUTO(fb_text) transport = {0};
    fb_json_show(&transport, json_object_get(record, "transport"));
    FB_SET_TEXT(pattern.call, fb_json_get(record, "call"));
    FB_SET_TEXT(pattern.transport, fb_text_get(&transport));
    FB_SET_TEXT(pattern.sent_as, fb_json_get(record, "sent_as"));
    return pattern;
}

char *fb_mix_text(const fb_mix *mix)
{
    fb_text text = {0};
    for (const fb_call_pattern *p = mix->patterns; p < mix->patterns + mix->count; p++)
        fb_text_join(&text, ",", "%s:%" PRId64 ":%" PRId64 ":%.6g%s%s", p->call, p->size, p->window,
                     p->count, p->strided ? ":strided" : "",
                     p->peers == FB_BETWEEN_NODES ? ":between" : "");
    return fb_text_take(&text);
}

static fb_status parse_pattern(const char *text, fb_call_pattern *pattern, fb_error *error)
{
    FB_AUTO(fb_strings) words = fb_split(text, ":");
    uint64_t size;
    *pattern = (fb_call_pattern){.peers = FB_ON_NODE};
    if (words.count < 4 || !fb_parse_number(words.items[3], &pattern->count) || pattern->count <= 0)
        return fb_fail(error, FB_USAGE, "it is not CALL:SIZE:WINDOW:COUNT, as in isend:64K:4:1000");
    FB_SET_TEXT(pattern->call, words.items[0]);
    FB_TRY(fb_parse_size(words.items[1], &size, error));
    pattern->size = (int64_t)size;
    FB_TRY(fb_parse_count(words.items[2], 1, LARGEST_WINDOW, &pattern->window, error));
    for (size_t i = 4; i < words.count; i++) {
        int between;
        FB_TRY(fb_parse_choice(words.items[i], "strided|between", &between, error));
        pattern->strided |= !between;
        pattern->peers = between ? FB_BETWEEN_NODES : pattern->peers;
    }
    return FB_OK;
}

fb_status fb_parse_mix(const char *text, fb_mix *mix, fb_error *error)
{
    FB_AUTO(fb_strings) pieces = fb_split(text, ",");
    if (!pieces.count || pieces.count > FB_MOST_REPLAYED)
        return fb_fail(error, FB_USAGE, "list 1 to %d calls, with commas", FB_MOST_REPLAYED);
    mix->count = pieces.count;
    for (size_t i = 0; i < pieces.count; i++)
        if (parse_pattern(pieces.items[i], &mix->patterns[i], error))
            return fb_error_at(error, "'%s'", pieces.items[i]);
    return FB_OK;
}
