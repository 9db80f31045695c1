#include "formats/prometheus.h"

#include "base/escape.h"
#include "formats/figure_units.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static void add_name(fb_text *out, const char *name)
{
    for (const char *at = name; *at; at++)
        fb_text_add(out, "%s%c", at == name && isdigit((unsigned char)*at) ? "_" : "",
                    isalnum((unsigned char)*at) ? tolower((unsigned char)*at) : '_');
}

static void add_labels(fb_text *out, json_t *labels)
{
    FB_AUTO(fb_map) names = {0};
    const char *name;
    json_t *value;
    json_object_foreach (labels, name, value) {
        FB_AUTO(fb_text) key = {0}, line = {0};
        add_name(&key, name);
        while (!fb_map_add(&names, fb_text_get(&key)))
            fb_text_add(&key, "_");
        fb_escape_line(&line, fb_json_get(labels, name));
        fb_text_add(out, "%c%s=\"", names.count > 1 ? ',' : '{', fb_text_get(&key));
        for (const char *at = fb_text_get(&line); *at; at++)
            fb_text_add(out, "%s%c", strchr("\"\\", *at) ? "\\" : "", *at);
        fb_text_add(out, "\"");
    }
    fb_text_add(out, "%s", names.count ? "}" : "");
}

void fb_add_metric(fb_metrics *metrics, const char *name, const char *help, json_t *labels,
                   double value)
{
    FB_AUTO(fb_text) family = {0}, sample = {0};
    fb_text_add(&family, "fabricbench_");
    add_name(&family, name);
    fb_text_add(&sample, "%s", family.data);
    add_labels(&sample, labels);
    json_decref(labels);
    if (!isfinite(value) || !fb_map_add(&metrics->samples, sample.data))
        return;
    fb_entry *entry = fb_map_at(&metrics->families, family.data);
    if (!entry->pointer) {
        entry->pointer = fb_alloc(1, sizeof(fb_text));
        fb_text_add(entry->pointer, "# HELP %s %s\n# TYPE %s %s\n", family.data, help, family.data,
                    fb_ends_with(name, "_total") ? "counter" : "gauge");
    }
    fb_text_add(entry->pointer, "%s %.12g\n", sample.data, value);
}

void fb_add_figure_metric(fb_metrics *metrics, const char *name, const char *help, json_t *labels,
                          double value, const char *unit)
{
    static const struct {
        const char *units, *suffix;
        double factor;
    } bases[] = {{"us", "_seconds", 1e-6},
                 {"MB/s", "_bytes_per_second", 1e6},
                 {"msg/s,Hz", "_per_second", 1},
                 {"ns/B", "_seconds_per_byte", 1e-9},
                 {"x", "_ratio", 1},
                 {"%,% of line rate", "_ratio", 0.01},
                 {"min", "_seconds", 60},
                 {"h", "_seconds", 3600},
                 {"d", "_seconds", 86400}};
    const fb_unit *known = fb_find_unit(unit);
    for (size_t i = 0; i < FB_COUNT(bases); i++) {
        if (!fb_list_has(bases[i].units, known ? known->base : unit))
            continue;
        FB_AUTO_FREE char *full = fb_format("%s%s", name, bases[i].suffix);
        fb_add_metric(metrics, full, help, labels,
                      value * bases[i].factor * (known ? known->factor : 1));
        return;
    }
    fb_json_put(labels, "unit", unit);
    fb_add_metric(metrics, name, help, labels, value);
}

void fb_write_metrics(fb_metrics *metrics, fb_text *out)
{
    for (size_t i = 0; i < metrics->families.count; i++) {
        fb_text *lines = metrics->families.entries[i]->pointer;
        fb_text_add_bytes(out, lines->data, lines->length);
        fb_text_free(lines);
        free(lines);
    }
    fb_map_free(&metrics->families);
    fb_map_free(&metrics->samples);
}
