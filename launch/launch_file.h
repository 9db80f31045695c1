/* A launch's result file: the records that its ranks printed, and last its `launch` record. */
#pragma once

#include "launch/cell.h"

/* Makes the file from the launch's standard output, which it then removes. The file appears only
 * once it is complete. */
fb_status fb_write_launch_file(const char *path, const char *output, const fb_cell *cell,
                               const fb_rank_layout *layout, json_t *record, fb_error *error);
/* `record` is the file's `launch` record, or NULL if any of the file is missing. */
fb_status fb_read_launch_record(const char *path, json_t **record, fb_error *error);
/* Copies the lines that are not records to the log: MPICH's launcher says on standard output why a
 * job ended. */
void fb_log_other_output(const char *output, int log);
/* The first record of this type, or NULL. */
json_t *fb_first_record(const char *path, const char *type);
/* The same, within the file's last megabyte. */
json_t *fb_closing_record(const char *path, const char *type);
