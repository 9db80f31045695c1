/* A node's health for Slurm, for people, for programs and for Prometheus. */
#include "base/utc.h"
#include "formats/prometheus.h"
#include "judge/findings/judge_facts.h"
#include "judge/health/health.h"

#include <string.h>

enum { LONGEST_REASONS = 160 };

bool fb_is_healthy(const fb_health *health)
{
    return !fb_count_findings(&health->findings, FB_PROBLEM);
}

static bool passes(const fb_health *health)
{
    return fb_is_healthy(health) && !health->unchecked;
}

/* A fault is an answer, whatever else was not tested. */
static bool has_answer(const fb_health *health)
{
    return !health->unchecked || !fb_is_healthy(health);
}

static size_t count_tested(const fb_health *health, fb_attribute speed)
{
    size_t count = 0;
    FB_FOR_FACTS (fact, &health->test.facts)
        count += fact->attribute == speed;
    return count;
}

char *fb_health_line(const fb_health *health)
{
    fb_level severity = fb_is_healthy(health) ? FB_DOUBTFUL : FB_PROBLEM;
    size_t shown = 0, count = fb_count_findings(&health->findings, severity);
    FB_AUTO(fb_text) reasons = {0};
    fb_text line = {0};
    FB_FOR_FINDINGS (finding, &health->findings) {
        FB_AUTO_FREE char *own = fb_format("%s: %s", finding->check, finding->detail);
        if (finding->severity == severity &&
            (!shown || reasons.length + strlen(own) < LONGEST_REASONS) && ++shown)
            fb_text_join(&reasons, "; ", "%.*s%s", LONGEST_REASONS, own,
                         strlen(own) > LONGEST_REASONS ? "..." : "");
    }
    if (fb_is_healthy(health)) {
        fb_text_add(&line, "%s: RDMA ports tested: %zu, GPUs tested: %zu",
                    health->unchecked ? "unchecked" : "healthy",
                    health->test.ports ? count_tested(health, FB_LOOPBACK_SPEED) : 0,
                    count_tested(health, FB_COPY_SPEED));
        if (count_tested(health, FB_IN_USE))
            fb_text_add(&line, ", in use: %zu", count_tested(health, FB_IN_USE));
        fb_text_add(&line, "%s", count ? "; warning: " : "");
    } else {
        fb_text_add(&line, "fabricbench: ");
    }
    for (const char *at = fb_text_get(&reasons); *at; at++)
        if (!strchr("\"'`\\$", *at))
            fb_text_add(&line, "%c", *at >= ' ' && *at <= '~' ? *at : '?');
    if (count > shown)
        fb_text_add(&line, "; and %zu more", count - shown);
    return fb_text_take(&line);
}

void fb_write_health(const fb_health *health, fb_document *doc)
{
    FB_AUTO_FREE char *line = fb_health_line(health);
    FB_AUTO(fb_map) remedies = {0};
    fb_doc_verdict(doc, passes(health), "%s", line);
    fb_doc_table(doc, "level|check|detail");
    FB_FOR_FINDINGS (finding, &health->findings) {
        fb_doc_cell(doc, "%s", fb_severity_name(finding->severity).text);
        fb_doc_cell(doc, "%s", finding->check);
        fb_doc_cell(doc, "%s", finding->detail);
    }
    fb_doc_end_table(doc);
    FB_FOR_FINDINGS (finding, &health->findings)
        if (*finding->remedy && fb_map_add(&remedies, finding->remedy))
            fb_doc_line(doc, "%s: %s", finding->check, finding->remedy);
}

json_t *fb_health_json(const fb_health *health)
{
    FB_AUTO_FREE char *line = fb_health_line(health);
    return json_pack("{so,sb,sb,ss,so,sO*,sO*}", "host", fb_json_string(health->host), "healthy",
                     passes(health), "checked", has_answer(health), "reason", line, "findings",
                     fb_findings_json(&health->findings), "ports", health->test.port_records,
                     "gpus", health->test.gpu_records);
}

static json_t *label_of(const fb_subject *device)
{
    return json_pack("{so}", "device", fb_json_string(device->own_name));
}

static void add_fact(fb_metrics *metrics, const fb_fact *fact)
{
    const fb_attribute_row *row = &fb_attributes[fact->attribute];
    json_t *labels = label_of(fact->subject);
    if (row->unit) {
        /* A speed has a text only if it was simulated. */
        fb_add_figure_metric(metrics, row->metric, row->help, labels,
                             *fact->text ? NAN : fact->value, row->unit);
        return;
    }
    fb_json_put(labels, "counter", fact->text);
    fb_add_metric(metrics, row->metric, row->help, labels, fact->value);
}

static void add_device(fb_metrics *metrics, const fb_facts *facts, const fb_subject *device)
{
    const fb_fact *rate = fb_find_fact(facts, device, FB_PORT_RATE);
    if (device->kind == FB_PORT && !rate)
        return;
    if (rate)
        fb_add_metric(metrics, "port_active", "1 if the port is ACTIVE.", label_of(device),
                      rate->value >= 0);
    if (!fb_find_fact(facts, device, FB_IN_USE) && !fb_find_fact(facts, device, FB_NOT_TESTED))
        fb_add_metric(metrics, "health_transfer_validated",
                      "1 if data went through the device intact.", label_of(device),
                      fb_find_fact(facts, device, rate ? FB_LOOPBACK_SPEED : FB_COPY_SPEED) !=
                          NULL);
    FB_FOR_FACTS (fact, facts)
        if (fact->subject == device && fb_attributes[fact->attribute].metric)
            add_fact(metrics, fact);
}

static void add_summary(fb_metrics *metrics, bool checked, bool healthy)
{
    fb_add_metric(metrics, "health_ok", "1 if the node was checked, and has no problem.", NULL,
                  healthy);
    fb_add_metric(metrics, "health_checked", "0 if the check itself could not run.", NULL, checked);
    fb_add_metric(metrics, "health_timestamp_seconds", "When the check was run.", NULL,
                  fb_utc_now());
}

void fb_write_unchecked_metrics(FB_UNUSED const fb_health *health, fb_text *out)
{
    fb_metrics metrics = {0};
    add_summary(&metrics, false, false);
    fb_write_metrics(&metrics, out);
}

void fb_write_health_metrics(const fb_health *health, fb_text *out)
{
    fb_metrics metrics = {0};
    add_summary(&metrics, has_answer(health), passes(health));
    FB_FOR_FINDINGS (finding, &health->findings)
        fb_add_metric(&metrics, "health_check_level", "0 for ok, 1 for a warning, 2 for a problem.",
                      json_pack("{so}", "check", fb_json_string(finding->check)),
                      finding->severity);
    for (size_t i = 0; i < health->test.node->part_count; i++)
        add_device(&metrics, &health->test.facts, health->test.node->parts[i]);
    fb_write_metrics(&metrics, out);
}

void fb_write_health_baseline(const fb_health *health, fb_text *yaml)
{
    fb_text_add(yaml,
                "# Written by fabricbench health. An entry with no 'hosts' holds for every "
                "node.\nformat: %d\ninventory:\n  - ",
                FB_RULES_FORMAT);
    fb_write_inventory(&health->test.facts, health->test.node, true, yaml);
}
