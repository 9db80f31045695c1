#include "base/lines.h"
#include "base/units.h"
#include "judge/accept/gpu_state.h"
#include "judge/health/health.h"
#include "stats/summary.h"

#include <glob.h>

#include <string.h>
#include <unistd.h>

/* Other jobs may be using the node, so only a gross shortfall counts. */
#define SHARE_OF_SIBLINGS 0.5
#define SEE_INVENTORY \
    "If that is as it should be, give --rules with an inventory; --write-rules makes one."

static bool is_active(const json_t *port)
{
    return !strcmp(fb_json_get(port, "state"), "ACTIVE");
}

static double rate_of(const json_t *port)
{
    return is_active(port) ? fb_json_get_real(port, "rate_gbps") : NAN;
}

static double bandwidth_of(const json_t *device)
{
    return fb_json_get_real(json_object_get(device, "transfer"), "bandwidth");
}

/* Among the other devices of the same model and link layer. NaN if there is none. */
static double siblings_median(const json_t *devices, const json_t *own,
                              double (*figure)(const json_t *))
{
    FB_AUTO_FREE double *values = fb_alloc(json_array_size(devices), sizeof *values);
    json_t *other;
    size_t index, count = 0;
    json_array_foreach (devices, index, other)
        if (other != own && !isnan(figure(other)) &&
            !strcmp(fb_json_get(other, "model"), fb_json_get(own, "model")) &&
            !strcmp(fb_json_get(other, "link_layer"), fb_json_get(own, "link_layer")))
            values[count++] = figure(other);
    fb_sort_values(values, count);
    return count ? values[count / 2] : NAN;
}

static void judge_transfer(const fb_health *health, const char *name, const json_t *transfer,
                           const char *level, double siblings, double least)
{
    const char
        *status = fb_json_get(transfer, "status"),
        *remedy = "Check the device, its PCIe link and its driver; 'fabricbench doctor' says more.";
    double bandwidth = fb_json_get_real(transfer, "bandwidth");
    FB_AUTO_FREE char *check = fb_format("%s transfer", name);
    if (!strcmp(status, "timeout"))
        fb_add_finding(health->findings, check, level,
                       "If the node is sound but slow to start its devices, raise --timeout.",
                       "did not end in time");
    else if (strcmp(status, "ok") != 0)
        fb_add_finding(
            health->findings, check, strcmp(status, "corrupt") ? level : "problem", remedy, "%s",
            *fb_json_get(transfer, "error") ? fb_json_get(transfer, "error") : "crashed");
    else if (bandwidth < least || bandwidth < SHARE_OF_SIBLINGS * siblings)
        fb_add_finding(health->findings, check, level, remedy, "%s MB/s, where %s %s",
                       fb_figure_word(bandwidth).text,
                       bandwidth < least ? "the inventory asks for" : "its siblings have",
                       fb_figure_word(bandwidth < least ? least : siblings).text);
    else
        fb_add_finding(health->findings, check, "ok", NULL, "intact, at %s MB/s",
                       fb_figure_word(bandwidth).text);
}

static bool has_any_error(const json_t *counters)
{
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)counters, name, value)
        if (json_integer_value(value))
            return true;
    return false;
}

/* Counts from long ago, as from a switch that was restarted, drain no node unless the rules say so.
 */
static void judge_counters(const fb_health *health, const json_t *port, const char *level)
{
    FB_AUTO_FREE char *check = fb_format("%s counters", fb_json_get(port, "device"));
    FB_AUTO(fb_text) text = {0};
    const char *strict = health->rules->clean_counters ? level : "warning", *name;
    json_t *value;
    if (has_any_error(json_object_get(port, "rose"))) {
        fb_json_show(&text, json_object_get(port, "rose"));
        fb_add_finding(health->findings, check, level, "Check the cable and its transceivers.",
                       "errors are rising: %s", fb_text_get(&text));
        return;
    }
    json_object_foreach (json_object_get(port, "unreliable"), name, value)
        fb_text_join(&text, ", ", "%s %s", name, json_string_value(value));
    if (text.length) {
        fb_add_finding(health->findings, check, strict,
                       "Reset them with 'perfquery -R', and see that they can be read.", "%s",
                       text.data);
        return;
    }
    json_object_foreach (json_object_get(port, "errors"), name, value)
        if (json_integer_value(value))
            fb_text_join(&text, " ", "%s=%" JSON_INTEGER_FORMAT, name, json_integer_value(value));
    fb_add_finding(health->findings, check, text.length ? "warning" : "ok",
                   "Watch whether they rise; 'perfquery -R' resets them.", "%s%s",
                   text.length ? "not rising, but " : "no errors", fb_text_get(&text));
}

bool fb_port_is_needed(const fb_health *health, const json_t *port)
{
    json_t *other;
    size_t index;
    if (health->inventory)
        return fb_strings_find(&health->inventory->ports, fb_json_get(port, "device")) >= 0;
    json_array_foreach (json_object_get(health->self_test, "ports"), index, other)
        if (!strcmp(fb_json_get(other, "link_layer"), "InfiniBand"))
            return strcmp(fb_json_get(port, "link_layer"), "Ethernet") != 0;
    return true;
}

static void judge_port(const fb_health *health, const json_t *ports, const json_t *port)
{
    const fb_inventory *inventory = health->inventory;
    const char
        *name = fb_json_get(port, "device"),
        *level = fb_port_is_needed(health, port) ? "problem" : "warning",
        *remedy = inventory
                      ? "Check the cable, the switch's port and the subnet manager."
                      : "Check the cable, the switch's port and the subnet manager. " SEE_INVENTORY;
    long listed = inventory ? fb_strings_find(&inventory->ports, name) : -1;
    double wanted = listed >= 0 ? inventory->gbps[listed] : siblings_median(ports, port, rate_of);
    if (!is_active(port)) {
        fb_add_finding(health->findings, name, inventory && listed < 0 ? "ok" : level, remedy,
                       "port is %s%s", fb_json_get(port, "state"),
                       inventory && listed < 0 ? ", and not in the inventory" : "");
        return;
    }
    if (wanted > 0 && !(rate_of(port) >= wanted * (1 - 1e-9)))
        fb_add_finding(health->findings, name, level, remedy, "port runs at %g Gb/s, where %s %g",
                       rate_of(port), listed >= 0 ? "the inventory has" : "its siblings have",
                       wanted);
    else
        fb_add_finding(health->findings, name, "ok", NULL, "port is ACTIVE at %g Gb/s",
                       rate_of(port));
    judge_counters(health, port, level);
    judge_transfer(health, name, json_object_get(port, "transfer"), level,
                   siblings_median(ports, port, bandwidth_of),
                   listed >= 0 ? inventory->loopback : 0);
}

/* Counts the PCI devices of a class, and of a vendor unless that is NULL. Those that are handed to
 * a virtual machine are not this node's. */
static size_t count_pci_devices(const char *class, const char *vendor)
{
    glob_t found = {0};
    size_t count = 0;
    glob("/sys/bus/pci/devices/*", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        FB_AUTO_FREE char *class_path = fb_format("%s/class", found.gl_pathv[i]),
                          *vendor_path = fb_format("%s/vendor", found.gl_pathv[i]),
                          *passed_on = fb_format("%s/vfio-dev", found.gl_pathv[i]);
        char text[32];
        count += fb_read_first_line(class_path, text, sizeof text) && fb_starts_with(text, class) &&
                 access(passed_on, F_OK) != 0 &&
                 (!vendor ||
                  (fb_read_first_line(vendor_path, text, sizeof text) && !strcmp(text, vendor)));
    }
    globfree(&found);
    return count;
}

static void judge_ports(const fb_health *health)
{
    const json_t *ports = json_object_get(health->self_test, "ports");
    FB_AUTO(fb_map) present = {0};
    json_t *port;
    size_t index;
    json_array_foreach (ports, index, port) {
        fb_map_add(&present, fb_json_get(port, "device"));
        judge_port(health, ports, port);
    }
    for (size_t i = 0; health->inventory && i < health->inventory->ports.count; i++)
        if (!fb_map_find(&present, health->inventory->ports.items[i]))
            fb_add_finding(health->findings, health->inventory->ports.items[i], "problem",
                           "Check the adapter and its driver, with lspci and dmesg.",
                           "port is missing");
    if (present.count)
        return;
    if (!health->inventory && count_pci_devices("0x0207", NULL))
        fb_add_finding(health->findings, "RDMA", "problem",
                       "Load the adapter's driver. " SEE_INVENTORY,
                       "an InfiniBand adapter is fitted, but shows no port");
    else if (!health->inventory)
        fb_add_finding(health->findings, "RDMA", "warning",
                       "If this node should have one, give --rules with an inventory.",
                       "there is no port to test");
    judge_transfer(health, "shared memory", json_object_get(health->self_test, "shared_memory"),
                   "problem", NAN, 0);
}

static void add_gpu_finding(const fb_health *health, const json_t *gpu, const char *topic,
                            fb_gpu_finding found)
{
    static const char *const levels[] = {"ok", "warning", "problem"};
    FB_AUTO_FREE char *check = fb_format("%s %s", fb_json_get(gpu, "device"), topic);
    if (*found.text)
        fb_add_finding(health->findings, check, levels[found.level], found.remedy, "%s",
                       found.text);
}

static void judge_gpu_states(const fb_health *health, const json_t *gpus)
{
    json_auto_t *usual = fb_usual_gpus(gpus), *census = fb_gpu_census(gpus);
    json_t *gpu;
    size_t index;
    json_array_foreach (gpus, index, gpu) {
        add_gpu_finding(health, gpu, "NVML", fb_judge_nvml(gpu, health->rules, health->inventory));
        add_gpu_finding(health, gpu, "PCIe", fb_judge_pcie(gpu, usual, health->inventory));
        add_gpu_finding(health, gpu, "NVLink", fb_judge_nvlinks(gpu, usual, health->inventory));
        add_gpu_finding(health, gpu, "counters", fb_judge_gpu_errors(gpu, true));
        add_gpu_finding(health, gpu, "model", fb_judge_gpu_model(gpu, census, false));
    }
}

static void judge_gpus(const fb_health *health)
{
    const json_t *gpus = json_object_get(health->self_test, "gpus"),
                 *driver = json_object_get(health->self_test, "gpu_driver");
    const char *why = *fb_json_get(driver, "error") ? fb_json_get(driver, "error")
                      : !strcmp(fb_json_get(driver, "status"), "timeout")
                          ? "the driver did not start in time"
                          : "the driver crashed";
    size_t count = json_array_size(gpus), index,
           wanted = health->inventory ? (size_t)health->inventory->gpus
                                      : count_pci_devices("0x0302", "0x10de");
    bool hidden = getenv("CUDA_VISIBLE_DEVICES");
    json_t *gpu;
    if (fb_json_get_flag(driver, "broken"))
        fb_add_finding(health->findings, "GPU driver", "problem", "Check nvidia-smi and dmesg.",
                       "%s", why);
    else if (count < wanted)
        fb_add_finding(health->findings, "GPUs",
                       health->inventory && !hidden ? "problem" : "warning",
                       "Check nvidia-smi and dmesg.", "%zu of %zu could be tested%s%s", count,
                       wanted, hidden || !count ? ": " : "",
                       hidden  ? "CUDA_VISIBLE_DEVICES is set"
                       : count ? ""
                               : why);
    judge_gpu_states(health, gpus);
    json_array_foreach (gpus, index, gpu)
        judge_transfer(health, fb_json_get(gpu, "device"), json_object_get(gpu, "transfer"),
                       "problem", siblings_median(gpus, gpu, bandwidth_of),
                       health->inventory ? health->inventory->gpu_copy : 0);
}

void fb_judge_health(fb_health *health)
{
    judge_ports(health);
    judge_gpus(health);
    fb_check_locked_memory(health->findings,
                           json_array_size(json_object_get(health->self_test, "ports")) &&
                               access("/sys/class/infiniband_verbs", F_OK) == 0);
    if (health->rules->count && !health->inventory)
        fb_add_finding(health->findings, "rules", "warning",
                       "'fabricbench baseline --per-node' and 'health --write-rules' write one.",
                       "they have no inventory, so ports were only held against their siblings");
}
