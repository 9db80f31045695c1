/* A map with strings as keys, which remembers the order in which they were added. */
#pragma once

#include "base/text.h"

/* An entry keeps its address until the map is freed. Its values start as zero. */
typedef struct fb_entry {
    const char *key;
    uint64_t hash;
    size_t index;  /* its place in the map's `entries` */
    size_t number; /* a value, or a count */
    char *text;    /* a value that the map frees */
    void *pointer; /* a value that the caller frees */
} fb_entry;

/* A zeroed fb_map is empty. */
typedef struct fb_map {
    fb_entry **entries;
    size_t count;
    fb_entry **slots; /* the same, by their hashes */
    size_t slot_count;
} fb_map;

/* NULL if the key is absent. */
fb_entry *fb_map_find(const fb_map *map, const char *key);
/* The key's entry, which is added if it is absent. The key is copied. */
fb_entry *fb_map_at(fb_map *map, const char *key) __attribute__((returns_nonnull));
/* The key's `pointer`, which gets that many zeroed bytes if it has none. fb_free_groups frees it.
 */
void *fb_map_block(fb_map *map, const char *key, size_t bytes);
/* Adds the key, and says whether it was absent. */
bool fb_map_add(fb_map *map, const char *key);

/* The key's text, or "". */
const char *fb_map_get(const fb_map *map, const char *key) __attribute__((returns_nonnull));
void fb_map_set(fb_map *map, const char *key, const char *format, ...) FB_PRINTF(3, 4);

/* In the order of fb_strings_sort. */
fb_strings fb_map_sorted_keys(const fb_map *map);
void fb_map_free(fb_map *map);

/* In the order in which they were added. */
#define FB_FOR_ENTRIES(entry, map) \
    for (fb_entry **entry##_at = (map)->entries, *(entry); \
         entry##_at && entry##_at < (map)->entries + (map)->count && ((entry) = *entry##_at); \
         entry##_at++)

/* Adds an item to the key's group: an array of `number` items, at its `pointer`. */
#define FB_GROUP(map, key, type, ...) \
    do { \
        fb_entry *group_entry = fb_map_at(map, key); \
        type *group_items = group_entry->pointer; \
        FB_PUSH(group_items, group_entry->number, __VA_ARGS__); \
        group_entry->pointer = group_items; \
    } while (0)
/* Frees each `pointer` too. */
void fb_free_groups(fb_map *groups);
