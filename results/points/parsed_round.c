#include "results/points/parsed_round.h"

#include "records/schedule.h"

#include <math.h>
#include <string.h>

static const char *const keys[FB_ROUND_ARRAYS] = {"\"medians\"", "\"p99s\""};

static char *skip_blanks(char *at)
{
    while (*at == ' ' || *at == '\t')
        at++;
    return at;
}

static char *scan_figure(char *start, float *value)
{
    double figure;
    size_t length = fb_scan_figure(start, &figure);
    *value = length ? (float)fmin(figure, 1e30) : NAN;
    return length ? start + length : fb_starts_with(start, "null") ? start + 4 : NULL;
}

static void take_array(char *line, const char *key, float **values, size_t *count)
{
    char *at = strstr(line, key);
    at = at ? skip_blanks(at + strlen(key)) : NULL;
    if (!at || *at != ':' || *(at = skip_blanks(at + 1)) != '[')
        return;
    char *first = at + 1;
    *values = fb_alloc(strcspn(first, "]") / 2 + 1, sizeof **values);
    do {
        at = scan_figure(skip_blanks(at + 1), *values + (*count)++);
        at = at ? skip_blanks(at) : NULL;
    } while (at && *at == ',');
    if (at && *at == ']')
        memmove(first, at, strlen(at) + 1);
    else
        *count = 0;
}

void fb_take_round_arrays(fb_parsed_round *round, char *line)
{
    for (int i = 0; i < FB_ROUND_ARRAYS && (!i || round->counts[0]); i++)
        take_array(line, keys[i], &round->arrays[i], &round->counts[i]);
}

static void place_array(fb_parsed_round *round, int array)
{
    float *written = round->arrays[array];
    size_t next = 0;
    round->arrays[array] =
        round->counts[array] ? fb_alloc((size_t)round->ends, sizeof(float)) : NULL;
    for (int place = 0; round->arrays[array] && place < round->ends; place++)
        round->arrays[array][place] =
            fb_partner(round->ends, round->number, place) < (round->round_trip ? place : 0)
                ? NAN
                : written[next++];
    free(written);
}

fb_status fb_place_round(fb_parsed_round *round, json_t *record, const json_t *names,
                         fb_error *error)
{
    double number = fb_json_get_real(record, "round");
    fb_parsed_point_from_json(&round->like, record);
    round->record = record;
    round->names = names;
    round->ends = (int)json_array_size(names);
    round->round_trip = fb_json_get_flag(record, "round_trip");
    if (round->ends < 2)
        return fb_fail(error, FB_USAGE,
                       "a round needs its run's 'ends' record above it, with two names or more");
    if (!(number >= 0 && number < fb_round_count(round->ends)))
        return fb_fail(error, FB_USAGE, "a round of %d ends needs a 'round' from 0 to %d",
                       round->ends, fb_round_count(round->ends) - 1);
    size_t links = (size_t)(round->ends / 2) * (round->round_trip ? 1 : 2);
    if (round->counts[FB_ROUND_MEDIANS] != links ||
        (json_object_get(record, "p99s") && round->counts[FB_ROUND_P99S] != links) ||
        (round->counts[FB_ROUND_P99S] && round->counts[FB_ROUND_P99S] != links))
        return fb_fail(error, FB_USAGE,
                       "this round needs %zu figures in each array, each null or a number that is "
                       "not negative; mend or delete this line",
                       links);
    round->number = (int)number;
    for (int i = 0; i < FB_ROUND_ARRAYS; i++)
        place_array(round, i);
    return FB_OK;
}

bool fb_choose_link(fb_parsed_round *round, int place)
{
    static const int statistics[FB_ROUND_ARRAYS] = {FB_MEDIAN, FB_P99};
    if (isnan(round->arrays[FB_ROUND_MEDIANS][place]))
        return false;
    const int ends[2] = {place, fb_partner(round->ends, round->number, place)};
    for (int side = 0; side < 2; side++)
        FB_SET_TEXT(round->like.strings[side ? FB_DST : FB_SRC],
                    json_string_value(json_array_get(round->names, (size_t)ends[side])));
    for (int i = 0; i < FB_ROUND_ARRAYS && round->arrays[i]; i++) {
        /* With no more digits than a float holds. */
        FB_AUTO_FREE char *digits = fb_format("%.7g", round->arrays[i][place]);
        round->like.numbers[statistics[i]] = strtod(digits, NULL);
    }
    return true;
}

void fb_parsed_round_free(fb_parsed_round *round)
{
    for (int i = 0; i < FB_ROUND_ARRAYS; i++)
        free(round->arrays[i]);
}
