/* Times of day, as records hold them: 2026-03-10T02:00:00Z. */
#pragma once

#include "base/units.h"

/* Seconds since 1970, from a date with or without a time of day, which may have an offset such as
 * +02:00. It is 0 for any other text, and for a day that does not exist. */
double fb_parse_utc(const char *text);
fb_word fb_utc_word(double seconds);
double fb_utc_now(void);
