#include "results/evidence/evidence.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char incomplete[] = "incomplete";

static const char *why_set_aside(const fb_run *run, bool takes_logs)
{
    if (run->setup->origin == FB_SIMULATED)
        return "simulated";
    if (run->setup->origin == FB_FROM_LOG && !takes_logs)
        return "another tool's log, and so unvalidated ('imported: true' in the rules takes it all "
               "the same)";
    if (run->setup->origin == FB_HOST_FALLBACK)
        return "from host memory in place of a GPU (host_fallback)";
    return run->doubts & FB_FAILED_RUN ? incomplete : NULL;
}

/* `last_run` has, for each node, 1 + the latest run that named it. */
static void find_nodes(fb_evidence *evidence, size_t index, size_t *last_run)
{
    const fb_run *run = &evidence->results->runs[index];
    const json_t *hosts = json_object_get(run->record, "hosts");
    const char *label = fb_json_get(json_object_get(run->record, "labels"), "node");
    fb_run_evidence *own = &evidence->runs[index];
    for (size_t i = 0; i < FB_MAX(json_array_size(hosts), 1); i++) {
        uint32_t node =
            fb_node_number(&evidence->cluster, json_string_value(json_array_get(hosts, i)));
        if (*label && json_array_size(hosts) < 2 &&
            (node == FB_NO_NODE || evidence->cluster.nodes[node].is_shared_name))
            node = fb_node_number(&evidence->cluster, label);
        if (node != FB_NO_NODE && last_run[node] != index + 1) {
            last_run[node] = index + 1;
            FB_PUSH(own->nodes, own->node_count, node);
        }
    }
    size_t stated = (size_t)FB_CLAMP(
        fb_json_get_count(json_object_get(run->record, "params"), "nodes"), 0, 1 << 24);
    own->scale = stated && own->node_count ? FB_MIN(stated, own->node_count)
                                           : FB_MAX(stated, own->node_count);
}

fb_link_ends fb_ends_of_cell(const fb_evidence *evidence, const fb_link_grid *grid,
                             fb_grid_cell cell)
{
    const uint32_t *numbers = evidence->cluster.by_string;
    return (fb_link_ends){numbers[fb_cell_end(grid, cell, 0)], numbers[fb_cell_end(grid, cell, 1)]};
}

static void list_grid_links(fb_evidence *evidence, const fb_link_grid *grid)
{
    fb_grid_links *links = &evidence->grids[grid->index];
    FB_FOR_CELLS (cell, grid, 1) {
        fb_link_ends ends = fb_ends_of_cell(evidence, grid, cell);
        fb_link_set_add(&links->directed, ends);
        fb_link_set_add(&links->pairs, fb_either_way(ends));
    }
    links->per_node = fb_links_per_node(&links->pairs, evidence->cluster.count);
}

void fb_evidence_open(fb_evidence *evidence, const fb_results *results, const fb_strings *hosts,
                      const fb_map *topology, bool takes_logs)
{
    *evidence = (fb_evidence){.results = results,
                              .runs = fb_alloc(results->run_count, sizeof *evidence->runs)};
    fb_cluster_open(&evidence->cluster, results, hosts, topology);
    size_t *last_run = fb_alloc(evidence->cluster.count, sizeof *last_run);
    for (size_t i = 0; i < results->run_count; i++) {
        fb_run_evidence *own = &evidence->runs[i];
        own->reach = fb_reach_of(results->series[results->runs[i].series].benchmark);
        own->set_aside = why_set_aside(&results->runs[i], takes_logs);
        own->trial = results->runs[i].occasion;
        own->order = results->runs[i].order;
        own->start = results->runs[i].start;
        own->imported = takes_logs && json_object_get(results->runs[i].record, "imported");
        own->failed = own->set_aside == incomplete;
        evidence->has_sweeps |= own->reach == FB_ALL_LINKS && !own->set_aside;
        find_nodes(evidence, i, last_run);
    }
    free(last_run);
    for (size_t i = 0; i < results->sample_count; i++)
        evidence->runs[results->samples[i].run].has_figures |=
            fb_is_evidence(evidence, &results->samples[i]);
    evidence->grids = fb_alloc(results->grid_count, sizeof *evidence->grids);
    for (size_t i = 0; i < results->sample_count; i++)
        if (fb_is_grid(evidence, &results->samples[i]))
            list_grid_links(evidence, results->samples[i].grid);
}

void fb_evidence_free(fb_evidence *evidence)
{
    for (size_t i = 0; evidence->runs && i < evidence->results->run_count; i++)
        free(evidence->runs[i].nodes);
    for (size_t i = 0; evidence->grids && i < evidence->results->grid_count; i++) {
        fb_link_set_free(&evidence->grids[i].directed);
        fb_link_set_free(&evidence->grids[i].pairs);
        free(evidence->grids[i].per_node);
    }
    free(evidence->grids);
    free(evidence->runs);
    fb_cluster_free(&evidence->cluster);
}

bool fb_is_evidence(const fb_evidence *evidence, const fb_sample *sample)
{
    return !evidence->runs[sample->run].set_aside && !sample->doubts;
}

fb_link_ends fb_hosts_of_log(const fb_evidence *evidence, size_t run)
{
    const fb_run_evidence *own = &evidence->runs[run];
    if (!own->imported || !own->node_count || own->node_count > 2 || own->scale != own->node_count)
        return (fb_link_ends){FB_NO_NODE, FB_NO_NODE};
    return fb_either_way(
        (fb_link_ends){own->nodes[0], own->node_count == 2 ? own->nodes[1] : FB_NO_NODE});
}

bool fb_log_is_link(const fb_evidence *evidence, size_t run)
{
    fb_link_ends hosts = fb_hosts_of_log(evidence, run);
    return !evidence->has_sweeps && evidence->runs[run].has_figures && hosts.from != FB_NO_NODE &&
           hosts.to != FB_NO_NODE;
}

bool fb_is_link(const fb_evidence *evidence, const fb_sample *sample)
{
    return *sample->src && evidence->runs[sample->run].reach == FB_ALL_LINKS;
}

fb_link_ends fb_ends_of(const fb_evidence *evidence, const fb_sample *link)
{
    const uint32_t *numbers = evidence->cluster.by_string;
    return (fb_link_ends){numbers[link->ends[0]], numbers[link->ends[1]]};
}

bool fb_is_grid(const fb_evidence *evidence, const fb_sample *sample)
{
    return sample->grid && evidence->runs[sample->run].reach == FB_ALL_LINKS;
}

void fb_add_pairs(fb_link_set *pairs, const fb_evidence *evidence, const fb_sample *sample)
{
    if (fb_is_grid(evidence, sample))
        fb_link_set_add_all(pairs, &evidence->grids[sample->grid->index].pairs);
    else if (fb_is_link(evidence, sample))
        fb_link_set_add(pairs, fb_either_way(fb_ends_of(evidence, sample)));
    else if (fb_log_is_link(evidence, sample->run))
        fb_link_set_add(pairs, fb_hosts_of_log(evidence, sample->run));
}

bool fb_ends_of_record(const fb_evidence *evidence, const json_t *record, fb_link_ends *ends)
{
    *ends = (fb_link_ends){fb_node_number(&evidence->cluster, fb_json_get(record, "src")),
                           fb_node_number(&evidence->cluster, fb_json_get(record, "dst"))};
    return !strcmp(fb_json_get(record, "type"), "link") && ends->from != FB_NO_NODE &&
           ends->to != FB_NO_NODE;
}

void fb_mark_hosts(const fb_evidence *evidence, const fb_sample *sample, bool *hosts)
{
    const fb_run_evidence *run = &evidence->runs[sample->run];
    const fb_node *nodes = evidence->cluster.nodes;
    if (fb_is_link(evidence, sample)) {
        fb_link_ends ends = fb_ends_of(evidence, sample);
        hosts[nodes[ends.from].host] = hosts[nodes[ends.to].host] = true;
        return;
    }
    for (size_t i = 0; fb_is_grid(evidence, sample) && i < evidence->cluster.count; i++)
        hosts[nodes[i].host] |= evidence->grids[sample->grid->index].per_node[i] > 0;
    for (size_t i = 0; !sample->grid && i < run->node_count; i++)
        hosts[nodes[run->nodes[i]].host] = true;
}
