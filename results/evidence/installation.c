#include "results/evidence/installation.h"

#include "records/line_rate.h"

fb_installation fb_read_installation(fb_store *store, json_t *record)
{
    fb_installation stack = {.mpi = fb_json_get(record, "mpi"),
                             .mpi_path = fb_json_get(record, "mpi_path"),
                             .ucx = fb_json_get(record, "ucx"),
                             .ucx_path = fb_json_get(record, "ucx_path"),
                             .ucx_error = fb_json_get(record, "ucx_error"),
                             .mpi_has_ucx = fb_json_get_flag(record, "mpi_has_ucx"),
                             .mpi_has_libfabric = fb_json_get_flag(record, "mpi_has_libfabric"),
                             .mpi_has_cuda = fb_json_get_flag(record, "mpi_has_cuda"),
                             .gpus = (int)fb_json_get_count(record, "gpus"),
                             .lanes = fb_store_names(store, json_object_get(record, "lanes"))};
    json_t *port;
    size_t index;
    json_array_foreach (json_object_get(fb_keep_record(store, record), "ports"), index, port) {
        if (fb_is_management_port(port)) {
            FB_PUSH(stack.management_ports.items, stack.management_ports.count,
                    (char *)fb_json_get(port, "device"));
            continue;
        }
        char *state =
            fb_format("%s, %g Gb/s, %s", fb_json_get(port, "state"),
                      fb_json_get_real(port, "rate_gbps"), fb_json_get(port, "link_layer"));
        FB_PUSH(stack.ports.items, stack.ports.count,
                (fb_field){fb_json_get(port, "device"), fb_keep(store, state)});
    }
    fb_keep(store, stack.ports.items);
    fb_keep(store, stack.management_ports.items);
    return stack;
}
