#include "commands/gate/alike_sides.h"

#include "base/alloc.h"
#include "results/model/series_key.h"

#include <string.h>

/* Components that may hand a collective on to another, whose name is then hidden. */
#define WRAPPERS "coll/cuda,coll/accelerator,coll/monitoring,coll/sync,coll/han,pml/monitoring"

#define UCP_SETTINGS \
    "UCX_RNDV_,UCX_MIN_RNDV_,UCX_MAX_RNDV_,UCX_MAX_EAGER_,UCX_MAX_RMA_,UCX_ZCOPY_,UCX_BCOPY_," \
    "UCX_PROTO_,UCX_TM_,UCX_RMA_,UCX_ATOMIC_MODE,UCX_MULTI_,UCX_KEEPALIVE_,UCX_UNIFIED_MODE," \
    "UCX_ADAPTIVE_PROGRESS"

/* What cannot act on the data of an API that lies below its owner. */
static const struct {
    const char *apis, *prefixes, *passed;
} bypasses[] = {
    {"raw,verbs", "--ucx,UCX_,OMPI_MCA_", "UCX nor the MPI"},
    {"raw,verbs,uct", "OMPI_MCA_," UCP_SETTINGS, "UCP nor the MPI"},
};

/* The settings with each prefix act only where one of these transports, or families of them, is in
 * use. */
static const struct {
    const char *prefixes, *families;
} owners[] = {
    {"UCX_TCP_", "tcp"},
    {"UCX_RC_", "rc,dc"},
    {"UCX_DC_", "dc"},
    {"UCX_UD_", "ud"},
    {"UCX_IB_", "rc,dc,ud"},
    {"UCX_NET_DEVICES,UCX_MAX_RNDV_RAILS,UCX_MAX_EAGER_RAILS", "tcp,rc,dc,ud"},
    {"UCX_MM_,UCX_SM_,UCX_CMA_,UCX_XPMEM_,UCX_KNEM_", "shm,cuda_ipc"},
    /* Either may announce what the others carry. */
    {"UCX_POSIX_", "posix,cma,xpmem,knem,cuda_ipc"},
    {"UCX_SYSV_", "sysv,cma,xpmem,knem,cuda_ipc"},
    {"UCX_CUDA_IPC_", "cuda_ipc"},
    {"OMPI_MCA_btl_", "not-ucx"},
    {"OMPI_MCA_pml_ucx_,OMPI_MCA_osc_ucx_", "self,shm,tcp,rc,dc,ud,cuda_ipc"},
};

/* What two sides were seen to use. */
typedef struct used {
    fb_strings families, components, apis;
    bool devices, all_known;
} used;

static void used_free(used *u)
{
    fb_strings_free(&u->families);
    fb_strings_free(&u->components);
    fb_strings_free(&u->apis);
}

static void add_used(used *u, const fb_results *results)
{
    for (const fb_series *s = results->series; s < results->series + results->series_count; s++) {
        const char *carrier = fb_key_value(s, "carrier");
        fb_add_each_once(&u->families, s->setup->transport.used);
        fb_add_each_once(&u->families, carrier);
        fb_add_each_once(&u->components, s->setup->transport.component);
        fb_strings_add_once(&u->apis, s->setup->api);
        u->devices |= *s->setup->transport.devices;
        u->all_known &= *carrier && !fb_list_has(carrier, "offloaded");
    }
}

static bool has_any(const fb_strings *found, const char *list)
{
    bool any = false;
    for (size_t i = 0; i < found->count; i++)
        any |= fb_list_has(list, found->items[i]);
    return any;
}

static bool has_prefix(const char *setting, const char *list)
{
    FB_AUTO(fb_strings) prefixes = fb_split(list, ",");
    bool found = false;
    for (size_t i = 0; i < prefixes.count; i++)
        found |= fb_starts_with(setting, prefixes.items[i]);
    return found;
}

static char *unused_transport(const char *setting, const used *u)
{
    for (size_t i = 0; i < FB_COUNT(bypasses); i++) {
        bool all = u->apis.count && has_prefix(setting, bypasses[i].prefixes);
        for (size_t a = 0; a < u->apis.count; a++)
            all &= fb_list_has(bypasses[i].apis, u->apis.items[a]);
        if (all)
            return fb_format("%s did nothing: --api %s uses neither %s", setting, u->apis.items[0],
                             bypasses[i].passed);
    }
    for (size_t i = 0; u->all_known && i < FB_COUNT(owners); i++) {
        if (has_prefix(setting, owners[i].prefixes) && !has_any(&u->families, owners[i].families)) {
            FB_AUTO_FREE char *carriers = fb_strings_join(&u->families, ",");
            return fb_format("%s did nothing: it is for %s, and the data went over %s; choose "
                             "another --transport",
                             setting, owners[i].families, carriers);
        }
    }
    return NULL;
}

/* A run names its collectives' component always, and the others where they are not UCX's. */
static char *unused_component(const char *setting, const used *u)
{
    char framework[8], name[32];
    if (sscanf(setting, "OMPI_MCA_%7[a-z]_%31[a-z0-9]", framework, name) != 2 ||
        !fb_list_has("coll,pml,osc", framework) || fb_list_has("base,ucx", name) || !u->all_known ||
        has_any(&u->components, WRAPPERS))
        return NULL;
    FB_AUTO_FREE char *component = fb_format("%s/%s", framework, name),
                      *ran = fb_strings_join(&u->components, ",");
    if (has_any(&u->components, component))
        return NULL;
    return fb_format(
        "%s did nothing: %s ran on neither side%s%s%s; name a benchmark that it serves, "
        "and give it the highest priority, as with --env OMPI_MCA_%s_%s_priority=100",
        setting, component, *ran ? " (they used " : "", ran, *ran ? ")" : "", framework, name);
}

static char *idle_setting(const char *name, const fb_results *results)
{
    FB_AUTO_FREE char *start = fb_format("%s did nothing", name);
    for (size_t s = 0; s < results->series_count; s++) {
        FB_AUTO(fb_strings) idle = fb_idle_settings(&results->series[s]);
        for (size_t i = 0; i < idle.count; i++)
            if (fb_starts_with(idle.items[i], start))
                return fb_copy(idle.items[i]);
    }
    return NULL;
}

/* The path of the libucp that it loaded, or "". */
static const char *ucp_of(const fb_results *results)
{
    FB_FOR_FIELDS (library, results->series->setup->stack.libraries)
        if (fb_starts_with(basename(library->name), "libucp."))
            return library->name;
    return "";
}

char *fb_why_setting_did_nothing(const char *name, const fb_results *results)
{
    FB_AUTO(used) u = {.all_known = true};
    char *why = idle_setting(name, results);
    add_used(&u, results);
    return why || !results->sample_count ? why : unused_transport(name, &u);
}

/* Whether a side has the same without that option. */
static bool goes_without_saying(const char *option, const char *name, const fb_cell *other)
{
    const char *inherited = getenv(name);
    if (fb_starts_with(option, "--env="))
        return inherited && !strcmp(inherited, fb_pair_value(fb_pair_value(option))) &&
               !fb_pairs_get(&other->settings, name);
    return !strcmp(option, "--api=mpi") && !other->api;
}

/* Adds those of a side's options that the other lacks: "--ucx", or the name of a setting. */
static void add_own_options(fb_strings *names, const fb_cell_group *groups, size_t count,
                            size_t side)
{
    for (const fb_cell_group *group = groups; group < groups + count; group++) {
        const fb_strings *options = &group->cells[side]->options;
        for (size_t i = 0; i < options->count; i++) {
            const char *option = options->items[i];
            FB_AUTO_FREE char *name =
                fb_pair_name(fb_starts_with(option, "--env=") ? fb_pair_value(option) : option);
            if (fb_strings_find(&group->cells[!side]->options, option) < 0 &&
                !goes_without_saying(option, name, group->cells[!side]))
                fb_strings_add_once(names, name);
        }
    }
}

static bool have_one_build(const fb_cell_group *group)
{
    return !strcmp(group->cells[0]->build->bin, group->cells[1]->build->bin);
}

fb_status fb_check_sides_differ(const fb_cell_group *groups, size_t count, fb_error *error)
{
    FB_AUTO(fb_strings) names = {0};
    for (size_t s = 0; s < 2; s++)
        add_own_options(&names, groups, count, s);
    if (!names.count)
        return fb_fail(
            error, FB_UNAVAILABLE,
            "the sides do not differ; give one of them another --ucx, --build or setting");
    if (names.count == 1 && !strcmp(names.items[0], "--build") && have_one_build(groups))
        return fb_fail(error, FB_UNAVAILABLE,
                       "--build would do nothing: both sides are %s; give two builds",
                       groups->cells[0]->build->bin);
    return FB_OK;
}

static char *why_alike(const char *name, const fb_cell_group *group, const used *u,
                       const fb_results *base, const fb_results *new)
{
    if (!strcmp(name, "--ucx") && *ucp_of(new) && !strcmp(ucp_of(base), ucp_of(new)))
        return fb_format("--ucx did nothing: both sides loaded %s; give two installations",
                         ucp_of(new));
    if (!strcmp(name, "--build") && have_one_build(group))
        return fb_copy("--build did nothing: both sides are one build");
    if (u->all_known && !u->devices && !strcmp(name, "--device"))
        return fb_copy("--device did nothing: neither side used a network device; name a network "
                       "--transport alone, or two --hosts");
    char *why = unused_transport(name, u);
    return why ? why : unused_component(name, u);
}

char *fb_why_side_did_nothing(const fb_cell_group *groups, size_t count, size_t side,
                              const fb_results *base, const fb_results *new)
{
    FB_AUTO(fb_strings) names = {0};
    FB_AUTO(used) u = {.all_known = true};
    char *why = NULL;
    add_own_options(&names, groups, count, side);
    for (size_t i = 0; !why && i < names.count; i++)
        why = idle_setting(names.items[i], side ? new : base);
    if (why || !side || !base->sample_count || !new->sample_count)
        return why;
    add_own_options(&names, groups, count, 0);
    add_used(&u, base);
    add_used(&u, new);
    /* One difference that acted is enough. */
    for (size_t i = 0; i < names.count && (why || !i); i++) {
        free(why);
        why = why_alike(names.items[i], groups, &u, base, new);
    }
    return why;
}
