#include "launch/folder.h"

#include "base/files.h"
#include "base/hosts.h"
#include "launch/schedulers.h"
#include "records/record.h"
#include "records/tuning.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static json_t *key_of(const fb_cell *cell)
{
    return json_pack("{so,so,so}", "name", fb_json_string(cell->name), "arguments",
                     fb_json_strings(&cell->arguments), "settings",
                     fb_json_strings(&cell->settings));
}

static size_t number_of(fb_folder *folder, const json_t *key)
{
    FB_AUTO_FREE char *text = json_dumps(key, JSON_SORT_KEYS | JSON_ENCODE_ANY);
    return fb_map_at(&folder->keys, text)->index + 1;
}

static fb_status write_plan(const fb_folder *folder, fb_error *error)
{
    FB_AUTO_FREE char *line = fb_json_line(folder->plan);
    return fb_write_file(folder->plan_path, line, strlen(line), error);
}

fb_status fb_folder_stem(fb_folder *folder, const fb_cell *cell, size_t round, int repeat,
                         char **stem, fb_error *error)
{
    json_auto_t *key = key_of(cell);
    size_t known = folder->keys.count, number = number_of(folder, key);
    *stem = fb_format("%04zu-%04zu-%s%s%.0d", round + 1, number, fb_cell_benchmark_name(cell),
                      repeat ? "-again" : "", repeat);
    if (number <= known)
        return FB_OK;
    if (!json_object_get(folder->plan, "added_cells"))
        json_object_set_new(folder->plan, "added_cells", json_array());
    json_array_append(json_object_get(folder->plan, "added_cells"), key);
    return write_plan(folder, error);
}

/* Where the ranks run: the plan's hosts, else the batch job's, else this machine. */
static json_t *host_names(const fb_plan *plan)
{
    FB_AUTO(fb_strings) hosts = {0};
    char here[256] = "";
    fb_error unreadable;
    fb_strings_add_all(&hosts, &plan->hosts);
    if (!hosts.count)
        fb_allocated_hosts(&hosts, &unreadable);
    if (!hosts.count && gethostname(here, sizeof here - 1) == 0)
        fb_strings_add(&hosts, "%s", here);
    return fb_json_strings(&hosts);
}

static json_t *plan_record(const fb_plan *plan, const fb_matrix *matrix)
{
    json_t *keys = json_array(), *axes = json_object();
    bool uses_nccl = false;
    for (size_t i = 0; i < matrix->count; i++) {
        uses_nccl |= matrix->cells[i].uses_nccl;
        json_array_append_new(keys, key_of(&matrix->cells[i]));
        json_object_set(axes, matrix->cells[i].name, matrix->cells[i].axes);
    }
    json_t *record = json_pack(
        "{ss,si,ss,so,sI,sO,so,sO,sO,so,sO*,so,so,sO*,sO*,sb}", "type", "plan", "format",
        FB_RECORD_FORMAT, "purpose", plan->purpose == FB_FOR_SOAK ? "soak" : "run", "launcher",
        fb_json_string(plan->launcher ? plan->launcher : ""), "hosts",
        (json_int_t)plan->hosts.count, "axes", matrix->axes, "cells", keys, "files", matrix->files,
        "configure", matrix->configure, "host_names", host_names(plan), "ports", plan->ports,
        "cell_axes", axes, "inherited", fb_tuning_settings(uses_nccl), "survey", plan->survey,
        "switches", plan->switches, "find_slow", plan->find_slow);
    fb_json_put_flag(record, "uses_nccl", uses_nccl);
    fb_json_put(record, "figure", plan->figure);
    fb_json_put_flag(record, "higher_is_better", plan->higher_is_better);
    return record;
}

static char *host_list(const json_t *plan)
{
    FB_AUTO(fb_text) names = {0};
    fb_json_show(&names, json_object_get(plan, "host_names"));
    FB_AUTO(fb_strings) hosts = fb_split(fb_text_get(&names), ",");
    return fb_compress_hosts(&hosts);
}

/* The order counts too, since it decides which nodes a small launch gets. */
static fb_status check_hosts(const char *folder, const json_t *old, const json_t *new,
                             fb_error *error)
{
    if (!json_object_get(old, "host_names") ||
        json_equal(json_object_get(old, "host_names"), json_object_get(new, "host_names")))
        return FB_OK;
    FB_AUTO_FREE char *before = host_list(old), *now = host_list(new);
    return fb_fail(
        error, FB_USAGE,
        "%s holds launches on %.300s, but this command would launch on %.300s; resume on "
        "the same hosts, or choose another folder",
        folder, before, strcmp(before, now) ? now : "those hosts in another order");
}

/* The ranks inherit these from the shell, so they count as the command's own do. */
static fb_status check_inherited(const char *folder, const json_t *old, const json_t *new,
                                 fb_error *error)
{
    json_t *both[] = {json_object_get(old, "inherited"), json_object_get(new, "inherited")};
    const char *name = both[0] ? fb_json_first_difference(both[0], both[1]) : NULL;
    if (!name)
        return FB_OK;
    return fb_fail(error, FB_USAGE,
                   "%s was %.100s for the launches in %s, and is %.100s in this shell; set it as "
                   "it was, or choose another folder",
                   name, json_object_get(both[0], name) ? fb_json_get(both[0], name) : "unset",
                   folder, json_object_get(both[1], name) ? fb_json_get(both[1], name) : "unset");
}

/* The first argument at which two plans' cells differ, or NULL. */
static const char *changed_flag(const json_t *old, const json_t *new)
{
    const json_t *cells[] = {json_object_get(old, "cells"), json_object_get(new, "cells")};
    for (size_t c = 0; c < FB_MIN(json_array_size(cells[0]), json_array_size(cells[1])); c++) {
        const json_t *before = json_object_get(json_array_get(cells[0], c), "arguments"),
                     *now = json_object_get(json_array_get(cells[1], c), "arguments");
        for (size_t i = 0; i < FB_MAX(json_array_size(before), json_array_size(now)); i++)
            if (!json_equal(json_array_get(before, i), json_array_get(now, i)))
                return json_string_value(json_array_get(
                    json_array_size(now) < json_array_size(before) ? before : now, i));
    }
    return NULL;
}

static fb_status check_same(const char *folder, const json_t *old, const json_t *new,
                            fb_error *error)
{
    static const char *const keys[] = {"purpose", "launcher", "hosts",
                                       "cells",   "figure",   "higher_is_better"};
    const char *path;
    json_t *hash;
    FB_TRY(check_hosts(folder, old, new, error));
    if (changed_flag(old, new))
        return fb_fail(error, FB_USAGE,
                       "%s holds the results of another command, which differs at %.100s (see "
                       "'cells' in its plan.json); "
                       "repeat that command to resume, or choose another folder",
                       folder, changed_flag(old, new));

    for (size_t i = 0; i < FB_COUNT(keys); i++)
        if (json_object_get(old, keys[i]) != json_object_get(new, keys[i]) &&
            !json_equal(json_object_get(old, keys[i]), json_object_get(new, keys[i])))
            return fb_fail(error, FB_USAGE,
                           "%s holds the results of another command (see '%s' in its plan.json); "
                           "repeat that command to resume, or choose another folder",
                           folder, keys[i]);
    json_object_foreach (json_object_get(old, "files"), path, hash)
        if (!json_equal(hash, json_object_get(json_object_get(new, "files"), path)))
            return fb_fail(error, FB_USAGE,
                           "%s has changed since the launches in %s, so more would not be like "
                           "them; choose another folder",
                           path, folder);
    FB_TRY(check_inherited(folder, old, new, error));
    if (!json_object_get(old, "host_names"))
        fb_warn("%s does not say which hosts it was begun on, so check that these are the same",
                folder);
    return FB_OK;
}

fb_status fb_folder_lock(const char *path, int *lock, fb_error *error)
{
    FB_TRY(fb_make_folder(path, error));
    *lock = open(path, O_RDONLY | O_CLOEXEC);
    /* Some cluster file systems have no locks, which is no reason to stop. */
    if (flock(*lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return fb_fail(
            error, FB_USAGE,
            "another fabricbench is writing to %s; wait for it, or choose another folder", path);
    return FB_OK;
}

fb_status fb_folder_claim(fb_folder *folder, const fb_plan *plan, const fb_matrix *matrix,
                          fb_error *error)
{
    *folder = (fb_folder){.plan = plan_record(plan, matrix),
                          .plan_path = fb_format("%s/plan.json", plan->folder),
                          .lock = -1};
    FB_TRY(fb_folder_lock(plan->folder, &folder->lock, error));
    if (access(folder->plan_path, F_OK) != 0)
        FB_TRY(write_plan(folder, error));
    json_auto_t *wanted = folder->plan;
    folder->plan = json_load_file(folder->plan_path, 0, NULL);
    FB_TRY(check_same(plan->folder, folder->plan, wanted, error));

    size_t index;
    json_t *key;
    json_array_foreach (json_object_get(folder->plan, "cells"), index, key)
        number_of(folder, key);
    json_array_foreach (json_object_get(folder->plan, "added_cells"), index, key)
        number_of(folder, key);
    return FB_OK;
}

void fb_folder_free(fb_folder *folder)
{
    if (folder->plan_path)
        close(folder->lock);
    json_decref(folder->plan);
    free(folder->plan_path);
    fb_map_free(&folder->keys);
}
