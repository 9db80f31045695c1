/* An acceptance for people. */
#include "base/utc.h"
#include "judge/accept/accept.h"

#include <string.h>

enum { MOST_LISTED = 100 };

char *fb_exclusion_list(const fb_acceptance *acceptance)
{
    FB_AUTO(fb_nodes) suspects = {0};
    FB_FOR_FAULTS (fault, acceptance)
        if (fault->list == FB_SUSPECT_NODES)
            fb_add_node(&suspects, fault->subject->node);
    return fb_node_list(&acceptance->evidence.cluster, &suspects);
}

fb_map fb_links_by_switch(const fb_acceptance *acceptance)
{
    fb_map counts = {0};
    bool has_topology = false;
    for (size_t i = 0; i < acceptance->evidence.cluster.count; i++)
        has_topology |= acceptance->evidence.nodes[i]->whole != NULL;
    FB_FOR_FAULTS (fault, acceptance) {
        if (!has_topology || fault->list != FB_SUSPECT_LINKS)
            continue;
        const fb_subject *from = fault->subject->ends[0]->whole,
                         *to = fault->subject->ends[1]->whole;
        const char *a = from ? from->name : "unknown", *b = to ? to->name : "unknown";
        bool in_order = strverscmp(a, b) < 0;
        FB_AUTO_FREE char *name =
            from == to ? fb_format("within %s", a)
                       : fb_format("between %s and %s", in_order ? a : b, in_order ? b : a);
        fb_map_at(&counts, name)->number++;
    }
    return counts;
}

fb_check_figure fb_figure_of(const fb_check *check)
{
    fb_check_figure figure = {check->value, check->limit, check->unit, check->relation, "", ""};
    if (!check->unit)
        figure = (fb_check_figure){(double)check->faults, 0, "faults", "<=", "", ""};
    const char *blank = *figure.unit != '%' ? " " : "";
    if (!isfinite(figure.value))
        FB_SET_TEXT(figure.value_text, "no figure");
    else if (figure.value == floor(figure.value) && fabs(figure.value) < 1e15)
        snprintf(figure.value_text, sizeof figure.value_text, "%.0f%s%s", figure.value, blank,
                 figure.value == 1 && !check->unit ? "fault" : figure.unit);
    else
        snprintf(figure.value_text, sizeof figure.value_text, "%s%s%s",
                 fb_figure_word(figure.value).text, blank, figure.unit);
    if (isfinite(figure.limit))
        snprintf(figure.limit_text, sizeof figure.limit_text, "%s %.*g%s%s", figure.relation,
                 figure.limit < 1e5 ? 5 : 15, figure.limit, blank, figure.unit);
    else
        FB_SET_TEXT(figure.limit_text, "none fixed");
    return figure;
}

/* Takes over `lines`. */
static void write_list(fb_document *doc, const char *heading, fb_strings lines)
{
    if (lines.count)
        fb_doc_heading(doc, "%s", heading);
    for (size_t i = 0; i < FB_MIN(lines.count, MOST_LISTED); i++)
        fb_doc_line(doc, "%s", lines.items[i]);
    if (lines.count > MOST_LISTED)
        fb_doc_line(doc, "and %zu more; accept --format json has them all",
                    lines.count - MOST_LISTED);
    fb_strings_free(&lines);
}

static fb_strings reasons_of(const fb_acceptance *acceptance, fb_suspect_list list)
{
    fb_strings lines = {0};
    FB_FOR_FAULTS (fault, acceptance)
        if (fault->list == list && (list == FB_SUSPECT_GPUS || fault->subject->kind == FB_PATH))
            fb_strings_add(&lines, "%s", fault->reason);
        else if (fault->list == list)
            fb_strings_add(&lines, "%s: %s", fault->subject->name, fault->reason);
    return lines;
}

static bool ran_node_by_node(const fb_evidence *evidence)
{
    FB_FOR_EVIDENCE (own, evidence)
        if (own->scale != 1 || own->reach == FB_ALL_LINKS)
            return false;
    return evidence->results->run_count > 0;
}

static void write_coverage(const fb_acceptance *acceptance, fb_document *doc)
{
    const fb_coverage *coverage = &acceptance->coverage;
    FB_AUTO(fb_text) line = {0};
    if (coverage->nodes)
        fb_text_add(&line, "%zu of %zu nodes", coverage->measured_nodes, coverage->nodes);
    if (coverage->links && ran_node_by_node(&acceptance->evidence))
        fb_text_join(&line, ", ", "each on its own, with nothing measured between them");
    else if (coverage->links)
        fb_text_join(
            &line, ", ", "%zu of %zu links (%g%%)", coverage->measured_links, coverage->links,
            floor(1000.0 * (double)coverage->measured_links / (double)coverage->links) / 10);
    else
        fb_text_join(&line, ", ", "no links");
    if (coverage->cables)
        fb_text_join(&line, ", ", "%zu of %zu cables shown sound", coverage->sound_cables,
                     coverage->cables);
    if (coverage->ports)
        fb_text_join(&line, ", ", "%zu of %zu active RDMA ports", coverage->measured_ports,
                     coverage->ports);
    fb_doc_line(doc, "Coverage: %s.", line.data);
}

char *fb_describe_fabric(const fb_acceptance *acceptance)
{
    static const char *const sources[] = {
        [FB_INFERS_SWITCHES] = "inferred from the latencies; --topology would say for sure",
        [FB_KNOWS_SWITCHES] = "from the topology file",
        [FB_KNOWS_CABLES] = "with their cables but no routes",
        [FB_KNOWS_ROUTES] = "with their cables and routes"};
    FB_AUTO(fb_strings) lines = {0};
    FB_FOR_ENTRIES (entry, &acceptance->evidence.rails) {
        const fb_fabric *fabric = &((const fb_rail *)entry->pointer)->fabric;
        size_t higher = fabric->group_count - fabric->leaf_count;
        FB_AUTO(fb_text) line = {0};
        if (!fabric->knowledge)
            continue;
        fb_text_add(&line, "%zu leaf switch%s", fabric->leaf_count,
                    fabric->leaf_count > 1 ? "es" : "");
        fb_text_add(&line, higher ? " and %zu larger group%s, " : "%.0zu%.0s, ", higher,
                    higher > 1 ? "s" : "");
        fb_text_add(&line, "%s", sources[fabric->knowledge]);
        fb_strings_add_once(&lines, line.data);
    }
    return fb_strings_join(&lines, "; ");
}

void fb_write_acceptance_heading(const fb_acceptance *acceptance, fb_document *doc)
{
    size_t failed = fb_failed_checks(acceptance), retests = acceptance->retest_count;
    FB_AUTO(fb_strings) cautions = fb_note_lines(acceptance, &acceptance->cautions);
    FB_AUTO_FREE char *after =
        retests ? fb_format(", after %zu retest%s", retests, retests > 1 ? "s" : "") : fb_copy("");
    fb_doc_verdict(doc, !failed, "%s: %zu of %zu checks pass%s%s",
                   failed ? "NOT ACCEPTED" : "ACCEPTED", acceptance->count - failed,
                   acceptance->count, after,
                   acceptance->simulated        ? ", on a SIMULATED fabric"
                   : acceptance->unproven.count ? ", on other tools' logs"
                                                : "");
    for (size_t i = 0; i < acceptance->unproven.count; i++)
        fb_doc_line(doc, "Not proven: %s.", acceptance->unproven.items[i]);
    write_coverage(acceptance, doc);
    FB_AUTO_FREE char *fabric = fb_describe_fabric(acceptance);
    if (*fabric)
        fb_doc_line(doc, "Fabric: %s.", fabric);
    if (acceptance->first_time > 0)
        fb_doc_line(doc, "Measured from %s to %s.", fb_utc_word(acceptance->first_time).text,
                    fb_utc_word(acceptance->last_time).text);
    if (acceptance->watched > 0)
        fb_doc_line(doc, "Every node's links were watched for at least %s.",
                    fb_duration_word(acceptance->watched).text);
    for (size_t i = 0; i < cautions.count; i++)
        fb_doc_line(doc, "%s", cautions.items[i]);
}

static char *outcome_of(const fb_retest_record *retest)
{
    const char *judge = retest->had_rules ? "" : " (judged without rules)";
    FB_AUTO(fb_text) list = {0};
    FB_FOR_FIELDS (suspect, retest->suspects_after) {
        const char *name = suspect->name, *other_end = strchr(name, ' ');
        fb_text_join(&list, ", ", "%.*s%s%s", (int)strcspn(name, " "), name, other_end ? " to" : "",
                     other_end ? other_end : "");
    }
    if (!retest->finished)
        return fb_copy("not finished");
    if (retest->accepted)
        return fb_format("accepted%s", judge);
    if (list.length)
        return fb_format("not accepted%s; suspect: %.200s", judge, list.data);
    return fb_format("not accepted%s; fails '%s'", judge, retest->failed_check);
}

static char *why_retested(const fb_retest_record *retest)
{
    enum { MOST_REASONS = 3 };
    FB_AUTO(fb_map) lines = {0};
    fb_text text = {0};
    FB_FOR_FIELDS (old, retest->replaced)
        fb_text_join(&text, "; ", "%s replaces %s", old->value, old->name);
    FB_FOR_FIELDS (suspect, retest->suspects_before) {
        const char *name = suspect->name, *reason = suspect->value;
        size_t length = strcspn(name, " ");
        /* That of a link or a GPU starts with its name, and a GPU's node has the same one. */
        bool named =
            fb_starts_with(reason, "the cable") ||
            (!strncmp(reason, name, length) && reason[length] && strchr(" /:", reason[length]));
        FB_AUTO_FREE char *line = named ? fb_copy(reason) : fb_format("%s: %s", name, reason);
        if (fb_map_add(&lines, line) && lines.count <= MOST_REASONS)
            fb_text_join(&text, "; ", "%s", line);
    }
    if (lines.count > MOST_REASONS)
        fb_text_add(&text, "; and %zu more", lines.count - MOST_REASONS);
    return fb_text_take(&text);
}

void fb_write_retests(const fb_acceptance *acceptance, fb_document *doc)
{
    if (!acceptance->retest_count)
        return;
    fb_doc_heading(doc, "Retests");
    fb_doc_table(doc, "retest|date|nodes|outcome then|runs superseded|why");
    for (size_t i = 0; i < acceptance->retest_count; i++) {
        const fb_retest_record *retest = &acceptance->retests[i];
        FB_AUTO_FREE char *outcome = outcome_of(retest), *why = why_retested(retest);
        fb_doc_cell(doc, "%d", retest->number);
        fb_doc_cell(doc, "%s", retest->time);
        fb_doc_cell(doc, "%.300s", retest->nodes);
        fb_doc_cell(doc, "%s", outcome);
        fb_doc_cell(doc, "%d", retest->superseded_runs);
        fb_doc_cell(doc, "%s", *why ? why : "named by --hosts");
    }
    fb_doc_end_table(doc);
}

void fb_write_acceptance(const fb_acceptance *acceptance, fb_document *doc)
{
    fb_write_acceptance_heading(acceptance, doc);
    fb_doc_table(doc, "verdict|check|detail");
    for (size_t i = 0; i < acceptance->count; i++) {
        fb_doc_cell(doc, acceptance->checks[i].passed ? "pass" : "FAIL");
        fb_doc_cell(doc, "%s", acceptance->checks[i].name);
        fb_doc_cell(doc, "%s", fb_text_get(&acceptance->checks[i].detail));
    }
    fb_doc_end_table(doc);
    fb_write_retests(acceptance, doc);
    fb_write_suspects(acceptance, doc);
}

void fb_write_suspects(const fb_acceptance *acceptance, fb_document *doc)
{
    FB_AUTO_FREE char *exclude = fb_exclusion_list(acceptance);
    FB_AUTO(fb_map) by_switch = fb_links_by_switch(acceptance);
    fb_strings counts = {0};
    FB_FOR_ENTRIES (place, &by_switch)
        fb_strings_add(&counts, "%zu %s", place->number, place->key);
    write_list(doc, "Suspect switches, or their uplinks",
               reasons_of(acceptance, FB_SUSPECT_SWITCHES));
    write_list(doc, "Suspect cables", reasons_of(acceptance, FB_SUSPECT_CABLES));
    write_list(doc, "Suspect nodes", reasons_of(acceptance, FB_SUSPECT_NODES));
    if (*exclude)
        fb_doc_line(doc, "For Slurm: --exclude=%s", exclude);
    write_list(doc, "Suspect GPUs, and links between them",
               reasons_of(acceptance, FB_SUSPECT_GPUS));
    write_list(doc, "Suspect links", reasons_of(acceptance, FB_SUSPECT_LINKS));
    write_list(doc, "Suspect links by switch", counts);
    write_list(doc, "Nodes that differ from the rest", reasons_of(acceptance, FB_ODD_NODES));
    write_list(doc, "What to run", fb_next_steps(acceptance));
    write_list(doc, "Notes", fb_note_lines(acceptance, &acceptance->notes));
}

static void write_ranking(const fb_acceptance *acceptance, bool of_links, fb_document *doc)
{
    const fb_node *nodes = acceptance->evidence.cluster.nodes;
    size_t count = 0;
    for (size_t i = 0; i < acceptance->worst_count; i++) {
        const fb_ranked *row = &acceptance->worst[i];
        if ((row->ends.to != FB_NO_NODE) != of_links)
            continue;
        if (!count++) {
            fb_doc_heading(doc, "The worst %s",
                           of_links ? "links" : "nodes, by their own figure or their median link");
            fb_doc_table(doc, "where|benchmark|size|figure|unit");
        }
        fb_doc_cell(doc, "%s%s%s", nodes[row->ends.from].name, of_links ? " to " : "",
                    of_links ? nodes[row->ends.to].name : "");
        fb_doc_cell(doc, "%s %s", row->curve->series->benchmark, row->curve->metric);
        fb_doc_cell(doc, "%s", row->size < 0 ? "-" : fb_size_word((uint64_t)row->size).text);
        fb_doc_cell(doc, "%s", fb_figure_word(row->value).text);
        fb_doc_cell(doc, "%s", row->curve->unit);
    }
    if (count)
        fb_doc_end_table(doc);
}

void fb_write_worst(const fb_acceptance *acceptance, fb_document *doc)
{
    write_ranking(acceptance, false, doc);
    write_ranking(acceptance, true, doc);
}
