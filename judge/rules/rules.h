/* Acceptance rules; see docs/rules.md. */
#pragma once

#include "catalog/selection.h"
#include "formats/figure_units.h"
#include "formats/yaml.h"
#include "records/gpus.h"
#include "results/evidence/facts.h"

enum { FB_RULES_FORMAT = 1 };

typedef struct fb_limit {
    char metric[64];  /* empty if the unit has to tell */
    const char *unit; /* us, MB/s, msg/s or x; NULL if the limit has none */
    enum { FB_ABSOLUTE, FB_OF_LINE_RATE, FB_EFFICIENCY, FB_OF_FLEET, FB_OUTLIER } kind;
    double value; /* in `unit`; a share of line rate; or how far from the fleet's median */
    bool at_most, strict;
    const fb_unit *written_in; /* or NULL */
} fb_limit;

/* "latency <= 2 us", "bandwidth >= 90% of line rate", "within 10% of fleet median", "within 10% of
 * 24 GB/s". `baseline` (or NULL) is the figure that "within 10% of baseline" means. */
fb_status fb_parse_limit(const char *text, const char *baseline, fb_limit *limit, fb_error *error);

/* Where each node has a baseline of its own. */
typedef struct fb_node_limit {
    char *node;
    double value;
} fb_node_limit;

typedef struct fb_rule {
    char *name;
    char *topic; /* its name without the limit's figure, or NULL */
    const char *benchmark;
    int64_t min_size, max_size;
    int statistic; /* or -1: the median where there is one, else the mean */
    fb_limit limit;
    fb_node_limit *node_limits;
    size_t node_limit_count;
    fb_selection transport;
    fb_strings where; /* NAME=VALUE */
    const char *node; /* the one that it is about, or NULL */
    int64_t nodes;
    int path;             /* the kind of path that it is about */
    bool within_pcie;     /* a share of line rate is of what PCIe leaves of it */
    bool takes_simulated; /* to name suspects; another check fails such data */
    bool gives_benefit;   /* of the doubt to a link: see cost_of_occasion */
    bool for_a_cluster;   /* its file asks for several nodes */
} fb_rule;

/* What a rule is about until it says otherwise. */
#define FB_RULE_DEFAULTS .min_size = FB_NO_SIZE, .max_size = INT64_MAX, .statistic = -1

/* A length of time, and the unit that it was written in. */
typedef struct fb_span {
    double seconds, unit_seconds; /* 0 if it was not given */
    const char *unit;
} fb_span;

/* What some nodes have when they are sound. */
typedef struct fb_inventory {
    fb_strings hosts;                 /* none: every node */
    fb_strings ports;                 /* that are active */
    double *gbps;                     /* of each */
    double least[FB_ATTRIBUTE_COUNT]; /* of the node or each of its devices; NaN if not stated */
} fb_inventory;

typedef struct fb_rules {
    fb_rule *items;
    size_t count;
    fb_selection transport; /* of a rule that names none */
    int64_t nodes;
    fb_strings hosts;
    double coverage;         /* the share of all links that must have been measured */
    double cables;           /* the same for cables, which must have been shown sound */
    double oversubscription; /* or 0 */
    int64_t failed_launches, unstable_links; /* the most allowed; -1 for any number */
    bool clean_counters, each_port, outliers;
    bool imported;  /* other tools' logs count as evidence */
    bool simulated; /* and so do a simulator's results */
    fb_span duration, max_age;
    fb_inventory *inventories;
    size_t inventory_count;
    const fb_inventory *general; /* the last with no hosts, or NULL */
    fb_map listed;               /* the hosts of the others, by their name without a domain */
} fb_rules;

#define FB_DEFAULT_RULES \
    { \
        .unstable_links = -1, .outliers = true \
    }

/* The last inventory that names this host, or else the last for every node, or NULL. */
const fb_inventory *fb_inventory_of(const fb_rules *rules, const char *host);
/* What the rule's `where` asks of this label or parameter, or NULL. */
const char *fb_rule_where(const fb_rule *rule, const char *name);

/* Free the rules even after a failure. */
fb_status fb_rules_load(fb_rules *rules, const char *path, fb_error *error);
void fb_rules_free(fb_rules *rules);
