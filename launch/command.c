#include "launch/command.h"

#include "base/lines.h"
#include "launch/fabric_files.h"

#include <libgen.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Puts `value` in front of the cell's, or else this process's, list of that name. */
static void prepend(fb_cell *cell, const char *name, const char *value)
{
    const char *old = getenv(name);
    for (size_t i = 0; i < cell->settings.count; i++)
        if (fb_starts_with(cell->settings.items[i], name) &&
            cell->settings.items[i][strlen(name)] == '=')
            old = fb_pair_value(cell->settings.items[i]);
    fb_strings_add(&cell->settings, "%s=%s%s%s", name, value, old && *old ? ":" : "",
                   old ? old : "");
}

fb_status fb_swap_ucx(fb_cell *cell, const char *prefix, fb_error *error)
{
    FB_AUTO_FREE char *library = NULL;
    FB_TRY(fb_find_ucp(prefix, &library, error));
    /* The other three libraries follow from libucp's own search path. LD_PRELOAD cannot hold a
     * blank. */
    bool by_name = strchr(library, ' ');
    prepend(cell, "LD_PRELOAD", by_name ? "libucp.so.0" : library);
    const char *folder = dirname(library);
    if (by_name)
        prepend(cell, "LD_LIBRARY_PATH", folder);
    if (cell->benchmark)
        fb_strings_add(&cell->arguments, "--expect-ucx=%s", folder);
    return FB_OK;
}

static int local_cores(void)
{
    cpu_set_t allowed;
    FB_AUTO(fb_strings) cores = {0};
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        char path[96], siblings[64];
        snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list",
                 cpu);
        if (CPU_ISSET(cpu, &allowed))
            fb_strings_add_once(
                &cores, fb_read_first_line(path, siblings, sizeof siblings) ? siblings : path);
    }
    return (int)cores.count;
}

static void add_flag(fb_strings *words, const char *flag, const char *format, int value)
{
    fb_strings_add(words, "%s", flag);
    fb_strings_add(words, format, value);
}

static void add_hosts(fb_strings *words, const char *flag, const fb_rank_layout *layout,
                      bool with_slots)
{
    FB_AUTO(fb_text) list = {0};
    for (int i = 0; layout->hosts && i < layout->nodes; i++) {
        /* Without --ppn, the ranks are spread as evenly as they can be. */
        int slots = layout->ppn * layout->nodes == layout->ranks ||
                            layout->ppn != (layout->ranks + layout->nodes - 1) / layout->nodes
                        ? layout->ppn
                        : layout->ranks / layout->nodes + (i < layout->ranks % layout->nodes);
        fb_text_join(&list, ",", with_slots ? "%s:%d" : "%s%.0d", layout->hosts[i],
                     with_slots ? slots : 0);
    }
    if (list.length) {
        fb_strings_add(words, "%s", flag);
        fb_strings_add(words, "%s", list.data);
    }
}

static void add_open_mpi(fb_strings *words, const fb_cell *cell, const fb_rank_layout *layout,
                         bool crowded, int cores)
{
    bool own = !cell->build->as_typed;
    FB_AUTO(fb_text) map = {0};
    add_hosts(words, "--host", layout, true);
    if (layout->nodes && (!layout->hosts || cores > 1))
        fb_text_add(&map, "ppr:%d:node", layout->ppn);
    else if (own && !layout->nodes && !crowded)
        fb_text_add(&map, layout->spreads ? "node" : "ppr:%d:node", layout->ranks);
    if (map.length) {
        fb_strings_add(words, "--map-by");
        fb_strings_add(words, cores > 1 ? "%s:PE=%d" : "%s", map.data, cores);
    }
    if (own && crowded)
        fb_strings_add(words, "--oversubscribe");
    if (own)
        add_flag(words, "--bind-to", crowded ? "none" : "core", 0);
    if (own && geteuid() == 0)
        fb_strings_add(words, "--allow-run-as-root");
}

/* A core for each thread, if the nodes have that many; they are taken to be like this one. */
static int cores_per_rank(const fb_cell *cell, const fb_rank_layout *layout)
{
    int on_a_node = layout->nodes ? layout->ppn : layout->ranks;
    bool fits = cell->threads > 1 && cell->threads * on_a_node <= local_cores();
    return fits && !cell->build->as_typed ? cell->threads : 1;
}

static void add_launcher(fb_strings *words, const fb_cell *cell, const fb_rank_layout *layout)
{
    const fb_build *build = cell->build;
    bool crowded = !layout->hosts && layout->nodes <= 1 && layout->ranks > local_cores();
    int cores = cores_per_rank(cell, layout);
    fb_strings_add_all(words, &build->launcher);
    if (layout->counts)
        add_flag(words, "-n", "%d", layout->ranks);
    if (build->kind == FB_OPEN_MPI) {
        add_open_mpi(words, cell, layout, crowded, cores);
    } else if (build->kind == FB_HYDRA) {
        add_hosts(words, "-hosts", layout, true);
        if (!layout->hosts && (layout->nodes || !build->as_typed))
            add_flag(words, "-ppn", "%d", layout->nodes || !layout->spreads ? layout->ppn : 1);
        if (!build->as_typed && !crowded)
            add_flag(words, "-bind-to", cores > 1 ? "core:%d" : "core", cores);
    } else if (build->kind == FB_SLURM) {
        if (layout->nodes || (!build->as_typed && !layout->spreads))
            add_flag(words, "-N", "%d", FB_MAX(layout->nodes, 1));
        if (layout->nodes && layout->ppn * layout->nodes == layout->ranks)
            fb_strings_add(words, "--ntasks-per-node=%d", layout->ppn);
        add_hosts(words, "-w", layout, false);
        /* On neighbouring cores, as mpirun puts them. Slurm would deal them out to the sockets. */
        if (!build->as_typed && !layout->spreads)
            fb_strings_add(words, "--distribution=block:block");
        if (!build->as_typed)
            add_flag(words, "--cpu-bind=cores", "--kill-on-bad-exit=%d", 1);
        if (cores > 1)
            fb_strings_add(words, "--cpus-per-task=%d", cores);
        if (!build->as_typed && layout->shares_cores)
            fb_strings_add(words, "--overlap");
    }
}

/* Through env, which works under every launcher and leaves the launcher's own process alone. */
static void add_settings(fb_strings *words, const fb_cell *cell, const fb_rank_layout *layout)
{
    FB_AUTO(fb_strings) settings = {0};
    /* Open MPI passes only its own settings on to other nodes. */
    for (char **variable = environ; layout->hosts && *variable; variable++)
        if (fb_starts_with(*variable, "UCX_"))
            fb_strings_add(&settings, "%s", *variable);
    fb_strings_sort(&settings);
    fb_strings_add_all(&settings, &cell->settings);
    if (settings.count)
        fb_strings_add(words, "env");
    fb_strings_add_all(words, &settings);
    /* env would take a program with '=' in its path for one more setting. */
    if (settings.count &&
        strchr(cell->benchmark ? cell->build->bin : cell->arguments.items[0], '='))
        add_flag(words, "nice", "-n%d", 0);
}

fb_strings fb_command_for(const fb_plan *plan, const fb_cell *cell, const fb_rank_layout *layout,
                          const fb_strings *more)
{
    fb_strings words = {0};
    if (cell->build->launcher.count)
        add_launcher(&words, cell, layout);
    add_settings(&words, cell, layout);
    if (cell->benchmark)
        fb_strings_add(&words, "%s/fb_%s", cell->build->bin, cell->benchmark->name);
    if (cell->benchmark && fb_cell_takes(cell, "routes"))
        fb_add_fabric_flags(plan, &words);
    fb_strings_add_all(&words, &cell->arguments);
    if (!cell->benchmark)
        return words;
    for (size_t i = 0; i < cell->labels.count; i++) {
        FB_AUTO_FREE char *flag = fb_format("--label=%s", cell->labels.items[i]);
        fb_strings_add_once(&words, flag);
    }
    for (size_t i = 0; i < cell->companions.count; i++)
        fb_strings_add(&words, "--with=%s", cell->companions.items[i]);
    if (more)
        fb_strings_add_all(&words, more);
    if (fb_build_counts_records(cell->build))
        fb_strings_add(&words, "--count-records");
    /* Records come back on standard output, so the ranks need not share a file system with us. */
    fb_strings_add(&words, "--format=json");
    return words;
}
