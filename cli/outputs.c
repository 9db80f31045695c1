/* Keeps every output option of every command from replacing something that cannot be made again. */
#include "cli/commands.h"
#include "results/read/reader.h"

#include <string.h>
#include <sys/stat.h>

typedef struct named_files {
    fb_strings inputs, outputs;
    fb_strings options; /* that name the outputs */
} named_files;

static void named_files_free(named_files *files)
{
    fb_strings_free(&files->inputs);
    fb_strings_free(&files->outputs);
    fb_strings_free(&files->options);
}

static fb_status note_input(FB_UNUSED const fb_option *option, const char *value, void *files,
                            FB_UNUSED fb_error *error)
{
    fb_strings_add(&((named_files *)files)->inputs, "%s", value);
    return FB_OK;
}

static fb_status note_output(const fb_option *option, const char *value, void *files,
                             FB_UNUSED fb_error *error)
{
    fb_strings_add(&((named_files *)files)->outputs, "%s", value);
    fb_strings_add(&((named_files *)files)->options, "--%s", option->name);
    return FB_OK;
}

/* Reads the command line with a copy of the command's table, whose rows only note file names. */
static fb_status find_files(const fb_command *command, int argc, char **argv, named_files *files,
                            fb_error *error)
{
    size_t count = 0;
    while (command->options[count].name)
        count++;
    FB_AUTO_FREE fb_option *table = fb_alloc(count + 1, sizeof *table);
    for (size_t i = 0; i < count; i++) {
        fb_option *row = memcpy(&table[i], &command->options[i], sizeof *row);
        row->offset = 0;
        if (row->read == fb_read_output)
            row->read = note_output;
        else
            row->read = row->value && !strcmp(row->value, "FILE") ? note_input : fb_read_nothing;
    }
    return fb_options_parse(table, command->groups, argc, argv, files, &files->inputs, NULL, error);
}

static bool is_same_new_file(const char *a, const char *b)
{
    FB_AUTO_FREE char *first = fb_format("%.*s.", (int)(basename(a) - a), a),
                      *second = fb_format("%.*s.", (int)(basename(b) - b), b);
    struct stat one, other;
    return !strcmp(basename(a), basename(b)) && stat(first, &one) == 0 &&
           stat(second, &other) == 0 && one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

/* Devices and pipes can be shared. */
static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    if (stat(a, &first) != 0 || stat(b, &second) != 0)
        return is_same_new_file(a, b);
    return S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

fb_status fb_check_outputs(const fb_command *command, int argc, char **argv, fb_error *error)
{
    FB_AUTO(named_files) files = {0};
    /* The command itself reports a bad command line. */
    if (find_files(command, argc, argv, &files, error))
        return FB_OK;
    for (size_t i = 0; i < files.outputs.count; i++) {
        const char *path = files.outputs.items[i], *option = files.options.items[i];
        if (fb_refuse_results(path, error))
            return fb_error_at(error, "%s", option);
        for (size_t k = 0; k < files.inputs.count; k++)
            if (is_same_file(path, files.inputs.items[k]))
                return fb_fail(error, FB_USAGE,
                               "%s: %s is an input of this command, so it is not overwritten; "
                               "choose another name",
                               option, path);
        for (size_t k = 0; k < i; k++)
            if (strcmp(option, files.options.items[k]) != 0 &&
                is_same_file(path, files.outputs.items[k]))
                return fb_fail(error, FB_USAGE, "%s and %s both name %s; give each its own file",
                               files.options.items[k], option, path);
    }
    return FB_OK;
}
