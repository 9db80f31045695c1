/* The checks that every port carried a measurement, and that its error counters were read. */
#include "judge/accept/checks.h"

/* A port is measured if a run watched it, and it carried a valid figure that left its node. */
static void mark_measured(const fb_evidence *evidence, const fb_sample *sample, uint32_t node,
                          bool *measured)
{
    const fb_subject *host = evidence->nodes[evidence->cluster.nodes[node].host];
    for (size_t i = 0; i < host->part_count; i++) {
        const fb_subject *port = host->parts[i];
        if (measured[port->index] || !fb_list_has(sample->devices, port->own_name))
            continue;
        FB_AUTO_FREE char *key = fb_format("%u %zu", sample->run, port->index);
        measured[port->index] =
            !evidence->runs[sample->run].has_counters || fb_map_find(&evidence->watched, key);
    }
}

/* By the subjects' index. */
static bool *find_measured(const fb_evidence *evidence)
{
    const fb_results *results = evidence->results;
    bool *measured = fb_alloc(evidence->facts.subjects.by_name.count, sizeof *measured);
    FB_AUTO_FREE const fb_sample **latest = fb_alloc(evidence->cluster.count, sizeof(fb_sample *));
    for (size_t i = 0; i < results->sample_count; i++) {
        const fb_sample *s = &results->samples[i];
        const fb_run_evidence *own = &evidence->runs[s->run];
        if (!*s->devices || s->loopback || own->scale == 1 || !fb_is_evidence(evidence, s))
            continue;
        fb_link_ends ends = fb_ends_of(evidence, s);
        fb_nodes nodes =
            fb_is_link(evidence, s) ? (fb_nodes){(uint32_t[]){ends.from, ends.to}, 2} : own->nodes;
        for (size_t k = 0; k < nodes.count; k++) {
            uint32_t node = nodes.items[k];
            if (fb_is_grid(evidence, s) && !evidence->grids[s->grid->index].per_node[node])
                continue;
            if (!latest[node] || latest[node]->run != s->run || latest[node]->devices != s->devices)
                mark_measured(evidence, latest[node] = s, node, measured);
        }
    }
    return measured;
}

static void check_each_measured(fb_acceptance *acceptance)
{
    const fb_evidence *evidence = &acceptance->evidence;
    fb_coverage *coverage = &acceptance->coverage;
    FB_AUTO_FREE bool *measured = find_measured(evidence);
    FB_AUTO(fb_nodes) unlisted = {0};
    fb_map idle = {0};
    FB_FOR_FACTS (port, &evidence->facts) {
        if (port->attribute != FB_PORT_RATE || port->best < 0 || !fb_is_judged(port->subject))
            continue;
        coverage->ports++;
        coverage->measured_ports += measured[port->subject->index];
        if (!measured[port->subject->index])
            FB_GROUP(&idle, port->subject->own_name, uint32_t, port->subject->node);
    }
    fb_check *check = acceptance->rules->each_port
                          ? fb_add_check(acceptance, "every active port carried a measurement")
                          : NULL;
    FB_AUTO(fb_text) note = {0};
    FB_FOR_ENTRIES (port, &idle) {
        FB_AUTO_FREE char *list = fb_node_list(&evidence->cluster, FB_GROUPED_NODES(port));
        if (check)
            fb_fail_check(check, "%s was never measured on %.300s", port->key, list);
        else
            fb_text_add(&note, "port %s is active but was never measured on %.300s; ", port->key,
                        list);
    }
    fb_free_groups(&idle);
    if (note.length)
        fb_note(acceptance, "%s'fabricbench run --device each' measures every port", note.data);
    if (!check)
        return;
    for (uint32_t node = 0; node < evidence->cluster.count; node++)
        if (!evidence->listings[node] && !evidence->nodes[node]->left_out &&
            evidence->cluster.nodes[node].host == node)
            fb_add_node(&unlisted, node);
    fb_set_figure(check, (double)coverage->measured_ports, ">=", (double)coverage->ports, "ports");
    if (!coverage->ports)
        fb_fail_check(check, "no data: no active RDMA port is on record");
    fb_fail_for_nodes(check, &unlisted, "no run lists all the ports of");
    if (!check->passed)
        fb_remedy_by_adding(check, (fb_rerun){.device = "each"});
}

/* There the counters that must be clean are the GPUs'. */
static bool is_within_gpu_nodes(const fb_evidence *evidence)
{
    bool on_gpus = false;
    FB_FOR_EVIDENCE (own, evidence) {
        if (own->scale != 1 || own->used_rdma.count)
            return false;
        on_gpus |= own->on_gpus;
    }
    return on_gpus;
}

static void check_counters_were_read(fb_acceptance *acceptance)
{
    const fb_evidence *evidence = &acceptance->evidence;
    fb_check *check = fb_add_check(acceptance, FB_CLEAN_COUNTERS);
    FB_AUTO_FREE const fb_run **read_in = fb_alloc(evidence->cluster.count, sizeof(fb_run *));
    FB_AUTO(fb_nodes) unread = {0}, never = {0};
    bool any = false;
    FB_FOR_EVIDENCE (own, evidence) {
        for (size_t i = 0; !own->set_aside && i < own->read_counters.count; i++, any = true)
            read_in[own->read_counters.items[i]] = own->run;
        for (size_t i = 0; !own->set_aside && i < own->used_rdma.count; i++)
            if (read_in[own->used_rdma.items[i]] != own->run &&
                !evidence->nodes[own->used_rdma.items[i]]->left_out)
                fb_add_node(&unread, own->used_rdma.items[i]);
    }
    FB_FOR_EVIDENCE (own, evidence)
        for (size_t i = 0; own->has_figures && i < own->nodes.count; i++)
            if (!read_in[own->nodes.items[i]] && !evidence->nodes[own->nodes.items[i]]->left_out)
                fb_add_node(&never, own->nodes.items[i]);
    if (!any) {
        fb_fail_check(check, "no data: no run used an RDMA port whose counters could be read");
        fb_remedy_by_adding(check, (fb_rerun){.device = "each"});
    } else if (fb_fail_for_nodes(check, &never, "no counters were read on") ||
               fb_fail_for_nodes(check, &unread, "a run that used RDMA has no counters for")) {
        fb_remedy_by_repeating(check, fb_attributes[FB_BLIND_COUNTER].remedy,
                               (fb_rerun){.device = "each"});
    }
}

void fb_check_ports(fb_acceptance *acceptance)
{
    check_each_measured(acceptance);
    if (acceptance->rules->clean_counters && !is_within_gpu_nodes(&acceptance->evidence))
        check_counters_were_read(acceptance);
    FB_FOR_RUNS (run, acceptance->evidence.results)
        for (size_t i = 0; i < run->warnings.count; i++)
            if (fb_starts_with(run->warnings.items[i], "device "))
                fb_note(acceptance, "%s", run->warnings.items[i]);
}
