/* Command lines described by tables. One row gives an option's parsing, help and completion. */
#pragma once

#include "base/text.h"

#include <stdio.h>

typedef struct fb_option fb_option;
typedef struct fb_parameter fb_parameter;
typedef fb_status fb_option_reader(const fb_option *option, const char *value, void *field,
                                   fb_error *error);

struct fb_option {
    const char *name; /* a table ends with a row that has none */
    char letter;
    const char *value; /* its name in the help; NULL for a switch; "[X]" if optional and attached */
    const char *help;  /* NULL hides the row */
    fb_option_reader *read;
    size_t offset;       /* of the field that `read` fills */
    int64_t low, high;   /* for counts */
    const char *group;   /* the row applies only where this group is named; NULL for everywhere */
    const char *initial; /* the value that it is given first, where it applies */
    const fb_parameter *parameter; /* of a benchmark's option; see catalog/parameter.h */
};

fb_option_reader fb_read_switch;  /* bool */
fb_option_reader fb_read_count;   /* int64_t */
fb_option_reader fb_read_size;    /* uint64_t */
fb_option_reader fb_read_seconds; /* double */
fb_option_reader fb_read_percent; /* double */
fb_option_reader fb_read_string;  /* const char *, into argv */
fb_option_reader fb_read_output;  /* the same, for a file that the command replaces */
fb_option_reader fb_read_list;    /* fb_strings: a repeat adds an item */
fb_option_reader fb_read_pair;    /* the same, for NAME=VALUE */
fb_option_reader fb_read_choice;  /* int: the index among `value`'s a|b|c, in any letter case */

/* Options and operands may be mixed. What follows "--" goes to `tail`, or to `operands` if that is
 * NULL. */
fb_status fb_options_parse(const fb_option *table, const char *groups, int argc, char **argv,
                           void *target, fb_strings *operands, fb_strings *tail, fb_error *error);

bool fb_option_applies(const fb_option *option, const char *groups);
/* "-m, --message-size SIZES". The caller frees it. */
char *fb_option_synopsis(const fb_option *option);
void fb_options_help(const fb_option *table, const char *groups, FILE *out);

/* An enum and its words come from one list:
 *     #define SHAPES(X) X(ROUND, "round") X(SQUARE, "square")
 *     typedef enum shape { FB_ENUM(SHAPES) } shape;
 * FB_CHOICES(SHAPES) is then "round|square", a constant that can be an option's `value`. */
#define FB_ENUM(list) list(FB_ENUM_ITEM)
#define FB_CHOICES(list) (&(list(FB_CHOICES_ITEM))[1])
#define FB_ENUM_ITEM(constant, word) constant,
#define FB_CHOICES_ITEM(constant, word) "|" word

/* The index of `word` among `choices` (a|b|c), in any letter case, or -1. */
int fb_choice_index(const char *choices, const char *word);
/* The same, or an error that lists them. */
fb_status fb_parse_choice(const char *word, const char *choices, int *index, fb_error *error);
typedef struct fb_choice {
    char text[48];
} fb_choice;
fb_choice fb_choice_name(const char *choices, int index);

/* For a program that looks for --help before it parses. */
fb_option_reader fb_read_nothing;
#define FB_HELP_OPTION \
    { \
        "help", 'h', NULL, "Show this help.", fb_read_nothing, .offset = 0 \
    }
