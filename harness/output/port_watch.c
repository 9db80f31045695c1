#include "harness/output/port_watch.h"

#include "base/clock.h"
#include "catalog/port_counters.h"
#include "harness/job/placement.h"
#include "harness/stack/ports.h"
#include "records/line_rate.h"

#include <stdlib.h>
#include <string.h>

#define COUNTER_CACHE_SECONDS 0.02

json_t *fb_gather_json(const fb_job *job, json_t *own)
{
    FB_AUTO_FREE char *text = json_array_size(own) ? fb_json_line(own) : NULL;
    FB_AUTO(fb_strings) texts = fb_gather_text(job->control, text);
    json_t *all = json_array();
    for (size_t i = 0; i < texts.count; i++) {
        json_auto_t *part = json_loads(texts.items[i], 0, NULL);
        json_array_extend(all, part);
    }
    json_decref(own);
    return all;
}

void fb_port_watch_start(fb_port_watch *watch, const fb_job *job)
{
    FB_AUTO(fb_strings) ports =
        job->local_rank == 0 ? fb_list_ports(FB_PORTS_ROOT) : (fb_strings){0};
    *watch = (fb_port_watch){.own = json_array(), .before = json_array()};
    for (size_t i = 0; i < ports.count; i++)
        if (!json_array_append_new(watch->own, fb_port_describe(FB_PORTS_ROOT, ports.items[i])))
            json_array_append_new(watch->before, fb_port_counters(FB_PORTS_ROOT, ports.items[i]));
}

/* Whether every RDMA port in use is on another side of the machine than this rank. */
static bool is_bound_far(const fb_strings *devices)
{
    FB_AUTO(fb_strings) ports = fb_list_ports(FB_PORTS_ROOT);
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
    return topology && far;
}

json_t *fb_port_watch_describe(fb_port_watch *watch, const fb_job *job, const fb_strings *devices,
                               fb_strings *warnings)
{
    json_t *used = json_array(), *node, *port;
    size_t index, place;
    int far_rank = devices->count && is_bound_far(devices) ? job->rank : job->ranks;
    fb_job_reduce(job, &far_rank, 1, MPI_INT, MPI_MIN);
    if (far_rank < job->ranks)
        fb_strings_add(warnings,
                       "rank %d is bound far from the adapters in use; bind it nearer, or pass "
                       "--device nearest",
                       far_rank);
    watch->nodes = fb_gather_json(
        job, json_array_size(watch->own)
                 ? json_pack("[{so,sO}]", "host", fb_json_string(job->host), "ports", watch->own)
                 : NULL);
    json_array_foreach (watch->nodes, index, node) {
        json_array_foreach (json_object_get(node, "ports"), place, port) {
            watch->port_count++;
            fb_add_port_rate(&watch->rates, fb_json_get(node, "host"), port);
            if (fb_strings_find(devices, fb_json_get(port, "device")) < 0)
                continue;
            json_t *copy = json_copy(port);
            fb_json_put(copy, "host", fb_json_get(node, "host"));
            json_array_append_new(used, copy);
        }
    }
    return used;
}

/* Collective. On each node's first rank, the names of the ports that may have carried something.
 * With --device nearest the ranks have different ones, and a name says nothing of another node. */
static fb_strings devices_of_node(const fb_job *job, const fb_strings *devices, const char *nearest)
{
    char *list = fb_strings_join(devices, ","), all[1024];
    FB_SET_TEXT(all, list);
    free(list);
    PMPI_Bcast(all, sizeof all, MPI_CHAR, 0, job->control);
    bool in_use = *all && (job->local_rank == 0 || fb_list_has(all, nearest));
    return *nearest ? fb_gather_text(job->node, in_use ? nearest : NULL) : fb_split(all, ",");
}

static json_t *port_growth(const fb_job *job, const char *device, const json_t *before)
{
    json_t *after = fb_port_counters(FB_PORTS_ROOT, device), *errors = json_object(), *value;
    json_t *growth = fb_counter_growth(before, after),
           *unreliable = fb_unreliable_counters(before, after);
    const char *name;
    json_object_foreach (growth, name, value)
        if (fb_is_error_counter(name))
            json_object_set(errors, name, value);
    json_decref(after);
    return json_pack("{so,ss,so,so,so}", "host", fb_json_string(job->host), "device", device,
                     "counters", growth, "errors", errors, "unreliable", unreliable);
}

/* One line for all ports, since a whole cluster is usually alike in this. */
static void warn_of_unreliable(const json_t *ports, fb_strings *warnings)
{
    const json_t *first = NULL;
    json_t *port;
    size_t index, count = 0;
    FB_AUTO(fb_text) reasons = {0};
    json_array_foreach (ports, index, port)
        if (json_object_size(json_object_get(port, "unreliable")) && !count++)
            first = port;
    fb_json_show(&reasons, json_object_get(first, "unreliable"));
    if (count)
        fb_strings_add(warnings,
                       "errors cannot be counted on %zu of the ports, such as %s of %s: %s", count,
                       fb_json_get(first, "device"), fb_json_get(first, "host"), reasons.data);
}

json_t *fb_port_watch_finish(fb_port_watch *watch, const fb_job *job, const fb_strings *devices,
                             const char *nearest, fb_strings *warnings)
{
    FB_AUTO(fb_strings) used = devices_of_node(job, devices, nearest);
    json_t *own = json_array(), *port;
    size_t index;
    json_array_foreach (watch->own, index, port) {
        const char *device = fb_json_get(port, "device");
        if (fb_strings_find(&used, device) < 0 || strcmp(fb_json_get(port, "state"), "ACTIVE") != 0)
            continue;
        if (!json_array_size(own))
            fb_sleep(COUNTER_CACHE_SECONDS);
        json_array_append_new(own, port_growth(job, device, json_array_get(watch->before, index)));
    }
    json_decref(watch->own);
    json_decref(watch->before);
    json_decref(watch->nodes);
    fb_map_free(&watch->rates);
    json_t *all = fb_gather_json(job, own);
    json_array_foreach (all, index, port) {
        FB_AUTO(fb_text) errors = {0};
        fb_json_show(&errors, json_object_get(port, "errors"));
        if (errors.length)
            fb_strings_add(warnings, "error counters rose on %s of %s: %s",
                           fb_json_get(port, "device"), fb_json_get(port, "host"), errors.data);
    }
    warn_of_unreliable(all, warnings);
    return all;
}
