/* Whether one node is fit for a job, from its `self_test` record. See docs/health.md. */
#pragma once

#include "formats/document.h"
#include "judge/findings/finding.h"
#include "judge/rules/rules.h"
#include "results/evidence/devices.h"

typedef struct fb_health {
    char host[256];
    fb_self_test test;
    fb_findings findings;
    const fb_rules *rules;
    const fb_inventory *inventory; /* or NULL */
    bool unchecked; /* something could not be tested, which is no evidence against it */
} fb_health;

/* Adds the findings about ports, GPUs and locked memory. */
void fb_judge_health(fb_health *health);
void fb_health_free(fb_health *health);

/* Without an inventory, Ethernet beside InfiniBand is taken to be for storage or logins. */
bool fb_port_is_needed(const fb_health *health, const fb_subject *port);

/* Whether no fault was found. */
bool fb_is_healthy(const fb_health *health);
/* One line of plain ASCII, with no quotes, that fits a node's reason in Slurm. The caller frees it.
 */
char *fb_health_line(const fb_health *health);
void fb_write_health(const fb_health *health, fb_document *doc);
json_t *fb_health_json(const fb_health *health);
void fb_write_health_metrics(const fb_health *health, fb_text *out);
/* For a node that could not be checked. */
void fb_write_unchecked_metrics(const fb_health *health, fb_text *out);
/* An `inventory` of this node as it is now, for a rules file. */
void fb_write_health_baseline(const fb_health *health, fb_text *yaml);
