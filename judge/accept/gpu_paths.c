/* Which paths between GPUs a rule is about, and which are each other's peers. */
#include "judge/accept/gpus.h"

#include <string.h>

static bool is_joined_by(const fb_results *results, const fb_sample *sample, const char *link)
{
    const json_t *pair =
        fb_find_gpu_pair(results->runs[sample->run].record, sample->src, sample->dst);
    return !strcmp(fb_json_get(pair, "link"), link);
}

bool fb_is_on_path(const fb_results *results, const fb_rule *rule, const fb_sample *sample)
{
    if (rule->path == FB_NVLINK_PATH || rule->path == FB_PCIE_PATH)
        return is_joined_by(results, sample, fb_path_name(rule->path).text);
    return !rule->path ||
           (int)fb_path_of(&results->runs[sample->run], sample->src, sample->dst) == rule->path;
}

bool fb_is_equal_by_design(const fb_results *results, const fb_sample *sample)
{
    return fb_kind_of_path(sample->src, sample->dst) == FB_SAME_GPU_PATH ||
           is_joined_by(results, sample, "nvlink");
}

/* Of the GPU at one end, or across the network of the run's first. */
static const char *model_of(const json_t *run, const char *end)
{
    const json_t *gpus = json_object_get(run, "gpus");
    json_t *gpu;
    size_t index;
    json_array_foreach (gpus, index, gpu)
        if (!fb_starts_with(end, "gpu") ||
            strtoll(end + strlen("gpu"), NULL, 10) == fb_json_get_count(gpu, "ordinal"))
            return fb_json_get(gpu, "name");
    return "";
}

char *fb_path_likeness(const fb_results *results, const fb_sample *sample)
{
    const json_t *run = results->runs[sample->run].record;
    fb_path_kind kind = fb_kind_of_path(sample->src, sample->dst);
    bool inward = !fb_starts_with(sample->src, "gpu");
    if (kind == FB_NETWORK_PATH)
        return fb_format("%d", kind);
    if (kind != FB_PEER_PATH)
        return fb_format("%d %d %s", kind, inward,
                         model_of(run, inward ? sample->dst : sample->src));
    const json_t *pair = fb_find_gpu_pair(run, sample->src, sample->dst);
    const char *link = fb_json_get(pair, "link");
    return pair ? fb_format("%d %s %d %g %g %s, %s", kind, link,
                            fb_json_get_flag(pair, "peer_access"),
                            fb_json_get_real(pair, "performance_rank"),
                            strcmp(link, "nvlink") ? fb_json_get_real(pair, "pcie_distance") : 0,
                            model_of(run, sample->src), model_of(run, sample->dst))
                : NULL;
}
