#include "harness/port_watch.h"

#include "base/clock.h"
#include "harness/placement.h"
#include "transport/ports.h"

#include <stdlib.h>
#include <string.h>

#define COUNTER_CACHE_SECONDS 0.02

json_t *fb_gather_json(const fb_job *job, json_t *own)
{
    char *text = json_array_size(own) ? fb_json_line(own) : NULL;
    fb_strings texts = fb_gather_text(job->control, text);
    json_t *all = json_array();
    for (size_t i = 0; i < texts.count; i++) {
        json_t *part = json_loads(texts.items[i], 0, NULL);
        json_array_extend(all, part);
        json_decref(part);
    }
    fb_strings_free(&texts);
    free(text);
    json_decref(own);
    return all;
}

void fb_port_watch_start(fb_port_watch *watch, const fb_job *job)
{
    fb_strings ports = job->local_rank == 0 ? fb_list_ports(FB_PORTS_ROOT) : (fb_strings){0};
    *watch = (fb_port_watch){.before = json_object()};
    for (size_t i = 0; i < ports.count; i++)
        json_object_set_new(watch->before, ports.items[i],
                            fb_port_counters(FB_PORTS_ROOT, ports.items[i]));
    fb_strings_free(&ports);
}

/* Whether every RDMA port in use is on another side of the machine than this rank. */
static bool is_bound_far(const fb_strings *devices)
{
    fb_strings ports = fb_list_ports(FB_PORTS_ROOT);
    bool uses_port = false, far = true;
    for (size_t i = 0; i < ports.count; i++)
        uses_port |= fb_strings_find(devices, ports.items[i]) >= 0;
    hwloc_topology_t topology = uses_port ? fb_load_topology(true) : NULL;
    hwloc_cpuset_t cpus = fb_own_cpus();
    for (size_t i = 0; topology && i < ports.count; i++)
        far &= fb_strings_find(devices, ports.items[i]) < 0 ||
               fb_port_is_far(topology, ports.items[i], cpus);
    if (topology)
        hwloc_topology_destroy(topology);
    hwloc_bitmap_free(cpus);
    fb_strings_free(&ports);
    return topology && far;
}

json_t *fb_port_watch_describe(fb_port_watch *watch, const fb_job *job, const fb_strings *devices,
                               fb_strings *warnings)
{
    json_t *own = json_array();
    int far_rank = devices->count && is_bound_far(devices) ? job->rank : job->ranks;
    fb_job_reduce(job, &far_rank, 1, MPI_INT, MPI_MIN);
    if (far_rank < job->ranks)
        fb_strings_add(warnings,
                       "rank %d is bound far from the adapters in use; bind it nearer, or pass "
                       "--device nearest",
                       far_rank);
    for (size_t i = 0; i < devices->count; i++) {
        json_t *port = json_object_get(watch->before, devices->items[i])
                           ? fb_port_describe(FB_PORTS_ROOT, devices->items[i])
                           : NULL;
        if (!port)
            continue;
        fb_json_put(port, "host", job->host);
        json_array_append_new(own, port);
        fb_strings_add(&watch->used, "%s", devices->items[i]);
    }
    return fb_gather_json(job, own);
}

static json_t *port_growth(const fb_port_watch *watch, const fb_job *job, const char *device)
{
    json_t *after = fb_port_counters(FB_PORTS_ROOT, device), *errors = json_object(), *value;
    json_t *growth = fb_counter_growth(json_object_get(watch->before, device), after);
    const char *name;
    json_object_foreach (growth, name, value)
        if (fb_is_error_counter(name))
            json_object_set(errors, name, value);
    json_decref(after);
    return json_pack("{so,ss,so,so}", "host", fb_json_string(job->host), "device", device,
                     "counters", growth, "errors", errors);
}

json_t *fb_port_watch_finish(fb_port_watch *watch, const fb_job *job, fb_strings *warnings)
{
    json_t *own = json_array(), *port;
    size_t index;
    if (watch->used.count)
        fb_sleep(COUNTER_CACHE_SECONDS);
    for (size_t i = 0; i < watch->used.count; i++)
        json_array_append_new(own, port_growth(watch, job, watch->used.items[i]));
    json_decref(watch->before);
    fb_strings_free(&watch->used);
    json_t *all = fb_gather_json(job, own);
    json_array_foreach (all, index, port) {
        fb_text errors = {0};
        fb_json_show(&errors, json_object_get(port, "errors"));
        if (errors.length)
            fb_strings_add(warnings, "error counters rose on %s of %s: %s",
                           fb_json_get(port, "device"), fb_json_get(port, "host"), errors.data);
        fb_text_free(&errors);
    }
    return all;
}
