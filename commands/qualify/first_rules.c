/* The rules that `qualify` writes. Their limits come from the hardware and from like parts. */
#include "base/hosts.h"
#include "commands/qualify/qualify.h"
#include "judge/accept/peers.h"

#include <string.h>

#define OF_THE_CEILING 0.8

/* The least that PCIe leaves of any port's line rate. */
static double lowest_ceiling(const fb_evidence *evidence)
{
    double least = 1;
    FB_FOR_ENTRIES (entry, &evidence->rails)
        for (size_t i = 0; i < evidence->cluster.count; i++)
            least = fmin(least, ((const fb_rail *)entry->pointer)->pcie_shares[i]);
    return least;
}

/* Two nodes have no fleet, so each direction is held against the better one. */
static double best_bandwidth(const fb_acceptance *seen)
{
    const fb_results *results = seen->evidence.results;
    double best = 0;
    for (const fb_sample *s = results->samples; s && s < results->samples + results->sample_count;
         s++)
        if (fb_is_link(&seen->evidence, s) && fb_is_evidence(&seen->evidence, s) &&
            !strcmp(s->metric, "bandwidth"))
            best = fmax(best, fb_median_or_mean(s));
    return best;
}

void fb_write_first_rules(const fb_plan *plan, const fb_qualification *planned,
                          const fb_acceptance *seen, fb_text *yaml)
{
    FB_AUTO(fb_strings) hosts = {0};
    fb_strings_add_all(&hosts, &plan->hosts);
    FB_AUTO_FREE char *list = fb_compress_hosts(&hosts);
    bool has_peers = hosts.count >= FB_FEWEST_PEERS;
    fb_text_add(yaml,
                "# Written by fabricbench qualify. Put the contract's figures in, and give the "
                "same command again.\n"
                "hosts: \"%s\"\nnodes: %zu\n%s%s",
                list, hosts.count, planned->all_pairs ? "coverage: 100%\n" : "",
                planned->all_cables ? "cables: 100%\n" : "");
    if (planned->over_rdma)
        fb_text_add(yaml, "%sclean_counters: true\n", plan->ports ? "ports: each\n" : "");
    if (seen->oversubscription && !seen->evidence.wiring->has_cables)
        fb_text_add(yaml, "# As measured. Put in what was ordered.\noversubscription: %g\n",
                    seen->oversubscription);
    fb_text_add(yaml, "rules:\n");
    if (planned->over_rdma)
        fb_text_add(yaml, "  - {benchmark: links, limit: bandwidth >= %.0f%% of line rate}\n",
                    floor(100 * OF_THE_CEILING * lowest_ceiling(&seen->evidence)));
    if (has_peers)
        fb_text_add(yaml, "  - {benchmark: links, limit: bandwidth within %d%% of fleet median}\n",
                    planned->over_rdma ? 15 : 50);
    else if (!planned->over_rdma)
        fb_text_add(yaml, "  - {benchmark: links, limit: bandwidth within 50%% of %.0f MB/s}\n",
                    best_bandwidth(seen));
    if (planned->over_rdma)
        fb_text_add(yaml, "  # - {benchmark: bisection, limit: bandwidth >= 80%% of line rate}\n");
    fb_text_add(yaml, "  # - {benchmark: links, limit: latency <= 2 us}\n"
                      "  # - {benchmark: allreduce, size: 8, limit: latency <= 30 us}\n"
                      "  # - {benchmark: allreduce, size: 1M, limit: efficiency >= 50%%}\n"
                      "  # - {benchmark: allreduce, limit: latency within 20%% of fleet median}   "
                      "# each switch against the others\n");
}
