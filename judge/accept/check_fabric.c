/* The checks of the fabric under each series of links, beyond its links' own figures. */
#include "judge/accept/checks.h"
#include "judge/accept/peers.h"
#include "judge/accept/proof.h"
#include "judge/accept/rule_scope.h"
#include "results/evidence/loads.h"
#include "stats/summary.h"

#include <string.h>

/* A node is slow in itself if both its best and its usual latency exceed those of its like by more
 * than four switches would add, and by this share. */
#define SWITCHES_US 0.7
#define NODE_EXCESS 0.5
/* Beyond this the kernel is in the way, and latencies scatter too much for that. */
#define BYPASS_US 10.0
enum { DEVIATIONS = 6, FEWEST_LINKS = 3, FEWEST_NODES = 4 };

typedef struct node_latency {
    double *values;
    size_t count, near; /* the latter on its own switch */
    fb_figure best;
    double usual;
} node_latency;

typedef struct latencies {
    const fb_fabric *fabric;
    node_latency *nodes;
} latencies;

static void add_latency(void *state, const fb_figure *figure)
{
    latencies *all = state;
    for (int side = 0; side < 2 && !figure->fault; side++) {
        node_latency *node = &all->nodes[side ? figure->ends.to : figure->ends.from];
        FB_PUSH(node->values, node->count, figure->value);
        node->near += fb_path_length(all->fabric, (int)figure->ends.from, (int)figure->ends.to) ==
                      FB_SAME_SWITCH;
        if (node->count == 1 || figure->value < node->best.value)
            node->best = *figure;
    }
}

/* It must have met a neighbour, or nearly everybody. Otherwise it may only be far away. */
static bool can_be_judged(const latencies *all, size_t end, size_t present)
{
    const node_latency *node = &all->nodes[end];
    return node->count >= FEWEST_LINKS && (all->fabric->leaves[end] != FB_NO_GROUP
                                               ? node->near > 0
                                               : all->fabric->knowledge <= FB_INFERS_SWITCHES &&
                                                     10 * node->count >= 9 * (present - 1));
}

static void check_kind(fb_acceptance *acceptance, const fb_figures *figures, const latencies *all,
                       const fb_nodes *kind)
{
    FB_AUTO_FREE double *bests = fb_alloc(kind->count, sizeof(double)),
                        *usuals = fb_alloc(kind->count, sizeof(double));
    for (size_t i = 0; i < kind->count; i++) {
        bests[i] = all->nodes[kind->items[i]].best.value;
        usuals[i] = all->nodes[kind->items[i]].usual;
    }
    double best = fb_median(bests, kind->count), usual = fb_median(usuals, kind->count),
           margin = fmax(fmax(SWITCHES_US, NODE_EXCESS * usual),
                         DEVIATIONS * fb_robust_deviation(usuals, kind->count));
    if (kind->count < FEWEST_NODES || usual > BYPASS_US)
        return;
    fb_check *check = fb_add_check(acceptance, "links: no node adds to every latency");
    for (size_t i = 0; i < kind->count; i++) {
        const node_latency *own = &all->nodes[kind->items[i]];
        fb_subject *node = acceptance->evidence.nodes[kind->items[i]];
        if (own->best.value <= best + margin || own->usual <= usual + margin)
            continue;
        FB_AUTO_FREE char *reason =
            fb_format("its usual latency is %s us and its best %s, where its like have %s and %s%s",
                      fb_figure_word(own->usual).text, fb_figure_word(own->best.value).text,
                      fb_figure_word(usual).text, fb_figure_word(best).text,
                      own->near ? "" : "; if it is alone on a distant switch, give --topology");
        fb_fail_check(check, "%s: %s", node->name, reason);
        fb_point_at(
            check,
            (fb_finding){
                .detail = reason,
                .subject = node,
                .weight = FB_BY_FIGURES,
                .figure = own->usual,
                .limit = usual + margin,
                .unit = "us",
                .remedy =
                    "Compare its power settings, and where its rank is bound, with a sound node's"},
            &(fb_rerun){.like = own->best.run});
        fb_remedy_by_repeating(check, FB_REPAIR, (fb_rerun){.like = figures->items->run});
    }
}

/* Less than makes any one link an outlier shows when it is in all of a node's links. */
static void check_node_latencies(fb_acceptance *acceptance, const fb_figures *figures)
{
    const fb_evidence *evidence = &acceptance->evidence;
    size_t ends = evidence->cluster.count, present = 0;
    latencies all = {&figures->rail->fabric, fb_alloc(ends, sizeof(node_latency))};
    fb_sample_figures(figures, add_latency, &all);
    for (size_t end = 0; end < ends; end++) {
        node_latency *node = &all.nodes[end];
        present += node->count > 0;
        node->usual = fb_median(node->values, node->count);
        free(node->values);
    }
    for (size_t family = 0; family < evidence->family_count; family++) {
        FB_AUTO(fb_nodes) kind = {0};
        for (uint32_t end = 0; end < ends; end++)
            if (evidence->nodes[end]->family == family && can_be_judged(&all, end, present))
                fb_add_node(&kind, end);
        check_kind(acceptance, figures, &all, &kind);
    }
    free(all.nodes);
}

/* Those of the largest size, held against their peers. */
static const fb_row *take_figures(fb_figures *figures, const fb_series *series, const char *metric)
{
    const fb_curve *curve = fb_find_curve(figures->evidence->results, series, metric, NULL);
    if (curve)
        fb_add_figures(figures, curve, &curve->rows[curve->row_count - 1]);
    if (!figures->count)
        return NULL;
    fb_set_bounds(figures);
    return &curve->rows[curve->row_count - 1];
}

static void note_poor(void *state, const fb_figure *figure)
{
    fb_figures *figures = state;
    if (fb_is_poor(figures, figure))
        fb_prove_parts(figures);
}

/* A retest that loads the fabric again has the last word on what is left of the earlier sweep. */
static bool is_loaded_again(const fb_evidence *evidence, const fb_run_evidence *own)
{
    FB_FOR_EVIDENCE (later, evidence)
        if (later->series == own->series && !later->set_aside && fb_has_load_records(later->run) &&
            strverscmp(fb_retest_of(later->run), fb_retest_of(own->run)) > 0)
            return true;
    return false;
}

/* What the sweeps of one rail have shown. */
typedef struct shown {
    const fb_run_evidence *like;
    bool loaded;
    fb_cable_count cables;
} shown;

static void check_series(fb_acceptance *acceptance, const fb_series *series, shown *found)
{
    const fb_evidence *evidence = &acceptance->evidence;
    const fb_rule rule = {FB_RULE_DEFAULTS, .limit.kind = FB_OUTLIER};
    FB_AUTO(fb_figures) latency = {evidence, .rule = &rule};
    if (acceptance->rules->outliers && take_figures(&latency, series, "latency"))
        check_node_latencies(acceptance, &latency);
    FB_AUTO(fb_figures) bandwidth = {evidence, .rule = &rule};
    const fb_fabric *fabric = &evidence->rail_of[series - evidence->results->series]->fabric;
    const fb_row *row = fabric->knowledge ? take_figures(&bandwidth, series, "bandwidth") : NULL;
    if (!row)
        return;
    fb_visit_figures(&bandwidth, note_poor, &bandwidth);
    FB_FOR_EVIDENCE (own, evidence)
        if (own->series == series && own->has_figures && !is_loaded_again(evidence, own))
            found->loaded |= fb_check_capacity(acceptance, &bandwidth, row, own);
    if (fabric->knowledge < FB_KNOWS_ROUTES)
        return;
    fb_prove_parts(&bandwidth);
    fb_cable_count cables = fb_count_cables(acceptance, &bandwidth);
    found->cables = cables.sound >= found->cables.sound ? cables : found->cables;
}

static void require_load(fb_acceptance *acceptance, const fb_fabric *fabric, const shown *found)
{
    size_t largest = 0;
    for (size_t leaf = 0; fabric && leaf < fabric->leaf_count; leaf++)
        largest = FB_MAX(largest, fabric->groups[leaf].count);
    bool has_uplinks = fabric && fabric->leaf_count > 1 && largest > 1;
    if (found->loaded || (fabric && fabric->knowledge > FB_INFERS_SWITCHES && !has_uplinks))
        return;
    if (!acceptance->rules->oversubscription) {
        if (has_uplinks)
            fb_note(acceptance, "no sweep loaded the uplinks, so their capacity is not judged");
        return;
    }
    fb_check *check = fb_add_check(acceptance, FB_CAPACITY);
    fb_fail_check(check, "no data: %s",
                  has_uplinks ? "no sweep loaded them; leave out --serial"
                              : "no sweep shows which nodes share a switch; give --topology");
    fb_remedy_by_adding(check, (fb_rerun){found->like, .everywhere = true, .loads = true});
}

static void require_cables(fb_acceptance *acceptance, const shown *found)
{
    const fb_cable_count *cables = &found->cables;
    double wanted = 100 * acceptance->rules->cables,
           share = 100.0 * (double)cables->sound / (double)cables->all;
    acceptance->coverage.cables += cables->all;
    acceptance->coverage.sound_cables += cables->sound;
    if (cables->unused && !cables->unrouted)
        fb_note(acceptance,
                "%zu more cables between switches are on no route between these nodes, so nothing "
                "is known of them",
                cables->unused);
    if (cables->unrouted)
        fb_note(
            acceptance,
            "--routes lacks %zu of the ways from a leaf to a node, so their cables are not known",
            cables->unrouted);
    if (!wanted)
        return;
    fb_check *check = fb_add_check(acceptance, "%g%% of the cables are shown sound", wanted);
    if (!check->unit || !(share >= check->value))
        fb_set_figure(check, share, ">=", wanted, "%");
    if (cables->unrouted) {
        fb_fail_check(
            check,
            "--routes lacks %zu of the ways from a leaf to a node, so not all cables are known",
            cables->unrouted);
        fb_add_remedy(check, "Dump the routes again, see that every switch answers, and give them "
                             "to a new 'fabricbench run'");
        return;
    }
    if (share >= wanted * (1 - 1e-12))
        return;
    if (cables->all)
        fb_fail_check(check, "only %zu of %zu were seen at full rate in both directions",
                      cables->sound, cables->all);
    else
        fb_fail_check(
            check,
            "no data: it takes a sweep over one port of each node, with --topology and --routes");
    if (acceptance->evidence.wiring->has_routes && cables->all && fb_failed_checks(acceptance) > 1)
        fb_add_remedy(
            check,
            "To show every cable sound, repeat the 'fabricbench run' once the other checks pass");
    else
        fb_remedy_by_adding(check, (fb_rerun){found->like, .everywhere = true, .covers = true});
}

static void note_strangers(fb_acceptance *acceptance, const fb_rail *rail)
{
    const fb_cluster *cluster = &acceptance->evidence.cluster;
    FB_AUTO(fb_nodes) unplaced = {0};
    size_t present = 0;
    for (uint32_t i = 0; i < cluster->count; i++) {
        bool counts = rail->present[i] && cluster->nodes[i].host == i;
        present += counts;
        if (counts && rail->fabric.lanes[i] == FB_NO_LANE)
            fb_add_node(&unplaced, i);
    }
    FB_AUTO_FREE char *list = fb_node_list(cluster, &unplaced);
    if (*list)
        fb_note(
            acceptance,
            "the topology file names %zu of the %zu nodes%s%s, so no switch can be blamed for the "
            "links of %.300s",
            present - unplaced.count, present,
            acceptance->evidence.wiring->has_cables && *rail->device ? " on " : "",
            acceptance->evidence.wiring->has_cables ? rail->device : "", list);
}

static void note_pcie(fb_acceptance *acceptance, const fb_rail *rail)
{
    const fb_evidence *evidence = &acceptance->evidence;
    for (uint32_t i = 0; i < evidence->cluster.count; i++) {
        if (!(rail->pcie_shares[i] < 1) || !rail->present[i] || evidence->nodes[i]->left_out)
            continue;
        const fb_fact *pcie =
            fb_find_fact(&evidence->facts, fb_port_on(evidence, rail, i), FB_PORT_PCIE);
        fb_add_note(&acceptance->cautions, pcie->text, i,
                    "PCIe is the ceiling of %s: %s carries at most %.0f Gb/s, which is %.0f%% of "
                    "its line rate.",
                    pcie->subject->name, pcie->text, pcie->value, 100 * rail->pcie_shares[i]);
    }
}

static void check_rail(fb_acceptance *acceptance, const fb_rail *rail)
{
    const fb_evidence *evidence = &acceptance->evidence;
    shown found = {0};
    if (evidence->wiring->terminal_count)
        note_strangers(acceptance, rail);
    note_pcie(acceptance, rail);
    if (rail->fabric.knowledge >= FB_KNOWS_CABLES)
        fb_check_dump(acceptance, &rail->fabric);
    for (size_t i = 0; i < evidence->results->series_count; i++) {
        const fb_run_evidence *latest = fb_latest_run(evidence, &evidence->results->series[i]);
        if (evidence->rail_of[i] != rail || latest->reach != FB_ALL_LINKS)
            continue;
        check_series(acceptance, latest->series, &found);
        found.like = latest;
    }
    if (!found.like)
        return;
    require_load(acceptance, &rail->fabric, &found);
    require_cables(acceptance, &found);
}

void fb_check_fabric(fb_acceptance *acceptance)
{
    FB_FOR_ENTRIES (rail, &acceptance->evidence.rails)
        check_rail(acceptance, rail->pointer);
    if (acceptance->evidence.first_sweep)
        return;
    require_load(acceptance, NULL, &(shown){0});
    require_cables(acceptance, &(shown){0});
}
