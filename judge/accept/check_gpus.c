/* The checks that all the paths of the GPUs are there, and that their health is on record. */
#include "judge/accept/checks.h"

enum { SMALLEST_MESH = 3 };

/* Whether one GPU has NVLink to all that have any, and those are more than a bridged pair. The
 * board is then built to join them all. */
static bool is_full_mesh(const fb_run_evidence *own)
{
    FB_AUTO(fb_map) degrees = {0};
    size_t most = 0;
    for (size_t i = 0; i < 2 * own->pair_count; i++) {
        const fb_gpu_pair *pair = &own->pairs[i / 2];
        if (pair->link != FB_NVLINK_PATH)
            continue;
        size_t degree = ++fb_map_at(&degrees, i % 2 ? pair->dst : pair->src)->number;
        most = FB_MAX(most, degree);
    }
    return degrees.count >= SMALLEST_MESH && most + 1 == degrees.count;
}

/* A pair that has fallen back on PCIe has no like to be an outlier among. */
static void check_mesh(fb_acceptance *acceptance, const fb_run_evidence *own)
{
    fb_check *check = fb_add_check(acceptance, "NVLink joins every two GPUs");
    FB_AUTO(fb_figures) paths = {.evidence = &acceptance->evidence};
    size_t before = check->faults;
    for (const fb_gpu_pair *pair = own->pairs; pair < own->pairs + own->pair_count; pair++) {
        fb_figure path = {{own->nodes.count ? own->nodes.items[0] : FB_NO_NODE, FB_NO_NODE},
                          pair->src,
                          pair->dst,
                          own,
                          .fault = pair->link == FB_PCIE_PATH ? "has no NVLink"
                                   : !pair->peer_access       ? "has no peer access"
                                                              : NULL};
        FB_PUSH(paths.items, paths.count, path);
        FB_AUTO_FREE char *detail = path.fault ? fb_describe_figure(&paths, &path) : NULL;
        if (detail)
            fb_fail_check(check, "%s", detail);
    }
    if (check->faults > before)
        fb_keep_for_blame(check, &paths);
    if (check->faults > before && !before)
        fb_remedy_by_repeating(check, FB_REPAIR, (fb_rerun){.like = own});
}

static void check_row(fb_acceptance *acceptance, const fb_row *row)
{
    for (size_t first = 0, end; first < row->good; first = end) {
        const fb_sample *sample = &row->samples[first];
        const fb_run_evidence *own = &acceptance->evidence.runs[sample->run];
        for (end = first; end < row->good && row->samples[end].run == sample->run;)
            end++;
        if (!own->paths || !own->on_gpus)
            continue;
        fb_check *check = fb_add_check(acceptance, "no path between GPUs is missing");
        if ((int64_t)(end - first) >= own->paths)
            continue;
        fb_fail_check(check, "%s has the %s of %zu of its %lld paths", own->run->path,
                      sample->metric, end - first, (long long)own->paths);
        fb_remedy_by_repeating(check, FB_RESTORE_FILE, (fb_rerun){.like = own});
    }
}

/* A run from before these records were written, or one that has lost them. */
static void check_health_is_there(fb_acceptance *acceptance, const fb_run_evidence *own)
{
    const fb_used_gpu *lost = NULL;
    bool has_some = false;
    for (size_t i = own->gpu_count; i-- > 0;) {
        has_some |= own->gpus[i].has_health;
        lost = own->gpus[i].has_health ? lost : &own->gpus[i];
    }
    if (!lost || own->run->status != FB_RUN_OK)
        return;
    FB_AUTO_FREE char *what = has_some ? fb_format("the health of the GPU at %s", lost->pci)
                                       : fb_copy("its GPUs' health");
    if (!acceptance->rules->clean_counters && !own->paths) {
        fb_note(acceptance, "%s does not record %s", own->run->path, what);
        return;
    }
    fb_check *check = fb_add_check(acceptance, "the GPUs' health is on record");
    fb_fail_check(check, "%s does not record %s", own->run->path, what);
    fb_remedy_by_repeating(check, FB_RESTORE_FILE, (fb_rerun){.like = own});
}

void fb_check_gpus(fb_acceptance *acceptance)
{
    const fb_results *results = acceptance->evidence.results;
    for (size_t c = 0; c < results->curve_count; c++)
        for (size_t r = fb_has_gpu_paths(&results->curves[c]) ? 0 : SIZE_MAX;
             r < results->curves[c].row_count; r++)
            check_row(acceptance, &results->curves[c].rows[r]);
    FB_FOR_EVIDENCE (own, &acceptance->evidence) {
        if (!own->on_gpus)
            continue;
        check_health_is_there(acceptance, own);
        if (is_full_mesh(own))
            check_mesh(acceptance, own);
        if (own->setup->transport.fell_back)
            fb_add_note(&acceptance->cautions, NULL, FB_NO_NODE,
                        "NCCL fell back on TCP sockets for %s.", own->setup->benchmark);
        if (own->setup->transport.no_gpudirect)
            fb_add_note(&acceptance->cautions, NULL, FB_NO_NODE,
                        "Large messages of %s crossed the network without GPUDirect RDMA.",
                        own->setup->benchmark);
    }
    if (!acceptance->evidence.simulated_gpus)
        return;
    fb_check *check = fb_add_check(acceptance, "the GPUs are real");
    fb_fail_check(check, "they are simulated: faults are named, but nothing can be signed off");
    fb_add_remedy(check, "Measure on real GPUs, and replace these results");
}
