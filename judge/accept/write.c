/* An acceptance for people, for programs, for CI servers and for Slurm. */
#include "base/alloc.h"
#include "base/escape.h"
#include "base/utc.h"
#include "judge/accept/accept.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LISTED = 100 };

size_t fb_failed_checks(const fb_acceptance *acceptance)
{
    size_t failed = 0;
    for (size_t i = 0; i < acceptance->count; i++)
        failed += !acceptance->checks[i].passed;
    return failed;
}

char *fb_exclusion_list(const fb_acceptance *acceptance)
{
    const fb_cluster *cluster = &acceptance->evidence.cluster;
    bool *suspects = fb_alloc(cluster->count, sizeof *suspects);
    for (size_t i = 0; i < cluster->count; i++)
        suspects[i] = fb_map_find(&acceptance->nodes, cluster->nodes[i].name);
    char *list = fb_node_list(cluster, suspects);
    free(suspects);
    return list;
}

/* The suspect links counted by the switches at their ends. */
static json_t *links_by_switch(const fb_acceptance *acceptance)
{
    const fb_map *switch_of = &acceptance->evidence.cluster.switch_of;
    json_t *counts = json_object();
    for (size_t i = 0; switch_of->count && i < acceptance->links.count; i++) {
        const json_t *link = acceptance->links.entries[i]->pointer;
        const char *a = fb_map_get(switch_of, fb_json_get(link, "src")),
                   *b = fb_map_get(switch_of, fb_json_get(link, "dst"));
        a = *a ? a : "unknown";
        b = *b ? b : "unknown";
        char *name = !strcmp(a, b) ? fb_format("within %s", a)
                                   : fb_format("between %s and %s", strverscmp(a, b) < 0 ? a : b,
                                               strverscmp(a, b) < 0 ? b : a);
        fb_json_put_count(counts, name, fb_json_get_count(counts, name) + 1);
        free(name);
    }
    return counts;
}

static json_t *reasons_json(const fb_map *reasons)
{
    json_t *object = json_object();
    for (size_t i = 0; i < reasons->count; i++)
        if (reasons->entries[i]->pointer)
            json_object_set(object, reasons->entries[i]->key, reasons->entries[i]->pointer);
        else
            fb_json_put(object, reasons->entries[i]->key, reasons->entries[i]->text);
    return object;
}

/* Takes over `reasons`. */
static void write_reasons(fb_document *doc, const char *heading, json_t *reasons)
{
    fb_strings keys = fb_json_sorted_keys(reasons);
    if (keys.count)
        fb_doc_heading(doc, "%s", heading);
    for (size_t i = 0; i < FB_MIN(keys.count, MOST_LISTED); i++) {
        const json_t *value = json_object_get(reasons, keys.items[i]);
        if (json_is_object(value))
            fb_doc_line(doc, "%s", fb_json_get(value, "reason"));
        else if (json_is_string(value))
            fb_doc_line(doc, "%s: %s", keys.items[i], json_string_value(value));
        else
            fb_doc_line(doc, "%d %s", (int)json_integer_value(value), keys.items[i]);
    }
    if (keys.count > MOST_LISTED)
        fb_doc_line(doc, "and %zu more; accept --format json has them all",
                    keys.count - MOST_LISTED);
    fb_strings_free(&keys);
    json_decref(reasons);
}

static bool ran_node_by_node(const fb_evidence *evidence)
{
    for (size_t run = 0; run < evidence->results->run_count; run++)
        if (evidence->runs[run].scale != 1 || evidence->runs[run].reach == FB_ALL_LINKS)
            return false;
    return evidence->results->run_count > 0;
}

static void write_coverage(const fb_acceptance *acceptance, fb_document *doc)
{
    const fb_coverage *coverage = &acceptance->coverage;
    fb_text line = {0};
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
    if (coverage->ports)
        fb_text_join(&line, ", ", "%zu of %zu active RDMA ports", coverage->measured_ports,
                     coverage->ports);
    fb_doc_line(doc, "Coverage: %s.", line.data);
    fb_text_free(&line);
}

static void write_remedies(const fb_acceptance *acceptance, fb_document *doc)
{
    fb_map written = {0};
    if (acceptance->retest_command)
        fb_map_add(&written, acceptance->retest_command);
    for (size_t c = 0; c < acceptance->count; c++)
        for (size_t i = 0; i < acceptance->checks[c].remedies.count; i++)
            fb_map_add(&written, acceptance->checks[c].remedies.items[i]);
    if (written.count)
        fb_doc_heading(doc, "What to run");
    for (size_t i = 0; i < written.count; i++)
        fb_doc_line(doc, "%s", written.entries[i]->key);
    fb_map_free(&written);
}

void fb_write_acceptance_heading(const fb_acceptance *acceptance, fb_document *doc)
{
    size_t failed = fb_failed_checks(acceptance), retests = json_array_size(acceptance->retests);
    FB_AUTO_FREE char *after =
        retests ? fb_format(", after %zu retest%s", retests, retests > 1 ? "s" : "") : fb_copy("");
    fb_doc_verdict(doc, !failed, "%s: %zu of %zu checks pass%s%s",
                   failed ? "NOT ACCEPTED" : "ACCEPTED", acceptance->count - failed,
                   acceptance->count, after,
                   acceptance->unproven.count ? ", on other tools' logs" : "");
    for (size_t i = 0; i < acceptance->unproven.count; i++)
        fb_doc_line(doc, "Not proven: %s.", acceptance->unproven.items[i]);
    write_coverage(acceptance, doc);
    if (acceptance->first_time > 0)
        fb_doc_line(doc, "Measured from %s to %s.", fb_utc_word(acceptance->first_time).text,
                    fb_utc_word(acceptance->last_time).text);
    if (acceptance->watched > 0)
        fb_doc_line(doc, "Every node's links were watched for at least %s.",
                    fb_duration_word(acceptance->watched).text);
    for (size_t i = 0; i < acceptance->cautions.count; i++)
        fb_doc_line(doc, "%s", acceptance->cautions.items[i]);
}

char *fb_retest_outcome(const json_t *retest)
{
    FB_AUTO(fb_strings) names = fb_json_sorted_keys(json_object_get(retest, "suspects_after"));
    FB_AUTO(fb_text) list = {0};
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i], *other_end = strchr(name, ' ');
        fb_text_join(&list, ", ", "%.*s%s%s", (int)strcspn(name, " "), name, other_end ? " to" : "",
                     other_end ? other_end : "");
    }
    const char *judge = *fb_json_get(retest, "rules") ? "" : " (judged without rules)";
    if (!*fb_json_get(retest, "finished"))
        return fb_copy("not finished");
    if (fb_json_get_flag(retest, "accepted"))
        return fb_format("accepted%s", judge);
    if (names.count)
        return fb_format("not accepted%s; suspect: %.200s", judge, list.data);
    return fb_format("not accepted%s; fails '%s'", judge, fb_json_get(retest, "failed_check"));
}

static char *why_retested(const json_t *retest)
{
    enum { MOST_REASONS = 3 };
    FB_AUTO(fb_map) lines = {0};
    fb_text text = {0};
    const char *name;
    json_t *value;
    size_t count = 0;
    json_object_foreach (json_object_get(retest, "replaced"), name, value)
        fb_text_join(&text, "; ", "%s replaces %s",
                     json_is_string(value) ? json_string_value(value) : "", name);
    json_object_foreach (json_object_get(retest, "suspects_before"), name, value) {
        const char *reason = json_is_string(value) ? json_string_value(value) : "";
        size_t length = strcspn(name, " ");
        /* That of a link or a GPU starts with its name, and a GPU's node has the same one. */
        bool named =
            !strncmp(reason, name, length) && reason[length] && strchr(" /:", reason[length]);
        FB_AUTO_FREE char *line = named ? fb_copy(reason) : fb_format("%s: %s", name, reason);
        if (fb_map_add(&lines, line) && count++ < MOST_REASONS)
            fb_text_join(&text, "; ", "%s", line);
    }
    if (count > MOST_REASONS)
        fb_text_add(&text, "; and %zu more", count - MOST_REASONS);
    return fb_text_take(&text);
}

void fb_write_retests(const fb_acceptance *acceptance, fb_document *doc)
{
    json_t *retest;
    size_t index;
    if (!json_array_size(acceptance->retests))
        return;
    fb_doc_heading(doc, "Retests");
    fb_doc_table(doc, "retest|date|nodes|outcome then|runs superseded|why");
    json_array_foreach (acceptance->retests, index, retest) {
        FB_AUTO_FREE char *outcome = fb_retest_outcome(retest), *why = why_retested(retest);
        fb_doc_cell(doc, "%d", (int)fb_json_get_count(retest, "number"));
        fb_doc_cell(doc, "%s", fb_json_get(retest, "time"));
        fb_doc_cell(doc, "%.300s", fb_json_get(retest, "nodes"));
        fb_doc_cell(doc, "%s", outcome);
        fb_doc_cell(doc, "%d", (int)fb_json_get_count(retest, "superseded_runs"));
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
    char *exclude = fb_exclusion_list(acceptance);
    write_reasons(doc, "Suspect switches, or their uplinks", reasons_json(&acceptance->switches));
    write_reasons(doc, "Suspect nodes", reasons_json(&acceptance->nodes));
    if (*exclude)
        fb_doc_line(doc, "For Slurm: --exclude=%s", exclude);
    write_reasons(doc, "Suspect GPUs, and links between them", reasons_json(&acceptance->gpus));
    write_reasons(doc, "Suspect links", reasons_json(&acceptance->links));
    write_reasons(doc, "Suspect links by switch", links_by_switch(acceptance));
    write_reasons(doc, "Nodes that differ from the rest", reasons_json(&acceptance->odd_nodes));
    write_remedies(acceptance, doc);
    if (acceptance->notes.count)
        fb_doc_heading(doc, "Notes");
    for (size_t i = 0; i < FB_MIN(acceptance->notes.count, MOST_LISTED); i++)
        fb_doc_line(doc, "%s", acceptance->notes.items[i]);
    if (acceptance->notes.count > MOST_LISTED)
        fb_doc_line(doc, "and %zu more; accept --format json has them all",
                    acceptance->notes.count - MOST_LISTED);
    free(exclude);
}

static void write_ranking(fb_document *doc, const char *heading, const json_t *rows)
{
    json_t *row;
    size_t index;
    if (!json_array_size(rows))
        return;
    fb_doc_heading(doc, "%s", heading);
    fb_doc_table(doc, "where|benchmark|size|figure|unit");
    json_array_foreach (rows, index, row) {
        int64_t size = fb_json_get_count(row, "size");
        fb_doc_cell(doc, "%s%s%s", fb_json_get(row, "src"),
                    json_object_get(row, "dst") ? " to " : "", fb_json_get(row, "dst"));
        fb_doc_cell(doc, "%s %s", fb_json_get(row, "benchmark"), fb_json_get(row, "metric"));
        fb_doc_cell(doc, "%s", size < 0 ? "-" : fb_size_word((uint64_t)size).text);
        fb_doc_cell(doc, "%s", fb_figure_word(fb_json_get_real(row, "value")).text);
        fb_doc_cell(doc, "%s", fb_json_get(row, "unit"));
    }
    fb_doc_end_table(doc);
}

void fb_write_worst(const fb_acceptance *acceptance, fb_document *doc)
{
    write_ranking(doc, "The worst nodes, by their own figure or their median link",
                  acceptance->worst_nodes);
    write_ranking(doc, "The worst links", acceptance->worst_links);
}

static json_t *key_array(const fb_map *map)
{
    fb_strings keys = fb_map_sorted_keys(map);
    json_t *array = fb_json_strings(&keys);
    fb_strings_free(&keys);
    return array;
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

static json_t *number_or_null(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *check_json(const fb_check *check)
{
    fb_check_figure figure = fb_figure_of(check);
    json_t *object = json_pack(
        "{so,sb,so,so,ss,so,so,so,so}", "name", fb_json_string(check->name), "passed",
        check->passed, "detail", fb_json_string(fb_text_get(&check->detail)), "value",
        number_or_null(figure.value), "relation", figure.relation, "limit",
        number_or_null(figure.limit), "unit", fb_json_string(figure.unit), "value_text",
        fb_json_string(figure.value_text), "limit_text", fb_json_string(figure.limit_text));
    if (!check->passed)
        json_object_set_new(object, "remedies", fb_json_strings(&check->remedies));
    return object;
}

static json_t *coverage_json(const fb_coverage *c)
{
    return json_pack("{sI,sI,sI,sI,sI,sI}", "nodes", (json_int_t)c->nodes, "measured_nodes",
                     (json_int_t)c->measured_nodes, "links", (json_int_t)c->links, "measured_links",
                     (json_int_t)c->measured_links, "ports", (json_int_t)c->ports, "measured_ports",
                     (json_int_t)c->measured_ports);
}

static json_t *gpus_json(const fb_acceptance *acceptance, bool links)
{
    json_auto_t *chosen = json_object();
    for (size_t i = 0; i < acceptance->gpus.count; i++) {
        const fb_entry *suspect = acceptance->gpus.entries[i];
        if ((json_object_get(suspect->pointer, "src") != NULL) == links)
            json_object_set(chosen, suspect->key, suspect->pointer);
    }
    return fb_json_sorted_values(chosen);
}

json_t *fb_acceptance_json(const fb_acceptance *acceptance)
{
    json_t *checks = json_array(), *links = reasons_json(&acceptance->links);
    char *exclude = fb_exclusion_list(acceptance);
    for (const fb_check *check = acceptance->checks;
         check && check < acceptance->checks + acceptance->count; check++)
        json_array_append_new(checks, check_json(check));
    json_t *all = json_pack(
        "{sb,so,so,so,so,so,so,so,ss,so}", "passed", fb_accepted(acceptance), "checks", checks,
        "suspect_nodes", key_array(&acceptance->nodes), "suspect_links",
        fb_json_sorted_values(links), "suspect_switches", key_array(&acceptance->switches),
        "links_by_switch", links_by_switch(acceptance), "reasons", reasons_json(&acceptance->nodes),
        "odd_nodes", reasons_json(&acceptance->odd_nodes), "exclude", exclude, "notes",
        fb_json_strings(&acceptance->notes));
    free(exclude);
    json_decref(links);
    json_object_set_new(all, "suspect_gpus", gpus_json(acceptance, false));
    json_object_set_new(all, "suspect_gpu_links", gpus_json(acceptance, true));
    json_object_set_new(all, "coverage", coverage_json(&acceptance->coverage));
    json_object_set_new(all, "not_proven", fb_json_strings(&acceptance->unproven));
    json_object_set_new(all, "cautions", fb_json_strings(&acceptance->cautions));
    json_object_set(all, "retests", acceptance->retests);
    json_object_set(all, "findings", acceptance->findings);
    if (acceptance->first_time > 0) {
        fb_json_put(all, "measured_from", fb_utc_word(acceptance->first_time).text);
        fb_json_put(all, "measured_to", fb_utc_word(acceptance->last_time).text);
    }
    return all;
}

json_t *fb_suspect_reasons(const fb_acceptance *acceptance)
{
    json_t *all = reasons_json(&acceptance->switches);
    json_object_update_new(all, reasons_json(&acceptance->odd_nodes));
    json_object_update_new(all, reasons_json(&acceptance->nodes));
    for (size_t i = 0; i < acceptance->links.count; i++)
        fb_json_put(all, acceptance->links.entries[i]->key,
                    fb_json_get(acceptance->links.entries[i]->pointer, "reason"));
    for (size_t i = 0; i < acceptance->gpus.count; i++)
        fb_json_put(all, acceptance->gpus.entries[i]->key,
                    fb_json_get(acceptance->gpus.entries[i]->pointer, "reason"));
    return all;
}

void fb_write_junit(const fb_acceptance *acceptance, fb_text *xml)
{
    fb_text_add(xml,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"fabricbench "
                "accept\" tests=\"%zu\" failures=\"%zu\" errors=\"0\">\n",
                acceptance->count, fb_failed_checks(acceptance));
    for (const fb_check *check = acceptance->checks;
         check && check < acceptance->checks + acceptance->count; check++) {
        fb_text_add(xml, "  <testcase classname=\"fabricbench\" name=\"");
        fb_escape_markup(xml, check->name);
        fb_text_add(xml, check->passed ? "\"><system-out>" : "\"><failure message=\"");
        fb_escape_markup(xml, fb_text_get(&check->detail));
        fb_text_add(xml, "%s", check->passed ? "" : "\">");
        for (size_t i = 0; i < check->remedies.count; i++) {
            fb_text_add(xml, "%s", i ? "\n" : "");
            fb_escape_markup(xml, check->remedies.items[i]);
        }
        fb_text_add(xml, "</%s></testcase>\n", check->passed ? "system-out" : "failure");
    }
    fb_text_add(xml, "</testsuite>\n");
}
