#include "cli/mpi/own_ranks.h"

#include "base/files.h"
#include "base/process.h"
#include "catalog/launcher.h"
#include "harness/memory/gpu.h"
#include "harness/stack/mpi_stack.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* The one beside the library, or else on the path. The caller frees it. */
static char *find_launcher(void)
{
    FB_AUTO_FREE char *library = fb_copy(fb_mpi_path());
    *basename(library) = '\0';
    FB_AUTO_FREE char *beside = fb_format("%s../bin/mpirun", library);
    return access(beside, X_OK) == 0 ? fb_copy(beside) : fb_find_program("mpirun");
}

fb_status fb_start_own_ranks(int64_t ranks, int argc, char **argv, fb_error *error)
{
    FB_AUTO_FREE char *launcher = find_launcher(),
                      *program = fb_installed_path("bin/fabricbench-mpi");
    if (fb_ask_launcher().ranks || !launcher)
        return fb_fail(error, FB_USAGE,
                       "a rank drives one GPU, and -g and -t ask for %" PRId64
                       "; start a rank for each with the launcher, and leave them out",
                       ranks);
    int gpus;
    FB_TRY(fb_gpu_count(&gpus, error));
    if (ranks > gpus)
        return fb_fail(
            error, FB_UNAVAILABLE,
            "-g and -t ask for %" PRId64
            " GPUs, and this node shows %d; ask for fewer, or check CUDA_VISIBLE_DEVICES",
            ranks, gpus);
#ifdef OPEN_MPI
    FB_AUTO_FREE char *flags = fb_format("-n %" PRId64 " --host localhost:%" PRId64
                                         " --oversubscribe --bind-to none --allow-run-as-root",
                                         ranks, ranks);
#else
    FB_AUTO_FREE char *flags = fb_format("-n %" PRId64 " -hosts localhost -launcher fork", ranks);
#endif
    FB_AUTO(fb_strings) command = {0}, words = fb_split(flags, " ");
    fb_strings_add(&command, "%s", launcher);
    fb_strings_add_all(&command, &words);
    fb_strings_add(&command, "%s", program);
    for (int i = 0; i < argc; i++)
        fb_strings_add(&command, "%s", argv[i]);
    fb_strings_add(&command, "--ngpus=1");
    fb_strings_add(&command, "--nthreads=1");
    execv(launcher, command.items);
    return fb_fail(error, FB_ERROR, "cannot run %s: %s; start a rank for each GPU with a launcher",
                   launcher, strerror(errno));
}
