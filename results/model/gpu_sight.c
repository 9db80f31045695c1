#include "results/model/gpu_sight.h"

#include <string.h>

enum { GPUS, READINGS, NVLINKS, NVLINK_PAIRS, PEER_PAIRS, COUNTERS, MEASURES };

static void count_seen(const fb_run *run, size_t seen[MEASURES])
{
    json_t *item;
    size_t index;
    seen[GPUS] = json_array_size(json_object_get(run->record, "gpus"));
    json_array_foreach (json_object_get(run->record, "gpu_pairs"), index, item) {
        seen[NVLINK_PAIRS] += !strcmp(fb_json_get(item, "link"), "nvlink");
        seen[PEER_PAIRS] += fb_json_get_flag(item, "peer_access");
    }
    json_array_foreach (run->others, index, item) {
        if (strcmp(fb_json_get(item, "type"), "gpu") != 0)
            continue;
        seen[READINGS] += json_object_get(item, "pcie_width") != NULL;
        seen[NVLINKS] += (size_t)FB_CLAMP(fb_json_get_count(item, "nvlinks_up"), 0, 1 << 16);
        seen[COUNTERS] += json_object_size(json_object_get(item, "errors"));
    }
}

char *fb_gpu_sight_lost(const fb_run *earlier, const fb_run *later)
{
    static const char *const names[MEASURES] = {"GPUs",
                                                "GPUs that NVML reads",
                                                "NVLinks up",
                                                "pairs of GPUs with NVLink",
                                                "pairs of GPUs with peer access",
                                                "error counters of GPUs"};
    size_t before[MEASURES] = {0}, after[MEASURES] = {0};
    count_seen(earlier, before);
    count_seen(later, after);
    for (int i = 0; i < MEASURES; i++)
        if (after[i] < before[i])
            return fb_format("%zu %s where there were %zu", after[i], names[i], before[i]);
    return NULL;
}
