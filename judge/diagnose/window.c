#include "judge/diagnose/window.h"

#include <stdio.h>
#include <string.h>

/* Where the last piece of `pattern` ends in `text`, or NULL if they are not all there in order. */
static const char *match_end(const char *text, const char *pattern)
{
    while (text && *pattern) {
        const char *gap = strstr(pattern, "...");
        size_t length = gap ? (size_t)(gap - pattern) : strlen(pattern);
        text = memmem(text, strlen(text), pattern, length);
        text = text ? text + length : NULL;
        pattern += length + (gap ? 3 : 0);
    }
    return text;
}

static size_t triple_at(const char *text)
{
    const unsigned char *at = (const unsigned char *)text;
    return (at[0] * 961U + at[1] * 31U + at[2]) % FB_WINDOW_TRIPLES;
}

static void note_triples(fb_window *w, const char *text)
{
    for (const char *at = text; at[0] && at[1] && at[2]; at++)
        w->has_triple[triple_at(at)] = true;
}

static bool may_hold(const fb_window *w, const char *pattern)
{
    for (const char *at = pattern;
         at[0] && at[1] && at[2] && at[0] != '.' && at[1] != '.' && at[2] != '.'; at++)
        if (!w->has_triple[triple_at(at)])
            return false;
    return true;
}

bool fb_window_has(const fb_window *w, const fb_strings *patterns)
{
    for (size_t i = 0; i < patterns->count; i++) {
        const char *pattern = patterns->items[i];
        if (may_hold(w, pattern) &&
            (match_end(w->line, pattern) ||
             (!strstr(pattern, "...") && match_end(w->joined, pattern) > w->joined + w->carried)))
            return true;
    }
    return false;
}

/* pdsh, torchrun, Kubernetes and quoted mail put the same label before every line of a message. */
static size_t shared_label(const char *before, const char *line)
{
    size_t label = 0;
    for (size_t i = 0; line[i] && line[i] == before[i]; i++)
        if (strchr(":]>|)", line[i]))
            label = i + 1;
    return label + (label && line[label] == ' ');
}

void fb_window_slide(fb_window *w, const char *line)
{
    size_t length = strlen(w->joined), kept = FB_MIN(length, FB_WINDOW_CARRIED);
    memmove(w->joined, w->joined + length - kept, kept);
    snprintf(w->joined + kept, sizeof w->joined - kept, " %s", line + shared_label(w->line, line));
    w->carried = kept + 1;
    FB_SET_TEXT(w->line, line);
    memset(w->has_triple, 0, sizeof w->has_triple);
    note_triples(w, w->joined);
    if (strlen(w->joined + w->carried) < strlen(w->line))
        note_triples(w, w->line);
}
