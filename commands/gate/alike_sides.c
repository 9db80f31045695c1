#include "commands/gate/alike_sides.h"

#include "base/alloc.h"
#include "results/model/series_key.h"

#include <string.h>

/* Components that may hand a collective on to another, whose name is then hidden. */
#define WRAPPERS "coll/cuda,coll/accelerator,coll/monitoring,coll/sync,coll/han"

/* The settings with each prefix act only where one of these families of transports is in use. */
static const struct {
    const char *prefixes, *families;
} owners[] = {
    {"UCX_TCP_", "tcp"},
    {"UCX_RC_", "rc,dc"},
    {"UCX_DC_", "dc"},
    {"UCX_UD_", "ud"},
    {"UCX_IB_", "rc,dc,ud"},
    {"UCX_MM_,UCX_SM_,UCX_POSIX_,UCX_SYSV_,UCX_CMA_,UCX_XPMEM_,UCX_KNEM_", "shm,cuda_ipc"},
    {"UCX_CUDA_IPC_", "cuda_ipc"},
    {"OMPI_MCA_btl_", "not-ucx"},
};

/* What two sides were seen to use. */
typedef struct used {
    fb_strings families, components;
    bool devices, all_known;
} used;

static void used_free(used *u)
{
    fb_strings_free(&u->families);
    fb_strings_free(&u->components);
}

static void add_used(used *u, const fb_results *results)
{
    for (const fb_series *s = results->series; s < results->series + results->series_count; s++) {
        const json_t *transport = json_object_get(s->record, "transport");
        const char *carrier = fb_key_value(s, "carrier");
        fb_add_each_once(&u->families, carrier);
        fb_add_each_once(&u->components, fb_json_get(transport, "component"));
        u->devices |= json_object_get(transport, "devices") != NULL;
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

static char *unused_transport(const char *setting, const used *u)
{
    for (size_t i = 0; i < FB_COUNT(owners); i++) {
        FB_AUTO(fb_strings) prefixes = fb_split(owners[i].prefixes, ",");
        for (size_t p = 0; p < prefixes.count; p++) {
            if (!fb_starts_with(setting, prefixes.items[p]) ||
                has_any(&u->families, owners[i].families))
                continue;
            FB_AUTO_FREE char *carriers = fb_strings_join(&u->families, ",");
            return fb_format("%s did nothing: it is for %s, and both sides went over %s; choose "
                             "another --transport",
                             setting, owners[i].families, carriers);
        }
    }
    return NULL;
}

static char *unused_component(const char *setting, const used *u)
{
    const char *prefix = "OMPI_MCA_coll_";
    if (!fb_starts_with(setting, prefix) || has_any(&u->components, WRAPPERS))
        return NULL;
    const char *name = setting + strlen(prefix);
    FB_AUTO_FREE char *component = fb_format("coll/%.*s", (int)strcspn(name, "_"), name),
                      *ran = fb_strings_join(&u->components, ",");
    if (!strcmp(component, "coll/base") || has_any(&u->components, component))
        return NULL;
    return fb_format(
        "%s did nothing: %s ran on neither side (%s%s); name a collective, and give it "
        "the highest priority, as with --env %s%s_priority=100",
        setting, component, *ran ? "they used " : "there was no collective", ran, prefix,
        component + strlen("coll/"));
}

static char *idle_setting(const char *axis, const fb_results *results)
{
    FB_AUTO_FREE char *start = fb_format("%s%s did nothing", strcmp(axis, "ucx") ? "" : "--", axis);
    for (size_t s = 0; s < results->series_count; s++) {
        FB_AUTO(fb_strings) idle = fb_idle_settings(&results->series[s]);
        for (size_t i = 0; i < idle.count; i++)
            if (fb_starts_with(idle.items[i], start))
                return fb_copy(idle.items[i]);
    }
    return NULL;
}

static const char *ucx_folder(const fb_results *results)
{
    return fb_json_get(json_object_get(results->series->record, "stack"), "ucx_path");
}

char *fb_why_axis_did_nothing(const char *axis, const fb_results *base, const fb_results *own)
{
    char *why = idle_setting(axis, own);
    if (why || base == own || !base->sample_count || !own->sample_count)
        return why;
    if (!strcmp(axis, "ucx") && *ucx_folder(own) && !strcmp(ucx_folder(base), ucx_folder(own)))
        return fb_format("--ucx did nothing: both sides loaded UCX from %s; give two installations",
                         ucx_folder(own));
    FB_AUTO(used) u = {.all_known = true};
    add_used(&u, base);
    add_used(&u, own);
    if (u.all_known && !u.devices && !strcmp(axis, "device"))
        return fb_copy("--device did nothing: neither side used a network device; name a network "
                       "--transport alone, or two --hosts");
    why = u.all_known ? unused_transport(axis, &u) : NULL;
    return why ? why : unused_component(axis, &u);
}
