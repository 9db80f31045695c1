#include "results/points/parsed_point.h"

#include "base/alloc.h"

#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

static const char *const number_keys[FB_LOW] = {"mean",
                                                "median",
                                                "p50",
                                                "p90",
                                                "p99",
                                                "worst",
                                                "min",
                                                "max",
                                                "floor",
                                                "line_rate_share",
                                                "size",
                                                "attempt",
                                                "iterations",
                                                "bus_bandwidth",
                                                "overlap",
                                                "post_time",
                                                "completion_time",
                                                "cpu_time",
                                                "cpu_saved",
                                                "slices",
                                                "slice_spread"};
static const char *const string_keys[FB_STRING_COUNT] = {
    "type", "run", "metric", "unit", "transport", "protocol", "src", "dst", "devices", "sent_as"};

#define FLAG(name) \
    { \
#name, offsetof(fb_parsed_point, name) \
    }
static const struct {
    const char *key;
    size_t offset;
} flags[] = {FLAG(validated), FLAG(converged), FLAG(loopback), FLAG(staged),
             FLAG(unsteady),  FLAG(disturbed), FLAG(alone),    FLAG(shared)};

/* Up to 15 digits and their power of ten are exact, so the quotient is what strtod would give. */
size_t fb_scan_figure(const char *text, double *value)
{
    double digits = 0, scale = 1;
    char *at = (char *)text;
    for (; *at >= '0' && *at <= '9'; at++)
        digits = 10 * digits + (*at - '0');
    if (at == text)
        return 0;
    if (*at == '.')
        for (at++; *at >= '0' && *at <= '9'; at++, scale *= 10)
            digits = 10 * digits + (*at - '0');
    *value = *at == 'e' || *at == 'E' || at - text > 15 ? strtod(text, &at) : digits / scale;
    return (size_t)(at - text);
}

void fb_parsed_point_from_json(fb_parsed_point *point, const json_t *record)
{
    fb_text text = {0};
    const json_t *size = json_object_get(record, "size");
    for (int i = 0; i < FB_LOW; i++)
        point->numbers[i] = fb_json_get_real(record, number_keys[i]);
    for (size_t i = 0; i < 2; i++) {
        const json_t *end = json_array_get(json_object_get(record, "interval"), i);
        point->numbers[FB_LOW + i] = json_is_number(end) ? json_number_value(end) : NAN;
    }
    if (json_is_object(json_object_get(record, "overlap")))
        point->numbers[FB_OVERLAP] =
            fb_json_get_real(json_object_get(record, "overlap"), "percent");
    for (int i = 0; i < FB_STRING_COUNT; i++) {
        text.length = 0;
        fb_json_show(&text, json_object_get(record, string_keys[i]));
        FB_SET_TEXT(point->strings[i], fb_text_get(&text));
    }
    for (size_t i = 0; i < FB_COUNT(flags); i++)
        *((bool *)point + flags[i].offset) = fb_json_get_flag(record, flags[i].key);
    point->has_converged = json_is_boolean(json_object_get(record, "converged"));
    point->has_size = json_is_null(size) || json_is_number(size);
    fb_text_free(&text);
}

/* Each scan_ function takes the place where its token should start, and returns the place after it,
 * or NULL. */

static const char *skip_blank(const char *at)
{
    return at + (*at == ' ');
}

static const char *scan_string(const char *at, char *into, size_t capacity)
{
    size_t length = 0;
    if (*at++ != '"')
        return NULL;
    for (; *at != '"'; at++) {
        if (*at < ' ' || *at > '~' || *at == '\\' || length + 1 >= capacity)
            return NULL;
        into[length++] = *at;
    }
    into[length] = '\0';
    return at + 1;
}

static const char *scan_digits(const char *at, size_t most)
{
    const char *end = at;
    while (*end >= '0' && *end <= '9')
        end++;
    return end > at && (size_t)(end - at) <= most ? end : NULL;
}

/* `value` may be NULL. */
static const char *scan_number(const char *start, double *value)
{
    const char *at = *start == '0' ? start + 1 : scan_digits(start, 15);
    if (at && *at == '.')
        at = scan_digits(at + 1, 24);
    if (at && *at == 'e')
        at = scan_digits(at + 1 + (at[1] == '-' || at[1] == '+'), 2);
    if (at && value)
        fb_scan_figure(start, value);
    return at;
}

/* An array of strings, which are joined with commas, or one of numbers if `into` is NULL. */
static const char *scan_array(const char *at, char *into, size_t capacity)
{
    for (size_t length = 0; at && *at != ']'; at = at && (*at == ',' || *at == ']') ? at : NULL) {
        if (into && *at == ',')
            into[length++] = ',';
        at = skip_blank(at + 1);
        at = into ? scan_string(at, into + length, capacity - length - 1) : scan_number(at, NULL);
        length += at && into ? strlen(into + length) : 0;
    }
    return at ? at + 1 : NULL;
}

static int key_index(const char *const *keys, int count, const char *key)
{
    for (int i = 0; i < count; i++)
        if (keys[i][0] == key[0] && !strcmp(keys[i], key))
            return i;
    return -1;
}

static const char *scan_interval(const char *at, fb_parsed_point *point)
{
    for (int i = 0; at && i < 2; i++)
        at = *at == "[,"[i] ? scan_number(skip_blank(at + 1), &point->numbers[FB_LOW + i]) : NULL;
    return at && *at == ']' ? at + 1 : NULL;
}

static const char *scan_value(const char *at, const char *key, fb_parsed_point *point)
{
    int number = key_index(number_keys, FB_LOW, key),
        string = key_index(string_keys, FB_STRING_COUNT, key);
    char unwanted[sizeof point->strings[0]];
    if (string >= 0)
        return (*at == '[' ? scan_array : scan_string)(at, point->strings[string], sizeof unwanted);
    if (number == FB_SIZE) {
        point->has_size = true;
        point->numbers[FB_SIZE] = NAN;
        if (fb_starts_with(at, "null"))
            return at + 4;
    }
    if (number >= 0)
        return scan_number(at, &point->numbers[number]);
    if (!strcmp(key, "interval"))
        return scan_interval(at, point);
    for (size_t i = 0; i < FB_COUNT(flags); i++)
        if (*flags[i].key == *key && !strcmp(flags[i].key, key))
            *((bool *)point + flags[i].offset) = *at == 't';
    if (!strcmp(key, "converged"))
        point->has_converged = *at == 't' || *at == 'f';
    if (*at == 't' || *at == 'f')
        return fb_starts_with(at, "true") ? at + 4 : fb_starts_with(at, "false") ? at + 5 : NULL;
    return *at == '"'   ? scan_string(at, unwanted, sizeof unwanted)
           : *at == '[' ? scan_array(at, NULL, 0)
                        : scan_number(at, NULL);
}

void fb_parsed_point_clear(fb_parsed_point *point)
{
    for (int i = 0; i < FB_NUMBER_COUNT; i++)
        point->numbers[i] = NAN;
    for (int i = 0; i < FB_STRING_COUNT; i++)
        point->strings[i][0] = '\0';
    for (size_t i = 0; i < FB_COUNT(flags); i++)
        *((bool *)point + flags[i].offset) = false;
    point->has_converged = point->has_size = false;
}

bool fb_parsed_point_from_line(fb_parsed_point *point, const char *line)
{
    const char *at = line;
    char key[32];
    fb_parsed_point_clear(point);
    for (char opener = '{'; at && *at == opener; opener = ',') {
        at = scan_string(skip_blank(at + 1), key, sizeof key);
        at = at && *at == ':' ? scan_value(skip_blank(at + 1), key, point) : NULL;
    }
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): an array is never null */
    return at && !strcmp(at, "}") && !strcmp(point->strings[FB_TYPE], "point");
}
