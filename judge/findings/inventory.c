/* A node's facts as an inventory, for `baseline --per-node` and `health --write-rules`. */
#include "base/escape.h"
#include "judge/findings/judge_facts.h"

static void write_ports(const fb_facts *facts, const fb_subject *node, fb_text *yaml)
{
    const char *separator = "";
    fb_text_add(yaml, "ports: {");
    for (size_t i = 0; i < node->part_count; i++) {
        const fb_fact *port = fb_find_fact(facts, node->parts[i], FB_PORT_RATE);
        if (!port || port->best < 0)
            continue;
        fb_text_add(yaml, "%s", separator);
        fb_escape_yaml(yaml, port->subject->own_name);
        fb_text_add(yaml, ": %g Gb/s", port->best);
        separator = ", ";
    }
    fb_text_add(yaml, "}\n");
}

void fb_write_inventory(const fb_facts *facts, const fb_subject *node, bool takes_worst,
                        fb_text *yaml)
{
    write_ports(facts, node, yaml);
    for (fb_attribute a = 0; a < FB_ATTRIBUTE_COUNT; a++) {
        const fb_attribute_row *row = &fb_attributes[a];
        double worst = NAN, best = NAN;
        for (size_t i = 0; row->stated && i <= node->part_count; i++) {
            const fb_fact *fact = fb_find_fact(facts, i ? node->parts[i - 1] : node, a);
            worst = fmin(worst, fact ? fact->value : NAN);
            best = fmax(best, fact ? fact->best : NAN);
        }
        double figure = takes_worst ? worst : best;
        if (row->share && figure > 0)
            fb_text_add(yaml, "    %s: %s %s\n", row->stated,
                        fb_figure_word(row->share * figure).text, row->unit);
        else if (!row->share && figure >= 0)
            fb_text_add(yaml, "    %s: %g\n", row->stated, figure);
        /* The inventory has the last word, so the worst would excuse a fault for good. */
        if (!takes_worst && worst < best)
            fb_warn("the GPUs of %s differ in %s, from %g to %g; the inventory takes the most, so "
                    "lower it if the node is built so",
                    node->name, row->stated, worst, best);
    }
}
