#include "present/tables/profile_summary.h"

#include "base/map.h"
#include "base/units.h"
#include "catalog/selection.h"
#include "records/point.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_PATTERNS = 15, MOST_CALLS = 30 };
#define LITTLE_TCP 0.05

static fb_word share_word(double part, double whole)
{
    fb_word word;
    double percent = whole > 0 ? 100 * part / whole : 0;
    snprintf(word.text, sizeof word.text, "%.*f%%",
             percent < 0.95 || (percent > 99.5 && percent < 99.95), percent);
    return word;
}

static fb_word bytes_word(double bytes)
{
    fb_word word;
    int power = (int)FB_CLAMP(log10(fmax(bytes, 1)) / 3, 0, 5);
    snprintf(word.text, sizeof word.text, "%.*f %.*sB", power > 0, bytes / pow(1000, power),
             power > 0, &" kMGTP"[power]);
    return word;
}

static bool is_tcp(const char *transport)
{
    return fb_list_has("tcp," FB_MPI_TCP, transport);
}

/* A fall back on tcp. Returns whether there is one. */
static bool write_fall_back(const fb_profile *p, fb_document *doc)
{
    double tcp = 0, all = 0;
    for (const fb_carrier *c = p->carriers; c && c < p->carriers + p->carrier_count; c++) {
        bool counts = p->nodes == 1 || is_tcp(c->transport) || fb_is_network(c->transport) ||
                      !strcmp(c->transport, "not-ucx");
        all += counts ? c->bytes : 0;
        tcp += is_tcp(c->transport) ? c->bytes : 0;
    }
    if (tcp <= LITTLE_TCP * all || (p->nodes > 1 && !p->rdma_nodes))
        return false;
    FB_AUTO_FREE char *which =
        p->rdma_nodes == p->nodes
            ? fb_copy("every node has")
            : fb_format("%" PRId64 " of the %" PRId64 " nodes %s", p->rdma_nodes, p->nodes,
                        p->rdma_nodes == 1 ? "has" : "have");
    if (p->nodes == 1)
        fb_doc_verdict(doc, false,
                       "%s of the bytes went over tcp, though all ranks are on one node and could "
                       "share memory.",
                       share_word(tcp, all).text);
    else
        fb_doc_verdict(doc, false,
                       "%s of the bytes between nodes went over tcp, though %s an active %s port.",
                       share_word(tcp, all).text, which,
                       strcmp(p->link_layer, "InfiniBand") ? "RDMA" : p->link_layer);
    fb_doc_line(doc, "Check UCX_TLS, UCX_NET_DEVICES and the MPI's own settings, and run "
                     "'fabricbench doctor'.");
    return true;
}

static char *carrier_name(const fb_profile *p, const fb_carrier *c)
{
    const char *own = !strcmp(c->transport, FB_MPI_TCP)   ? "tcp, by the MPI's own sockets"
                      : !strcmp(c->transport, FB_MPI_SHM) ? "shm, by the MPI's own means"
                      : !strcmp(c->transport, "not-ucx")  ? "something other than UCX"
                                                          : NULL;
    if (own)
        return fb_format(*p->component ? "%s (%s)" : "%s%s", own, p->component);
    return fb_format("%s (UCX's %s%s%s)", fb_transport_family(c->transport), c->transport,
                     *c->device ? " on " : "", c->device);
}

static void write_carriers(const fb_profile *p, fb_document *doc)
{
    FB_AUTO(fb_text) shares = {0};
    double all = 0;
    for (size_t i = 0; i < p->carrier_count; i++)
        all += p->carriers[i].bytes;
    for (const fb_carrier *c = p->carriers; c && c < p->carriers + p->carrier_count; c++) {
        FB_AUTO_FREE char *name = carrier_name(p, c);
        if (c->bytes >= FB_NEGLIGIBLE * all || *c->device)
            fb_text_join(&shares, "; ", "%s over %s", share_word(c->bytes, all).text, name);
    }
    FB_AUTO_FREE char *line =
        all > 0 ? fb_format("%s were sent: %s.", bytes_word(all).text, fb_text_get(&shares))
                : fb_copy("No data went from one rank to another.");
    if (write_fall_back(p, doc))
        fb_doc_line(doc, "%s", line);
    else
        fb_doc_verdict(doc, true, "%s", line);
}

static void write_time(const fb_profile *p, fb_document *doc)
{
    double in_patterns = 0;
    for (size_t i = 0; i < p->pattern_count; i++)
        in_patterns += p->patterns[i].seconds;
    FB_AUTO_FREE char *longest = 2 * in_patterns > p->mpi_seconds && p->pattern_count
                                     ? fb_pattern_name(p->patterns)
                                 : p->call_count ? fb_format("MPI_%s", p->calls->call)
                                                 : NULL;
    fb_doc_line(doc,
                "%s ran for %s s on %" PRId64 " rank%s and %" PRId64
                " node%s. A rank spent %s of that in MPI%s%s.",
                p->program, fb_figure_word(p->seconds).text, p->ranks, p->ranks == 1 ? "" : "s",
                p->nodes, p->nodes == 1 ? "" : "s", share_word(p->mpi_seconds, p->seconds).text,
                longest ? ", and most of all on " : "", longest ? longest : "");
    double least = p->seconds - p->most_outside;
    if (p->mpi_seconds > p->seconds)
        fb_doc_line(doc, "The times of its threads are added up.");
    else if (least < 0.5 * p->mpi_seconds && p->mpi_seconds - least > 0.05 * p->seconds)
        fb_doc_line(doc,
                    "The busiest rank spent only %s in MPI. So much of that time is waiting for "
                    "it, which no faster transport would shorten.",
                    share_word(least, p->seconds).text);
}

static void write_patterns(const fb_profile *p, fb_document *doc)
{
    fb_doc_heading(doc, "Where a rank's time in MPI went, with the waiting that belongs to each");
    fb_doc_table(doc, "pattern|share|seconds|times|us each|carried by|protocol");
    for (size_t i = 0; i < FB_MIN(p->pattern_count, MOST_PATTERNS); i++) {
        const fb_call_pattern *each = &p->patterns[i];
        FB_AUTO_FREE char *name = fb_pattern_name(each);
        fb_doc_cell(doc, "%s", name);
        fb_doc_cell(doc, "%s", share_word(each->seconds, p->mpi_seconds).text);
        fb_doc_cell(doc, "%s", fb_figure_word(each->seconds).text);
        fb_doc_cell(doc, "%.*f", each->count < 9.95 && each->count != floor(each->count),
                    each->count);
        fb_doc_cell(doc, "%s", fb_figure_word(1e6 * each->seconds / each->count).text);
        fb_doc_cell(doc, "%s", *each->transport ? each->transport : "-");
        fb_doc_cell(doc, "%s", *each->sent_as ? each->sent_as : "-");
    }
    fb_doc_end_table(doc);
}

void fb_write_profile_calls(const fb_profile *p, size_t most, fb_document *doc)
{
    fb_doc_table(doc, "call|bytes up to|peers|calls|bytes|seconds|in flight");
    for (size_t i = 0; i < FB_MIN(p->call_count, most); i++) {
        const fb_call_total *c = &p->calls[i];
        fb_doc_cell(doc, "%s", c->call);
        if (doc->markup == FB_AS_CSV)
            fb_doc_cell(doc, c->range_end < 0 ? "%.0" PRId64 : "%" PRId64, FB_MAX(c->range_end, 0));
        else
            fb_doc_cell(doc, "%s",
                        c->range_end < 0 ? "-" : fb_size_word((uint64_t)c->range_end).text);
        fb_doc_cell(doc, "%s", fb_choice_name(FB_CHOICES(FB_PEERS), (int)c->peers).text);
        fb_doc_cell(doc, "%" PRId64, c->calls);
        fb_doc_cell(doc, "%" PRId64, c->bytes);
        fb_doc_cell(doc, "%.6f", c->seconds);
        fb_doc_cell(doc, "%.1f", c->in_flight);
    }
    fb_doc_end_table(doc);
}

void fb_write_profile_summary(const fb_profile *p, fb_document *doc)
{
    write_carriers(p, doc);
    write_time(p, doc);
    if (p->pattern_count)
        write_patterns(p, doc);
    if (!p->call_count)
        return;
    fb_doc_heading(doc, "Calls, over all ranks");
    fb_write_profile_calls(p, MOST_CALLS, doc);
    if (p->call_count > MOST_CALLS)
        fb_doc_line(doc, "%zu shorter rows are left out; --format csv has them all.",
                    p->call_count - MOST_CALLS);
}
