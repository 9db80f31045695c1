/* The fabricbench command. It links no MPI, so it also works where there are only result files. */
#include "base/files.h"
#include "base/version.h"
#include "cli/commands.h"

#include <errno.h>
#include <string.h>

const fb_command *const fb_commands[] = {
    &fb_list_command,    &fb_run_command,     &fb_compare_command,   &fb_gate_command,
    &fb_bisect_command,  &fb_tune_command,    &fb_profile_command,   &fb_plot_command,
    &fb_report_command,  &fb_history_command, &fb_export_command,    &fb_baseline_command,
    &fb_qualify_command, &fb_accept_command,  &fb_retest_command,    &fb_health_command,
    &fb_soak_command,    &fb_doctor_command,  &fb_reference_command, NULL};

void fb_print_document(fb_document *doc)
{
    fputs(fb_text_get(&doc->out), stdout);
    fb_text_free(&doc->out);
}

void fb_print_json(json_t *value)
{
    json_dumpf(value, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(10));
    putchar('\n');
    json_decref(value);
}

static void print_overview(FILE *out)
{
    fputs("usage: fabricbench COMMAND [ARGUMENT]...\n\n", out);
    for (const fb_command *const *command = fb_commands; *command; command++)
        fprintf(out, "  %-10s %s\n", (*command)->name, (*command)->summary);
    fputs("\n'fabricbench COMMAND --help' has the options. Exit status: 0 ok, 1 a verdict went "
          "against,\n"
          "2 bad usage or input, 3 unavailable, 4 corrupt data, 5 no progress, 6 another error,\n7 "
          "undecided.\n",
          out);
}

static bool asks_for_help(int argc, char **argv)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (fb_list_has("-h,--help", argv[i]))
            return true;
    return false;
}

static fb_status dispatch(int argc, char **argv, fb_error *error)
{
    FB_AUTO(fb_text) names = {0};
    const fb_command *const *command = fb_commands;
    for (; *command && strcmp((*command)->name, argv[0]) != 0; command++)
        fb_text_join(&names, "|", "%s", (*command)->name);
    fb_hint hint = fb_suggest(argv[0], fb_text_get(&names));
    if (!*command)
        return fb_fail(error, FB_USAGE,
                       "there is no command '%s' ('fabricbench --help' lists them)%s", argv[0],
                       hint.text);
    if (!asks_for_help(argc, argv)) {
        FB_TRY(fb_check_outputs(*command, argc, argv, error));
        return (*command)->run(argc, argv, error);
    }
    printf("usage: fabricbench %s %s\n\n%s\n\n", (*command)->name, (*command)->operands,
           (*command)->summary);
    fb_options_help((*command)->options, (*command)->groups, stdout);
    return FB_OK;
}

static bool is_error(fb_status status)
{
    return status > FB_VERDICT && status != FB_UNDECIDED;
}

int main(int argc, char **argv)
{
    fb_error error = {0};
    fb_status status = FB_OK;
    fb_hold_standard_descriptors();
    if (argc < 2) {
        print_overview(stderr);
        return FB_USAGE;
    }
    if (fb_list_has("-h,--help,help", argv[1]))
        print_overview(stdout);
    else if (fb_list_has("-v,--version", argv[1]))
        puts("fabricbench " FB_VERSION);
    else
        status = dispatch(argc - 1, argv + 1, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && !is_error(status))
        status = fb_fail(&error, FB_ERROR, "cannot write to standard output: %s", strerror(errno));
    if (is_error(status))
        fprintf(stderr, "fabricbench: error: %s\n", error.text);
    return (int)status;
}
