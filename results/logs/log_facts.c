#include "results/logs/log_facts.h"

#include "base/hosts.h"
#include "base/units.h"
#include "base/utc.h"
#include "results/points/other_benchmarks.h"
#include "results/points/side_metrics.h"

#include <string.h>
#include <unistd.h>

#define NAMES "benchmark|ranks|nodes|hosts|size|memory|metric|time"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."

static bool starts_with_pair(const char *text)
{
    size_t length = strspn(text, NAME_LETTERS);
    return length && text[length] == '=';
}

static fb_status put_benchmark(json_t *facts, const char *value, fb_error *error)
{
    const fb_benchmark *benchmark;
    FB_TRY(fb_find_result_benchmark(value, &benchmark, error));
    fb_json_put(facts, "benchmark", benchmark->name);
    return FB_OK;
}

static fb_status put_fact(json_t *facts, const char *name, const char *value, fb_error *error)
{
    FB_AUTO(fb_strings) hosts = {0};
    int64_t count;
    uint64_t size;
    if (fb_starts_with(name, "label.") && name[strlen("label.")]) {
        json_t *labels = json_object();
        json_object_update(labels, json_object_get(facts, "labels"));
        fb_json_put(labels, name + strlen("label."), value);
        json_object_set_new(facts, "labels", labels);
    } else if (!fb_list_has(NAMES, name)) {
        return fb_fail(error, FB_USAGE, "expected one of " NAMES " or label.NAME%s",
                       fb_suggest(name, NAMES).text);
    } else if (!*value) {
        json_object_del(facts, name);
    } else if (!strcmp(name, "benchmark")) {
        return put_benchmark(facts, value, error);
    } else if (fb_list_has("ranks,nodes", name)) {
        FB_TRY(fb_parse_count(value, 1, 1 << 24, &count, error));
        fb_json_put_count(facts, name, count);
    } else if (!strcmp(name, "size")) {
        FB_TRY(fb_parse_size(value, &size, error));
        fb_json_put_count(facts, name, (int64_t)size);
    } else if (!strcmp(name, "hosts")) {
        FB_TRY(fb_expand_hosts(value, &hosts, error));
        json_object_set_new(facts, name, fb_json_strings(&hosts));
    } else if (!strcmp(name, "time")) {
        if (fb_parse_utc(value) <= 0)
            return fb_fail(error, FB_USAGE,
                           "'%s' is not a day of the calendar, written as 2026-03-10, "
                           "2026-03-10T02:00:00Z or 2026-03-10T04:00:00+02:00",
                           value);
        fb_json_put(facts, name, fb_utc_word(fb_parse_utc(value)).text);
    } else if (!strcmp(name, "metric") && !fb_find_result_metric(NULL, value, NULL)) {
        return fb_fail(error, FB_USAGE,
                       "'%s' is not a metric, such as latency, bus_bandwidth or overlap", value);
    } else {
        fb_json_put(facts, name, value);
    }
    return FB_OK;
}

fb_status fb_parse_facts(const char *text, json_t *facts, fb_error *error)
{
    while (*(text += strspn(text, "@, "))) {
        /* A value may hold commas and blanks, so it lasts until the next NAME=. */
        size_t length = 1;
        while (text[length] &&
               !(strchr("@, ", text[length]) && starts_with_pair(text + length + 1)))
            length++;
        FB_AUTO_FREE char *pair = fb_format("%.*s", (int)length, text);
        for (size_t end = length; end && strchr(", ", pair[end - 1]); end--)
            pair[end - 1] = '\0';
        if (!starts_with_pair(pair))
            return fb_fail(error, FB_USAGE, "expected NAME=VALUE, not '%s'", pair);
        FB_AUTO_FREE char *name = fb_pair_name(pair);
        fb_lower_case(name);
        if (put_fact(facts, name, fb_pair_value(pair), error))
            return fb_error_at(error, "%s", pair);
        text += length;
    }
    return FB_OK;
}

const char *fb_facts_in_line(const char *line)
{
    static const char mark[] = "# fabricbench: ";
    return fb_starts_with(line, mark) && starts_with_pair(line + strlen(mark)) ? line + strlen(mark)
                                                                               : NULL;
}

const char *fb_facts_in_path(const char *path)
{
    const char *name = strrchr(path, '/'), *at = strchr(name ? name : path, '@');
    while (at && !starts_with_pair(at + 1))
        at = strchr(at + 1, '@');
    return at && access(path, F_OK) != 0 ? at : NULL;
}
