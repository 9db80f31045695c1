/* What is preloaded. It goes into every process that a command starts, so it needs no other library
 * and defines no symbol. In a program that is linked with the kind of MPI that the profiler was
 * built for, it starts that program anew with the profiler, before any of its code has run. */
#include "records/profile.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <mpi.h>
#include <string.h>
#include <unistd.h>

#ifdef OPEN_MPI
#define OURS_IS_OPEN_MPI true
#else
#define OURS_IS_OPEN_MPI false
#endif

/* The C library has not yet set `environ`. */
static char **find_setting(char **settings, const char *start)
{
    while (*settings && strncmp(*settings, start, strlen(start)) != 0)
        settings++;
    return settings;
}

static void leave_note(const char *folder, const char *program)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" FB_NOT_PROFILED, folder);
    int note = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    dprintf(note,
            "%s is linked with another kind of MPI than this fabricbench; build one with the "
            "program's, by make BUILD=DIR MPICC=...\n",
            program);
    close(note);
}

__attribute__((constructor)) static void load(FB_UNUSED int argc, char **argv, char **settings)
{
    char **preload = find_setting(settings, "LD_PRELOAD="),
         **folder = find_setting(settings, FB_PROFILE_FOLDER "="), *before = *preload;
    static char with_profiler[4 * PATH_MAX];
    char program[PATH_MAX] = "";
    Dl_info self;
    if (!before || !*folder || !dladdr(with_profiler, &self))
        return;
    char *last = strrchr(before, ':');
    if (last && !strcmp(basename(last), FB_PROFILER)) {
        *last = '\0'; /* the programs that this one starts may have no MPI */
        return;
    }
    if (!dlsym(RTLD_DEFAULT, "PMPI_Init")) {
        dlerror();
        return;
    }
    if ((dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world") != NULL) != OURS_IS_OPEN_MPI) {
        dlerror();
        leave_note(strchr(*folder, '=') + 1, argv[0]);
        return;
    }
    /* Last, so that another tool's wrappers of MPI still come first. */
    int length = snprintf(with_profiler, sizeof with_profiler, "%s:%.*s" FB_PROFILER, before,
                          (int)(basename(self.dli_fname) - self.dli_fname), self.dli_fname);
    *preload = with_profiler;
    if (length < (int)sizeof with_profiler &&
        readlink("/proc/self/exe", program, sizeof program - 1) > 0)
        execve(program, argv, settings);
    *preload = before;
}
