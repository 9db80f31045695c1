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

/* Only UCX always tells which port it used. */
static const char *libfabric_without_port(const fb_evidence *evidence)
{
    const fb_run_evidence *sweep = evidence->first_sweep;
    return sweep && fb_is_libfabric(sweep->setup->transport.used) && !sweep->used_rdma.count
               ? sweep->setup->transport.used
               : NULL;
}

void fb_write_first_rules(const fb_plan *plan, const fb_qualification *planned,
                          const fb_acceptance *seen, fb_text *yaml)
{
    FB_AUTO(fb_strings) hosts = {0};
    fb_strings_add_all(&hosts, &plan->hosts);
    FB_AUTO_FREE char *list = fb_compress_hosts(&hosts);
    const char *carrier = libfabric_without_port(&seen->evidence);
    bool has_peers = hosts.count >= FB_FEWEST_PEERS, on_ports = planned->over_rdma && !carrier;
    fb_text_add(yaml,
                "# Written by fabricbench qualify. Put the contract's figures in, and give the "
                "same command again.\n"
                "hosts: \"%s\"\nnodes: %zu\n%s%s",
                list, hosts.count, planned->all_pairs ? "coverage: 100%\n" : "",
                planned->all_cables ? "cables: 100%\n" : "");
    if (planned->over_rdma && carrier && !plan->transports.count &&
        fb_list_has(":tcp,:sockets,:udp,:net", carrier + strlen(FB_LIBFABRIC)))
        fb_text_add(yaml,
                    "# The nodes have RDMA ports, but the MPI took %s. Set FI_PROVIDER, or take "
                    "this out.\ntransport: " FB_LIBFABRIC ":verbs\n",
                    carrier);
    if (on_ports)
        fb_text_add(yaml, "%sclean_counters: true\n", plan->ports ? "ports: each\n" : "");
    if (seen->oversubscription && !seen->evidence.wiring->has_cables)
        fb_text_add(yaml, "# As measured. Put in what was ordered.\noversubscription: %g\n",
                    seen->oversubscription);
    fb_text_add(yaml, "rules:\n");
    if (on_ports)
        fb_text_add(yaml, "  - {benchmark: links, limit: bandwidth >= %.0f%% of line rate}\n",
                    floor(100 * OF_THE_CEILING * lowest_ceiling(&seen->evidence)));
    if (has_peers)
        fb_text_add(yaml, "  - {benchmark: links, limit: bandwidth within %d%% of fleet median}\n",
                    on_ports ? 15 : 50);
    else if (!on_ports)
        fb_text_add(yaml, "  - {benchmark: links, limit: bandwidth within 50%% of %.0f MB/s}\n",
                    best_bandwidth(seen));
    if (on_ports)
        fb_text_add(yaml, "  # - {benchmark: bisection, limit: bandwidth >= 80%% of line rate}\n");
    fb_text_add(yaml, "  # - {benchmark: links, limit: latency <= 2 us}\n"
                      "  # - {benchmark: allreduce, size: 8, limit: latency <= 30 us}\n"
                      "  # - {benchmark: allreduce, size: 1M, limit: efficiency >= 50%%}\n"
                      "  # - {benchmark: allreduce, limit: latency within 20%% of fleet median}   "
                      "# each switch against the others\n");
}
