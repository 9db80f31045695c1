/* What a bisection asks of git. The user's repository is only read. */
#pragma once

#include "base/text.h"

typedef struct fb_commit {
    char *id, *subject;
    fb_strings parents;
} fb_commit;

typedef struct fb_commits {
    fb_commit *items;
    size_t count;
} fb_commits;
void fb_commits_free(fb_commits *commits);

/* The folder that holds the repository's objects, as an absolute path. The caller frees it. */
fb_status fb_git_open(const char *folder, char **repository, fb_error *error);
/* Adds the commit that `revision` names. */
fb_status fb_git_resolve(const char *folder, const char *revision, fb_commits *commits,
                         fb_error *error);
/* Adds the commits that lead to `last` by first parents and are not in `first`, oldest first.
 * Before them comes the one where they fork from the history of `first`, unless that is `first`. */
fb_status fb_git_line(const char *repository, const char *first, const char *last,
                      fb_commits *commits, fb_error *error);
/* Makes a new clone at `folder`, with that commit checked out. */
fb_status fb_git_check_out(const char *repository, const char *id, const char *folder,
                           fb_error *error);
