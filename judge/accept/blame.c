/* From poor figures to the subjects at fault. A figure of one node, core or GPU has only that to
 * blame. Among the paths of GPUs, and links that failed outright, an end is suspect when most of
 * its links are poor, and those then count against nobody else. The rest are suspect themselves.
 * Slow links between nodes go to blame_parts.c. */
#include "judge/accept/checks.h"
#include "judge/accept/rule_scope.h"

#include <string.h>

#define NEARLY_ALL 0.95
enum {
    MOST_WITH_ATTEMPTS = 50,
    MOST_LISTED_LINKS = 100000,
    FEWEST_LINKS_FOR_ALL = 2,
    FEWEST_GPU_PATHS_FOR_ALL = 3
};

/* With those of its links that nothing explains yet. */
typedef struct end {
    fb_subject *subject; /* NULL for the far end of a path that has only one GPU */
    size_t links, poor;
    char *reason; /* once it is suspect */
    bool explained, has_finding;
} end;

/* Links between nodes, or the paths of one kind between the GPUs of one place. */
typedef struct search {
    fb_check *check;
    const fb_figures *figures;
    fb_link_set measured, poor; /* with no regard to direction */
    end *ends;
    size_t count;
    fb_map numbers; /* of GPUs; nodes have the cluster's */
} search;

static bool is_gpu_path(const fb_figure *figure)
{
    return figure->src && figure->run->benchmark && figure->run->benchmark->on_gpu;
}

void fb_keep_for_blame(fb_check *check, const fb_figures *figures)
{
    fb_figures kept = {figures->evidence, check->rule, figures->curve, .bound = figures->bound};
    fb_link_set_add_all(&kept.measured, &figures->measured);
    for (const fb_figure *s = figures->items; s && s < figures->items + figures->count; s++)
        if (fb_is_poor(figures, s) || is_gpu_path(s))
            FB_PUSH(kept.items, kept.count, *s);
        else if (s->ends.to != FB_NO_NODE)
            fb_link_set_add(&kept.measured, fb_either_way(s->ends));
    FB_PUSH(check->surveys, check->survey_count, kept);
}

/* Every one of the same test, size and ends. */
static char *list_attempts(const fb_figures *figures, const fb_figure *figure)
{
    enum { MOST_LISTED = 24 };
    const fb_sample *like = figure->sample;
    const fb_curve *curve =
        fb_find_curve(figures->evidence->results, figure->run->series, like->metric, like->unit);
    fb_text list = {0};
    size_t count = 0;
    for (const fb_row *row = curve ? curve->rows : NULL;
         row && row < curve->rows + curve->row_count; row++)
        for (const fb_sample *s = row->samples;
             row->size == like->size && s < row->samples + row->count; s++)
            if (!s->grid && !fb_sample_fault(s) && !figures->evidence->runs[s->run].set_aside &&
                s->src == like->src && s->dst == like->dst &&
                figures->evidence->runs[s->run].leaf == figure->run->leaf && count++ < MOST_LISTED)
                fb_text_join(&list, ", ", "%s", fb_figure_word(fb_median_or_mean(s)).text);
    if (count)
        fb_text_add(&list, "%s %s.", count > MOST_LISTED ? " and more" : "", like->unit);
    return fb_text_take(&list);
}

/* A rules file of one line, with the limit that the figure missed; or NULL. */
static char *rules_for(const fb_figures *figures, const fb_figure *figure)
{
    const fb_rule *rule = figures->rule;
    const fb_run_evidence *own = figure->run;
    const char *unfit;
    if (figure->src || own->imported || (own->scale < 2 && figures->curve->has_links) ||
        !fb_rule_covers(&(fb_rule){FB_RULE_DEFAULTS}, own, &unfit) || unfit)
        return NULL;
    bool as_share = rule->limit.kind == FB_OF_LINE_RATE;
    return fb_format(
        "{%soutliers: false, rules: [{benchmark: %s, statistic: %s, limit: %s %s %.5g%s%s}]}",
        own->simulated ? "simulated: true, " : "", own->setup->benchmark,
        rule->statistic < 0 ? "median" : fb_choice_name(FB_STATISTICS, rule->statistic).text,
        figure->sample->metric, figures->curve->higher_is_better ? ">=" : "<=",
        (as_share ? 100 : 1) * fb_bound_of(figures, figure), as_share ? "" : " ",
        as_share ? "% of line rate" : figure->sample->unit);
}

void fb_point_at_figure(fb_check *check, const fb_figures *figures, const fb_figure *figure,
                        const fb_subject *subject, fb_directness weight, const char *reason)
{
    const fb_rule *rule = figures->rule;
    const fb_sample *sample = figure->sample;
    FB_AUTO(fb_nodes) hosts = {0};
    fb_add_node(&hosts, figure->ends.from);
    fb_add_node(&hosts, figure->ends.to);
    /* A sweep of links takes its latency at one size, whatever it is told. */
    bool has_size = figures->curve && sample->size >= 0 &&
                    (figure->run->reach != FB_ALL_LINKS || figures->curve->higher_is_better);
    fb_word size = fb_size_word(has_size ? (uint64_t)sample->size : 0);
    FB_AUTO_FREE char *detail = fb_describe_figure(figures, figure);
    fb_finding finding = {.detail = detail, .subject = subject, .weight = weight, .reason = reason};
    /* Only a few of very many findings get a sheet, and finding their attempts takes a pass over
     * all. */
    bool is_judged = rule && !figure->fault,
         gets_a_sheet = is_judged && figures->curve && check->findings.count < MOST_WITH_ATTEMPTS;
    FB_AUTO_FREE char *attempts = gets_a_sheet ? list_attempts(figures, figure) : NULL,
                      *rules = gets_a_sheet ? rules_for(figures, figure) : NULL;
    finding.attempts = attempts;
    finding.rules = rules;
    finding.among = subject == figure->run->leaf ? &figure->run->nodes : NULL;
    if (is_judged) {
        finding.figure = fb_as_written(&rule->limit, figure->value);
        finding.limit = fb_as_written(&rule->limit, fb_bound_of(figures, figure));
        finding.unit = fb_unit_as_written(&rule->limit, sample->unit);
    }
    fb_point_at(check, finding,
                &(fb_rerun){figure->run, .sizes = has_size ? size.text : NULL,
                            .hosts = hosts.count ? &hosts : NULL});
}

static uint32_t number_of(search *s, const fb_figure *path, const char *name)
{
    fb_subject *gpu = fb_gpu_at(&s->check->of->evidence, path->run, name);
    size_t number = fb_map_at(&s->numbers, gpu ? gpu->name : "")->index;
    if (number == s->count)
        FB_PUSH(s->ends, s->count, (end){.subject = gpu});
    return (uint32_t)number;
}

static fb_link_ends link_of(search *s, const fb_figure *path)
{
    if (!path->src)
        return path->ends;
    uint32_t from = number_of(s, path, path->src);
    return (fb_link_ends){from,
                          number_of(s, path, strcmp(path->src, path->dst) ? path->dst : "host")};
}

static void add_path(search *s, const fb_figure *path)
{
    fb_link_ends link = fb_either_way(link_of(s, path));
    fb_link_set_add(&s->measured, link);
    if (fb_is_poor(s->figures, path))
        fb_link_set_add(&s->poor, link);
}

/* `change` is 1, or -1 to take the link back. */
static void count_link(const search *s, fb_link_ends link, size_t change)
{
    end *ends[2] = {&s->ends[link.from], &s->ends[link.to]};
    for (int side = 0; side < 2 && !ends[0]->explained && !ends[1]->explained; side++) {
        ends[side]->links += change;
        ends[side]->poor += change * fb_link_set_has(&s->poor, link);
    }
}

static double poor_share(const end *own)
{
    return own->subject && !own->reason && own->poor >= 2 ? (double)own->poor / (double)own->links
                                                          : 0;
}

static void explain_links_of(const search *s, uint32_t number)
{
    for (uint32_t other = 0; other < s->count; other++) {
        fb_link_ends link = fb_either_way((fb_link_ends){number, other});
        if (fb_link_set_has(&s->measured, link))
            count_link(s, link, (size_t)-1);
    }
    s->ends[number].explained = true;
}

/* Suspects those with the highest share of poor links, again and again while that is most. */
static void find_culprits(const search *s)
{
    FB_FOR_LINKS (link, &s->measured)
        count_link(s, link, 1);
    for (;;) {
        double highest = 0;
        for (size_t i = 0; i < s->count; i++)
            highest = fmax(highest, poor_share(&s->ends[i]));
        if (highest <= 0.5)
            return;
        for (end *own = s->ends; own < s->ends + s->count; own++)
            if (poor_share(own) >= highest)
                own->reason = fb_format("%zu of its %zu links fail '%s'", own->poor, own->links,
                                        s->check->name);
        for (uint32_t i = 0; i < s->count; i++)
            if (s->ends[i].reason && !s->ends[i].explained)
                explain_links_of(s, i);
    }
}

void fb_blame_path(fb_check *check, const fb_figures *figures, const fb_figure *path, fb_subject *a,
                   fb_subject *b)
{
    const fb_rule *rule = figures->rule;
    if (check->findings.count >= MOST_LISTED_LINKS) {
        fb_note(check->of, "there are too many suspect links to list them all");
        return;
    }
    fb_path_kind kind = path->src ? fb_path_of(path->run->run, path->src, path->dst) : FB_ANY_PATH;
    FB_AUTO(fb_text) reason = {0};
    if (a && b)
        fb_text_add(&reason, "%s to %s", a->name, b->name);
    else
        fb_text_add(&reason, "its %s path", fb_path_name(kind).text);
    if (path->fault)
        fb_text_add(&reason, " %s", path->fault);
    else
        fb_text_add(&reason, " fails '%s' with %s %s", check->name,
                    fb_figure_word(fb_as_written(&rule->limit, path->value)).text,
                    fb_unit_as_written(&rule->limit, path->sample->unit));
    fb_point_at_figure(check, figures, path,
                       a && b ? fb_path_between(&check->of->evidence.facts.subjects, a, b)
                       : a    ? a
                              : b,
                       kind == FB_ALL_TO_ALL_PATH ? FB_INDIRECT : FB_BY_FIGURES, reason.data);
}

static void blame_path(void *state, const fb_figure *path)
{
    search *s = state;
    if (!fb_is_poor(s->figures, path))
        return;
    fb_link_ends link = link_of(s, path);
    end *ends[2] = {&s->ends[link.from], &s->ends[link.to]};
    for (int side = 0; side < 2; side++) {
        if (!ends[side]->explained || ends[side]->has_finding)
            continue;
        ends[side]->has_finding = true;
        fb_point_at_figure(s->check, s->figures, path, ends[side]->subject, FB_BY_FIGURES,
                           ends[side]->reason);
    }
    if (!ends[0]->explained && !ends[1]->explained && link.from != link.to)
        fb_blame_path(s->check, s->figures, path, ends[0]->subject, ends[1]->subject);
}

/* Where nearly all paths are poor, what they have in common is at fault: their node, or the fabric.
 * All paths to all GPUs are slow if one GPU is. */
static bool blame_whole(const search *s)
{
    const fb_figure *path = s->numbers.count ? s->figures->items : NULL;
    fb_path_kind kind = path ? fb_path_of(path->run->run, path->src, path->dst) : FB_ANY_PATH;
    if (s->measured.count < (path ? FEWEST_GPU_PATHS_FOR_ALL : FEWEST_LINKS_FOR_ALL) ||
        (double)s->poor.count < NEARLY_ALL * (double)s->measured.count ||
        kind == FB_ALL_TO_ALL_PATH)
        return false;
    if (!path || strchr(path->src, '/') || !path->run->nodes.count) {
        fb_note(s->check->of,
                "nearly every link fails '%s', so no one %s is to blame: look at the limit, the "
                "settings and the fabric",
                s->check->name, path ? "GPU" : "node");
        return true;
    }
    FB_AUTO_FREE char *reason =
        fb_format("all its %s paths fail '%s'", fb_path_name(kind).text, s->check->name);
    while (!fb_is_poor(s->figures, path))
        path++;
    fb_point_at_figure(s->check, s->figures, path,
                       s->check->of->evidence.nodes[path->run->nodes.items[0]], FB_BY_FIGURES,
                       reason);
    return true;
}

static void blame_paths(search *s)
{
    for (size_t i = 0; i < s->figures->count; i++)
        add_path(s, &s->figures->items[i]);
    if (s->poor.count && !blame_whole(s)) {
        find_culprits(s);
        fb_visit_figures(s->figures, blame_path, s);
    }
    for (size_t i = 0; i < s->count; i++)
        free(s->ends[i].reason);
    free(s->ends);
    fb_link_set_free(&s->measured);
    fb_link_set_free(&s->poor);
    fb_map_free(&s->numbers);
}

static void blame_links(fb_check *check, const fb_figures *links)
{
    const fb_evidence *evidence = links->evidence;
    search s = {check, links, .count = evidence->cluster.count};
    s.ends = fb_alloc(s.count, sizeof *s.ends);
    for (size_t i = 0; i < s.count; i++)
        s.ends[i].subject = evidence->nodes[i];
    fb_link_set_add_all(&s.measured, &links->measured);
    blame_paths(&s);
}

/* Another figure of the same core in the same run, or NaN. `all` groups them by node. */
static double figure_beside(const fb_figure *core, const char *metric, const fb_results *results,
                            fb_map *all)
{
    const fb_curve *curve = fb_find_curve(results, core->run->series, metric, NULL);
    FB_AUTO_FREE char *series = fb_format("%u %s", core->sample->series, metric),
                      *key = fb_format("%s %u %s", metric, core->sample->run, core->src);
    for (size_t i = curve && fb_map_add(all, series) ? curve->rows->count : 0; i-- > 0;) {
        const fb_sample *other = &curve->rows->samples[i];
        FB_AUTO_FREE char *own = fb_format("%s %u %s", metric, other->run, other->src);
        FB_GROUP(all, own, const fb_sample *, other);
    }
    const fb_entry *node = fb_map_at(all, key);
    const fb_sample *const *cores = node->pointer;
    for (size_t i = 0; i < node->number; i++)
        if (cores[i]->dst == core->dst)
            return cores[i]->figures[FB_MEAN];
    return NAN;
}

static void blame_node_or_core(const search *s, const fb_figure *figure, fb_map *beside)
{
    fb_evidence *evidence = &s->check->of->evidence;
    fb_subject *node = evidence->nodes[figure->ends.from];
    FB_AUTO(fb_text) reason = {0};
    if (!figure->src || !s->figures->curve || !s->figures->curve->has_cores) {
        fb_point_at_figure(s->check, s->figures, figure, node, FB_BY_FIGURES,
                           figure->fault ? NULL : s->check->name);
        return;
    }
    double period = figure_beside(figure, "period", evidence->results, beside),
           detour = figure_beside(figure, "periodic_detour", evidence->results, beside);
    fb_text_add(&reason, "%s has a %s of %s %s", figure->dst, figure->sample->metric,
                fb_figure_word(figure->value).text, figure->sample->unit);
    if (!isnan(period))
        fb_text_add(&reason, ", with a detour of %s us every %s ms", fb_figure_word(detour).text,
                    fb_figure_word(period / 1e3).text);
    fb_point_at_figure(s->check, s->figures, figure,
                       fb_subject_at(&evidence->facts.subjects, FB_CORE, node, figure->dst),
                       FB_BY_FIGURES, reason.data);
}

static void blame_survey(fb_check *check, const fb_figures *survey, fb_map *beside)
{
    fb_figures some = *survey;
    fb_map places = {0};
    some.count = 0;
    for (const fb_figure *s = survey->items; s && s < survey->items + survey->count; s++) {
        if (is_gpu_path(s)) {
            bool in_node = !strchr(s->src, '/') && s->run->nodes.count;
            FB_AUTO_FREE char *place = fb_format("%d %u", fb_path_of(s->run->run, s->src, s->dst),
                                                 in_node ? s->run->nodes.items[0] : FB_NO_NODE);
            FB_GROUP(&places, place, fb_figure, *s);
        } else if (s->ends.to != FB_NO_NODE) {
            some.items[some.count++] = *s;
        } else if (s->ends.from != FB_NO_NODE) {
            blame_node_or_core(&(search){.check = check, .figures = survey}, s, beside);
        } else if (s->run->leaf && check->rule && check->rule->limit.kind >= FB_OF_FLEET) {
            FB_AUTO_FREE char *reason = fb_format("its nodes together fail '%s'; --find-slow on "
                                                  "them would tell whether one is the cause",
                                                  check->name);
            fb_point_at_figure(check, survey, s, s->run->leaf, FB_AT_AN_END, reason);
        }
    }
    if (some.count)
        blame_links(check, &some);
    for (size_t i = 0; i < places.count; i++) {
        some.items = places.entries[i]->pointer;
        some.count = places.entries[i]->number;
        blame_paths(&(search){.check = check, .figures = &some});
    }
    fb_free_groups(&places);
}

void fb_blame(fb_acceptance *acceptance)
{
    fb_map beside = {0};
    FB_FOR_CHECKS (check, acceptance) {
        for (size_t i = 0; i < check->survey_count; i++) {
            blame_survey(check, &check->surveys[i], &beside);
            fb_figures_free(&check->surveys[i]);
        }
        free(check->surveys);
    }
    fb_free_groups(&beside);
    fb_list_faults(acceptance);
}
