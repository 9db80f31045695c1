#include "cli/mpi/stack_report.h"

#include "backends/ucx/ucx_query.h"
#include "harness/memory/gpu.h"
#include "harness/stack/libraries.h"
#include "harness/stack/locality.h"
#include "harness/stack/mpi_stack.h"
#include "harness/stack/ports.h"
#include "records/answer.h"

#include <dlfcn.h>
#include <stdlib.h>

static void put_devices(json_t *stack)
{
    fb_ucx_offer offer;
    fb_error error;
    FB_AUTO(fb_strings) names = fb_list_ports(FB_PORTS_ROOT);
    json_t *ports = json_array();
    int gpus = 0;
    if (fb_query_ucx(NULL, 60, &offer, &error))
        fb_json_put(stack, "ucx_error", error.text);
    json_object_set_new(stack, "lanes", fb_json_strings(&offer.lanes));
    for (size_t i = 0; i < names.count; i++)
        json_array_append_new(ports, fb_port_describe(FB_PORTS_ROOT, names.items[i]));
    json_object_set_new(stack, "ports", ports);
    if (fb_gpu_count(&gpus, &error))
        fb_json_put(stack, "gpu_error", error.text);
    fb_json_put_count(stack, "gpus", gpus);
    hwloc_topology_t topology = fb_load_topology(false);
    if (topology) {
        fb_json_put_count(stack, "cores", hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE));
        hwloc_topology_destroy(topology);
    }
    fb_strings_free(&offer.lanes);
}

void fb_print_stack(bool with_devices)
{
    json_auto_t *stack =
        json_pack("{ss,sb,sb,sb}", "type", "stack", "mpi_has_ucx",
                  !fb_mpi_lacks_ucx() && !fb_mpi_is_on_libfabric(), "mpi_has_libfabric",
                  fb_mpi_is_on_libfabric(), "mpi_has_cuda", fb_mpi_built_for_cuda());
    fb_libraries libraries;
    FB_AUTO_FREE char *module = fb_open_mpi_module("pml_ucx");
    fb_json_put(stack, "mpi", fb_mpi_name().text);
    fb_json_put(stack, "mpi_path", fb_mpi_path());
    fb_json_put_flag(stack, "counts_records", true);
    fb_json_put_flag(stack, "takes_allotments", true);
    if (with_devices)
        put_devices(stack);
    if (!fb_ucp_symbol("ucp_init_version"))
        dlopen(module ? module : "libucp.so.0", RTLD_LAZY);
    fb_find_libraries(&libraries);
    fb_json_put(stack, "ucx", libraries.version);
    fb_json_put(stack, "ucx_path", libraries.folder);
    fb_print_answer(stack);
    json_decref(libraries.files);
}
