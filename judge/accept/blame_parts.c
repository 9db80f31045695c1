/* From poor links to the fewest parts of the fabric that explain them. A part is suspect only if it
 * was never seen at full rate. Parts that explain just the same links are named together. */
#include "judge/accept/checks.h"
#include "judge/accept/proof.h"

#include <string.h>

#define NEARLY_ALL 0.95
enum { MOST_WEIGHED = 1 << 21, MOST_RIVALS = 8 };
/* For a fault in some of a group's uplinks. A link weighs more if no other took its route well. */
enum { ON_A_BAD_ROUTE = 3, ENOUGH_FOR_AN_UPLINK = 6 };

/* A part with both its directions. Its number is half that of either. */
typedef struct unit {
    uint32_t *links;      /* among the poor ones */
    size_t count, weight; /* the latter of those that nothing explains yet */
    enum { UNNAMED, NAMED, LEFT_TO_ITS_LINKS } state;
    int rivals[MOST_RIVALS], rival_count; /* that explain just the same */
    size_t crossings[2];                  /* of the links that it is named for, by direction */
    fb_figure worst;
} unit;

typedef struct search {
    fb_check *check;
    const fb_figures *figures;
    const fb_fabric *fabric;
    bool in_part;         /* the second stage, in which a group is blamed for some of its uplinks */
    bool within_switches; /* all the links between them are poor, so those point at nobody */
    fb_link_ends *links;
    bool *explained;
    size_t count, met, step;
    unit **units[2]; /* by stage and number; NULL unless it is suspect */
    int *suspects;
    size_t suspect_count;
    fb_link_set measured, failed; /* with no regard to direction */
} search;

typedef struct unit_list {
    int parts[2 * FB_MOST_PARTS], count;
    size_t weight;
} unit_list;

static fb_part_kind kind_of(const search *s, int number)
{
    return fb_kind_of_part(s->fabric, 2 * number);
}

/* The limit of a latency may lie between a slow node's near links and its far ones. */
static bool is_suspect(const search *s, int part)
{
    const fb_part_tally *own = &s->figures->proof->parts[part];
    return fb_is_refuted(s->figures, part) ||
           (!s->figures->curve->higher_is_better && part < s->fabric->first_part[FB_CABLE] &&
            own->poor > 2 * own->good && 2 * s->met < fb_count_figures(s->figures));
}

/* One part of each unit that could explain the link at this stage. */
static unit_list suspects_along(const search *s, fb_link_ends link, bool in_part)
{
    fb_fabric_path paths[2];
    unit_list list = {.weight = 1};
    for (int ways = fb_paths_of(s->figures, link, paths), way = 0; way < ways; way++) {
        FB_ALONG(part, &paths[way])
        {
            fb_part_kind kind = fb_kind_of_part(s->fabric, part);
            bool is_new = kind != FB_HIDDEN_ROUTE;
            if (in_part && !is_new && fb_is_refuted(s->figures, part))
                list.weight = ON_A_BAD_ROUTE;
            for (int i = 0; way && i < list.count; i++)
                is_new &= list.parts[i] / 2 != part / 2;
            if (is_new && (in_part ? kind == FB_UPLINKS : is_suspect(s, part)))
                list.parts[list.count++] = part;
        }
    }
    return list;
}

static fb_standing standing_of(const search *s, const fb_figure *figure)
{
    return s->within_switches && fb_path_length(s->fabric, (int)figure->ends.from,
                                                (int)figure->ends.to) > FB_SAME_SWITCH
               ? FB_MEETS
               : fb_standing_of_figure(s->figures, figure);
}

static void count_failure(void *state, const fb_figure *figure)
{
    search *s = state;
    fb_standing standing = standing_of(s, figure);
    if (standing >= FB_UNPROVEN)
        fb_link_set_add(&s->failed, fb_either_way(figure->ends));
    s->met += standing == FB_POOR;
}

static void list_poor(void *state, const fb_figure *figure)
{
    search *s = state;
    if (standing_of(s, figure) == FB_POOR && s->step++ % (s->met / MOST_WEIGHED + 1) == 0)
        FB_PUSH(s->links, s->count, figure->ends);
}

static void list_suspects(search *s)
{
    unit **units = s->units[s->in_part];
    s->suspect_count = 0;
    for (uint32_t i = 0; i < s->count; i++) {
        unit_list list =
            s->explained[i] ? (unit_list){0} : suspects_along(s, s->links[i], s->in_part);
        for (int k = 0; k < list.count; k++) {
            int number = list.parts[k] / 2;
            if (!units[number]) {
                units[number] = fb_alloc(1, sizeof(unit));
                FB_PUSH(s->suspects, s->suspect_count, number);
            }
            FB_PUSH(units[number]->links, units[number]->count, i);
            units[number]->weight += list.weight;
        }
    }
}

static bool is_one_pair(const search *s, const unit *own)
{
    fb_link_ends first = {FB_NO_NODE, FB_NO_NODE};
    for (size_t i = 0; i < own->count; i++) {
        fb_link_ends link = fb_either_way(s->links[own->links[i]]);
        if (s->explained[own->links[i]])
            continue;
        if (first.from != FB_NO_NODE && (link.from != first.from || link.to != first.to))
            return false;
        first = link;
    }
    return true;
}

/* Takes its links from all suspects. Those left with none could have been named in its place. */
static void explain_by(search *s, int number)
{
    unit **units = s->units[s->in_part], *own = units[number];
    size_t weight = own->weight;
    FB_AUTO_FREE int *tied = NULL;
    size_t tied_count = 0;
    for (size_t i = 0; i < s->suspect_count; i++)
        if (s->suspects[i] != number && units[s->suspects[i]]->weight == weight)
            FB_PUSH(tied, tied_count, s->suspects[i]);
    /* One pair alone may have a fault of its own. */
    bool one_pair = is_one_pair(s, own);
    for (size_t i = 0; i < own->count; i++) {
        if (s->explained[own->links[i]])
            continue;
        unit_list list = suspects_along(s, s->links[own->links[i]], s->in_part);
        s->explained[own->links[i]] = true;
        for (int k = 0; k < list.count; k++)
            units[list.parts[k] / 2]->weight -= list.weight;
    }
    for (size_t i = 0; i < tied_count && own->rival_count < MOST_RIVALS; i++)
        if (!units[tied[i]]->weight)
            own->rivals[own->rival_count++] = tied[i];
    bool has_node = kind_of(s, number) == FB_OWN_CABLE;
    for (int i = 0; i < own->rival_count; i++)
        has_node |= kind_of(s, own->rivals[i]) == FB_OWN_CABLE;
    own->state = one_pair && (has_node || s->in_part) ? LEFT_TO_ITS_LINKS : NAMED;
}

/* The cable that most of a unit's open links cross, apart from those that cross `taken`. `left` is
 * set to how many cross neither. */
static int busiest_cable(const search *s, const unit *own, int taken, size_t *left)
{
    FB_AUTO_FREE size_t *crossings =
        fb_alloc((size_t)s->fabric->first_part[FB_UPLINKS] / 2, sizeof *crossings);
    int best = 0;
    *left = 0;
    for (size_t i = 0; i < own->count; i++) {
        unit_list list = suspects_along(s, s->links[own->links[i]], false);
        bool is_open = !s->explained[own->links[i]];
        for (int k = 0; k < list.count; k++)
            is_open &= list.parts[k] / 2 != taken;
        for (int k = 0; is_open && k < list.count; k++)
            if (kind_of(s, list.parts[k] / 2) == FB_CABLE &&
                ++crossings[list.parts[k] / 2] > crossings[best])
                best = list.parts[k] / 2;
        *left += is_open;
    }
    *left -= crossings[best];
    return crossings[best] ? best : -1;
}

/* Two bad cables are likelier than a bad switch, and say more than "its uplinks". */
static int prefer_two_cables(const search *s, int number)
{
    size_t left;
    if (s->in_part || kind_of(s, number) <= FB_CABLE)
        return number;
    int first = busiest_cable(s, s->units[0][number], -1, &left);
    if (first >= 0)
        busiest_cable(s, s->units[0][number], first, &left);
    return first >= 0 && !left ? first : number;
}

/* Of those that explain as much, the smallest: the kinds of part are in that order. */
static void choose_units(search *s)
{
    unit **units = s->units[s->in_part];
    list_suspects(s);
    for (;;) {
        int best = -1;
        for (size_t i = 0; i < s->suspect_count; i++) {
            int number = s->suspects[i];
            if (best < 0 || units[number]->weight > units[best]->weight ||
                (units[number]->weight == units[best]->weight && number < best))
                best = number;
        }
        if (best < 0 || units[best]->weight < (s->in_part ? ENOUGH_FOR_AN_UPLINK : 1))
            return;
        explain_by(s, prefer_two_cables(s, best));
    }
}

/* The part that explains most may explain nothing that those chosen after it do not. */
static void drop_needless(const search *s)
{
    for (size_t i = 0; i < s->suspect_count; i++) {
        unit *own = s->units[0][s->suspects[i]];
        size_t shared = 0;
        for (; own->state == NAMED && shared < own->count; shared++) {
            unit_list list = suspects_along(s, s->links[own->links[shared]], false);
            int named = 0;
            for (int k = 0; k < list.count; k++)
                named += s->units[0][list.parts[k] / 2]->state == NAMED;
            if (named < 2)
                break;
        }
        own->state = shared == own->count ? UNNAMED : own->state;
    }
}

/* Gives each figure to the named unit that has most links, or else blames its link. */
static void hand_over(void *state, const fb_figure *figure)
{
    search *s = state;
    fb_standing standing = standing_of(s, figure);
    unit *culprit = NULL;
    int part = 0;
    for (int stage = 0; standing >= FB_UNPROVEN && stage < 2 && !culprit; stage++) {
        unit_list list = suspects_along(s, figure->ends, stage);
        for (int k = 0; k < list.count; k++) {
            unit *own = s->units[stage][list.parts[k] / 2];
            if (own && own->state == NAMED && (!culprit || own->count > culprit->count)) {
                culprit = own;
                part = list.parts[k];
            }
        }
    }
    if (!culprit && standing == FB_UNPROVEN)
        fb_note(s->check->of,
                "some links fail '%s' only in rounds with others, and were not measured alone; "
                "they may have collided, so nobody is blamed for them. A new sweep, with its "
                "retests, settles that",
                s->check->name);
    if (standing != FB_POOR)
        return;
    if (!culprit) {
        fb_subject **nodes = s->check->of->evidence.nodes;
        fb_blame_path(s->check, s->figures, figure, nodes[figure->ends.from],
                      nodes[figure->ends.to]);
        return;
    }
    culprit->crossings[part % 2]++;
    if (!culprit->worst.sample ||
        (!culprit->worst.fault && fb_excess(s->figures, figure, figure->value) >
                                      fb_excess(s->figures, &culprit->worst, culprit->worst.value)))
        culprit->worst = *figure;
}

static int find_rival(const search *s, const unit *own, fb_part_kind kind)
{
    for (int i = 0; i < own->rival_count; i++)
        if (kind_of(s, own->rivals[i]) == kind)
            return own->rivals[i];
    return -1;
}

static char *name_of(const search *s, int part)
{
    return fb_part_name(s->fabric, part, s->figures->rail->names);
}

/* 0 or 1 where only that direction is slow, and else -1. */
static int slow_direction(const search *s, const unit *own)
{
    bool is_directed = fb_paths_of(s->figures, own->worst.ends, (fb_fabric_path[2]){0}) == 1;
    return !is_directed || (own->crossings[0] && own->crossings[1]) ? -1 : !own->crossings[0];
}

static void name_node(search *s, int number, const unit *own, const size_t *links,
                      const size_t *failed)
{
    fb_evidence *evidence = &s->check->of->evidence;
    int direction = slow_direction(s, own), lane = s->fabric->lanes[number];
    FB_AUTO(fb_text) reason = {0};
    fb_text_add(&reason, "%zu of its %zu links fail '%s'%s", failed[number], links[number],
                s->check->name,
                direction < 0 ? ""
                : direction   ? ", in what it receives"
                              : ", in what it sends");
    if (s->fabric->knowledge >= FB_KNOWS_CABLES && lane != FB_NO_LANE && !own->worst.fault &&
        s->figures->curve->higher_is_better) {
        const fb_subject *cable = evidence->nodes[number]->cable =
            fb_cable_at(evidence, lane ^ FB_MAX(direction, 0), direction >= 0);
        fb_text_add(&reason, "; its cable joins %s and %s", cable->ends[0]->name,
                    cable->ends[1]->name);
    }
    fb_point_at_figure(s->check, s->figures, &own->worst, evidence->nodes[number], FB_BY_FIGURES,
                       reason.data);
}

static fb_subject *switch_of(const search *s, int number)
{
    FB_AUTO_FREE char *name =
        kind_of(s, number) == FB_UPLINKS
            ? fb_group_name(s->fabric, fb_owner_of_part(s->fabric, 2 * number),
                            s->figures->rail->names)
            : name_of(s, 2 * number);
    return fb_subject_at(&s->check->of->evidence.facts.subjects, FB_SWITCH, NULL, name);
}

/* Adds the other parts that it could be: the node, and those of its own kind. */
static void add_rivals(const search *s, const unit *own, int named, int node, fb_text *reason)
{
    FB_AUTO(fb_text) list = {0};
    for (int i = -1; i < own->rival_count; i++) {
        int rival = i < 0 ? node : own->rivals[i];
        if (rival < 0 || rival == named || (i >= 0 && kind_of(s, rival) != FB_CABLE))
            continue;
        FB_AUTO_FREE char *name = name_of(s, 2 * rival);
        fb_text_join(&list, " or ", "%s%s", i < 0 ? "the node " : "the cable at ", name);
    }
    if (list.length)
        fb_text_add(reason, "; no path that was measured tells it from %s", list.data);
}

static void name_fabric_part(search *s, int number, const unit *own, int node, bool in_part)
{
    fb_evidence *evidence = &s->check->of->evidence;
    fb_part_kind kind = kind_of(s, number);
    int direction = node < 0 ? slow_direction(s, own) : -1,
        other = kind == FB_UPLINKS && node < 0 ? find_rival(s, own, FB_UPLINKS) : -1;
    size_t paths = own->crossings[0] + own->crossings[1];
    FB_AUTO(fb_text) reason = {0};
    fb_subject *subject;
    if (kind == FB_CABLE) {
        int lane = 2 * number - s->fabric->first_part[FB_CABLE] + FB_MAX(direction, 0);
        subject = fb_cable_at(evidence, lane, direction >= 0);
        fb_add_cable_name(&reason, subject);
    } else if (other >= 0) {
        subject =
            fb_path_between(&evidence->facts.subjects, switch_of(s, number), switch_of(s, other));
        fb_text_add(&reason, "%s between %s and %s", in_part ? "one of the cables" : "the cables",
                    subject->ends[0]->name, subject->ends[1]->name);
    } else {
        subject = switch_of(s, number);
        fb_text_add(&reason, "%s%s",
                    kind == FB_CROSSBAR ? "the switch itself"
                    : in_part           ? "an uplink, or a few of them"
                                        : "its uplinks",
                    kind == FB_CROSSBAR || direction < 0 ? ""
                    : direction                          ? ", inwards"
                                                         : ", outwards");
    }
    fb_text_add(
        &reason, ": %zu path%s '%s'%s", paths, paths == 1 ? " across it fails" : "s across it fail",
        s->check->name,
        !in_part ? ", and none passes"
        : s->fabric->knowledge == FB_KNOWS_ROUTES
            ? ", though the routes point at no one cable; they may be adaptive, or out of date"
            : ", and others pass; --routes would name the cable");
    add_rivals(s, own, number, node, &reason);
    fb_point_at_figure(s->check, s->figures, &own->worst, subject,
                       in_part ? FB_AT_AN_END : FB_BY_FIGURES, reason.data);
}

/* A node is excluded, so it is named only if no part of the fabric would do as well. The switch and
 * uplinks of a node that is alone on its leaf do, unless the routes show several cables. */
static void name_units(search *s, bool in_part)
{
    size_t ends = (size_t)s->fabric->ends;
    FB_AUTO_FREE size_t *links = fb_links_per_node(&s->measured, ends),
                        *failed = fb_links_per_node(&s->failed, ends);
    for (int number = 0; number < s->fabric->first_part[FB_HIDDEN_ROUTE] / 2; number++) {
        const unit *own = s->units[in_part][number];
        if (!own || !own->worst.sample)
            continue;
        bool is_node = kind_of(s, number) == FB_OWN_CABLE;
        int instead =
            find_rival(s, own, s->fabric->knowledge == FB_KNOWS_ROUTES ? FB_CABLE : FB_UPLINKS);
        if (is_node && instead < 0)
            name_node(s, number, own, links, failed);
        else
            name_fabric_part(s, is_node ? instead : number, own, is_node ? number : -1, in_part);
    }
}

static bool is_every_leaf_slow(const search *s)
{
    size_t slow = 0, leaves = s->fabric->leaf_count;
    for (size_t leaf = 0; leaf < leaves; leaf++) {
        int part = s->fabric->first_part[FB_UPLINKS] + 2 * (int)leaf;
        slow += fb_is_refuted(s->figures, part) && fb_is_refuted(s->figures, part + 1);
    }
    return leaves > 2 && slow == leaves;
}

/* What nearly all links have in common is the limit, or the whole fabric. */
static bool is_everything_slow(search *s)
{
    bool all = s->measured.count > 1 &&
               (double)s->failed.count >= NEARLY_ALL * (double)s->measured.count &&
               (double)s->met > 0.6 * (double)fb_count_figures(s->figures);
    if (all || is_every_leaf_slow(s))
        fb_note(
            s->check->of,
            "nearly every link%s fails '%s', so no one node is to blame: look at the limit, the "
            "settings and the fabric",
            all ? "" : " between switches", s->check->name);
    return all;
}

static void search_free(search *s)
{
    for (int stage = 0; stage < 2; stage++) {
        for (int i = 0; i < s->fabric->first_part[FB_HIDDEN_ROUTE] / 2; i++) {
            free(s->units[stage][i] ? s->units[stage][i]->links : NULL);
            free(s->units[stage][i]);
        }
        free(s->units[stage]);
    }
    free(s->links);
    free(s->explained);
    free(s->suspects);
    fb_link_set_free(&s->measured);
    fb_link_set_free(&s->failed);
}

void fb_blame_parts(fb_check *check, const fb_figures *figures)
{
    FB_AUTO(search) s = {check, figures, .fabric = &figures->rail->fabric};
    for (int stage = 0; stage < 2; stage++)
        s.units[stage] =
            fb_alloc((size_t)s.fabric->first_part[FB_HIDDEN_ROUTE] / 2, sizeof(unit *));
    for (size_t i = 0; i < figures->count; i++)
        fb_link_set_add(&s.measured, fb_either_way(figures->items[i].ends));
    for (size_t i = 0; i < figures->grid_count; i++)
        fb_add_pairs(&s.measured, figures->evidence, figures->grids[i]);
    fb_visit_figures(figures, count_failure, &s);
    if (is_everything_slow(&s))
        return;
    s.within_switches = is_every_leaf_slow(&s);
    fb_visit_figures(figures, list_poor, &s);
    s.explained = fb_alloc(s.count, sizeof *s.explained);
    choose_units(&s);
    drop_needless(&s);
    s.in_part = true;
    choose_units(&s);
    fb_visit_figures(figures, hand_over, &s);
    name_units(&s, false);
    name_units(&s, true);
}
