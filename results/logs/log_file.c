#include "results/logs/log_file.h"

#include "results/logs/log_facts.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_HEADING = 256 };

/* The length of the "HOST:" that pdsh and clush put before a line, or 0. */
static size_t host_label(const char *line, size_t longest)
{
    size_t length = 0;
    while (isalnum((unsigned char)line[length]) ||
           (length && line[length] && strchr("-._", line[length])))
        length++;
    bool ends = line[length] == ':' && (!line[length + 1] || line[length + 1] == ' ');
    return length && length < longest && ends ? length + 1 : 0;
}

static bool begins_table(const fb_log *log, const char *line)
{
    char copy[LONGEST_HEADING];
    FB_SET_TEXT(copy, line);
    return fb_begins_log_table(log, copy);
}

static fb_log *other_log(fb_log_file *file, const char *label)
{
    fb_entry *entry = fb_map_at(&file->others, label);
    if (!entry->pointer) {
        fb_log *log = entry->pointer = fb_alloc(1, sizeof *log);
        *log = (fb_log){
            .lines = file->first.lines, .output = &file->output, .given = file->first.given};
        /* One command line started them all. */
        log->next_command = *label ? json_deep_copy(file->first.command) : NULL;
    }
    return entry->pointer;
}

static void close_others(fb_log_file *file)
{
    for (size_t i = 0; i < file->others.count; i++) {
        fb_log_close(file->others.entries[i]->pointer);
        free(file->others.entries[i]->pointer);
    }
    fb_map_free(&file->others);
}

/* NULL unless a table began under this label, or begins now. */
static fb_log *log_of(fb_log_file *file, const char *label, const char *line)
{
    const fb_entry *other = file->others.count ? fb_map_find(&file->others, label) : NULL;
    if (other)
        return other->pointer;
    if (!strcmp(label, file->first_label))
        return &file->first;
    /* Two ranks of one launch may each print a part of its table, so it takes a new start. */
    if (!begins_table(&file->first, line))
        return NULL;
    if (*file->first_label && file->first.format)
        return other_log(file, label);
    FB_SET_TEXT(file->first_label, label);
    return &file->first;
}

/* A command line or a line of facts begins the next launch, for every label. */
static bool begins_launch(const char *line)
{
    FB_AUTO_FREE char *lower = fb_copy(line);
    fb_lower_case(lower);
    json_auto_t *command = fb_may_be_command(lower) ? fb_command_facts(line) : NULL;
    return command || fb_facts_in_line(lower);
}

fb_status fb_log_file_take_line(fb_log_file *file, const char *task, char *line, fb_error *error)
{
    char host[sizeof file->first_label];
    size_t length = *task ? 0 : host_label(line, sizeof host);
    fb_log *log = *task ? log_of(file, task, line) : NULL;
    if (length) {
        char *rest = line + length + (line[length] == ' ');
        fb_copy_into(host, length, line);
        log = log_of(file, host, rest);
        line = log ? fb_tidy_line(rest) : line;
    }
    if (!log && file->others.count && begins_launch(line))
        close_others(file);
    if (!log)
        log = file->others.count ? other_log(file, "") : &file->first;
    return fb_log_take_line(log, line, error);
}

void fb_log_file_close(fb_log_file *file)
{
    fb_log_close(&file->first);
    close_others(file);
    json_decref(file->output.unknown_stack);
    fb_log_environment_free(&file->output.environment);
    if (file->output.warnings > FB_MOST_LOG_WARNINGS)
        fb_warn("%s: %zu more warnings are not shown", file->first.lines->path,
                file->output.warnings - FB_MOST_LOG_WARNINGS);
}
