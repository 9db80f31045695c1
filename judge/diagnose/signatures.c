#include "judge/diagnose/signatures.h"

#include "base/files.h"
#include "formats/yaml.h"

#include <stddef.h>
#include <stdlib.h>

static fb_status read_text(const fb_yaml *entry, const char *key, char **copy, fb_error *error)
{
    const char *text = "";
    FB_TRY(fb_yaml_scalar(fb_yaml_get(entry, key), &text, error));
    *copy = fb_copy(text);
    return *text ? FB_OK : fb_yaml_fail(entry, error, "a signature needs a '%s'", key);
}

static fb_status read_pairs(const fb_yaml *pairs, const char *what, fb_strings *keys,
                            fb_strings *values, fb_error *error)
{
    for (size_t i = 0; pairs && i < FB_MAX(pairs->count, 1); i++) {
        if (pairs->kind != FB_YAML_MAP || !pairs->count || i == FB_MOST_NOTES ||
            !pairs->items[i].text || !*pairs->items[i].text)
            return fb_yaml_fail(pairs, error, "'%s' takes up to %d pairs of %s", pairs->key,
                                FB_MOST_NOTES, what);
        fb_strings_add(keys, "%s", pairs->items[i].key);
        fb_strings_add(values, "%s", pairs->items[i].text);
    }
    return FB_OK;
}

/* What the message settles, or what it leaves open. */
static fb_status read_meaning(const fb_yaml *entry, fb_signature *signature, fb_error *error)
{
    bool is_open = fb_yaml_get(entry, "means");
    const char *role = is_open ? "symptom" : "cause";
    if (is_open && fb_yaml_get(entry, "cause"))
        return fb_yaml_fail(entry, error, "a signature has 'cause' or 'means', not both");
    FB_TRY(read_text(entry, is_open ? "means" : "cause", &signature->means, error));
    FB_TRY(read_pairs(fb_yaml_get(entry, "possible"), "a cause and its check", &signature->possible,
                      &signature->checks, error));
    FB_TRY(fb_yaml_scalar(fb_yaml_get(entry, "role"), &role, error));
    FB_TRY(fb_yaml_blame(
        entry, fb_parse_choice(role, FB_CHOICES(FB_ROLES), &signature->role, error), error));
    if (signature->role == FB_CAUSE && (is_open || signature->possible.count))
        return fb_yaml_fail(entry, error,
                            "a settled cause has 'cause', and no 'means' or 'possible'");
    if (signature->possible.count && !fb_yaml_get(entry, "remedy"))
        return FB_OK;
    return read_text(entry, "remedy", &signature->remedy, error);
}

/* The keys that take a list of texts. */
static const struct {
    const char *key;
    size_t offset;
} text_lists[] = {
#define LIST(member) \
    { \
#member, offsetof(fb_signature, member) \
    }
    LIST(prints), LIST(top_frame), LIST(beside),     LIST(unless),
    LIST(with),   LIST(without),   LIST(fatal_with),
#undef LIST
};

static fb_strings *text_list(fb_signature *signature, size_t index)
{
    return (fb_strings *)((char *)signature + text_lists[index].offset);
}

static fb_status read_signature(const fb_yaml *entry, fb_signature *signature, fb_error *error)
{
    const char *kind = "";
    FB_TRY(fb_yaml_expect_keys(
        entry,
        "name|prints|top_frame|beside|unless|with|without|fatal_with|role|kind|"
        "may_follow|last_resort|general|any_level|cause|means|possible|remedy|notes|source",
        error));
    FB_TRY(read_text(entry, "name", &signature->name, error));
    FB_TRY(read_meaning(entry, signature, error));
    FB_TRY(fb_yaml_scalar(fb_yaml_get(entry, "kind"), &kind, error));
    for (size_t i = 0; i < FB_COUNT(text_lists); i++)
        FB_TRY(
            fb_yaml_strings(fb_yaml_get(entry, text_lists[i].key), text_list(signature, i), error));
    FB_TRY(fb_yaml_switch(fb_yaml_get(entry, "general"), &signature->general, error));
    FB_TRY(fb_yaml_switch(fb_yaml_get(entry, "may_follow"), &signature->may_follow, error));
    FB_TRY(fb_yaml_switch(fb_yaml_get(entry, "last_resort"), &signature->last_resort, error));
    FB_TRY(fb_yaml_switch(fb_yaml_get(entry, "any_level"), &signature->any_level, error));
    FB_TRY(read_pairs(fb_yaml_get(entry, "notes"), "a text and a sentence", &signature->note_texts,
                      &signature->notes, error));
    if (!signature->prints.count && !signature->top_frame.count)
        return fb_yaml_fail(entry, error, "a signature needs 'prints', the text to look for");
    signature->kind = fb_outcome_named(kind);
    if (*kind && (signature->kind < FB_LAUNCH_CRASH || signature->kind > FB_LAUNCH_CORRUPT))
        return fb_yaml_fail(entry, error, "'kind' is crash, hang or corrupt");
    return FB_OK;
}

static fb_status read_table(fb_signatures *table, const fb_yaml *root, fb_error *error)
{
    const fb_yaml *list = fb_yaml_get(root, "signatures");
    FB_TRY(fb_yaml_expect_keys(root, "signatures", error));
    if (!list || list->kind != FB_YAML_LIST)
        return fb_yaml_fail(root, error, "expected 'signatures:' and a list under it");
    for (size_t i = 0; i < list->count; i++) {
        FB_PUSH(table->items, table->count, (fb_signature){0});
        FB_TRY(read_signature(&list->items[i], &table->items[table->count - 1], error));
    }
    return FB_OK;
}

fb_status fb_signatures_load(fb_signatures *table, const fb_strings *extra, fb_error *error)
{
    const char *site = getenv("FABRICBENCH_SIGNATURES");
    FB_AUTO(fb_strings) paths = {0}, from_site = fb_split(site ? site : "", ":");
    FB_AUTO_FREE char *own = fb_installed_path("share/fabricbench/signatures.yaml");
    *table = (fb_signatures){0};
    fb_strings_add_all(&paths, extra);
    fb_strings_add_all(&paths, &from_site);
    fb_strings_add(&paths, "%s", own);
    for (size_t i = 0; i < paths.count; i++) {
        FB_AUTO(fb_yaml) root = {0};
        FB_TRY(fb_yaml_load(paths.items[i], &root, error));
        FB_TRY(read_table(table, &root, error));
        for (size_t k = 0; i + 1 < paths.count && k < table->count; k++)
            table->items[k].any_level = true;
    }
    return FB_OK;
}

void fb_signatures_free(fb_signatures *table)
{
    for (size_t i = 0; i < table->count; i++) {
        fb_signature *signature = &table->items[i];
        free(signature->name);
        free(signature->means);
        fb_strings_free(&signature->possible);
        fb_strings_free(&signature->checks);
        free(signature->remedy);
        for (size_t k = 0; k < FB_COUNT(text_lists); k++)
            fb_strings_free(text_list(signature, k));
        fb_strings_free(&signature->note_texts);
        fb_strings_free(&signature->notes);
    }
    free(table->items);
}
