/* An acceptance for programs: as JSON, and as JUnit's XML. */
#include "base/escape.h"
#include "base/utc.h"
#include "judge/accept/accept.h"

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
    return json_pack("{sI,sI,sI,sI,sI,sI,sI,sI}", "nodes", (json_int_t)c->nodes, "measured_nodes",
                     (json_int_t)c->measured_nodes, "links", (json_int_t)c->links, "measured_links",
                     (json_int_t)c->measured_links, "ports", (json_int_t)c->ports, "measured_ports",
                     (json_int_t)c->measured_ports, "cables", (json_int_t)c->cables, "sound_cables",
                     (json_int_t)c->sound_cables);
}

static json_t *gpu_json(const fb_subject *gpu)
{
    json_t *object = json_pack("{so,so,so}", "name", fb_json_string(gpu->name), "node",
                               fb_json_string(gpu->whole ? gpu->whole->name : ""), "gpu",
                               fb_json_string(gpu->own_name));
    fb_json_put(object, "pci", gpu->address);
    return object;
}

static json_t *end_json(const fb_subject *end)
{
    return end->kind == FB_GPU ? gpu_json(end) : fb_json_string(end->name);
}

static json_t *cable_json(const fb_subject *cable, const char *reason)
{
    int from = fb_slow_end(cable);
    return json_pack("{so,so,sb,so}", "src", end_json(cable->ends[from > 0]), "dst",
                     end_json(cable->ends[from <= 0]), "one_way", from >= 0, "reason",
                     fb_json_string(reason));
}

/* Its entry in the list of its kind. */
static json_t *suspect_json(const fb_fault *fault)
{
    const fb_subject *subject = fault->subject;
    json_t *entry = subject->kind == FB_PATH
                        ? json_pack("{so,so}", "src", end_json(subject->ends[0]), "dst",
                                    end_json(subject->ends[1]))
                        : end_json(subject);
    fb_json_put(entry, "reason", json_is_object(entry) ? fault->reason : NULL);
    return entry;
}

static void add_faults(json_t *all, const fb_acceptance *acceptance)
{
    json_t *lists[] = {json_array(), json_array(), json_array(), json_array(), json_array()},
           *gpu_links = json_array(), *reasons = json_object(), *odd = json_object(),
           *findings = json_object();
    FB_AUTO(fb_map) evidence = {0};
    FB_FOR_FAULTS (fault, acceptance) {
        const char *name = fault->subject->name;
        if (fault->list == FB_SUSPECT_NODES || fault->list == FB_ODD_NODES)
            fb_json_put(fault->list == FB_ODD_NODES ? odd : reasons, name, fault->reason);
        const fb_subject *cable = fault->list == FB_SUSPECT_CABLES  ? fault->subject
                                  : fault->list == FB_SUSPECT_NODES ? fault->subject->cable
                                                                    : NULL;
        if (cable)
            json_array_append_new(lists[FB_SUSPECT_CABLES], cable_json(cable, fault->reason));
        if (fault->list == FB_SUSPECT_GPUS && fault->subject->kind == FB_PATH)
            json_array_append_new(gpu_links, suspect_json(fault));
        else if (fault->list != FB_ODD_NODES && fault->list != FB_SUSPECT_CABLES)
            json_array_append_new(lists[fault->list], suspect_json(fault));
        for (size_t i = 0; i < fault->finding_count; i++) {
            fb_entry *own = fb_map_at(&evidence, name);
            own->pointer = own->pointer ? own->pointer : json_array();
            json_array_append_new(own->pointer, fb_finding_json(fault->findings[i]));
        }
    }
    FB_FOR_ENTRIES (own, &evidence)
        json_object_set_new(findings, own->key, own->pointer);
    json_object_update_new(all, json_pack("{so,so,so,so,so,so,so,so,so}", "suspect_switches",
                                          lists[FB_SUSPECT_SWITCHES], "suspect_cables",
                                          lists[FB_SUSPECT_CABLES], "suspect_nodes",
                                          lists[FB_SUSPECT_NODES], "suspect_gpus",
                                          lists[FB_SUSPECT_GPUS], "suspect_gpu_links", gpu_links,
                                          "suspect_links", lists[FB_SUSPECT_LINKS], "reasons",
                                          reasons, "odd_nodes", odd, "findings", findings));
}

json_t *fb_acceptance_json(const fb_acceptance *acceptance)
{
    json_t *checks = json_array(), *retests = json_array(), *counts = json_object(),
           *all = json_pack("{sb,so}", "passed", fb_accepted(acceptance), "checks", checks);
    FB_AUTO_FREE char *exclude = fb_exclusion_list(acceptance);
    FB_AUTO(fb_map) by_switch = fb_links_by_switch(acceptance);
    FB_AUTO(fb_strings) steps = fb_next_steps(acceptance),
                        notes = fb_note_lines(acceptance, &acceptance->notes),
                        cautions = fb_note_lines(acceptance, &acceptance->cautions);
    FB_FOR_CHECKS (check, acceptance)
        json_array_append_new(checks, check_json(check));
    for (size_t i = 0; i < acceptance->retest_count; i++)
        json_array_append(retests, acceptance->retests[i].record);
    FB_FOR_ENTRIES (place, &by_switch)
        fb_json_put_count(counts, place->key, (int64_t)place->number);
    add_faults(all, acceptance);
    json_object_set_new(all, "links_by_switch", counts);
    json_object_set_new(all, "exclude", fb_json_string(exclude));
    json_object_set_new(all, "next_steps", fb_json_strings(&steps));
    json_object_set_new(all, "notes", fb_json_strings(&notes));
    json_object_set_new(all, "cautions", fb_json_strings(&cautions));
    json_object_set_new(all, "not_proven", fb_json_strings(&acceptance->unproven));
    json_object_set_new(all, "coverage", coverage_json(&acceptance->coverage));
    FB_AUTO_FREE char *fabric = fb_describe_fabric(acceptance);
    fb_json_put(all, "fabric", fabric);
    fb_json_put_flag(all, "simulated", acceptance->simulated);
    json_object_set_new(all, "retests", retests);
    if (acceptance->first_time > 0) {
        fb_json_put(all, "measured_from", fb_utc_word(acceptance->first_time).text);
        fb_json_put(all, "measured_to", fb_utc_word(acceptance->last_time).text);
    }
    return all;
}

void fb_write_junit(const fb_acceptance *acceptance, fb_text *xml)
{
    fb_text_add(xml,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"fabricbench "
                "accept\" tests=\"%zu\" failures=\"%zu\" errors=\"0\">\n",
                acceptance->count, fb_failed_checks(acceptance));
    FB_FOR_CHECKS (check, acceptance) {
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
