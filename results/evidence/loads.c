#include "results/evidence/loads.h"

#include <string.h>

enum { MOST_FLOWS = 1 << 20 };

bool fb_has_load_records(const fb_run *run)
{
    return fb_record_of(run, "load") != NULL;
}

static void add_flow(fb_loads *loads, fb_link_ends ends, double bandwidth, size_t round)
{
    if (ends.from != FB_NO_NODE && ends.to != FB_NO_NODE && ends.from != ends.to && bandwidth > 0)
        FB_PUSH(loads->flows, loads->count, (fb_loaded_flow){ends, bandwidth, round});
}

/* A retest takes its nodes out of the sweep. */
static uint32_t node_of(const fb_evidence *evidence, const fb_run *run, const json_t *name)
{
    const char *text = json_string_value(name);
    return text && fb_strings_find(&run->superseded_hosts, text) < 0
               ? fb_node_number(&evidence->cluster, text)
               : FB_NO_NODE;
}

static void read_records(const fb_evidence *evidence, const fb_run *run, fb_loads *loads)
{
    json_t *record, *flow;
    size_t round, index;
    json_array_foreach (run->others, round, record)
        if (!strcmp(fb_json_get(record, "type"), "load") && fb_json_get_flag(record, "validated"))
            json_array_foreach (json_object_get(record, "flows"), index, flow)
                add_flow(loads,
                         (fb_link_ends){node_of(evidence, run, json_array_get(flow, 0)),
                                        node_of(evidence, run, json_array_get(flow, 1))},
                         json_number_value(json_array_get(flow, 2)), round);
}

/* Points are in the order of their rounds, and a node sends and receives once in each. */
static void read_rounds(const fb_evidence *evidence, const fb_run_evidence *own, const fb_row *row,
                        fb_loads *loads)
{
    FB_AUTO_FREE size_t *last = fb_alloc(2 * evidence->cluster.count, sizeof *last);
    size_t round = 1;
    for (const fb_sample *s = row->samples; s < row->samples + row->good; s++) {
        if (&evidence->runs[s->run] != own)
            continue;
        if (fb_is_grid(evidence, s) && s->grid->shared) {
            FB_FOR_CELLS (cell, s->grid, fb_sampling_step(s->grid->count, MOST_FLOWS))
                add_flow(loads, fb_ends_of_cell(evidence, s->grid, cell),
                         fb_cell_figure(s->grid, cell, FB_ROUND_MEDIANS),
                         round + (size_t)cell.round);
            round += (size_t)s->grid->rounds;
        } else if (fb_is_link(evidence, s) && !s->alone) {
            fb_link_ends ends = fb_ends_of(evidence, s);
            size_t *sent = &last[2 * (size_t)ends.from], *received = &last[2 * (size_t)ends.to + 1];
            round += *sent == round || *received == round;
            *sent = *received = round;
            add_flow(loads, ends, fb_median_or_mean(s), round);
        }
    }
}

fb_loads fb_read_loads(const fb_evidence *evidence, const fb_run_evidence *own, const fb_row *row)
{
    fb_loads loads = {0};
    /* With --duration, only a link's worst figures are on record, and those are of different times.
     */
    if (fb_has_load_records(own->run))
        read_records(evidence, own->run, &loads);
    else if (!own->serial && !own->duration && !own->setup->focus.items)
        read_rounds(evidence, own, row, &loads);
    return loads;
}

void fb_loads_free(fb_loads *loads)
{
    free(loads->flows);
}
