#include "launch/env_file.h"

#include "base/lines.h"
#include "base/map.h"
#include "base/process.h"

#include <ctype.h>
#include <string.h>

enum { MOST_SETTINGS = 1000, LONGEST_LINE = 64 << 10 };

fb_status fb_check_setting(const char *setting, fb_error *error)
{
    size_t length =
        strspn(setting, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");
    if (!length || setting[length] != '=')
        return fb_fail(error, FB_USAGE,
                       "'%.200s' is not NAME=VALUE with a name of letters, digits and '_'",
                       setting);
    return FB_OK;
}

/* A shell would give the line another meaning if it had anything to expand or run. */
static fb_status cut_comment(char *line, fb_error *error)
{
    char quote = 0;
    for (char *at = line; *at; at++) {
        if (*at == quote || (!quote && (*at == '\'' || *at == '"'))) {
            quote = (char)(quote ? 0 : *at);
        } else if (quote != '\'' && *at == '\\' && at[1]) {
            at++;
        } else if (!quote && *at == '#' && (at == line || isspace((unsigned char)at[-1]))) {
            *at = '\0';
            break;
        } else if (quote != '\'' && (strchr(quote ? "$`" : "$`;&|<>()\\", *at) ||
                                     (!quote && *at == '~' && at > line && strchr("=:", at[-1])))) {
            return fb_fail(error, FB_USAGE,
                           "no shell reads this file, so its '%c' would not work; write the value "
                           "out on one line, or put it in single quotes",
                           *at);
        }
    }
    return FB_OK;
}

static fb_status read_line(char *line, fb_map *settings, fb_error *error)
{
    FB_AUTO(fb_strings) words = {0};
    if (strlen(line) > LONGEST_LINE)
        return fb_fail(error, FB_USAGE, "the line is longer than the limit of %d bytes",
                       LONGEST_LINE);
    FB_TRY(cut_comment(line, error));
    if (!*(line = fb_trim(line)))
        return FB_OK;
    FB_TRY(fb_split_command(line, &words, error));
    for (size_t i = words.count > 1 && !strcmp(words.items[0], "export"); i < words.count; i++) {
        FB_TRY(fb_check_setting(words.items[i], error));
        FB_AUTO_FREE char *name = fb_pair_name(words.items[i]);
        fb_map_set(settings, name, "%s", words.items[i]);
    }
    if (settings->count > MOST_SETTINGS)
        return fb_fail(error, FB_USAGE, "the limit is %d settings", MOST_SETTINGS);
    return FB_OK;
}

fb_status fb_read_env_file(const char *path, fb_strings *settings, fb_error *error)
{
    FB_AUTO(fb_map) by_name = {0};
    fb_lines lines;
    fb_status status = FB_OK;
    FB_TRY(fb_lines_open(&lines, path, error));
    for (char *line; !status && (line = fb_lines_next(&lines));)
        status = read_line(line, &by_name, error);
    FB_TRY(fb_lines_close(&lines, status, error));
    FB_FOR_ENTRIES (entry, &by_name)
        fb_strings_add(settings, "%s", entry->text);
    return FB_OK;
}
