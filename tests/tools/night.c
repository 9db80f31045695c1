#include "tests/tools/night.h"

#include "base/alloc.h"
#include "stats/random.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>

enum { RETESTS = 3, LAUNCHES = 5 };

typedef struct writer {
    FILE *out;
    const night *how;
    uint64_t *random, run;
    int rail, minute;
} writer;

static double uniform(const writer *w)
{
    return (double)(fb_random(w->random) >> 11) * 0x1p-53;
}

static double slowdown(const writer *w, int attempt)
{
    double noise = 1 + 0.02 * uniform(w) * uniform(w);
    return !attempt && uniform(w) < w->how->disturbed ? noise * (1.5 + 3.5 * uniform(w)) : noise;
}

static void begin_record(const writer *w, const char *type)
{
    fprintf(w->out, "{\"type\":\"%s\",\"run\":\"r%016" PRIx64 "\",", type, w->run);
}

static void write_port(const writer *w, int rail)
{
    fprintf(w->out,
            "\"device\":\"mlx5_%d:1\",\"state\":\"ACTIVE\",\"link_layer\":\"InfiniBand\","
            "\"rate_gbps\":200}",
            rail);
}

static void write_run(writer *w, const char *benchmark)
{
    int nodes = w->how->nodes;
    w->run = fb_random(w->random);
    begin_record(w, "run");
    fprintf(w->out,
            "\"format\":1,\"benchmark\":\"%s\",\"api\":\"mpi\",\"ranks\":%d,\"labels\":{},"
            "\"stack\":{\"mpi\":\"Open MPI 4.1.4\",\"ucx\":\"1.13.1\"},"
            "\"transport\":{\"requested\":\"rc\",\"used\":[\"rc_mlx5\"]},"
            "\"params\":{\"memory\":\"host\",\"device\":\"mlx5_%d:1\",\"nodes\":%d},"
            "\"time\":\"2026-03-10T02:%02d:00Z\",\"port_count\":%d,\"hosts\":[",
            benchmark, nodes, w->rail, nodes, w->minute++, nodes * w->how->rails);
    for (int node = 0; node < nodes; node++)
        fprintf(w->out, "%s\"n%d\"", node ? "," : "", node);
    fputs("],\"ports\":[", w->out);
    for (int node = 0; node < nodes; node++) {
        fprintf(w->out, "%s{\"host\":\"n%d\",", node ? "," : "", node);
        write_port(w, w->rail);
    }
    fputs("]}\n", w->out);
    for (int node = 0; node < nodes; node++) {
        begin_record(w, "ports");
        fprintf(w->out, "\"host\":\"n%d\",\"ports\":[", node);
        for (int rail = 0; rail < w->how->rails; rail++) {
            fputs(rail ? ",{" : "{", w->out);
            write_port(w, rail);
        }
        fputs("]}\n", w->out);
    }
}

static void write_end(const writer *w, const char *benchmark, bool is_sweep)
{
    begin_record(w, "end");
    fprintf(w->out, "\"status\":\"ok\",%s\"ports\":[", is_sweep ? "\"complete\":true," : "");
    for (int node = 0; node < w->how->nodes; node++)
        fprintf(w->out,
                "%s{\"host\":\"n%d\",\"device\":\"mlx5_%d:1\",\"counters\":{\"port_xmit_data\":"
                "4096},\"errors\":{},\"unreliable\":{}}",
                node ? "," : "", node, w->rail);
    fputs("]}\n", w->out);
    begin_record(w, "launch");
    fprintf(w->out, "\"cell\":\"%s %d\",\"outcome\":\"ok\",\"status\":\"ok\",\"seconds\":30}\n",
            benchmark, w->rail);
}

/* The caller ends the record. */
static void begin_point(const writer *w, int size, bool bandwidth, double value)
{
    begin_record(w, "point");
    fprintf(
        w->out,
        "\"size\":%d,\"metric\":\"%s\",\"unit\":\"%s\",\"mean\":%.5g,\"median\":%.5g,"
        "\"worst\":%.5g,\"validated\":true,\"transport\":[\"rc_mlx5\"],\"devices\":\"mlx5_%d:1\"",
        size, bandwidth ? "bandwidth" : "latency", bandwidth ? "MB/s" : "us", value, value,
        value * (bandwidth ? 0.98 : 1.2), w->rail);
}

/* Whether any of its figures was disturbed. */
static bool measure_pair(const writer *w, int a, int b, int attempt)
{
    bool disturbed = false;
    for (int step = 0; step < 3; step++) {
        int from = step < 2 ? a : b, to = step < 2 ? b : a;
        double slower = slowdown(w, attempt),
               value = step ? 24000 / slower : (a / 32 == b / 32 ? 1.2 : 1.6) * slower;
        disturbed |= slower > 1.2;
        begin_point(w, step ? 1 << 22 : 8, step, value);
        fprintf(w->out, ",\"src\":\"n%d\",\"dst\":\"n%d\"", from, to);
        if (step)
            fprintf(w->out, ",\"line_rate_share\":%.4f", value / 25000);
        if (attempt)
            fprintf(w->out, ",\"attempt\":%d", attempt);
        fputs("}\n", w->out);
    }
    return disturbed;
}

static void write_sweep(writer *w)
{
    FB_AUTO_FREE int *suspects = NULL;
    size_t count = 0;
    write_run(w, "links");
    for (int a = 0; a < w->how->nodes; a++) {
        begin_record(w, "node");
        fprintf(w->out, "\"host\":\"n%d\",\"mpi\":\"Open MPI 4.1.4\",\"ucx\":\"1.13.1\"}\n", a);
    }
    for (int a = 0; a < w->how->nodes; a++)
        for (int b = a + 1; b < w->how->nodes; b++)
            if (measure_pair(w, a, b, 0))
                FB_PUSH(suspects, count, a * w->how->nodes + b);
    for (size_t i = 0; i < count; i++) {
        int a = suspects[i] / w->how->nodes, b = suspects[i] % w->how->nodes;
        for (int attempt = 1; attempt <= RETESTS; attempt++)
            measure_pair(w, a, b, attempt);
        begin_record(w, "link");
        fprintf(w->out,
                "\"src\":\"n%d\",\"dst\":\"n%d\",\"status\":\"slow-under-load\",\"detail\":\"it "
                "fell short of the rest, and again in 0 of 3 retests alone\"}\n",
                a, b);
    }
    write_end(w, "links", true);
}

void simulate_night(FILE *out, const night *how, uint64_t *random)
{
    writer w = {.out = out, .how = how, .random = random};
    fputs("{\"type\":\"plan\",\"format\":1,\"purpose\":\"run\",\"cells\":[", out);
    for (int rail = 0; rail < how->rails; rail++)
        fprintf(out, "{\"name\":\"links %d\"},", rail);
    fputs("{\"name\":\"allreduce 0\"}]}\n", out);
    for (w.rail = 0; w.rail < how->rails; w.rail++)
        write_sweep(&w);
    w.rail = 0;
    for (int launch = 0; launch < LAUNCHES; launch++) {
        write_run(&w, "allreduce");
        for (int size = 8; size <= 1024; size *= 2) {
            begin_point(&w, size, false, (10 + size / 200.0) * slowdown(&w, 0));
            fputs("}\n", out);
        }
        write_end(&w, "allreduce", false);
    }
}
