#include "records/tuning.h"

#include "base/lines.h"

#include <string.h>
#include <unistd.h>

static bool starts_with_any(const char *variable, const char *list)
{
    for (size_t length; *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (!strncmp(variable, list, length))
            return true;
    }
    return false;
}

#define OF_LIBRARIES "UCX_,MPI_UCX_,UCC_,HCOLL_,SHARP_,FI_,PSM2_,PSM3_"

bool fb_is_for_libraries(const char *variable)
{
    return starts_with_any(variable, OF_LIBRARIES ",NCCL_,LD_LIBRARY_PATH=,LD_PRELOAD=");
}

bool fb_is_for_nccl_log(const char *variable)
{
    return fb_starts_with(variable, "NCCL_DEBUG");
}

bool fb_is_tuning(const char *variable)
{
    /* The others come from container images and build scripts, or differ from rank to rank. */
    if (fb_starts_with(variable, "NCCL_"))
        return !fb_is_for_nccl_log(variable) &&
               !starts_with_any(variable + strlen("NCCL_"),
                                "VERSION=,HOME=,ROOT,DIR=,INCLUDE,LIB,HOSTID=,TESTS_");
    /* The launcher passes its own bookkeeping, keys included, under the same prefix. */
    if (fb_starts_with(variable, "OMPI_MCA_"))
        return !starts_with_any(variable + strlen("OMPI_MCA_"),
                                "orte_,ess,pmix,prte,initial_wdir,shmem_RUNTIME,num_procs,cpu_type,"
                                "plm,rmaps,ras_,routed,schizo,mpi_oversubscribe");
    return starts_with_any(
               variable, OF_LIBRARIES
               ",MPIR_CVAR_,I_MPI_ADJUST_,I_MPI_FABRICS,I_MPI_OFI_,I_MPI_SHM,I_MPI_TUNING") &&
           !strstr(variable, "INTERFACE_HOSTNAME") && !strstr(variable, "_UUID=");
}

/* Adds the NAME = VALUE lines of a user's file of settings, unless the name is there already. A
 * section of ucx.conf holds only on some machines, so it ends there. */
static void add_file(fb_strings *found, const char *folder, const char *name, const char *prefix)
{
    FB_AUTO_FREE char *path = folder ? fb_format("%s/%s", folder, name) : NULL;
    FB_AUTO(fb_strings) own = {0};
    fb_lines lines;
    fb_error ignored;
    if (!path || fb_lines_open(&lines, path, &ignored))
        return;
    char key[128], value[1024];
    for (const char *line; (line = fb_lines_next(&lines)) && line[strspn(line, " \t")] != '[';) {
        if (sscanf(line, " %127[A-Za-z0-9_] = %1023[^ \t#;]", key, value) != 2)
            continue;
        FB_AUTO_FREE char *variable = fb_format("%s%s", prefix, key);
        if (fb_is_tuning(variable))
            fb_strings_add(&own, "%s=%s", variable, value);
    }
    fb_lines_close(&lines, FB_OK, &ignored);
    for (size_t i = own.count; i-- > 0;) {
        FB_AUTO_FREE char *variable = fb_pair_name(own.items[i]);
        if (!fb_pairs_get(found, variable))
            fb_strings_add(found, "%s", own.items[i]);
    }
}

json_t *fb_tuning_settings(bool with_nccl)
{
    FB_AUTO(fb_strings) found = {0};
    json_t *settings = json_object();
    for (char **variable = environ; *variable; variable++)
        if (fb_is_tuning(*variable))
            fb_strings_add(&found, "%s", *variable);
    /* In the order in which they override each other. */
    add_file(&found, ".", "ucx.conf", "");
    add_file(&found, getenv("UCX_CONFIG_DIR"), "ucx.conf", "");
    add_file(&found, getenv("HOME"), "ucx.conf", "");
    add_file(&found, getenv("HOME"), ".openmpi/mca-params.conf", "OMPI_MCA_");
    const char *nccl_file = getenv("NCCL_CONF_FILE");
    if (nccl_file)
        add_file(&found, *nccl_file == '/' ? "" : ".", nccl_file, "");
    else
        add_file(&found, getenv("HOME"), ".nccl.conf", "");
    add_file(&found, "/etc", "nccl.conf", "");
    fb_strings_sort(&found);
    for (size_t i = 0; i < found.count; i++)
        if (with_nccl || !fb_starts_with(found.items[i], "NCCL_"))
            fb_json_put_pair(settings, found.items[i]);
    return settings;
}
