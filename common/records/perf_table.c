#include "records/perf_table.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SHARE_OF_LEAST 0.9 /* that nccl-tests lets pass */

static void add_device(fb_text *out, const json_t *gpu)
{
    const char *pci = fb_json_get(gpu, "pci");
    fb_text_add(out, "#  Rank %2d Group %2d Pid %6d on %10s device %2d [%.*s] %s\n",
                (int)fb_json_get_count(gpu, "rank"), (int)fb_json_get_count(gpu, "group"),
                (int)fb_json_get_count(gpu, "pid"), fb_json_get(gpu, "host"),
                (int)fb_json_get_count(gpu, "ordinal"), (int)strcspn(pci, "."), pci,
                fb_json_get(gpu, "name"));
}

/* The release of nccl-tests is the one that this stands in for. No headers of NCCL are built in. */
static void add_versions(fb_text *out, const char *nccl)
{
    int code = 0;
    for (char *end; *nccl; nccl = end + (*end != '\0'))
        code = 100 * code + (int)strtol(nccl, &end, 10);
    fb_text_add(out, "# nccl-tests version 2.19.6 nccl-headers=%d nccl-library=%d\n", code, code);
}

void fb_perf_heading(fb_text *out, fb_perf_table *table, const fb_perf_style *style,
                     const json_t *run)
{
    json_t *gpu;
    size_t index;
    table->next = 0;
    table->halves += style->empty_rows;
    table->left_count = style->right_half ? table->left_count : 0;
    if (table->begun)
        return;
    table->begun = true;
    add_versions(out, fb_json_get(json_object_get(run, "stack"), "nccl"));
    fb_text_add(out, "# Collective test starting: %s\n%s#\n# Using devices\n", style->program,
                style->settings);
    json_array_foreach (json_object_get(run, "gpus"), index, gpu)
        add_device(out, gpu);
    /* clang-format off */
    fb_text_add(out, "#\n"
        "#                                                              out-of-place                       in-place          \n"
        "#       size         count      type   redop    root     time   algbw   busbw  #wrong     time   algbw   busbw  #wrong \n"
        "#        (B)    (elements)                               (us)  (GB/s)  (GB/s)             (us)  (GB/s)  (GB/s)         \n");
    /* clang-format on */
}

/* With as many decimals as fit, up to two. */
static void add_figure(fb_text *out, int width, double value)
{
    for (int decimals = 2; decimals >= 0; decimals--) {
        if (snprintf(NULL, 0, "%.*f", decimals, value) <= width) {
            fb_text_add(out, "  %*.*f", width, decimals, value);
            return;
        }
    }
    fb_text_add(out, "  %*.*e", width, width > 6, value);
}

static void add_half(fb_text *out, fb_perf_table *table, const fb_perf_style *style,
                     const fb_point *point, bool checked)
{
    if (!point) {
        fb_text_add(out, "  %7s  %6s  %6s  %6s", "N/A", "N/A", "N/A", "N/A");
        return;
    }
    const double times[] = {point->own_mean, point->mean, point->min, point->max};
    double us = times[style->average], blocks = style->blocks - !style->counts_own_block;
    double bus = isnan(point->bus_bandwidth) ? 0 : point->bus_bandwidth * point->mean / us / 1e3;
    add_figure(out, 7, us);
    add_figure(out, 6, (double)point->size * blocks / us / 1e3);
    add_figure(out, 6, bus);
    fb_text_add(out, "  %6s", !point->validated ? "1" : checked ? "0" : "N/A");
    table->bus_total += bus;
    table->halves++;
}

void fb_perf_row(fb_text *out, fb_perf_table *table, const fb_perf_style *style,
                 const fb_point *point)
{
    table->wrong |= !point->validated;
    if (!style->right_half && point->validated) {
        FB_PUSH(table->left, table->left_count, *point);
        return;
    }
    fb_text_add(out, "%12" PRId64 "  %12zu  %8s  %6s  %6d", point->size * style->blocks,
                (size_t)point->size / style->bytes_per_count, style->type, style->reduction,
                style->root);
    add_half(out, table, style, style->right_half ? &table->left[table->next++] : point, true);
    add_half(out, table, style, style->right_half ? point : NULL, style->has_in_place);
    fb_text_add(out, "\n");
}

fb_status fb_perf_footer(fb_text *out, const fb_perf_table *table, const fb_perf_style *style,
                         fb_error *error)
{
    double bus = table->bus_total / (double)FB_MAX(table->halves, 1),
           least = style->least_bus_bandwidth;
    bool too_low = bus < SHARE_OF_LEAST * least;
    fb_text_add(out,
                "# Out of bounds values : %s\n# Avg bus bandwidth    : %g %s\n#\n# Collective test "
                "concluded: %s\n#\n\n",
                table->wrong ? "1 FAILED" : "0 OK", bus,
                too_low     ? "FAILED"
                : least > 0 ? "OK"
                            : "",
                style->program);
    return too_low
               ? fb_fail(error, FB_VERDICT,
                         "the mean bus bandwidth, %g GB/s, is under 90%% of NCCL_TESTS_MIN_BW=%g",
                         bus, least)
               : FB_OK;
}
