/* Open MPI's collective algorithms, and the rules file that chooses among them by size. */
#pragma once

#include "commands/tune/known_settings.h"
#include "launch/builds.h"

/* An algorithm for a size of the benchmark. 0 leaves the choice to Open MPI. */
typedef struct fb_size_choice {
    int64_t size;
    int algorithm;
} fb_size_choice;

/* A zeroed one is empty. */
typedef struct fb_coll_rules {
    fb_text body;
    size_t collectives;
} fb_coll_rules;

/* The names of those that the build's Open MPI has, by number, from 0. None if it cannot be asked.
 */
fb_strings fb_list_algorithms(const fb_build *build, const char *collective);

/* Rules for communicators of exactly this many ranks. The sizes rise, and each choice holds until
 * half-way to the next size. Beyond the ends Open MPI chooses, unless a size is negative, which
 * stands for all. `names` may be short of some. */
void fb_coll_rules_add(fb_coll_rules *rules, const fb_collective *collective, int ranks,
                       const fb_size_choice *choices, size_t count, const fb_strings *names);
/* Also adds the settings that make Open MPI load the file. */
fb_status fb_coll_rules_write(const fb_coll_rules *rules, const char *path, fb_strings *settings,
                              fb_error *error);
void fb_coll_rules_free(fb_coll_rules *rules);
