#include "harness/stack/idle_settings.h"

#include "catalog/api.h"
#include "harness/stack/mpi_stack.h"

#include <ctype.h>
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <mpi.h>
#include <string.h>
#include <unistd.h>

#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* The settings of the loaded UCX and its modules, with commas, or NULL. Its manual of them, which
 * `ucx_info -f` prints, also has the names that they inherit from and their older names. */
static char *ucx_setting_names(void)
{
    enum { VALUES = 1, DOCUMENTATION = 4, HIDDEN = 8 };
    void *library = dlopen("libucs.so.0", RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return NULL;
    /* Older releases take no filter. */
    void (*print)(FILE *, const char *prefix, int flags, void *tables, const char *filter) =
        dlsym(library, "ucs_config_parser_print_all_opts");
    void *tables = dlsym(library, "ucs_config_global_list");
    FB_AUTO_FREE char *manual = NULL;
    size_t length;
    FILE *stream = print && tables ? open_memstream(&manual, &length) : NULL;
    if (stream) {
        print(stream, "UCX_", VALUES | DOCUMENTATION | HIDDEN, tables, NULL);
        fclose(stream);
    }
    dlclose(library);
    fb_text names = {0};
    for (const char *at = manual; at && (at = strstr(at, "UCX_")); at += strspn(at, NAME_LETTERS))
        fb_text_join(&names, ",", "%.*s", (int)strspn(at, NAME_LETTERS), at);
    return names.data;
}

static bool was_asked_for(const fb_settings *settings, const char *variable)
{
    return fb_strings_find(&settings->expected_environment, variable) >= 0;
}

static void check_ucx(const fb_settings *settings, bool bypassed, fb_strings *found)
{
    FB_AUTO_FREE char *known = NULL;
    for (char **variable = environ; *variable; variable++) {
        if (!fb_starts_with(*variable, "UCX_") || !strchr(*variable, '='))
            continue;
        FB_AUTO_FREE char *name = fb_pair_name(*variable);
        bool asked = was_asked_for(settings, *variable);
        if (bypassed && asked)
            fb_strings_add(found, "%s did nothing: %s", name,
                           fb_uses_nccl(settings) ? "NCCL does not use UCX"
                                                  : "the MPI did not use UCX; name a --transport");
        /* Modules and build scripts set the last few, which were never meant for UCX itself. */
        if (bypassed || fb_list_has("UCX_TLS,UCX_NET_DEVICES,UCX_CONFIG_DIR", name) ||
            (!asked &&
             fb_list_has("UCX_HOME,UCX_DIR,UCX_ROOT,UCX_PATH,UCX_PREFIX,UCX_VERSION", name)))
            continue;
        if (!known && !(known = ucx_setting_names()))
            return;
        if (!fb_list_has(known, name))
            fb_strings_add(
                found,
                "%s did nothing: this UCX and the modules that it loaded have no such setting%s",
                name, fb_suggest(name, known).text);
    }
}

/* NCCL lists no settings, but it and its plug-ins hold the name of each that they read. */
static int holds_name(struct dl_phdr_info *library, FB_UNUSED size_t size, void *name)
{
    for (int i = 0; strstr(basename(library->dlpi_name), "nccl") && i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        const char *start = (const char *)(library->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_R &&
            memmem(start, segment->p_filesz, name, strlen(name) + 1))
            return true;
    }
    return false;
}

static void check_nccl(const fb_settings *settings, fb_strings *found)
{
    for (size_t i = 0; i < settings->expected_environment.count; i++) {
        FB_AUTO_FREE char *name = fb_pair_name(settings->expected_environment.items[i]);
        if (fb_starts_with(name, "NCCL_") && !dl_iterate_phdr(holds_name, name))
            fb_strings_add(found, "%s did nothing: %s", name,
                           fb_uses_nccl(settings)
                               ? "this NCCL and its plug-ins have no such setting"
                               : "it needs --api nccl");
    }
}

/* Whether the word has just these letters, in any order and case. */
static bool is_anagram(const char *word, size_t length, const char *letters)
{
    int surplus[UCHAR_MAX + 1] = {0};
    bool alike = length == strlen(letters);
    for (size_t i = 0; alike && i < length; i++)
        surplus[toupper((unsigned char)word[i])]++;
    for (size_t i = 0; alike && i < length; i++)
        alike = surplus[(unsigned char)letters[i]]-- > 0;
    return alike;
}

/* No library looks at UXC_TLS. One wrong letter is no slip, since UCC_TLS is a setting too. */
static void check_prefixes(const fb_settings *settings, fb_strings *found)
{
    static const char *const prefixes[] = {"UCX", "NCCL", "OMPI"};
    for (size_t i = 0; i < settings->expected_environment.count; i++) {
        FB_AUTO_FREE char *name = fb_pair_name(settings->expected_environment.items[i]);
        size_t length = strcspn(name, "_");
        for (size_t p = 0; name[length] && p < FB_COUNT(prefixes); p++)
            if (is_anagram(name, length, prefixes[p]) && !fb_starts_with(name, prefixes[p]))
                fb_strings_add(found, "%s did nothing: the names of those settings start with %s_",
                               name, prefixes[p]);
    }
}

/* The loader only warns of a library that it cannot preload. */
static void check_preloads(fb_strings *found)
{
    const char *list = getenv("LD_PRELOAD");
    FB_AUTO(fb_strings) libraries = fb_split(list ? list : "", ": ");
    for (size_t i = 0; i < libraries.count; i++) {
        void *library = dlopen(libraries.items[i], RTLD_LAZY | RTLD_NOLOAD);
        if (library)
            dlclose(library);
        else
            fb_strings_add(found, "LD_PRELOAD did nothing: %s could not be loaded",
                           libraries.items[i]);
    }
}

#ifdef OPEN_MPI

#define MCA "OMPI_MCA_"
/* Others, such as coll/cuda and coll/han, may pass the work on to coll/tuned. */
#define WITHOUT_TUNED "coll/basic,coll/hcoll,coll/ucc,coll/sm,coll/xhc"

static bool has_dynamic_rules(void)
{
    int index, count;
    int64_t value = 0; /* a bool or an int, by release */
    MPI_T_cvar_handle handle;
    if (PMPI_T_cvar_get_index("coll_tuned_use_dynamic_rules", &index) != MPI_SUCCESS ||
        PMPI_T_cvar_handle_alloc(index, NULL, &handle, &count) != MPI_SUCCESS)
        return true;
    PMPI_T_cvar_read(handle, &value);
    PMPI_T_cvar_handle_free(&handle);
    return value != 0;
}

/* A component that is installed but was not chosen has taken its parameters with it. */
static bool is_of_closed_component(const char *parameter)
{
    const char *framework_end = strchr(parameter, '_');
    int length =
        framework_end ? (int)(framework_end + 1 + strcspn(framework_end + 1, "_") - parameter) : 0;
    FB_AUTO_FREE char *component = fb_format("%.*s", length, parameter),
                      *version = fb_format("%s_major_version", component);
    int index;
    return length && fb_open_mpi_has(component) &&
           PMPI_T_cvar_get_index(version, &index) != MPI_SUCCESS;
}

/* Starting MPI_T loads every component, which is slow. So it looks only at the settings of
 * coll/tuned, and at those that the runner was given. */
static void check_open_mpi(const fb_settings *settings, const fb_strings *components,
                           fb_strings *found)
{
    bool started = false;
    int level, index;
    FB_AUTO_FREE char *own = fb_format(MCA "coll_tuned_%s_algorithm", settings->benchmark->name);
    for (char **variable = environ; *variable; variable++) {
        bool of_tuned = fb_starts_with(*variable, MCA "coll_tuned_");
        if (!of_tuned && !(fb_starts_with(*variable, MCA) && was_asked_for(settings, *variable)))
            continue;
        if (!started && !(started = PMPI_T_init_thread(MPI_THREAD_SINGLE, &level) == MPI_SUCCESS))
            return;
        FB_AUTO_FREE char *name = fb_pair_name(*variable);
        bool chooses = of_tuned &&
                       (strstr(name, "_algorithm") || strstr(name, "_rules_filename")) &&
                       !fb_list_has("0,ignore", fb_pair_value(*variable));
        if (PMPI_T_cvar_get_index(name + strlen(MCA), &index) != MPI_SUCCESS &&
            !is_of_closed_component(name + strlen(MCA)))
            fb_strings_add(
                found,
                "%s did nothing: this Open MPI has no such parameter; 'ompi_info --all' lists them",
                name);
        else if (chooses && !has_dynamic_rules())
            fb_strings_add(found, "%s did nothing: it needs " MCA "coll_tuned_use_dynamic_rules=1",
                           name);
        else if (chooses && strstr(name, "_rules_filename") &&
                 access(fb_pair_value(*variable), R_OK) != 0)
            fb_strings_add(found, "%s did nothing: %s cannot be read", name,
                           fb_pair_value(*variable));
        else if (chooses && !strcmp(name, own) && components->count &&
                 fb_list_has(WITHOUT_TUNED, components->items[0]))
            fb_strings_add(found, "%s did nothing: %s ran this collective, not coll/tuned", name,
                           components->items[0]);
    }
    if (started)
        PMPI_T_finalize();
}

#endif

static void check_other_mpi(const fb_settings *settings, fb_strings *found)
{
#ifdef OPEN_MPI
    const char *prefix = "MPIR_CVAR_";
#else
    const char *prefix = "OMPI_MCA_";
#endif
    for (size_t i = 0; i < settings->expected_environment.count; i++) {
        FB_AUTO_FREE char *name = fb_pair_name(settings->expected_environment.items[i]);
        if (fb_starts_with(name, prefix))
            fb_strings_add(found, "%s did nothing: it is for another MPI than %s", name,
                           fb_mpi_name().text);
    }
}

void fb_find_idle_settings(const fb_settings *settings, const fb_strings *transports,
                           FB_UNUSED const fb_strings *components, fb_strings *found)
{
    FB_AUTO_FREE char *used = fb_strings_join(transports, ",");
    check_ucx(settings, fb_is_off_ucx(used), found);
    check_nccl(settings, found);
    check_prefixes(settings, found);
    check_preloads(found);
    check_other_mpi(settings, found);
#ifdef OPEN_MPI
    check_open_mpi(settings, components, found);
#endif
}
