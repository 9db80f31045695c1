#include "judge/accept/proof.h"

#include "stats/summary.h"

/* A sweep retests all that fell short, unless that is over twice this share. */
#define QUIET 0.025
#define COLLIDED 1.05
/* The sweep retests the worst first, so what it left is no worse than that, but for scatter. */
#define AS_BAD_AS_THE_RESCUED 1.25
#define AS_SLOW_AS_USUAL 1.1
/* A part at the very limit passes now and then, and is no better for it. */
#define SAME_SPEED 1.05
#define MOST_EXCESS 1e6F
enum { FEW_COLLISIONS = 4 };

typedef struct walk {
    fb_figures *figures;
    size_t vouched, strays; /* among the shared figures whose parts are proven */
} walk;

int fb_paths_of(const fb_figures *figures, fb_link_ends ends, fb_fabric_path *paths)
{
    int ways = figures->curve->has_links && figures->curve->higher_is_better ? 1 : 2;
    for (int back = 0; back < ways; back++)
        fb_find_path(&figures->rail->fabric, (int)(back ? ends.to : ends.from),
                     (int)(back ? ends.from : ends.to), &paths[back]);
    return ways;
}

static size_t count_poor_attempts(const fb_figures *figures, const fb_figure *figure)
{
    size_t poor = 0;
    for (size_t i = 0; i < figure->attempt_count; i++)
        poor += fb_misses(figures, figure, figure->attempts[i]);
    return poor;
}

/* Retests are disturbed as often as first attempts are. Among enough links some will therefore be
 * poor in most attempts, though not in all. */
static bool is_bad_luck(const fb_figures *figures, const fb_figure *figure)
{
    size_t attempts = figure->attempt_count;
    double chance = 0;
    if (!attempts || figures->rule->statistic == FB_WORST ||
        fb_misses(figures, figure, figure->best_attempt))
        return false;
    for (size_t poor = count_poor_attempts(figures, figure); poor <= attempts; poor++)
        chance += fb_binomial(poor, attempts, figures->proof->disturbed);
    return chance * (double)fb_count_figures(figures) / 2 > FB_FALSE_ALARM_RATE;
}

static bool is_firmly_poor(const fb_figures *figures, const fb_figure *figure)
{
    return figure->fault ||
           (fb_misses(figures, figure, figure->firm) && !is_bad_luck(figures, figure));
}

static bool is_in_doubt(const fb_figures *figures, const fb_figure *figure)
{
    return figure->value != figure->firm && fb_misses(figures, figure, figure->value);
}

/* Those of its parts up to `last` were seen at full rate, and nothing speaks against the others. */
static bool has_proven_parts(const fb_figures *figures, const fb_figure *figure, fb_part_kind last)
{
    const fb_fabric *fabric = &figures->rail->fabric;
    fb_fabric_path path;
    fb_find_path(fabric, (int)figure->ends.from, (int)figure->ends.to, &path);
    FB_ALONG(part, &path)
    {
        const fb_part_tally *own = &figures->proof->parts[part];
        bool is_proven = own->good || (own->has_good_night && part >= fabric->first_part[FB_CABLE]);
        if (!is_proven && (own->poor || part < fabric->first_part[last + 1]))
            return false;
    }
    return true;
}

/* It is like a link that then passed alone. Or it is what paths of its length usually get under
 * load, and that is for the check of capacity to judge. */
static bool is_excused(const fb_figures *figures, const fb_figure *figure)
{
    const fb_run_evidence *own = figure->run;
    if (fb_excess(figures, figure, figure->value) <=
            AS_BAD_AS_THE_RESCUED * figures->proof->rescued &&
        has_proven_parts(figures, figure, FB_CROSSBAR))
        return true;
    return figures->rail->fabric.knowledge && !own->duration && !own->setup->focus.items &&
           AS_SLOW_AS_USUAL * figure->value >=
               figures->medians[fb_link_class(figures, figure->ends)] &&
           has_proven_parts(figures, figure, FB_OWN_CABLE);
}

fb_standing fb_standing_of_figure(const fb_figures *figures, const fb_figure *figure)
{
    const fb_proof *proof = figures->proof;
    if (!proof)
        return fb_is_poor(figures, figure) ? FB_POOR : FB_MEETS;
    if (is_firmly_poor(figures, figure))
        return FB_POOR;
    if (!is_in_doubt(figures, figure))
        return FB_MEETS;
    if (proof->quiet)
        return FB_POOR;
    return is_excused(figures, figure) ? FB_EXCUSED : FB_UNPROVEN;
}

/* A retest of some nodes is of another day, and does not clear the partners that it borrowed. */
static bool is_borrowed(const fb_figures *figures, const fb_figure *figure, int part)
{
    return figure->run->in_focus && part < figures->rail->fabric.first_part[FB_CABLE] &&
           !figure->run->in_focus[part / 2];
}

static void tally(const fb_figures *figures, const fb_figure *figure, bool good, bool poor)
{
    fb_fabric_path paths[2];
    float excess = figure->fault
                       ? MOST_EXCESS
                       : (float)fmin(fb_excess(figures, figure, figure->value), MOST_EXCESS);
    bool has_good_night = !poor && !fb_misses(figures, figure, figure->best);
    for (int way = fb_paths_of(figures, figure->ends, paths); way-- > 0;) {
        FB_ALONG(part, &paths[way])
        {
            fb_part_tally *own = &figures->proof->parts[part];
            if (good && is_borrowed(figures, figure, part))
                continue;
            own->good += good;
            own->poor += poor;
            own->poor_excess += poor ? excess : 0;
            own->best = own->best ? fminf(own->best, excess) : excess;
            own->has_good_night |= has_good_night;
        }
    }
}

static void tally_firm(void *state, const fb_figure *figure)
{
    const fb_figures *figures = state;
    bool poor = is_firmly_poor(figures, figure);
    if (figure->fault || !isnan(fb_excess(figures, figure, figure->value)))
        tally(figures, figure, !poor && !is_in_doubt(figures, figure), poor);
}

/* Once it is known that they cannot have collided. */
static void tally_doubtful(void *state, const fb_figure *figure)
{
    const fb_figures *figures = state;
    if (!is_firmly_poor(figures, figure) && is_in_doubt(figures, figure))
        tally(figures, figure, false, true);
}

static void look_for_collisions(void *state, const fb_figure *figure)
{
    walk *w = state;
    const fb_figures *figures = w->figures;
    if (isnan(figure->loaded) || is_firmly_poor(figures, figure) ||
        !has_proven_parts(figures, figure, FB_HIDDEN_ROUTE))
        return;
    w->vouched++;
    w->strays += fb_misses(figures, figure, figure->loaded) ||
                 COLLIDED * figure->loaded < fb_usual_figure(figures, figure->ends);
}

static void weigh_retests(const fb_figures *figures)
{
    double disturbed = FB_PRIOR_UNSTABLE,
           all = FB_PRIOR_STEADY + (double)(fb_count_figures(figures) - figures->count);
    for (const fb_figure *s = figures->items; s && s < figures->items + figures->count; s++) {
        bool can_pass =
            s->attempt_count && !fb_misses(figures, s, isnan(s->firm) ? s->value : s->best_attempt);
        bool counts_first = isnan(s->loaded) || !figures->rail->fabric.knowledge;
        all += counts_first;
        disturbed += counts_first && can_pass && fb_misses(figures, s, s->attempts[0]) &&
                     2 * count_poor_attempts(figures, s) < s->attempt_count;
        if (can_pass && fb_misses(figures, s, s->loaded))
            figures->proof->rescued =
                fmax(figures->proof->rescued, fb_excess(figures, s, s->loaded));
    }
    figures->proof->disturbed = disturbed / all;
}

static bool has_mostly_proven_ends(const fb_figures *figures)
{
    size_t crossed = 0, proven = 0;
    for (int part = 0; part < figures->rail->fabric.first_part[FB_CABLE]; part++) {
        crossed += figures->proof->parts[part].best > 0;
        proven += figures->proof->parts[part].good > 0;
    }
    return 2 * proven >= crossed;
}

size_t fb_count_unseen_routes(const fb_figures *figures)
{
    const fb_fabric *fabric = &figures->rail->fabric;
    size_t count = 0;
    for (int part = fabric->first_part[FB_HIDDEN_ROUTE]; part < fabric->first_part[FB_PART_KINDS];
         part++)
        count += figures->proof->parts[part].best > 0 &&
                 !figures->proof->parts[part].has_good_night && !figures->proof->parts[part].good;
    return count;
}

void fb_prove_parts(fb_figures *figures)
{
    walk w = {.figures = figures};
    if (figures->proof || !figures->rail)
        return;
    fb_proof *proof = figures->proof = fb_keep(&figures->store, fb_alloc(1, sizeof *proof));
    proof->parts = fb_keep(&figures->store,
                           fb_alloc(fb_part_count(&figures->rail->fabric), sizeof *proof->parts));
    weigh_retests(figures);
    fb_visit_all_figures(figures, tally_firm, figures);
    fb_sample_figures(figures, look_for_collisions, &w);
    proof->quiet = has_mostly_proven_ends(figures) &&
                   (double)w.strays <= fmax(QUIET * (double)w.vouched, FEW_COLLISIONS);
    if (proof->quiet)
        fb_visit_figures(figures, tally_doubtful, figures);
}

bool fb_is_refuted(const fb_figures *figures, int part)
{
    const fb_part_tally *own = &figures->proof->parts[part];
    return own->poor > own->good &&
           (!own->good || own->poor_excess / (float)own->poor < SAME_SPEED * own->best);
}
