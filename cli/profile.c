#include "base/files.h"
#include "base/process.h"
#include "catalog/launcher.h"
#include "cli/commands.h"
#include "launch/profiling.h"
#include "present/tables/profile_summary.h"

#include <errno.h>
#include <stddef.h>
#include <string.h>
#include <unistd.h>

typedef struct request {
    const char *folder;
    int format;
} request;

#define AT(member) .offset = offsetof(request, member)

static const fb_option options[] = {
    {"output", 'o', "DIR", "Where the profile and its summary go. Earlier profiles there are kept.",
     fb_read_string, AT(folder)},
    {"format", 0, FB_CHOICES(FB_DOCUMENT_FORMATS), "Of the summary of a DIR.", fb_read_choice,
     AT(format)},
    FB_HELP_OPTION,
    {0},
};

static fb_status show(const char *path, fb_markup markup, fb_error *error)
{
    json_auto_t *records = NULL;
    FB_AUTO(fb_profile) profile = {0};
    fb_document doc = {.markup = markup};
    FB_TRY(fb_read_profile_records(path, &records, error));
    fb_profile_from_records(&profile, records);
    if (markup == FB_AS_JSON)
        fb_print_json(fb_profile_json(&profile));
    else if (markup == FB_AS_CSV)
        fb_write_profile_calls(&profile, SIZE_MAX, &doc);
    else
        fb_write_profile_summary(&profile, &doc);
    fb_print_document(&doc);
    return FB_OK;
}

/* This process becomes the program, so its streams, signals and exit code are its own. */
static fb_status become(const char *folder, char **command, fb_error *error)
{
    FB_AUTO(fb_strings) settings = {0};
    FB_AUTO_FREE char *program = fb_find_program(*command);
    if (fb_list_has("mpirun,mpiexec,srun,orterun,prterun,mpiexec.hydra", basename(*command)))
        return fb_fail(
            error, FB_USAGE,
            "the launcher comes first, as in: %s ... fabricbench profile -o DIR -- PROGRAM",
            *command);
    if (!program)
        return fb_fail(error, FB_USAGE, "the program '%s' was not found; give its path, as in ./%s",
                       *command, basename(*command));
    /* Only rank 0 writes, so the other nodes need not have the folder. */
    if (fb_ask_launcher().rank == 0) {
        FB_TRY(fb_make_folder(folder, error));
        if (access(folder, W_OK) != 0)
            return fb_fail(error, FB_ERROR, "cannot write to %s: %s; choose another folder", folder,
                           strerror(errno));
    }
    FB_TRY(fb_add_profiler_settings(&settings, folder, getenv("LD_PRELOAD"), error));
    for (size_t i = 0; i < settings.count; i++) {
        FB_AUTO_FREE char *name = fb_pair_name(settings.items[i]);
        setenv(name, fb_pair_value(settings.items[i]), 1);
    }
    execvp(*command, command);
    return fb_fail(error, FB_ERROR, "cannot start %s: %s", program, strerror(errno));
}

static fb_status profile(int argc, char **argv, fb_error *error)
{
    request r = {0};
    FB_AUTO(fb_strings) paths = {0}, command = {0};
    FB_TRY(fb_options_parse(options, 0, argc, argv, &r, &paths, &command, error));
    if (r.folder && command.count && !paths.count)
        return become(r.folder, command.items, error);
    if (!r.folder && !command.count && paths.count == 1)
        return show(paths.items[0], (fb_markup)r.format, error);
    return fb_fail(error, FB_USAGE,
                   "write 'mpirun ... fabricbench profile -o DIR -- PROGRAM' to make a profile, or "
                   "'fabricbench profile DIR' to read one");
}

const fb_command fb_profile_command = {
    "profile",
    "-o DIR -- PROGRAM [ARGUMENT]... | DIR",
    "Under a launcher, record an MPI program's calls and what carried them. Or show that record.",
    options,
    0,
    profile};
