#include "launch/builds.h"

#include "base/files.h"
#include "base/process.h"
#include "launch/schedulers.h"
#include "records/answer.h"

#include <glob.h>
#include <inttypes.h>
#include <libgen.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TIME_LIMIT 120

/* The first of `prefix`/`places` (a|b|c) that has `name`, as an absolute path, or NULL. */
static char *find_under(const char *prefix, const char *places, const char *name)
{
    FB_AUTO(fb_strings) relative = fb_split(places, "|"), folders = {0};
    FB_AUTO_FREE char *root = realpath(prefix, NULL);
    for (size_t i = 0; root && i < relative.count; i++)
        if (strcmp(relative.items[i], ".") == 0)
            fb_strings_add(&folders, "%s", root);
        else
            fb_strings_add(&folders, "%s/%s", root, relative.items[i]);
    return fb_find_file(&folders, name, R_OK);
}

json_t *fb_ask_stack(const char *bin, bool with_devices, fb_error *error)
{
    FB_AUTO_FREE char *program = fb_format("%s/fabricbench-mpi", bin);
    FB_AUTO(fb_text) said = {0};
    fb_capture((char *[]){program, "--stack", with_devices ? "devices" : NULL, NULL}, NULL,
               TIME_LIMIT, &said);
    FB_AUTO_FREE char *answer = fb_join_answers(fb_text_get(&said));
    json_t *stack = fb_json_next_record(&(const char *){answer}, "stack");
    if (!stack)
        fb_error_set(error, FB_UNAVAILABLE,
                     "%s does not start; load the MPI that it was built with. It says: %s", program,
                     fb_text_get(&said));
    return stack;
}

static bool matches(const char *pattern, const char *text)
{
    regex_t compiled;
    if (!pattern || regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

/* A wrapper such as env or numactl may come before the launcher. */
static const fb_launcher_row *recognise_launcher(const fb_strings *words)
{
    FB_AUTO(fb_text) version = {0};
    for (size_t i = 0; i < words->count && !version.length; i++) {
        const char *name = basename(words->items[i]);
        FB_AUTO_FREE char *both =
            fb_format("%s %s", name, i + 1 < words->count ? words->items[i + 1] : "");
        for (const fb_launcher_row *row = fb_launchers; row->name; row++)
            if (row->bare && (!strcmp(row->bare, name) || !strcmp(row->bare, both)))
                return row;
        if (matches("^(mpirun|mpiexec|orterun$|prterun$)", name))
            fb_capture((char *[]){words->items[i], "--version", NULL}, NULL, TIME_LIMIT, &version);
    }
    const fb_launcher_row *row = fb_launchers;
    while (row->name && !matches(row->version, fb_text_get(&version)))
        row++;
    return row;
}

/* The launcher beside the build's own MPI library, since that of another MPI starts every rank
 * alone. An MPI that has none, as on a Cray, takes the system's or else the scheduler's. */
static void choose_launcher(fb_build *build)
{
    const fb_scheduler *scheduler = fb_find_scheduler();
    FB_AUTO_FREE char *library = realpath(fb_json_get(build->stack, "mpi_path"), NULL),
                      *own =
                          library ? find_under(dirname(dirname(library)), "bin", "mpirun") : NULL,
                      *mpirun = fb_find_program("mpirun"), *mpiexec = fb_find_program("mpiexec");
    if (scheduler && scheduler->launcher && (scheduler->insists || !(own || mpirun || mpiexec)))
        build->launcher = fb_split(scheduler->launcher, " ");
    else
        fb_strings_add(&build->launcher, "%s",
                       own                  ? own
                       : mpiexec && !mpirun ? "mpiexec"
                                            : "mpirun");
}

fb_status fb_build_open(fb_build *build, const fb_plan *plan, const char *folder, fb_error *error)
{
    *build = (fb_build){.as_typed = fb_launcher_is_as_typed(plan)};
    if (!plan->command) {
        FB_AUTO_FREE char *prefix = folder ? fb_copy(folder) : fb_installed_path(".");
        FB_AUTO_FREE char *program = find_under(prefix, "bin|.|build/bin", "fabricbench-mpi");
        if (!program)
            return fb_fail(error, folder ? FB_USAGE : FB_UNAVAILABLE,
                           "%s has no bin/fabricbench-mpi; build it with make BUILD=DIR MPICC=...",
                           folder ? folder : "this installation");
        build->bin = fb_copy(dirname(program));
        if (!(build->stack = fb_ask_stack(build->bin, false, error)))
            return error->status;
    }
    if (plan->launcher && fb_split_command(plan->launcher, &build->launcher, error))
        return fb_error_at(error, "--launcher");
    if (!plan->launcher && plan->command && !plan->ranks.count && !plan->nodes.count &&
        !plan->ppn.count && !plan->host_list && !plan->each_node)
        return FB_OK;
    if (!plan->launcher)
        choose_launcher(build);
    FB_AUTO_FREE char *found = fb_find_program(build->launcher.items[0]);
    if (!found && !plan->dry_run)
        return fb_fail(
            error, FB_UNAVAILABLE,
            "the launcher '%s' was not found; load the MPI's module, or name one with --launcher",
            build->launcher.items[0]);
    build->row = recognise_launcher(&build->launcher);
    return FB_OK;
}

void fb_build_free(fb_build *build)
{
    free(build->bin);
    json_decref(build->stack);
    fb_strings_free(&build->launcher);
}

fb_status fb_find_ucp(const char *prefix, char **library, fb_error *error)
{
    *library =
        find_under(prefix, "lib|lib64|lib/x86_64-linux-gnu|lib/aarch64-linux-gnu|.", "libucp.so.0");
    if (!*library)
        return fb_fail(
            error, FB_UNAVAILABLE,
            "--ucx: there is no lib/libucp.so.0 under %s; give the prefix that UCX is installed in",
            prefix);
    return FB_OK;
}

char *fb_ucx_configuration(const char *library)
{
    FB_AUTO_FREE char *copy = fb_copy(library),
                      *tool = find_under(dirname(copy), "../bin|../../bin", "ucx_info");
    FB_AUTO(fb_text) said = {0};
    if (tool)
        fb_capture((char *[]){tool, "-v", NULL}, NULL, TIME_LIMIT, &said);
    const char *flags = strcasestr(fb_text_get(&said), "configured with:");
    flags = flags ? flags + strlen("configured with:") : "";
    return fb_format("%.*s", (int)strcspn(flags, "\n"), flags);
}

void fb_fingerprint_file(json_t *files, const char *path)
{
    FB_AUTO(fb_text) bytes = {0};
    fb_error ignored;
    if (path && !json_object_get(files, path) && !fb_read_bytes(path, &bytes, &ignored))
        json_object_set_new(
            files, path, json_sprintf("%016" PRIx64, fb_hash(fb_text_get(&bytes), bytes.length)));
}

void fb_fingerprint_ucx(json_t *files, const char *folder)
{
    FB_AUTO(fb_text) pattern = {0};
    glob_t found = {0};
    for (const char *at = folder; *at; at++)
        fb_text_add(&pattern, "%s%c", strchr("\\*?[]{},", *at) ? "\\" : "", *at);
    fb_text_add(&pattern, "/{libuc[ptsm].so.0,ucx/libuc*.so.0}");
    glob(pattern.data, GLOB_BRACE, NULL, &found);
    for (size_t i = 0; *folder && i < found.gl_pathc; i++)
        fb_fingerprint_file(files, found.gl_pathv[i]);
    globfree(&found);
}
