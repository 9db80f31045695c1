/* The words and figures on one line of a log. */
#pragma once

#include <stdbool.h>

enum { FB_MOST_WORDS = 160 };

typedef struct fb_words {
    int count; /* 0 for a line that is too long to be a row */
    const char *items[FB_MOST_WORDS];
    double values[FB_MOST_WORDS]; /* NaN for a word that is not a figure from 0 to 10^15 */
    char text[2048];
} fb_words;

/* Splits at blanks, and at `separator` too. */
void fb_split_words(fb_words *words, const char *line, char separator);
/* Whether there are these `count` words from `first`, and all are figures. */
bool fb_are_figures(const fb_words *words, int first, int count);
bool fb_is_whole(double value);
/* The whole number that follows `label` in the line, or 0. */
int fb_count_after(const char *line, const char *label);
/* Whether someone would take the line for a row of results. A lone figure is one only in a table.
 */
bool fb_looks_like_row(const char *line, bool in_table);
