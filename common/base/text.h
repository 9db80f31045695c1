/* Strings that grow, lists of strings, and small questions about them. */
#pragma once

#include "base/alloc.h"
#include "base/status.h"

#include <stdbool.h>
#include <stdint.h>

/* A zeroed fb_text is empty. */
typedef struct fb_text {
    char *data;
    size_t length, capacity;
} fb_text;

void fb_text_add(fb_text *text, const char *format, ...) FB_PRINTF(2, 3);
void fb_text_add_bytes(fb_text *text, const char *bytes, size_t length);
/* Adds `separator` first unless the text is empty. */
void fb_text_join(fb_text *text, const char *separator, const char *format, ...) FB_PRINTF(3, 4);
const char *fb_text_get(const fb_text *text) __attribute__((returns_nonnull));
/* Hands the string to the caller and empties the text. */
char *fb_text_take(fb_text *text) __attribute__((returns_nonnull));
void fb_text_free(fb_text *text);

char *fb_format(const char *format, ...) FB_PRINTF(1, 2) __attribute__((returns_nonnull));
char *fb_format_list(const char *format, va_list arguments) __attribute__((returns_nonnull));
/* In a function like printf: declares `string`, made from `format` and the arguments after it. It
 * lasts until the function returns. */
#define FB_FORMATTED(string, format) \
    va_list arguments; \
    va_start(arguments, format); \
    FB_AUTO_FREE char *(string) = fb_format_list(format, arguments); \
    va_end(arguments)
char *fb_copy(const char *string) __attribute__((returns_nonnull));
/* Copies as much as fits. */
void fb_copy_into(char *buffer, size_t capacity, const char *string);
#define FB_SET_TEXT(array, string) fb_copy_into(array, sizeof(array), string)

/* Owns its items, which end with NULL once there is one, so it serves as an argv. */
typedef struct fb_strings {
    char **items;
    size_t count;
} fb_strings;

void fb_strings_add(fb_strings *list, const char *format, ...) FB_PRINTF(2, 3);
void fb_strings_add_all(fb_strings *list, const fb_strings *more);
/* Returns the item's index, adding it if it is new. */
size_t fb_strings_add_once(fb_strings *list, const char *item);
/* The same for each piece of a list with commas. */
void fb_add_each_once(fb_strings *list, const char *pieces);
void fb_strings_remove(fb_strings *list, const char *item);
/* The index, or -1. */
long fb_strings_find(const fb_strings *list, const char *item);
/* Numbers inside the items are ordered by value: node2 before node10. */
void fb_strings_sort(fb_strings *list);
char *fb_strings_join(const fb_strings *list, const char *separator);
void fb_strings_free(fb_strings *list);
/* Pieces are trimmed, and empty ones dropped. */
fb_strings fb_split(const char *string, const char *separators);

bool fb_starts_with(const char *string, const char *prefix);
bool fb_ends_with(const char *string, const char *suffix);
/* Whether `word` is one of the pieces of `list`, which are separated by ',' or '|'. */
bool fb_list_has(const char *list, const char *word);
char *fb_trim(char *string);
void fb_lower_case(char *string);
/* The two halves of "LABEL=VALUE". The caller frees the first. */
char *fb_pair_name(const char *pair);
const char *fb_pair_value(const char *pair);
/* The value of the last NAME=VALUE with that name, or NULL. */
const char *fb_pairs_get(const fb_strings *pairs, const char *name);
uint64_t fb_hash(const void *bytes, size_t length);

/* "; did you mean 'x'?" for the nearest of `choices` (a list as above), or "". */
typedef struct fb_hint {
    char text[96];
} fb_hint;
fb_hint fb_suggest(const char *word, const char *choices);
