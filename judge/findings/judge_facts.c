#include "judge/findings/judge_facts.h"

#include <string.h>

enum { FEWEST_FOR_A_DESIGN = 2 };

static const fb_inventory *inventory_for(const fb_fact_judge *judge, const fb_fact *fact)
{
    const fb_subject *node = fact->subject->kind == FB_NODE ? fact->subject : fact->subject->whole;
    return judge->is_health ? judge->inventory
                            : fb_inventory_of(judge->rules, node ? node->name : "");
}

/* NaN if the inventory does not say. */
static double stated(const fb_inventory *inventory, const fb_fact *fact, fb_attribute attribute)
{
    if (!inventory || attribute != FB_PORT_RATE)
        return inventory ? inventory->least[attribute] : NAN;
    long port = fb_strings_find(&inventory->ports, fact->subject->own_name);
    return port < 0 ? NAN : inventory->gbps[port];
}

static char *peer_key(const fb_fact_judge *judge, const fb_fact *fact)
{
    fb_attribute built_like = fb_attributes[fact->attribute].built_like;
    const fb_subject *node = fact->subject->kind == FB_NODE ? fact->subject : fact->subject->whole;
    /* Nodes of all kinds run one job, so they need the same software. */
    size_t family = node && fact->attribute != FB_SOFTWARE ? node->family : 0;
    return fb_format("%d %zu %d %g %s", fact->attribute, family, fb_is_judged(fact->subject),
                     built_like ? stated(inventory_for(judge, fact), fact, built_like) : 0,
                     fact->kind);
}

typedef struct vote {
    const fb_fact *fact;
    size_t alike; /* how many of the peers have its text */
} vote;

/* So that the usual text comes last, and in a tie the one that was read first. */
static int by_support(const void *first, const void *second)
{
    const vote *a = first, *b = second;
    if (a->fact->value != b->fact->value)
        return FB_ORDER(a->fact->value, b->fact->value);
    return a->alike != b->alike ? FB_ORDER(a->alike, b->alike) : FB_ORDER(b->fact, a->fact);
}

void fb_fact_judge_open(fb_fact_judge *judge)
{
    FB_FOR_FACTS (fact, judge->facts) {
        FB_AUTO_FREE char *key = peer_key(judge, fact);
        FB_GROUP(&judge->peers, key, vote, (vote){.fact = fact});
    }
    for (size_t i = 0; i < judge->peers.count; i++) {
        vote *votes = judge->peers.entries[i]->pointer;
        size_t count = judge->peers.entries[i]->number;
        FB_AUTO(fb_map) texts = {0};
        for (size_t k = 0; k < count; k++)
            fb_map_at(&texts, votes[k].fact->text)->number++;
        for (size_t k = 0; k < count; k++)
            votes[k].alike = fb_map_at(&texts, votes[k].fact->text)->number;
        fb_sort(votes, count, sizeof *votes, by_support);
    }
}

void fb_fact_judge_free(fb_fact_judge *judge)
{
    fb_free_groups(&judge->peers);
}

/* Of two middle numbers the better, so that of two subjects the worse is blamed. `tied` says that
 * another text has as many votes. */
static fb_ruling ask_peers(const fb_fact_judge *judge, const fb_fact *fact, bool *tied)
{
    const fb_attribute_row *row = &fb_attributes[fact->attribute];
    FB_AUTO_FREE char *key = peer_key(judge, fact);
    const fb_entry *peers = fb_map_find(&judge->peers, key);
    const vote *votes = peers->pointer;
    size_t count = peers->number, middle = (count + (judge->is_health && row->by_siblings)) / 2;
    const vote *usual =
        &votes[row->test == FB_SAME_AS_MOST ? count - 1 : FB_MIN(middle, count - 1)];
    *tied = count > usual->alike && votes[count - 1 - usual->alike].alike == usual->alike;
    return (fb_ruling){.usual = usual->fact, .votes = usual->alike, .voters = count};
}

/* Whether most nodes have the same mix of models as this GPU's. */
static bool is_mixed_by_design(const fb_fact_judge *judge, const fb_subject *gpu)
{
    const fb_fact *mix = gpu->whole ? fb_find_fact(judge->facts, gpu->whole, FB_GPU_MODELS) : NULL;
    fb_ruling most = mix ? ask_peers(judge, mix, &(bool){0}) : (fb_ruling){0};
    return mix && most.usual->text == mix->text && most.votes >= FEWEST_FOR_A_DESIGN &&
           2 * most.votes > most.voters;
}

static fb_level severity_of(const fb_fact_judge *judge, const fb_attribute_row *row,
                            const fb_inventory *inventory)
{
    fb_gravity gravity = judge->is_health ? row->in_health : row->in_accept;
    bool fails = gravity == FB_FAILS || (gravity != FB_WARNS && judge->rules->clean_counters);
    for (fb_attribute a = 0; gravity == FB_FAILS_IF_ASKED && inventory && a < FB_ATTRIBUTE_COUNT;
         a++)
        fails |= fb_attributes[a].field && !isnan(inventory->least[a]);
    return fails ? FB_PROBLEM : FB_DOUBTFUL;
}

/* Sets the limit and its source, and says whether the number misses it. */
static bool falls_short(const fb_fact *fact, double least, fb_ruling *ruling)
{
    const fb_attribute_row *row = &fb_attributes[fact->attribute];
    double usual = ruling->usual->value, value = fact->value + 1e-9 * fabs(fact->value);
    bool is_stated = !isnan(least) && (!row->share || value < least),
         is_maximum = !row->spare && fact->most > 0 && fact->most >= usual;
    ruling->source = is_stated ? FB_BY_INVENTORY : is_maximum ? FB_BY_MAXIMUM : FB_BY_PEERS;
    ruling->limit = is_stated ? least : is_maximum ? fact->most : usual;
    if (is_stated || is_maximum)
        return value < ruling->limit;
    /* A port that is down on most nodes is nobody's fault. */
    if (value < (row->share ? row->share : 1) * usual && usual >= 0)
        return true;
    if (fact->best <= fmax(value, 0))
        return row->test == FB_EXACTLY && fact->value > usual;
    ruling->source = FB_BY_ITSELF;
    ruling->limit = fact->best;
    return true;
}

fb_ruling fb_judge_fact(const fb_fact_judge *judge, const fb_fact *fact)
{
    const fb_attribute_row *row = &fb_attributes[fact->attribute];
    const fb_inventory *inventory = inventory_for(judge, fact);
    bool tied, is_model = fact->attribute == FB_GPU_MODEL;
    fb_ruling ruling = ask_peers(judge, fact, &tied);
    bool faulty = row->test == FB_NO_TEXT ? *fact->text != '\0'
                  : row->test == FB_SAME_AS_MOST
                      ? fact->text != ruling.usual->text
                      : falls_short(fact, stated(inventory, fact, fact->attribute), &ruling);
    ruling.source = row->test == FB_SAME_AS_MOST ? FB_BY_PEERS : ruling.source;
    ruling.remedy = row->remedy;
    /* Of two models that are as common, neither is the odd one. */
    if (faulty && !(is_model && is_mixed_by_design(judge, fact->subject)))
        ruling.severity = is_model && tied ? FB_DOUBTFUL : severity_of(judge, row, inventory);
    if (!faulty && row->spare && ruling.source != FB_BY_INVENTORY && fact->value < fact->most)
        ruling = (fb_ruling){FB_DOUBTFUL, .usual = fact, .limit = NAN, .remedy = row->spare};
    return ruling;
}

static char *show(const fb_attribute_row *row, double number, const char *text)
{
    if (row->test == FB_SAME_AS_MOST || row->test == FB_NO_TEXT)
        return fb_copy(text);
    return row->share ? fb_copy(fb_figure_word(number).text) : fb_format("%g", number);
}

fb_finding fb_finding_of(const fb_fact *fact, const fb_ruling *ruling)
{
    const fb_attribute_row *row = &fb_attributes[fact->attribute];
    bool is_minority = row->test == FB_SAME_AS_MOST && 2 * ruling->votes <= ruling->voters;
    const char *sources[] = {"", "the inventory has", "its maximum is",
                             is_minority ? "others have" : row->peers, "another of its runs shows"},
               *words = ruling->severity && ruling->remedy != row->spare ? row->fault : row->sound;
    FB_AUTO_FREE char *own = show(row, fact->value, fact->text), *most = show(row, fact->most, ""),
                      *usual = show(row, ruling->limit, ruling->usual->text),
                      *votes = fb_format("%zu", ruling->votes);
    fb_field parts[] = {{"{own}", own},
                        {"{usual}", usual},
                        {"{most}", most},
                        {"{votes}", votes},
                        {"{who}", sources[ruling->source]}};
    fb_text detail = {0};
    while (words && *words) {
        const fb_field *part = parts;
        while (part < parts + FB_COUNT(parts) && !fb_starts_with(words, part->name))
            part++;
        bool found = part < parts + FB_COUNT(parts);
        fb_text_add_bytes(&detail, found ? part->value : words, found ? strlen(part->value) : 1);
        words += found ? strlen(part->name) : 1;
    }
    bool is_number = row->test == FB_AT_LEAST || row->test == FB_EXACTLY;
    return (fb_finding){.detail = fb_text_take(&detail),
                        .severity = ruling->severity,
                        .subject = fact->subject,
                        .figure = fact->value,
                        .limit = ruling->limit,
                        .unit = is_number && fact->value >= 0 ? row->unit ? row->unit : "" : NULL,
                        .remedy = ruling->remedy};
}
