/* From a benchmark's command line to its settings. */
#pragma once

#include "catalog/settings.h"

/* The options that benchmarks share. */
extern const fb_option fb_benchmark_options[];
/* Its own options and those. The caller frees the table. */
fb_option *fb_options_of(const fb_benchmark *benchmark);

/* `name` is the program's, such as osu_bw. Free the settings even after a failure. */
fb_status fb_settings_parse(fb_settings *settings, const char *name, int argc, char **argv,
                            fb_error *error);
/* The checks that depend on the size of the job. With --groups they wait until those are counted.
 */
fb_status fb_settings_check_ranks(const fb_settings *settings, int ranks, fb_error *error);
/* The part of that which asks whether the sizes can be measured. */
fb_status fb_settings_check_sizes(const fb_settings *settings, int ranks, fb_error *error);
void fb_settings_free(fb_settings *settings);
