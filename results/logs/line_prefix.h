/* What a CI service or a launcher puts before every line of a job's output. */
#pragma once

#include <regex.h>
#include <stdbool.h>

/* It starts zeroed. */
typedef struct fb_line_prefix {
    char task[16]; /* the "N:" of srun -l on the latest line, or "" */
    regex_t time;
    bool compiled;
} fb_line_prefix;

/* As fb_tidy_line, and without a time of day at its start. */
char *fb_without_prefix(fb_line_prefix *prefix, char *line);
void fb_line_prefix_free(fb_line_prefix *prefix);
