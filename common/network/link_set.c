#include "network/link_set.h"

#include "base/alloc.h"

static uint64_t *word_at(fb_link_set *set, size_t from, size_t index)
{
    while (set->row_count <= from)
        FB_PUSH(set->rows, set->row_count, (struct fb_link_row){0});
    struct fb_link_row *row = &set->rows[from];
    while (row->length <= index)
        FB_PUSH(row->words, row->length, 0);
    return &row->words[index];
}

void fb_link_set_add(fb_link_set *set, fb_link_ends link)
{
    if (link.from == link.to || fb_link_set_has(set, link))
        return;
    *word_at(set, link.from, link.to / 64) |= (uint64_t)1 << link.to % 64;
    set->count++;
}

void fb_link_set_add_all(fb_link_set *set, const fb_link_set *more)
{
    for (size_t from = 0; from < more->row_count; from++) {
        for (size_t i = 0; i < more->rows[from].length; i++) {
            uint64_t *word = word_at(set, from, i);
            set->count += (size_t)__builtin_popcountll(more->rows[from].words[i] & ~*word);
            *word |= more->rows[from].words[i];
        }
    }
}

bool fb_link_set_seek(const fb_link_set *set, fb_link_ends *link)
{
    for (; link->from < set->row_count; link->from++, link->to = 0) {
        const struct fb_link_row *row = &set->rows[link->from];
        for (; link->to / 64 < row->length; link->to = (link->to / 64 + 1) * 64) {
            uint64_t rest = row->words[link->to / 64] >> link->to % 64;
            if (rest) {
                link->to += (uint32_t)__builtin_ctzll(rest);
                return true;
            }
        }
    }
    return false;
}

size_t *fb_links_per_node(const fb_link_set *set, size_t nodes)
{
    size_t *counts = fb_alloc(nodes, sizeof *counts);
    FB_FOR_LINKS (link, set) {
        counts[link.from]++;
        counts[link.to]++;
    }
    return counts;
}

void fb_link_set_free(fb_link_set *set)
{
    for (size_t i = 0; i < set->row_count; i++)
        free(set->rows[i].words);
    free(set->rows);
    *set = (fb_link_set){0};
}
