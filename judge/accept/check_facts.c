/* The checks of the facts: that nodes, ports and GPUs are as the inventory says, or else like their
 * peers, and that no error counter rose. */
#include "judge/accept/checks.h"
#include "judge/findings/judge_facts.h"

#define INVENTORY "every node has the ports of its inventory"
#define PORTS_ALIKE "no port is down or slow on only some nodes"
#define REPAIR_PORTS "Check those ports with 'ibstat' and repair them"

typedef struct fact_check {
    fb_acceptance *acceptance;
    /* Words that hold for several nodes, each with a group of those. */
    fb_map unsteady_ports, inactive_ports, blind_counters;
    fb_strings pressure_counters;
    fb_nodes under_pressure;
} fact_check;

static const fb_rerun every_port = {.device = "each"};

static void report_fact(fb_acceptance *acceptance, const fb_fact *fact, const fb_ruling *ruling)
{
    const fb_attribute_row *row = &fb_attributes[fact->attribute];
    fb_subject *subject = fact->subject;
    bool is_odd = subject->kind == FB_NODE && row->test == FB_SAME_AS_MOST;
    /* There is no check where nothing was read that it could judge. */
    if (row->sound || ruling->severity == FB_PROBLEM ||
        (row->test != FB_NO_TEXT && ruling->voters > 1))
        fb_add_check(acceptance, "%s", row->check);
    if (!ruling->severity)
        return;
    fb_finding finding = fb_finding_of(fact, ruling);
    FB_AUTO_FREE char *detail = (char *)finding.detail;
    if (ruling->severity == FB_DOUBTFUL) {
        fb_add_note(&acceptance->notes, row->fault, subject->node, "%s: %s", subject->name, detail);
        return;
    }
    fb_check *check = fb_add_check(acceptance, "%s", row->check);
    fb_rerun again = {.like = &acceptance->evidence.runs[fact->run]};
    size_t before = check->findings.count;
    FB_AUTO_FREE char *doctor =
        fb_format("fabricbench doctor --hosts %s,%s", subject->name, ruling->usual->subject->name);
    finding.weight = is_odd ? FB_DIFFERS : row->has_two_ends ? FB_AT_AN_END : FB_BY_READING;
    finding.command = is_odd ? doctor : NULL;
    subject->address = fact->address ? fact->address : subject->address;
    if (!row->blames_nobody)
        fb_point_at(check, finding, &again);
    if (row->blames_nobody || check->findings.count > before)
        fb_fail_check(check, is_odd ? "%s has %s" : "%s: %s", subject->name, detail);
    if (!check->remedies.count)
        fb_remedy_by_repeating(check, ruling->remedy, again);
}

static char *describe_port(const fb_fact *port)
{
    return port->value < 0 ? fb_copy(port->text) : fb_format("ACTIVE at %g Gb/s", port->value);
}

static void report_port(fact_check *c, const fb_fact *port, const fb_ruling *ruling)
{
    const char *device = port->subject->own_name, *node = port->subject->whole->name;
    bool stated = ruling->source == FB_BY_INVENTORY,
         is_better = !stated && port->value >= 0 && port->value > ruling->usual->value;
    if (fb_list_has("INIT,ARMED", port->text))
        FB_GROUP(&c->inactive_ports, device, uint32_t, port->subject->node);
    if (!stated && c->acceptance->evidence.cluster.host_count < 2)
        return;
    fb_check *check = fb_add_check(c->acceptance, stated ? INVENTORY : PORTS_ALIKE);
    if (!ruling->severity && !is_better)
        return;
    fb_remedy_by_repeating(check, REPAIR_PORTS, every_port);
    /* What befalls a port on every node at once, as when a switch dies, shows only against time. */
    if (ruling->source == FB_BY_ITSELF) {
        FB_GROUP(&c->unsteady_ports, device, uint32_t, port->subject->node);
        return;
    }
    FB_AUTO_FREE char *own = describe_port(port), *usual = describe_port(ruling->usual),
                      *why = stated ? fb_format("%s, where the inventory has %g Gb/s", own,
                                                ruling->limit)
                                    : fb_format("%s, where most have %s", own, usual),
                      *reason = fb_format("%s %s%s", device, stated ? "is " : "", why);
    if (stated)
        fb_fail_check(check, "%s of %s is %s", device, node, why);
    else
        fb_fail_check(check, "%s has %s", node, reason);
    fb_point_at(check,
                (fb_finding){.detail = reason,
                             .subject = port->subject,
                             .remedy = REPAIR_PORTS,
                             .weight = is_better ? FB_DIFFERS : FB_BY_READING},
                NULL);
}

static void report_errors(fb_acceptance *acceptance, const fb_fact *fact, const fb_ruling *ruling)
{
    const fb_subject *port = fact->subject;
    FB_AUTO_FREE char *detail = fb_format("error counters rose on %s of %s: %s", port->own_name,
                                          port->whole->name, fact->text);
    if (ruling->severity != FB_PROBLEM) {
        fb_add_note(&acceptance->notes, ruling->remedy, port->node, "%s", detail);
        return;
    }
    fb_check *check = fb_add_check(acceptance, FB_CLEAN_COUNTERS);
    fb_fail_check(check, "%s", detail);
    fb_point_at(
        check,
        (fb_finding){
            .detail = detail, .subject = port, .weight = FB_BY_READING, .remedy = ruling->remedy},
        NULL);
    fb_remedy_by_repeating(check, ruling->remedy, every_port);
}

static void check_fact(fact_check *c, const fb_fact *fact, fb_ruling ruling)
{
    if (fact->attribute == FB_PORT_RATE) {
        report_port(c, fact, &ruling);
    } else if (fact->attribute == FB_PORT_ERRORS) {
        report_errors(c->acceptance, fact, &ruling);
    } else if (fact->attribute == FB_BLIND_COUNTER) {
        FB_AUTO_FREE char *words = fb_format("%s: %s", fact->subject->own_name, fact->text);
        FB_GROUP(&c->blind_counters, words, uint32_t, fact->subject->node);
    } else if (fact->attribute == FB_BACK_PRESSURE) {
        fb_strings_add_once(&c->pressure_counters, fact->text);
        fb_add_node(&c->under_pressure, fact->subject->node);
    } else if (fb_attributes[fact->attribute].check) {
        report_fact(c->acceptance, fact, &ruling);
    }
}

static void report_gathered(const fact_check *c)
{
    fb_acceptance *acceptance = c->acceptance;
    const fb_cluster *cluster = &acceptance->evidence.cluster;
    FB_FOR_ENTRIES (port, &c->unsteady_ports)
        fb_fail_for_nodes(fb_add_check(acceptance, PORTS_ALIKE), FB_GROUPED_NODES(port),
                          "%s was down or slower in some runs than in others on", port->key);
    FB_FOR_ENTRIES (port, &c->inactive_ports) {
        FB_AUTO_FREE char *list = fb_node_list(cluster, FB_GROUPED_NODES(port));
        fb_note(acceptance,
                "port %s has a link but is not active on %.300s; check the subnet manager",
                port->key, list);
    }
    FB_FOR_ENTRIES (words, &c->blind_counters) {
        FB_AUTO_FREE char *list = fb_node_list(cluster, FB_GROUPED_NODES(words));
        if (!acceptance->rules->clean_counters) {
            fb_note(acceptance, "errors cannot be counted: %s on %.300s", words->key, list);
            continue;
        }
        fb_check *check = fb_add_check(acceptance, FB_CLEAN_COUNTERS);
        fb_fail_for_nodes(check, FB_GROUPED_NODES(words), "%s on", words->key);
        fb_remedy_by_repeating(check, fb_attributes[FB_BLIND_COUNTER].remedy, every_port);
    }
    FB_AUTO_FREE char *list = fb_node_list(cluster, &c->under_pressure),
                      *names = fb_strings_join(&c->pressure_counters, " and ");
    if (*names)
        fb_note(acceptance,
                "%s rose on %.300s; that is back-pressure from a busy receiver, not an error",
                names, list);
}

/* Each node needs an entry, and then has the ports of that or lacks them. */
static void apply_inventory(fb_acceptance *acceptance)
{
    fb_evidence *evidence = &acceptance->evidence;
    fb_check *check = fb_add_check(acceptance, INVENTORY);
    bool known[FB_ATTRIBUTE_COUNT] = {0};
    FB_AUTO(fb_nodes) unlisted = {0};
    FB_AUTO(fb_text) unchecked = {0};
    FB_FOR_FACTS (fact, &evidence->facts)
        known[fact->attribute] = true;
    for (uint32_t i = 0; i < evidence->cluster.count; i++) {
        const fb_inventory *inventory =
            fb_inventory_of(acceptance->rules, evidence->nodes[i]->name);
        if (evidence->cluster.nodes[i].host != i || evidence->nodes[i]->left_out)
            continue;
        fb_add_node(&unlisted, inventory ? FB_NO_NODE : i);
        for (size_t k = 0; inventory && k < inventory->ports.count; k++)
            fb_expect_port(&evidence->facts, evidence->nodes[i], inventory->ports.items[k]);
        for (fb_attribute a = 0; inventory && a < FB_ATTRIBUTE_COUNT; a++)
            if (inventory->least[a] > 0 && !known[a] && (known[a] = true))
                fb_text_join(&unchecked, ", ", "%s", fb_attributes[a].stated);
    }
    if (fb_fail_for_nodes(check, &unlisted, "the inventory has no entry for"))
        fb_add_remedy(check, "Add those nodes to the inventory, or an entry with no 'hosts'");
    if (!evidence->cluster.count)
        fb_fail_check(check, "no data: the results name no node");
    if (unchecked.length)
        fb_note(acceptance,
                "these results do not show the inventory's %s, which 'fabricbench "
                "health' checks",
                unchecked.data);
}

void fb_check_facts(fb_acceptance *acceptance)
{
    FB_AUTO(fb_fact_judge) judge = {.facts = &acceptance->evidence.facts,
                                    .rules = acceptance->rules};
    fact_check c = {.acceptance = acceptance};
    if (acceptance->rules->inventory_count)
        apply_inventory(acceptance);
    fb_fact_judge_open(&judge);
    FB_FOR_FACTS (fact, judge.facts)
        if (fb_is_judged(fact->subject))
            check_fact(&c, fact, fb_judge_fact(&judge, fact));
    report_gathered(&c);
    fb_free_groups(&c.unsteady_ports);
    fb_free_groups(&c.inactive_ports);
    fb_free_groups(&c.blind_counters);
    fb_strings_free(&c.pressure_counters);
    fb_nodes_free(&c.under_pressure);
}
