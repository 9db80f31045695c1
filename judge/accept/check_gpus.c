/* The checks that all the paths of the GPUs were measured, and that NVML finds them sound. */
#include "judge/accept/gpu_state.h"
#include "judge/accept/gpus.h"

#include <string.h>

enum { SMALLEST_MESH = 3 };

static bool is_gpu_run(const fb_run *run)
{
    return json_array_size(json_object_get(run->record, "gpus")) &&
           !json_object_get(run->record, "imported");
}

static bool is_simulated(const fb_run *run)
{
    return fb_json_get_flag(run->record, "simulated");
}

bool fb_gpus_are_simulated(const fb_results *results)
{
    size_t runs = 0, simulated = 0;
    for (const fb_run *run = results->runs; run && run < results->runs + results->run_count;
         run++) {
        runs += is_gpu_run(run);
        simulated += is_gpu_run(run) && is_simulated(run);
    }
    return runs && simulated == runs;
}

bool fb_gpu_run_counts(const fb_acceptance *acceptance, size_t index)
{
    const fb_run *run = &acceptance->evidence.results->runs[index];
    return is_gpu_run(run) && is_simulated(run) == acceptance->simulated_gpus;
}

static void remedy(fb_acceptance *acceptance, fb_check *check, const char *first, size_t run)
{
    const fb_results *results = acceptance->evidence.results;
    if (!check->remedies.count)
        fb_remedy_by_repeating(acceptance, check, first,
                               (fb_rerun){.like = &results->series[results->runs[run].series]});
}

/* The `gpu` records of the runs that count. */
typedef struct readings {
    json_t *records, *usual, *census;
    size_t *runs, count;
} readings;

static void readings_free(readings *all)
{
    json_decref(all->records);
    json_decref(all->usual);
    json_decref(all->census);
    free(all->runs);
}

static readings collect_readings(const fb_acceptance *acceptance)
{
    const fb_results *results = acceptance->evidence.results;
    readings all = {.records = json_array()};
    json_t *record;
    size_t index;
    for (size_t run = 0; run < results->run_count; run++)
        json_array_foreach (fb_gpu_run_counts(acceptance, run) ? results->runs[run].others : NULL,
                            index, record)
            if (!strcmp(fb_json_get(record, "type"), "gpu") &&
                !json_array_append(all.records, record))
                FB_PUSH(all.runs, all.count, run);
    all.usual = fb_usual_gpus(all.records);
    all.census = fb_gpu_census(all.records);
    return all;
}

typedef enum topic { NVML, PCIE, NVLINKS, ERRORS, MODEL, TOPICS } topic;

static fb_gpu_finding judge(const fb_acceptance *acceptance, const readings *all, const json_t *gpu,
                            topic about)
{
    const fb_inventory *inventory = fb_inventory_of(acceptance->rules, fb_json_get(gpu, "host"));
    return about == NVML      ? fb_judge_nvml(gpu, acceptance->rules, inventory)
           : about == PCIE    ? fb_judge_pcie(gpu, all->usual, inventory)
           : about == NVLINKS ? fb_judge_nvlinks(gpu, all->usual, inventory)
           : about == MODEL   ? fb_judge_gpu_model(gpu, all->census, true)
                              : fb_judge_gpu_errors(gpu, acceptance->rules->clean_counters);
}

/* There is no check where nothing was read that it could judge. */
static void check_topic(fb_acceptance *acceptance, const readings *all, topic about)
{
    static const char *const names[] = {"NVML reads every GPU", "every GPU has its full PCIe link",
                                        "every GPU has its NVLinks up", "no GPU has errors",
                                        "no GPU is of an odd model"};
    FB_AUTO(fb_map) faulty = {0}, doubtful = {0};
    fb_check *check = NULL;
    for (size_t index = 0; index < all->count; index++) {
        const json_t *gpu = json_array_get(all->records, index);
        fb_gpu_finding found = judge(acceptance, all, gpu, about);
        FB_AUTO_FREE char *name = fb_format(
            "%s/%s", fb_node_name(&acceptance->evidence.cluster, fb_json_get(gpu, "host")),
            fb_json_get(gpu, "device"));
        if (!check && *found.text &&
            ((about != NVML && about != MODEL) || found.level == FB_GPU_FAULTY))
            check = fb_add_check(acceptance, "%s", names[about]);
        if (found.level == FB_GPU_DOUBTFUL && !fb_map_find(&doubtful, name))
            fb_map_set(&doubtful, name, "%s", found.text);
        if (!check || found.level != FB_GPU_FAULTY || !fb_map_add(&faulty, name))
            continue;
        fb_fail_check(check, "%s: %s", name, found.text);
        remedy(acceptance, check, "Repair what is named", all->runs[index]);
        fb_add_remedy(check, "%s", found.remedy);
        if (about != NVML || fb_json_get_flag(gpu, "lost"))
            fb_suspect_gpu(acceptance, (fb_gpu_place){all->runs[index], name, NULL},
                           about == NVLINKS ? FB_UNLESS_ITS_LINK : FB_BY_NVML, found.text,
                           found.text);
    }
    /* Rising errors differ from GPU to GPU. The rest is the same on a whole cluster. */
    for (size_t i = 0; i < (about == ERRORS ? doubtful.count : FB_MIN(doubtful.count, 1)); i++)
        fb_strings_add(&acceptance->notes, "%s%s: %s", doubtful.entries[i]->key,
                       about != ERRORS && doubtful.count > 1 ? " and other GPUs" : "",
                       doubtful.entries[i]->text);
}

/* Whether one GPU has NVLink to all that have any, and those are more than a bridged pair. The
 * board is then built to join them all. */
static bool is_full_mesh(const json_t *pairs)
{
    FB_AUTO(fb_map) degrees = {0};
    json_t *pair;
    size_t index, most = 0;
    json_array_foreach (pairs, index, pair) {
        for (int side = 0; side < 2 && !strcmp(fb_json_get(pair, "link"), "nvlink"); side++) {
            size_t degree = ++fb_map_at(&degrees, fb_json_get(pair, side ? "dst" : "src"))->number;
            most = FB_MAX(most, degree);
        }
    }
    return degrees.count >= SMALLEST_MESH && most + 1 == degrees.count;
}

/* A pair that has fallen back on PCIe has no like to be an outlier among. */
static void check_meshes(fb_acceptance *acceptance)
{
    const fb_results *results = acceptance->evidence.results;
    fb_judged_path *paths = NULL;
    FB_AUTO(fb_map) named = {0};
    fb_check *check = NULL;
    json_t *pair;
    size_t index, count = 0;
    for (size_t run = 0; run < results->run_count; run++) {
        const json_t *record = results->runs[run].record,
                     *pairs = json_object_get(record, "gpu_pairs");
        const char *host = json_string_value(json_array_get(json_object_get(record, "hosts"), 0));
        if (!fb_gpu_run_counts(acceptance, run) || !is_full_mesh(pairs))
            continue;
        check = check ? check : fb_add_check(acceptance, "NVLink joins every two GPUs");
        json_array_foreach (pairs, index, pair) {
            fb_judged_path path = {
                .place = {run, fb_json_get(pair, "src"), fb_json_get(pair, "dst")}};
            bool is_pcie = !strcmp(fb_json_get(pair, "link"), "pcie");
            if (is_pcie || !fb_json_get_flag(pair, "peer_access"))
                path.fault =
                    fb_format("%s to %s of %s has no %s", path.place.gpu, path.place.other,
                              host ? host : "its node", is_pcie ? "NVLink" : "peer access");
            if (path.fault && fb_map_add(&named, path.fault)) {
                fb_fail_check(check, "%s", path.fault);
                remedy(acceptance, check, "Repair what is named", run);
            }
            FB_PUSH(paths, count, path);
        }
    }
    fb_blame_gpu_paths(acceptance, paths, count);
}

static void check_row(fb_acceptance *acceptance, fb_check **check, const fb_row *row)
{
    const fb_results *results = acceptance->evidence.results;
    for (size_t first = 0, end; first < row->good; first = end) {
        const fb_sample *sample = &row->samples[first];
        const fb_run *run = &results->runs[sample->run];
        int64_t wanted = fb_json_get_count(run->record, "paths");
        for (end = first; end < row->good && row->samples[end].run == sample->run;)
            end++;
        if (!wanted || !fb_gpu_run_counts(acceptance, sample->run))
            continue;
        *check = *check ? *check : fb_add_check(acceptance, "no path between GPUs is missing");
        if ((int64_t)(end - first) >= wanted)
            continue;
        fb_fail_check(*check, "%s has the %s of %zu of its %lld paths", run->path, sample->metric,
                      end - first, (long long)wanted);
        remedy(acceptance, *check, "Restore the file from a whole copy, or remove it", sample->run);
    }
}

static void check_paths_are_there(fb_acceptance *acceptance)
{
    const fb_results *results = acceptance->evidence.results;
    fb_check *check = NULL;
    for (size_t c = 0; c < results->curve_count; c++)
        for (size_t r = 0;
             fb_has_gpu_paths(&results->curves[c]) && r < results->curves[c].row_count; r++)
            check_row(acceptance, &check, &results->curves[c].rows[r]);
}

/* One of the run's GPUs that has no `gpu` record, or NULL. A retest takes those of some nodes out
 * of a sweep. */
static const json_t *unrecorded_gpu(const fb_run *run)
{
    FB_AUTO(fb_map) recorded = {0};
    json_t *item;
    size_t index;
    json_array_foreach (run->others, index, item)
        if (!strcmp(fb_json_get(item, "type"), "gpu"))
            fb_map_add(&recorded, fb_json_get(item, "uuid"));
    if (recorded.count && fb_json_get_count(run->record, "superseded_hosts"))
        return NULL;
    json_array_foreach (json_object_get(run->record, "gpus"), index, item)
        if (!fb_map_find(&recorded, fb_json_get(item, "uuid")))
            return item;
    return NULL;
}

/* A run from before these records were written, or one that has lost them. */
static void check_all_were_read(fb_acceptance *acceptance)
{
    const fb_results *results = acceptance->evidence.results;
    for (size_t run = 0; run < results->run_count; run++) {
        const fb_run *own = &results->runs[run];
        const json_t *gpu = fb_gpu_run_counts(acceptance, run) && own->status == FB_RUN_OK
                                ? unrecorded_gpu(own)
                                : NULL;
        if (!gpu)
            continue;
        FB_AUTO_FREE char *fault =
            fb_record_of(own, "gpu") ? fb_format("%s does not record the health of the GPU at %s",
                                                 own->path, fb_json_get(gpu, "pci"))
                                     : fb_format("%s does not record its GPUs' health", own->path);
        if (!acceptance->rules->clean_counters && !json_object_get(own->record, "paths")) {
            fb_strings_add(&acceptance->notes, "%s", fault);
            return;
        }
        fb_check *check = fb_add_check(acceptance, "the GPUs' health is on record");
        fb_fail_check(check, "%s", fault);
        remedy(acceptance, check, "Restore the file from a whole copy, or remove it", run);
        return;
    }
}

static void note_staging(fb_acceptance *acceptance)
{
    const fb_results *results = acceptance->evidence.results;
    for (size_t run = 0; run < results->run_count; run++) {
        const json_t *record = results->runs[run].record;
        FB_AUTO_FREE char *caution =
            fb_gpu_run_counts(acceptance, run) &&
                    fb_json_get_flag(json_object_get(record, "transport"), "no_gpudirect")
                ? fb_format("Large messages of %s crossed the network without GPUDirect RDMA.",
                            fb_json_get(record, "benchmark"))
                : NULL;
        if (caution)
            fb_strings_add_once(&acceptance->cautions, caution);
    }
}

void fb_check_gpus(fb_acceptance *acceptance)
{
    FB_AUTO(readings) all = collect_readings(acceptance);
    fb_check_gpu_counts(acceptance);
    check_paths_are_there(acceptance);
    check_all_were_read(acceptance);
    for (topic about = NVML; about < TOPICS; about++)
        check_topic(acceptance, &all, about);
    check_meshes(acceptance);
    fb_check_gpu_wiring(acceptance);
    note_staging(acceptance);
    if (!acceptance->simulated_gpus)
        return;
    fb_check *check = fb_add_check(acceptance, "the GPUs are real");
    fb_fail_check(check, "they are simulated: faults are named, but nothing can be signed off");
    fb_add_remedy(check, "Measure on real GPUs, and replace these results");
}
