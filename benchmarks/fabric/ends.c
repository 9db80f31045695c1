#include "fabric/ends.h"

#include "harness/output/describe.h"

#include <inttypes.h>
#include <stdlib.h>

fb_status fb_prepare_fabric(fb_run_writer *writer, fb_error *error)
{
    fb_launch *launch = writer->launch;
    /* The nodes' stacks may differ: each is recorded. */
    FB_TRY(fb_identify_ucx(launch, writer->settings, writer->run, false, error));
    return fb_check_memory(launch->backend, &launch->job, writer->settings, true, error);
}

fb_status fb_begin_fabric(fb_run_writer *writer, fb_error *error)
{
    const fb_launch *launch = writer->launch;
    json_t *own = json_array(), *node;
    fb_status status = FB_OK;
    size_t index;
    /* Nodes that have not been measured yet must watch their ports too. */
    char *list = fb_strings_join(&writer->devices, ","), devices[512];
    FB_SET_TEXT(devices, list);
    free(list);
    PMPI_Bcast(devices, sizeof devices, MPI_CHAR, 0, launch->job.control);
    fb_add_each_once(&writer->devices, devices);
    FB_TRY(fb_writer_begin(writer, error));
    if (launch->job.local_rank == 0)
        json_array_append_new(
            own,
            json_pack("{so,so,ss,so}", "host", fb_json_string(launch->job.host), "mpi",
                      fb_json_string(fb_mpi_name().text), "ucx", launch->libraries.version,
                      "ucx_build", json_sprintf("%016" PRIx64, launch->libraries.fingerprint)));
    json_auto_t *nodes = fb_gather_json(&launch->job, own);
    json_array_foreach (nodes, index, node) {
        json_t *record = fb_record_new("node", fb_json_get(writer->run, "run"));
        json_object_update(record, node);
        if (status)
            json_decref(record);
        else
            status = fb_writer_write_record(writer, record, error);
    }
    return fb_job_agree(&launch->job, status, error);
}
