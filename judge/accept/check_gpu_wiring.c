/* The check that like nodes join their GPUs alike. Only like paths are held against each other, so
 * the paths of a node that has lost its NVLinks or its peer access would be their own yardstick. */
#include "judge/accept/gpus.h"

#include <string.h>

/* Counts of pairs, since bridges may sit in other slots from node to node. */
typedef struct wiring {
    size_t pairs, nvlink, unknown, peer_access;
    size_t run;
    const char *node;
} wiring;

static wiring wiring_of(const fb_evidence *evidence, size_t run)
{
    wiring found = {.run = run, .node = evidence->cluster.nodes[evidence->runs[run].nodes[0]].name};
    json_t *pair;
    size_t index;
    json_array_foreach (json_object_get(evidence->results->runs[run].record, "gpu_pairs"), index,
                        pair) {
        found.pairs++;
        found.nvlink += !strcmp(fb_json_get(pair, "link"), "nvlink");
        found.unknown += !fb_list_has("nvlink,pcie", fb_json_get(pair, "link"));
        found.peer_access += fb_json_get_flag(pair, "peer_access");
    }
    return found;
}

/* The caller frees it. */
static char *describe(const wiring *w)
{
    return w->unknown
               ? fb_format("peer access on %zu, and links that NVML does not tell on %zu",
                           w->peer_access, w->unknown)
               : fb_format("NVLink on %zu and peer access on %zu", w->nvlink, w->peer_access);
}

/* That of most nodes. In a tie it is the better one. */
static const wiring *usual_wiring(const wiring *all, size_t count)
{
    FB_AUTO(fb_map) votes = {0};
    const wiring *usual = all;
    size_t most = 0;
    for (const wiring *w = all; w < all + count; w++) {
        FB_AUTO_FREE char *text = describe(w);
        size_t own = ++fb_map_at(&votes, text)->number;
        if (own > most || (own == most && w->nvlink + w->peer_access + usual->unknown >
                                              usual->nvlink + usual->peer_access + w->unknown)) {
            most = own;
            usual = w;
        }
    }
    return usual;
}

static void check_kind(fb_acceptance *acceptance, fb_check *check, const wiring *all, size_t count)
{
    const fb_results *results = acceptance->evidence.results;
    const wiring *usual = usual_wiring(all, count);
    FB_AUTO_FREE char *wanted = describe(usual);
    for (const wiring *w = all; w < all + count; w++) {
        if (w->peer_access == usual->peer_access &&
            (usual->unknown || (!w->unknown && w->nvlink == usual->nvlink)))
            continue;
        FB_AUTO_FREE char *own = describe(w),
                          *fault = fb_format("of its %zu pairs of GPUs it has %s, where %s %s",
                                             w->pairs, own,
                                             w->node == usual->node ? "another of its runs shows"
                                                                    : "most nodes have",
                                             wanted);
        fb_fail_check(check, "%s: %s", w->node, fault);
        fb_suspect_gpu_node(acceptance, w->node, fault);
        if (!check->remedies.count)
            fb_remedy_by_repeating(
                acceptance, check,
                "Compare 'nvidia-smi topo -m' and 'nvidia-smi topo -p2p r' with a sound node's. If "
                "the nodes are built so, accept each kind separately. Otherwise repair them",
                (fb_rerun){.like = &results->series[results->runs[w->run].series]});
    }
}

void fb_check_gpu_wiring(fb_acceptance *acceptance)
{
    const fb_evidence *evidence = &acceptance->evidence;
    FB_AUTO(fb_map) seen = {0};
    fb_map kinds = {0};
    fb_check *check = NULL;
    for (size_t run = 0; run < evidence->results->run_count; run++) {
        const json_t *record = evidence->results->runs[run].record;
        if (!fb_gpu_run_counts(acceptance, run) || !evidence->runs[run].node_count ||
            !json_array_size(json_object_get(record, "gpu_pairs")))
            continue;
        wiring found = wiring_of(evidence, run);
        const fb_inventory *inventory = fb_inventory_of(acceptance->rules, found.node);
        FB_AUTO_FREE char *text = describe(&found),
                          *kind = fb_format(
                              "%zu %d %s", found.pairs, inventory ? (int)inventory->nvlinks : -1,
                              fb_json_get(json_array_get(json_object_get(record, "gpus"), 0),
                                          "name")),
                          *vote = fb_format("%s %s %s", found.node, text, kind);
        if (!fb_map_add(&seen, vote))
            continue;
        fb_entry *like = fb_map_at(&kinds, kind);
        wiring *all = like->pointer;
        FB_PUSH(all, like->number, found);
        like->pointer = all;
    }
    for (size_t i = 0; i < kinds.count; i++) {
        if (kinds.entries[i]->number < 2)
            continue;
        check = check ? check : fb_add_check(acceptance, "like nodes join their GPUs alike");
        check_kind(acceptance, check, kinds.entries[i]->pointer, kinds.entries[i]->number);
    }
    fb_free_groups(&kinds);
}
