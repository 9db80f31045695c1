/* The command lines of nccl-tests, each of which stands for several of ours. */
#pragma once

#include "catalog/nccl_programs.h"
#include "catalog/settings.h"

typedef struct fb_perf_command {
    fb_strings *lines; /* one for each run: two for each block of rows */
    size_t count;
    fb_perf_style *styles;
    fb_text settings;
    bool of_all_blocks;
    int64_t ranks; /* above 1 if this process should drive that many GPUs */
    bool help;
} fb_perf_command;

/* Free it even after a failure. */
fb_status fb_read_perf_command(fb_perf_command *command, const fb_nccl_program *program, int argc,
                               char **argv, fb_error *error);
/* Makes the settings that were read from one of its lines print their half of the table. */
void fb_apply_perf_command(const fb_perf_command *command, size_t line, fb_settings *settings);
void fb_print_perf_help(const fb_nccl_program *program);
void fb_perf_command_free(fb_perf_command *command);
