/* Which nodes are each other's peers, and which of their ports count. */
#include "judge/accept/checks.h"
#include "stats/summary.h"

#include <string.h>

/* Nodes with other adapters or GPUs than most are a kind if there are this many. Those that only
 * lack some could all be faulty, so they must also be one in COMMON_KIND. */
enum { FEWEST_OF_A_KIND = 3, COMMON_KIND = 8 };

static bool is_counted_host(const fb_evidence *evidence, uint32_t node)
{
    return evidence->cluster.nodes[node].host == node && !evidence->nodes[node]->left_out;
}

/* Whatever their state, which may be a fault. */
static char *devices_of(const fb_evidence *evidence, const fb_subject *node)
{
    FB_AUTO(fb_strings) names = {0};
    for (size_t i = 0; i < node->part_count; i++)
        if (node->parts[i]->kind == FB_PORT)
            fb_strings_add(&names, "%s", node->parts[i]->own_name);
    if (fb_find_fact(&evidence->facts, node, FB_GPU_MODELS))
        fb_strings_add(&names, "GPUs");
    fb_strings_sort(&names);
    return fb_strings_join(&names, ",");
}

static bool only_lacks(const char *own, const char *usual)
{
    FB_AUTO(fb_strings) names = fb_split(own, ",");
    for (size_t i = 0; i < names.count; i++)
        if (!fb_list_has(usual, names.items[i]))
            return false;
    return true;
}

static void tell_kinds(fb_acceptance *acceptance)
{
    fb_evidence *evidence = &acceptance->evidence;
    FB_AUTO(fb_text) told = {0};
    fb_map kinds = {0};
    const fb_entry *usual = NULL;
    size_t hosts = 0;
    for (uint32_t i = 0; i < evidence->cluster.count; i++) {
        FB_AUTO_FREE char *devices = devices_of(evidence, evidence->nodes[i]);
        if (is_counted_host(evidence, i) && ++hosts)
            FB_GROUP(&kinds, devices, uint32_t, i);
    }
    FB_FOR_ENTRIES (kind, &kinds)
        usual = !usual || kind->number > usual->number ? kind : usual;
    FB_FOR_ENTRIES (kind, &kinds) {
        if (!usual || kind == usual || kind->number < FEWEST_OF_A_KIND ||
            (only_lacks(kind->key, usual->key) && COMMON_KIND * kind->number < hosts))
            continue;
        FB_AUTO_FREE char *list = fb_node_list(&evidence->cluster, FB_GROUPED_NODES(kind));
        fb_text_join(&told, "; ", "%.200s have %.200s", list, *kind->key ? kind->key : "none");
        for (size_t i = 0; i < kind->number; i++)
            evidence->nodes[((uint32_t *)kind->pointer)[i]]->family = evidence->family_count;
        evidence->family_count++;
    }
    if (usual && told.length)
        fb_add_note(
            &acceptance->cautions, NULL, FB_NO_NODE,
            "Nodes are of several kinds, each held only against its like: most have %.200s; "
            "%.600s. If they should be alike, give an 'inventory'.",
            *usual->key ? usual->key : "no RDMA port", told.data);
    fb_free_groups(&kinds);
}

/* `health --write-rules` gives each node an entry of its own, so those go by what they say. */
static char *key_of(const fb_inventory *entry)
{
    fb_text key = {0};
    fb_text_add(&key, "%p", entry && entry->hosts.count == 1 ? NULL : (const void *)entry);
    for (size_t i = 0; entry && i < entry->ports.count; i++)
        fb_text_add(&key, " %s %g", entry->ports.items[i], entry->gbps[i]);
    fb_text_add(&key, " %g", entry ? entry->least[FB_GPU_COUNT] : -1);
    return fb_text_take(&key);
}

static void follow_inventory(fb_acceptance *acceptance)
{
    fb_evidence *evidence = &acceptance->evidence;
    FB_AUTO(fb_map) kinds = {0};
    for (uint32_t i = 0; i < evidence->cluster.count; i++) {
        fb_subject *node = evidence->nodes[i];
        const fb_inventory *entry = fb_inventory_of(acceptance->rules, node->name);
        FB_AUTO_FREE char *key = key_of(entry);
        if (!is_counted_host(evidence, i))
            continue;
        node->family = fb_map_at(&kinds, key)->index;
        for (size_t k = 0; entry && k < node->part_count; k++)
            node->parts[k]->left_out = node->parts[k]->kind == FB_PORT &&
                                       fb_strings_find(&entry->ports, node->parts[k]->own_name) < 0;
    }
    evidence->family_count = FB_MAX(kinds.count, 1);
}

/* A node lacks a port that half of its kind have, unless it has as much rate in all: then the port
 * only has another name. */
static void expect_usual_ports(fb_evidence *evidence, size_t family)
{
    size_t count = evidence->cluster.count, listed = 0;
    FB_AUTO_FREE double *totals = fb_alloc(2 * count, sizeof *totals);
    FB_AUTO_FREE bool *is_peer = fb_alloc(count, sizeof *is_peer);
    FB_AUTO(fb_map) owners = {0};
    double *sorted = totals + count;
    for (uint32_t node = 0; node < count; node++)
        is_peer[node] = is_counted_host(evidence, node) && evidence->nodes[node]->family == family;
    FB_FOR_FACTS (port, &evidence->facts) {
        if (port->attribute != FB_PORT_RATE || !is_peer[port->subject->node])
            continue;
        totals[port->subject->node] += fmax(0, port->value);
        fb_map_at(&owners, port->kind)->number++;
    }
    for (size_t node = 0; node < count; node++)
        if ((is_peer[node] &= evidence->listings[node] > 0))
            sorted[listed++] = totals[node];
    fb_sort_values(sorted, listed);
    for (size_t node = 0; node < count; node++) {
        if (!is_peer[node] || totals[node] >= sorted[listed / 2] * (1 - 1e-9))
            continue;
        FB_FOR_ENTRIES (port, &owners)
            if (2 * port->number >= listed)
                fb_expect_port(&evidence->facts, evidence->nodes[node], port->key);
    }
}

void fb_sort_nodes_into_kinds(fb_acceptance *acceptance)
{
    if (acceptance->rules->inventory_count) {
        follow_inventory(acceptance);
        return;
    }
    tell_kinds(acceptance);
    for (size_t family = 0; family < acceptance->evidence.family_count; family++)
        expect_usual_ports(&acceptance->evidence, family);
}

bool *fb_nodes_off_rail(const fb_acceptance *acceptance, const char *device)
{
    const fb_evidence *evidence = &acceptance->evidence;
    FB_AUTO_FREE char *name = fb_format("%s%s", device, strchr(device, ':') ? "" : ":1");
    FB_AUTO_FREE bool *has_it = fb_alloc(evidence->family_count, sizeof *has_it);
    bool *off = fb_alloc(evidence->cluster.count, sizeof *off), any = false;
    FB_FOR_FACTS (port, &evidence->facts)
        if (port->attribute == FB_PORT_RATE && !strcmp(port->kind, name) && port->best >= 0 &&
            fb_is_judged(port->subject))
            any = has_it[port->subject->whole->family] = true;
    for (size_t i = 0; any && i < evidence->cluster.count; i++)
        off[i] = !has_it[evidence->nodes[evidence->cluster.nodes[i].host]->family];
    return off;
}
