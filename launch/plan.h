/* What a command is asked to launch, from its flags and from a YAML plan. */
#pragma once

#include "base/options.h"
#include "formats/yaml.h"
#include "records/json.h"

enum {
    FB_FOR_RUN = 1,
    FB_FOR_SOAK = 2,
    FB_FOR_GATE = 3,
    FB_FOR_BISECT = 4,
    FB_FOR_TUNE = 5,
    FB_FOR_QUALIFY = 6
};

typedef struct fb_plan {
    /* The axes. A benchmark may carry flags of its own: "allreduce -m 8". */
    fb_strings benchmarks, ranks, nodes, ppn, transports, apis, devices, ucx, environment, builds;
    fb_strings flags, labels;   /* for every benchmark */
    fb_strings env_files;       /* whose settings are in `environment`, but for a tuning */
    fb_strings sides;           /* NAME=OPTIONS */
    struct fb_plan *side_plans; /* the options of each */
    fb_strings hosts;
    json_t *ports;    /* with --device each: the ports, and for each the hosts that it leaves out */
    json_t *survey;   /* see node_survey.h; or NULL */
    json_t *switches; /* with --each-switch: the hosts on each leaf */
    const char *rules, *site, *contract; /* of a qualification */
    fb_strings signatures;
    const char *host_list, *launcher, *command, *folder, *file;
    const char *figure, *profile; /* see application.h */
    bool higher_is_better;
    const char *topology, *routes;       /* see fabric_files.h */
    int64_t launches, seed;              /* 0: not given */
    double duration, timeout;            /* the timeout is negative if not given */
    double threshold, within;            /* of a gate */
    const char *git, *good, *bad, *make; /* of a bisection */
    fb_strings kept;                     /* settings that every side of a tuning has */
    const char *hold;                    /* the plan that a tuning's winner must not slow */
    bool soaks, with_known;
    bool is_upgrade;       /* --plan upgrade */
    bool finds_transports; /* they are those that the nodes offer, and not the user's */
    bool each_node, each_switch, find_slow, share_launch, take_turns, dry_run;
    int format;
    unsigned purpose;
    char *path;   /* of the plan's file */
    fb_yaml yaml; /* holds the strings that came from the file */
} fb_plan;

extern const fb_option fb_plan_options[];
/* The groups of them that each command takes. */
#define FB_RUN_OPTIONS "axes,application,sides,fabric,rounds,run"
#define FB_SOAK_OPTIONS "axes,fabric,rounds,soak"
#define FB_QUALIFY_OPTIONS "fabric,qualify"
#define FB_GATE_OPTIONS "axes,application,sides,gate,verdict"
#define FB_BISECT_OPTIONS "axes,application,bisect,verdict"
#define FB_TUNE_OPTIONS "axes,application,tune,verdict"

/* Gate, bisect and tune. Their answer is about all that was asked for, so nothing may be left out.
 */
static inline bool fb_plan_gives_verdict(const fb_plan *plan)
{
    return plan->purpose >= FB_FOR_GATE && plan->purpose <= FB_FOR_TUNE;
}

/* Whether its --command is measured, and not only watched for failures. */
static inline bool fb_plan_times_command(const fb_plan *plan)
{
    return plan->command && plan->purpose != FB_FOR_SOAK && !plan->soaks;
}

/* Free the plan even after a failure. */
fb_status fb_plan_parse(fb_plan *plan, unsigned purpose, int argc, char **argv, fb_error *error);
/* Whether --launcher is the user's own command, to which only what was asked for is added. */
bool fb_launcher_is_as_typed(const fb_plan *plan);
/* Fills `hosts` from the host list, or else from the batch job. */
fb_status fb_plan_find_hosts(fb_plan *plan, fb_error *error);
/* Fails if an axis has several values, but for the benchmarks and the options in `searched`. */
fb_status fb_plan_refuse_axes(const fb_plan *plan, const char *searched, fb_error *error);
void fb_plan_free(fb_plan *plan);
