#include "commands/tune/known_settings.h"

#include "base/files.h"
#include "base/units.h"
#include "catalog/selection.h"

#include <string.h>

static fb_status read_collective(const fb_yaml *node, fb_collective *collective, fb_error *error)
{
    const char *id = "", *bytes = "";
    int64_t number;
    FB_TRY(fb_yaml_expect_keys(node, "id|bytes", error));
    FB_TRY(fb_yaml_scalar(fb_yaml_get(node, "id"), &id, error));
    FB_TRY(fb_yaml_scalar(fb_yaml_get(node, "bytes"), &bytes, error));
    FB_TRY(fb_yaml_blame(node, fb_parse_count(id, 0, 100, &number, error), error));
    *collective = (fb_collective){.name = node->key, .id = (int)number};
    return fb_yaml_blame(
        node, fb_parse_choice(bytes, FB_CHOICES(FB_RULE_SIZES), &collective->bytes, error), error);
}

static fb_status read_entry(const fb_yaml *node, fb_strings *transports, fb_strings *candidates,
                            fb_error *error)
{
    FB_TRY(fb_yaml_expect_keys(node, "about|transports|try", error));
    FB_TRY(fb_yaml_strings(fb_yaml_get(node, "transports"), transports, error));
    FB_TRY(fb_yaml_strings(fb_yaml_get(node, "try"), candidates, error));
    for (size_t i = 0; i < candidates->count; i++) {
        FB_AUTO(fb_strings) settings = fb_split(candidates->items[i], " ");
        for (size_t k = 0; k < settings.count; k++)
            if (!strchr(settings.items[k], '='))
                return fb_yaml_fail(node, error, "'%s' is not NAME=VALUE", settings.items[k]);
    }
    return FB_OK;
}

fb_status fb_known_settings_load(fb_known_settings *known, fb_error *error)
{
    *known = (fb_known_settings){.path = fb_installed_path("share/fabricbench/tuning.yaml")};
    FB_TRY(fb_yaml_load(known->path, &known->file, error));
    FB_TRY(fb_yaml_expect_keys(&known->file, "settings|collectives", error));
    const fb_yaml *settings = fb_yaml_get(&known->file, "settings"),
                  *collectives = fb_yaml_get(&known->file, "collectives");
    if (!settings || settings->kind != FB_YAML_LIST || !collectives ||
        collectives->kind != FB_YAML_MAP)
        return fb_yaml_fail(&known->file, error,
                            "it needs a list of settings and a map of collectives");
    for (size_t i = 0; i < settings->count; i++) {
        FB_AUTO(fb_strings) transports = {0}, candidates = {0};
        FB_TRY(read_entry(&settings->items[i], &transports, &candidates, error));
    }
    for (size_t i = 0; i < collectives->count; i++)
        FB_TRY(read_collective(&collectives->items[i], &(fb_collective){0}, error));
    return FB_OK;
}

void fb_known_settings_free(fb_known_settings *known)
{
    fb_yaml_free(&known->file);
    free(known->path);
}

static bool applies(const fb_strings *wanted, const char *transport)
{
    fb_selection of_ucx;
    fb_error not_of_ucx;
    if (fb_starts_with(transport, FB_NCCL))
        return fb_strings_find(wanted, "nccl") >= 0 || fb_strings_find(wanted, transport) >= 0;
    if (!wanted->count)
        return !fb_parse_selection(transport, &of_ucx, &not_of_ucx);
    return fb_strings_find(wanted, fb_transport_family(transport)) >= 0;
}

fb_strings fb_known_candidates(const fb_known_settings *known, const fb_strings *transports)
{
    const fb_yaml *settings = fb_yaml_get(&known->file, "settings");
    fb_strings all = {0};
    for (size_t i = 0; i < settings->count; i++) {
        FB_AUTO(fb_strings) wanted = {0}, candidates = {0};
        fb_error checked_before;
        bool used = false;
        read_entry(&settings->items[i], &wanted, &candidates, &checked_before);
        for (size_t t = 0; t < transports->count; t++)
            used |= applies(&wanted, transports->items[t]);
        if (used)
            fb_strings_add_all(&all, &candidates);
    }
    return all;
}

bool fb_known_collective(const fb_known_settings *known, const char *benchmark,
                         fb_collective *collective)
{
    const fb_yaml *node = fb_yaml_get(fb_yaml_get(&known->file, "collectives"), benchmark);
    fb_error checked_before;
    return node && !read_collective(node, collective, &checked_before);
}
