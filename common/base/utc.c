#include "base/utc.h"

#include "base/text.h"

#include <string.h>
#include <time.h>

/* Returns what follows the time of day. */
static const char *read_time_of_day(const char *text, struct tm *when)
{
    const char *rest = strptime(text, "%H:%M", when);
    if (!rest || *rest != ':' || !(rest = strptime(rest, ":%S", when)))
        return rest;
    return *rest == '.' ? rest + 1 + strspn(rest + 1, "0123456789") : rest;
}

double fb_parse_utc(const char *text)
{
    struct tm when = {0};
    const char *rest = strptime(text, "%Y-%m-%d", &when);
    if (rest && *rest && strchr("Tt ", *rest) && (rest = read_time_of_day(rest + 1, &when)) &&
        *rest)
        rest = fb_list_has("z| UTC", rest) ? "" : strptime(rest, "%z", &when);
    if (!rest || *rest)
        return 0;
    /* timegm turns 30 February into a day of March. */
    struct tm day = {.tm_year = when.tm_year, .tm_mon = when.tm_mon, .tm_mday = when.tm_mday};
    long seconds = 3600L * when.tm_hour + 60L * when.tm_min + when.tm_sec - when.tm_gmtoff;
    time_t midnight = timegm(&day);
    return day.tm_mon == when.tm_mon ? (double)(midnight + seconds) : 0;
}

fb_word fb_utc_word(double seconds)
{
    fb_word word = {""};
    struct tm utc;
    if (gmtime_r(&(time_t){(time_t)seconds}, &utc))
        strftime(word.text, sizeof word.text, "%Y-%m-%dT%H:%M:%SZ", &utc);
    return word;
}

double fb_utc_now(void)
{
    return (double)time(NULL);
}
