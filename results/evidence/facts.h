/* What is known of nodes, ports and GPUs, as one table of subject, attribute and value. */
#pragma once

#include "results/evidence/subject.h"

typedef enum fb_attribute {
    FB_NO_ATTRIBUTE,
#define ATTRIBUTE(id, ...) id,
#include "results/evidence/attributes.def"
#undef ATTRIBUTE
    FB_ATTRIBUTE_COUNT
} fb_attribute;

enum { FB_PORT_MISSING = -2, FB_PORT_DOWN = -1 };

/* What a fact that falls short does. Where it does not fail, it warns. */
typedef enum fb_gravity {
    FB_FAILS,
    FB_FAILS_IF_CLEAN, /* with `clean_counters` */
    FB_FAILS_IF_ASKED, /* with that, or an inventory of a GPU's links */
    FB_WARNS
} fb_gravity;

/* Any member may be left out. */
typedef struct fb_attribute_row {
    const char *field, *most; /* of a GPU's or port's record: the number, and the most it can be */
    const char *stated;       /* the key of an inventory that says what it must reach */
    const char *unit;
    bool keeps_best; /* of a subject's readings, and not the worst */

    enum { FB_AT_LEAST, FB_EXACTLY, FB_SAME_AS_MOST, FB_NO_TEXT } test;
    double share;            /* of its peers' value is enough, but holds beside an inventory's */
    bool by_siblings;        /* on one node, its own value has no vote */
    fb_attribute built_like; /* peers have inventories that agree on this */
    const char *spare;       /* the remedy, if it is only a warning to be below the most */
    fb_gravity in_accept, in_health;
    bool blames_nobody, has_two_ends;

    const char *check, *topic; /* the name that `accept` and `health` judge it under */
    /* In these, {own} is its value, {usual} the yardstick, and {who} the words for where that came
     * from, which are `peers` for its peers. {votes} counts those that have the usual value. */
    const char *fault, *sound, *peers, *remedy;
    const char *metric, *help; /* for Prometheus */
} fb_attribute_row;

extern const fb_attribute_row fb_attributes[FB_ATTRIBUTE_COUNT];

typedef struct fb_fact {
    fb_subject *subject;
    fb_attribute attribute;
    const char *kind;   /* its peers are the facts of this attribute and kind */
    double value, best; /* of all its readings, the worst and the best; more is better */
    double most;
    const char *text;    /* the value, where that is no number; else "" */
    const char *address; /* of the device that the worst reading is of */
    size_t run;          /* that gave that reading */
} fb_fact;

/* A zeroed one is empty. */
typedef struct fb_facts {
    fb_subjects subjects;
    fb_fact *items;
    size_t count;
    fb_map index;
    fb_store store;
} fb_facts;

#define FB_FOR_FACTS(fact, facts) \
    for (const fb_fact *(fact) = (facts)->items; \
         (fact) && (fact) < (facts)->items + (facts)->count; (fact)++)

/* Adds a reading of the subject, kind and run of `like`. The texts are copied. */
void fb_add_fact(fb_facts *facts, fb_fact like, fb_attribute attribute, double value,
                 const char *text);
/* The first, of any kind; or NULL. It holds until the next is added. */
const fb_fact *fb_find_fact(const fb_facts *facts, const fb_subject *subject,
                            fb_attribute attribute);
/* Adds that the node lacks this port, unless the port is known. */
void fb_expect_port(fb_facts *facts, fb_subject *node, const char *device);
void fb_facts_free(fb_facts *facts);
