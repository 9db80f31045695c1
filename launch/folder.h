/* The runner's output folder. Its plan.json numbers the cells by their key: their name,
 * arguments and settings. A launch is done when its file is whole, so a run that is killed at any
 * moment resumes with none lost and none counted twice. */
#pragma once

#include "launch/matrix.h"

typedef struct fb_folder {
    json_t *plan; /* NULL until the folder is claimed */
    char *plan_path;
    fb_map keys; /* in the order of their numbers */
    int lock;
} fb_folder;

/* Makes the folder, and locks it until the caller closes `lock`. */
fb_status fb_folder_lock(const char *path, int *lock, fb_error *error);
/* Makes and locks the folder, and writes its plan.json or checks the one that is there. */
fb_status fb_folder_claim(fb_folder *folder, const fb_plan *plan, const fb_matrix *matrix,
                          fb_error *error);
/* "0003-0012-latency", for round 3 of cell 12. A new cell gets the next number.
 * The caller frees the stem. */
fb_status fb_folder_stem(fb_folder *folder, const fb_cell *cell, size_t round, int repeat,
                         char **stem, fb_error *error);
void fb_folder_free(fb_folder *folder);
