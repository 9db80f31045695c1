#include "results/model/other_settings.h"

#include <string.h>

/* From the shell of its runner, which is on record even if no rank came to say what it had. */
static json_t *inherited(const fb_results *results, const fb_run *run)
{
    FB_AUTO_FREE char *folder =
        fb_format("%.*s", (int)(basename(run->path) - run->path), run->path);
    return json_object_get(json_object_get(results->plans, folder), "inherited");
}

/* What rank 0 had, also through a launcher's flags. The MPI's settings differ by launcher, and
 * those that --transport and --device set differ by what is broken. */
static json_t *seen_by_ranks(const fb_run *run)
{
    json_t *settings = json_copy(json_object_get(run->record, "settings")), *value;
    bool sets_tls = *fb_json_get(json_object_get(run->record, "transport"), "requested"),
         sets_devices = *fb_json_get(json_object_get(run->record, "params"), "device");
    const char *name;
    void *next;
    json_object_foreach_safe (settings, next, name, value)
        if (!(fb_starts_with(name, "UCX_") || fb_starts_with(name, "MPI_UCX_")) ||
            (sets_tls && fb_list_has("UCX_TLS,MPI_UCX_TLS", name)) ||
            (sets_devices && fb_list_has("UCX_NET_DEVICES,MPI_UCX_NET_DEVICES", name)))
            json_object_del(settings, name);
    return settings;
}

static char *difference(json_t *earlier, json_t *later)
{
    const char *name = earlier && later ? fb_json_first_difference(earlier, later) : NULL;
    return name ? fb_format("%s %.100s where it was %.100s", name,
                            json_object_get(later, name) ? fb_json_get(later, name) : "unset",
                            json_object_get(earlier, name) ? fb_json_get(earlier, name) : "unset")
                : NULL;
}

char *fb_other_settings(const fb_results *results, const fb_run *earlier, const fb_run *later)
{
    char *found = difference(inherited(results, earlier), inherited(results, later));
    if (found)
        return found;
    json_auto_t *before = seen_by_ranks(earlier), *now = seen_by_ranks(later);
    return difference(before, now);
}
