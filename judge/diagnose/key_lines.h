/* An excerpt of a log: its first and its last complaints, each once, in a fixed amount of memory.
 */
#pragma once

#include "base/text.h"

typedef enum fb_weight { FB_ORDINARY, FB_HINT, FB_COMPLAINT } fb_weight;

enum {
    FB_FIRST_KEY_LINES = 6,
    FB_LAST_KEY_LINES = 4,
    FB_POOLED_KEY_LINES = FB_FIRST_KEY_LINES + FB_LAST_KEY_LINES,
    FB_MOST_KEY_LINES = 2 * FB_POOLED_KEY_LINES + 1
};

typedef struct fb_key_line {
    size_t line;
    char text[640];
    char shape[256]; /* the same for every rank that prints the line */
} fb_key_line;

typedef struct fb_key_pool {
    fb_key_line lines[FB_POOLED_KEY_LINES];
    size_t offered;
} fb_key_pool;

/* Hints have a pool of their own, so that no number of them crowds a complaint out. */
typedef struct fb_key_lines {
    fb_key_pool complaints, hints;
    fb_key_line last;
    fb_weight announced; /* by a line that ended with a colon, for the next */
} fb_key_lines;

void fb_offer_key_line(fb_key_lines *kept, const char *text, size_t line, fb_weight weight);
/* Fills `lines` in the log's order, and returns their number. */
size_t fb_list_key_lines(const fb_key_lines *kept, fb_key_line lines[FB_MOST_KEY_LINES]);
