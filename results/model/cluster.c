#include "results/model/cluster.h"

#include "base/hosts.h"
#include "results/model/machines.h"
#include "results/model/series_key.h"

#include <string.h>

typedef struct naming {
    fb_map *names;     /* every name met, Slurm's first */
    size_t from_slurm; /* how many those are */
    fb_map aliases;    /* a host name, and its short form, to Slurm's name */
    fb_map domains;    /* a short name to its qualified one; `number` is set if it has several */
    fb_machines machines;
} naming;

const fb_benchmark *fb_benchmark_named(const char *name)
{
    const fb_benchmark *benchmark;
    fb_error unknown;
    return fb_find_benchmark(name, &benchmark, &unknown) ? NULL : benchmark;
}

fb_reach fb_reach_of(const char *name)
{
    const fb_benchmark *benchmark = fb_benchmark_named(name);
    if (!benchmark || benchmark->on_gpu)
        return FB_SOME_RANKS;
    if (benchmark->columns.links)
        return FB_ALL_LINKS;
    return benchmark->whole_fabric || benchmark->columns.ranks ? FB_ALL_NODES : FB_SOME_RANKS;
}

bool fb_stays_in_node(const char *name)
{
    const fb_benchmark *benchmark = fb_benchmark_named(name);
    return benchmark && benchmark->local_api;
}

/* The ":3" of "node1:3", or "". */
static const char *rank_suffix(const char *name)
{
    const char *colon = strchr(name, ':');
    return colon && colon > name && colon[1] && !colon[1 + strspn(colon + 1, "0123456789")]
               ? colon
               : name + strlen(name);
}

/* Without the domain, unless it is an address. */
static char *short_name(const char *host)
{
    return host[strspn(host, "0123456789.")] && *host != '.'
               ? fb_format("%.*s", (int)strcspn(host, "."), host)
               : fb_format("%s", host);
}

static void add_name(naming *n, const char *name)
{
    if (!name || !*name)
        return;
    char *host = fb_format("%.*s", (int)(rank_suffix(name) - name), name);
    fb_map_add(n->names, host);
    fb_map_add(n->names, name);
    free(host);
}

static void add_names(naming *n, const json_t *array)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        add_name(n, json_string_value(json_array_get(array, i)));
}

static void add_slurm_names(naming *n, const json_t *run)
{
    const json_t *hostnames = json_object_get(run, "hostnames");
    for (size_t i = 0; i < json_array_size(hostnames); i++) {
        const char *hostname = json_string_value(json_array_get(hostnames, i)),
                   *name = json_string_value(json_array_get(json_object_get(run, "hosts"), i));
        if (!hostname || !name || !*name)
            continue;
        char *brief = short_name(hostname);
        add_name(n, name);
        fb_map_set(&n->aliases, hostname, "%s", name);
        fb_map_set(&n->aliases, brief, "%s", name);
        free(brief);
    }
}

static void add_link_ends(naming *n, const fb_results *results)
{
    bool *met = fb_alloc(results->strings.count, sizeof *met);
    for (size_t c = 0; c < results->curve_count; c++) {
        const fb_curve *curve = &results->curves[c];
        if (!curve->has_links || fb_reach_of(curve->series->benchmark) != FB_ALL_LINKS)
            continue;
        const fb_row *last = &curve->rows[curve->row_count - 1];
        for (const fb_sample *s = curve->rows->samples; s < last->samples + last->count; s++)
            fb_mark_link_ends(s, met);
    }
    for (size_t i = 0; i < results->strings.count; i++)
        if (met[i])
            add_name(n, results->strings.entries[i]->key);
    free(met);
}

static void collect_names(naming *n, const fb_results *results)
{
    json_t *record;
    size_t index;
    for (size_t i = 0; i < results->run_count; i++)
        add_slurm_names(n, results->runs[i].record);
    n->from_slurm = n->names->count;
    add_link_ends(n, results);
    for (size_t i = 0; i < results->run_count; i++) {
        const fb_run *run = &results->runs[i];
        const char *label = fb_key_value(&results->series[run->series], "labels.node");
        /* A node is called by the first of its names, which should hold from anywhere. */
        if (!fb_same_host(label, "localhost") && !fb_starts_with(label, "127."))
            add_name(n, label);
        add_names(n, json_object_get(run->record, "hosts"));
        add_name(n, label);
        json_array_foreach (json_object_get(run->record, "ports"), index, record)
            add_name(n, fb_json_get(record, "host"));
        json_array_foreach (run->ports, index, record)
            add_name(n, fb_json_get(record, "host"));
    }
    json_array_foreach (results->others, index, record) {
        add_names(n, json_object_get(record, "failed_nodes"));
        if (fb_list_has("node,ports", fb_json_get(record, "type")))
            add_name(n, fb_json_get(record, "host"));
        add_name(n, fb_json_get(record, "src"));
        add_name(n, fb_json_get(record, "dst"));
    }
}

/* n1.rack1 and n1.rack2 are two nodes, so those keep their domains. */
static void note_domains(naming *n, const fb_map *names)
{
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->entries[i]->key;
        char *brief = short_name(name);
        if (!*rank_suffix(name) && strcmp(brief, name) != 0) {
            fb_entry *domain = fb_map_at(&n->domains, brief);
            domain->number |= domain->text && strcmp(domain->text, name) != 0;
            fb_map_set(&n->domains, brief, "%s", name);
        }
        free(brief);
    }
}

/* An fb_name_key. */
static char *host_key(const void *state, const char *host)
{
    const naming *n = state;
    const fb_entry *met = fb_map_find(n->names, host);
    if (!(met && met->index < n->from_slurm) && fb_map_find(&n->aliases, host))
        host = fb_map_get(&n->aliases, host);
    char *brief = short_name(host);
    const fb_entry *domain = fb_map_find(&n->domains, brief);
    if (!domain || !domain->number)
        return brief;
    free(brief);
    return fb_format("%s", host);
}

static void number_name(fb_cluster *cluster, const naming *n, fb_map *keys, fb_entry *name)
{
    const char *suffix = rank_suffix(name->key);
    char *host = fb_format("%.*s", (int)(suffix - name->key), name->key),
         *brief = host_key(n, host);
    const char *machine = fb_machine_of(&n->machines, brief);
    char *key = fb_format("%s%s", machine, suffix);
    name->number = fb_map_at(keys, key)->index;
    if (name->number == cluster->count) {
        FB_PUSH(cluster->nodes, cluster->count,
                (fb_node){.name = name->key,
                          .wired_name = name->key,
                          .slurm_name = fb_format("%s", name->index < n->from_slurm ? host : brief),
                          .host = (uint32_t)fb_map_at(keys, machine)->index,
                          .is_shared_name = fb_map_find(&n->machines.namesakes, brief)});
        cluster->host_count += !*suffix;
    }
    free(key);
    free(brief);
    free(host);
}

static void find_wired_names(fb_cluster *cluster, const naming *n, const fb_map *keys,
                             const fb_wiring *wiring)
{
    FB_FOR_ENTRIES (place, &wiring->hosts) {
        char *key = host_key(n, place->key);
        const fb_entry *found = fb_map_find(keys, fb_machine_of(&n->machines, key));
        free(key);
        if (!found)
            continue;
        fb_node *node = &cluster->nodes[found->index];
        node->wired_name = place->key;
        if (!wiring->has_cables && fb_map_find(n->names, node->name)->index >= n->from_slurm) {
            free(node->slurm_name);
            node->slurm_name = fb_format("%s", place->key);
        }
    }
}

void fb_cluster_open(fb_cluster *cluster, const fb_results *results, const fb_strings *required,
                     const fb_wiring *wiring)
{
    *cluster = (fb_cluster){0};
    naming n = {.names = &cluster->numbers};
    fb_map keys = {0};
    collect_names(&n, results);
    for (size_t i = 0; i < required->count; i++)
        add_name(&n, required->items[i]);
    note_domains(&n, n.names);
    fb_find_machines(&n.machines, results, host_key, &n);
    for (size_t i = 0; i < n.names->count; i++)
        number_name(cluster, &n, &keys, n.names->entries[i]);
    for (size_t i = 0; i < required->count; i++)
        cluster->nodes[fb_node_number(cluster, required->items[i])].required = true;
    if (wiring)
        find_wired_names(cluster, &n, &keys, wiring);
    cluster->by_string = fb_alloc(results->strings.count, sizeof *cluster->by_string);
    for (size_t i = 0; i < results->strings.count; i++)
        cluster->by_string[i] = fb_node_number(cluster, results->strings.entries[i]->key);
    fb_map_free(&keys);
    fb_machines_free(&n.machines);
    fb_map_free(&n.aliases);
    fb_map_free(&n.domains);
}

void fb_cluster_free(fb_cluster *cluster)
{
    for (size_t i = 0; i < cluster->count; i++)
        free(cluster->nodes[i].slurm_name);
    free(cluster->nodes);
    free(cluster->by_string);
    fb_map_free(&cluster->numbers);
}

uint32_t fb_node_number(const fb_cluster *cluster, const char *name)
{
    const fb_entry *entry = name ? fb_map_find(&cluster->numbers, name) : NULL;
    return entry ? (uint32_t)entry->number : FB_NO_NODE;
}

void fb_add_node(fb_nodes *nodes, uint32_t node)
{
    if (node != FB_NO_NODE)
        FB_PUSH(nodes->items, nodes->count, node);
}

void fb_nodes_free(fb_nodes *nodes)
{
    free(nodes->items);
}

char *fb_node_list(const fb_cluster *cluster, const fb_nodes *chosen)
{
    FB_AUTO(fb_map) names = {0};
    for (size_t i = 0; i < (chosen ? chosen->count : cluster->count); i++) {
        const fb_node *node = &cluster->nodes[chosen ? chosen->items[i] : i];
        fb_map_add(&names, cluster->nodes[node->host].slurm_name);
    }
    FB_AUTO(fb_strings) sorted = fb_map_sorted_keys(&names);
    return fb_compress_hosts(&sorted);
}
