/* The part of an acceptance that is about GPUs and the paths between them. */
#pragma once

#include "judge/accept/checks.h"
#include "results/model/split_curve.h"

/* Whether the sample is on the kind of path that the rule is about, if it names one. */
bool fb_is_on_path(const fb_results *results, const fb_rule *rule, const fb_sample *sample);
/* Whether no NUMA distance or PCIe switch can set the path apart from its like. */
bool fb_is_equal_by_design(const fb_results *results, const fb_sample *sample);
/* The same text for paths that should be equally fast, or NULL if that cannot be told. The caller
 * frees it. */
char *fb_path_likeness(const fb_results *results, const fb_sample *sample);

/* A GPU, or with `other` the link between two. They are named as the ends of a path are. */
typedef struct fb_gpu_place {
    size_t run;
    const char *gpu, *other;
} fb_gpu_place;

/* How much speaks against a suspect. A later one replaces the reason of an earlier one. */
typedef enum fb_gpu_case {
    FB_UNLESS_ANY_OTHER, /* any fault in its node would show like this */
    FB_UNLESS_ITS_LINK,  /* a link of its own that is suspect would */
    FB_BY_FIGURES,
    FB_BY_NVML,
} fb_gpu_case;

/* For a fault that the latest check has found. `detail` goes on the suspect's sheet. */
void fb_suspect_gpu(fb_acceptance *acceptance, fb_gpu_place place, fb_gpu_case strength,
                    const char *reason, const char *detail);

/* The same for the GPU of a path that has only one, or else for the link between its two. */
void fb_suspect_gpu_path(fb_acceptance *acceptance, fb_gpu_place path, fb_gpu_case strength,
                         const char *reason, const char *detail);
/* For a fault of a node's GPUs as a whole, which explains their all-to-all paths. */
void fb_suspect_gpu_node(fb_acceptance *acceptance, const char *node, const char *reason);

/* A path that the latest check has judged. */
typedef struct fb_judged_path {
    fb_gpu_place place;
    char *fault; /* "gpu1 to gpu2 at 64M: ...", or NULL if it passed */
} fb_judged_path;

/* Turns the poor ones into suspect GPUs and links, and frees them all. */
void fb_blame_gpu_paths(fb_acceptance *acceptance, fb_judged_path *paths, size_t count);
/* Once all checks have run: drops the suspects that others explain, and suspects the nodes of the
 * rest. */
void fb_settle_gpu_suspects(fb_acceptance *acceptance);

/* Whether there are GPU runs, and all are simulated. */
bool fb_gpus_are_simulated(const fb_results *results);
/* Whether it is a run of ours on GPUs whose word is taken. What NVML read holds even if it failed.
 */
bool fb_gpu_run_counts(const fb_acceptance *acceptance, size_t index);
void fb_check_gpu_counts(fb_acceptance *acceptance);
void fb_check_gpu_wiring(fb_acceptance *acceptance);
void fb_check_gpus(fb_acceptance *acceptance);
