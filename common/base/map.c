#include "base/map.h"

#include <stdlib.h>
#include <string.h>

/* That of the key, or the empty one where it belongs. At least half of the slots are empty. */
static fb_entry **slot_for(const fb_map *map, const char *key, uint64_t hash)
{
    for (size_t at = hash;; at++) {
        fb_entry **slot = &map->slots[at & (map->slot_count - 1)];
        if (!*slot || ((*slot)->hash == hash && !strcmp((*slot)->key, key)))
            return slot;
    }
}

static void double_slots(fb_map *map)
{
    free(map->slots);
    map->slot_count = FB_MAX(2 * map->slot_count, 8);
    map->slots = fb_alloc(map->slot_count, sizeof(fb_entry *));
    FB_FOR_ENTRIES (entry, map)
        *slot_for(map, entry->key, entry->hash) = (fb_entry *)entry;
}

fb_entry *fb_map_find(const fb_map *map, const char *key)
{
    return map->count ? *slot_for(map, key, fb_hash(key, strlen(key))) : NULL;
}

fb_entry *fb_map_at(fb_map *map, const char *key)
{
    if (2 * map->count >= map->slot_count)
        double_slots(map);
    size_t length = strlen(key);
    uint64_t hash = fb_hash(key, length);
    fb_entry **slot = slot_for(map, key, hash);
    if (*slot)
        return *slot;
    fb_entry *entry = *slot = fb_alloc(1, sizeof *entry + length + 1);
    *entry =
        (fb_entry){.key = memcpy(entry + 1, key, length + 1), .hash = hash, .index = map->count};
    FB_PUSH(map->entries, map->count, entry);
    return entry;
}

void *fb_map_block(fb_map *map, const char *key, size_t bytes)
{
    fb_entry *entry = fb_map_at(map, key);
    if (!entry->pointer)
        entry->pointer = fb_alloc(1, bytes);
    return entry->pointer;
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

void fb_map_free(fb_map *map)
{
    for (size_t i = 0; i < map->count; i++) {
        free(map->entries[i]->text);
        free(map->entries[i]);
    }
    free(map->slots);
    free(map->entries);
    *map = (fb_map){0};
}

void fb_free_groups(fb_map *groups)
{
    for (size_t i = 0; i < groups->count; i++)
        free(groups->entries[i]->pointer);
    fb_map_free(groups);
}
