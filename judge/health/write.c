/* A node's health for Slurm, for people, for programs and for Prometheus. */
#include "formats/prometheus.h"
#include "judge/health/health.h"

#include "base/utc.h"

#include <string.h>

/* Of what was measured, in a baseline: other jobs may be using the node. */
#define BASELINE_SHARE 0.5
enum { LONGEST_REASONS = 160 };

static size_t count_level(const fb_health *health, const char *level)
{
    json_t *finding;
    size_t index, count = 0;
    json_array_foreach (health->findings, index, finding)
        count += !strcmp(fb_json_get(finding, "level"), level);
    return count;
}

bool fb_is_healthy(const fb_health *health)
{
    return !count_level(health, "problem");
}

static size_t count_tested(const fb_health *health, const char *key)
{
    json_t *device;
    size_t index, count = 0;
    json_array_foreach (json_object_get(health->self_test, key), index, device)
        count += !strcmp(fb_json_get(json_object_get(device, "transfer"), "status"), "ok");
    return count;
}

char *fb_health_line(const fb_health *health)
{
    const char *level = fb_is_healthy(health) ? "warning" : "problem";
    size_t index, shown = 0, count = count_level(health, level);
    FB_AUTO(fb_text) reasons = {0};
    fb_text line = {0};
    json_t *finding;
    json_array_foreach (health->findings, index, finding) {
        FB_AUTO_FREE char *own =
            fb_format("%s: %s", fb_json_get(finding, "check"), fb_json_get(finding, "detail"));
        if (!strcmp(fb_json_get(finding, "level"), level) &&
            (!shown || reasons.length + strlen(own) < LONGEST_REASONS) && ++shown)
            fb_text_join(&reasons, "; ", "%.*s", LONGEST_REASONS, own);
    }
    if (fb_is_healthy(health))
        fb_text_add(&line, "healthy: RDMA ports tested: %zu, GPUs tested: %zu%s",
                    count_tested(health, "ports"), count_tested(health, "gpus"),
                    count ? "; warning: " : "");
    else
        fb_text_add(&line, "fabricbench: ");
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
    json_t *finding;
    size_t index;
    fb_doc_verdict(doc, fb_is_healthy(health), "%s", line);
    fb_doc_table(doc, "level|check|detail");
    json_array_foreach (health->findings, index, finding) {
        fb_doc_cell(doc, "%s", fb_json_get(finding, "level"));
        fb_doc_cell(doc, "%s", fb_json_get(finding, "check"));
        fb_doc_cell(doc, "%s", fb_json_get(finding, "detail"));
    }
    fb_doc_end_table(doc);
    json_array_foreach (health->findings, index, finding)
        if (*fb_json_get(finding, "remedy") &&
            fb_map_add(&remedies, fb_json_get(finding, "remedy")))
            fb_doc_line(doc, "%s: %s", fb_json_get(finding, "check"),
                        fb_json_get(finding, "remedy"));
}

json_t *fb_health_json(const fb_health *health)
{
    FB_AUTO_FREE char *line = fb_health_line(health);
    return json_pack("{so,sb,ss,sO,sO*,sO*}", "host", fb_json_string(health->host), "healthy",
                     fb_is_healthy(health), "reason", line, "findings", health->findings, "ports",
                     json_object_get(health->self_test, "ports"), "gpus",
                     json_object_get(health->self_test, "gpus"));
}

static json_t *device_label(const json_t *device)
{
    return json_pack("{so}", "device", fb_json_string(fb_json_get(device, "device")));
}

static void add_transfer(fb_metrics *metrics, const json_t *device)
{
    const json_t *transfer = json_object_get(device, "transfer");
    fb_add_metric(metrics, "health_transfer_validated", "1 if data went through the device intact.",
                  device_label(device), !strcmp(fb_json_get(transfer, "status"), "ok"));
    fb_add_figure_metric(
        metrics, "health_transfer", "Through an adapter to itself, or from the host to a GPU.",
        device_label(device),
        fb_json_get_flag(device, "simulated") ? NAN : fb_json_get_real(transfer, "bandwidth"),
        "MB/s");
}

static void add_counters(fb_metrics *metrics, const json_t *device, const char *metric,
                         const char *help)
{
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(device, "errors"), name, value) {
        json_t *labels = device_label(device);
        fb_json_put(labels, "counter", name);
        fb_add_metric(metrics, metric, help, labels, json_number_value(value));
    }
}

static void add_port(fb_metrics *metrics, const json_t *port)
{
    fb_add_metric(metrics, "port_active", "1 if the port is ACTIVE.", device_label(port),
                  !strcmp(fb_json_get(port, "state"), "ACTIVE"));
    fb_add_figure_metric(metrics, "port_rate", "The port's line rate.", device_label(port),
                         fb_json_get_real(port, "rate_gbps"), "Gb/s");
    add_counters(metrics, port, "port_errors_total", "The port's error counters.");
    add_transfer(metrics, port);
}

static void add_gpu(fb_metrics *metrics, const json_t *gpu)
{
    fb_add_metric(metrics, "gpu_pcie_generation", "Of the GPU's PCIe link, under load.",
                  device_label(gpu), fb_json_get_real(gpu, "pcie_generation"));
    fb_add_metric(metrics, "gpu_pcie_lanes", "The width of the GPU's PCIe link.", device_label(gpu),
                  fb_json_get_real(gpu, "pcie_width"));
    fb_add_metric(metrics, "gpu_nvlinks_up", "How many of the GPU's NVLinks are up.",
                  device_label(gpu), fb_json_get_real(gpu, "nvlinks_up"));
    add_counters(metrics, gpu, "gpu_errors_total", "The GPU's error counters.");
    add_transfer(metrics, gpu);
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
    json_t *item;
    size_t index;
    add_summary(&metrics, true, fb_is_healthy(health));
    json_array_foreach (health->findings, index, item)
        fb_add_metric(&metrics, "health_check_level", "0 for ok, 1 for a warning, 2 for a problem.",
                      json_pack("{so}", "check", fb_json_string(fb_json_get(item, "check"))),
                      fb_choice_index("ok|warning|problem", fb_json_get(item, "level")));
    json_array_foreach (json_object_get(health->self_test, "ports"), index, item)
        add_port(&metrics, item);
    json_array_foreach (json_object_get(health->self_test, "gpus"), index, item)
        add_gpu(&metrics, item);
    fb_write_metrics(&metrics, out);
}

static void add_least_bandwidth(const json_t *devices, const char *key, fb_text *yaml)
{
    double least = NAN;
    json_t *device;
    size_t index;
    json_array_foreach (devices, index, device)
        least = fmin(least, fb_json_get_real(json_object_get(device, "transfer"), "bandwidth"));
    if (least > 0)
        fb_text_add(yaml, "    %s: %s MB/s\n", key, fb_figure_word(BASELINE_SHARE * least).text);
}

static void add_least_count(const json_t *gpus, const char *field, const char *key, fb_text *yaml)
{
    double least = NAN;
    json_t *gpu;
    size_t index;
    json_array_foreach (gpus, index, gpu)
        least = fmin(least, fb_json_get_real(gpu, field));
    if (least >= 0)
        fb_text_add(yaml, "    %s: %g\n", key, least);
}

void fb_write_health_baseline(const fb_health *health, fb_text *yaml)
{
    const json_t *ports = json_object_get(health->self_test, "ports"),
                 *gpus = json_object_get(health->self_test, "gpus");
    fb_text_add(yaml,
                "# Written by fabricbench health. An entry with no 'hosts' holds for every "
                "node.\nformat: %d\ninventory:\n  - ports: ",
                FB_RULES_FORMAT);
    fb_write_active_ports(ports, yaml);
    fb_text_add(yaml, "\n    gpus: %zu\n", json_array_size(gpus));
    add_least_bandwidth(ports, "loopback", yaml);
    add_least_bandwidth(gpus, "gpu_copy", yaml);
    add_least_count(gpus, "nvlinks_up", "nvlinks", yaml);
    add_least_count(gpus, "pcie_generation", "pcie_generation", yaml);
    add_least_count(gpus, "pcie_width", "pcie_width", yaml);
}
