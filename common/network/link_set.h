/* A set of links between numbered nodes, at one bit for each. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct fb_link_ends {
    uint32_t from, to;
} fb_link_ends;

/* A zeroed set is empty. */
typedef struct fb_link_set {
    struct fb_link_row {
        uint64_t *words;
        size_t length;
    } * rows; /* by `from` */
    size_t row_count, count;
} fb_link_set;

/* The same for both directions. */
static inline fb_link_ends fb_either_way(fb_link_ends link)
{
    return link.from < link.to ? link : (fb_link_ends){link.to, link.from};
}

static inline size_t fb_pairs_among(size_t nodes)
{
    return nodes ? nodes * (nodes - 1) / 2 : 0;
}

static inline bool fb_link_set_has(const fb_link_set *set, fb_link_ends link)
{
    return set->rows && link.from < set->row_count && link.to / 64 < set->rows[link.from].length &&
           set->rows[link.from].words[link.to / 64] >> link.to % 64 & 1;
}

/* Moves `link` on to the first member that is not before it. False if there is none. */
bool fb_link_set_seek(const fb_link_set *set, fb_link_ends *link);
#define FB_FOR_LINKS(link, set) \
    for (fb_link_ends link = {0, 0}; fb_link_set_seek(set, &(link)); (link).to++)

/* A node's link to itself is left out. */
void fb_link_set_add(fb_link_set *set, fb_link_ends link);
void fb_link_set_add_all(fb_link_set *set, const fb_link_set *more);
/* How many links each of `nodes` nodes has. The caller frees the array. */
size_t *fb_links_per_node(const fb_link_set *set, size_t nodes);
void fb_link_set_free(fb_link_set *set);
