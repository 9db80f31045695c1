/* The checks that each node's RDMA ports are like those of its peers, and that they were used. */
#include "base/alloc.h"
#include "judge/accept/checks.h"
#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The worst that any run saw of one port. */
typedef struct port {
    const char *state; /* NULL if the node has no such port */
    double gbps;       /* 0 unless it is active */
    double best_gbps;  /* in any list of all ports */
    size_t listings;   /* how many of its node's lists have it */
    size_t watched_in; /* 1 + the latest run that watched its counters */
    bool was_active, measured;
} port;

typedef struct port_table {
    fb_acceptance *acceptance;
    const fb_cluster *cluster;
    fb_map devices;   /* each name to an array of ports, by node */
    size_t *listings; /* by node: how many runs listed all its ports */
} port_table;

static bool is_active(const port *p)
{
    return p->state && !strcmp(p->state, "ACTIVE");
}

static port *find_port(const port_table *table, uint32_t node, const char *device)
{
    const fb_entry *entry = node == FB_NO_NODE ? NULL : fb_map_find(&table->devices, device);
    return entry ? (port *)entry->pointer + table->cluster->nodes[node].host : NULL;
}

static void add_port(port_table *table, const char *host, const json_t *record, bool listed)
{
    uint32_t node = fb_node_number(table->cluster, host);
    const char *device = fb_json_get(record, "device");
    port seen = {.state = fb_json_get(record, "state")};
    if (node == FB_NO_NODE || !*device || !*seen.state)
        return;
    if (fb_map_add(&table->devices, device))
        fb_map_at(&table->devices, device)->pointer = fb_alloc(table->cluster->count, sizeof(port));
    port *p = find_port(table, node, device);
    seen.gbps = is_active(&seen) ? fmax(0, fb_json_get_real(record, "rate_gbps")) : 0;
    if (!p->state || (is_active(p) && (!is_active(&seen) || seen.gbps < p->gbps))) {
        p->state = seen.state;
        p->gbps = seen.gbps;
    }
    p->was_active |= is_active(&seen);
    p->best_gbps = fmax(p->best_gbps, listed ? seen.gbps : 0);
    p->listings += listed;
}

static void add_ports(port_table *table, size_t index)
{
    const fb_run *run = &table->acceptance->evidence.results->runs[index];
    const fb_run_evidence *own = &table->acceptance->evidence.runs[index];
    bool lists_all = !own->set_aside && json_object_get(run->record, "port_count");
    json_t *record, *item;
    size_t i, k;
    for (i = 0; lists_all && i < own->node_count; i++)
        table->listings[table->cluster->nodes[own->nodes[i]].host]++;
    json_array_foreach (json_object_get(run->record, "ports"), i, item)
        add_port(table, fb_json_get(item, "host"), item, false);
    json_array_foreach (run->others, i, record)
        json_array_foreach (json_object_get(record, "ports"), k, item)
            add_port(table, fb_json_get(record, "host"), item, lists_all);
}

/* A port is measured if a run watched it, and it carried a valid figure that left its node. */
static void mark_measured(port_table *table, const fb_sample *sample, uint32_t node)
{
    const fb_run *run = &table->acceptance->evidence.results->runs[sample->run];
    fb_strings devices = fb_split(sample->devices, ",");
    for (size_t i = 0; i < devices.count; i++) {
        port *p = find_port(table, node, devices.items[i]);
        if (p && (p->watched_in == sample->run + 1 || !run->ports))
            p->measured = true;
    }
    fb_strings_free(&devices);
}

static int by_run(const void *first, const void *second)
{
    const fb_sample *a = *(const fb_sample *const *)first, *b = *(const fb_sample *const *)second;
    return FB_ORDER(a->run, b->run);
}

static void find_measured(port_table *table)
{
    const fb_evidence *evidence = &table->acceptance->evidence;
    const fb_results *results = evidence->results;
    const fb_sample **samples = NULL,
                    **latest = fb_alloc(table->cluster->count, sizeof(fb_sample *));
    size_t count = 0, index;
    json_t *record;
    for (size_t i = 0; i < results->sample_count; i++) {
        const fb_sample *s = &results->samples[i];
        if (*s->devices && !s->loopback && evidence->runs[s->run].scale != 1 &&
            fb_is_evidence(evidence, s))
            FB_PUSH(samples, count, s);
    }
    fb_sort(samples, count, sizeof(fb_sample *), by_run);
    for (size_t i = 0; i < count; i++) {
        const fb_sample *s = samples[i];
        const fb_run_evidence *own = &evidence->runs[s->run];
        json_array_foreach (i &&samples[i - 1]->run == s->run ? NULL : results->runs[s->run].ports,
                            index, record) {
            port *p = find_port(table, fb_node_number(table->cluster, fb_json_get(record, "host")),
                                fb_json_get(record, "device"));
            if (p)
                p->watched_in = s->run + 1;
        }
        bool is_link = fb_is_link(evidence, s);
        fb_link_ends ends = is_link ? fb_ends_of(evidence, s) : (fb_link_ends){0};
        for (size_t k = 0; k < (is_link ? 2 : own->node_count); k++) {
            uint32_t node = !is_link ? own->nodes[k] : k ? ends.to : ends.from;
            if (fb_is_grid(evidence, s) && !evidence->grids[s->grid->index].per_node[node])
                continue;
            if (!latest[node] || latest[node]->run != s->run || latest[node]->devices != s->devices)
                mark_measured(table, latest[node] = s, node);
        }
    }
    free(latest);
    free(samples);
}

static bool is_missing(const port_table *table, const port *ports, size_t node)
{
    return ports[node].listings < table->listings[node];
}

/* For ranking: a missing port is worst, then one that is down, then by rate. NaN if unknown. */
static double grade_of(const port_table *table, const port *ports, size_t node)
{
    return is_missing(table, ports, node) ? -2
           : !ports[node].state           ? NAN
           : is_active(&ports[node])      ? ports[node].gbps
                                          : -1;
}

static char *describe_grade(double grade, const char *state)
{
    return grade < -1  ? fb_format("missing")
           : grade < 0 ? fb_format("%s", state)
                       : fb_format("ACTIVE at %g Gb/s", grade);
}

/* Of two middle values the better, so that of two nodes the worse is blamed. */
static double upper_median(double *values, size_t count)
{
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            values[known++] = values[i];
    fb_sort_values(values, known);
    return known > 1 ? values[known / 2] : NAN;
}

/* Which nodes have at least the usual sum of rates. A port that they lack only has another name. */
static bool *find_fully_equipped(const port_table *table)
{
    size_t count = table->cluster->count;
    double *sums = fb_alloc(2 * count, sizeof *sums);
    bool *full = fb_alloc(count, sizeof *full);
    for (size_t node = 0; node < count; node++) {
        for (size_t d = 0; d < table->devices.count; d++)
            sums[node] += fmax(0, grade_of(table, table->devices.entries[d]->pointer, node));
        sums[count + node] = table->listings[node] ? sums[node] : NAN;
    }
    double usual = upper_median(sums + count, count);
    for (size_t node = 0; node < count; node++)
        full[node] = sums[node] >= usual * (1 - 1e-9);
    free(sums);
    return full;
}

static void compare_device(port_table *table, fb_check *check, const fb_entry *device,
                           const bool *fully_equipped)
{
    fb_acceptance *acceptance = table->acceptance;
    const port *ports = device->pointer;
    size_t count = table->cluster->count;
    double *grades = fb_alloc(count, sizeof *grades);
    /* Nodes of another kind, which never had this port, are not its peers if they are the most. */
    for (size_t node = 0; node < count; node++)
        grades[node] = grade_of(table, ports, node);
    double usual = upper_median(grades, count);
    bool is_extra = usual < -1;
    for (size_t node = 0; is_extra && node < count; node++)
        grades[node] = ports[node].state ? grade_of(table, ports, node) : NAN;
    usual = is_extra ? upper_median(grades, count) : usual;
    for (size_t node = 0; node < count; node++) {
        double grade = grade_of(table, ports, node);
        if (!(grade < usual || grade > usual) || (grade < 0 && usual < 0) ||
            (!ports[node].state && (is_extra || fully_equipped[node])))
            continue;
        const char *name = table->cluster->nodes[node].name;
        char *own = describe_grade(grade, ports[node].state),
             *theirs = describe_grade(usual, "none active");
        char *reason = fb_format("%s %s, where most have %s", device->key, own, theirs);
        fb_fail_check(check, "%s has %s", name, reason);
        fb_map_set(&acceptance->odd_nodes, name, "%s", reason);
        if (grade < usual)
            fb_suspect_node(acceptance, name, "%s", reason);
        free(reason);
        free(theirs);
        free(own);
    }
    free(grades);
}

/* What befalls a port on every node at once, as when a switch dies, shows only against time. */
static void compare_with_itself(port_table *table, fb_check *check, const fb_entry *device)
{
    const port *ports = device->pointer;
    FB_AUTO_FREE bool *chosen = fb_alloc(table->cluster->count, sizeof *chosen);
    FB_AUTO_FREE char *what =
        fb_format("%s was down or slower in some runs than in others on", device->key);
    for (size_t node = 0; node < table->cluster->count; node++)
        chosen[node] = ports[node].gbps < ports[node].best_gbps;
    if (check->passed)
        fb_fail_for_nodes(table->acceptance, check, chosen, what);
    for (size_t node = 0; node < table->cluster->count; node++)
        chosen[node] = ports[node].state && fb_list_has("INIT,ARMED", ports[node].state);
    FB_AUTO_FREE char *list = fb_node_list(table->cluster, chosen);
    if (*list)
        fb_strings_add(&table->acceptance->notes,
                       "port %s has a link but is not active on %.300s; check the subnet manager",
                       device->key, list);
}

static void check_alike(port_table *table)
{
    fb_check *check = fb_add_check(table->acceptance, "no port is down or slow on only some nodes");
    bool *fully_equipped = find_fully_equipped(table);
    for (size_t d = 0; d < table->devices.count; d++)
        compare_device(table, check, table->devices.entries[d], fully_equipped);
    for (size_t d = 0; d < table->devices.count; d++)
        compare_with_itself(table, check, table->devices.entries[d]);
    if (!check->passed)
        fb_remedy_by_repeating(table->acceptance, check,
                               "Check those ports with 'ibstat' and repair them",
                               (fb_rerun){.device = "each"});
    free(fully_equipped);
}

static void check_inventory(port_table *table)
{
    fb_acceptance *acceptance = table->acceptance;
    fb_check *check = fb_add_check(acceptance, "every node has the ports of its inventory");
    FB_AUTO_FREE bool *unlisted = fb_alloc(table->cluster->count, sizeof *unlisted);
    const fb_results *results = acceptance->evidence.results;
    bool has_more = false, counts_gpus = false;
    for (size_t run = 0; run < results->run_count; run++)
        counts_gpus |= json_object_get(results->runs[run].record, "gpu_pairs") != NULL;
    for (uint32_t node = 0; node < table->cluster->count; node++) {
        const char *name = table->cluster->nodes[node].name;
        const fb_inventory *inventory = table->cluster->nodes[node].host == node
                                            ? fb_inventory_of(acceptance->rules, name)
                                            : NULL;
        unlisted[node] = !inventory && table->cluster->nodes[node].host == node;
        has_more |= inventory && ((inventory->gpus && !counts_gpus) || inventory->loopback > 0 ||
                                  inventory->gpu_copy > 0);
        for (size_t i = 0; inventory && i < inventory->ports.count; i++) {
            const char *device = inventory->ports.items[i];
            const port *p = find_port(table, node, device);
            double grade = p && p->state ? grade_of(table, p - node, node) : -2;
            if (grade >= inventory->gbps[i] * (1 - 1e-9))
                continue;
            FB_AUTO_FREE char *own = describe_grade(grade, p ? p->state : "");
            fb_fail_check(check, "%s of %s is %s, where the inventory has %g Gb/s", device, name,
                          own, inventory->gbps[i]);
            fb_suspect_node(acceptance, name, "%s is %s, where the inventory has %g Gb/s", device,
                            own, inventory->gbps[i]);
        }
    }
    if (!check->passed)
        fb_remedy_by_repeating(acceptance, check, "Check those ports with 'ibstat' and repair them",
                               (fb_rerun){.device = "each"});
    if (fb_fail_for_nodes(acceptance, check, unlisted, "the inventory has no entry for"))
        fb_add_remedy(check, "Add those nodes to the inventory, or an entry with no 'hosts'");
    if (!table->cluster->count)
        fb_fail_check(check, "no data: the results name no node");
    if (has_more)
        fb_strings_add(
            &acceptance->notes,
            "an inventory's %sloopback and gpu_copy are checked only by 'fabricbench health'",
            counts_gpus ? "" : "gpus, ");
}

static void check_each_measured(port_table *table)
{
    fb_acceptance *acceptance = table->acceptance;
    fb_coverage *coverage = &acceptance->coverage;
    fb_check *check = acceptance->rules->each_port
                          ? fb_add_check(acceptance, "every active port carried a measurement")
                          : NULL;
    bool *chosen = fb_alloc(table->cluster->count, sizeof *chosen);
    for (size_t d = 0; d < table->devices.count; d++) {
        const char *device = table->devices.entries[d]->key;
        const port *ports = table->devices.entries[d]->pointer;
        for (size_t node = 0; node < table->cluster->count; node++) {
            chosen[node] = ports[node].was_active && !ports[node].measured;
            coverage->ports += ports[node].was_active;
            coverage->measured_ports += ports[node].was_active && ports[node].measured;
        }
        char *list = fb_node_list(table->cluster, chosen);
        if (*list && check)
            fb_fail_check(check, "%s was never measured on %.300s", device, list);
        else if (*list)
            fb_strings_add(&acceptance->notes,
                           "port %s is active but was never measured on %.300s; 'fabricbench run "
                           "--device each' measures every port",
                           device, list);
        free(list);
    }
    for (size_t node = 0; node < table->cluster->count; node++)
        chosen[node] = !table->listings[node] && table->cluster->nodes[node].host == node;
    if (check) {
        fb_set_figure(check, (double)coverage->measured_ports, ">=", (double)coverage->ports,
                      "ports");
        if (!coverage->ports)
            fb_fail_check(check, "no data: no active RDMA port is on record");
        fb_fail_for_nodes(acceptance, check, chosen, "no run lists all the ports of");
        if (!check->passed)
            fb_remedy_by_adding(acceptance, check, (fb_rerun){.device = "each"});
    }
    free(chosen);
}

static void note_idle_devices(fb_acceptance *acceptance)
{
    const fb_results *results = acceptance->evidence.results;
    fb_map said = {0};
    for (size_t r = 0; r < results->run_count; r++) {
        for (size_t i = 0; i < results->runs[r].warnings.count; i++) {
            const char *warning = results->runs[r].warnings.items[i];
            if (warning && fb_starts_with(warning, "device ") && fb_map_add(&said, warning))
                fb_strings_add(&acceptance->notes, "%s", warning);
        }
    }
    fb_map_free(&said);
}

void fb_check_ports(fb_acceptance *acceptance)
{
    const fb_cluster *cluster = &acceptance->evidence.cluster;
    port_table table = {.acceptance = acceptance,
                        .cluster = cluster,
                        .listings = fb_alloc(cluster->count, sizeof(size_t))};
    for (size_t i = 0; i < acceptance->evidence.results->run_count; i++)
        add_ports(&table, i);
    if (table.devices.count)
        find_measured(&table);
    if (table.devices.count && cluster->host_count > 1)
        check_alike(&table);
    if (acceptance->rules->inventory_count)
        check_inventory(&table);
    check_each_measured(&table);
    note_idle_devices(acceptance);
    fb_free_groups(&table.devices);
    free(table.listings);
}
