#include "tests/tools/simulate.h"

#include "base/clock.h"
#include "records/record.h"
#include "records/round.h"
#include "records/schedule.h"
#include "stats/random.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Gamma of shape 2, scaled to a deviation of 1: a skewness of 1.4. */
double simulate_noise(uint64_t *random)
{
    double a = (double)((fb_random(random) >> 11) + 1) * 0x1p-53,
           b = (double)((fb_random(random) >> 11) + 1) * 0x1p-53;
    return (-log(a * b) - 2) / sqrt(2);
}

static void write_run(FILE *out, uint64_t id, const char *benchmark, int ranks, const char *label,
                      const char *transport, const char *used)
{
    fprintf(out,
            "{\"type\":\"run\",\"format\":1,\"run\":\"r%016" PRIx64
            "\",\"benchmark\":\"%s\",\"api\":\"mpi\",\"ranks\":%d,\"labels\":{\"ucx\":\"%s\"},"
            "\"stack\":{\"mpi\":\"Open MPI "
            "4.1.4\",\"ucx\":\"1.13.1\"},\"transport\":{\"requested\":\"%s\",\"used\":[\"%s\"]},"
            "\"params\":{\"datatype\":\"MPI_CHAR\",\"memory\":\"host\",\"nodes\":%d},\"time\":"
            "\"2026-01-01T00:00:00Z\"}\n",
            id, benchmark, ranks, label, transport, used, strcmp(transport, "shm") ? ranks : 1);
}

/* With every field that a real point has, so that reading it costs as much. */
static void write_point(FILE *out, uint64_t id, int64_t size, bool bandwidth, double value,
                        const char *used, const char *more)
{
    fprintf(out,
            "{\"type\":\"point\",\"run\":\"r%016" PRIx64 "\",\"size\":%" PRId64
            ",\"metric\":\"%s\",\"unit\":\"%s\",\"mean\":%.7g,\"median\":%.7g,"
            "\"interval\":[%.7g,%.7g],\"p50\":%.7g,\"p90\":%.7g,\"p99\":%.7g,\"worst\":%.7g,"
            "\"iterations\":6552,\"warmup\":1340,\"batches\":12,"
            "\"samples\":1000,\"converged\":true,\"validated\":true,\"transport\":[\"%s\"],"
            "\"protocol\":\"eager\",%s}\n",
            id, size, bandwidth ? "bandwidth" : "latency", bandwidth ? "MB/s" : "us", value, value,
            value * 0.99, value * 1.01, value, value * (bandwidth ? 0.9 : 1.1),
            value * (bandwidth ? 0.7 : 1.5), value * (bandwidth ? 0.2 : 9), used, more);
}

static void write_end(FILE *out, uint64_t id)
{
    fprintf(out, "{\"type\":\"end\",\"run\":\"r%016" PRIx64 "\",\"status\":\"ok\"}\n", id);
}

void simulate_launches(FILE *out, const simulation *how, uint64_t *random)
{
    /* Streaks last four launches on average, and take a quarter of the time. */
    bool slow = how->streaks && fb_random(random) % 4 == 0;
    for (int launch = 0; launch < how->launches; launch++) {
        uint64_t id = fb_random(random);
        double level = how->launch_noise > 0 ? 1 + how->launch_noise * simulate_noise(random) : 1;
        write_run(out, id, "latency", 2, how->label, "shm", "sysv");
        for (int64_t size = 1; size <= 1 << 22; size *= 2) {
            char floor[48];
            double planted = size >= how->slow_from && size <= how->slow_to ? how->factor : 1,
                   mode = slow ? 3 : 1;
            snprintf(floor, sizeof floor, "\"floor\":%.4g",
                     0.057 * mode * (1 + 0.02 * simulate_noise(random)));
            write_point(out, id, size, false,
                        (0.2 + (double)size / 1e4) * planted * mode * level *
                            (1 + how->noise * simulate_noise(random)),
                        "sysv", floor);
        }
        write_end(out, id);
        slow ^= how->streaks && fb_random(random) % (slow ? 4 : 12) == 0;
    }
}

static bool has_fault(char **faults, const char *kind, int a, int b)
{
    for (; *faults; faults++) {
        char *rest;
        if (strncmp(*faults, kind, strlen(kind)) != 0)
            continue;
        long first = strtol(*faults + strlen(kind) + 1, &rest, 10),
             second = *rest ? strtol(rest + 1, NULL, 10) : first;
        bool crosses = (a >= first && a <= second) != (b >= first && b <= second);
        if (!strcmp(kind, "link") ? a == first && b == second
                                  : crosses || (*kind == 'n' && a == first))
            return true;
    }
    return false;
}

static bool is_slow(char **faults, int a, int b)
{
    return has_fault(faults, "node", a, b) || has_fault(faults, "link", a, b) ||
           has_fault(faults, "uplink", a, b);
}

static void write_nodes(FILE *out, uint64_t id, int nodes, char **faults)
{
    write_run(out, id, "links", nodes, "site", "rc", "rc_mlx5");
    for (int a = 0; a < nodes; a++)
        fprintf(out,
                "{\"type\":\"node\",\"run\":\"r%016" PRIx64
                "\",\"host\":\"n%04d\",\"mpi\":\"Open MPI 4.1.4\",\"ucx\":\"%s\"}\n",
                id, a, has_fault(faults, "stack", a, -1) ? "1.12.0" : "1.13.1");
}

static double link_figure(char **faults, int a, int b, bool bandwidth, uint64_t *random)
{
    return bandwidth
               ? 24000 / (1 + 0.005 * simulate_noise(random)) * (is_slow(faults, a, b) ? 0.6 : 1)
               : (a / 32 == b / 32 ? 1.2 : 1.6) * (1 + 0.02 * simulate_noise(random));
}

/* Takes over `record`. */
static void put_record(FILE *out, json_t *record)
{
    FB_AUTO_FREE char *line = fb_json_line(record);
    fputs(line, out);
    json_decref(record);
}

/* Through the code with which rank 0 of fb_links writes them. */
static void write_round(FILE *out, const fb_round *round, fb_point *points)
{
    put_record(out, fb_round_record(round));
    for (int a = 0; a < round->ends; a++) {
        if (!round->points[a])
            continue;
        snprintf(points[a].src, sizeof points[a].src, "n%04d", a);
        snprintf(points[a].dst, sizeof points[a].dst, "n%04d",
                 fb_partner(round->ends, round->number, a));
        put_record(out, fb_point_record(round->run, &points[a], points[a].metric, &(fb_style){0}));
    }
}

double simulate_compact_links(FILE *out, int nodes, char **faults, uint64_t *random)
{
    uint64_t id = fb_random(random);
    FB_AUTO_FREE char *run = fb_format("r%016" PRIx64, id);
    FB_AUTO_FREE fb_point *points = fb_alloc((size_t)nodes, sizeof *points);
    FB_AUTO_FREE const fb_point **by_place = fb_alloc((size_t)nodes, sizeof(fb_point *));
    json_t *names = json_array();
    double writing = 0;
    write_nodes(out, id, nodes, faults);
    for (int a = 0; a < nodes; a++) {
        json_array_append_new(names, json_sprintf("n%04d", a));
        points[a] = fb_point_empty(8, &fb_latency_metric);
        points[a].validated = true;
        FB_SET_TEXT(points[a].transport, "rc_mlx5");
    }
    put_record(out, json_pack("{ss,ss,so}", "type", "ends", "run", run, "names", names));
    for (int step = 0; step < 2 * fb_round_count(nodes); step++) {
        bool bandwidth = step % 2;
        for (int a = 0; a < nodes; a++) {
            int b = fb_partner(nodes, step / 2, a);
            fb_point *point = &points[a];
            if (!(by_place[a] = b < (bandwidth ? 0 : a) ? NULL : point))
                continue;
            point->size = bandwidth ? 1 << 22 : 8;
            point->metric = bandwidth ? &fb_bandwidth_metric : &fb_latency_metric;
            point->mean = point->median = link_figure(faults, a, b, bandwidth, random);
            point->p99 = point->median * (bandwidth ? 0.7 : 1.5);
            point->line_rate_share = bandwidth ? point->mean / 25000 : NAN;
        }
        double start = fb_now();
        write_round(out, &(fb_round){run, step / 2, nodes, by_place}, points);
        writing += fb_now() - start;
    }
    fprintf(out, "{\"type\":\"end\",\"run\":\"%s\",\"status\":\"ok\",\"complete\":true}\n", run);
    return writing;
}

void simulate_links(FILE *out, int nodes, char **faults, uint64_t *random)
{
    uint64_t id = fb_random(random);
    write_nodes(out, id, nodes, faults);
    for (int a = 0; a < nodes; a++) {
        for (int b = 0; b < nodes; b++) {
            char ends[128];
            double bandwidth = link_figure(faults, a, b, true, random);
            if (a == b)
                continue;
            int length = snprintf(ends, sizeof ends, "\"src\":\"n%04d\",\"dst\":\"n%04d\"", a, b);
            if (a < b)
                write_point(out, id, 8, false, link_figure(faults, a, b, false, random), "rc_mlx5",
                            ends);
            snprintf(ends + length, sizeof ends - (size_t)length, ",\"line_rate_share\":%.4f",
                     bandwidth / 25000);
            write_point(out, id, 1 << 22, true, bandwidth, "rc_mlx5", ends);
        }
    }
    write_end(out, id);
}
