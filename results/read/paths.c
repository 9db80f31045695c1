/* Finds the files behind the paths that a user names. */
#include "base/map.h"
#include "network/wiring.h"
#include "records/profile.h"
#include "results/logs/log_facts.h"
#include "results/logs/logs.h"
#include "results/read/file_kind.h"
#include "results/read/reader.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define OR_MOVE "or move it out of the results"
enum { MAX_DEPTH = 16 };

typedef struct walk {
    const fb_sink *sink;
    fb_map *seen; /* by device and inode, so that nothing is read twice */
    fb_source source;
} walk;

static bool is_named(const FTSENT *entry, const char *pattern)
{
    return !fnmatch(pattern, entry->fts_name, FNM_EXTMATCH | FNM_CASEFOLD);
}

/* Whether the folder `up` from the entry's own is one that a runner writes. */
static bool has_plan(const FTSENT *entry, const char *up)
{
    FB_AUTO_FREE char *plan =
        fb_format("%.*s%splan.json", entry->fts_pathlen - entry->fts_namelen, entry->fts_path, up);
    return access(plan, F_OK) == 0;
}

/* A runner's logs and drafts may echo what its result files hold. Its plan shows what is missing.
 */
static bool is_runners_own(const FTSENT *entry)
{
    if (is_named(entry, "@(" FB_KEPT_TOPOLOGY "|" FB_KEPT_ROUTES ")"))
        return has_plan(entry, "");
    if (is_named(entry, "logs"))
        return access(entry->fts_path, R_OK | X_OK) != 0 && has_plan(entry, "");
    if (!is_named(entry, "@(+([0-9])-+([0-9])-|probe.)*"))
        return false;
    return is_named(entry, "*.part")
               ? has_plan(entry, "")
               : !is_named(entry, "*.jsonl") && is_named(entry->fts_parent, "?(*/)logs") &&
                     has_plan(entry, "../");
}

/* Only what is known to be no result. Whatever else cannot be read is an error. */
static bool is_passed_over(const FTSENT *entry)
{
    /* Copies and the bookkeeping of other programs: .snapshot, .git, macOS's ._NAME, Emacs's
     * .#NAME. */
    if (is_named(entry,
                 "@(.[_#]*|.!(*.jsonl)|lost+found|" FB_PROFILE_SUMMARY "|" FB_NOT_PROFILED ")") ||
        is_runners_own(entry))
        return true;
    if (entry->fts_info == FTS_DEFAULT)
        return !is_named(entry, "*.jsonl");
    return entry->fts_info != FTS_D && entry->fts_info != FTS_DNR &&
           fb_is_named_as_no_result(entry->fts_name);
}

static fb_status read_entry(walk *w, const FTSENT *entry, fb_error *error)
{
    const char *path = entry->fts_path;
    if (entry->fts_level && entry->fts_info == FTS_DEFAULT)
        return fb_fail(error, FB_USAGE, "%s is not a regular file; name it directly, " OR_MOVE,
                       path);
    if (entry->fts_info == FTS_F && fb_is_packed(path))
        return fb_is_named_as_no_result(basename(path))
                   ? FB_OK
                   : fb_fail(error, FB_USAGE,
                             "%s is packed, and may hold results; unpack it, " OR_MOVE, path);
    /* Mostly the data of a plot, objects and drafts, whose rows of numbers would only give
     * warnings. */
    if (entry->fts_level && is_named(entry, "*.@(dat|o|part)")) {
        bool has_results;
        FB_TRY(fb_find_any_result(path, &has_results, error));
        if (!has_results)
            return FB_OK;
        if (is_named(entry, "*.part"))
            return fb_fail(error, FB_USAGE,
                           "%s is an unfinished copy of results; copy it again, " OR_MOVE, path);
    }
    return fb_read_file(path, w->sink, &w->source, error);
}

static bool seen_before(walk *w, const struct stat *file)
{
    char key[48];
    snprintf(key, sizeof key, "%lx:%lx", (unsigned long)file->st_dev, (unsigned long)file->st_ino);
    return !fb_map_add(w->seen, key);
}

static int natural_order(const FTSENT **a, const FTSENT **b)
{
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static fb_status read_path(walk *w, char *path, fb_error *error)
{
    FTS *tree = fts_open((char *[]){path, NULL}, FTS_LOGICAL, natural_order);
    if (!tree)
        return fb_fail(error, FB_USAGE, "cannot read %s: %s", path, strerror(errno));
    fb_status status = FB_OK;
    for (FTSENT *entry; !status && (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_DP || (entry->fts_level && is_passed_over(entry))) {
            fts_set(tree, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_SLNONE) {
            status =
                fb_fail(error, FB_USAGE, "%s is a broken link; mend it, " OR_MOVE, entry->fts_path);
        } else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR ||
                   (entry->fts_info == FTS_NS && entry->fts_level)) {
            status = fb_fail(error, FB_USAGE, "cannot read %s: %s%s", entry->fts_path,
                             strerror(entry->fts_errno),
                             entry->fts_errno == EACCES
                                 ? "; get access to it and its folder (chmod -R a+rX), " OR_MOVE
                                 : "");
        } else if (entry->fts_info != FTS_NS && seen_before(w, entry->fts_statp)) {
            w->source.found++;
            w->source.has_metric = true;
            fts_set(tree, entry, FTS_SKIP);
        } else if (entry->fts_info != FTS_D) {
            status = read_entry(w, entry, error);
        } else if (entry->fts_level > MAX_DEPTH) {
            status = fb_fail(error, FB_USAGE, "%s is more than %d folders deep; name it directly",
                             entry->fts_path, MAX_DEPTH);
        }
    }
    fts_close(tree);
    return status;
}

static fb_status read_with_facts(walk *w, const char *argument, fb_error *error)
{
    const char *at = fb_facts_in_path(argument);
    FB_AUTO_FREE char *path =
        fb_format("%.*s", (int)(at ? (size_t)(at - argument) : strlen(argument)), argument);
    json_auto_t *facts = json_object();
    w->source.facts = facts;
    if (at && fb_parse_facts(at, facts, error))
        return fb_error_at(error, "%s", path);
    FB_TRY(read_path(w, path, error));
    if (w->source.found && !w->source.has_metric && json_object_get(facts, "metric"))
        return fb_fail(error, FB_USAGE, "%s has no figures of %s", path,
                       fb_json_get(facts, "metric"));
    return FB_OK;
}

fb_status fb_read_paths(const fb_strings *paths, const fb_sink *sink, fb_error *error)
{
    FB_AUTO(fb_map) seen = {0};
    size_t total = 0;
    const char *foreign = NULL, *named = NULL;
    if (!paths->count)
        return fb_fail(error, FB_USAGE,
                       "name the results to read: files, folders, or logs of " FB_LOG_TOOLS);
    for (size_t i = 0; i < paths->count; i++) {
        walk w = {.sink = sink, .seen = &seen};
        FB_TRY(read_with_facts(&w, paths->items[i], error));
        total += w.source.found;
        if (!foreign) {
            foreign = w.source.foreign;
            named = paths->items[i];
        }
        if (!w.source.found && paths->count > 1 && !fb_ends_with(paths->items[i], "plan.json"))
            fb_warn("%s holds no results", paths->items[i]);
    }
    if (!total && foreign)
        return fb_fail(
            error, FB_USAGE,
            "%s holds no results that can be read: it is output of %s, and not of " FB_LOG_TOOLS,
            named, foreign);
    if (!total)
        return fb_fail(error, FB_USAGE,
                       "%s holds no results: no fabricbench records, and no table of " FB_LOG_TOOLS,
                       named);
    return FB_OK;
}
