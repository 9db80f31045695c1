/* What a rule needs: each of its sizes, on each rail, on enough nodes and links.
 *
 * Series that differ only in where they ran, how they sampled and their case are one experiment.
 * What one part of an experiment has, every part must have. */
#include "base/alloc.h"
#include "base/units.h"
#include "judge/accept/gpus.h"
#include "judge/accept/rule_cases.h"
#include "results/model/series_key.h"

#include <stdlib.h>
#include <string.h>

#define SAMPLING \
    "labels.node,labels.ppn,ranks,params.nodes,params.pairs,params.seed,params.rounds," \
    "params.duration,params.serial"

typedef struct size_list {
    int64_t *items;
    size_t count;
} size_list;

typedef struct requirement {
    fb_acceptance *acceptance;
    const fb_rule *rule;
    fb_check *check;
    size_list sizes;
    size_t nodes;  /* at least this many */
    bool *hosts;   /* and each of these */
    bool together; /* in one launch */
} requirement;

/* What the samples of one size on one rail vouch for. */
typedef struct shown {
    size_t samples, scale;
    bool *hosts;
    fb_link_set links;
} shown;

static int ascending(const void *a, const void *b)
{
    return FB_ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

static void settle_sizes(size_list *sizes)
{
    size_t kept = 0;
    fb_sort(sizes->items, sizes->count, sizeof *sizes->items, ascending);
    for (size_t i = 0; i < sizes->count; i++)
        if (!kept || sizes->items[kept - 1] != sizes->items[i])
            sizes->items[kept++] = sizes->items[i];
    sizes->count = kept;
}

/* Where most sizes are twice the one before, a larger step is a gap. */
static void fill_gaps(size_list *sizes)
{
    size_t count = sizes->count, doublings = 0;
    for (size_t i = 1; i < count; i++)
        doublings += sizes->items[i] == 2 * sizes->items[i - 1];
    for (size_t i = 1; 2 * doublings >= count && i < count; i++) {
        int64_t low = sizes->items[i - 1], high = sizes->items[i], steps = low > 0 ? high / low : 0;
        for (int64_t size = 2 * low;
             steps && high % low == 0 && !(steps & (steps - 1)) && size < high; size *= 2)
            FB_PUSH(sizes->items, sizes->count, size);
    }
}

/* The sizes that the experiment has within the rule's range, and the ends of that range. An end may
 * lie between two measured sizes, if the one within the range is less than a doubling away. */
static size_list required_sizes(const fb_evidence *evidence, const fb_rule *rule,
                                const fb_series *const *series, size_t count)
{
    size_list sizes = {0};
    bool below = false, above = false;
    for (size_t i = 0; i < count; i++) {
        const fb_curve *curve = fb_curve_for(evidence->results, rule, series[i]);
        for (size_t r = 0; curve && r < curve->row_count; r++) {
            int64_t size = curve->rows[r].size;
            below |= size < rule->min_size;
            above |= size > rule->max_size;
            if (size >= rule->min_size && size <= rule->max_size)
                FB_PUSH(sizes.items, sizes.count, size);
        }
    }
    settle_sizes(&sizes);
    if (!sizes.count || rule->max_size == INT64_MAX || sizes.items[0] < 0)
        return sizes;
    int64_t first = sizes.items[0], last = sizes.items[sizes.count - 1],
            min = rule->min_size ? rule->min_size : 1;
    fill_gaps(&sizes);
    if (min > 0 && first > min && !(below && first < 2 * min))
        FB_PUSH(sizes.items, sizes.count, min);
    if (!(above && 2 * last > rule->max_size))
        FB_PUSH(sizes.items, sizes.count, rule->max_size);
    settle_sizes(&sizes);
    return sizes;
}

static void require_nodes(requirement *r, const fb_series *like)
{
    const fb_evidence *evidence = &r->acceptance->evidence;
    const fb_results *results = evidence->results;
    const fb_cluster *cluster = &evidence->cluster;
    const char *scale = fb_rule_where(r->rule, "nodes");
    /* A rule for logs of single nodes, or of pairs, needs one for every node. */
    bool each_node = fb_is_per_node(like) || (json_object_get(like->record, "imported") && scale &&
                                              fb_list_has("1,2", scale));
    fb_reach reach = fb_reach_of(like->benchmark);
    bool own_scale = r->rule->nodes || fb_rule_where(r->rule, "node") ||
                     (fb_rule_where(r->rule, "nodes") && !each_node) ||
                     (reach == FB_SOME_RANKS && !each_node);
    r->nodes = (size_t)(own_scale ? r->rule->nodes : r->acceptance->rules->nodes);
    r->together = !each_node && reach != FB_ALL_LINKS;
    r->hosts = fb_alloc(cluster->count, sizeof *r->hosts);
    for (size_t i = 0; !own_scale && i < cluster->count; i++)
        r->hosts[i] = cluster->nodes[i].required;
    for (size_t i = 0; !own_scale && each_node && i < results->series_count; i++) {
        uint32_t node = fb_node_number(cluster, fb_key_value(&results->series[i], "labels.node"));
        if (node != FB_NO_NODE)
            r->hosts[cluster->nodes[node].host] = true;
    }
    for (size_t i = 0;
         !own_scale && each_node && json_object_get(like->record, "imported") && i < cluster->count;
         i++)
        r->hosts[cluster->nodes[i].host] = true;
}

static void add_shown(shown *s, const requirement *r, const fb_row *row)
{
    const fb_evidence *evidence = &r->acceptance->evidence;
    for (const fb_sample *sample = row->samples; sample < row->samples + row->count; sample++) {
        /* An invalid sample has failed the rule already, so it is not missing too. */
        if (evidence->runs[sample->run].set_aside ||
            !fb_is_on_path(evidence->results, r->rule, sample))
            continue;
        s->samples++;
        s->scale = FB_MAX(s->scale, evidence->runs[sample->run].scale);
        fb_mark_hosts(evidence, sample, s->hosts);
        if (r->acceptance->rules->coverage > 0)
            fb_add_pairs(&s->links, evidence, sample);
    }
}

static void check_nodes(const requirement *r, shown *s, const char *where, fb_rerun rerun)
{
    const fb_cluster *cluster = &r->acceptance->evidence.cluster;
    size_t nodes = 0;
    for (size_t i = 0; i < cluster->count; i++)
        nodes += s->hosts[i];
    nodes = r->together || !nodes ? s->scale : nodes;
    char *what = fb_format("%sit was not measured on", where);
    bool *missing = s->hosts, too_few = nodes < r->nodes;
    if (too_few)
        fb_fail_check(r->check, "%sit ran on %zu nodes, not %zu", where, nodes, r->nodes);
    for (size_t i = 0; i < cluster->count; i++)
        missing[i] = !missing[i] && (r->hosts[i] || (too_few && cluster->nodes[i].host == i));
    rerun.each_node = fb_is_per_node(rerun.like);
    rerun.hosts = rerun.each_node ? missing : NULL;
    if (fb_fail_for_nodes(r->acceptance, r->check, missing, what) || too_few)
        fb_remedy_by_adding(r->acceptance, r->check, rerun);
    free(what);
}

static void check_rail(const requirement *r, const fb_series *const *series, size_t count)
{
    const fb_evidence *evidence = &r->acceptance->evidence;
    const char *device = fb_key_value(series[0], "params.device");
    fb_text all = {0}, absent = {0};
    for (size_t i = 0; i < r->sizes.count; i++)
        if (r->sizes.items[i] >= 0)
            fb_text_join(&all, ",", "%s", fb_size_word((uint64_t)r->sizes.items[i]).text);
    /* A sweep of links takes its latency at one size, whatever it is told. */
    bool own_sizes = fb_reach_of(r->rule->benchmark) != FB_ALL_LINKS ||
                     strcmp(r->rule->limit.metric, "latency") != 0;
    fb_rerun rerun = {.like = series[0],
                      .rule = r->rule,
                      .sizes = own_sizes ? all.data : NULL,
                      .nodes = (int64_t)r->nodes};
    for (size_t i = 0; i < r->sizes.count; i++) {
        int64_t size = r->sizes.items[i];
        fb_word word = size < 0 ? (fb_word){"-"} : fb_size_word((uint64_t)size);
        shown s = {.hosts = fb_alloc(evidence->cluster.count, sizeof(bool))};
        for (size_t k = 0; k < count; k++) {
            const fb_curve *curve = fb_curve_for(evidence->results, r->rule, series[k]);
            for (size_t row = 0; curve && row < curve->row_count; row++)
                if (curve->rows[row].size == size)
                    add_shown(&s, r, &curve->rows[row]);
        }
        char *where =
            fb_format("%s%s%s%s%s%s", *device ? "on " : "", device, *device ? " " : "",
                      size < 0 ? "" : "at ", size < 0 ? "" : word.text, size < 0 ? "" : " ");

        if (!s.samples)
            fb_text_join(&absent, ",", "%s", word.text);
        else
            check_nodes(r, &s, where, rerun);
        if (s.links.count && !r->rule->nodes)
            fb_require_coverage(r->acceptance, r->check, &s.links, where, rerun);
        free(where);
        free(s.hosts);
        fb_link_set_free(&s.links);
    }
    if (absent.length) {
        fb_fail_check(r->check, "size%s %s %s not measured%s%s",
                      strchr(absent.data, ',') ? "s" : "", absent.data,
                      strchr(absent.data, ',') ? "were" : "was", *device ? " on " : "", device);
        fb_add_case(&r->check->detail, series[0]);
        rerun.sizes = rerun.sizes ? absent.data : NULL;
        fb_remedy_by_adding(r->acceptance, r->check, rerun);
    }
    fb_text_free(&absent);
    fb_text_free(&all);
}

static void note_sparse_sizes(const requirement *r)
{
    const size_list *sizes = &r->sizes;
    for (size_t i = 1; r->check->passed && r->rule->max_size < INT64_MAX && i < sizes->count; i++) {
        if (sizes->items[i] <= 2 * FB_MAX(sizes->items[i - 1], 1))
            continue;
        fb_strings_add(&r->acceptance->notes,
                       "'%s' rests on %zu sizes, with none between %s and %s", r->rule->name,
                       sizes->count, fb_size_word((uint64_t)sizes->items[i - 1]).text,
                       fb_size_word((uint64_t)sizes->items[i]).text);
        return;
    }
}

void fb_check_complete(fb_acceptance *acceptance, const fb_rule *rule, fb_check *check,
                       const fb_series *const *series, size_t count)
{
    FB_AUTO(fb_text) parts = {0};
    fb_add_case_fields(&parts, rule->benchmark);
    /* A case may have a method of its own, such as a halo's grid of ranks. */
    fb_text_add(&parts, "%s," SAMPLING ",params.device", parts.length ? ",params.method" : "");
    fb_map experiments = fb_group_series(series, count, parts.data);
    for (size_t e = 0; e < experiments.count; e++) {
        const fb_series *const *members = experiments.entries[e]->pointer;
        size_t member_count = experiments.entries[e]->number;
        requirement r = {.acceptance = acceptance,
                         .rule = rule,
                         .check = check,
                         .sizes =
                             required_sizes(&acceptance->evidence, rule, members, member_count)};
        fb_map rails = fb_group_series(members, member_count, SAMPLING);
        require_nodes(&r, members[0]);
        for (size_t i = 0; i < rails.count; i++)
            check_rail(&r, rails.entries[i]->pointer, rails.entries[i]->number);
        note_sparse_sizes(&r);
        fb_free_groups(&rails);
        free(r.sizes.items);
        free(r.hosts);
    }
    fb_free_groups(&experiments);
}
