/* The logs in one file. It has one, unless srun -l or pdsh labelled the lines of launches that
 * wrote at the same time: then each label that prints a table has its own. */
#pragma once

#include "base/map.h"
#include "results/logs/logs.h"

/* Set `output`, and `lines`, `given` and `output` of `first`; the rest starts zeroed. */
typedef struct fb_log_file {
    fb_log_output output;
    fb_log first;
    char first_label[64];
    fb_map others; /* by label; "" has the lines that belong to none of them */
} fb_log_file;

/* `line` is tidied, and `task` is the number that srun put before it, or empty. */
fb_status fb_log_file_take_line(fb_log_file *file, const char *task, char *line, fb_error *error);
void fb_log_file_close(fb_log_file *file);
