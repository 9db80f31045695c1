#include "commands/bisect/revisions.h"

#include "commands/bisect/git.h"

#include <string.h>
#include <unistd.h>

static void insert(fb_revisions *revisions, size_t place, fb_revision revision)
{
    FB_PUSH(revisions->items, revisions->count, NULL);
    memmove(revisions->items + place + 1, revisions->items + place,
            (revisions->count - 1 - place) * sizeof(fb_revision *));
    revisions->items[place] = fb_alloc(1, sizeof revision);
    *revisions->items[place] = revision;
}

static void insert_commits(fb_revisions *revisions, size_t place, const fb_commit *commits,
                           size_t count)
{
    for (size_t i = 0; i < count; i++) {
        fb_revision revision = {.name = fb_copy(commits[i].id),
                                .label = fb_format("%.12s", commits[i].id),
                                .subject = fb_copy(commits[i].subject)};
        fb_strings_add_all(&revision.parents, &commits[i].parents);
        insert(revisions, place + i, revision);
    }
}

static fb_status list_commits(fb_revisions *revisions, const fb_plan *plan, fb_error *error)
{
    FB_AUTO(fb_commits) ends = {0}, line = {0};
    if (!plan->good || !plan->bad || plan->ucx.count || plan->builds.count > 1)
        return fb_fail(
            error, FB_USAGE,
            "--git needs --good REV and --bad REV, and takes no --ucx and at most one --build");
    FB_TRY(fb_git_open(plan->git, &revisions->repository, error));
    FB_TRY(fb_git_resolve(plan->git, plan->good, &ends, error));
    FB_TRY(fb_git_resolve(plan->git, plan->bad, &ends, error));
    FB_TRY(fb_git_line(revisions->repository, ends.items[0].id, ends.items[1].id, &line, error));
    if (!line.count)
        return fb_fail(error, FB_USAGE,
                       "--bad %s has no commit that --good %s lacks; --good is the older one",
                       plan->bad, plan->good);
    insert_commits(revisions, 0, ends.items, 1);
    insert_commits(revisions, 1, line.items, line.count);
    return FB_OK;
}

fb_status fb_revisions_list(fb_revisions *revisions, const fb_plan *plan, fb_error *error)
{
    *revisions = (fb_revisions){.plan = plan};
    if (plan->git)
        return list_commits(revisions, plan, error);
    bool of_builds = plan->builds.count > 1;
    const fb_strings *pairs = of_builds ? &plan->builds : &plan->ucx;
    if (plan->good || plan->bad || plan->make)
        return fb_fail(error, FB_USAGE, "--good, --bad and --make need --git DIR");
    if (pairs->count < 2 || (of_builds && plan->ucx.count > 1))
        return fb_fail(error, FB_USAGE,
                       "say what to search: two or more of either --ucx or --build, oldest first, "
                       "or --git DIR --good REV --bad REV");
    for (size_t i = 0; i < pairs->count; i++) {
        const char *pair = pairs->items[i];
        if (access(fb_pair_value(pair), F_OK) != 0)
            return fb_fail(error, FB_USAGE, "--%s %s: there is no such folder",
                           of_builds ? "build" : "ucx", pair);
        insert(revisions, i,
               (fb_revision){.name = fb_pair_name(pair),
                             .label = fb_pair_name(pair),
                             .prefix = fb_copy(fb_pair_value(pair)),
                             .is_build = of_builds});
    }
    return FB_OK;
}

fb_status fb_revisions_open_merge(fb_revisions *revisions, size_t place, fb_error *error)
{
    FB_AUTO(fb_commits) line = {0};
    fb_revision *merge = revisions->items[place];
    if (merge->opened || merge->parents.count != 2)
        return FB_OK;
    merge->opened = true;
    const char *before = revisions->items[place - 1]->name;
    FB_TRY(fb_git_line(revisions->repository, before, merge->parents.items[1], &line, error));
    insert_commits(revisions, place, line.items, line.count);
    return FB_OK;
}

void fb_revision_skip(fb_revision *revision, const char *format, ...)
{
    FB_FORMATTED(why, format);
    revision->skipped = fb_copy(why);
    fb_warn("skipping %s: %s", revision->label, why);
}

void fb_revisions_free(fb_revisions *revisions)
{
    for (size_t i = 0; i < revisions->count; i++) {
        fb_revision *revision = revisions->items[i];
        char *strings[] = {revision->name, revision->label, revision->subject, revision->prefix,
                           revision->skipped};
        for (size_t k = 0; k < FB_COUNT(strings); k++)
            free(strings[k]);
        fb_strings_free(&revision->parents);
        free(revision);
    }
    free(revisions->items);
    free(revisions->repository);
}
