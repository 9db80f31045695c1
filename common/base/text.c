#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

char *fb_format_list(const char *format, va_list arguments)
{
    char *string;
    if (vasprintf(&string, format, arguments) < 0)
        fb_die(FB_ERROR, "out of memory for a string");
    return string;
}

void fb_text_add_bytes(fb_text *text, const char *bytes, size_t length)
{
    if (!text->data || text->length + length >= text->capacity) {
        text->capacity = 2 * text->length + length + 1;
        text->data = fb_resize(text->data, text->capacity, 1);
    }
    memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void fb_text_add(fb_text *text, const char *format, ...)
{
    FB_FORMATTED(more, format);
    fb_text_add_bytes(text, more, strlen(more));
}

void fb_text_join(fb_text *text, const char *separator, const char *format, ...)
{
    FB_FORMATTED(more, format);
    fb_text_add(text, "%s%s", text->length ? separator : "", more);
}

const char *fb_text_get(const fb_text *text)
{
    return text->length ? text->data : "";
}

char *fb_text_take(fb_text *text)
{
    fb_text_add_bytes(text, "", 0);
    char *string = text->data;
    *text = (fb_text){0};
    return string;
}

void fb_text_free(fb_text *text)
{
    free(text->data);
    *text = (fb_text){0};
}

char *fb_format(const char *format, ...)
{
    FB_FORMATTED(string, format);
    return fb_copy(string);
}

char *fb_copy(const char *string)
{
    char *copy = strdup(string);
    if (!copy)
        fb_die(FB_ERROR, "out of memory for a string");
    return copy;
}

void fb_copy_into(char *buffer, size_t capacity, const char *string)
{
    size_t length = strnlen(string, capacity - 1);
    memmove(buffer, string, length);
    buffer[length] = '\0';
}

void fb_strings_add(fb_strings *list, const char *format, ...)
{
    FB_FORMATTED(item, format);
    list->items = fb_grow(list->items, list->count + 1, sizeof(char *));
    list->items[list->count++] = fb_copy(item);
    list->items[list->count] = NULL;
}

void fb_strings_add_all(fb_strings *list, const fb_strings *more)
{
    for (size_t i = 0; i < more->count; i++)
        fb_strings_add(list, "%s", more->items[i]);
}

long fb_strings_find(const fb_strings *list, const char *item)
{
    for (size_t i = 0; i < list->count; i++)
        if (!strcmp(list->items[i], item))
            return (long)i;
    return -1;
}

void fb_strings_remove(fb_strings *list, const char *item)
{
    long at = fb_strings_find(list, item);
    if (at < 0)
        return;
    free(list->items[at]);
    memmove(&list->items[at], &list->items[at + 1], (list->count-- - (size_t)at) * sizeof(char *));
}

size_t fb_strings_add_once(fb_strings *list, const char *item)
{
    long found = fb_strings_find(list, item);
    if (found >= 0)
        return (size_t)found;
    fb_strings_add(list, "%s", item);
    return list->count - 1;
}

void fb_add_each_once(fb_strings *list, const char *pieces)
{
    FB_AUTO(fb_strings) items = fb_split(pieces, ",");
    for (size_t i = 0; i < items.count; i++)
        fb_strings_add_once(list, items.items[i]);
}

static int natural_order(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

void fb_strings_sort(fb_strings *list)
{
    fb_sort(list->items, list->count, sizeof(char *), natural_order);
}

char *fb_strings_join(const fb_strings *list, const char *separator)
{
    fb_text text = {0};
    for (size_t i = 0; i < list->count; i++)
        fb_text_add(&text, "%s%s", i ? separator : "", list->items[i]);
    return fb_text_take(&text);
}

void fb_strings_free(fb_strings *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (fb_strings){0};
}

fb_strings fb_split(const char *string, const char *separators)
{
    fb_strings list = {0};
    char *copy = fb_copy(string), *rest = NULL;
    for (char *piece = strtok_r(copy, separators, &rest); piece;
         piece = strtok_r(NULL, separators, &rest)) {
        piece = fb_trim(piece);
        if (*piece)
            fb_strings_add(&list, "%s", piece);
    }
    free(copy);
    return list;
}

bool fb_starts_with(const char *string, const char *prefix)
{
    while (*prefix && *string == *prefix) {
        string++;
        prefix++;
    }
    return !*prefix;
}

bool fb_ends_with(const char *string, const char *suffix)
{
    size_t length = strlen(string), tail = strlen(suffix);
    return length >= tail && !strcmp(string + length - tail, suffix);
}

bool fb_list_has(const char *list, const char *word)
{
    while (*list) {
        size_t length = strcspn(list, ",|");
        if (length == strlen(word) && !strncmp(list, word, length))
            return true;
        list += length + (list[length] != '\0');
    }
    return false;
}

char *fb_trim(char *string)
{
    while (isspace((unsigned char)*string))
        string++;
    size_t length = strlen(string);
    while (length && isspace((unsigned char)string[length - 1]))
        string[--length] = '\0';
    return string;
}

void fb_lower_case(char *string)
{
    for (; *string; string++)
        *string = (char)(*string >= 'A' && *string <= 'Z' ? *string | 0x20 : *string);
}

/* FNV-1a, with a last stir so that every bit of the result is usable. */
uint64_t fb_hash(const void *bytes, size_t length)
{
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3U;
    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 29;
}

static size_t edit_distance(const char *a, const char *b)
{
    size_t row[64], width = strlen(b);
    if (width >= FB_COUNT(row))
        return SIZE_MAX;
    for (size_t j = 0; j <= width; j++)
        row[j] = j;
    for (size_t i = 1; *a; a++, i++) {
        size_t diagonal = row[0];
        row[0] = i;
        for (size_t j = 1; j <= width; j++) {
            size_t replaced =
                diagonal + (tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]));
            diagonal = row[j];
            row[j] = FB_MIN(replaced, FB_MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[width];
}

fb_hint fb_suggest(const char *word, const char *choices)
{
    fb_hint hint = {""};
    FB_AUTO(fb_strings) list = fb_split(choices, ",|");
    size_t best = FB_MIN(strlen(word) / 3 + 2, 4);
    for (size_t i = 0; i < list.count; i++) {
        size_t distance = edit_distance(word, list.items[i]);
        if (distance < best) {
            best = distance;
            snprintf(hint.text, sizeof hint.text, "; did you mean '%s'?", list.items[i]);
        }
    }
    return hint;
}

char *fb_pair_name(const char *pair)
{
    return fb_format("%.*s", (int)strcspn(pair, "="), pair);
}

const char *fb_pair_value(const char *pair)
{
    return strchr(pair + 1, '=') + 1;
}

const char *fb_pairs_get(const fb_strings *pairs, const char *name)
{
    size_t length = strlen(name);
    for (size_t i = pairs->count; i-- > 0;)
        if (!strncmp(pairs->items[i], name, length) && pairs->items[i][length] == '=')
            return pairs->items[i] + length + 1;
    return NULL;
}
