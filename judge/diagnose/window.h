/* A line of a log, after the end of the one before: Open MPI wraps its messages in mid-sentence. */
#pragma once

#include "base/text.h"

enum { FB_WINDOW_LINE = 2048, FB_WINDOW_CARRIED = 160, FB_WINDOW_TRIPLES = 4096 };

typedef struct fb_window {
    char line[FB_WINDOW_LINE];
    char joined[FB_WINDOW_CARRIED + FB_WINDOW_LINE];
    size_t carried; /* the length of the part of `joined` that came before the line */
    bool has_triple[FB_WINDOW_TRIPLES]; /* by a hash of three bytes, to rule most patterns out */
} fb_window;

void fb_window_slide(fb_window *w, const char *line);
/* Whether one of the patterns ends in the line. "..." stands for anything within the line. */
bool fb_window_has(const fb_window *w, const fb_strings *patterns);
