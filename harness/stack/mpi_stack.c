#include "harness/stack/mpi_stack.h"

#include "base/alloc.h"
#include "base/files.h"
#include "harness/stack/libraries.h"

#include <dlfcn.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *library_text(char *text)
{
    int length;
    PMPI_Get_library_version(text, &length);
    return text;
}

fb_name fb_mpi_name(void)
{
    char text[MPI_MAX_LIBRARY_VERSION_STRING], version[48];
    fb_name name;
    library_text(text);
    if (sscanf(text, "Open MPI v%47[^, \n]", version) == 1)
        snprintf(name.text, sizeof name.text, "Open MPI %s", version);
    else if (sscanf(text, "MPICH Version: %47s", version) == 1)
        snprintf(name.text, sizeof name.text, "MPICH %s", version);
    else
        snprintf(name.text, sizeof name.text, "%.*s", (int)FB_MIN(strcspn(text, "\n"), 80), text);
    return name;
}

const char *fb_mpi_path(void)
{
    Dl_info info;
    return dladdr(dlsym(RTLD_NEXT, "PMPI_Init"), &info) ? info.dli_fname : "";
}

char *fb_open_mpi_module(const char *component)
{
    const char *chosen = getenv("OMPI_MCA_mca_base_component_path");
    FB_AUTO_FREE char *library = realpath(fb_mpi_path(), NULL),
                      *name = fb_format("mca_%s.so", component);
    const char *home = library ? dirname(library) : "";
    /* The last is Debian's. */
    FB_AUTO_FREE char *search =
        fb_format("%s:%s/openmpi:%s/openmpi/lib/openmpi3", chosen ? chosen : "", home, home);
    FB_AUTO(fb_strings) folders = fb_split(search, ":");
    return fb_find_file(&folders, name, R_OK);
}

bool fb_open_mpi_has(const char *component)
{
    FB_AUTO_FREE char *symbol = fb_format("mca_%s_component", component),
                      *module = fb_open_mpi_module(component);
    return module || dlsym(RTLD_DEFAULT, symbol);
}

static fb_name mpich_device(void)
{
    char text[MPI_MAX_LIBRARY_VERSION_STRING];
    fb_name name = {""};
    const char *line = strstr(library_text(text), "Device:");
    if (line)
        sscanf(line, "Device: %95s", name.text);
    return name;
}

bool fb_mpi_lacks_ucx(void)
{
    fb_name device = mpich_device();
    if (*device.text)
        return !strstr(device.text, "ucx");
    return fb_open_mpi_has("pml_ob1") && !fb_open_mpi_has("pml_ucx");
}

bool fb_mpi_is_intels(void)
{
    return fb_starts_with(fb_mpi_name().text, "Intel");
}

bool fb_mpi_is_on_libfabric(void)
{
    const char *netmod = getenv("MPIR_CVAR_CH4_NETMOD");
    if (fb_open_mpi_has("pml_ob1"))
        return fb_mpi_lacks_ucx() && fb_open_mpi_has("mtl_ofi");
    return fb_mpi_is_intels() || (netmod && !strcasecmp(netmod, "ofi")) ||
           strstr(mpich_device().text, "ofi") ||
           (dlsym(RTLD_DEFAULT, "fi_getinfo") && !fb_ucp_symbol("ucp_init_version"));
}

/* Below pml/cm is one of several matching layers. One that is built in has no name to see. */
bool fb_open_mpi_sends_by_ofi(void)
{
    void **layer = dlsym(RTLD_DEFAULT, "ompi_mtl");
    Dl_info info;
    if (strcmp(fb_mpi_messenger().text, "pml/cm") != 0 || !layer || !dladdr(*layer, &info))
        return false;
    const char *name = info.dli_sname ? info.dli_sname : basename((char *)info.dli_fname);
    return !strstr(name, "mtl_") || strstr(name, "mtl_ofi");
}

fb_name fb_mpi_messenger(void)
{
    /* Open MPI copies the chosen component's functions here; MPI_T only repeats the request. */
    void **functions = dlsym(RTLD_DEFAULT, "mca_pml");
    fb_name name = mpich_device();
    Dl_info info;
    char component[32];
    if (!functions || !dladdr(functions[0], &info))
        return name;
    if ((info.dli_sname && sscanf(info.dli_sname, "mca_pml_%31[^_]", component) == 1) ||
        sscanf(basename((char *)info.dli_fname), "mca_pml_%31[^.]", component) == 1)
        snprintf(name.text, sizeof name.text, "pml/%s", component);
    return name;
}

fb_name fb_mpi_window_component(FB_UNUSED MPI_Win window)
{
    fb_name name = {""};
#ifdef OPEN_MPI
    /* Components name their windows "ucx window 3"; only sm leaves the name empty. */
    char title[MPI_MAX_OBJECT_NAME] = "";
    int length;
    PMPI_Win_get_name(window, title, &length);
    snprintf(name.text, sizeof name.text, "osc/%.*s",
             *title ? (int)FB_MIN(strcspn(title, " "), 32) : 2, *title ? title : "sm");
#endif
    return name;
}

bool fb_mpi_claims_cuda(void)
{
    int (*query)(void) = dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support");
    return query && query();
}

bool fb_mpi_built_for_cuda(void)
{
    char text[MPI_MAX_LIBRARY_VERSION_STRING];
    if (fb_starts_with(library_text(text), "Open MPI v4"))
        return fb_mpi_claims_cuda();
    return fb_open_mpi_has("accelerator_cuda") ||
           (strstr(text, "--with-cuda") && !strstr(text, "--with-cuda=no"));
}
