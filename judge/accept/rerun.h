/* The command that measures something again, or for the first time. */
#pragma once

#include "judge/accept/acceptance.h"

/* Any member may be left out. With neither of the first two, it is a sweep of all links. */
typedef struct fb_rerun {
    const fb_run_evidence *like; /* the run whose series it measures */
    const fb_rule *rule;         /* or else the rule that it must meet */
    const char *device, *sizes;  /* in place of those of `like` */
    const fb_nodes *hosts;       /* the same */
    bool everywhere;             /* on all hosts */
    bool each_node, finds_slow;
    bool loads, covers; /* of a sweep: its pairs go at once; it crosses every cable */
    size_t nodes;       /* at least this many */
    double duration;    /* of a sweep of links */
} fb_rerun;

const char *fb_rerun_benchmark(const fb_rerun *rerun);
/* A comment stands for what the records do not say. The caller frees the text. */
char *fb_rerun_command(fb_acceptance *acceptance, fb_rerun rerun, const char *folder);
