#include "judge/health/health.h"
#include "base/files.h"
#include "base/process.h"
#include "cli/commands.h"
#include "commands/health/counter_memory.h"
#include "commands/health/peer_test.h"

#include <stddef.h>
#include <unistd.h>

/* Of the time limit, for starting and ending the two programs. */
#define OVERHEAD 0.4
enum { ONE_LINE = -1 };

typedef struct request {
    const char *rules, *peer, *launcher, *write_rules, *metrics, *state;
    double timeout;
    int format;
} request;

#define AT(member) .offset = offsetof(request, member)

static const fb_option options[] = {
    {"rules", 0, "FILE", "Rules with an inventory, to hold this node against.", fb_read_string,
     AT(rules)},
    {"peer", 0, "HOST", "Also measure the links to this host, which takes a launcher and longer.",
     fb_read_string, AT(peer)},
    {"launcher", 0, "'CMD'", "For --peer, as for run.", fb_read_string, AT(launcher)},
    {"timeout", 0, "TIME",
     "For the whole check. A device that has not started by then is not tested (3s).",
     fb_read_seconds, AT(timeout)},
    {"write-rules", 0, "FILE", "Also write this node's inventory as it is now.", fb_read_output,
     AT(write_rules)},
    {"metrics-file", 0, "FILE", "Also write Prometheus' text, replacing the file in one step.",
     fb_read_output, AT(metrics)},
    {"state-file", 0, "FILE",
     "Where the error counters are kept between checks (in ~/.local/state/fabricbench).",
     fb_read_output, AT(state)},
    {"format", 0, FB_CHOICES(FB_VERDICT_FORMATS), "All the findings. By default there is one line.",
     fb_read_choice, AT(format)},
    FB_HELP_OPTION,
    {0},
};

/* Slurm's name comes first, since acceptance results use it. */
static fb_status find_inventory(const request *r, fb_health *health, fb_error *error)
{
    const char *slurm_name = getenv("SLURMD_NODENAME");
    const fb_inventory *by_slurm = slurm_name ? fb_inventory_of(health->rules, slurm_name) : NULL;
    gethostname(health->host, sizeof health->host - 1);
    health->inventory =
        by_slurm && by_slurm->hosts.count ? by_slurm : fb_inventory_of(health->rules, health->host);
    if (health->rules->inventory_count && !health->inventory)
        return fb_fail(error, FB_USAGE,
                       "the inventory of %s does not name %s; add it, or an entry with no 'hosts'",
                       r->rules, health->host);
    return FB_OK;
}

static fb_status test_node(const request *r, fb_health *health, fb_error *error)
{
    FB_AUTO_FREE char *program = fb_installed_path("bin/fabricbench-mpi"),
                      *seconds = fb_format("%g", r->timeout - OVERHEAD);
    FB_AUTO(fb_text) said = {0};
    fb_capture((char *[]){program, "--self-test", seconds, NULL}, NULL, r->timeout, &said);
    FB_AUTO_FREE char *state = r->state ? fb_copy(r->state) : fb_default_counter_file(health->host);
    json_auto_t *earlier = state ? json_load_file(state, 0, NULL) : NULL;
    if (!fb_read_self_test(&health->test, health->host, fb_text_get(&said), earlier))
        return fb_fail(error, FB_UNAVAILABLE,
                       "%s gave no answer; load the MPI that it was built with. It says: %s",
                       program, fb_text_get(&said));
    fb_error unkept;
    if (state && fb_keep_counters(&health->test, earlier, state, &unkept))
        fb_warn("the counters are not kept for the next check: %s; give --state-file", unkept.text);
    fb_judge_health(health);
    return r->peer ? fb_test_peer(health, r->peer, r->launcher, error) : FB_OK;
}

static fb_status write_output(const char *path, void (*write)(const fb_health *, fb_text *),
                              const fb_health *health, fb_error *error)
{
    FB_AUTO(fb_text) text = {0};
    if (!path)
        return FB_OK;
    write(health, &text);
    return fb_write_file(path, text.data, text.length, error);
}

static fb_status publish(const request *r, const fb_health *health, fb_error *error)
{
    FB_AUTO_FREE char *line = fb_health_line(health);
    fb_document doc = {0};
    if (r->format == FB_VERDICT_JSON)
        fb_print_json(fb_health_json(health));
    else if (r->format == FB_VERDICT_METRICS)
        fb_write_health_metrics(health, &doc.out);
    else if (r->format == FB_VERDICT_TABLE)
        fb_write_health(health, &doc);
    else
        puts(line);
    fb_print_document(&doc);
    if (r->write_rules && health->unchecked)
        fb_warn("%s is not written, since it would lack what was not tested", r->write_rules);
    else if (r->write_rules && !fb_is_healthy(health))
        fb_warn(
            "%s takes this node as it is now, so see that what is wrong with it is as it should be",
            r->write_rules);
    fb_status status = write_output(health->unchecked ? NULL : r->write_rules,
                                    fb_write_health_baseline, health, error);
    status = status ? status : write_output(r->metrics, fb_write_health_metrics, health, error);
    if (fb_is_healthy(health) && !status && health->unchecked)
        return fb_fail(error, FB_UNAVAILABLE,
                       "no fault was found, but not all could be tested; --format table says why");
    if (fb_is_healthy(health))
        return status;
    /* A full disk must not keep a faulty node in service. */
    if (status)
        fb_warn("%s", error->text);
    return FB_VERDICT;
}

static fb_status health(int argc, char **argv, fb_error *error)
{
    request r = {.timeout = 3, .format = ONE_LINE};
    FB_AUTO(fb_strings) operands = {0};
    FB_AUTO(fb_rules) rules = FB_DEFAULT_RULES;
    FB_AUTO(fb_health) node = {.rules = &rules};
    FB_TRY(fb_options_parse(options, 0, argc, argv, &r, &operands, NULL, error));
    if (operands.count)
        return fb_fail(error, FB_USAGE, "health checks the node that it runs on, and takes no '%s'",
                       operands.items[0]);
    if (r.timeout <= OVERHEAD)
        return fb_fail(error, FB_USAGE, "--timeout must be over %g s", OVERHEAD);
    if (r.write_rules && access(r.write_rules, F_OK) == 0)
        return fb_fail(error, FB_USAGE,
                       "--write-rules: %s exists, and may hold other rules; name a new file",
                       r.write_rules);
    fb_status status = r.rules ? fb_rules_load(&rules, r.rules, error) : FB_OK;
    status = status ? status : find_inventory(&r, &node, error);
    status = status ? status : test_node(&r, &node, error);
    /* The old file would go on saying that all is well. */
    if (status)
        write_output(r.metrics, fb_write_unchecked_metrics, &node, &(fb_error){0});
    else
        status = publish(&r, &node, error);
    return status;
}

const fb_command fb_health_command = {"health",
                                      "[--rules FILE] [--peer HOST]",
                                      "Check this node's ports and GPUs in 3 s, as before a job.",
                                      options,
                                      0,
                                      health};
