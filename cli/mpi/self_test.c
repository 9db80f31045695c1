#include "cli/mpi/self_test.h"

#include "backends/ucx/loopback.h"
#include "base/clock.h"
#include "base/lines.h"
#include "base/units.h"
#include "catalog/port_counters.h"
#include "cli/mpi/device_test.h"
#include "harness/output/gpu_health.h"
#include "harness/stack/ports.h"
#include "records/line_rate.h"

#include <stdlib.h>
#include <string.h>

#define COUNTER_CACHE_SECONDS 0.02
#define GPU_BYTES (8 * FB_MIB)
/* Of the time, in which a device may be timed again. */
#define RETIMING_SHARE 0.7
/* Of its line rate. A port that carries more during the check is a job's. */
#define BUSY_SHARE 0.05
enum { MOST_GPUS = 64 };

static fb_status copy_to_gpu(fb_transfer *transfer, FB_UNUSED fb_error *error)
{
    fb_gpu_copy(transfer->to.gpu, transfer->to.base, transfer->from.base, transfer->to.bytes);
    return FB_OK;
}

static void keep_health(fb_device_test *test, json_t *health)
{
    size_t length = json_dumpb(health, test->health, sizeof test->health - 1, JSON_COMPACT);
    test->health[FB_MIN(length, sizeof test->health - 1)] = '\0';
    json_decref(health);
}

/* The process sees one GPU alone. A driver starts all that it sees, one after another. */
static fb_status test_gpu(fb_device_test *test, const char *visible, fb_error *error)
{
    setenv("CUDA_VISIBLE_DEVICES", visible, 1);
    test->driver = fb_try_gpu_driver();
    FB_TRY(fb_gpu_look_at(0, &test->gpu, error));
    fb_nvml nvml = fb_nvml_open();
    fb_gpu *gpu = NULL;
    json_auto_t *before = fb_nvml_errors(&nvml, test->gpu.pci);
    /* First, so that a fault shows even if the rest never ends. */
    keep_health(test, fb_read_busy_gpu(&nvml, &test->gpu, before));
    test->in_use = fb_nvml_is_in_use(&nvml, test->gpu.pci) || fb_gpu_is_taken(0);
    if (!test->in_use)
        FB_TRY(fb_gpu_open(0, &gpu, error));
    fb_transfer transfer = {{.bytes = GPU_BYTES, .kind = FB_CUDA_PINNED, .gpu = gpu},
                            {.bytes = GPU_BYTES, .kind = FB_CUDA_MALLOC, .gpu = gpu},
                            .move = copy_to_gpu};
    fb_status status = gpu ? fb_test_transfer(&transfer, &test->progress, error) : FB_OK;
    keep_health(test, gpu && status != FB_UNAVAILABLE
                          ? fb_read_gpu_health(&nvml, gpu, before)
                          : fb_read_busy_gpu(&nvml, &test->gpu, before));
    return status;
}

/* NVML counts them without starting them. */
static fb_status count_gpus(fb_device_test *test, fb_error *error)
{
    fb_nvml nvml = fb_nvml_open();
    test->lost_gpu = fb_nvml_has_lost_gpu(&nvml);
    if ((test->gpu_count = fb_nvml_count(&nvml)) > 0)
        return FB_OK;
    test->driver = fb_try_gpu_driver();
    return fb_gpu_count(&test->gpu_count, error);
}

/* What CUDA_VISIBLE_DEVICES has to be for each. */
static fb_strings list_gpus(fb_device_test *count, double deadline)
{
    const char *named = getenv("CUDA_VISIBLE_DEVICES");
    fb_strings gpus = fb_split(named ? named : "", ",");
    fb_error error = {0};
    if (!named && fb_start_test(count, NULL, 0, 0)) {
        count_gpus(count, &error);
        fb_finish_test(&error);
    }
    fb_await_tests(count, 1, deadline);
    for (int i = 0; count->done && i < count->gpu_count; i++)
        fb_strings_add(&gpus, "%d", i);
    return gpus;
}

static bool is_busy(const json_t *port, const json_t *before, const json_t *after, double seconds)
{
    json_auto_t *growth = fb_counter_growth(before, after);
    double bytes = (double)FB_MAX(fb_json_get_count(growth, "port_xmit_data"),
                                  fb_json_get_count(growth, "port_rcv_data"));
    return 8 * bytes > BUSY_SHARE * 1e9 * fb_json_get_real(port, "rate_gbps") * seconds;
}

static void add_counters(json_t *port, json_t *before, double seconds)
{
    json_auto_t *after = fb_port_counters(FB_PORTS_ROOT, fb_json_get(port, "device"));
    json_t *value;
    const char *name;
    void *next;
    fb_json_put_flag(port, "in_use", is_busy(port, before, after, seconds));
    json_object_set_new(port, "unreliable", fb_unreliable_counters(before, after));
    json_object_foreach_safe (after, next, name, value)
        if (!fb_is_error_counter(name) || !json_is_integer(value))
            json_object_del(after, name);
    json_object_set_new(port, "rose", fb_counter_growth(before, after));
    json_object_set(port, "errors", after);
}

static json_t *describe_ports(json_t *counters)
{
    FB_AUTO(fb_strings) names = fb_list_ports(FB_PORTS_ROOT);
    json_t *ports = json_array();
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        json_t *port = fb_port_describe(FB_PORTS_ROOT, name);
        FB_AUTO_FREE char *path =
            fb_format(FB_PORTS_ROOT "/%.*s/board_id", (int)strcspn(name, ":"), name);
        char model[64];
        port = port ? port : json_pack("{ss,ss}", "device", name, "state", "unreadable");
        fb_json_put(port, "model", fb_read_first_line(path, model, sizeof model) ? model : NULL);
        json_array_append_new(ports, port);
        json_array_append_new(counters, fb_port_counters(FB_PORTS_ROOT, name));
    }
    return ports;
}

/* A GPU that the driver does not find is none. Its test then says why, as does one for which the
 * driver fails. */
static void put_gpus(json_t *record, const fb_device_test *count, const fb_device_test *tests,
                     const fb_strings *visible)
{
    json_t *gpus = json_array();
    const fb_device_test *driver = count;
    for (size_t i = 0; i < FB_MIN(visible->count, MOST_GPUS); i++) {
        const fb_device_test *test = &tests[i];
        bool counted = count->gpu_count > 0;
        if (test->driver != FB_DRIVER_STARTS && !(test->driver == FB_NO_DRIVER && counted)) {
            driver = test->driver > driver->driver ? test : driver;
            continue;
        }
        json_t *gpu = json_pack("{so,so}", "device",
                                *test->gpu.pci ? json_sprintf("gpu@%s", test->gpu.pci)
                                               : json_sprintf("gpu%.40s", visible->items[i]),
                                "transfer", fb_describe_test(test));
        json_auto_t *health = json_loads(test->health, 0, NULL);
        json_object_update(gpu, health);
        fb_json_put(gpu, "model", test->gpu.name);
        fb_json_put(gpu, "pci", test->gpu.pci);
        fb_json_put_flag(gpu, "simulated", test->gpu.simulated);
        json_array_append_new(gpus, gpu);
    }
    json_t *start = fb_describe_test(driver);
    fb_json_put_flag(start, "broken", driver->driver == FB_DRIVER_FAILS);
    fb_json_put_flag(start, "lost", count->lost_gpu);
    json_object_set_new(record, "gpu_driver", start);
    json_object_set_new(record, "gpus", gpus);
}

void fb_print_self_test(double seconds)
{
    double start = fb_now(), deadline = start + seconds - COUNTER_CACHE_SECONDS,
           retiming = start + RETIMING_SHARE * seconds;
    json_auto_t *counters = json_array(), *ports = describe_ports(counters),
                *record = json_pack("{ss,sO}", "type", "self_test", "ports", ports);
    size_t count = json_array_size(ports), for_data = 0;
    /* After the ports comes shared memory, which is tested where there is none. */
    fb_device_test *loopbacks = fb_share_tests(count + 1), *gpus = fb_share_tests(MOST_GPUS),
                   *gpu_count = fb_share_tests(1);
    fb_error error = {0};
    fb_share_timing();
    for (size_t i = 0; i <= count; i++) {
        const json_t *port = json_array_get(ports, i);
        for_data += port && !fb_is_management_port(port);
        if ((port ? fb_carries_data(port) : !for_data) &&
            fb_start_test(&loopbacks[i], loopbacks, count, retiming)) {
            fb_test_loopback(port ? fb_json_get(port, "device") : NULL, &loopbacks[i].progress,
                             &error);
            fb_finish_test(&error);
        }
    }
    FB_AUTO(fb_strings) visible = list_gpus(gpu_count, deadline);
    for (size_t i = 0; i < FB_MIN(visible.count, MOST_GPUS); i++) {
        if (fb_start_test(&gpus[i], gpus, MOST_GPUS, retiming)) {
            test_gpu(&gpus[i], visible.items[i], &error);
            fb_finish_test(&error);
        }
    }
    fb_await_tests(loopbacks, count + 1, deadline);
    fb_await_tests(gpus, MOST_GPUS, deadline);
    fb_sleep(count ? COUNTER_CACHE_SECONDS : 0);
    for (size_t i = 0; i < count; i++) {
        json_t *port = json_array_get(ports, i);
        if (fb_carries_data(port))
            json_object_set_new(port, "transfer", fb_describe_test(&loopbacks[i]));
        add_counters(port, json_array_get(counters, i), fb_now() - start);
    }
    if (!for_data)
        json_object_set_new(record, "shared_memory", fb_describe_test(&loopbacks[count]));
    put_gpus(record, gpu_count, gpus, &visible);
    FB_AUTO_FREE char *line = fb_json_line(record);
    fputs(line, stdout);
}
