#include "present/report/fabric_picture.h"

#include "base/escape.h"
#include "results/evidence/rails.h"

#include <string.h>

enum {
    WIDTH = 900,
    LEAVES_IN_A_ROW = 8,
    NODE = 12,
    NODES_IN_A_ROW = 8,
    LABEL = 16,
    UPLINK = 22,
    MOST_NODES = 20000
};
enum { PITCH = WIDTH / LEAVES_IN_A_ROW, LONGEST_NAME = 16, MOST_RAILS = 8 };

typedef struct marks {
    fb_map nodes, switches, cables; /* the last by the names of the switches at their ends */
} marks;

static void marks_free(marks *m)
{
    fb_map_free(&m->nodes);
    fb_map_free(&m->switches);
    fb_map_free(&m->cables);
}

static marks find_marks(const fb_acceptance *acceptance)
{
    marks m = {0};
    FB_FOR_FAULTS (fault, acceptance) {
        const fb_subject *subject = fault->subject;
        if (fault->list == FB_SUSPECT_NODES || fault->list == FB_SUSPECT_SWITCHES)
            fb_map_set(fault->list == FB_SUSPECT_NODES ? &m.nodes : &m.switches, subject->name,
                       "%s", fault->reason);
        for (int side = 0; subject->kind == FB_PATH && side < 2; side++) {
            const fb_subject *end = subject->ends[side];
            if (fault->list == FB_SUSPECT_CABLES)
                fb_map_set(&m.cables, end->whole ? end->whole->name : end->name, "%s",
                           subject->ends[!side]->name);
            else if (fault->list == FB_SUSPECT_LINKS)
                fb_map_set(&m.nodes, end->name, "%s", fault->reason);
        }
    }
    return m;
}

static void add_label(fb_text *svg, int x, int y, const char *style, const char *text)
{
    size_t skipped = strlen(text) > LONGEST_NAME ? strlen(text) - LONGEST_NAME : 0;
    while ((text[skipped] & 0xc0) == 0x80)
        skipped++;
    fb_text_add(svg, "<text x=\"%d\" y=\"%d\" class=\"%s\">", x, y, style);
    fb_escape_markup(svg, text + skipped);
    fb_text_add(svg, "</text>");
}

static void add_box(fb_text *svg, const int *box, const char *style, const char *name)
{
    fb_text_add(svg, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" class=\"%s\"><title>",
                box[0], box[1], box[2], box[3], style);
    fb_escape_markup(svg, name);
    fb_text_add(svg, "</title></rect>");
}

static void add_leaf(fb_text *svg, const fb_rail *rail, const marks *m, size_t leaf, int height)
{
    const fb_end_group *group = &rail->fabric.groups[leaf];
    FB_AUTO_FREE char *name = fb_group_name(&rail->fabric, (int)leaf, rail->names);
    const fb_entry *cable = fb_map_find(&m->cables, name);
    int x = (int)(leaf % LEAVES_IN_A_ROW) * PITCH + 2,
        y = (int)(leaf / LEAVES_IN_A_ROW) * (height + UPLINK + 8) + 4;
    fb_text_add(svg, "<path d=\"M%d %dh%d\" class=\"up\"/><path d=\"M%d %dv%d\" class=\"%s\"/>",
                x - 2, y, PITCH, x + 8, y, UPLINK, cable ? "up faulty" : "up");
    if (cable)
        add_label(svg, x + 14, y + 15, "faulty", cable->text);
    add_box(svg, (int[]){x, y += UPLINK, PITCH - 8, height},
            fb_map_find(&m->switches, name) ? "leaf faulty" : "leaf", name);
    add_label(svg, x + 4, y + 12, "", name);
    for (int i = 0; i < (int)group->count; i++) {
        const char *node = rail->names[group->ends[i]];
        add_box(svg,
                (int[]){x + 4 + i % NODES_IN_A_ROW * NODE, y + LABEL + i / NODES_IN_A_ROW * NODE,
                        NODE - 2, NODE - 2},
                fb_map_find(&m->nodes, node) ? "node faulty" : "node", node);
    }
}

static void write_rail(const fb_rail *rail, const marks *m, fb_document *doc)
{
    const fb_fabric *fabric = &rail->fabric;
    size_t most = 0, rows = (fabric->leaf_count + LEAVES_IN_A_ROW - 1) / LEAVES_IN_A_ROW;
    for (size_t leaf = 0; leaf < fabric->leaf_count; leaf++)
        most = FB_MAX(most, fabric->groups[leaf].count);
    int height = LABEL + (int)((most + NODES_IN_A_ROW - 1) / NODES_IN_A_ROW) * NODE + 2;
    fb_doc_heading(doc, "The fabric%s%s", *rail->device ? " on " : "", rail->device);
    fb_doc_line(doc, "A box is a leaf switch, and a square one of its nodes. The line above stands "
                     "for the higher switches. "
                     "Suspects are orange, and a suspect uplink has the name of its far end.");
    fb_text_add(&doc->out, "<svg class=\"fabric\" role=\"img\" viewBox=\"0 0 %d %d\">", WIDTH,
                (int)rows * (height + UPLINK + 8) + 4);
    for (size_t leaf = 0; leaf < fabric->leaf_count; leaf++)
        add_leaf(&doc->out, rail, m, leaf, height);
    fb_text_add(&doc->out, "</svg>\n");
}

void fb_write_fabric_picture(const fb_acceptance *acceptance, fb_document *doc)
{
    FB_AUTO(marks) m = find_marks(acceptance);
    size_t drawn = 0;
    FB_FOR_ENTRIES (entry, &acceptance->evidence.rails) {
        const fb_rail *rail = entry->pointer;
        if (rail->fabric.knowledge && rail->fabric.ends <= MOST_NODES && drawn++ < MOST_RAILS)
            write_rail(rail, &m, doc);
    }
}
