/* The MPI executable. The name it is started under picks the benchmark. */
#include "base/files.h"
#include "catalog/parse_settings.h"
#include "cli/mpi/help.h"
#include "cli/mpi/own_ranks.h"
#include "cli/mpi/perf_command.h"
#include "cli/mpi/self_test.h"
#include "cli/mpi/stack_report.h"
#include "harness/launch/launch.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BACKEND(name) extern const fb_backend fb_##name##_backend;
#include "catalog/backends.def"

static const fb_backend *const backends[] = {
#define BACKEND(name) &fb_##name##_backend,
#include "catalog/backends.def"
};

/* Returns only if the back end has no program of its own here. */
static void change_to_program(const fb_backend *backend, char **argv)
{
    if (!backend->program)
        return;
    FB_AUTO_FREE char *relative = fb_format("bin/%s", backend->program),
                      *path = fb_installed_path(relative);
    execv(path, argv);
}

/* `first` is NULL unless this is a companion. */
static fb_status read_task(fb_task *task, const fb_settings *first, const char *name, int argc,
                           char **argv, fb_error *error)
{
    const fb_settings *settings = &task->settings;
    FB_TRY(fb_settings_parse(&task->settings, name, argc, argv, error));
    if (first && first->api != settings->api)
        return fb_fail(error, FB_USAGE, "it runs on another API than %s; launch it apart",
                       first->benchmark->name);
    const fb_backend *backend = backends[settings->api];
    task->ops = fb_ops_for(backend, settings->benchmark);
    if (task->ops || settings->help || settings->version)
        return FB_OK;
    change_to_program(backend, argv);
    return fb_fail(error, FB_UNAVAILABLE, "%s",
                   backend->unavailable ? backend->unavailable : "this back end has no ops for it");
}

static fb_status run(fb_task **tasks, size_t *count, const char *name, int argc, char **argv)
{
    fb_error error;
    FB_PUSH(*tasks, *count, (fb_task){0});
    if (read_task(*tasks, NULL, name, argc, argv, &error))
        return fb_fail_before_mpi(&error);
    const fb_settings *first = &(*tasks)->settings;
    if (first->help || first->version) {
        if (fb_ask_launcher().rank == 0 && first->help)
            fb_print_benchmark_help(first, name);
        else if (fb_ask_launcher().rank == 0)
            fb_print_benchmark_version(first);
        return FB_OK;
    }
    fb_strings companions = first->companions;
    for (size_t i = 0; i < companions.count; i++) {
        FB_PUSH(*tasks, *count, (fb_task){0});
        fb_task *task = &(*tasks)[*count - 1];
        if (read_task(task, &(*tasks)->settings, companions.items[i], argc, argv, &error)) {
            fb_error_at(&error, "--with %s", companions.items[i]);
            return fb_fail_before_mpi(&error);
        }
        task->settings.format = (*tasks)->settings.format;
    }
    return fb_launch_tasks(backends[(*tasks)->settings.api], *tasks, *count);
}

/* The settings point into `command`. */
static fb_status run_perf(fb_task **tasks, size_t *count, fb_perf_command *command,
                          const fb_nccl_program *program, int argc, char **argv)
{
    fb_error error;
    if (fb_read_perf_command(command, program, argc, argv, &error))
        return fb_fail_before_mpi(&error);
    if (command->help) {
        if (fb_ask_launcher().rank == 0)
            fb_print_perf_help(program);
        return FB_OK;
    }
    *tasks = fb_alloc(command->count, sizeof **tasks);
    *count = command->count;
    for (size_t i = 0; i < command->count; i++) {
        if (read_task(&(*tasks)[i], NULL, program->benchmark->name, (int)command->lines[i].count,
                      command->lines[i].items, &error))
            return fb_fail_before_mpi(&error);
        fb_apply_perf_command(command, i, &(*tasks)[i].settings);
    }
    if (command->ranks > 1 && fb_start_own_ranks(command->ranks, argc, argv, &error))
        return fb_fail_before_mpi(&error);
    return fb_launch_tasks(backends[(*tasks)->settings.api], *tasks, *count);
}

/* OSU's NCCL programs are its MPI ones with two more flags. */
static fb_strings xccl_command(const fb_nccl_program *program, int argc, char **argv)
{
    fb_strings line = {0};
    fb_strings_add(&line, "osu_%s", program->benchmark->name);
    fb_add_each_once(&line, "--api=nccl,--enqueue=wait");
    for (int i = 1; i < argc; i++)
        fb_strings_add(&line, "%s", argv[i]);
    return line;
}

int main(int argc, char **argv)
{
    fb_task *tasks = NULL;
    size_t count = 0;
    fb_hold_standard_descriptors();
    if (!strcmp(basename(argv[0]), "fabricbench-mpi") && argc > 1) {
        argc--;
        argv++;
    }
    if (!strcmp(argv[0], "--stack")) {
        fb_print_stack(argc > 1);
        return 0;
    }
    if (!strcmp(argv[0], "--self-test") && argc == 2) {
        fb_print_self_test(strtod(argv[1], NULL));
        return 0;
    }
    const char *name = basename(argv[0]);
    const fb_nccl_program *program = fb_find_nccl_program(name);
    FB_AUTO(fb_perf_command) perf = {0};
    FB_AUTO(fb_strings) xccl = program && fb_starts_with(name, FB_XCCL_PREFIX)
                                   ? xccl_command(program, argc, argv)
                                   : (fb_strings){0};
    fb_status status = xccl.count ? run(&tasks, &count, xccl.items[0], (int)xccl.count, xccl.items)
                       : program  ? run_perf(&tasks, &count, &perf, program, argc, argv)
                                  : run(&tasks, &count, name, argc, argv);
    for (size_t i = 0; i < count; i++)
        fb_settings_free(&tasks[i].settings);
    free(tasks);
    return (int)status;
}

#ifdef __SANITIZE_ADDRESS__
/* MPI's plug-ins leak, and are unloaded before a suppression could name them. */
const char *__asan_default_options(void);
__attribute__((visibility("default"))) const char *__asan_default_options(void)
{
    return "detect_leaks=0";
}
#endif
