/* Finds the switches from the latencies. Each switch on a path adds 0.1 to 0.3 us, so they fall
 * into classes, and the links up to the end of a class join the ends into groups. */
#include "network/fabric.h"

#include <math.h>

#define LEAST_LATENCY 0.05
#define BIN_WIDTH 1.02
/* Five switches and 800 m of cable. A class further off than this is a fault, or noise. */
#define WIDEST_SPREAD 5.0
/* A class has ended after GAP bins with under this share of its highest. */
#define VALLEY 0.03
enum { BINS = 400, GAP = 3, MOST_CUTS = 6, FEWEST_ENDS = 4 };

/* The groups that the links under one latency make. */
typedef struct cut {
    double latency;
    int *sets;
    size_t *sizes, *measured, *near; /* by set: its ends, and the links within it */
} cut;

typedef struct inference {
    size_t bins[BINS];
    cut cuts[MOST_CUTS];
    int cut_count;
    bool *present;
} inference;

static void count_latency(void *state, int a, int b, double latency)
{
    inference *i = state;
    double bin = log(latency / LEAST_LATENCY) / log(BIN_WIDTH);
    i->present[a] = i->present[b] = true;
    if (bin >= 0 && bin < BINS)
        i->bins[(int)bin]++;
}

static void find_cuts(inference *i, size_t ends)
{
    size_t peak = 0, links = 0;
    for (int bin = 0, low = 0; bin < BINS && i->cut_count < MOST_CUTS; bin++) {
        double latency = LEAST_LATENCY * pow(BIN_WIDTH, bin + 1);
        peak = FB_MAX(peak, i->bins[bin]);
        links += i->bins[bin];
        low = (double)i->bins[bin] <= VALLEY * (double)peak ? low + 1 : 0;
        if (low < GAP || 4 * links < ends)
            continue;
        if (i->cut_count && latency > i->cuts->latency + WIDEST_SPREAD)
            return;
        i->cuts[i->cut_count++].latency = latency;
        peak = links = 0;
    }
}

static void join_ends(void *state, int a, int b, double latency)
{
    inference *i = state;
    for (cut *c = i->cuts; c < i->cuts + i->cut_count; c++)
        if (latency < c->latency)
            c->sets[fb_set_of(c->sets, a)] = fb_set_of(c->sets, b);
}

static void count_within(void *state, int a, int b, double latency)
{
    inference *i = state;
    for (cut *c = i->cuts; c < i->cuts + i->cut_count; c++) {
        c->measured[c->sets[a]] += c->sets[a] == c->sets[b];
        c->near[c->sets[a]] += latency < c->latency;
    }
}

/* Most ends are in a group, and most links within each are near. Half of all pairs must have been
 * measured, since a sample of a few rounds would break each switch into pieces. */
static bool is_clear(const cut *c, int ends, size_t present, size_t all_links)
{
    size_t groups = 0, placed = 0, near = 0, measured = 0;
    for (int set = 0; set < ends; set++) {
        size_t size = c->sizes[set];
        if (size < 2)
            continue;
        if (2 * c->near[set] < c->measured[set])
            return false;
        near += c->near[set];
        measured += c->measured[set];
        groups++;
        placed += size;
    }
    return groups > 1 && 10 * near >= 7 * measured && 4 * placed >= 3 * present &&
           4 * all_links >= present * (present - 1);
}

void fb_infer_switches(fb_fabric *fabric, fb_list_latencies *list, const void *source)
{
    size_t ends = (size_t)fabric->ends, present = 0, links = 0;
    FB_AUTO_FREE bool *met = fb_alloc(ends, sizeof *met);
    FB_AUTO_FREE int *labels = fb_alloc(ends, sizeof *labels);
    inference i = {.present = met};
    list(source, count_latency, &i);
    for (size_t end = 0; end < ends; end++)
        present += met[end];
    for (int bin = 0; bin < BINS; bin++)
        links += i.bins[bin];
    if (present >= FEWEST_ENDS)
        find_cuts(&i, present);
    /* The last class holds the longest paths, and joins everything. */
    if (--i.cut_count < 1)
        return;
    for (cut *c = i.cuts; c < i.cuts + i.cut_count; c++) {
        size_t *counts = fb_alloc(3 * ends, sizeof *counts);
        *c = (cut){c->latency, fb_alloc(ends, sizeof(int)), counts, counts + ends,
                   counts + 2 * ends};
        for (size_t end = 0; end < ends; end++)
            c->sets[end] = (int)end;
    }
    list(source, join_ends, &i);
    for (cut *c = i.cuts; c < i.cuts + i.cut_count; c++)
        for (int end = 0; end < fabric->ends; end++)
            c->sizes[c->sets[end] = fb_set_of(c->sets, end)]++;
    list(source, count_within, &i);
    int level = 0;
    for (cut *c = i.cuts; c < i.cuts + i.cut_count; c++) {
        for (size_t end = 0; end < ends; end++)
            labels[end] = c->sizes[c->sets[end]] > 1 ? c->sets[end] : -1;
        if (is_clear(c, fabric->ends, present, links))
            level += fb_add_groups(fabric, labels, ends, level) < fabric->group_count;
        free(c->sets);
        free(c->sizes);
    }
    fabric->knowledge = level ? FB_INFERS_SWITCHES : FB_KNOWS_NOTHING;
    fb_number_parts(fabric);
}
