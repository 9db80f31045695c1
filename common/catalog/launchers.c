#include "catalog/launchers.h"

#include <stddef.h>

static const fb_launcher_flag open_mpi[] = {
    {FB_COUNTED, 0, "-n {ranks}"},
    {FB_HOSTS, FB_IN_FILE, "--host {list}"},
    {FB_IN_FILE, 0, "--hostfile {file}"},
    {FB_NODES, FB_HOSTS | FB_THREADS, "--map-by ppr:{ppn}:node"},
    {FB_NODES | FB_THREADS, 0, "--map-by ppr:{ppn}:node:PE={cores}"},
    {FB_MANAGED, FB_NODES | FB_CROWDED | FB_ONE_NODE | FB_THREADS, "--map-by node"},
    {FB_THREADS, FB_NODES | FB_ONE_NODE, "--map-by node:PE={cores}"},
    {FB_MANAGED | FB_ONE_NODE, FB_NODES | FB_CROWDED | FB_THREADS, "--map-by ppr:{ppn}:node"},
    {FB_THREADS | FB_ONE_NODE, FB_NODES, "--map-by ppr:{ppn}:node:PE={cores}"},
    {FB_MANAGED | FB_CROWDED, 0, "--oversubscribe --bind-to none"},
    {FB_MANAGED | FB_UNBOUND, FB_CROWDED, "--bind-to none"},
    {FB_MANAGED, FB_CROWDED | FB_UNBOUND, "--bind-to core"},
    {FB_MANAGED | FB_AS_ROOT, 0, "--allow-run-as-root"},
    {0}};

static const fb_launcher_flag mpich[] = {
    {FB_COUNTED, 0, "-n {ranks}"},
    {FB_HOSTS, FB_IN_FILE, "-hosts {list}"},
    {FB_IN_FILE, 0, "-f {file}"},
    {FB_NODES, FB_HOSTS, "-ppn {ppn}"},
    {FB_MANAGED, FB_NODES, "-ppn {ppn}"},
    {FB_MANAGED, FB_CROWDED | FB_THREADS | FB_UNBOUND, "-bind-to core"},
    {FB_THREADS, 0, "-bind-to core:{cores}"},
    {0}};

/* It ignores -bind-to. Its domain `auto` shares a node's cores out among the ranks. */
static const fb_launcher_flag intel[] = {
    {FB_COUNTED, 0, "-n {ranks}"},
    {FB_HOSTS, FB_IN_FILE, "-hosts {list}"},
    {FB_IN_FILE, 0, "-machinefile {file}"},
    {FB_NODES, FB_IN_FILE, "-ppn {ppn}"},
    {FB_MANAGED, FB_NODES, "-ppn {ppn}"},
    {FB_MANAGED, FB_CROWDED | FB_THREADS | FB_UNBOUND, "-genv I_MPI_PIN_DOMAIN core"},
    {FB_MANAGED | FB_UNBOUND, FB_CROWDED, "-genv I_MPI_PIN 0"},
    {FB_THREADS, 0, "-genv I_MPI_PIN_DOMAIN auto"},
    {FB_MANAGED | FB_CROWDED, 0, "-genv I_MPI_PIN 0"},
    {0}};

/* Left alone, it runs a copy of the program, which then has lost its name and its installation. */
static const fb_launcher_flag pals[] = {
    {FB_COUNTED, 0, "-n {ranks}"},
    {FB_HOSTS, FB_IN_FILE, "--hosts {list}"},
    {FB_IN_FILE, 0, "--hostfile {file}"},
    {FB_NODES, FB_UNEVEN, "--ppn {ppn}"},
    {FB_MANAGED | FB_ONE_NODE, FB_NODES, "--ppn {ppn}"},
    {FB_MANAGED, FB_CROWDED | FB_THREADS | FB_UNBOUND, "--cpu-bind core"},
    {FB_MANAGED | FB_UNBOUND, FB_CROWDED, "--cpu-bind none"},
    {FB_THREADS, 0, "--depth {cores} --cpu-bind depth"},
    {FB_MANAGED | FB_CROWDED, 0, "--cpu-bind none"},
    {FB_MANAGED, 0, "--no-transfer"},
    {0}};

static const fb_launcher_flag flux[] = {{FB_COUNTED, 0, "-n {ranks}"},
                                        {FB_NODES, 0, "-N {nodes}"},
                                        {FB_MANAGED | FB_ONE_NODE, FB_NODES, "-N 1"},
                                        {FB_HOSTS, 0, "--requires=host:{ranges}"},
                                        {FB_THREADS, 0, "--cores-per-task={cores}"},
                                        {FB_MANAGED | FB_UNBOUND, 0, "--cores-per-task=2"},
                                        {FB_MANAGED, FB_UNBOUND, "-o cpu-affinity=per-task"},
                                        {0}};

static const fb_launcher_flag srun[] = {
    {FB_COUNTED, 0, "-n {ranks}"},
    {FB_NODES, 0, "-N {nodes}"},
    {FB_MANAGED | FB_ONE_NODE, FB_NODES, "-N 1"},
    {FB_NODES, FB_UNEVEN, "--ntasks-per-node={ppn}"},
    {FB_HOSTS, FB_IN_FILE, "-w {list}"},
    {FB_IN_FILE, 0, "-w {file}"},
    /* On neighbouring cores, as mpirun puts them. Slurm would deal them out to the sockets. */
    {FB_MANAGED | FB_ONE_NODE, 0, "--distribution=block:block"},
    {FB_MANAGED, FB_UNBOUND, "--cpu-bind=cores --kill-on-bad-exit=1"},
    {FB_MANAGED | FB_UNBOUND, 0, "--cpu-bind=none --kill-on-bad-exit=1"},
    {FB_THREADS, 0, "--cpus-per-task={cores}"},
    {FB_MANAGED | FB_IN_TURNS, 0, "--overlap"},
    {0}};

static const fb_launcher_flag any_other[] = {{FB_COUNTED, 0, "-n {ranks}"}, {0}};

#define OPEN_MPI_ROW \
    .flags = open_mpi, .listed = "{host}:{slots}", .filed = "{host} slots={slots}", \
    .drops_environment = true, \
    .variables = {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK", \
                  "OMPI_COMM_WORLD_LOCAL_SIZE"}
#define HYDRA_ROW \
    .filed = "{host}:{slots}", \
    .variables = {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"}

const fb_launcher_row fb_launchers[] = {
    {"Open MPI 4", .version = "OpenRTE|Open MPI\\) [1-4]\\.", OPEN_MPI_ROW,
     .session = "OMPI_MCA_orte_top_session_dir"},
    {"Open MPI 5", .version = "Open MPI|PRRTE", OPEN_MPI_ROW},
    /* Under a scheduler it would place the ranks as the job was allotted, whatever it is told. */
    {"Intel MPI", .version = "Intel\\(R\\) MPI", .flags = intel, .listed = "{host}", HYDRA_ROW,
     .files_if = FB_UNEVEN, .setting = "I_MPI_JOB_RESPECT_PROCESS_PLACEMENT=0"},
    {"MPICH", .version = "HYDRA", .flags = mpich, .listed = "{host}:{slots}", HYDRA_ROW},
    {"PALS", .version = "(mpiexec|mpirun) version [0-9]", .flags = pals, .listed = "{host}",
     .filed = "{host}",
     .variables = {"PALS_RANKID", NULL, "PALS_LOCAL_RANKID,PMI_LOCAL_RANK",
                   "PALS_LOCAL_SIZE,PMI_LOCAL_SIZE"}},
    {"Flux", .bare = "flux run", .flags = flux, .listed = "{host}", .allots_cores = true,
     .variables = {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_TASK_LOCAL_ID"}},
    {"mpirun_rsh",
     .variables = {NULL, NULL, "MV2_COMM_WORLD_LOCAL_RANK,MVP_COMM_WORLD_LOCAL_RANK"}},
    /* A batch script has the others too, and passes them on to whatever it starts. */
    {"Slurm", .bare = "srun", .flags = srun, .listed = "{host}", .filed = "{host}",
     .variables = {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"},
     .sign = "SLURM_STEP_NUM_TASKS"},
    {.flags = any_other, .variables = {"PMIX_RANK", NULL, "LOCAL_RANK"}},
};
