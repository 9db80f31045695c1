/* What `qualify` runs. Each stage is a plan of `run`, and all go into one matrix. */
#include "base/hosts.h"
#include "base/units.h"
#include "commands/qualify/qualify.h"
#include "launch/fabric_files.h"
#include "launch/node_survey.h"

#include <string.h>
#include <unistd.h>

#define COLLECTIVE "allreduce --sizes 8,1M"
#define ON_GPUS "allreduce --api nccl --sizes 8,256M"
/* Of the time. The rest is for retests and searches, which nobody can foresee. */
#define FOR_SWEEPS 0.4
#define FOR_ALL 0.8
enum { MOST_LAUNCHES = 3, FEWEST_ROUNDS = 8, MOST_IN_FULL = 256, MOST_STAGES = 9 };

typedef struct stage {
    const char *title;
    size_t first, end; /* its cells in the matrix */
    bool repeats;
} stage;

typedef struct planning {
    fb_runner *runner;
    fb_plan *plan;
    stage stages[MOST_STAGES];
    size_t count;
} planning;

static double seconds_of(const fb_matrix *matrix, size_t first, size_t end)
{
    double seconds = 0;
    for (const fb_cell *cell = matrix->cells + first; cell < matrix->cells + end; cell++)
        seconds += cell->seconds * (double)FB_MAX(cell->launches, 1);
    return seconds;
}

static void drop_cells(fb_matrix *matrix, size_t first)
{
    while (matrix->count > first)
        fb_cell_free(&matrix->cells[--matrix->count]);
}

/* `own` is a shallow copy of the plan. */
static fb_status add_stage(planning *p, const char *title, fb_plan own, char *benchmark,
                           bool repeats, fb_error *error)
{
    fb_matrix *matrix = &p->runner->matrix;
    size_t first = matrix->count;
    own.benchmarks = (fb_strings){&benchmark, 1};
    FB_TRY(fb_matrix_add(matrix, &own, error));
    for (size_t i = first; i < matrix->count; i++)
        matrix->cells[i].launches = 1;
    p->stages[p->count++] = (stage){title, first, matrix->count, repeats};
    return FB_OK;
}

/* Every pair if there is time, else every cable, else as many rounds as fit. */
static fb_status add_sweeps(planning *p, fb_plan own, const fb_wiring *wiring,
                            fb_qualification *planned, fb_error *error)
{
    fb_matrix *matrix = &p->runner->matrix;
    size_t hosts = own.hosts.count;
    FB_AUTO(fb_text) sweep = {0};
    fb_text_add(&sweep, "links --sizes %s%s", planned->over_rdma ? "4M" : "1M -W 4",
                hosts > MOST_IN_FULL ? " --compact" : "");
    FB_TRY(add_stage(p, "every pair of nodes, and the uplinks under load", own, sweep.data, false,
                     error));
    double share = FOR_SWEEPS * own.within / seconds_of(matrix, 0, matrix->count);
    size_t rounds = FB_MAX((size_t)(fmin(share, 1) * (double)hosts), FEWEST_ROUNDS);
    planned->all_cables = wiring->has_routes;
    if ((planned->all_pairs = rounds + 1 >= hosts))
        return FB_OK;
    drop_cells(matrix, p->count = 0);
    fb_text_add(&sweep, wiring->has_routes ? " --cover cables" : " --rounds %zu", rounds);
    return add_stage(p,
                     wiring->has_routes ? "every cable, and the uplinks under load"
                                        : "a sample of the pairs, and the uplinks under load",
                     own, sweep.data, false, error);
}

static fb_strings gpu_hosts(const fb_plan *plan)
{
    fb_strings hosts = {0};
    const json_t *names = json_object_get(plan->survey, "gpu_hosts");
    for (size_t i = 0; i < json_array_size(names); i++)
        fb_strings_add(&hosts, "%s", json_string_value(json_array_get(names, i)));
    return hosts;
}

/* All of them, whatever the time: one node's GPUs are no sample of another's. */
static fb_status add_gpus(planning *p, fb_plan own, fb_error *error)
{
    FB_AUTO(fb_strings) hosts = gpu_hosts(&own);
    if (!hosts.count)
        return FB_OK;
    own.hosts = hosts;
    own.each_node = true;
    own.transports = (fb_strings){0};
    return add_stage(p, "the GPUs of each node", own, "gpu_matrix", false, error);
}

/* Where there is RDMA, anything but sockets will do. */
static fb_status add_nccl(planning *p, fb_plan own, bool over_rdma, fb_error *error)
{
    FB_AUTO(fb_strings) hosts = gpu_hosts(&own), ppn = {0}, transports = {0};
    int gpus = (int)fb_json_get_count(own.survey, "gpus");
    if (hosts.count * (size_t)gpus < 2)
        return fb_fail(error, FB_UNAVAILABLE,
                       "--api nccl needs two GPUs, and these nodes show %zu; check them with "
                       "'fabricbench doctor', or leave it out",
                       hosts.count * (size_t)gpus);
    fb_strings_add(&ppn, "%d", gpus);
    fb_strings_add(&transports, "cuda_ipc,shm,%s", over_rdma ? "rc,nccl:plugin" : "tcp");
    own.hosts = hosts;
    own.ppn = ppn;
    own.transports = transports;
    if ((own.each_node = gpus > 1))
        FB_TRY(add_stage(p, "NCCL within each node", own, ON_GPUS, false, error));
    own.each_node = false;
    if (hosts.count == 1)
        return FB_OK;
    if (gpus > 1)
        FB_TRY(add_stage(p, "NCCL on each rail", own, ON_GPUS " --groups rail", true, error));
    return add_stage(p, "NCCL on all GPUs, and the search for slow nodes", own, ON_GPUS, true,
                     error);
}

static fb_status add_collectives(planning *p, fb_plan own, fb_error *error)
{
    FB_AUTO(fb_strings) counts = {0};
    own.devices = (fb_strings){0};
    if ((own.each_switch = json_object_size(own.switches) > 1))
        FB_TRY(add_stage(p, "each switch's nodes together", own, COLLECTIVE, true, error));
    own.each_switch = false;
    for (size_t nodes = 2; nodes < own.hosts.count; nodes *= 2)
        fb_strings_add(&counts, "%zu", nodes);
    FB_TRY(add_stage(p, "all nodes together, and the search for slow ones", own, COLLECTIVE, true,
                     error));
    own.nodes = counts;
    return counts.count ? add_stage(p, "doubling numbers of nodes", own, COLLECTIVE, true, error)
                        : FB_OK;
}

/* An odd number, so that there is a middle launch. */
static void repeat_if_time_allows(planning *p)
{
    fb_matrix *matrix = &p->runner->matrix;
    for (const stage *s = p->stages; s < p->stages + p->count; s++) {
        double more = (MOST_LAUNCHES - 1) * seconds_of(matrix, s->first, s->end);
        bool fits = seconds_of(matrix, 0, matrix->count) + more <= FOR_ALL * p->plan->within;
        for (size_t i = s->first; s->repeats && fits && i < s->end; i++)
            matrix->cells[i].launches = MOST_LAUNCHES;
    }
}

static void describe(const planning *p, const fb_wiring *wiring, fb_document *doc)
{
    const fb_matrix *matrix = &p->runner->matrix;
    const fb_plan *plan = p->plan;
    double all = seconds_of(matrix, 0, matrix->count);
    fb_doc_line(doc, "Nodes: %zu. Ranks on each: %s. RDMA rails: %zu. Nodes with GPUs: %zu%s.",
                plan->hosts.count, plan->ppn.items[0],
                json_object_size(json_object_get(plan->survey, "ports")),
                json_array_size(json_object_get(plan->survey, "gpu_hosts")),
                plan->dry_run ? " (a dry run takes them all to be like this one)" : "");
    fb_doc_table(doc, "stage|launches|estimate");
    for (const stage *s = p->stages; s < p->stages + p->count; s++) {
        size_t launches = 0;
        for (size_t i = s->first; i < s->end; i++)
            launches += matrix->cells[i].launches;
        fb_doc_cell(doc, "%s", s->title);
        fb_doc_cell(doc, "%zu", launches);
        fb_doc_cell(doc, "%s", fb_duration_word(seconds_of(matrix, s->first, s->end)).text);
    }
    fb_doc_end_table(doc);
    fb_doc_line(doc,
                "In all about %s, %s the %s of --within. " FB_HOW_IT_IS_GUESSED
                " Retests and searches come on top.",
                fb_duration_word(all).text,
                all <= plan->within ? "of" : "which is the least there is, and over",
                fb_duration_word(plan->within).text);
    if (!wiring->terminal_count)
        fb_doc_line(doc, "With --topology, each switch's nodes would be tried together too.");
}

/* Slurm's file counts only if it can be read. */
static void find_slurms_topology(fb_plan *plan)
{
    static char path[4096];
    const char *named = getenv("SLURM_CONF"), *conf = named ? named : "/etc/slurm/slurm.conf",
               *slash = strrchr(conf, '/');
    FB_AUTO(fb_wiring) wiring = {0};
    snprintf(path, sizeof path, "%.*stopology.conf", slash ? (int)(slash + 1 - conf) : 0, conf);
    if (!plan->topology && getenv("SLURM_JOB_NODELIST") &&
        !fb_wiring_load(&wiring, path, NULL, &(fb_error){0}))
        plan->topology = path;
}

fb_status fb_plan_qualification(fb_runner *runner, fb_plan *plan, fb_qualification *planned,
                                fb_document *doc, fb_error *error)
{
    planning p = {runner, .plan = plan};
    FB_AUTO(fb_wiring) wiring = {0};
    FB_AUTO(fb_strings) within_nodes_too = {0};
    bool with_nccl = plan->apis.count;
    if (plan->apis.count != (fb_strings_find(&plan->apis, "nccl") >= 0))
        return fb_fail(error, FB_USAGE,
                       "qualify always runs on the MPI, and --api can only add nccl");
    fb_strings_free(&plan->apis);
    find_slurms_topology(plan);
    FB_TRY(fb_wiring_load(&wiring, plan->topology, plan->routes, error));
    FB_TRY(fb_survey_nodes(plan, error));
    bool has_ports = json_object_size(json_object_get(plan->survey, "ports")) > 0,
         has_ucx = fb_json_get_flag(plan->survey, "mpi_has_ucx"), is_told = plan->transports.count;
    if (!is_told && has_ucx)
        fb_strings_add(&plan->transports, has_ports ? "rc" : "tcp");
    planned->over_rdma = has_ports && fb_strings_find(&plan->transports, "tcp") < 0;
    if (has_ports && has_ucx && !plan->devices.count)
        fb_strings_add(&plan->devices, "each");
    if (!plan->ppn.count)
        fb_strings_add(&plan->ppn, "all");
    /* Over RDMA, collectives take what the MPI chooses, as applications do. */
    if (plan->transports.count && (is_told || !has_ports))
        fb_strings_add(&within_nodes_too, "%s,shm", plan->transports.items[0]);
    plan->find_slow = true;
    FB_TRY(fb_runner_open(runner, plan, error));
    FB_TRY(fb_list_switches(plan, error));
    drop_cells(&runner->matrix, 0);

    fb_plan one_rank = *plan, all_cores = *plan;
    one_rank.ppn = (fb_strings){0};
    all_cores.transports = within_nodes_too;
    FB_TRY(add_sweeps(&p, one_rank, &wiring, planned, error));
    FB_TRY(add_stage(&p, "the bisection", one_rank,
                     planned->over_rdma ? "bisection --sizes 1M" : "bisection --sizes 1M -W 4",
                     false, error));
    FB_TRY(add_collectives(&p, all_cores, error));
    one_rank.devices = (fb_strings){0};
    FB_TRY(add_gpus(&p, one_rank, error));
    if (with_nccl)
        FB_TRY(add_nccl(&p, one_rank, planned->over_rdma, error));
    repeat_if_time_allows(&p);
    describe(&p, &wiring, doc);
    return FB_OK;
}
