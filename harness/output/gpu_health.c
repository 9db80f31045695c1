#include "harness/output/gpu_health.h"

#include "harness/memory/memory.h"
#include "harness/stack/ports.h"

enum { MOST_WAKINGS = 8, COPIES_PER_WAKING = 64 };

bool fb_pcie_is_degraded(const json_t *health)
{
    return fb_json_get_real(health, "pcie_generation") <
               fb_json_get_real(health, "pcie_max_generation") ||
           fb_json_get_real(health, "pcie_width") < fb_json_get_real(health, "pcie_max_width");
}

/* An idle GPU slows its link to save power, so a low reading counts only under load. */
static void read_under_load(const fb_nvml *nvml, fb_gpu *gpu, json_t *health)
{
    fb_buffer target = {.bytes = FB_VIEW_BYTES, .kind = FB_CUDA_MALLOC, .gpu = gpu};
    fb_error full;
    if (fb_buffer_allocate(&target, &full))
        return;
    for (int i = 0; i < MOST_WAKINGS && fb_pcie_is_degraded(health); i++) {
        for (int copy = 0; copy < (i ? COPIES_PER_WAKING : 1); copy++)
            fb_gpu_copy(gpu, target.base, fb_gpu_staging(gpu), target.bytes);
        fb_nvml_put_state(nvml, fb_gpu_identify(gpu)->pci, health);
    }
    fb_buffer_release(&target);
}

/* Without a `gpu` the link cannot be loaded, so a low reading says nothing. */
static json_t *read_health(const fb_nvml *nvml, const fb_gpu_identity *identity, fb_gpu *gpu,
                           json_t *before)
{
    json_t *health = json_pack("{so,ss,ss}", "model", fb_json_string(identity->name), "pci",
                               identity->pci, "uuid", identity->uuid);
    fb_nvml_put_state(nvml, identity->pci, health);
    if (fb_pcie_is_degraded(health) && gpu) {
        read_under_load(nvml, gpu, health);
    } else if (fb_pcie_is_degraded(health)) {
        json_object_del(health, "pcie_generation");
        json_object_del(health, "pcie_width");
    }
    json_t *errors = fb_nvml_errors(nvml, identity->pci);
    json_object_set_new(health, "errors", errors);
    json_object_set_new(health, "rose", fb_counter_growth(before, errors));
    return health;
}

json_t *fb_read_gpu_health(const fb_nvml *nvml, fb_gpu *gpu, json_t *before)
{
    return read_health(nvml, fb_gpu_identify(gpu), gpu, before);
}

json_t *fb_read_busy_gpu(const fb_nvml *nvml, const fb_gpu_identity *identity, json_t *before)
{
    return read_health(nvml, identity, NULL, before);
}
