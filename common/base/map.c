#include "base/map.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* By hash first, because many keys are long and share their start. */
static int by_key(const void *first, const void *second)
{
    const fb_entry *a = first, *b = second;
    return a->hash != b->hash ? FB_ORDER(a->hash, b->hash) : strcmp(a->key, b->key);
}

fb_entry *fb_map_find(const fb_map *map, const char *key)
{
    fb_entry wanted = {.key = key, .hash = fb_hash(key, strlen(key))};
    fb_entry **found = tfind(&wanted, &map->tree, by_key);
    return found ? *found : NULL;
}

fb_entry *fb_map_at(fb_map *map, const char *key)
{
    fb_entry *entry = fb_map_find(map, key);
    if (entry)
        return entry;
    size_t length = strlen(key);
    entry = fb_alloc(1, sizeof *entry + length + 1);
    entry->key = memcpy(entry + 1, key, length + 1);
    entry->hash = fb_hash(key, length);
    entry->index = map->count;
    if (!tsearch(entry, &map->tree, by_key))
        fb_die(FB_ERROR, "out of memory for a map of %zu keys", map->count);
    FB_PUSH(map->entries, map->count, entry);
    return entry;
}

bool fb_map_add(fb_map *map, const char *key)
{
    size_t before = map->count;
    return fb_map_at(map, key)->index == before;
}

const char *fb_map_get(const fb_map *map, const char *key)
{
    const fb_entry *entry = fb_map_find(map, key);
    return entry && entry->text ? entry->text : "";
}

void fb_map_set(fb_map *map, const char *key, const char *format, ...)
{
    FB_FORMATTED(text, format);
    fb_entry *entry = fb_map_at(map, key);
    free(entry->text);
    entry->text = fb_copy(text);
}

fb_strings fb_map_sorted_keys(const fb_map *map)
{
    fb_strings keys = {0};
    for (size_t i = 0; i < map->count; i++)
        fb_strings_add(&keys, "%s", map->entries[i]->key);
    fb_strings_sort(&keys);
    return keys;
}

static void free_entry(void *entry)
{
    free(((fb_entry *)entry)->text);
    free(entry);
}

void fb_map_free(fb_map *map)
{
    tdestroy(map->tree, free_entry);
    free(map->entries);
    *map = (fb_map){0};
}

void fb_free_groups(fb_map *groups)
{
    for (size_t i = 0; i < groups->count; i++)
        free(groups->entries[i]->pointer);
    fb_map_free(groups);
}
