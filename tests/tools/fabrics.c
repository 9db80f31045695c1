#include "tests/tools/fabrics.h"

#include "base/clock.h"
#include "stats/random.h"
#include "tests/tools/simulate.h"

#include <math.h>
#include <string.h>

#define FULL_RATE 24250.0
#define LINE_RATE 25000.0

static int add_device(made_fabric *f, const char *kind, int number)
{
    FB_PUSH(f->devices, f->device_count, (model_device){0});
    snprintf(f->devices[f->device_count - 1].name, sizeof f->devices->name,
             *kind == 'n' ? "%s%03d" : "%s%d", kind, number);
    return (int)f->device_count - 1;
}

static void add_cable(made_fabric *f, int a, int b)
{
    for (int side = 0; f->devices && side < 2; side++) {
        model_device *device = &f->devices[side ? b : a];
        FB_PUSH(device->lanes, device->lane_count, (int)f->lane_count);
        FB_PUSH(f->lanes, f->lane_count,
                (model_lane){side ? b : a, (int)device->lane_count, 1, false});
    }
}

static int far_end(const made_fabric *f, int lane)
{
    return f->lanes[lane ^ 1].device;
}

static void add_tree(made_fabric *f, const fabric_shape *s, int first_leaf)
{
    int first_spine = (int)f->device_count, first_core = first_spine + s->pods * s->spines;
    for (int i = 0; i < s->pods * s->spines; i++)
        add_device(f, "spine", i);
    for (int i = 0; s->pods > 1 && i < s->spines * s->cores; i++)
        add_device(f, "core", i);
    for (int leaf = 0; leaf < s->pods * s->leaves; leaf++)
        for (int up = 0; up < s->spines * s->parallel; up++)
            add_cable(f, first_leaf + leaf,
                      first_spine + leaf / s->leaves * s->spines + up % s->spines);
    for (int spine = 0; s->pods > 1 && spine < s->pods * s->spines; spine++)
        for (int up = 0; up < s->cores; up++)
            add_cable(f, first_spine + spine, first_core + spine % s->spines * s->cores + up);
}

static void add_dragonfly(made_fabric *f, const fabric_shape *s, int first_leaf)
{
    for (int a = 0; a < s->pods * s->leaves; a++)
        for (int b = a + 1; b < s->pods * s->leaves; b++)
            if (a / s->leaves == b / s->leaves || a % s->leaves == b % s->leaves)
                for (int i = 0; i < s->parallel; i++)
                    add_cable(f, first_leaf + a, first_leaf + b);
}

/* Among the shortest ways each switch picks by the destination, and a spine by the next digit of
 * it, as fat-tree routing does. */
static void route_to(made_fabric *f, int node, const int *steps, int leaf_ways)
{
    for (size_t d = (size_t)f->nodes; d < f->device_count; d++) {
        model_device *device = &f->devices[d];
        int ways[FB_MOST_PORTS], count = 0;
        for (size_t i = 0; i < device->lane_count; i++) {
            int far = far_end(f, device->lanes[i]);
            if (far == node || (far >= f->nodes && steps[far] == steps[d] - 1))
                ways[count++] = device->lanes[i];
        }
        device->next[node] =
            count ? ways[(*device->name == 'l' ? node : node / leaf_ways) % count] : -1;
    }
}

static void route(made_fabric *f, int spines)
{
    if (!f->devices || !f->lanes)
        abort();
    FB_AUTO_FREE int *steps = fb_alloc(f->device_count, sizeof(int)),
                     *queue = fb_alloc(f->device_count, sizeof(int));
    for (size_t d = (size_t)f->nodes; d < f->device_count; d++)
        f->devices[d].next = fb_alloc((size_t)f->nodes, sizeof(int));
    for (int node = 0; node < f->nodes; node++) {
        size_t queued = !node || far_end(f, 2 * node) != far_end(f, 2 * node - 2);
        if (queued)
            memset(steps, 0, f->device_count * sizeof(int));
        steps[queue[0] = far_end(f, 2 * node)] = 1;
        for (size_t next = 0; next < queued; next++) {
            const model_device *device = &f->devices[queue[next]];
            for (size_t i = 0; i < device->lane_count; i++) {
                int far = far_end(f, device->lanes[i]);
                if (far >= f->nodes && !steps[far])
                    steps[queue[queued++] = far] = steps[queue[next]] + 1;
            }
        }
        route_to(f, node, steps, FB_MAX(spines, 1));
    }
}

#define ALONG_ROUTE(lane, f, from, to) \
    for (int(lane) = 2 * (from); (lane) >= 0; \
         (lane) = far_end(f, lane) == (to) ? -1 : (f)->devices[far_end(f, lane)].next[to])

made_fabric make_fabric(const fabric_shape *s, uint64_t seed)
{
    made_fabric f = {.nodes = s->pods * s->leaves * s->nodes - s->emptier, .random = seed};
    for (int i = 0; i < f.nodes + s->pods * s->leaves; i++)
        add_device(&f, i < f.nodes ? "n" : "leaf", i < f.nodes ? i : i - f.nodes);
    for (int node = 0; node < f.nodes; node++)
        add_cable(&f, node, f.nodes + node / s->nodes);
    (s->spines ? add_tree : add_dragonfly)(&f, s, f.nodes);
    route(&f, s->spines);
    for (int from = 0; from < f.nodes; from += s->nodes)
        for (int to = 0; to < f.nodes; to++)
            ALONG_ROUTE(lane, &f, from, to)
    f.lanes[lane].is_used = true;
    return f;
}

void made_fabric_free(made_fabric *f)
{
    for (size_t i = 0; i < f->device_count; i++) {
        free(f->devices[i].lanes);
        free(f->devices[i].next);
    }
    free(f->devices);
    free(f->lanes);
}

int find_lane(const made_fabric *f, const char *end)
{
    for (size_t i = 0; i < f->lane_count; i++) {
        FB_AUTO_FREE char *name =
            fb_format("%s[%d]", f->devices[f->lanes[i].device].name, f->lanes[i].port);
        if (!strcmp(name, end))
            return (int)i;
    }
    return -1;
}

static FILE *open_in(const char *folder, const char *name)
{
    FB_AUTO_FREE char *path = fb_format("%s/%s", folder, name);
    FILE *file = fopen(path, "w");
    if (!file)
        fb_die(FB_ERROR, "cannot write %s", path);
    return file;
}

static void write_device(const made_fabric *f, int d, FILE *dump)
{
    const model_device *device = &f->devices[d];
    bool is_node = d < f->nodes;
    fprintf(dump, "\n%s\t%zu \"%c-%016x\"\t\t# \"%s%s\"\n", is_node ? "Ca" : "Switch",
            device->lane_count, is_node ? 'H' : 'S', d + 1, device->name, is_node ? " mlx5_0" : "");
    for (size_t i = 0; i < device->lane_count; i++) {
        int far = far_end(f, device->lanes[i]);
        fprintf(dump, is_node ? "[%zu](%x) \t" : "[%zu]\t", i + 1, d + 1);
        fprintf(dump, far < f->nodes ? "\"H-%016x\"[%d](%x) \t\t# " : "\"S-%016x\"[%d]\t\t# ",
                far + 1, f->lanes[device->lanes[i] ^ 1].port, far + 1);
        if (is_node)
            fprintf(dump, "lid %d lmc 0 ", d + 1);
        fprintf(dump, "\"%s%s\" lid %d 4xHDR\n", f->devices[far].name,
                far < f->nodes ? " mlx5_0" : "", far + 1);
    }
}

static void write_switch(const made_fabric *f, int d, FILE *tables, FILE *slurm)
{
    const model_device *device = &f->devices[d];
    FB_AUTO(fb_strings) nodes = {0}, below = {0};
    fprintf(tables, "Unicast lids [0x0-0x%zx] of switch Lid %d guid 0x%016x (%s):\n",
            f->device_count, d + 1, d + 1, device->name);
    for (int node = 0; node < f->nodes; node++)
        fprintf(tables, "0x%04x %03d : (Channel Adapter portguid 0x%016x: '%s mlx5_0')\n", node + 1,
                f->lanes[device->next[node]].port, node + 1, f->devices[node].name);
    for (size_t i = 0; i < device->lane_count; i++) {
        int far = far_end(f, device->lanes[i]);
        if (far < f->nodes || (far < d && *device->name != 'l'))
            fb_strings_add_once(far < f->nodes ? &nodes : &below, f->devices[far].name);
    }
    FB_AUTO_FREE char *list = fb_strings_join(nodes.count ? &nodes : &below, ",");
    fprintf(slurm, "SwitchName=%s %s=%s\n", device->name, nodes.count ? "Nodes" : "Switches", list);
}

void write_fabric_files(const made_fabric *f, const char *folder)
{
    FILE *dump = open_in(folder, "ibnetdiscover.txt"), *tables = open_in(folder, "dump_fts.txt"),
         *slurm = open_in(folder, "topology.conf");
    for (int d = 0; d < (int)f->device_count; d++) {
        write_device(f, d, dump);
        if (d >= f->nodes)
            write_switch(f, d, tables, slurm);
    }
    fclose(dump);
    fclose(tables);
    fclose(slurm);
}

typedef struct sweeper {
    made_fabric *f;
    FILE *out;
    int *flows; /* by lane */
    sweep_cost cost;
} sweeper;

static double uniform(made_fabric *f)
{
    return (double)(fb_random(&f->random) >> 11) * 0x1p-53;
}

static void occupy(const sweeper *s, int from, int to, int change)
{
    ALONG_ROUTE(lane, s->f, from, to)
    s->flows[lane] += change;
}

static double bandwidth_of(const sweeper *s, int from, int to)
{
    double share = 1;
    ALONG_ROUTE(lane, s->f, from, to)
    share = fmin(share, s->f->lanes[lane].speed / s->flows[lane]);
    share *= uniform(s->f) < s->f->disturbed ? 0.5 + 0.4 * uniform(s->f) : 1;
    return FULL_RATE * share * (1 + 0.003 * simulate_noise(&s->f->random));
}

static double latency_of(const sweeper *s, int from, int to)
{
    double latency = 0.7;
    ALONG_ROUTE(lane, s->f, from, to)
    latency += 0.17;
    latency *= uniform(s->f) < s->f->disturbed ? 1.5 + 3.5 * uniform(s->f) : 1;
    return latency * (1 + 0.012 * simulate_noise(&s->f->random));
}

static float take(const sweeper *s, const fb_reading *pair, int cost)
{
    int from = cost == FB_BACK_COST ? pair->b : pair->a,
        to = cost == FB_BACK_COST ? pair->a : pair->b;
    double value = cost ? bandwidth_of(s, from, to) : latency_of(s, from, to);
    fprintf(s->out,
            "{\"type\":\"point\",\"run\":\"r1\",\"size\":%d,\"src\":\"%s\",\"dst\":\"%s\","
            "\"metric\":\"%s\",\"unit\":\"%s\","
            "\"mean\":%.5g,\"median\":%.5g,\"validated\":true,\"transport\":[\"rc_mlx5\"],"
            "\"attempt\":%d%s",
            cost ? 1 << 20 : 8, s->f->devices[from].name, s->f->devices[to].name,
            cost ? "bandwidth" : "latency", cost ? "MB/s" : "us", value, value, pair->attempt,
            pair->alone != !pair->attempt ? ""
            : pair->attempt               ? ",\"shared\":true"
                                          : ",\"alone\":true");
    fprintf(s->out, cost ? ",\"line_rate_share\":%.4f}\n" : "}\n", value / LINE_RATE);
    return (float)(cost ? 1 / value : value);
}

static fb_status measure(void *state, fb_reading *pairs, size_t count, FB_UNUSED int round,
                         FB_UNUSED fb_error *error)
{
    sweeper *s = state;
    s->cost.rounds++;
    s->cost.seconds += fb_now();
    for (int change = 1; change >= -1; change -= 2) {
        for (size_t i = 0; change < 0 && i < count; i++)
            for (int cost = 0; cost < FB_COSTS; cost++)
                if (pairs[i].takes & (cost ? FB_TAKES_BANDWIDTH : FB_TAKES_LATENCY))
                    pairs[i].costs[cost] = take(s, &pairs[i], cost);
        for (size_t i = 0; i < count; i++) {
            occupy(s, pairs[i].a, pairs[i].b, pairs[i].takes & FB_TAKES_BANDWIDTH ? change : 0);
            occupy(s, pairs[i].b, pairs[i].a, pairs[i].takes & FB_TAKES_BANDWIDTH ? change : 0);
        }
    }
    s->cost.seconds -= fb_now();
    return FB_OK;
}

static fb_status load(void *state, const fb_reading *pairs, size_t count, FB_UNUSED fb_error *error)
{
    sweeper *s = state;
    s->cost.rounds++;
    for (int back = 0; back < 2; back++) {
        fputs("{\"type\":\"load\",\"run\":\"r1\",\"size\":1048576,\"unit\":\"MB/"
              "s\",\"validated\":true,\"flows\":[",
              s->out);
        for (size_t i = 0; count && i < 3 * count; i++) {
            int from = back ? pairs[i % count].b : pairs[i % count].a,
                to = back ? pairs[i % count].a : pairs[i % count].b;
            if (i / count == 1)
                fprintf(s->out, "%s[\"%s\",\"%s\",%.5g]", i > count ? "," : "",
                        s->f->devices[from].name, s->f->devices[to].name,
                        bandwidth_of(s, from, to));
            else
                occupy(s, from, to, i < count ? 1 : -1);
        }
        fputs("]}\n", s->out);
    }
    return FB_OK;
}

static fb_status end_round(FB_UNUSED void *state, FB_UNUSED int round, FB_UNUSED int64_t passes,
                           bool *more, FB_UNUSED fb_error *error)
{
    *more = false;
    return FB_OK;
}

static fb_status report(void *state, int a, int b, const char *status, const char *detail,
                        FB_UNUSED fb_error *error)
{
    const sweeper *s = state;
    fprintf(s->out,
            "{\"type\":\"link\",\"run\":\"r1\",\"src\":\"%s\",\"dst\":\"%s\",\"status\":\"%s\","
            "\"detail\":\"%s\"}\n",
            s->f->devices[a].name, s->f->devices[b].name, status, detail);
    return FB_OK;
}

static void write_run(const made_fabric *f, const fb_survey_plan *plan, FILE *out)
{
    fprintf(
        out,
        "{\"type\":\"run\",\"format\":1,\"run\":\"r1\",\"benchmark\":\"links\",\"api\":\"mpi\","
        "\"ranks\":%d,\"simulated\":true,"
        "\"transport\":{\"requested\":\"rc\",\"used\":[\"rc_mlx5\"]},\"params\":{\"nodes\":%d%s",
        f->nodes, f->nodes, plan->covers_cables ? ",\"cover\":\"cables\"" : "");
    fprintf(out, plan->rounds ? ",\"rounds\":%d},\"hosts\":[" : "},\"hosts\":[", (int)plan->rounds);
    for (int node = 0; node < f->nodes; node++)
        fprintf(out, "%s\"%s\"", node ? "," : "", f->devices[node].name);
    fputs("]}\n", out);
}

sweep_cost sweep_fabric(made_fabric *f, const char *topology, const char *routes,
                        fb_survey_plan plan, FILE *out)
{
    FB_AUTO(fb_wiring) wiring = {0};
    FB_AUTO(fb_fabric) fabric = {0};
    FB_AUTO_FREE int *flows = fb_alloc(f->lane_count, sizeof *flows);
    FB_AUTO_FREE char **names = fb_alloc((size_t)f->nodes, sizeof *names);
    sweeper s = {f, out, flows, {.seconds = -fb_now()}};
    int *lanes = fb_alloc((size_t)f->nodes, sizeof *lanes);
    fb_error error;
    if (fb_wiring_load(&wiring, topology, routes, &error))
        fb_die(error.status, "%s", error.text);
    for (int node = 0; node < f->nodes; node++)
        lanes[node] = fb_find_attachment(&wiring, names[node] = f->devices[node].name, "", 0);
    fb_fabric_open(&fabric, &wiring, f->nodes, lanes, true);
    plan.names = names;
    write_run(f, &plan, out);
    fb_survey(&fabric, &plan, &(fb_surveyor){&s, measure, load, end_round, report}, &error);
    fputs("{\"type\":\"end\",\"run\":\"r1\",\"status\":\"ok\",\"complete\":true}\n", out);
    s.cost.seconds += fb_now();
    return s.cost;
}
