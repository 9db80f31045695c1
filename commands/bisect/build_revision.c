/* Builds a commit in DIR/builds, and finds out what the build installed. */
#include "base/escape.h"
#include "base/files.h"
#include "base/process.h"
#include "base/units.h"
#include "catalog/catalog.h"
#include "commands/bisect/git.h"
#include "commands/bisect/revisions.h"
#include "launch/builds.h"
#include "launch/runner.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* For UCX, Open MPI and MPICH. */
static const char usual_make[] =
    "set -e\n"
    "if [ -f .gitmodules ] && [ ! -d src/ucp ]; then git submodule update --init --recursive; fi\n"
    "if [ -x autogen.pl ]; then ./autogen.pl; elif [ -x autogen.sh ]; then ./autogen.sh; fi\n"
    "if [ -d src/ucp ]; then contrib/configure-release-mt --prefix=\"$PREFIX\" --without-java "
    "--without-go\n"
    "else ./configure --prefix=\"$PREFIX\"; fi\n"
    "make -j\"$(nproc)\"\n"
    "make install\n";

static bool has(const char *folder, const char *name)
{
    FB_AUTO_FREE char *path = fb_format("%s/%s", folder, name);
    return access(path, F_OK) == 0;
}

/* Leaves the file `built` or `failed` in the folder, unless it is interrupted. */
static fb_status build(const fb_revisions *revisions, const fb_revision *revision, const char *make,
                       const char *folder, fb_error *error)
{
    FB_AUTO_FREE char *source = fb_format("%s/source", folder),
                      *log = fb_format("%s/build.log", folder),
                      *prefix = fb_format("PREFIX=%s/prefix", folder);
    fb_remove_folder(folder);
    FB_TRY(fb_make_folder(fb_pair_value(prefix), error));
    fprintf(stderr, "Building %s; the log is %s\n", revision->label, log);
    fb_status status = fb_git_check_out(revisions->repository, revision->name, source, error);
    fb_end_if_interrupted();
    FB_TRY(status);
    FB_AUTO_CLOSE int out = open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (out < 0)
        return fb_fail(error, FB_ERROR, "cannot write %s: %s", log, strerror(errno));
    fb_ending ending = fb_run_process(
        &(fb_process){.argv = (char *[]){"env", prefix, "sh", "-c", (char *)make, NULL},
                      .folder = source,
                      .out = out,
                      .err = out});
    fb_end_if_interrupted();
    FB_AUTO_FREE char *mark = fb_format("%s/%s", folder, ending.code ? "failed" : "built");
    FB_AUTO_FREE char *text = fb_format("%s\nexit %d after %s\n", make, ending.code,
                                        fb_duration_word(ending.seconds).text);
    return fb_write_file(mark, text, strlen(text), error);
}

/* An MPI keeps its binary interface from commit to commit. So our own programs run on it, through a
 * script that puts its libraries first. `folder` is then like a build of fabricbench. */
static fb_status wrap_programs(const char *folder, const char *prefix, fb_error *error)
{
    FB_AUTO(fb_text) script = {0};
    FB_AUTO_FREE char *bin = fb_format("%s/bin", folder),
                      *path = fb_format("%s/fabricbench-mpi", bin), *own = fb_installed_path("bin");
    fb_text_add(&script, "#!/bin/sh\nmpi=");
    fb_escape_shell(&script, prefix);
    fb_text_add(
        &script,
        "\nexport "
        "LD_LIBRARY_PATH=\"$mpi/lib:$mpi/lib64${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\"\nexec ");
    fb_escape_shell(&script, own);
    fb_text_add(&script, "/\"${0##*/}\" \"$@\"\n");
    FB_TRY(fb_make_folder(bin, error));
    FB_TRY(fb_write_file(path, script.data, script.length, error));
    bool made = chmod(path, 0755) == 0;
    for (const fb_benchmark *const *benchmark = fb_benchmarks; made && *benchmark; benchmark++) {
        FB_AUTO_FREE char *link = fb_format("%s/fb_%s", bin, (*benchmark)->name);
        made = symlink("fabricbench-mpi", link) == 0 || errno == EEXIST;
    }
    return made ? FB_OK : fb_fail(error, FB_ERROR, "cannot write in %s: %s", bin, strerror(errno));
}

static fb_status use_mpi(fb_revision *revision, const char *folder, const char *prefix,
                         fb_error *error)
{
    FB_AUTO_FREE char *bin = fb_format("%s/bin", folder);
    fb_error why;
    FB_TRY(wrap_programs(folder, prefix, error));
    json_auto_t *stack = fb_ask_stack(bin, false, &why);
    revision->prefix = fb_copy(folder);
    revision->is_build = true;
    if (!stack)
        fb_revision_skip(revision, "it does not load: %s", why.text);
    else if (!fb_starts_with(fb_json_get(stack, "mpi_path"), prefix))
        fb_revision_skip(revision,
                         "fabricbench loads %s and not this MPI; let --make also install "
                         "fabricbench in $PREFIX, built with $PREFIX/bin/mpicc",
                         fb_json_get(stack, "mpi_path"));
    return FB_OK;
}

/* Of the command, and of the scripts that it names by their full path. */
static unsigned recipe_hash(const char *make)
{
    FB_AUTO(fb_text) recipe = {0};
    FB_AUTO(fb_strings) words = {0};
    fb_error ignored;
    struct stat file;
    fb_text_add(&recipe, "%s", make);
    fb_split_command(make, &words, &ignored);
    for (size_t i = 0; i < words.count; i++) {
        /* A file that the command writes, such as a log, is no part of the recipe. */
        bool is_run = !i || fb_list_has("sh,bash,.,source,&&,python3", words.items[i - 1]);
        if (is_run && *words.items[i] == '/' && stat(words.items[i], &file) == 0 &&
            S_ISREG(file.st_mode))
            fb_read_bytes(words.items[i], &recipe, &ignored);
    }
    return (unsigned)fb_hash(recipe.data, recipe.length);
}

static fb_status build_commit(const fb_revisions *revisions, fb_revision *revision, bool retry,
                              fb_error *error)
{
    const char *make = revisions->plan->make ? revisions->plan->make : usual_make;
    FB_AUTO_FREE char *top = realpath(revisions->plan->folder, NULL);
    if (!top)
        return fb_fail(error, FB_ERROR, "cannot find %s: %s", revisions->plan->folder,
                       strerror(errno));
    FB_AUTO_FREE char *folder =
        fb_format("%s/builds/%s-%08x", top, revision->label, recipe_hash(make));
    FB_AUTO_FREE char *prefix = fb_format("%s/prefix", folder);
    if (!has(folder, "built") && (retry || !has(folder, "failed")))
        FB_TRY(build(revisions, revision, make, folder, error));
    if (!has(folder, "built")) {
        fb_revision_skip(revision, "it does not build; see %s/build.log", folder);
        return FB_OK;
    }
    revision->is_build = has(prefix, "bin/fabricbench-mpi");
    if (!revision->is_build && has(prefix, "bin/mpirun"))
        return use_mpi(revision, folder, prefix, error);
    revision->prefix = fb_copy(prefix);
    return FB_OK;
}

fb_status fb_revision_prepare(const fb_revisions *revisions, fb_revision *revision, bool retry,
                              fb_error *error)
{
    FB_AUTO_FREE char *library = NULL;
    FB_AUTO(fb_build) programs = {0};
    fb_error why;
    if (!revision->prefix && !revision->skipped)
        FB_TRY(build_commit(revisions, revision, retry, error));
    if (revision->skipped)
        return FB_OK;
    if (revision->is_build && revisions->plan->command)
        return fb_fail(error, FB_USAGE,
                       "--command can only be run on revisions of UCX; name a benchmark");
    if (revision->is_build && fb_build_open(&programs, revisions->plan, revision->prefix, &why))
        fb_revision_skip(revision, "%s", why.text);
    if (!revision->is_build && fb_find_ucp(revision->prefix, &library, &why))
        fb_revision_skip(revision, "%s has no lib/libucp.so.0%s", revision->prefix,
                         revision->subject
                             ? ", bin/mpirun or bin/fabricbench-mpi; --make must install in $PREFIX"
                             : "");
    return FB_OK;
}
