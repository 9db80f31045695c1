/* Holds a fact against the inventory, or else against the majority of like subjects. */
#pragma once

#include "judge/findings/finding.h"
#include "judge/rules/rules.h"

typedef struct fb_fact_judge {
    const fb_facts *facts;
    const fb_rules *rules;
    bool is_health;                /* it judges one node before a job, */
    const fb_inventory *inventory; /* which has this one, or none */
    fb_map peers;
} fb_fact_judge;

typedef struct fb_ruling {
    fb_level severity;
    enum { FB_BY_NOTHING, FB_BY_INVENTORY, FB_BY_MAXIMUM, FB_BY_PEERS, FB_BY_ITSELF } source;
    double limit;
    const fb_fact *usual; /* among its peers, which include itself */
    size_t votes, voters; /* for that value, and in all */
    const char *remedy;
} fb_ruling;

/* Call it once all facts are in. */
void fb_fact_judge_open(fb_fact_judge *judge);
void fb_fact_judge_free(fb_fact_judge *judge);
fb_ruling fb_judge_fact(const fb_fact_judge *judge, const fb_fact *fact);
/* The caller frees the finding's detail, which is "" if the attribute has no words for it. */
fb_finding fb_finding_of(const fb_fact *fact, const fb_ruling *ruling);

/* Adds the keys of an inventory's entry for this node as it is, but `hosts`. Of devices that differ
 * it takes the worst, or else the best with a warning. */
void fb_write_inventory(const fb_facts *facts, const fb_subject *node, bool takes_worst,
                        fb_text *yaml);
