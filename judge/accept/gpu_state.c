#include "judge/accept/gpu_state.h"

#include "stats/summary.h"

#include <math.h>
#include <string.h>

#define RESEAT "Reseat the GPU and its riser, and check the slot's settings in the firmware."
#define CHECK_NVLINK "Check 'nvidia-smi nvlink -s', the fabric manager's log and dmesg."

fb_gpu_finding fb_make_gpu_finding(int level, const char *remedy, const char *format, ...)
{
    FB_FORMATTED(text, format);
    fb_gpu_finding found = {.level = level, .remedy = remedy};
    FB_SET_TEXT(found.text, text);
    return found;
}

/* The upper median, since a link that is down has two ends. */
static double usual_value(const json_t *gpus, const char *key)
{
    FB_AUTO_FREE double *values = fb_alloc(json_array_size(gpus), sizeof *values);
    json_t *gpu;
    size_t index, count = 0;
    json_array_foreach (gpus, index, gpu)
        if (!isnan(fb_json_get_real(gpu, key)))
            values[count++] = fb_json_get_real(gpu, key);
    fb_sort_values(values, count);
    return count ? values[count / 2] : NAN;
}

json_t *fb_usual_gpus(const json_t *gpus)
{
    static const char *const keys[] = {"pcie_generation", "pcie_width", "nvlinks_up"};
    json_auto_t *by_model = json_object();
    json_t *usual = json_object(), *item;
    const char *model;
    size_t index;
    json_array_foreach (gpus, index, item) {
        if (!json_object_get(by_model, fb_json_get(item, "model")))
            json_object_set_new(by_model, fb_json_get(item, "model"), json_array());
        json_array_append(json_object_get(by_model, fb_json_get(item, "model")), item);
    }
    json_object_foreach (by_model, model, item) {
        json_t *values = json_object();
        for (size_t i = 0; i < FB_COUNT(keys); i++)
            fb_json_put_real(values, keys[i], usual_value(item, keys[i]));
        json_object_set_new(usual, model, values);
    }
    return usual;
}

/* What a reading should reach, and who says so. */
typedef struct yardstick {
    double value;
    const char *source;
} yardstick;

/* NVML's maximum is that of the GPU in its slot, so only its like show a slot that is too small. */
static yardstick yardstick_for(const json_t *gpu, const json_t *usual, const char *key,
                               double maximum, int64_t stated)
{
    double others = fb_json_get_real(json_object_get(usual, fb_json_get(gpu, "model")), key);
    if (stated >= 0)
        return (yardstick){(double)stated, "the inventory has"};
    return maximum >= others ? (yardstick){maximum, "its maximum is"}
                             : (yardstick){others, "most of its model have"};
}

fb_gpu_finding fb_judge_pcie(const json_t *gpu, const json_t *usual, const fb_inventory *inventory)
{
    double width = fb_json_get_real(gpu, "pcie_width"),
           generation = fb_json_get_real(gpu, "pcie_generation");
    yardstick lanes =
                  yardstick_for(gpu, usual, "pcie_width", fb_json_get_real(gpu, "pcie_max_width"),
                                inventory ? inventory->pcie_width : -1),
              speed = yardstick_for(gpu, usual, "pcie_generation",
                                    fb_json_get_real(gpu, "pcie_max_generation"),
                                    inventory ? inventory->pcie_generation : -1);
    if (isnan(width) || isnan(generation))
        return (fb_gpu_finding){0};
    if (width < lanes.value)
        return fb_make_gpu_finding(FB_GPU_FAULTY, RESEAT, "PCIe link is x%g, where %s x%g", width,
                                   lanes.source, lanes.value);
    if (generation < speed.value)
        return fb_make_gpu_finding(FB_GPU_FAULTY, RESEAT,
                                   "PCIe link is generation %g under load, where %s %g", generation,
                                   speed.source, speed.value);
    return fb_make_gpu_finding(FB_GPU_SOUND, NULL, "PCIe link is generation %g, x%g", generation,
                               width);
}

/* Boards leave links unused by design, so the number that a GPU has is no yardstick. */
fb_gpu_finding fb_judge_nvlinks(const json_t *gpu, const json_t *usual,
                                const fb_inventory *inventory)
{
    double up = fb_json_get_real(gpu, "nvlinks_up"), all = fb_json_get_real(gpu, "nvlinks");
    int64_t stated = inventory ? inventory->nvlinks : -1;
    yardstick wanted = yardstick_for(gpu, usual, "nvlinks_up", NAN, stated);
    if (up < wanted.value)
        return fb_make_gpu_finding(FB_GPU_FAULTY, CHECK_NVLINK, "%g NVLinks are up, where %s %g",
                                   up, wanted.source, wanted.value);
    if (!(all > 0))
        return (fb_gpu_finding){0};
    return fb_make_gpu_finding(
        stated < 0 && up < all ? FB_GPU_DOUBTFUL : FB_GPU_SOUND,
        "If the board is built so, say it with 'nvlinks' in the rules' inventory.",
        "%g of %g NVLinks are up", up, all);
}

fb_gpu_finding fb_judge_gpu_errors(const json_t *gpu, bool strict)
{
    const json_t *errors = json_object_get(gpu, "errors"), *rose = json_object_get(gpu, "rose");
    FB_AUTO(fb_text) risen = {0};
    if (fb_json_get_real(errors, "ecc_uncorrected") > 0)
        return fb_make_gpu_finding(FB_GPU_FAULTY,
                                   "Reset the GPU, and check 'nvidia-smi -q -d ECC,ROW_REMAPPER'.",
                                   "memory has had uncorrected errors: ecc_uncorrected=%g",
                                   fb_json_get_real(errors, "ecc_uncorrected"));
    if (!json_object_size(rose))
        return json_object_size(errors)
                   ? fb_make_gpu_finding(FB_GPU_SOUND, NULL, "no errors are rising")
                   : (fb_gpu_finding){0};
    /* Memory corrects a bit now and then, and loses nothing by it. */
    bool on_links = json_object_size(rose) > (json_object_get(rose, "ecc_corrected") != NULL);
    fb_json_show(&risen, rose);
    return fb_make_gpu_finding(
        strict && on_links ? FB_GPU_FAULTY : FB_GPU_DOUBTFUL,
        "Check 'nvidia-smi -q', 'nvidia-smi nvlink -e' and the Xid lines of dmesg.",
        "errors are rising: %s", fb_text_get(&risen));
}

fb_gpu_finding fb_judge_nvml(const json_t *gpu, const fb_rules *rules,
                             const fb_inventory *inventory)
{
    bool required = rules->clean_counters ||
                    (inventory && (inventory->nvlinks >= 0 || inventory->pcie_width >= 0 ||
                                   inventory->pcie_generation >= 0));
    if (fb_json_get_flag(gpu, "lost"))
        return fb_make_gpu_finding(FB_GPU_FAULTY, "Check nvidia-smi and dmesg.",
                                   "it has left the PCI bus");
    if (!*fb_json_get(gpu, "nvml_error") && rules->clean_counters &&
        json_object_get(gpu, "errors") && !json_object_size(json_object_get(gpu, "errors")))
        return fb_make_gpu_finding(FB_GPU_FAULTY, "Check what 'nvidia-smi -q' shows.",
                                   "NVML gives no error counter for it");
    if (!*fb_json_get(gpu, "nvml_error"))
        return (fb_gpu_finding){0};
    return fb_make_gpu_finding(required ? FB_GPU_FAULTY : FB_GPU_DOUBTFUL,
                               "See that nvidia-smi works in the job, and in its container.",
                               "links and errors are unchecked: %s",
                               fb_json_get(gpu, "nvml_error"));
}
