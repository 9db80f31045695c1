#include "present/report/fault_sheets.h"

#include "base/escape.h"

#include <string.h>

enum { MOST_SHEETS = 50 };

static const char *text_of(const fb_evidence *evidence, const fb_subject *port,
                           fb_attribute attribute)
{
    const fb_fact *fact = fb_find_fact(&evidence->facts, port, attribute);
    return fact && *fact->text ? fact->text : "not on record";
}

static const char *counters_of(const fb_evidence *evidence, const fb_subject *port)
{
    const fb_fact *fact = fb_find_fact(&evidence->facts, port, FB_PORT_ERRORS);
    fact = fact ? fact : fb_find_fact(&evidence->facts, port, FB_BLIND_COUNTER);
    for (size_t run = 0; !fact && run < evidence->results->run_count; run++) {
        FB_AUTO_FREE char *key = fb_format("%zu %zu", run, port->index);
        if (fb_map_find(&evidence->watched, key))
            return "none rose";
    }
    return fact ? fact->text : "not read";
}

static void add_port(const fb_evidence *evidence, const fb_subject *port, fb_document *doc)
{
    const fb_wiring *wiring = evidence->wiring;
    const fb_fact *rate = fb_find_fact(&evidence->facts, port, FB_PORT_RATE);
    const char *guid = text_of(evidence, port, FB_PORT_GUID);
    int lane = fb_find_attachment(wiring, evidence->cluster.nodes[port->node].wired_name,
                                  port->own_name, strtoull(guid, NULL, 16));
    FB_AUTO_FREE char *far = lane == FB_NO_LANE ? fb_copy("not known")
                             : wiring->has_cables
                                 ? fb_lane_end(wiring, lane ^ 1)
                                 : fb_copy(wiring->devices[fb_far_device(wiring, lane)].name);
    fb_doc_cell(doc, "%s", port->name);
    fb_doc_cell(doc, "%s", guid);
    fb_doc_cell(doc, "%s", text_of(evidence, port, FB_PORT_FIRMWARE));
    fb_doc_cell(doc, "%s", text_of(evidence, port, FB_PORT_PCIE));
    if (rate && rate->value >= 0)
        fb_doc_cell(doc, "%g Gb/s", rate->value);
    else
        fb_doc_cell(doc, "%s", rate && rate->value == FB_PORT_DOWN ? "down" : "missing");
    fb_doc_cell(doc, "%s", far);
    fb_doc_cell(doc, "%s", counters_of(evidence, port));
}

/* Those of a node, or of both ends of a link. */
static void write_adapters(const fb_evidence *evidence, const fb_subject *subject, fb_document *doc)
{
    size_t count = 0;
    for (int side = 0; side < 1 + (subject->kind == FB_PATH); side++) {
        const fb_subject *node = subject->kind == FB_PATH ? subject->ends[side] : subject;
        for (size_t i = 0; node->kind == FB_NODE && i < node->part_count; i++) {
            if (node->parts[i]->kind != FB_PORT)
                continue;
            if (!count++)
                fb_doc_table(doc, "port|GUID|firmware|PCIe|rate|switch and port|error counters");
            add_port(evidence, node->parts[i], doc);
        }
    }
    if (count)
        fb_doc_end_table(doc);
}

static void write_cable(const fb_wiring *wiring, const fb_subject *cable, fb_document *doc)
{
    int from = fb_slow_end(cable);
    if (cable->ends[0]->kind != FB_SOCKET)
        return;
    fb_doc_table(doc, "end|GUID of the device|port|rate in the dump|what it sends");
    for (int side = 0; side < 2; side++) {
        const fb_cable_lane *lane = &wiring->lanes[cable->ends[side]->lane];
        fb_doc_cell(doc, "%s", cable->ends[side]->name);
        fb_doc_cell(doc, "0x%016llx", (unsigned long long)wiring->devices[lane->device].guid);
        fb_doc_cell(doc, "%d", lane->port);
        fb_doc_cell(doc, "%s", lane->rate);
        fb_doc_cell(doc, "%s", from < 0 || from == side ? "is slow" : "was not seen to be slow");
    }
    fb_doc_end_table(doc);
}

static void write_heading(const fb_fault *fault, fb_document *doc)
{
    const fb_subject *subject = fault->subject, *leaf = subject->whole;
    if (subject->kind == FB_PATH)
        fb_doc_heading(doc, "%s between %s and %s",
                       fault->list == FB_SUSPECT_CABLES ? "Cable" : "Link", subject->ends[0]->name,
                       subject->ends[1]->name);
    else if (subject->kind == FB_GPU)
        fb_doc_heading(doc, "GPU %s", subject->name);
    else if (subject->kind == FB_SWITCH)
        fb_doc_heading(doc, "Switch %s, or its uplinks", subject->name);
    else
        fb_doc_heading(doc, "Node %s%s%s", subject->name, leaf ? ", on " : "",
                       leaf ? leaf->name : "");
}

static double miss_of(const fb_finding *finding)
{
    return *finding->rules ? fabs(log(finding->figure / finding->limit)) : 0;
}

/* So that half a repair does not pass. */
static const fb_finding *hardest_to_meet(const fb_fault *fault)
{
    const fb_finding *hardest = fault->lead;
    for (size_t i = 0; *fault->lead->rules && i < fault->finding_count; i++)
        hardest = miss_of(fault->findings[i]) > miss_of(hardest) ? fault->findings[i] : hardest;
    return hardest;
}

/* A few nodes have no peers, so the limit goes with the command. */
static void write_commands(const fb_acceptance *acceptance, const fb_finding *lead,
                           fb_document *doc)
{
    FB_AUTO(fb_text) lines = {0};
    bool launches = strstr(lead->command, " -o NEW");
    if (launches && *lead->rules) {
        fb_text_add(&lines, "echo ");
        fb_escape_shell(&lines, lead->rules);
        fb_text_add(&lines, " >NEW.yaml\n%s\nfabricbench accept --rules NEW.yaml NEW",
                    lead->command);
    } else if (launches && acceptance->retest_command) {
        fb_text_add(&lines, "%s", acceptance->retest_command);
    } else {
        fb_text_add(&lines, "%s%s", lead->command, launches ? "\nfabricbench accept NEW" : "");
    }
    fb_doc_code(doc, lines.data);
}

static void write_sheet(const fb_acceptance *acceptance, const fb_fault *fault, fb_document *doc)
{
    const fb_subject *subject = fault->subject,
                     *cable = fault->list == FB_SUSPECT_CABLES ? subject : subject->cable;
    fb_text_add(&doc->out, "<section class=\"sheet\">\n");
    write_heading(fault, doc);
    fb_doc_line(doc, "Why: %s.", fault->reason);
    if (cable)
        write_cable(acceptance->evidence.wiring, cable, doc);
    write_adapters(&acceptance->evidence, subject, doc);
    for (size_t i = 0; i < fault->finding_count; i++) {
        const fb_finding *own = fault->findings[i];
        fb_doc_line(doc, "Fails '%s': %s.%s%s", own->check, own->detail,
                    *own->attempts ? " Its attempts: " : "", own->attempts);
    }
    if (*fault->lead->remedy)
        fb_doc_line(doc, "%s.", fault->lead->remedy);
    write_commands(acceptance, hardest_to_meet(fault), doc);
    fb_text_add(&doc->out, "</section>\n");
}

void fb_write_fault_sheets(const fb_acceptance *acceptance, fb_document *doc)
{
    size_t count = 0;
    if (acceptance->fault_count) {
        fb_text_add(&doc->out, "<h2 class=\"page\">Fault sheets</h2>\n");
        fb_doc_line(doc, "The last command on a sheet fails while its fault lasts. NEW stands for "
                         "a new folder.");
    }
    FB_FOR_FAULTS (fault, acceptance)
        if (fault->finding_count && count++ < MOST_SHEETS)
            write_sheet(acceptance, fault, doc);
    if (count > MOST_SHEETS)
        fb_doc_line(doc,
                    "%zu more suspects have no sheet here; 'findings' in accept --format json has "
                    "them all.",
                    count - MOST_SHEETS);
    fb_write_suspects(acceptance, doc);
}
