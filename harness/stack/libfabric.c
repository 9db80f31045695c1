#include "harness/stack/libfabric.h"

#include "base/lines.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define INTELS_LINE "libfabric provider: "

/* The head of struct fi_fabric_attr, which is the same in every release. */
typedef struct fabric_attributes {
    void *fabric;
    const char *name, *provider;
} fabric_attributes;

static fb_name provider;
static int intels_log = -1;
static bool user_wants_log;

/* "verbs;ofi_rxm" is verbs, with a layer on top. */
static void note_provider(const char *layers)
{
    snprintf(provider.text, sizeof provider.text, "%.*s", (int)FB_MIN(strcspn(layers, "; \n"), 32),
             layers);
    fb_lower_case(provider.text);
}

int fi_fabric(fabric_attributes *attributes, void **fabric, void *context);
int fi_fabric(fabric_attributes *attributes, void **fabric, void *context)
{
    void *library = dlopen("libfabric.so.1", RTLD_LAZY | RTLD_NOLOAD);
    __typeof__(fi_fabric) *real = dlsym(library ? library : RTLD_NEXT, "fi_fabric");
    int failure = real ? real(attributes, fabric, context) : -ENOSYS;
    if (!failure && attributes->provider)
        note_provider(attributes->provider);
    if (library)
        dlclose(library);
    return failure;
}

/* Standard output leads to standard error again, which also gets what was not for us. */
static void read_intels_log(void)
{
    fb_lines lines;
    FILE *log = intels_log >= 0 ? fdopen(intels_log, "r") : NULL;
    if (!log)
        return;
    intels_log = -1;
    fflush(stdout);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    rewind(log);
    fb_lines_attach(&lines, log, "Intel MPI's log");
    for (const char *line; (line = fb_lines_next(&lines));) {
        if (strstr(line, INTELS_LINE))
            note_provider(strstr(line, INTELS_LINE) + strlen(INTELS_LINE));
        if (user_wants_log || !strstr(line, "MPI startup():"))
            fprintf(stderr, "%s\n", line);
    }
    fb_lines_close(&lines, FB_OK, &(fb_error){0});
}

/* Intel MPI looks fi_fabric up in the library itself. So it is asked to log its choice, which it
 * does on rank 0's standard output. */
void fb_watch_libfabric(void)
{
    const char *level = getenv("I_MPI_DEBUG");
    if (!fb_mpi_is_intels() || (intels_log = memfd_create("log", MFD_CLOEXEC)) < 0)
        return;
    user_wants_log = level && strtol(level, NULL, 10) != 0;
    setenv("I_MPI_DEBUG", "1", !user_wants_log);
    dup2(intels_log, STDOUT_FILENO);
    atexit(read_intels_log);
}

void fb_settle_provider(MPI_Comm all)
{
    read_intels_log();
    /* Open MPI also opens it for components that then carry nothing. */
    if (fb_starts_with(fb_mpi_messenger().text, "pml/") && !fb_open_mpi_sends_by_ofi())
        *provider.text = '\0';
    PMPI_Bcast(&provider, sizeof provider, MPI_BYTE, 0, all);
}

const char *fb_libfabric_provider(void)
{
    return provider.text;
}

/* The MPI's own copy: one that it links, Open MPI's component's, or that beside Intel's library. */
static void *find_getinfo(void)
{
    FB_AUTO_FREE char *module = fb_open_mpi_module("mtl_ofi"), *mpi = fb_copy(fb_mpi_path()),
                      *beside = fb_format("%s/libfabric.so.1", dirname(mpi));
    void *linked = dlsym(RTLD_DEFAULT, "fi_getinfo"),
         *library = linked ? NULL : dlopen(module ? module : beside, RTLD_LAZY);
    return library ? dlsym(library, "fi_getinfo") : linked;
}

/* In a child, since libfabric reads its settings only once, and the MPI adds to them. */
bool fb_libfabric_offers_nothing(double timeout)
{
    enum { API_VERSION = 1 << 16 | 9 };
    int status = 0;
    pid_t child = fork();
    if (child == 0) {
        alarm((unsigned)ceil(timeout));
        int (*getinfo)(uint32_t, const char *, const char *, uint64_t, const void *, void **) =
            find_getinfo();
        _exit(getinfo && getinfo(API_VERSION, NULL, NULL, 0, NULL, &(void *){0}) == -ENODATA
                  ? ENODATA
                  : 0);
    }
    return child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) &&
           WEXITSTATUS(status) == ENODATA;
}
