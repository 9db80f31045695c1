/* The checks that the right nodes were measured. */
#include "base/hosts.h"
#include "judge/accept/checks.h"

/* Adds a sentence for each of `names` that is the same machine as an earlier one. */
static void find_twins(const fb_cluster *cluster, const fb_strings *names, fb_map *twins)
{
    FB_AUTO(fb_map) firsts = {0};
    for (size_t i = 0; i < names->count; i++) {
        uint32_t node = fb_node_number(cluster, names->items[i]);
        if (node == FB_NO_NODE)
            continue;
        fb_entry *first = fb_map_at(&firsts, cluster->nodes[node].name);
        first->pointer = first->pointer ? first->pointer : names->items[i];
        FB_AUTO_FREE char *line =
            fb_format("%s and %s are one machine", (char *)first->pointer, names->items[i]);
        if (!fb_same_host(first->pointer, names->items[i]))
            fb_map_add(twins, line);
    }
}

/* Among the names that were launched on as different nodes. */
static void caution_of_twins(fb_acceptance *acceptance)
{
    const fb_evidence *evidence = &acceptance->evidence;
    FB_AUTO(fb_strings) labels = {0};
    FB_AUTO(fb_map) twins = {0};
    FB_FOR_EVIDENCE (own, evidence) {
        fb_strings_add(&labels, "%s", fb_field_value(own->setup->labels, "node"));
        if (own->nodes.count < own->setup->hosts.count)
            find_twins(&evidence->cluster, &own->setup->hosts, &twins);
    }
    find_twins(&evidence->cluster, &labels, &twins);
    FB_FOR_ENTRIES (line, &twins)
        fb_add_note(&acceptance->cautions, NULL, FB_NO_NODE, "%s, which counts once.", line->key);
}

/* The nodes with no figure. Sets the coverage of nodes too. */
static fb_nodes find_missing(fb_acceptance *acceptance)
{
    const fb_evidence *evidence = &acceptance->evidence;
    bool *measured = acceptance->measured =
        fb_keep(&acceptance->store, fb_alloc(evidence->cluster.count, sizeof *measured));
    fb_host_marks marks = {.hosts = measured};
    fb_nodes missing = {0};
    size_t unnamed = 0; /* the scale of the largest run that does not name its hosts */
    for (size_t i = 0; i < evidence->results->sample_count; i++) {
        const fb_sample *sample = &evidence->results->samples[i];
        const fb_run_evidence *own = &evidence->runs[sample->run];
        if (!fb_is_evidence(evidence, sample))
            continue;
        fb_mark_hosts(evidence, sample, &marks);
        if (!own->nodes.count && !fb_is_link(evidence, sample))
            unnamed = FB_MAX(unnamed, own->scale);
    }
    size_t hosts = 0;
    for (uint32_t i = 0; i < evidence->cluster.count; i++) {
        bool counts = evidence->cluster.nodes[i].host == i && !evidence->nodes[i]->left_out;
        hosts += counts;
        if (counts && !measured[i])
            fb_add_node(&missing, i);
    }
    size_t count = FB_MAX(hosts - missing.count, unnamed);
    acceptance->coverage.measured_nodes = count;
    acceptance->coverage.nodes = FB_MAX(FB_MAX(count, (size_t)acceptance->rules->nodes), hosts);
    return missing;
}

static void check_named_hosts(fb_acceptance *acceptance, const fb_nodes *missing)
{
    const fb_cluster *cluster = &acceptance->evidence.cluster;
    fb_check *check = fb_add_check(acceptance, "each of the named hosts is measured");
    FB_AUTO(fb_nodes) required = {0};
    FB_AUTO(fb_map) twins = {0};
    for (size_t i = 0; i < missing->count; i++)
        if (cluster->nodes[missing->items[i]].required)
            fb_add_node(&required, missing->items[i]);
    if (fb_fail_for_nodes(check, &required, "there is no figure for"))
        fb_remedy_by_adding(check, (fb_rerun){0});
    FB_AUTO(fb_nodes) outside = {0};
    for (uint32_t i = 0; i < cluster->count; i++)
        fb_add_node(&outside, acceptance->evidence.nodes[i]->left_out ? i : FB_NO_NODE);
    FB_AUTO_FREE char *list = fb_node_list(cluster, &outside);
    if (*list)
        fb_note(acceptance, "the rules' hosts leave out %.300s, so those neither count nor fail",
                list);
    find_twins(cluster, &acceptance->hosts, &twins);
    FB_FOR_ENTRIES (line, &twins) {
        fb_fail_check(check, "%s", line->key);
        fb_add_remedy(check, "Name each machine once, or mend what the names lead to and repeat "
                             "the 'fabricbench run' in a new folder");
    }
}

void fb_check_node_count(fb_acceptance *acceptance)
{
    FB_AUTO(fb_nodes) missing = find_missing(acceptance);
    size_t count = acceptance->coverage.measured_nodes, wanted = (size_t)acceptance->rules->nodes;
    fb_check *check = wanted ? fb_add_check(acceptance, "%zu nodes are measured", wanted) : NULL;
    if (check)
        fb_set_figure(check, (double)count, ">=", (double)wanted, "nodes");
    if (check && count < wanted) {
        fb_fail_check(check, "only %zu are", count);
        if (!fb_fail_for_nodes(check, &missing, "there is no figure for") && *acceptance->all_hosts)
            fb_fail_check(check, "the results name only %.300s", acceptance->all_hosts);
        fb_remedy_by_adding(check, (fb_rerun){.nodes = wanted});
    }
    if (acceptance->rules->hosts.count)
        check_named_hosts(acceptance, &missing);
    caution_of_twins(acceptance);
}
