/* Tells a bad switch from a bad node from a bad link: each is suspect when most of its links are
 * poor, and its links then count against nobody else. */
#include "base/units.h"
#include "judge/accept/checks.h"

#include <string.h>

#define MOST_OF_A_SWITCH 0.75
#define MOST_OF_A_NODE 0.5
#define NEARLY_ALL 0.95
enum { MOST_LISTED_LINKS = 100000 };

/* A node or a switch, and those of its links to others that nothing explains yet. */
typedef struct group {
    const char *name; /* NULL if it cannot be a suspect */
    size_t links, poor;
    bool chosen;
} group;

typedef struct search {
    fb_blame *blame;
    size_t nodes, count;
    group *groups;
    size_t *group_of;        /* by node */
    const char **suspect_of; /* the blame's `nodes` or `switches` */
} search;

const char *fb_culprit(const fb_blame *blame, fb_link_ends link, int side)
{
    uint32_t own = side ? link.to : link.from;
    if (blame->switches[link.from] != blame->switches[link.to])
        return blame->switches[own];
    return blame->nodes[own];
}

/* `change` is 1, or -1 to take the link back. */
static void count_link(const search *s, fb_link_ends link, size_t change)
{
    group *ends[2] = {&s->groups[s->group_of[link.from]], &s->groups[s->group_of[link.to]]};
    if (ends[0] == ends[1] || fb_culprit(s->blame, link, 0) || fb_culprit(s->blame, link, 1))
        return;
    for (int side = 0; side < 2; side++) {
        ends[side]->links += change;
        ends[side]->poor += change * fb_link_set_has(&s->blame->poor, link);
    }
}

static double poor_share(const group *g)
{
    return g->name && g->poor >= 2 ? (double)g->poor / (double)g->links : 0;
}

static void explain_links_of(const search *s, uint32_t node)
{
    for (uint32_t other = 0; other < s->nodes; other++) {
        fb_link_ends link = fb_either_way((fb_link_ends){node, other});
        if (fb_link_set_has(&s->blame->measured, link))
            count_link(s, link, (size_t)-1);
    }
    s->suspect_of[node] = s->groups[s->group_of[node]].name;
}

/* Suspects those with the highest share of poor links, again and again while it is above `most`. */
static void suspect_worst(const search *s, double most, fb_map *suspects, const char *why)
{
    FB_FOR_LINKS (link, &s->blame->measured)
        count_link(s, link, 1);
    for (;;) {
        double highest = 0;
        for (const group *g = s->groups; g < s->groups + s->count; g++)
            highest = FB_MAX(highest, poor_share(g));
        if (highest <= most)
            return;
        for (group *g = s->groups; g < s->groups + s->count; g++)
            if ((g->chosen = poor_share(g) >= highest) && !fb_map_find(suspects, g->name))
                fb_map_set(suspects, g->name, "%zu of its %zu links fail '%s'", g->poor, g->links,
                           why);
        for (uint32_t node = 0; node < s->nodes; node++)
            if (s->groups[s->group_of[node]].chosen)
                explain_links_of(s, node);
    }
}

static void suspect_switches(fb_acceptance *acceptance, search *s, const char *why)
{
    const fb_cluster *cluster = &acceptance->evidence.cluster;
    FB_AUTO(fb_map) switches = {0};
    FB_AUTO_FREE size_t *links = fb_links_per_node(&s->blame->measured, s->nodes);
    for (size_t node = 0; node < s->nodes; node++) {
        const char *name = fb_map_get(&cluster->switch_of, cluster->nodes[node].name);
        fb_entry *entry = fb_map_at(&switches, name);
        s->group_of[node] = entry->index;
        /* A switch with one node cannot be told from that node. */
        if (links[node] && entry->number++ && *name)
            s->groups[entry->index].name = name;
    }
    s->count = switches.count;
    s->suspect_of = s->blame->switches;
    suspect_worst(s, MOST_OF_A_SWITCH, &acceptance->switches, why);
}

const char *fb_suspect_link(fb_acceptance *acceptance, const fb_figure *link, const char *why)
{
    if (acceptance->links.count == MOST_LISTED_LINKS) {
        acceptance->unlisted_links++;
        return NULL;
    }
    bool ordered = strverscmp(link->src, link->dst) <= 0;
    const char *src = ordered ? link->src : link->dst, *dst = ordered ? link->dst : link->src;
    FB_AUTO_FREE char *key = fb_format("%s %s", src, dst);
    FB_AUTO_FREE char *reason =
        link->fault ? fb_format("%s to %s %s", link->src, link->dst, link->fault)
                    : fb_format("%s to %s fails '%s' with %s %s", link->src, link->dst, why,
                                fb_figure_word(link->value).text, link->unit);
    if (fb_map_add(&acceptance->links, key))
        fb_map_at(&acceptance->links, key)->pointer =
            json_pack("{ss,ss,so}", "src", src, "dst", dst, "reason", fb_json_string(reason));
    return fb_map_at(&acceptance->links, key)->key;
}

void fb_find_suspects(fb_acceptance *acceptance, fb_blame *blame, const char *why)
{
    const fb_cluster *cluster = &acceptance->evidence.cluster;
    FB_AUTO_FREE group *groups = fb_alloc(cluster->count, sizeof *groups);
    FB_AUTO_FREE size_t *group_of = fb_alloc(cluster->count, sizeof *group_of);
    search s = {blame, cluster->count, .groups = groups, .group_of = group_of};
    blame->nodes = fb_alloc(cluster->count, sizeof(char *));
    blame->switches = fb_alloc(cluster->count, sizeof(char *));
    blame->nobody = blame->measured.count > 1 &&
                    (double)blame->poor.count >= NEARLY_ALL * (double)blame->measured.count;
    if (blame->nobody) {
        fb_strings_add(&acceptance->notes,
                       "nearly every link fails '%s', so no one node is to blame: look at the "
                       "limit, the settings and the fabric",
                       why);
        return;
    }
    if (cluster->switch_of.count)
        suspect_switches(acceptance, &s, why);
    for (size_t node = 0; node < cluster->count; node++) {
        groups[node] = (group){.name = cluster->nodes[node].name};
        group_of[node] = node;
    }
    s.count = cluster->count;
    s.suspect_of = blame->nodes;
    suspect_worst(&s, MOST_OF_A_NODE, &acceptance->nodes, why);
}

void fb_blame_free(fb_blame *blame)
{
    fb_link_set_free(&blame->measured);
    fb_link_set_free(&blame->poor);
    free(blame->nodes);
    free(blame->switches);
}
