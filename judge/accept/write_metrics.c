/* An acceptance as Prometheus metrics. */
#include "formats/prometheus.h"
#include "judge/accept/accept.h"

/* Rules may share a name. */
static json_t *labels_of(const fb_check *check, size_t namesakes)
{
    json_t *labels = json_pack("{so}", "check", fb_json_string(check->name));
    if (namesakes)
        json_object_set_new(labels, "repeat", json_sprintf("%zu", namesakes));
    return labels;
}

static void add_suspects(fb_metrics *metrics, const char *kind, const fb_map *suspects)
{
    enum { MOST_NAMED = 1000 };
    fb_add_metric(metrics, "accept_suspects", "How many suspects there are.",
                  json_pack("{ss}", "kind", kind), (double)suspects->count);
    for (size_t i = 0; i < FB_MIN(suspects->count, MOST_NAMED); i++)
        fb_add_metric(
            metrics, "accept_suspect", "1 for each suspect, up to 1000 of a kind.",
            json_pack("{ss,so}", "kind", kind, "name", fb_json_string(suspects->entries[i]->key)),
            1);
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
    for (const fb_check *check = acceptance->checks;
         check && check < acceptance->checks + acceptance->count; check++) {
        fb_check_figure figure = fb_figure_of(check);
        size_t namesakes = fb_map_at(&names, check->name)->number++;
        fb_add_metric(&metrics, "accept_check_passed", "1 if the check passes.",
                      labels_of(check, namesakes), check->passed);
        fb_add_figure_metric(&metrics, "accept_check_value",
                             "The figure nearest to the limit, or furthest beyond it.",
                             labels_of(check, namesakes), figure.value, figure.unit);
        fb_add_figure_metric(&metrics, "accept_check_limit", "The limit of the check.",
                             labels_of(check, namesakes), figure.limit, figure.unit);
    }
    add_suspects(&metrics, "switch", &acceptance->switches);
    add_suspects(&metrics, "node", &acceptance->nodes);
    add_suspects(&metrics, "link", &acceptance->links);
    add_suspects(&metrics, "gpu", &acceptance->gpus);
    add_coverage(&metrics, "nodes", coverage->measured_nodes, coverage->nodes);
    add_coverage(&metrics, "links", coverage->measured_links, coverage->links);
    add_coverage(&metrics, "ports", coverage->measured_ports, coverage->ports);
    fb_add_metric(&metrics, "accept_retests", "How many retests there have been.", NULL,
                  (double)json_array_size(acceptance->retests));
    fb_add_metric(&metrics, "accept_evidence_timestamp_seconds",
                  "When the oldest evidence was measured.", NULL,
                  acceptance->first_time > 0 ? acceptance->first_time : NAN);
    fb_write_metrics(&metrics, out);
}
