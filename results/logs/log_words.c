#include "results/logs/log_words.h"

#include "base/text.h"
#include "results/points/parsed_point.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static double figure_of(const char *word)
{
    double value;
    size_t length = fb_scan_figure(word, &value);
    return length && !word[length] && value <= 1e15 ? value : NAN;
}

void fb_split_words(fb_words *words, const char *line, char separator)
{
    size_t length = strlen(line);
    words->count = 0;
    if (length >= sizeof words->text)
        return;
    memcpy(words->text, line, length + 1);
    for (char *at = words->text, *end = at + length; at < end; at++) {
        char *word = at;
        while (*at && *at != ' ' && *at != separator)
            at++;
        *at = '\0';
        if (at == word)
            continue;
        if (words->count == FB_MOST_WORDS) {
            words->count = 0;
            return;
        }
        words->items[words->count] = word;
        words->values[words->count++] = figure_of(word);
    }
}

bool fb_are_figures(const fb_words *words, int first, int count)
{
    if (first < 0 || first + count > words->count)
        return false;
    for (int i = first; i < first + count; i++)
        if (isnan(words->values[i]))
            return false;
    return true;
}

bool fb_is_whole(double value)
{
    return value == floor(value);
}

int fb_count_after(const char *line, const char *label)
{
    const char *at = strstr(line, label);
    long count = at ? strtol(at + strlen(label) + strspn(at + strlen(label), " :="), NULL, 10) : 0;
    return count > 0 && count < 1 << 24 ? (int)count : 0;
}

bool fb_looks_like_row(const char *line, bool in_table)
{
    size_t length = strlen(line);
    if (!length || !(isdigit((unsigned char)*line) || isdigit((unsigned char)line[length - 1]) ||
                     fb_ends_with(line, "n/a") || fb_ends_with(line, " pass")))
        return false;
    fb_words words;
    int figures = 0, fractions = 0;
    fb_split_words(&words, line, strpbrk(line, " ;") ? ';' : ',');
    for (int i = 0; i < words.count; i++) {
        figures += !isnan(words.values[i]);
        fractions += !isnan(words.values[i]) && strchr(words.items[i], '.');
    }
    if (words.count < 2)
        return in_table && fractions;
    const char *second = words.items[1] + (*words.items[1] == '-');
    if (!isnan(words.values[0]) && !fb_ends_with(words.items[0], ".") &&
        (isdigit((unsigned char)*second) || fb_list_has("n/a,nan,inf", second)))
        return true;
    /* With something in front, such as a time or a host. */
    return fractions && figures >= 2 && 2 * figures >= words.count;
}
