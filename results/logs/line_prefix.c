#include "results/logs/line_prefix.h"

#include "base/lines.h"

#include <ctype.h>
#include <string.h>

/* 2026-03-10T, 10-Mar-2026, Mar 10 or Tue Mar 10 */
#define DATE \
    "([0-9]{2,4}[-/.][0-9A-Za-z]{2,3}[-/.][0-9]{2,4}[Tt _]|([A-Za-z]{3} +){1,2}[0-9]{1,2} )"
#define TIME "[0-9]{2}:[0-9]{2}:[0-9]{2}([.,][0-9]+)?([Zz]| ?[-+][0-9]{2}:?[0-9]{2}| UTC)?"
/* GitLab adds the stream, as in "01O". A year is known for one only in brackets. */
#define TIME_PREFIX \
    "^(\\[" DATE "?" TIME "( [0-9]{4})?]|" DATE "?" TIME ")( [0-9]{2}[OE]\\+?|:)?( |$)"

enum { LATEST_COLON = 20 };

static void note_task(fb_line_prefix *prefix, const char *line)
{
    size_t digits = 0;
    while (*line == ' ')
        line++;
    while (line[digits] >= '0' && line[digits] <= '9')
        digits++;
    if (line[digits] == ':' && (line[digits + 1] == ' ' || !line[digits + 1]))
        fb_copy_into(prefix->task, FB_MIN(digits + 1, sizeof prefix->task), line);
}

/* A quick test, since few logs have one. */
static bool may_have_time(const char *line)
{
    const char *colon = memchr(line, ':', strnlen(line, LATEST_COLON));
    return colon && isdigit((unsigned char)colon[1]) && colon[2] && colon[3] == ':';
}

char *fb_without_prefix(fb_line_prefix *prefix, char *line)
{
    regmatch_t match;
    *prefix->task = '\0';
    note_task(prefix, line);
    line = fb_tidy_line(line);
    if (!may_have_time(line))
        return line;
    if (!prefix->compiled && regcomp(&prefix->time, TIME_PREFIX, REG_EXTENDED) != 0)
        fb_die(FB_ERROR, "out of memory for a pattern");
    prefix->compiled = true;
    if (regexec(&prefix->time, line, 1, &match, 0) != 0)
        return line;
    note_task(prefix, line + match.rm_eo);
    return fb_tidy_line(line + match.rm_eo);
}

void fb_line_prefix_free(fb_line_prefix *prefix)
{
    if (prefix->compiled)
        regfree(&prefix->time);
}
