/* The check that no node shows fewer GPUs than its like. */
#include "judge/accept/gpus.h"
#include "stats/summary.h"

/* How many GPUs a node showed in one test. */
typedef struct sighting {
    const char *node;
    size_t gpus, run;
} sighting;

/* `tests` maps a test to an array of `number` sightings. */
static void add_sighting(fb_map *tests, const char *test, sighting seen)
{
    fb_entry *entry = fb_map_at(tests, test);
    sighting *all = entry->pointer;
    FB_PUSH(all, entry->number, seen);
    entry->pointer = all;
}

/* A log of one node or two lists the GPUs of its ranks. A test may be run on 2, 4 and 8 of them, so
 * only a node's most counts. */
static void add_log(fb_map *tests, fb_map *places, const fb_evidence *evidence, size_t run)
{
    const fb_run_evidence *own = &evidence->runs[run];
    const json_t *record = evidence->results->runs[run].record;
    FB_AUTO_FREE char *test =
        fb_format("%s %zu", fb_json_get(record, "benchmark"), own->node_count);
    for (size_t n = 0; n < own->node_count; n++) {
        sighting seen = {evidence->cluster.nodes[own->nodes[n]].name, 0, run};
        FB_AUTO_FREE char *place = fb_format("%s %s", test, seen.node);
        json_t *gpu;
        size_t index;
        json_array_foreach (json_object_get(record, "gpus"), index, gpu)
            seen.gpus +=
                own->node_count == 1 ||
                fb_node_number(&evidence->cluster, fb_json_get(gpu, "host")) == own->nodes[n];
        if (!seen.gpus)
            continue;
        if (fb_map_add(places, place)) {
            fb_map_at(places, place)->number = fb_map_at(tests, test)->number;
            add_sighting(tests, test, seen);
        }
        sighting *most =
            (sighting *)fb_map_at(tests, test)->pointer + fb_map_at(places, place)->number;
        *most = seen.gpus > most->gpus ? seen : *most;
    }
}

/* Only our own runs over a whole node, whose test is "", can be held against an inventory. */
static void check_test(fb_acceptance *acceptance, fb_check *check, const fb_entry *test,
                       fb_map *named)
{
    const fb_results *results = acceptance->evidence.results;
    const sighting *all = test->pointer;
    FB_AUTO_FREE double *counts = fb_alloc(test->number, sizeof *counts);
    for (size_t i = 0; i < test->number; i++)
        counts[i] = (double)all[i].gpus;
    fb_sort_values(counts, test->number);
    for (const sighting *seen = all; seen < all + test->number; seen++) {
        const fb_inventory *inventory = fb_inventory_of(acceptance->rules, seen->node);
        bool stated = !*test->key && inventory && inventory->gpus;
        size_t wanted = stated ? (size_t)inventory->gpus : (size_t)counts[test->number / 2];
        if (seen->gpus >= wanted || !fb_map_add(named, seen->node))
            continue;
        FB_AUTO_FREE char *fault =
            fb_format("shows %zu of the %zu GPUs that %s", seen->gpus, wanted,
                      stated ? "the inventory has" : "most nodes show");
        fb_fail_check(check, "%s %s (%s)", seen->node, fault, results->runs[seen->run].path);
        fb_suspect_node(acceptance, seen->node, "it %s", fault);
        fb_add_remedy(check, "Check nvidia-smi and CUDA_VISIBLE_DEVICES on the nodes that lack a "
                             "GPU, then replace their results");
    }
}

void fb_check_gpu_counts(fb_acceptance *acceptance)
{
    const fb_evidence *evidence = &acceptance->evidence;
    fb_map tests = {0};
    FB_AUTO(fb_map) places = {0}, named = {0};
    for (size_t run = 0; run < evidence->results->run_count; run++) {
        const fb_run_evidence *own = &evidence->runs[run];
        const json_t *record = evidence->results->runs[run].record;
        if (own->imported && own->node_count <= 2)
            add_log(&tests, &places, evidence, run);
        else if (fb_gpu_run_counts(acceptance, run) && own->node_count &&
                 json_object_get(record, "gpu_pairs"))
            add_sighting(&tests, "",
                         (sighting){evidence->cluster.nodes[own->nodes[0]].name,
                                    json_array_size(json_object_get(record, "gpus")), run});
    }
    fb_check *check = tests.count ? fb_add_check(acceptance, "no node lacks a GPU") : NULL;
    for (size_t i = 0; i < tests.count; i++)
        check_test(acceptance, check, tests.entries[i], &named);
    fb_free_groups(&tests);
}
