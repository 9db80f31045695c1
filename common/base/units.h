/* Numbers with units, read strictly: text that is not wholly understood is refused. */
#pragma once

#include "base/status.h"

#include <stdbool.h>
#include <stdint.h>

#define FB_KIB ((uint64_t)1 << 10)
#define FB_MIB ((uint64_t)1 << 20)
#define FB_MAX_SIZE ((uint64_t)1 << 40)

typedef struct fb_word {
    char text[32];
} fb_word;

/* A finite decimal number at the start of `text`. `rest` is what follows, less blanks. */
bool fb_scan_number(const char *text, double *value, const char **rest);
bool fb_parse_number(const char *text, double *value);
/* A whole number from `low` to `high`; 1e6 is one. */
fb_status fb_parse_count(const char *text, int64_t low, int64_t high, int64_t *count,
                         fb_error *error);
/* K, M, G and KiB, MiB, GiB are powers of 1024; kB, MB, GB are powers of 1000. */
fb_status fb_parse_size(const char *text, uint64_t *bytes, fb_error *error);
/* Seconds, or a number with us, ms, s, m, min or h. */
fb_status fb_parse_seconds(const char *text, double *seconds, fb_error *error);
/* "5" and "5%" both give 0.05. */
fb_status fb_parse_percent(const char *text, double *share, fb_error *error);

/* 1K and 4M where that is exact, else plain bytes. */
fb_word fb_size_word(uint64_t bytes);
fb_word fb_duration_word(double seconds);
/* About four significant digits, never an exponent. "-" for NaN. */
fb_word fb_figure_word(double value);
