/* Which runs were made together. A launch by hand stands alone, or someone could repeat it until it
 * passes. Those that one file gives the same time cannot be told apart, but the tables of a log may
 * be of different peers. */
#include "results/model/group.h"

#include <string.h>

/* A run that resumes after this long measures the cluster anew. */
#define LONGEST_PAUSE_SECONDS 3600

/* By the folder of a runner's launch, and otherwise by the file. */
static int by_place(const fb_run *a, const fb_run *b)
{
    if (a->path == b->path && !a->launch == !b->launch)
        return 0;
    size_t first = a->launch ? fb_folder_length(a->path) : strlen(a->path),
           second = b->launch ? fb_folder_length(b->path) : strlen(b->path);
    int order = strncmp(a->path, b->path, FB_MIN(first, second));
    return order ? order : FB_ORDER(first, second);
}

static int by_place_and_time(const void *first, const void *second)
{
    const fb_run *a = *(fb_run *const *)first, *b = *(fb_run *const *)second;
    int order = by_place(a, b);
    return order ? order : a->start != b->start ? FB_ORDER(a->start, b->start) : FB_ORDER(a, b);
}

/* A runner's rounds say which launch was last, even if the clock was set back between them. */
static int by_round(const void *first, const void *second)
{
    const fb_launch *a = (*(fb_run *const *)first)->launch, *b = (*(fb_run *const *)second)->launch;
    return a && b && a->round != b->round ? FB_ORDER(a->round, b->round)
                                          : by_place_and_time(first, second);
}

static bool follows(const fb_run *run, const fb_run *before)
{
    double pause = before->launch ? before->launch->seconds + LONGEST_PAUSE_SECONDS : 0;
    return run->setup->origin != FB_FROM_LOG && !by_place(run, before) &&
           run->start <= before->start + pause;
}

void fb_find_occasions(fb_results *results)
{
    FB_AUTO_FREE fb_run **runs = fb_alloc(results->run_count, sizeof(fb_run *));
    for (size_t i = 0; i < results->run_count; i++)
        runs[i] = &results->runs[i];
    fb_sort(runs, results->run_count, sizeof(fb_run *), by_place_and_time);
    for (uint32_t first = 0, end, occasion = 0; first < results->run_count; first = end) {
        for (end = first + 1; end < results->run_count && follows(runs[end], runs[end - 1]);)
            end++;
        fb_sort(runs + first, end - first, sizeof(fb_run *), by_round);
        for (uint32_t i = first; i < end; i++) {
            runs[i]->occasion = occasion;
            runs[i]->order = i;
        }
        occasion++;
    }
}
