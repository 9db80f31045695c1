#include "harness/launch/launch.h"

#include "catalog/allotment.h"
#include "catalog/api.h"
#include "catalog/cases.h"
#include "catalog/parse_settings.h"
#include "harness/job/crash.h"
#include "harness/job/groups.h"
#include "harness/job/rank_state.h"
#include "harness/job/watchdog.h"
#include "harness/launch/devices.h"
#include "harness/launch/sweep.h"
#include "records/osu_table.h"
#include "records/tuning.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WAIT_FOR_RANK_0 3.0

typedef struct mpi_world {
    MPI_Comm comm;
#ifdef FB_HAVE_SESSIONS
    MPI_Session session;
#endif
} mpi_world;

fb_status fb_fail_before_mpi(const fb_error *error)
{
    fb_launcher launcher = fb_ask_launcher();
    fb_error placed = *error;
    char host[256] = "";
    /* If rank 0 has met it too, the launcher ends the others while they wait. */
    if (launcher.rank != 0) {
        fb_sleep(launcher.local_rank == 0 ? WAIT_FOR_RANK_0 : WAIT_FOR_RANK_0 + 1);
        gethostname(host, sizeof host - 1);
        fb_error_at(&placed, "rank %d on %s", launcher.rank, host);
    }
    bool under_hydra = launcher.hydra_socket >= 0;
    if (launcher.rank == 0 || launcher.local_rank == 0 || under_hydra ||
        getenv("OMPI_COMM_WORLD_RANK"))
        fb_print_error(&placed);
    /* It ends them only if it is asked to. */
    if (under_hydra) {
        fb_rank_state_init(&launcher);
        fb_end_now(error->status);
    }
    return error->status;
}

static fb_status check_environment(const fb_settings *settings, fb_error *error)
{
    for (size_t i = 0; i < settings->expected_environment.count; i++) {
        const char *pair = settings->expected_environment.items[i], *wanted = fb_pair_value(pair);
        FB_AUTO_FREE char *name = fb_pair_name(pair);
        const char *found = getenv(name);
        /* The proof takes NCCL's log over, and passes on what was asked for. */
        if (!fb_is_for_nccl_log(pair) && (!found || strcmp(found, wanted) != 0))
            return fb_fail(error, FB_UNAVAILABLE,
                           "the setting %s is not in force (%s%s); the launcher must pass it on, "
                           "and --transport or --device must not replace it",
                           pair, found ? "it is " : "it is unset", found ? found : "");
    }
    return FB_OK;
}

static fb_status check_ranks(const fb_task *tasks, size_t count, int ranks, fb_error *error)
{
    for (size_t i = 0; i < count; i++)
        FB_TRY(fb_settings_check_ranks(&tasks[i].settings, ranks, error));
    return FB_OK;
}

/* Every setenv of the program happens in here, while there is only one thread. */
static fb_status prepare(fb_launch *launch, fb_task *tasks, size_t count,
                         const fb_launcher *launcher, fb_error *error)
{
    fb_settings *settings = &tasks[0].settings;
    fb_name nearest = {""};
#ifndef FB_HAVE_SESSIONS
    if (settings->session)
        return fb_mpi_lacks("MPI_Session_init", error);
#endif
    if (launcher->ranks)
        FB_TRY(check_ranks(tasks, count, launcher->ranks, error));
    FB_TRY(fb_prepare_devices(settings, launcher, &nearest, error));
    FB_SET_TEXT(launch->selected.nearest, nearest.text);
    if (tasks[0].ops->before_mpi)
        tasks[0].ops->before_mpi();
    if (launch->backend->select)
        FB_TRY(launch->backend->select(settings, launcher, &launch->selected, error));
    return check_environment(settings, error);
}

static int start_mpi(mpi_world *world, FB_UNUSED bool session, bool threaded)
{
    int level = MPI_THREAD_SINGLE;
    world->comm = MPI_COMM_WORLD;
#ifdef FB_HAVE_SESSIONS
    if (session) {
        MPI_Info info;
        MPI_Group group;
        PMPI_Info_create(&info);
        PMPI_Info_set(info, "thread_level", threaded ? "MPI_THREAD_MULTIPLE" : "MPI_THREAD_SINGLE");
        if (MPI_Session_init(info, MPI_ERRORS_RETURN, &world->session) != MPI_SUCCESS ||
            MPI_Group_from_session_pset(world->session, "mpi://WORLD", &group) != MPI_SUCCESS ||
            MPI_Comm_create_from_group(group, "fabricbench", MPI_INFO_NULL, MPI_ERRORS_RETURN,
                                       &world->comm) != MPI_SUCCESS)
            fb_die(
                FB_UNAVAILABLE,
                "%s cannot run MPI_Session_init with these components; leave out -I or --transport",
                fb_mpi_name().text);
        PMPI_Group_free(&group);
        PMPI_Info_free(&info);
        return threaded ? MPI_THREAD_MULTIPLE : level;
    }
#endif
    if (threaded)
        MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    else
        MPI_Init(NULL, NULL);
    fb_catch_errors(MPI_COMM_SELF);
    return level;
}

static void end_mpi(FB_UNUSED mpi_world *world)
{
#ifdef FB_HAVE_SESSIONS
    if (world->comm != MPI_COMM_WORLD) {
        PMPI_Comm_free(&world->comm);
        MPI_Session_finalize(&world->session);
        return;
    }
#endif
    /* Open MPI's shmem_finalize ends the MPI too. */
    int ended;
    PMPI_Finalized(&ended);
    if (!ended)
        MPI_Finalize();
}

static const char *obstacle_to(const fb_task *task, const fb_settings *one)
{
    return task->ops->obstacle ? task->ops->obstacle(one) : NULL;
}

static fb_status run_cases(fb_launch *launch, const fb_task *task, fb_variant variant,
                           fb_error *error)
{
    fb_settings one = task->settings;
    FB_AUTO(fb_strings) warnings = {0};
    size_t measured = 0;
    fb_strings_add_all(&warnings, &one.warnings);
    for (size_t i = 0; fb_pick_case(&one, i); i++)
        if (obstacle_to(task, &one))
            fb_strings_add(&warnings, "%s", obstacle_to(task, &one));
    one.warnings = warnings;
    for (size_t i = 0; fb_pick_case(&one, i); i++) {
        if (obstacle_to(task, &one))
            continue;
        one.later_case = measured++ > 0;
        FB_TRY(task->ops->sweep ? task->ops->sweep(launch, &one, variant, error)
                                : fb_sweep(launch, &one, task->ops, variant, error));
    }
    return measured ? FB_OK
                    : fb_fail(error, FB_UNAVAILABLE, "%s", warnings.items[warnings.count - 1]);
}

static fb_status run_variants(fb_launch *launch, const fb_task *task, fb_error *error)
{
    const fb_settings *settings = &task->settings;
    for (fb_element element = 0; element < FB_ELEMENT_KINDS; element++) {
        int tables = !(settings->elements >> element & 1) ? 0
                     : settings->vary_window              ? FB_VARIED_WINDOWS
                                                          : 1;
        for (int i = 0; i < tables; i++) {
            fb_variant variant = {.element = element,
                                  .window = settings->vary_window ? 1 << i : (int)settings->window};
            FB_TRY(run_cases(launch, task, variant, error));
        }
    }
    return FB_OK;
}

static fb_status run_tasks(fb_launch *launch, fb_task *tasks, size_t count, fb_error *error)
{
    for (size_t i = 0; i < count; i++)
        FB_TRY(fb_count_groups(&launch->job, &tasks[i].settings.grouping, error));
    FB_TRY(check_ranks(tasks, count, launch->job.ranks, error));
    int threads = 1;
    for (size_t i = 0; i < count; i++)
        threads = FB_MAX(threads, fb_thread_count(&tasks[i].settings, launch->job.rank == 0));
    fb_find_placement(&launch->job, threads, &launch->placement);
    for (size_t i = 0; i < count; i++) {
        if (fb_is_left_out(&tasks[i].settings))
            continue;
        FB_TRY(fb_settle_memory(launch, &tasks[i].settings, error));
        if (tasks[i].ops->settle)
            tasks[i].ops->settle(&launch->job, &tasks[i].settings);
        FB_TRY(run_variants(launch, &tasks[i], error));
    }
    fb_turns_end(&launch->turns, &launch->job);
    return FB_OK;
}

/* Libraries log to standard output. From here on that leads to standard error, and results have a
 * descriptor of their own. */
static int reserve_standard_output(void)
{
    int results = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    setvbuf(stdout, NULL, _IOLBF, 0);
    signal(SIGXFSZ, SIG_IGN);
    return results;
}

static void free_launch(fb_launch *launch)
{
    json_decref(launch->libraries.files);
    json_decref(launch->tuning);
    fb_placement_free(&launch->placement);
    fb_strings_free(&launch->selected.replaced);
    fb_strings_free(&launch->selected.warnings);
    fb_strings_free(&launch->warnings);
}

/* Each rank read its own node's copy. A stale one would look like lost data. */
static fb_status check_same_traffic(const fb_job *job, const fb_task *task, fb_error *error)
{
    FB_AUTO(fb_strings) all = fb_gather_text(job->comm, task->settings.traffic.name);
    for (size_t i = 1; i < all.count; i++)
        if (strcmp(all.items[i], all.items[0]) != 0)
            return fb_fail(error, FB_USAGE,
                           "--traffic: rank %zu read another matrix than rank 0; put the same file "
                           "on every node",
                           i);
    return FB_OK;
}

static fb_status run_in_mpi(fb_launch *launch, fb_task *tasks, size_t count, int stream,
                            fb_status status, fb_error *error)
{
    fb_job *job = &launch->job;
    fb_error closing;
    bool opened = job->rank == 0 && !status;
    if (opened)
        status = fb_output_open(&launch->output, stream, tasks[0].settings.output, error);
    bool is_open = opened && !status;
    status = fb_job_agree(job, status, error);
    for (size_t i = 0; !status && i < count; i++)
        if (tasks[i].settings.traffic.count)
            status = fb_job_agree(job, check_same_traffic(job, &tasks[i], error), error);
    if (!status)
        status = run_tasks(launch, tasks, count, error);
    if (is_open && tasks[0].settings.count_records &&
        fb_output_count(&launch->output, status, &closing) && !status)
        status = (*error = closing).status;
    if (opened && fb_output_close(&launch->output, status, &closing) && !status)
        status = (*error = closing).status;
    status = fb_job_agree(job, status, error);
    if (status)
        fb_report_failure(error);
    return status;
}

fb_status fb_launch_tasks(const fb_backend *backend, fb_task *tasks, size_t count)
{
    const fb_settings *settings = &tasks[0].settings;
    fb_launcher launcher = fb_ask_launcher();
    fb_launch launch = {.backend = backend};
    fb_error error;
    mpi_world world;
    bool threaded = false;
    for (size_t i = 0; i < count; i++)
        threaded |= tasks[i].ops->threaded;
    int stream = reserve_standard_output();
    if (fb_turns_meet(&launch.turns, settings->turns, launcher.rank, settings->timeout, &error) ||
        prepare(&launch, tasks, count, &launcher, &error)) {
        if (settings->count_records && launcher.local_rank == 0)
            fb_output_count(&(fb_output){.stream = stream}, error.status, &(fb_error){0});
        free_launch(&launch);
        return fb_fail_before_mpi(&error);
    }
    launch.tuning = fb_tuning_settings(fb_uses_nccl(settings));
    fb_rank_state_init(&launcher);
    fb_watch_for_crashes();
    fb_watchdog_start(settings->timeout);
    fb_status status = launcher.tells_local_rank
                           ? fb_open_own_gpu(settings, launcher.local_rank, &launch.gpu, &error)
                           : FB_OK;

    fb_enter_phase("MPI_Init", FB_NO_SIZE);
    double start = fb_now();
    int level = start_mpi(&world, settings->session, threaded);
    double init_seconds = fb_now() - start;
    fb_enter_phase("set-up", FB_NO_SIZE);
    fb_watch_for_crashes();
    fb_turns_begin(&launch.turns);
    fb_job_open(&launch.job, world.comm);
    launch.job.init_seconds = init_seconds;
    fb_rank_state_set_rank(launch.job.rank);
    fb_watchdog_join(&launch.job);
    if (!launcher.tells_local_rank)
        status = fb_choose_devices_late(&launch, settings, &error);
    if (!status && threaded && level < MPI_THREAD_MULTIPLE)
        status = fb_mpi_lacks("MPI_THREAD_MULTIPLE", &error);
    if (backend->start)
        backend->start(&launch.job);
    status = run_in_mpi(&launch, tasks, count, stream, status, &error);

    fb_enter_phase("MPI_Finalize", FB_NO_SIZE);
    fb_job_close(&launch.job);
    if (backend->stop)
        backend->stop();
    end_mpi(&world);
    fb_enter_phase("exit", FB_NO_SIZE);
    if (launch.gpu)
        fb_gpu_close(launch.gpu);
    free_launch(&launch);
    return status;
}
