#include "launch/command.h"

#include "base/cpus.h"
#include "base/files.h"
#include "base/hosts.h"
#include "base/lines.h"
#include "base/map.h"
#include "launch/fabric_files.h"
#include "records/tuning.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Linux allows 128 KiB in one argument, and a launcher may pass it on within a longer one. */
enum { LONGEST_LIST = 4096 };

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
    fb_cpus allowed = fb_allowed_cpus();
    FB_AUTO(fb_map) cores = {0};
    for (int cpu = 0; cpu < FB_MOST_CPUS; cpu++) {
        char path[96], siblings[64];
        if (!fb_has_cpu(&allowed, cpu))
            continue;
        snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list",
                 cpu);
        fb_map_add(&cores, fb_read_first_line(path, siblings, sizeof siblings) ? siblings : path);
    }
    return (int)cores.count;
}

/* Adds `pattern`, with the value for each {NAME} in it. */
static void fill_in(fb_text *out, const char *pattern, const fb_map *values)
{
    while (*pattern) {
        size_t length = strcspn(pattern, "{");
        fb_text_add_bytes(out, pattern, length);
        if (!*(pattern += length))
            return;
        length = strcspn(++pattern, "}");
        FB_AUTO_FREE char *name = fb_format("%.*s", (int)length, pattern);
        fb_text_add(out, "%s", fb_map_get(values, name));
        pattern += length + 1;
    }
}

/* Without --ppn, the ranks are spread as evenly as they can be. */
static int slots_of(const fb_rank_layout *layout, int node)
{
    return layout->ppn != (layout->ranks + layout->nodes - 1) / layout->nodes
               ? FB_MIN(layout->ppn, layout->ranks - node * layout->ppn)
               : layout->ranks / layout->nodes + (node < layout->ranks % layout->nodes);
}

static char *name_hosts(const fb_rank_layout *layout, const char *pattern, const char *separator)
{
    FB_AUTO(fb_map) values = {0};
    fb_text list = {0};
    for (int i = 0; layout->hosts && i < layout->nodes; i++) {
        fb_map_set(&values, "host", "%s", layout->hosts[i]);
        fb_map_set(&values, "slots", "%d", slots_of(layout, i));
        fb_text_add(&list, "%s", i ? separator : "");
        fill_in(&list, pattern, &values);
    }
    return fb_text_take(&list);
}

static unsigned state_of_hosts(const fb_launcher_row *row, const fb_rank_layout *layout)
{
    unsigned state = !layout->nodes
                         ? 0
                         : FB_NODES | (layout->hosts ? FB_HOSTS : 0) |
                               (layout->ppn * layout->nodes != layout->ranks ? FB_UNEVEN : 0);
    FB_AUTO_FREE char *list = row->filed ? name_hosts(layout, row->listed, ",") : NULL;
    bool in_file = list && *list && (strlen(list) > LONGEST_LIST || state & row->files_if);
    return state | (in_file ? FB_IN_FILE : 0);
}

fb_status fb_write_host_file(const fb_cell *cell, const fb_rank_layout *layout, fb_error *error)
{
    const fb_launcher_row *row = cell->build->row;
    if (!row || !(state_of_hosts(row, layout) & FB_IN_FILE))
        return FB_OK;
    FB_AUTO_FREE char *lines = name_hosts(layout, row->filed, "\n"),
                      *text = fb_format("%s\n", lines);
    return fb_write_file(layout->host_file, text, strlen(text), error);
}

/* The nodes are taken to have as many cores as this one. */
static unsigned state_of(const fb_cell *cell, const fb_rank_layout *layout)
{
    bool ours = !cell->build->as_typed;
    int cores = local_cores(), on_a_node = layout->nodes ? layout->ppn : layout->ranks;
    return state_of_hosts(cell->build->row, layout) | (layout->counts ? FB_COUNTED : 0) |
           (layout->spreads ? 0 : FB_ONE_NODE) | (ours ? FB_MANAGED : 0) |
           (!layout->hosts && layout->nodes <= 1 && layout->ranks > cores ? FB_CROWDED : 0) |
           (ours && cell->threads > 1 && cell->threads * on_a_node <= cores ? FB_THREADS : 0) |
           (cell->uses_nccl ? FB_UNBOUND : 0) | (layout->shares_cores ? FB_IN_TURNS : 0) |
           (geteuid() == 0 ? FB_AS_ROOT : 0);
}

static fb_map values_for(const fb_cell *cell, const fb_rank_layout *layout)
{
    const char *pattern = cell->build->row->listed;
    FB_AUTO_FREE char *list = name_hosts(layout, pattern ? pattern : "", ",");
    FB_AUTO(fb_strings) hosts = {0};
    fb_map values = {0};
    if (layout->hosts)
        fb_strings_add_all(&hosts, &(fb_strings){(char **)layout->hosts, (size_t)layout->nodes});
    fb_map_at(&values, "ranges")->text = fb_compress_hosts(&hosts);
    fb_map_set(&values, "list", "%s", list);
    fb_map_set(&values, "file", "%s", layout->host_file ? layout->host_file : "HOSTFILE");
    fb_map_set(&values, "ranks", "%d", layout->ranks);
    fb_map_set(&values, "nodes", "%d", layout->nodes);
    fb_map_set(&values, "ppn", "%d", layout->nodes || !layout->spreads ? layout->ppn : 1);
    fb_map_set(&values, "cores", "%d", cell->threads);
    return values;
}

/* Through env, which works under every launcher. It would take a program with '=' in its path for
 * one more setting. */
static void add_settings(fb_strings *words, const fb_strings *settings, const char *program)
{
    if (!settings->count)
        return;
    fb_strings_add(words, "env");
    fb_strings_add_all(words, settings);
    if (strchr(program, '='))
        fb_strings_add_all(words, &(fb_strings){(char *[]){"nice", "-n0"}, 2});
}

static void add_launcher(fb_strings *words, const fb_cell *cell, const fb_rank_layout *layout)
{
    const fb_launcher_row *row = cell->build->row;
    unsigned state = state_of(cell, layout);
    FB_AUTO(fb_map) values = values_for(cell, layout);
    FB_AUTO(fb_strings) settings = {0};
    if (row->setting && layout->nodes)
        fb_strings_add(&settings, "%s", row->setting);
    if (row->session && layout->session)
        fb_strings_add(&settings, "%s=%s", row->session, layout->session);
    add_settings(words, &settings, cell->build->launcher.items[0]);
    fb_strings_add_all(words, &cell->build->launcher);
    for (const fb_launcher_flag *flag = row->flags; flag->words; flag++) {
        bool applies = (state & flag->when) == flag->when && !(state & flag->unless);
        FB_AUTO(fb_strings) patterns = fb_split(applies ? flag->words : "", " ");
        for (size_t i = 0; i < patterns.count; i++) {
            FB_AUTO(fb_text) word = {0};
            fill_in(&word, patterns.items[i], &values);
            fb_strings_add(words, "%s", fb_text_get(&word));
        }
    }
}

/* Ranks on other nodes get what those on this one inherit. */
static fb_strings settings_for_ranks(const fb_cell *cell, const fb_rank_layout *layout)
{
    const fb_build *build = cell->build;
    bool may_leave = layout->hosts || (layout->spreads && !build->as_typed);
    fb_strings settings = {0};
    for (char **variable = environ; *variable; variable++)
        if (may_leave && build->row && build->row->drops_environment &&
            fb_is_for_libraries(*variable))
            fb_strings_add(&settings, "%s", *variable);
    fb_strings_sort(&settings);
    fb_strings_add_all(&settings, &cell->settings);
    return settings;
}

fb_strings fb_command_for(const fb_plan *plan, const fb_cell *cell, const fb_rank_layout *layout,
                          const fb_strings *more)
{
    fb_strings words = {0};
    FB_AUTO(fb_strings) settings = settings_for_ranks(cell, layout);
    if (more && !cell->benchmark)
        fb_strings_add_all(&settings, more);
    if (cell->build->row)
        add_launcher(&words, cell, layout);
    add_settings(&words, &settings, cell->benchmark ? cell->build->bin : cell->arguments.items[0]);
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
