/* Begins a profile in MPI_Init, and writes it in MPI_Finalize. Nothing in here may end the program
 * or print to its standard output. */
#include "base/files.h"
#include "base/utc.h"
#include "base/version.h"
#include "harness/stack/libraries.h"
#include "harness/stack/mpi_stack.h"
#include "harness/stack/ports.h"
#include "present/tables/profile_summary.h"
#include "profiler/sockets.h"
#include "profiler/totals.h"
#include "profiler/wrap.h"
#include "records/record.h"
#include "records/tuning.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

static struct {
    char *folder;
    bool alone, leads_node;
    int ranks;
    json_t *settings; /* before MPI_Init, in which an MPI may add its own */
    double start;
    uint64_t first_tick;
    int64_t tcp_bytes;
    const char *obstacle; /* to following UCX */
} session;

static void prepare(void)
{
    if (!session.settings)
        session.settings = fb_tuning_settings(false);
}

static int begin(int result)
{
    int level;
    if (result != MPI_SUCCESS || session.folder || !getenv(FB_PROFILE_FOLDER))
        return result;
    session.folder = fb_copy(getenv(FB_PROFILE_FOLDER));
    session.alone = getenv(FB_PROFILE_ALONE) != NULL;
    session.leads_node = fb_members_start(session.alone) == 0;
    PMPI_Query_thread(&level);
    fb_requests_start(level == MPI_THREAD_MULTIPLE);
    if (!(session.obstacle = fb_intercept_obstacle()))
        fb_intercept_follow(fb_note_transfer);
    session.tcp_bytes = fb_bytes_sent_by_tcp();
    session.start = fb_now();
    session.first_tick = fb_ticks();
    fb_profiling = true;
    return result;
}

static void add_node(json_t *totals)
{
    FB_AUTO(fb_strings) ports = fb_active_ports(FB_PORTS_ROOT);
    json_auto_t *port = ports.count ? fb_port_describe(FB_PORTS_ROOT, ports.items[0]) : NULL;
    char host[FB_HOST_LENGTH] = "";
    gethostname(host, sizeof host - 1);
    json_object_set_new(totals, "hosts", json_pack("{si}", host, 1));
    fb_json_put_count(totals, "nodes", 1);
    fb_json_put_count(totals, "rdma_nodes", ports.count > 0);
    fb_json_put(totals, "link_layer", fb_json_get(port, "link_layer"));
}

static json_t *own_totals(void)
{
    double seconds = fb_now() - session.start, in_calls = 0;
    json_t *totals = fb_own_totals(seconds / (double)(fb_ticks() - session.first_tick + 1)), *row;
    const char *key;
    json_object_foreach (json_object_get(totals, "rows"), key, row)
        in_calls += fb_json_get_real(row, "seconds");
    fb_json_put_real(totals, "in_calls", in_calls);
    fb_json_put_count(totals, "tcp_bytes", FB_MAX(fb_bytes_sent_by_tcp() - session.tcp_bytes, 0));
    json_object_set_new(
        totals, "most",
        json_pack("{sf,sf}", "seconds", seconds, "outside", fmax(seconds - in_calls, 0)));
    if (session.leads_node)
        add_node(totals);
    return totals;
}

static json_t *run_record(const char *id, const fb_profile *profile, const json_t *totals)
{
    FB_AUTO(fb_strings) hosts = fb_json_sorted_keys(json_object_get(totals, "hosts")), used = {0},
                        devices = {0};
    fb_libraries ucx;
    double most = profile->carrier_count ? profile->carriers->bytes : 0;
    for (size_t i = 0; i < profile->carrier_count; i++) {
        const fb_carrier *carrier = &profile->carriers[i];
        if (carrier->bytes < FB_NEGLIGIBLE * most && !*carrier->device)
            continue;
        fb_strings_add_once(&used, carrier->transport);
        if (*carrier->device)
            fb_strings_add_once(&devices, carrier->device);
    }
    fb_strings_sort(&used);
    fb_find_libraries(&ucx);
    json_t *run = json_pack(
        "{ss,si,ss,ss,ss,sb,sI,s{},s{so,so,so,so},s{sn,so,so,so},s{so,sI},ss,ss,so,sO}", "type",
        "run", "format", FB_RECORD_FORMAT, "run", id, "benchmark", "profile", "api", "mpi",
        "application", true, "ranks", (json_int_t)session.ranks, "labels", "stack", "mpi",
        fb_json_string(fb_mpi_name().text), "ucx", fb_json_string(ucx.version), "ucx_path",
        fb_json_string(ucx.folder), "libraries", ucx.files, "transport", "requested", "used",
        fb_json_strings(&used), "devices", fb_json_strings(&devices), "component",
        fb_json_string(profile->component), "params", "program", fb_json_string(profile->program),
        "nodes", (json_int_t)profile->nodes, "version", FB_VERSION, "time",
        fb_utc_word(fb_utc_now()).text, "hosts", fb_json_strings(&hosts), "settings",
        session.settings);
    fb_json_put_flag(json_object_get(run, "transport"), "loopback",
                     !session.alone && profile->nodes == 1 && devices.count);
    if (session.obstacle && strstr(profile->component, "ucx"))
        json_object_set_new(
            run, "warnings",
            json_pack("[o]", json_sprintf("the transport is not proven: %s", session.obstacle)));
    return run;
}

static void add_line(fb_text *text, json_t *record)
{
    FB_AUTO_FREE char *line = fb_json_line(record);
    fb_text_add(text, "%s", line);
    json_decref(record);
}

static fb_status write_profile(const fb_profile *profile, const json_t *totals, fb_error *error)
{
    FB_AUTO(fb_text) records = {0};
    struct timespec now;
    char when[32];
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(when, sizeof when, "%Y%m%dT%H%M%S", gmtime_r(&now.tv_sec, &(struct tm){0}));
    FB_AUTO_FREE char *id = fb_format("profile-%s.%09ld", when, now.tv_nsec),
                      *path = fb_format("%s/%s.jsonl", session.folder, id),
                      *summary = fb_format("%s/" FB_PROFILE_SUMMARY, session.folder);
    json_auto_t *run = run_record(id, profile, totals);
    const json_t *used = json_object_get(json_object_get(run, "transport"), "used");
    add_line(&records, json_incref(run));
    add_line(&records, fb_program_point(id, &fb_wall_time_metric, profile->seconds, used));
    if (profile->mpi_seconds > 0)
        add_line(&records, fb_program_point(id, &fb_mpi_time_metric, profile->mpi_seconds, used));
    add_line(&records, fb_profile_record(id, profile));
    for (size_t i = 0; i < profile->pattern_count; i++)
        add_line(&records, fb_pattern_record(id, &profile->patterns[i]));
    add_line(&records, json_pack("{ss,ss,ss}", "type", "end", "run", id, "status", "ok"));
    FB_TRY(fb_make_folder(session.folder, error));
    FB_TRY(fb_write_file(path, records.data, records.length, error));
    fb_document doc = {0};
    fb_write_profile_summary(profile, &doc);
    FB_AUTO(fb_text) text = doc.out;
    return fb_write_file(summary, text.data, text.length, error);
}

static void end(void)
{
    MPI_Comm comm;
    int rank;
    fb_error error;
    fb_book_leftovers();
    json_auto_t *totals = own_totals();
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &session.ranks);
    if (!session.alone && PMPI_Comm_dup(MPI_COMM_WORLD, &comm) == MPI_SUCCESS) {
        fb_add_up_totals(totals, comm);
        PMPI_Comm_free(&comm);
    }
    if (rank)
        return;
    const json_t *most = json_object_get(totals, "most");
    FB_AUTO(fb_profile) profile = {.ranks = session.alone ? 1 : session.ranks,
                                   .nodes = fb_json_get_count(totals, "nodes"),
                                   .seconds = fb_json_get_real(most, "seconds"),
                                   .most_outside = fb_json_get_real(most, "outside"),
                                   .rdma_nodes = fb_json_get_count(totals, "rdma_nodes")};
    profile.mpi_seconds = fb_json_get_real(totals, "in_calls") / (double)profile.ranks;
    FB_SET_TEXT(profile.program, program_invocation_short_name);
    FB_SET_TEXT(profile.component, fb_mpi_messenger().text);
    FB_SET_TEXT(profile.link_layer, fb_json_get(totals, "link_layer"));
    fb_profile_from_totals(&profile, totals);
    if (write_profile(&profile, totals, &error) && !session.alone)
        fb_warn("the profile is lost: %s", error.text);
}

/* clang-format off */
FB_REPLACE(Init, (int *argc, char ***argv))
    prepare();
    return begin(real(argc, argv));
}

FB_REPLACE(Init_thread, (int *argc, char ***argv, int required, int *provided))
    prepare();
    return begin(real(argc, argv, required, provided));
}

FB_REPLACE(Finalize, (void))
    if (atomic_exchange(&fb_profiling, false))
        end();
    return real();
}
/* clang-format on */
