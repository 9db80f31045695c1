#include "launch/check_placement.h"

#include "base/hosts.h"
#include "base/map.h"

#include <string.h>

static fb_map set_of(char *const *hosts, size_t count)
{
    fb_map set = {0};
    for (size_t i = 0; hosts && i < count; i++) {
        FB_AUTO_FREE char *name = fb_host_key(hosts[i]);
        fb_map_add(&set, name);
    }
    return set;
}

static bool has_only_names(const fb_map *hosts)
{
    FB_FOR_ENTRIES (host, hosts)
        if (!strcmp(host->key, "localhost") || !host->key[strspn(host->key, "0123456789")])
            return false;
    return true;
}

/* Nodes need not call themselves what the launcher calls them. So one is out of place only if it
 * has another host's name, or if others do have theirs. */
static const char *find_stranger(const json_t *hosts, const fb_rank_layout *layout,
                                 const fb_strings *all)
{
    FB_AUTO(fb_map) told = set_of(layout->hosts, (size_t)layout->nodes),
                    known = set_of(all->items, all->count);
    const char *unknown = NULL;
    bool names_agree = false;
    if (!told.count || !has_only_names(&told))
        return NULL;
    for (size_t i = 0; json_is_string(json_array_get(hosts, i)); i++) {
        const char *host = json_string_value(json_array_get(hosts, i));
        FB_AUTO_FREE char *name = fb_host_key(host);
        if (fb_map_find(&told, name))
            names_agree = true;
        else if (fb_map_find(&known, name))
            return host;
        else
            unknown = host;
    }
    return names_agree ? unknown : NULL;
}

fb_status fb_check_placement(const json_t *run, const fb_rank_layout *layout, const fb_strings *all,
                             fb_error *error)
{
    int nodes = (int)fb_json_get_count(json_object_get(run, "params"), "nodes");
    const char *stranger = find_stranger(json_object_get(run, "hosts"), layout, all);
    if (nodes && layout->nodes && nodes != layout->nodes)
        return fb_fail(
            error, FB_UNAVAILABLE,
            "the launcher was told to use %d nodes, but the ranks ran on %d; see that the hosts "
            "are different machines, or give a --launcher that places the ranks",
            layout->nodes, nodes);
    if (stranger)
        return fb_fail(error, FB_UNAVAILABLE,
                       "ranks ran on %s, which the launcher was not told to use; name each host as "
                       "it names itself, or give a --launcher that places the ranks",
                       stranger);
    return FB_OK;
}
