#include "launch/schedulers.h"

#include "base/hosts.h"
#include "base/lines.h"
#include "base/map.h"
#include "base/process.h"

#include <stdlib.h>
#include <string.h>

#define TIME_LIMIT 60

/* It has a line for each slot, so a host's lines follow each other. */
static fb_status read_host_file(const char *path, fb_strings *hosts, fb_error *error)
{
    fb_lines lines;
    fb_status status = FB_OK;
    FB_TRY(fb_lines_open(&lines, path, error));
    for (char *line; !status && (line = fb_lines_next(&lines));) {
        line = fb_trim(line);
        line[strcspn(line, " \t#:")] = '\0';
        if (!hosts->count || strcmp(hosts->items[hosts->count - 1], line) != 0)
            status = fb_expand_hosts(line, hosts, error);
    }
    return fb_lines_close(&lines, status, error);
}

/* "a 16 b 16" */
static fb_status read_hosts_with_slots(const char *value, fb_strings *hosts, fb_error *error)
{
    FB_AUTO(fb_strings) words = fb_split(value, " ");
    for (size_t i = 0; i < words.count; i += 2)
        FB_TRY(fb_expand_hosts(words.items[i], hosts, error));
    return FB_OK;
}

static fb_status ask_flux(FB_UNUSED const char *uri, fb_strings *hosts, fb_error *error)
{
    FB_AUTO(fb_text) said = {0};
    int code = fb_capture((char *[]){"flux", "getattr", "hostlist", NULL}, NULL, TIME_LIMIT, &said);
    FB_AUTO(fb_strings) lines = fb_split(fb_text_get(&said), "\n");
    const char *last = lines.count ? lines.items[lines.count - 1] : "";
    if (code)
        return fb_fail(error, FB_UNAVAILABLE, "'flux getattr hostlist' failed: %.200s", last);
    return fb_expand_hosts(last, hosts, error);
}

/* Flux comes first, since it is often started within another's job. */
static const fb_scheduler schedulers[] = {
    {"Flux", "FLUX_URI", ask_flux, .launcher = "flux run", .insists = true},
    {"Slurm", "SLURM_JOB_NODELIST", fb_expand_hosts, .launcher = "srun"},
    {"PBS", "PBS_NODEFILE", .read_hosts = read_host_file},
    {"LSF", "LSB_DJOB_HOSTFILE", .read_hosts = read_host_file},
    {"LSF", "LSB_MCPU_HOSTS", .read_hosts = read_hosts_with_slots},
};

const fb_scheduler *fb_find_scheduler(void)
{
    for (size_t i = 0; i < FB_COUNT(schedulers); i++) {
        const char *value = getenv(schedulers[i].variable);
        if (value && *value)
            return &schedulers[i];
    }
    return NULL;
}

fb_status fb_allocated_hosts(fb_strings *hosts, fb_error *error)
{
    const fb_scheduler *scheduler = fb_find_scheduler();
    FB_AUTO(fb_strings) named = {0};
    FB_AUTO(fb_map) seen = {0};
    if (!scheduler)
        return FB_OK;
    fb_status status = scheduler->read_hosts(getenv(scheduler->variable), &named, error);
    if (!status && !named.count)
        status = fb_fail(error, FB_USAGE, "it names no host");
    if (status)
        return fb_error_at(error, "without --hosts, the nodes are those of the %s job, from %s",
                           scheduler->name, scheduler->variable);
    for (size_t i = 0; i < named.count; i++)
        if (fb_map_add(&seen, named.items[i]))
            fb_strings_add(hosts, "%s", named.items[i]);
    return FB_OK;
}
