#include "results/evidence/read_runs.h"

#include "results/evidence/devices.h"

#include <string.h>

typedef struct reader {
    fb_evidence *evidence;
    fb_facts *facts;
    fb_run_evidence *own;
    size_t run;
    fb_map listed; /* by a port's name: in how many lists of all its node's ports it is */
    fb_map models; /* by a node's name: those of its GPUs, as "A + B" */
} reader;

size_t fb_gpus_used(const fb_run_setup *setup)
{
    return json_array_size(json_object_get(setup->record, "gpus"));
}

/* NULL for an unknown host. */
static fb_subject *host_of(const reader *r, const json_t *record)
{
    const fb_cluster *cluster = &r->evidence->cluster;
    uint32_t node = fb_node_number(cluster, fb_json_get(record, "host"));
    return node == FB_NO_NODE ? NULL : r->evidence->nodes[cluster->nodes[node].host];
}

static fb_fact about_port(const reader *r, fb_subject *node, const json_t *port)
{
    const char *device = fb_json_get(port, "device");
    return (fb_fact){fb_subject_at(&r->facts->subjects, FB_PORT, node, device), .kind = device,
                     .run = r->run};
}

static void read_port(reader *r, fb_subject *node, const json_t *port, bool listed)
{
    if (!node || !*fb_json_get(port, "device") || !*fb_json_get(port, "state"))
        return;
    fb_fact like = about_port(r, node, port);
    fb_read_port_rate(r->facts, like, port);
    fb_map_at(&r->listed, like.subject->name)->number += listed;
}

static bool lists_all_ports(const fb_run_evidence *own)
{
    return !own->set_aside && json_object_get(own->setup->record, "port_count");
}

static void read_used_ports(reader *r)
{
    fb_run_evidence *own = r->own;
    json_t *port;
    size_t index;
    for (size_t i = 0; lists_all_ports(own) && i < own->nodes.count; i++)
        r->evidence->listings[r->evidence->cluster.nodes[own->nodes.items[i]].host]++;
    json_array_foreach (json_object_get(own->setup->record, "ports"), index, port) {
        read_port(r, host_of(r, port), port, false);
        if (host_of(r, port))
            fb_add_node(&own->used_rdma, host_of(r, port)->node);
        /* Of an odd number of nodes, one sits out. */
        if (own->scale > 1 && !strcmp(own->setup->benchmark, "bisection"))
            own->nominal += 125 * fb_json_get_real(port, "rate_gbps") *
                            (double)(own->scale - own->scale % 2) / (double)own->scale;
    }
    own->nominal = own->used_rdma.count >= own->scale ? own->nominal : 0;
    json_array_foreach (own->run->ports, index, port) {
        if (!host_of(r, port))
            continue;
        fb_fact like = about_port(r, host_of(r, port), port);
        FB_AUTO_FREE char *key = fb_format("%zu %zu", r->run, like.subject->index);
        fb_read_counter_growth(r->facts, like, port);
        fb_map_add(&r->evidence->watched, key);
        fb_add_node(&own->read_counters, like.subject->node);
    }
}

static void read_wiring(reader *r, const json_t *pairs)
{
    fb_run_evidence *own = r->own;
    double known = 0, nvlink = 0, peer_access = 0;
    json_t *item;
    size_t index;
    json_array_foreach (pairs, index, item) {
        const char *link = fb_json_get(item, "link");
        fb_gpu_pair pair = {fb_json_get(item, "src"),
                            fb_json_get(item, "dst"),
                            !strcmp(link, "nvlink") ? FB_NVLINK_PATH
                            : !strcmp(link, "pcie") ? FB_PCIE_PATH
                                                    : FB_ANY_PATH,
                            fb_json_get_flag(item, "peer_access"),
                            fb_json_get_real(item, "performance_rank"),
                            fb_json_get_real(item, "pcie_distance")};
        FB_PUSH(own->pairs, own->pair_count, pair);
        known += pair.link != FB_ANY_PATH;
        nvlink += pair.link == FB_NVLINK_PATH;
        peer_access += pair.peer_access;
    }
    /* Only a run over a whole node has these. */
    if (!pairs || !own->on_gpus || !own->nodes.count)
        return;
    fb_fact like = {r->evidence->nodes[own->nodes.items[0]], .run = r->run};
    FB_AUTO_FREE char *kind = fb_format("%zu %s", own->pair_count, own->gpus->model);
    fb_add_fact(r->facts, like, FB_GPU_COUNT, (double)own->gpu_count, "");
    like.kind = kind;
    fb_add_fact(r->facts, like, FB_KNOWN_PAIRS, known, "");
    fb_add_fact(r->facts, like, FB_PEER_PAIRS, peer_access, "");
    if (known == (double)own->pair_count)
        fb_add_fact(r->facts, like, FB_NVLINK_PAIRS, nvlink, "");
}

static void add_model(reader *r, fb_subject *node, const char *model)
{
    FB_AUTO(fb_strings) models = fb_split(fb_map_get(&r->models, node->name), "+");
    fb_strings_add_once(&models, model);
    fb_strings_sort(&models);
    FB_AUTO_FREE char *list = fb_strings_join(&models, " + ");
    fb_map_set(&r->models, node->name, "%s", list);
    fb_add_fact(r->facts, (fb_fact){node, .run = r->run}, FB_GPU_MODELS, 0, list);
}

/* `recorded` has the UUIDs of its `gpu` records. A retest takes those of some nodes out. */
static void read_used_gpus(reader *r, const fb_map *recorded)
{
    fb_run_evidence *own = r->own;
    FB_AUTO(fb_map) counts = {0};
    json_t *item;
    size_t index;
    json_array_foreach (json_object_get(own->setup->record, "gpus"), index, item) {
        fb_used_gpu gpu = {fb_json_get(item, "name"), fb_json_get(item, "pci"),
                           fb_json_get_count(item, "ordinal"),
                           fb_map_find(recorded, fb_json_get(item, "uuid")) ||
                               (recorded->count && own->run->superseded_hosts.count)};
        fb_subject *node =
            own->nodes.count == 1 ? r->evidence->nodes[own->nodes.items[0]] : host_of(r, item);
        FB_PUSH(own->gpus, own->gpu_count, gpu);
        if (node && *gpu.model && (!own->set_aside || own->on_gpus))
            add_model(r, node, gpu.model);
        if (!node || !own->imported || own->nodes.count > 2)
            continue;
        FB_AUTO_FREE char *test = fb_format("%s %zu", own->setup->benchmark, own->nodes.count);
        fb_add_fact(r->facts, (fb_fact){node, .kind = test, .run = r->run}, FB_GPUS_IN_LOGS,
                    (double)++fb_map_at(&counts, node->name)->number, "");
    }
    read_wiring(r, json_object_get(own->setup->record, "gpu_pairs"));
}

/* Nodes are compared within each run, so that a later one hides nothing, and by their latest. */
static void read_node(reader *r, fb_subject *node, const json_t *record)
{
    const char *mpi = fb_json_get(record, "mpi"), *ucx = fb_json_get(record, "ucx"),
               *build = fb_json_get(record, "ucx_build");
    FB_AUTO_FREE char *run = fb_format("%zu", r->run),
                      *stack = !*ucx    ? fb_format("%s, no UCX", mpi)
                               : *build ? fb_format("%s, UCX %s (build %s)", mpi, ucx, build)
                                        : fb_format("%s, UCX %s", mpi, ucx);
    fb_add_fact(r->facts, (fb_fact){node, .kind = run, .run = r->run}, FB_SOFTWARE, 0, stack);
    fb_add_fact(r->facts, (fb_fact){node, .run = r->run}, FB_SOFTWARE, 0, stack);
}

/* A run on each node has no `node` records. */
static void read_own_stack(reader *r)
{
    const fb_run_evidence *own = r->own;
    if (own->run->doubts || own->ends.from == FB_NO_NODE || !fb_key_has(own->series, "labels.node"))
        return;
    FB_AUTO_FREE char *test = fb_test_of(own->series, "labels.node"),
                      *stack = fb_format("%s, UCX %s, with %s over %s", own->setup->stack.mpi,
                                         own->setup->stack.ucx, own->setup->benchmark,
                                         fb_key_value(own->series, "carrier"));
    fb_add_fact(r->facts,
                (fb_fact){r->evidence->nodes[own->ends.from], .kind = test, .run = r->run},
                FB_SOFTWARE, 0, stack);
}

static void read_link(reader *r, const json_t *record)
{
    const char *status = fb_json_get(record, "status");
    fb_link_ends ends = {fb_node_number(&r->evidence->cluster, fb_json_get(record, "src")),
                         fb_node_number(&r->evidence->cluster, fb_json_get(record, "dst"))};
    fb_link_report report = {fb_either_way(ends),
                             !strcmp(status, "slow-under-load") ? FB_SLOW_UNDER_LOAD
                             : !strcmp(status, "unstable")      ? FB_UNSTABLE_LINK
                             : !strcmp(status, "bad")           ? FB_BAD_LINK
                             : !strcmp(status, "corrupt")       ? FB_CORRUPT_LINK
                                                                : FB_UNMEASURED_LINK,
                             fb_json_get(record, "detail")};
    if (report.ends.to != FB_NO_NODE && ends.from != ends.to)
        FB_PUSH(r->own->links, r->own->link_count, report);
}

static void read_record(reader *r, const json_t *record, fb_map *recorded)
{
    const char *type = fb_json_get(record, "type");
    fb_subject *node = host_of(r, record);
    json_t *port;
    size_t index;
    json_array_foreach (json_object_get(record, "ports"), index, port)
        read_port(r, node, port, lists_all_ports(r->own));
    if (!strcmp(type, "node") && node) {
        read_node(r, node, record);
    } else if (!strcmp(type, "link")) {
        read_link(r, record);
    } else if (!strcmp(type, "interval")) {
        r->own->elapsed = fmax(0, fb_json_get_real(record, "elapsed"));
        r->own->passed_once = fb_json_get_count(record, "passes") > 0;
    } else if (!strcmp(type, "gpu") && r->own->on_gpus) {
        FB_AUTO_FREE char *name =
            fb_format("%s/%s", fb_json_get(record, "host"), fb_json_get(record, "device"));
        fb_read_gpu(r->facts, (fb_fact){fb_gpu_at(r->evidence, r->own, name), .run = r->run},
                    record);
        fb_map_add(recorded, fb_json_get(record, "uuid"));
    }
}

static void read_run(reader *r)
{
    fb_run_evidence *own = r->own;
    const json_t *record = own->setup->record, *params = json_object_get(record, "params");
    FB_AUTO(fb_map) recorded = {0};
    json_t *other;
    size_t index;
    own->paths = fb_json_get_count(record, "paths");
    own->tolerance = fmax(0, fb_json_get_real(record, "tolerance"));
    own->rounds = fmax(0, fb_json_get_real(params, "rounds"));
    own->duration = fmax(0, fb_json_get_real(params, "duration"));
    own->serial = fb_json_get_flag(params, "serial");
    own->elapsed = NAN;
    own->has_counters = own->run->ports != NULL;
    read_used_ports(r);
    json_array_foreach (own->run->others, index, other)
        read_record(r, other, &recorded);
    read_used_gpus(r, &recorded);
    read_own_stack(r);
}

/* A port is missing if some list of its node's ports lacks it. */
static void find_missing_ports(reader *r)
{
    FB_FOR_FACTS (port, r->facts)
        if (port->attribute == FB_PORT_RATE && fb_map_at(&r->listed, port->subject->name)->number <
                                                   r->evidence->listings[port->subject->node])
            fb_add_fact(r->facts, *port, FB_PORT_RATE, FB_PORT_MISSING, "missing");
}

static bool is_gpu_run(const fb_run_setup *setup, bool simulated)
{
    return fb_gpus_used(setup) && !*setup->tool && (setup->origin == FB_SIMULATED) == simulated;
}

void fb_read_runs(fb_evidence *evidence)
{
    reader r = {.evidence = evidence, .facts = &evidence->facts};
    bool real = false, simulated = false;
    FB_FOR_RUNS (run, evidence->results) {
        real |= is_gpu_run(run->setup, false);
        simulated |= is_gpu_run(run->setup, true);
    }
    evidence->simulated_gpus = simulated && !real;
    evidence->listings = fb_alloc(evidence->cluster.count, sizeof *evidence->listings);
    for (; r.run < evidence->results->run_count; r.run++) {
        r.own = &evidence->runs[r.run];
        r.own->on_gpus = !r.own->outside && is_gpu_run(r.own->setup, evidence->simulated_gpus);
        read_run(&r);
    }
    find_missing_ports(&r);
    fb_map_free(&r.listed);
    fb_map_free(&r.models);
}
