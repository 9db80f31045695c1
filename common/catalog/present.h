/* How settings are shown: as help, as a table's style, and as a record's `params`. */
#pragma once

#include "catalog/settings.h"

void fb_print_benchmark_help(const fb_settings *settings, const char *program, FILE *out);
void fb_print_benchmark_version(const fb_settings *settings, FILE *out);
/* Adds "# OSU MPI Latency Test v7.4". `accelerator` is "" or "-CUDA". */
void fb_osu_title(fb_text *out, const fb_benchmark *benchmark, const char *accelerator);

fb_style fb_style_for(const fb_settings *settings, fb_variant variant, int ranks);
/* All that shapes the figure, but for the number of nodes. */
json_t *fb_params_for(const fb_settings *settings, fb_variant variant, int ranks);

static inline int fb_pair_count(const fb_settings *settings, int ranks)
{
    return settings->pairs == FB_UNSET ? ranks / 2 : (int)settings->pairs;
}
