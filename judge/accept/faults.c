/* Gathers the findings by subject, and drops each subject that another explains. */
#include "judge/accept/checks.h"

#include <string.h>

enum { MOST_PARTS_NAMED = 4 };

typedef struct suspect {
    fb_fault fault;
    fb_check *check; /* of its lead */
    fb_directness weight;
    fb_text reason;
    size_t parts; /* that the lead's check has found faulty */
    bool ends_a_link, has_other_fault, explained;
} suspect;

static suspect *suspect_for(fb_map *all, const fb_subject *subject, bool is_odd)
{
    FB_AUTO_FREE char *key = fb_format("%zu %d", subject->index, is_odd);
    suspect *s = fb_map_block(all, key, sizeof *s);
    const fb_subject *end = subject->kind == FB_PATH ? subject->ends[0] : subject;
    s->fault.subject = subject;
    s->fault.list = is_odd                                             ? FB_ODD_NODES
                    : subject->kind == FB_SWITCH                       ? FB_SUSPECT_SWITCHES
                    : end->kind == FB_SWITCH || end->kind == FB_SOCKET ? FB_SUSPECT_CABLES
                    : end->kind == FB_GPU                              ? FB_SUSPECT_GPUS
                    : end == subject                                   ? FB_SUSPECT_NODES
                                                                       : FB_SUSPECT_LINKS;
    return s;
}

static void add_finding(fb_map *all, fb_check *check, const fb_finding *finding)
{
    const fb_subject *subject = finding->subject;
    bool in_node = subject->kind == FB_PORT || subject->kind == FB_CORE;
    suspect *s =
        suspect_for(all, in_node ? subject->whole : subject, finding->weight == FB_DIFFERS);
    fb_fault *fault = &s->fault;
    if (!fault->lead || finding->weight > s->weight) {
        fault->lead = finding;
        s->check = check;
        s->weight = finding->weight;
        s->reason.length = s->parts = 0;
        if (subject->kind == FB_GPU)
            fb_text_add(&s->reason, *subject->address ? "%s (%s)" : "%s%s", subject->name,
                        subject->address);
    }
    if (s->check == check && s->parts++ < MOST_PARTS_NAMED)
        fb_text_join(&s->reason, s->parts == 1 ? ": " : "; ", "%s", finding->reason);
    if (!fault->finding_count || fault->findings[fault->finding_count - 1]->check != finding->check)
        FB_PUSH(fault->findings, fault->finding_count, finding);
}

/* A link is explained by a faulty end. Otherwise it may explain what was read at its ends. */
static void settle_link(fb_map *all, suspect *link)
{
    suspect *ends[2];
    for (int side = 0; side < 2; side++) {
        ends[side] = suspect_for(all, link->fault.subject->ends[side], false);
        link->explained |= ends[side]->weight >= FB_BY_FIGURES;
    }
    for (int side = 0; side < 2; side++)
        ends[side]->ends_a_link |= !link->explained;
}

/* A cable explains why some of its switch's uplinks seem slow, and why they carry less. */
static void settle_cable(fb_map *all, const suspect *cable)
{
    for (int side = 0; side < 2; side++) {
        const fb_subject *end = cable->fault.subject->ends[side],
                         *holder = end->kind == FB_SWITCH ? end : end->whole;
        suspect *own = holder ? suspect_for(all, holder, false) : NULL;
        if (own)
            own->explained |= own->weight == FB_AT_AN_END;
    }
}

static void settle_group(fb_map *all, fb_subject **nodes, suspect *group)
{
    const fb_nodes *among = group->fault.lead->among;
    for (size_t i = 0; i < among->count; i++)
        group->explained |=
            suspect_for(all, nodes[among->items[i]], false)->weight >= FB_BY_FIGURES;
}

/* The node that a GPU is in, or for a link that of its end; or NULL. */
static fb_subject *node_of(const fb_subject *subject, int side)
{
    return subject->kind == FB_PATH ? subject->ends[side]->whole : subject->whole;
}

/* A suspect GPU makes its node suspect, and a link between two nodes' GPUs the link between the
 * nodes, since those are what is excluded and retested. */
static void settle_gpu(fb_subjects *subjects, fb_map *all, suspect *gpu)
{
    fb_subject *a = node_of(gpu->fault.subject, 0), *b = node_of(gpu->fault.subject, 1);
    if (gpu->weight == FB_AT_AN_END)
        gpu->explained = gpu->ends_a_link;
    if (gpu->weight == FB_INDIRECT && a)
        gpu->explained = suspect_for(all, a, false)->has_other_fault;
    if (gpu->explained || !a || !b)
        return;
    suspect *whole = suspect_for(all, a == b ? a : fb_path_between(subjects, a, b), false);
    if (whole->weight >= FB_BY_FIGURES)
        return;
    whole->fault.lead = gpu->fault.lead;
    whole->check = gpu->check;
    whole->weight = FB_BY_FIGURES;
    whole->reason.length = 0;
    fb_text_add(&whole->reason, "%s", gpu->reason.data);
}

static int by_list_and_name(const void *first, const void *second)
{
    const fb_fault *a = first, *b = second;
    return a->list != b->list ? FB_ORDER(a->list, b->list)
                              : strverscmp(a->subject->name, b->subject->name);
}

/* Those that are added on the way are visited too. */
#define FOR_SUSPECTS(s, all) \
    for (size_t i = 0; i < (all).count && ((s) = (all).entries[i]->pointer); i++)

void fb_list_faults(fb_acceptance *acceptance)
{
    fb_map all = {0};
    suspect *s;
    FB_FOR_CHECKS (check, acceptance)
        FB_FOR_FINDINGS (finding, &check->findings)
            add_finding(&all, check, finding);
    FOR_SUSPECTS (s, all) {
        const fb_subject *subject = s->fault.subject;
        bool of_gpus = s->fault.list == FB_SUSPECT_GPUS;
        if (of_gpus && subject->kind == FB_PATH)
            settle_link(&all, s);
        /* A node's ports and cores do not slow its GPUs. */
        if (s->weight > FB_INDIRECT && s->fault.lead->subject->kind == FB_NODE)
            s->has_other_fault = true;
        if (s->weight > FB_INDIRECT && of_gpus && node_of(subject, 0))
            suspect_for(&all, node_of(subject, 0), false)->has_other_fault = true;
    }
    FOR_SUSPECTS (s, all)
        if (s->fault.lead && s->fault.list == FB_SUSPECT_GPUS)
            settle_gpu(&acceptance->evidence.facts.subjects, &all, s);
    FOR_SUSPECTS (s, all)
        if (s->fault.list == FB_SUSPECT_LINKS)
            settle_link(&all, s);
        else if (s->fault.list == FB_SUSPECT_CABLES)
            settle_cable(&all, s);
        else if (s->fault.lead && s->fault.lead->among)
            settle_group(&all, acceptance->evidence.nodes, s);
    bool in_fabric = false;
    FOR_SUSPECTS (s, all)
        in_fabric |= s->fault.lead && !s->explained && s->fault.list <= FB_SUSPECT_CABLES &&
                     !s->fault.lead->among;
    FOR_SUSPECTS (s, all) {
        s->explained |= in_fabric && s->fault.lead && s->fault.lead->crosses_fabric;
        if (s->parts > MOST_PARTS_NAMED)
            fb_text_add(&s->reason, "; and %zu more", s->parts - MOST_PARTS_NAMED);
        if (s->fault.lead && !s->explained) {
            s->check->leads = true;
            acceptance->fabric_fails |= s->fault.list <= FB_SUSPECT_CABLES;
            acceptance->lost_nodes |= s->fault.list == FB_SUSPECT_NODES &&
                                      s->fault.subject->node != FB_NO_NODE &&
                                      !acceptance->measured[s->fault.subject->node];
            s->fault.reason = fb_text_take(&s->reason);
            FB_PUSH(acceptance->faults, acceptance->fault_count, s->fault);
        } else {
            free(s->fault.findings);
            fb_text_free(&s->reason);
        }
    }
    fb_sort(acceptance->faults, acceptance->fault_count, sizeof(fb_fault), by_list_and_name);
    fb_free_groups(&all);
}
