#include "results/evidence/evidence.h"

#include "results/evidence/rails.h"
#include "results/evidence/read_runs.h"

#include <string.h>

static const char *why_set_aside(const fb_run *run, bool takes_logs, bool takes_simulated)
{
    if (run->setup->origin == FB_SIMULATED && !takes_simulated)
        return "simulated";
    if (run->setup->origin == FB_FROM_LOG && !takes_logs)
        return "another tool's log, and so unvalidated ('imported: true' in the rules takes it all "
               "the same)";
    if (run->setup->origin == FB_HOST_FALLBACK)
        return "from host memory in place of a GPU (host_fallback)";
    return NULL;
}

/* `last_run` has, for each node, the latest run that named it. */
static void find_nodes(const fb_cluster *cluster, fb_run_evidence *own, const fb_run **last_run)
{
    const fb_strings *hosts = &own->setup->hosts;
    uint32_t labelled = fb_node_number(cluster, fb_find_field(own->setup->labels, "node"));
    for (size_t i = 0; i < FB_MAX(hosts->count, 1); i++) {
        uint32_t node = fb_node_number(cluster, hosts->count ? hosts->items[i] : NULL);
        if (labelled != FB_NO_NODE && hosts->count < 2 &&
            (node == FB_NO_NODE || cluster->nodes[node].is_shared_name))
            node = labelled;
        if (node != FB_NO_NODE && last_run[node] != own->run) {
            last_run[node] = own->run;
            fb_add_node(&own->nodes, node);
        }
    }
    const fb_strings *focus = &own->setup->focus;
    own->in_focus = focus->items ? fb_alloc(cluster->count, sizeof(bool)) : NULL;
    for (size_t i = 0; focus->items && i < focus->count; i++)
        if (fb_node_number(cluster, focus->items[i]) != FB_NO_NODE)
            own->in_focus[fb_node_number(cluster, focus->items[i])] = true;
    size_t stated = (size_t)FB_CLAMP(own->setup->nodes, 0, 1 << 24), named = own->nodes.count;
    own->scale = stated && named ? FB_MIN(stated, named) : FB_MAX(stated, named);
    own->ends = (fb_link_ends){labelled, FB_NO_NODE};
    if (labelled != FB_NO_NODE)
        cluster->nodes[cluster->nodes[labelled].host].labelled = true;
    if (own->imported && named && named <= 2 && own->scale == named)
        own->ends = fb_either_way(
            (fb_link_ends){own->nodes.items[0], named == 2 ? own->nodes.items[1] : FB_NO_NODE});
}

static bool is_sweep(const fb_run *run)
{
    return fb_reach_of(run->setup->benchmark) == FB_ALL_LINKS;
}

static bool ran_outside(const fb_evidence *evidence, const fb_run_evidence *own)
{
    size_t outside = 0;
    for (size_t i = 0; i < own->nodes.count; i++)
        outside += evidence->nodes[own->nodes.items[i]]->left_out;
    return outside && outside == own->nodes.count;
}

static fb_subject *leaf_of(fb_evidence *evidence, const fb_run_evidence *own)
{
    const char *label = fb_find_field(own->setup->labels, "switch");
    if (label && own->reach != FB_ALL_LINKS)
        return fb_subject_at(&evidence->facts.subjects, FB_SWITCH, NULL, label);
    fb_subject *leaf = own->reach == FB_ALL_NODES && own->nodes.count > 1 && !own->imported
                           ? evidence->nodes[own->nodes.items[0]]->whole
                           : NULL;
    for (size_t i = 0; leaf && i < own->nodes.count; i++)
        leaf = evidence->nodes[own->nodes.items[i]]->whole == leaf ? leaf : NULL;
    /* The first steps of a scaling run fit on one switch too, but do not stand for it. */
    bool is_scaling = own->run->launch && fb_find_field(own->run->launch->axes, "nodes");
    return leaf && !is_scaling && own->nodes.count < evidence->cluster.host_count ? leaf : NULL;
}

static void open_runs(fb_evidence *evidence, const fb_evidence_scope *scope)
{
    const fb_results *results = evidence->results;
    bool takes_logs = scope->takes_logs, has_real_sweep = false;
    FB_FOR_RUNS (run, results)
        has_real_sweep |= run->setup->origin == FB_OURS && is_sweep(run);
    FB_AUTO_FREE const fb_run **last_run = fb_alloc(evidence->cluster.count, sizeof(fb_run *));
    FB_FOR_RUNS (run, results) {
        fb_run_evidence *own = &evidence->runs[run - results->runs];
        bool simulated = run->setup->origin == FB_SIMULATED && !fb_gpus_used(run->setup) &&
                         (scope->takes_simulated || (!has_real_sweep && is_sweep(run)));
        *own = (fb_run_evidence){.run = run,
                                 .setup = run->setup,
                                 .series = &results->series[run->series],
                                 .benchmark = fb_benchmark_named(run->setup->benchmark),
                                 .reach = fb_reach_of(run->setup->benchmark),
                                 .set_aside = why_set_aside(run, takes_logs, simulated),
                                 .simulated = simulated,
                                 .imported = takes_logs && run->setup->origin == FB_FROM_LOG};
        own->failed = !own->set_aside && (run->doubts & FB_FAILED_RUN);
        own->set_aside = own->failed ? "incomplete" : own->set_aside;
        evidence->latest[run->series] = (size_t)(run - results->runs);
        find_nodes(&evidence->cluster, own, last_run);
        own->leaf = leaf_of(evidence, own);
        if ((own->outside = ran_outside(evidence, own))) {
            own->set_aside = "from nodes outside the rules' hosts";
            own->failed = false;
        }
    }
}

static void open_nodes(fb_evidence *evidence, bool only_required)
{
    fb_subjects *all = &evidence->facts.subjects;
    evidence->nodes = fb_alloc(evidence->cluster.count, sizeof(fb_subject *));
    for (uint32_t i = 0; i < evidence->cluster.count; i++) {
        const fb_node *node = &evidence->cluster.nodes[i];
        const fb_wiring *wiring = evidence->wiring;
        int lane =
            node->host == i ? fb_find_attachment(wiring, node->wired_name, "", 0) : FB_NO_LANE;
        const fb_device *device =
            lane == FB_NO_LANE ? NULL : &wiring->devices[fb_far_device(wiring, lane)];
        fb_subject *leaf =
            device && device->is_switch ? fb_subject_at(all, FB_SWITCH, NULL, device->name) : NULL;
        evidence->nodes[i] = fb_subject_at(all, FB_NODE, leaf, node->name);
        evidence->nodes[i]->left_out =
            only_required && !evidence->cluster.nodes[node->host].required;
        evidence->has_outsiders |= evidence->nodes[i]->left_out;
        evidence->nodes[i]->node = i;
    }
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

void fb_evidence_open(fb_evidence *evidence, const fb_results *results,
                      const fb_evidence_scope *scope)
{
    static const fb_wiring no_wiring;
    *evidence = (fb_evidence){.results = results,
                              .family_count = 1,
                              .wiring = scope->wiring ? scope->wiring : &no_wiring,
                              .runs = fb_alloc(results->run_count, sizeof *evidence->runs),
                              .latest = fb_alloc(results->series_count, sizeof(size_t)),
                              .grids = fb_alloc(results->grid_count, sizeof *evidence->grids)};
    fb_cluster_open(&evidence->cluster, results, &scope->hosts, scope->wiring);
    open_nodes(evidence, scope->hosts.count);
    open_runs(evidence, scope);
    for (size_t i = 0; i < results->sample_count; i++) {
        const fb_sample *sample = &results->samples[i];
        evidence->runs[sample->run].has_figures |= fb_is_evidence(evidence, sample);
        if (fb_is_grid(evidence, sample))
            list_grid_links(evidence, sample->grid);
    }
    for (size_t i = results->run_count; i-- > 0;)
        if (evidence->runs[i].reach == FB_ALL_LINKS && evidence->runs[i].has_figures)
            evidence->first_sweep = &evidence->runs[i];
    fb_read_runs(evidence);
    fb_open_rails(evidence);
}

void fb_evidence_free(fb_evidence *evidence)
{
    for (size_t i = 0; evidence->runs && i < evidence->results->run_count; i++) {
        fb_run_evidence *own = &evidence->runs[i];
        fb_nodes_free(&own->nodes);
        fb_nodes_free(&own->used_rdma);
        fb_nodes_free(&own->read_counters);
        free(own->in_focus);
        free(own->gpus);
        free(own->pairs);
        free(own->links);
    }
    for (size_t i = 0; evidence->grids && i < evidence->results->grid_count; i++) {
        fb_link_set_free(&evidence->grids[i].directed);
        fb_link_set_free(&evidence->grids[i].pairs);
        free(evidence->grids[i].per_node);
    }
    fb_free_rails(evidence);
    free(evidence->grids);
    free(evidence->runs);
    free(evidence->latest);
    free(evidence->listings);
    free(evidence->nodes);
    fb_map_free(&evidence->watched);
    fb_facts_free(&evidence->facts);
    fb_cluster_free(&evidence->cluster);
}

const fb_run_evidence *fb_latest_run(const fb_evidence *evidence, const fb_series *series)
{
    return &evidence->runs[evidence->latest[series - evidence->results->series]];
}

bool fb_is_evidence(const fb_evidence *evidence, const fb_sample *sample)
{
    return !evidence->runs[sample->run].set_aside && !sample->doubts &&
           !(evidence->has_outsiders && fb_is_outside(evidence, fb_ends_of(evidence, sample)));
}

bool fb_is_link(const fb_evidence *evidence, const fb_sample *sample)
{
    return *sample->src && evidence->runs[sample->run].reach == FB_ALL_LINKS;
}

bool fb_is_grid(const fb_evidence *evidence, const fb_sample *sample)
{
    return sample->grid && evidence->runs[sample->run].reach == FB_ALL_LINKS;
}

bool fb_log_is_link(const fb_evidence *evidence, const fb_run_evidence *own)
{
    return !evidence->first_sweep && own->has_figures && own->ends.to != FB_NO_NODE;
}

fb_link_ends fb_ends_of(const fb_evidence *evidence, const fb_sample *sample)
{
    const fb_run_evidence *own = &evidence->runs[sample->run];
    const uint32_t *numbers = evidence->cluster.by_string;
    if (fb_is_link(evidence, sample))
        return (fb_link_ends){numbers[sample->ends[0]], numbers[sample->ends[1]]};
    if (*sample->src && own->benchmark && own->benchmark->columns.cores)
        return (fb_link_ends){numbers[sample->ends[0]], FB_NO_NODE};
    return *sample->src && own->ends.to != FB_NO_NODE ? (fb_link_ends){FB_NO_NODE, FB_NO_NODE}
                                                      : own->ends;
}

void fb_add_pairs(fb_link_set *pairs, const fb_evidence *evidence, const fb_sample *sample)
{
    const fb_run_evidence *own = &evidence->runs[sample->run];
    if (fb_is_grid(evidence, sample))
        fb_link_set_add_all(pairs, &evidence->grids[sample->grid->index].pairs);
    else if (fb_is_link(evidence, sample))
        fb_link_set_add(pairs, fb_either_way(fb_ends_of(evidence, sample)));
    else if (fb_log_is_link(evidence, own))
        fb_link_set_add(pairs, own->ends);
}

void fb_mark_hosts(const fb_evidence *evidence, const fb_sample *sample, fb_host_marks *marks)
{
    const fb_run_evidence *own = &evidence->runs[sample->run];
    const fb_node *nodes = evidence->cluster.nodes;
    if (fb_is_link(evidence, sample)) {
        fb_link_ends ends = fb_ends_of(evidence, sample);
        marks->hosts[nodes[ends.from].host] = marks->hosts[nodes[ends.to].host] = true;
    } else if (fb_is_grid(evidence, sample)) {
        for (size_t i = 0; i < evidence->cluster.count; i++)
            marks->hosts[nodes[i].host] |= evidence->grids[sample->grid->index].per_node[i] > 0;
    } else if (!sample->grid && marks->last != own) {
        for (size_t i = 0; i < own->nodes.count; i++)
            marks->hosts[nodes[own->nodes.items[i]].host] = true;
        marks->last = own;
    }
}

fb_subject *fb_gpu_at(fb_evidence *evidence, const fb_run_evidence *own, const char *end)
{
    const char *slash = strrchr(end, '/');
    FB_AUTO_FREE char *host = fb_format("%.*s", slash ? (int)(slash - end) : 0, end);
    uint32_t node = slash              ? fb_node_number(&evidence->cluster, host)
                    : own->nodes.count ? own->nodes.items[0]
                                       : FB_NO_NODE;
    if (fb_list_has("host,all", end))
        return NULL;
    if (node == FB_NO_NODE)
        return fb_subject_at(&evidence->facts.subjects, FB_GPU, NULL, end);
    return fb_subject_at(&evidence->facts.subjects, FB_GPU, evidence->nodes[node],
                         slash ? slash + 1 : end);
}

const fb_gpu_pair *fb_pair_of(const fb_run_evidence *own, const char *a, const char *b)
{
    for (size_t i = 0; i < own->pair_count; i++) {
        const fb_gpu_pair *pair = &own->pairs[i];
        if ((!strcmp(pair->src, a) && !strcmp(pair->dst, b)) ||
            (!strcmp(pair->src, b) && !strcmp(pair->dst, a)))
            return pair;
    }
    return NULL;
}
