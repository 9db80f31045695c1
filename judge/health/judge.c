#include "base/lines.h"
#include "judge/diagnose/node_checks.h"
#include "judge/findings/judge_facts.h"
#include "judge/health/health.h"

#include <glob.h>
#include <string.h>
#include <unistd.h>

#define SEE_INVENTORY \
    "If that is as it should be, give --rules with an inventory; --write-rules makes one."

bool fb_port_is_needed(const fb_health *health, const fb_subject *port)
{
    const fb_fact *own = fb_find_fact(&health->test.facts, port, FB_LINK_LAYER);
    if (own && health->inventory)
        return fb_strings_find(&health->inventory->ports, port->own_name) >= 0;
    FB_FOR_FACTS (other, &health->test.facts)
        if (own && other->attribute == FB_LINK_LAYER && !strcmp(other->text, "InfiniBand"))
            return strcmp(own->text, "Ethernet") != 0;
    return true;
}

/* Here a port that is down is a fault even if its siblings are down too. */
static void judge_idle_port(fb_health *health, const fb_fact *port)
{
    const char *name = port->subject->own_name;
    bool needed = fb_port_is_needed(health, port->subject), unlisted = health->inventory && !needed;
    FB_AUTO_FREE char *remedy =
        port->value == FB_PORT_MISSING
            ? fb_copy("Check the adapter and its driver, with lspci and dmesg.")
            : fb_format("%s.%s", fb_attributes[FB_PORT_RATE].remedy,
                        health->inventory ? "" : " " SEE_INVENTORY);
    fb_add_finding(&health->findings, name,
                   needed     ? FB_PROBLEM
                   : unlisted ? FB_SOUND
                              : FB_DOUBTFUL,
                   remedy, "port is %s%s", port->text,
                   unlisted ? ", and not in the inventory" : "");
}

/* The facts of one device and topic follow each other, and make one finding: the gravest. */
static void judge_fact(fb_health *health, const fb_fact *fact, fb_ruling ruling)
{
    const char *topic = fb_attributes[fact->attribute].topic;
    fb_findings *all = &health->findings;
    fb_finding finding = fb_finding_of(fact, &ruling);
    FB_AUTO_FREE char *own = (char *)finding.detail,
                      *check =
                          fb_format("%s%s%s", fact->subject->own_name, *topic ? " " : "", topic),
                      *remedy = fb_format("%s.", ruling.remedy);
    if (fact->attribute != FB_WRONG_DATA && !fb_port_is_needed(health, fact->subject))
        finding.severity = FB_MIN(finding.severity, FB_DOUBTFUL);
    /* What could not be read or tested is no evidence, even where the rules ask for it. */
    if ((fb_attributes[fact->attribute].blames_nobody && finding.severity == FB_PROBLEM) ||
        (fact->attribute == FB_NOT_TESTED && fb_port_is_needed(health, fact->subject))) {
        health->unchecked = true;
        finding.severity = FB_DOUBTFUL;
    }
    const fb_finding *last = all->count ? &all->items[all->count - 1] : NULL;
    bool follows = last && !strcmp(last->check, check);
    if (!*own || (follows && last->severity > finding.severity))
        return;
    FB_AUTO_FREE char *both = follows && last->severity == finding.severity
                                  ? fb_format("%s; %s", last->detail, own)
                                  : NULL;
    finding.check = check;
    finding.detail = both ? both : own;
    finding.remedy = remedy;
    all->count -= follows;
    fb_keep_finding(all, finding);
}

/* Counts the PCI devices of a class, and of a vendor unless that is NULL. Those that are handed to
 * a virtual machine are not this node's. */
static size_t count_pci_devices(const char *class, const char *vendor)
{
    glob_t found = {0};
    size_t count = 0;
    glob("/sys/bus/pci/devices/*", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        FB_AUTO_FREE char *class_path = fb_format("%s/class", found.gl_pathv[i]),
                          *vendor_path = fb_format("%s/vendor", found.gl_pathv[i]),
                          *passed_on = fb_format("%s/vfio-dev", found.gl_pathv[i]);
        char text[32];
        count += fb_read_first_line(class_path, text, sizeof text) && fb_starts_with(text, class) &&
                 access(passed_on, F_OK) != 0 &&
                 (!vendor ||
                  (fb_read_first_line(vendor_path, text, sizeof text) && !strcmp(text, vendor)));
    }
    globfree(&found);
    return count;
}

/* Without an inventory, only the PCI bus shows what the drivers do not. */
static void judge_absent_devices(fb_health *health)
{
    const fb_self_test *test = &health->test;
    fb_findings *all = &health->findings;
    size_t wanted = health->inventory ? (size_t)fmax(0, health->inventory->least[FB_GPU_COUNT])
                                      : count_pci_devices("0x0302", "0x10de");
    bool hidden = getenv("CUDA_VISIBLE_DEVICES");
    if (!test->ports && !health->inventory && count_pci_devices("0x0207", NULL))
        fb_add_finding(all, "RDMA", FB_PROBLEM, "Load the adapter's driver. " SEE_INVENTORY,
                       "an InfiniBand adapter is fitted, but shows no port");
    else if (!test->ports && !health->inventory)
        fb_add_finding(all, "RDMA", FB_DOUBTFUL,
                       "If this node should have one, give --rules with an inventory.",
                       "there is no port to test");
    health->unchecked |= test->gpus_uncounted;
    if (test->broken_driver)
        fb_add_finding(all, "GPU driver", FB_PROBLEM, "Check nvidia-smi and dmesg.", "%s",
                       *test->why_no_gpu ? test->why_no_gpu : "it does not start");
    else if (test->gpus_uncounted)
        fb_add_finding(all, "GPUs", FB_DOUBTFUL, "Raise --timeout.", "not tested: time ran out");
    else if (test->lost_gpu)
        fb_add_finding(all, "GPUs", FB_PROBLEM, "Check nvidia-smi and dmesg.",
                       "one has left the PCI bus");
    else if (test->gpus < wanted)
        fb_add_finding(all, "GPUs", health->inventory && !hidden ? FB_PROBLEM : FB_DOUBTFUL,
                       "Check nvidia-smi and dmesg.", "only %zu of %zu are there%s%s", test->gpus,
                       wanted, hidden || !test->gpus ? ": " : "",
                       hidden       ? "CUDA_VISIBLE_DEVICES is set"
                       : test->gpus ? ""
                                    : test->why_no_gpu);
}

void fb_judge_health(fb_health *health)
{
    fb_facts *facts = &health->test.facts;
    FB_AUTO(fb_fact_judge) judge = {facts, health->rules, true, .inventory = health->inventory};
    for (size_t i = 0; health->inventory && i < health->inventory->ports.count; i++)
        fb_expect_port(facts, health->test.node, health->inventory->ports.items[i]);
    fb_fact_judge_open(&judge);
    FB_FOR_FACTS (fact, facts)
        if (fact->attribute == FB_PORT_RATE && fact->value < 0)
            judge_idle_port(health, fact);
        else if (fb_attributes[fact->attribute].topic)
            judge_fact(health, fact, fb_judge_fact(&judge, fact));
    judge_absent_devices(health);
    /* Jobs inherit the limit from slurmd. Root's elsewhere, as under cron, says nothing of theirs.
     */
    bool is_like_a_job = geteuid() != 0 || getenv("SLURMD_NODENAME");
    fb_check_locked_memory(&health->findings, is_like_a_job && health->test.ports &&
                                                  access("/sys/class/infiniband_verbs", F_OK) == 0);
    if (health->rules->count && !health->inventory)
        fb_add_finding(&health->findings, "rules", FB_DOUBTFUL,
                       "'fabricbench baseline --per-node' and 'health --write-rules' write one.",
                       "they have no inventory, so ports were only held against their siblings");
}

void fb_health_free(fb_health *health)
{
    fb_facts_free(&health->test.facts);
    fb_findings_free(&health->findings);
}
