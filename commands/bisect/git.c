#include "commands/bisect/git.h"

#include "base/process.h"

#include <string.h>

/* The mark tells these lines from git's warnings. */
#define MARK "commit\t"
#define FORMAT "--format=commit%x09%H %P%x09%s"

void fb_commits_free(fb_commits *commits)
{
    for (size_t i = 0; i < commits->count; i++) {
        free(commits->items[i].id);
        free(commits->items[i].subject);
        fb_strings_free(&commits->items[i].parents);
    }
    free(commits->items);
}

static fb_status git(const char *folder, const char *const *arguments, fb_strings *lines,
                     fb_error *error)
{
    FB_AUTO(fb_strings) words = fb_split("git -C", " ");
    FB_AUTO(fb_text) said = {0};
    fb_strings_add(&words, "%s", folder);
    for (const char *const *word = arguments; *word; word++)
        fb_strings_add(&words, "%s", *word);
    int code = fb_capture(words.items, NULL, 0, &said);
    *lines = fb_split(fb_text_get(&said), "\n");
    if (code)
        return fb_fail(error, code == FB_NOT_FOUND ? FB_UNAVAILABLE : FB_USAGE,
                       "git %s failed in %s: %s", arguments[0], folder,
                       lines->count ? lines->items[0] : "");
    return FB_OK;
}
#define GIT(folder, lines, error, ...) \
    git(folder, (const char *const[]){__VA_ARGS__, NULL}, lines, error)

fb_status fb_git_open(const char *folder, char **repository, fb_error *error)
{
    FB_AUTO(fb_strings) variables = {0}, lines = {0};
    /* A hook sets these, and they would point the git of a build at the user's own checkout. */
    FB_TRY(GIT("/", &variables, error, "rev-parse", "--local-env-vars"));
    for (size_t i = 0; i < variables.count; i++)
        if (!fb_starts_with(variables.items[i], "GIT_CONFIG"))
            unsetenv(variables.items[i]);
    FB_TRY(GIT(folder, &lines, error, "rev-parse", "--git-common-dir"));
    const char *found = lines.count ? lines.items[lines.count - 1] : "";
    FB_AUTO_FREE char *path = *found == '/' ? fb_copy(found) : fb_format("%s/%s", folder, found);
    if (!(*repository = realpath(path, NULL)))
        return fb_fail(error, FB_USAGE, "%s is not in a git repository", folder);
    return FB_OK;
}

static void add_commits(fb_commits *commits, const fb_strings *lines)
{
    for (size_t i = 0; i < lines->count; i++) {
        if (!fb_starts_with(lines->items[i], MARK))
            continue;
        char *subject = lines->items[i] + strlen(MARK), *parents = strsep(&subject, "\t");
        const char *id = strsep(&parents, " ");
        FB_PUSH(commits->items, commits->count,
                (fb_commit){fb_copy(id), fb_copy(subject ? subject : ""),
                            fb_split(parents ? parents : "", " ")});
    }
}

fb_status fb_git_resolve(const char *folder, const char *revision, fb_commits *commits,
                         fb_error *error)
{
    FB_AUTO(fb_strings) lines = {0};
    FB_AUTO_FREE char *name = fb_format("%s^{commit}", revision);
    size_t before = commits->count;
    if (*revision != '-' && !strstr(revision, "..") &&
        !GIT(folder, &lines, error, "rev-list", "-n1", FORMAT, name, "--"))
        add_commits(commits, &lines);
    if (commits->count == before)
        return fb_fail(error, FB_USAGE,
                       "'%s' names no commit in %s; give a tag, a branch or a hash, and fetch it "
                       "if the clone is shallow",
                       revision, folder);
    return FB_OK;
}

fb_status fb_git_line(const char *repository, const char *first, const char *last,
                      fb_commits *commits, fb_error *error)
{
    FB_AUTO(fb_strings) lines = {0};
    FB_AUTO(fb_commits) line = {0};
    FB_AUTO_FREE char *range = fb_format("%s..%s", first, last);
    FB_TRY(GIT(repository, &lines, error, "rev-list", "--first-parent", "--reverse", FORMAT, range,
               "--"));
    add_commits(&line, &lines);
    if (line.count && line.items->parents.count && fb_strings_find(&line.items->parents, first) < 0)
        FB_TRY(fb_git_resolve(repository, line.items->parents.items[0], commits, error));
    for (size_t i = 0; i < line.count; i++)
        FB_PUSH(commits->items, commits->count, line.items[i]);
    line.count = 0;
    return FB_OK;
}

fb_status fb_git_check_out(const char *repository, const char *id, const char *folder,
                           fb_error *error)
{
    FB_AUTO(fb_strings) cloning = {0}, checking_out = {0};
    FB_TRY(GIT("/", &cloning, error, "clone", "--quiet", "--shared", "--no-checkout", repository,
               folder));
    return GIT(folder, &checking_out, error, "checkout", "--quiet", "--detach", id);
}
