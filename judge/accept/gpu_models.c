/* A GPU of another model than the rest of its node. Only like paths are held against each other,
 * so no outlier would show it. */
#include "judge/accept/gpu_state.h"

#include <string.h>

enum { FEWEST_FOR_A_DESIGN = 2 };

static json_t *member(json_t *object, const char *key)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

/* `nodes` has the PCI addresses of each model on each host, and `mixed` counts the hosts that have
 * a model beside another. */
json_t *fb_gpu_census(const json_t *gpus)
{
    json_t *census = json_object(), *nodes = member(census, "nodes"),
           *mixed = member(census, "mixed"), *gpu, *models, *slots;
    const char *host, *model;
    size_t index;
    json_array_foreach (gpus, index, gpu)
        if (*fb_json_get(gpu, "model"))
            member(member(member(nodes, fb_json_get(gpu, "host")), fb_json_get(gpu, "model")),
                   fb_json_get(gpu, "pci"));
    json_object_foreach (nodes, host, models)
        if (json_object_size(models) > 1)
            json_object_foreach (models, model, slots)
                member(member(mixed, model), host);
    return census;
}

fb_gpu_finding fb_judge_gpu_model(const json_t *gpu, const json_t *census, bool strict)
{
    const char *own = fb_json_get(gpu, "model"), *model, *rival = NULL;
    json_t *nodes = json_object_get(census, "nodes"),
           *models = json_object_get(nodes, fb_json_get(gpu, "host")), *slots;
    size_t alike = json_object_size(json_object_get(models, own)), most = 0,
           mixed = json_object_size(json_object_get(json_object_get(census, "mixed"), own));
    json_object_foreach (models, model, slots)
        if (strcmp(model, own) != 0 && json_object_size(slots) > most) {
            most = json_object_size(slots);
            rival = model;
        }
    bool by_design = mixed >= FEWEST_FOR_A_DESIGN && 2 * mixed > json_object_size(nodes);
    if (!alike || most < alike || by_design)
        return (fb_gpu_finding){0};
    return fb_make_gpu_finding(
        strict && most > alike ? FB_GPU_FAULTY : FB_GPU_DOUBTFUL,
        "Replace the odd GPU. If the node is built so, measure each model alone, with "
        "CUDA_VISIBLE_DEVICES.",
        "its model is %s, where its node has %zu of %s", own, most, rival);
}
