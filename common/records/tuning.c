#include "records/tuning.h"

#include "base/lines.h"

#include <string.h>
#include <unistd.h>

static bool is_tuning(const char *variable)
{
    /* The launcher passes its own bookkeeping, keys included, under the same prefix. */
    static const char *const internal[] = {
        "orte_",    "ess", "pmix",  "prte", "initial_wdir", "shmem_RUNTIME", "num_procs",
        "cpu_type", "plm", "rmaps", "ras_", "routed",       "schizo",        "mpi_oversubscribe"};
    for (size_t i = 0; i < sizeof internal / sizeof *internal; i++)
        if (fb_starts_with(variable, "OMPI_MCA_") &&
            fb_starts_with(variable + strlen("OMPI_MCA_"), internal[i]))
            return false;
    return fb_starts_with(variable, "UCX_") || fb_starts_with(variable, "MPI_UCX_") ||
           fb_starts_with(variable, "OMPI_MCA_") ||
           (fb_starts_with(variable, "MPIR_CVAR_") && !strstr(variable, "INTERFACE_HOSTNAME"));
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
        if (is_tuning(variable))
            fb_strings_add(&own, "%s=%s", variable, value);
    }
    fb_lines_close(&lines, FB_OK, &ignored);
    for (size_t i = own.count; i-- > 0;) {
        FB_AUTO_FREE char *variable = fb_pair_name(own.items[i]);
        if (!fb_pairs_get(found, variable))
            fb_strings_add(found, "%s", own.items[i]);
    }
}

json_t *fb_tuning_settings(void)
{
    FB_AUTO(fb_strings) found = {0};
    json_t *settings = json_object();
    for (char **variable = environ; *variable; variable++)
        if (is_tuning(*variable))
            fb_strings_add(&found, "%s", *variable);
    /* In the order in which they override each other. */
    add_file(&found, ".", "ucx.conf", "");
    add_file(&found, getenv("UCX_CONFIG_DIR"), "ucx.conf", "");
    add_file(&found, getenv("HOME"), "ucx.conf", "");
    add_file(&found, getenv("HOME"), ".openmpi/mca-params.conf", "OMPI_MCA_");
    fb_strings_sort(&found);
    for (size_t i = 0; i < found.count; i++)
        fb_json_put_pair(settings, found.items[i]);
    return settings;
}
