/* An acceptance as Prometheus metrics. */
#include "formats/prometheus.h"
#include "judge/accept/accept.h"

#include <string.h>

/* Its name without any figure from the rules, so that a series outlasts an edit. */
static char *label_of(const fb_check *check)
{
    fb_text label = {0};
    if (check->rule)
        return fb_copy(check->rule->topic ? check->rule->topic : check->name);
    for (const char *at = check->name; *at;) {
        size_t digits = strspn(at, "0123456789.");
        fb_text_add(&label, "%c", digits ? 'N' : *at);
        at += FB_MAX(digits, 1);
    }
    return fb_text_take(&label);
}

/* Rules may share a name. */
static json_t *labels_of(const char *name, size_t namesakes)
{
    json_t *labels = json_pack("{so}", "check", fb_json_string(name));
    if (namesakes)
        json_object_set_new(labels, "repeat", json_sprintf("%zu", namesakes));
    return labels;
}

static void add_suspects(fb_metrics *metrics, const fb_acceptance *acceptance, fb_suspect_list list)
{
    enum { MOST_NAMED = 1000 };
    static const char *const kinds[] = {"switch", "cable", "node", "gpu", "link"};
    size_t count = 0;
    FB_FOR_FAULTS (fault, acceptance)
        if (fault->list == list && count++ < MOST_NAMED)
            fb_add_metric(metrics, "accept_suspect", "1 for each suspect, up to 1000 of a kind.",
                          json_pack("{ss,so}", "kind", kinds[list], "name",
                                    fb_json_string(fault->subject->name)),
                          1);
    fb_add_metric(metrics, "accept_suspects", "How many suspects there are.",
                  json_pack("{ss}", "kind", kinds[list]), (double)count);
}

static void add_coverage(fb_metrics *metrics, const char *kind, size_t measured, size_t all)
{
    fb_add_metric(metrics, "accept_coverage_ratio", "The share that was measured.",
                  json_pack("{ss}", "kind", kind), all ? (double)measured / (double)all : NAN);
}

void fb_write_acceptance_metrics(const fb_acceptance *acceptance, fb_text *out)
{
    const fb_coverage *coverage = &acceptance->coverage;
    fb_metrics metrics = {0};
    FB_AUTO(fb_map) names = {0};
    fb_add_metric(&metrics, "accept_passed", "1 if the cluster is accepted.", NULL,
                  fb_accepted(acceptance));
    FB_FOR_CHECKS (check, acceptance) {
        fb_check_figure figure = fb_figure_of(check);
        FB_AUTO_FREE char *name = label_of(check);
        size_t namesakes = fb_map_at(&names, name)->number++;
        fb_add_metric(&metrics, "accept_check_passed", "1 if the check passes.",
                      labels_of(name, namesakes), check->passed);
        fb_add_figure_metric(&metrics, "accept_check_value",
                             "The figure nearest to the limit, or furthest beyond it.",
                             labels_of(name, namesakes), figure.value, figure.unit);
        fb_add_figure_metric(&metrics, "accept_check_limit", "The limit of the check.",
                             labels_of(name, namesakes), figure.limit, figure.unit);
    }
    for (size_t i = 0; i < acceptance->node_figure_count; i++) {
        const fb_ranked *own = &acceptance->node_figures[i];
        fb_add_figure_metric(
            &metrics, "accept_node_figure", "A node's own figure, or that of its median link.",
            json_pack("{so,so,so}", "node",
                      fb_json_string(acceptance->evidence.nodes[own->ends.from]->name), "benchmark",
                      fb_json_string(own->curve->series->benchmark), "metric",
                      fb_json_string(own->curve->metric)),
            own->value, own->curve->unit);
    }
    for (fb_suspect_list list = 0; list < FB_ODD_NODES; list++)
        add_suspects(&metrics, acceptance, list);
    add_coverage(&metrics, "nodes", coverage->measured_nodes, coverage->nodes);
    add_coverage(&metrics, "links", coverage->measured_links, coverage->links);
    add_coverage(&metrics, "ports", coverage->measured_ports, coverage->ports);
    add_coverage(&metrics, "cables", coverage->sound_cables, coverage->cables);
    fb_add_metric(&metrics, "accept_retests", "How many retests there have been.", NULL,
                  (double)acceptance->retest_count);
    fb_add_metric(&metrics, "accept_evidence_timestamp_seconds",
                  "When the oldest evidence was measured.", NULL,
                  acceptance->first_time > 0 ? acceptance->first_time : NAN);
    fb_write_metrics(&metrics, out);
}
