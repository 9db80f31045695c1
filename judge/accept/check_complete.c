/* What a rule needs: each of its sizes, on each rail, on enough nodes and links.
 *
 * Series that differ only in where they ran, how they sampled and their case are one experiment.
 * What one part of an experiment has, every part must have. */
#include "judge/accept/checks.h"
#include "judge/accept/rule_scope.h"

#include <string.h>

#define SAMPLING \
    "labels.node,labels.switch,labels.ppn,ranks,params.nodes,params.pairs,params.seed,params." \
    "rounds," \
    "params.duration,params.serial,params.cover"

typedef struct size_list {
    int64_t *items;
    size_t count;
} size_list;

typedef struct requirement {
    fb_check *check;
    const fb_evidence *evidence;
    const fb_rule *rule;
    size_list sizes;
    size_t nodes;    /* at least this many */
    bool of_cluster; /* and the rules' hosts */
    bool each_node;  /* and those that any other run on each node has */
} requirement;

/* What the samples of one size on one rail vouch for. */
typedef struct shown {
    size_t samples, scale;
    fb_host_marks marks; /* only where nodes are required */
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

static void require_nodes(requirement *r, const fb_run_evidence *like)
{
    const char *scale = fb_rule_where(r->rule, "nodes");
    /* A rule for logs of single nodes, or of pairs, needs one for every node. */
    r->each_node =
        fb_is_per_node(like->series) || (like->imported && scale && fb_list_has("1,2", scale));
    r->of_cluster = !r->rule->nodes && !r->rule->node && r->rule->path < FB_SAME_SWITCH_PATH &&
                    (r->each_node || (!scale && like->reach != FB_SOME_RANKS));
    r->nodes = (size_t)(r->of_cluster ? r->check->of->rules->nodes : r->rule->nodes);
}

static void add_shown(shown *s, const requirement *r, const fb_row *row)
{
    for (const fb_sample *sample = row->samples; sample < row->samples + row->count; sample++) {
        const fb_run_evidence *own = &r->evidence->runs[sample->run];
        /* An invalid sample has failed the rule already, so it is not missing too. */
        if (own->set_aside || !fb_is_on_path(r->evidence, r->rule, sample))
            continue;
        s->samples++;
        s->scale = FB_MAX(s->scale, own->scale);
        if (s->marks.hosts)
            fb_mark_hosts(r->evidence, sample, &s->marks);
        if (r->check->of->rules->coverage > 0)
            fb_add_pairs(&s->links, r->evidence, sample);
    }
}

/* Evidence counts only for the hosts that it was measured on, so the rules for the whole cluster
 * must all be met on the same nodes. One that does without this rail lacks nothing. */
static size_t count_nodes(const requirement *r, const shown *s, const bool *off_rail)
{
    const fb_cluster *cluster = &r->evidence->cluster;
    bool *lacking = r->check->of->lacking, any = false;
    size_t nodes = 0;
    for (size_t i = 0; i < cluster->count; i++)
        any |= s->marks.hosts[i];
    for (size_t i = 0; any && i < cluster->count; i++) {
        bool is_shown = (s->marks.hosts[i] || (r->of_cluster && off_rail[i])) &&
                        !r->evidence->nodes[i]->left_out && cluster->nodes[i].host == i;
        nodes += is_shown && !(r->of_cluster && lacking[i]);
        lacking[i] |= r->of_cluster && !is_shown;
    }
    return any ? nodes : s->scale;
}

static void check_nodes(const requirement *r, const shown *s, const char *where, fb_rerun rerun)
{
    const fb_cluster *cluster = &r->evidence->cluster;
    const fb_run_evidence *like = rerun.like;
    FB_AUTO(fb_nodes) missing = {0};
    FB_AUTO_FREE bool *off_rail =
        fb_nodes_off_rail(r->check->of, fb_key_value(like->series, "params.device"));
    size_t nodes = count_nodes(r, s, off_rail), own = 0;
    for (size_t i = 0; i < cluster->count; i++)
        own += s->marks.hosts[i];
    /* Runs on parts of the cluster do not add up to one on the whole. */
    if (like->reach == FB_ALL_NODES && !r->each_node && r->rule->limit.kind != FB_OF_FLEET &&
        own > s->scale) {
        nodes -= FB_MIN(nodes, own - s->scale);
        own = s->scale;
    }
    bool too_few = nodes < r->nodes;
    if (too_few && own >= r->nodes)
        fb_fail_check(
            r->check,
            "%sonly %zu of the nodes that it ran on count and meet the rules before it, not %zu",
            where, nodes, r->nodes);
    else if (too_few)
        fb_fail_check(r->check, "%sit ran on %zu nodes, not %zu", where, FB_MAX(own, nodes),
                      r->nodes);
    for (uint32_t i = 0; i < cluster->count; i++) {
        const fb_node *node = &cluster->nodes[i];
        bool needed = node->required || (r->each_node && (node->labelled || like->imported));
        if (!s->marks.hosts[i] && node->host == i && !off_rail[i] &&
            !r->evidence->nodes[i]->left_out && (too_few || (r->of_cluster && needed)))
            fb_add_node(&missing, i);
    }
    rerun.each_node = fb_is_per_node(like->series);
    rerun.hosts = r->each_node ? &missing : NULL;
    if (fb_fail_for_nodes(r->check, &missing, "%sit was not measured on", where) || too_few)
        fb_remedy_by_adding(r->check, rerun);
}

/* False if the size was not measured at all. */
static bool check_size(const requirement *r, const fb_entry *rail, int64_t size, fb_rerun rerun)
{
    const fb_series *const *series = rail->pointer;
    const char *device = fb_key_value(series[0], "params.device");
    FB_AUTO_FREE bool *hosts =
        r->nodes || r->of_cluster ? fb_alloc(r->evidence->cluster.count, sizeof *hosts) : NULL;
    FB_AUTO(fb_text) where = {0};
    shown s = {.marks.hosts = hosts};
    for (size_t k = 0; k < rail->number; k++) {
        const fb_curve *curve = fb_curve_for(r->evidence->results, r->rule, series[k]);
        for (size_t row = 0; curve && row < curve->row_count; row++)
            if (curve->rows[row].size == size)
                add_shown(&s, r, &curve->rows[row]);
    }
    if (*device)
        fb_text_add(&where, "on %s ", device);
    if (size >= 0)
        fb_text_add(&where, "at %s ", fb_size_word((uint64_t)size).text);
    if (s.samples && hosts)
        check_nodes(r, &s, fb_text_get(&where), rerun);
    if (s.links.count && !r->rule->nodes && !r->rule->path)
        fb_require_coverage(r->check, &s.links, fb_text_get(&where), device, rerun);
    fb_link_set_free(&s.links);
    return s.samples > 0;
}

static void check_rail(const requirement *r, const fb_entry *rail)
{
    const fb_run_evidence *like = fb_latest_run(r->evidence, *(const fb_series **)rail->pointer);
    const char *device = fb_key_value(like->series, "params.device");
    FB_AUTO(fb_text) all = {0}, absent = {0};
    for (size_t i = 0; i < r->sizes.count; i++)
        if (r->sizes.items[i] >= 0)
            fb_text_join(&all, ",", "%s", fb_size_word((uint64_t)r->sizes.items[i]).text);
    /* A sweep of links takes its latency at one size, whatever it is told. */
    bool own_sizes = like->reach != FB_ALL_LINKS || strcmp(r->rule->limit.metric, "latency") != 0;
    fb_rerun rerun = {like, .sizes = own_sizes ? all.data : NULL, .nodes = r->nodes,
                      .everywhere = r->of_cluster || r->nodes > like->scale};
    for (size_t i = 0; i < r->sizes.count; i++) {
        int64_t size = r->sizes.items[i];
        if (!check_size(r, rail, size, rerun))
            fb_text_join(&absent, ",", "%s", size < 0 ? "-" : fb_size_word((uint64_t)size).text);
    }
    if (!absent.length)
        return;
    bool several = strchr(absent.data, ',');
    fb_fail_check(r->check, "size%s %s %s not measured%s%s", several ? "s" : "", absent.data,
                  several ? "were" : "was", *device ? " on " : "", device);
    fb_add_case(&r->check->detail, like);
    rerun.sizes = rerun.sizes ? absent.data : NULL;
    fb_remedy_by_adding(r->check, rerun);
}

static void note_sparse_sizes(const requirement *r)
{
    const size_list *sizes = &r->sizes;
    for (size_t i = 1; r->check->passed && r->rule->max_size < INT64_MAX && i < sizes->count; i++) {
        if (sizes->items[i] <= 2 * FB_MAX(sizes->items[i - 1], 1))
            continue;
        fb_note(r->check->of, "'%s' rests on %zu sizes, with none between %s and %s", r->rule->name,
                sizes->count, fb_size_word((uint64_t)sizes->items[i - 1]).text,
                fb_size_word((uint64_t)sizes->items[i]).text);
        return;
    }
}

void fb_check_complete(fb_check *check, const fb_rule *rule, const fb_series *const *series,
                       size_t count)
{
    const fb_evidence *evidence = &check->of->evidence;
    FB_AUTO(fb_text) parts = {0};
    fb_add_case_fields(&parts, fb_latest_run(evidence, series[0])->benchmark);
    /* A case may have a method of its own, such as a halo's grid of ranks. */
    fb_text_add(&parts, "%s," SAMPLING ",params.device", parts.length ? ",params.method" : "");
    fb_map experiments = fb_group_series(series, count, parts.data);
    for (size_t e = 0; e < experiments.count; e++) {
        const fb_series *const *members = experiments.entries[e]->pointer;
        size_t member_count = experiments.entries[e]->number;
        requirement r = {check, evidence, rule,
                         .sizes = required_sizes(evidence, rule, members, member_count)};
        fb_map rails = fb_group_series(members, member_count, SAMPLING);
        require_nodes(&r, fb_latest_run(evidence, members[0]));
        for (size_t i = 0; i < rails.count; i++)
            check_rail(&r, rails.entries[i]);
        note_sparse_sizes(&r);
        fb_free_groups(&rails);
        free(r.sizes.items);
    }
    fb_free_groups(&experiments);
}
