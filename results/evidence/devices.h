/* Turns what records say of a port or a GPU into facts. */
#pragma once

#include "results/evidence/facts.h"

/* In these, `like` has the device, and the kind of its peers. */
void fb_read_port_rate(fb_facts *facts, fb_fact like, const json_t *port);
/* From an entry of an `end` record's ports. */
void fb_read_counter_growth(fb_facts *facts, fb_fact like, const json_t *port);
/* From a `gpu` record. Its peers are of its model. */
void fb_read_gpu(fb_facts *facts, fb_fact like, const json_t *gpu);

/* What a node found when it tested its own devices. */
typedef struct fb_self_test {
    fb_facts facts;
    fb_subject *node;
    size_t ports, gpus; /* those for management are not counted */
    bool broken_driver, gpus_uncounted;
    bool lost_gpu; /* which is none of those that were tested */
    const char *why_no_gpu;
    json_t *port_records, *gpu_records; /* to be written out as they are */
} fb_self_test;

/* From the output of `fabricbench-mpi --self-test`. False if that has no answer. `earlier` (or
 * NULL) has the ports' counters at the last check. */
bool fb_read_self_test(fb_self_test *test, const char *host, const char *output,
                       const json_t *earlier);
