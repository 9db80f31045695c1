/* The MPI, UCX, their devices and their settings. */
#include "base/process.h"
#include "catalog/selection.h"
#include "judge/diagnose/node_checks.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* From `first` up to, but not including, `fixed`. */
static const struct known_fault {
    const char *product, *first, *fixed, *fault, *remedy;
} known_faults[] = {
    {"ucx", "0", "1.12.0", "older than the transport proof and --api ucp need",
     "Use UCX 1.12.1 or later."},
    {"ucx", "1.11.0", "1.12.1", "reported to crash on memory from cudaMallocAsync",
     "Use UCX 1.12.1 or later, or set UCX_MEMTYPE_CACHE=n."},
    {"mpi", "Open MPI 4.1.4", "Open MPI 4.1.5",
     "gives wrong results for one-sided atomics on types under 4 bytes over UCX",
     "Use -T mpi_int or wider, or Open MPI 5."},
};

static void check_versions(fb_findings *findings, const fb_installation *stack)
{
    for (size_t i = 0; i < FB_COUNT(known_faults); i++) {
        const struct known_fault *known = &known_faults[i];
        const char *version = strcmp(known->product, "ucx") ? stack->mpi : stack->ucx;
        if (*version && strverscmp(version, known->first) >= 0 &&
            strverscmp(version, known->fixed) < 0)
            fb_add_finding(findings, "known fault", FB_DOUBTFUL, known->remedy, "%s%s %s",
                           strcmp(known->product, "ucx") ? "" : "UCX ", version, known->fault);
    }
}

static bool has_lane(const fb_installation *stack, const char *transport)
{
    for (size_t i = 0; i < stack->lanes.count; i++)
        if (fb_starts_with(stack->lanes.items[i], transport))
            return true;
    return false;
}

static void check_cuda(fb_findings *findings, const fb_installation *stack)
{
    bool mpi = stack->mpi_has_cuda, ucx = has_lane(stack, "cuda_copy/");
    fb_add_finding(findings, "CUDA", !stack->gpus || (mpi && ucx) ? FB_SOUND : FB_DOUBTFUL,
                   "For device buffers, use an MPI and a UCX that were built with CUDA.",
                   "%d GPUs; the MPI is %sCUDA-aware; UCX has %scuda_copy", stack->gpus,
                   mpi ? "" : "not ", ucx ? "" : "no ");
}

void fb_check_stack(fb_findings *findings, const fb_installation *stack)
{
    bool on_ucx = stack->mpi_has_ucx, has_ucx = *stack->ucx;
    FB_AUTO_FREE char *lanes = fb_strings_join(&stack->lanes, ",");
    FB_AUTO_FREE char *management = fb_strings_join(&stack->management_ports, ",");
    /* An MPI on libfabric needs none. */
    fb_level without_ucx = stack->mpi_has_libfabric ? FB_SOUND : FB_PROBLEM;
    fb_add_finding(findings, "MPI", on_ucx || stack->mpi_has_libfabric ? FB_SOUND : FB_DOUBTFUL,
                   "Use an MPI that was built with UCX, or --api ucp.", "%s (%s), %s", stack->mpi,
                   stack->mpi_path,
                   stack->mpi_has_libfabric ? "on libfabric and not on UCX"
                   : on_ucx                 ? "built with UCX"
                                            : "built without UCX");
    fb_add_finding(findings, "UCX", has_ucx ? FB_SOUND : without_ucx,
                   "Install UCX, or put it in LD_LIBRARY_PATH.", "%s%s%s%s",
                   has_ucx ? stack->ucx : "not found", has_ucx ? " in " : "", stack->ucx_path,
                   stack->mpi_has_libfabric ? "; it is for --api ucp and health" : "");
    fb_add_finding(findings, on_ucx ? "transports" : "UCX's transports",
                   *lanes ? FB_SOUND : without_ucx,
                   "Run 'ucx_info -d', and build fabricbench with UCX's headers.", "%s",
                   *lanes ? lanes : stack->ucx_error);
    if (*management)
        fb_add_finding(findings, "management ports", FB_SOUND, NULL, "%s, which are left alone",
                       management);
    FB_FOR_FIELDS (port, stack->ports) {
        FB_AUTO_FREE char *check = fb_format("port %s", port->name);
        fb_add_finding(
            findings, check, fb_starts_with(port->value, "ACTIVE,") ? FB_SOUND : FB_DOUBTFUL,
            "Check the cable, the switch port and the subnet manager.", "%s", port->value);
    }
    check_cuda(findings, stack);
    check_versions(findings, stack);
}

/* Every setting that this UCX has, as a|b|c. Empty without ucx_info. */
static char *known_settings(const fb_installation *stack)
{
    FB_AUTO_FREE char *beside = fb_format("%s/../bin/ucx_info", stack->ucx_path);
    fb_text said = {0}, names = {0};
    fb_capture((char *[]){access(beside, X_OK) == 0 ? beside : "ucx_info", "-f", "-c", "-a", NULL},
               NULL, 60, &said);
    for (const char *at = fb_text_get(&said); (at = strstr(at, "UCX_")); at++)
        if (at[strcspn(at, "\n")] && !fb_starts_with(at, "UCX_ ") &&
            (at == said.data || at[-1] == '\n' ||
             strstr(at - FB_MIN(at - said.data, 80), "inherits") < at))
            fb_text_join(&names, "|", "%.*s",
                         (int)strspn(at, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"), at);
    fb_text_free(&said);
    return fb_text_take(&names);
}

static void check_spelling(fb_findings *findings, const fb_installation *stack)
{
    FB_AUTO_FREE char *known = known_settings(stack);
    for (char **variable = environ; *known && *variable; variable++) {
        FB_AUTO_FREE char *name = fb_format("%.*s", (int)strcspn(*variable, "="), *variable);
        if (fb_starts_with(name, "UCX_") && !fb_list_has(known, name) &&
            !fb_list_has("UCX_HOME,UCX_DIR,UCX_ROOT", name))
            fb_add_finding(findings, name, FB_DOUBTFUL,
                           "Correct or unset it; 'ucx_info -c' lists the settings.",
                           "this UCX has no such setting, so it does nothing%s",
                           fb_suggest(name, known).text);
    }
}

static void check_selection(fb_findings *findings, const fb_installation *stack, const char *list)
{
    FB_AUTO(fb_strings) names = fb_split(*list == '^' ? "" : list, ",");
    for (size_t i = 0; i < names.count; i++) {
        fb_selection one;
        fb_error error;
        char *name = names.items[i] + (*names.items[i] == '\\');
        name[strcspn(name, ":")] = '\0';
        bool spelt = !fb_parse_selection(name, &one, &error), exists = false;
        FB_AUTO(fb_strings) members = fb_split(spelt ? one.members : "", ",");
        for (size_t m = 0; m < members.count; m++)
            exists |= has_lane(stack, members.items[m]);
        if (!exists && !has_lane(stack, name))
            fb_add_finding(
                findings, "UCX_TLS", spelt ? FB_DOUBTFUL : FB_PROBLEM,
                "Name only transports that exist here, or unset it and pass --transport.",
                spelt ? "'%s' has no device on this node" : "%s", spelt ? name : error.text);
    }
}

static void check_devices(fb_findings *findings, const fb_installation *stack, const char *list)
{
    FB_AUTO(fb_strings) names = fb_split(*list == '^' || !strcmp(list, "all") ? "" : list, ",");
    FB_AUTO_FREE char *joined = fb_strings_join(&stack->lanes, ","),
                      *lanes = fb_format("%s,", joined);
    for (size_t i = 0; i < names.count; i++) {
        FB_AUTO_FREE char *ending = fb_format("/%s,", names.items[i]);
        if (!strstr(lanes, ending))
            fb_add_finding(
                findings, "UCX_NET_DEVICES", FB_PROBLEM,
                "Name a device that 'ucx_info -d' lists, with its port, such as mlx5_0:1.",
                "there is no device '%s' on this node", names.items[i]);
    }
}

void fb_check_settings(fb_findings *findings, const fb_installation *stack)
{
    const char *transports = getenv("UCX_TLS"), *for_mpi = getenv("MPI_UCX_TLS"),
               *devices = getenv("UCX_NET_DEVICES"), *pml = getenv("OMPI_MCA_pml");
    check_spelling(findings, stack);
    if (transports)
        check_selection(findings, stack, transports);
    if (devices)
        check_devices(findings, stack, devices);
    if ((transports || devices) && stack->mpi_has_libfabric)
        fb_add_finding(findings, transports ? "UCX_TLS" : "UCX_NET_DEVICES", FB_DOUBTFUL,
                       "Choose with FI_PROVIDER, and that provider's own settings.",
                       "this MPI is on libfabric, where only the provider mlx heeds it");
    if (transports && for_mpi && strcmp(transports, for_mpi) != 0)
        fb_add_finding(findings, "MPI_UCX_TLS", FB_DOUBTFUL, "Unset one of them.",
                       "'%s' conflicts with UCX_TLS='%s', and wins in Open MPI", for_mpi,
                       transports);
    if (transports && pml && (*pml == '^') == (strstr(pml, "ucx") != NULL))
        fb_add_finding(findings, "OMPI_MCA_pml", FB_DOUBTFUL, "Unset it, or pass --transport.",
                       "'%s' keeps Open MPI off UCX, so UCX_TLS does nothing", pml);
}
