#include "results/evidence/rails.h"

#include <string.h>

typedef struct rail_source {
    const fb_evidence *evidence;
    const fb_rail *rail;
} rail_source;

static void list_row(const fb_evidence *evidence, const fb_row *row, fb_take_latency *take,
                     void *state)
{
    for (const fb_sample *s = row->samples; s < row->samples + row->count; s++) {
        if (s->doubts || evidence->runs[s->run].set_aside)
            continue;
        fb_link_ends ends = fb_ends_of(evidence, s);
        if (fb_is_link(evidence, s))
            take(state, (int)ends.from, (int)ends.to, fb_median_or_mean(s));
        if (!fb_is_grid(evidence, s))
            continue;
        FB_FOR_CELLS (cell, s->grid, 1) {
            ends = fb_ends_of_cell(evidence, s->grid, cell);
            take(state, (int)ends.from, (int)ends.to,
                 fb_cell_figure(s->grid, cell, FB_ROUND_MEDIANS));
        }
    }
}

static void list_latencies(const void *state, fb_take_latency *take, void *taker)
{
    const rail_source *source = state;
    const fb_results *results = source->evidence->results;
    for (size_t i = 0; i < results->series_count; i++) {
        const fb_curve *curve = source->evidence->rail_of[i] == source->rail
                                    ? fb_find_curve(results, &results->series[i], "latency", "us")
                                    : NULL;
        if (curve)
            list_row(source->evidence, curve->rows, take, taker);
    }
}

const fb_subject *fb_port_on(const fb_evidence *evidence, const fb_rail *rail, uint32_t node)
{
    const fb_subject *host = evidence->nodes[node];
    size_t length = strcspn(rail->device, ",");
    for (size_t i = 0; i < host->part_count; i++) {
        const char *name = host->parts[i]->own_name;
        if (host->parts[i]->kind == FB_PORT && length && !strncmp(name, rail->device, length) &&
            (!name[length] || name[length] == ':'))
            return host->parts[i];
    }
    return NULL;
}

static const fb_fact *fact_of(const fb_evidence *evidence, const fb_subject *port,
                              fb_attribute attribute)
{
    return port ? fb_find_fact(&evidence->facts, port, attribute) : NULL;
}

static void open_rail(fb_evidence *evidence, fb_rail *rail)
{
    const fb_cluster *cluster = &evidence->cluster;
    int *lanes = fb_alloc(cluster->count, sizeof *lanes);
    FB_AUTO_FREE char *device = fb_format("%.*s", (int)strcspn(rail->device, ","), rail->device);
    rail->names = fb_alloc(cluster->count, sizeof *rail->names);
    rail->pcie_shares = fb_alloc(cluster->count, sizeof(double));
    for (uint32_t i = 0; i < cluster->count; i++) {
        const fb_node *node = &cluster->nodes[i];
        const fb_subject *port = fb_port_on(evidence, rail, i);
        const fb_fact *guid = fact_of(evidence, port, FB_PORT_GUID),
                      *pcie = fact_of(evidence, port, FB_PORT_PCIE),
                      *rate = fact_of(evidence, port, FB_PORT_RATE);
        rail->names[i] = (char *)node->name;
        rail->pcie_shares[i] = pcie && rate && rate->best > 0 ? pcie->value / rate->best : NAN;
        lanes[i] = node->host == i && rail->present[i]
                       ? fb_find_attachment(evidence->wiring, node->wired_name, device,
                                            guid ? strtoull(guid->text, NULL, 16) : 0)
                       : FB_NO_LANE;
    }
    fb_fabric_open(&rail->fabric, evidence->wiring, (int)cluster->count, lanes,
                   !strchr(rail->device, ','));
    if (!rail->fabric.knowledge)
        fb_infer_switches(&rail->fabric, list_latencies, &(rail_source){evidence, rail});
}

/* With --device nearest each node has a port of its own, and no name says which. */
static const char *device_of(const fb_run_setup *setup)
{
    const char *asked = fb_field_value(setup->params, "device");
    return *setup->transport.devices  ? setup->transport.devices
           : strcmp(asked, "nearest") ? asked
                                      : "";
}

/* A sweep that does not list its hosts names them in its links. */
static void mark_present(const fb_evidence *evidence)
{
    const fb_results *results = evidence->results;
    for (const fb_sample *s = results->samples; s && s < results->samples + results->sample_count;
         s++) {
        fb_rail *rail = evidence->rail_of[s->series];
        fb_link_ends ends = fb_ends_of(evidence, s);
        if (rail && ends.to != FB_NO_NODE)
            rail->present[ends.from] = rail->present[ends.to] = true;
        for (size_t i = 0; rail && fb_is_grid(evidence, s) && i < evidence->cluster.count; i++)
            rail->present[i] |= evidence->grids[s->grid->index].per_node[i] > 0;
    }
}

void fb_open_rails(fb_evidence *evidence)
{
    evidence->rail_of = fb_alloc(evidence->results->series_count, sizeof(fb_rail *));
    FB_FOR_EVIDENCE (own, evidence) {
        bool is_sweep = own->reach == FB_ALL_LINKS;
        if ((!is_sweep && own->ends.to == FB_NO_NODE) || !own->has_figures)
            continue;
        const char *device = is_sweep ? device_of(own->setup) : "";
        FB_AUTO_FREE char *key =
            fb_format("%s %s", device, is_sweep ? fb_key_value(own->series, "carrier") : "");
        fb_rail *rail = fb_map_block(&evidence->rails, key, sizeof *rail);
        rail->device = device;
        rail->present =
            rail->present ? rail->present : fb_alloc(evidence->cluster.count, sizeof(bool));
        evidence->rail_of[own->run->series] = rail;
    }
    if (evidence->rails.count)
        mark_present(evidence);
    FB_FOR_ENTRIES (rail, &evidence->rails)
        open_rail(evidence, rail->pointer);
}

void fb_free_rails(fb_evidence *evidence)
{
    FB_FOR_ENTRIES (entry, &evidence->rails) {
        fb_rail *rail = entry->pointer;
        fb_fabric_free(&rail->fabric);
        free(rail->names);
        free(rail->present);
        free(rail->pcie_shares);
    }
    fb_free_groups(&evidence->rails);
    free(evidence->rail_of);
}
