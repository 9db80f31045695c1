/* The nodes' active ports and their GPUs, as a baseline for `health` and `accept`. */
#include "base/escape.h"
#include "judge/accept/checks.h"

#include <string.h>

void fb_write_active_ports(const json_t *ports, fb_text *yaml)
{
    json_t *port;
    size_t index, count = 0;
    fb_text_add(yaml, "{");
    json_array_foreach (ports, index, port) {
        if (strcmp(fb_json_get(port, "state"), "ACTIVE") != 0)
            continue;
        fb_text_add(yaml, "%s", count++ ? ", " : "");
        fb_escape_yaml(yaml, fb_json_get(port, "device"));
        fb_text_add(yaml, ": %g Gb/s", fmax(0, fb_json_get_real(port, "rate_gbps")));
    }
    fb_text_add(yaml, "}");
}

static const struct {
    const char *field, *key;
} gpu_links[] = {{"nvlinks_up", "nvlinks"},
                 {"pcie_generation", "pcie_generation"},
                 {"pcie_width", "pcie_width"}};

typedef struct node_contents {
    const json_t *ports;
    size_t gpus; /* as a run over the whole node shows them */
    double least[FB_COUNT(gpu_links)], most[FB_COUNT(gpu_links)];
} node_contents;

/* Whether it says anything of a node. */
static bool add_run(node_contents *nodes, const fb_evidence *evidence, size_t number)
{
    const fb_run *run = &evidence->results->runs[number];
    const fb_run_evidence *own = &evidence->runs[number];
    bool found = false;
    json_t *record;
    size_t index;
    if (!own->set_aside && own->node_count && json_object_get(run->record, "gpu_pairs")) {
        node_contents *node = &nodes[own->nodes[0]];
        node->gpus = FB_MAX(node->gpus, json_array_size(json_object_get(run->record, "gpus")));
        found = true;
    }
    json_array_foreach (own->set_aside ? NULL : run->others, index, record) {
        uint32_t node = fb_node_number(&evidence->cluster, fb_json_get(record, "host"));
        if (node == FB_NO_NODE || strcmp(fb_json_get(record, "type"), "gpu") != 0)
            continue;
        for (size_t i = 0; i < FB_COUNT(gpu_links); i++) {
            double value = fb_json_get_real(record, gpu_links[i].field);
            nodes[node].least[i] = fmin(nodes[node].least[i], value);
            nodes[node].most[i] = fmax(nodes[node].most[i], value);
        }
        found = true;
    }
    return found;
}

/* NULL if the results show neither a port nor a GPU. */
static node_contents *find_contents(const fb_evidence *evidence)
{
    node_contents *nodes = fb_alloc(evidence->cluster.count, sizeof *nodes);
    bool found = false;
    json_t *record;
    size_t index;
    for (size_t node = 0; node < evidence->cluster.count; node++)
        for (size_t i = 0; i < FB_COUNT(gpu_links); i++)
            nodes[node].least[i] = nodes[node].most[i] = NAN;
    json_array_foreach (evidence->results->others, index, record) {
        uint32_t node = fb_node_number(&evidence->cluster, fb_json_get(record, "host"));
        if (node == FB_NO_NODE || strcmp(fb_json_get(record, "type"), "ports") != 0)
            continue;
        nodes[node].ports = json_object_get(record, "ports");
        found = true;
    }
    for (size_t run = 0; run < evidence->results->run_count; run++)
        found |= add_run(nodes, evidence, run);
    if (found)
        return nodes;
    free(nodes);
    return NULL;
}

static void write_contents(const node_contents *node, const char *name, fb_text *yaml)
{
    fb_text_add(yaml, "    ports: ");
    fb_write_active_ports(node->ports, yaml);
    fb_text_add(yaml, "\n");
    if (node->gpus)
        fb_text_add(yaml, "    gpus: %zu\n", node->gpus);
    for (size_t i = 0; i < FB_COUNT(gpu_links); i++) {
        /* The inventory has the last word, so the least would excuse a faulty link for good. */
        if (!isnan(node->most[i]))
            fb_text_add(yaml, "    %s: %g\n", gpu_links[i].key, node->most[i]);
        if (node->least[i] < node->most[i])
            fb_warn("the GPUs of %s differ in %s, from %g to %g; the inventory takes the most, so "
                    "lower it if the node is built so",
                    name, gpu_links[i].key, node->least[i], node->most[i]);
    }
}

void fb_write_inventory(const fb_evidence *evidence, fb_text *yaml)
{
    const fb_cluster *cluster = &evidence->cluster;
    FB_AUTO_FREE node_contents *nodes = find_contents(evidence);
    fb_map kinds = {0};
    if (!nodes)
        fb_warn("these results list no RDMA ports and no GPUs, so the rules have no inventory");
    for (size_t node = 0; nodes && node < cluster->count; node++) {
        FB_AUTO(fb_text) contents = {0};
        if (cluster->nodes[node].host != node)
            continue;
        write_contents(&nodes[node], cluster->nodes[node].name, &contents);
        fb_entry *kind = fb_map_at(&kinds, contents.data);
        kind->pointer = kind->pointer ? kind->pointer : fb_alloc(cluster->count, sizeof(bool));
        ((bool *)kind->pointer)[node] = true;
    }
    for (size_t i = 0; i < kinds.count; i++) {
        FB_AUTO_FREE char *hosts = fb_node_list(cluster, kinds.entries[i]->pointer);
        fb_text_add(yaml, "%s  - hosts: ", i ? "" : "inventory:\n");
        fb_escape_yaml(yaml, hosts);
        fb_text_add(yaml, "\n%s", kinds.entries[i]->key);
    }
    fb_free_groups(&kinds);
}
