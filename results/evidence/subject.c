#include "results/evidence/subject.h"

#include <string.h>

fb_subject *fb_subject_at(fb_subjects *all, fb_subject_kind kind, fb_subject *whole,
                          const char *name)
{
    bool in_node = whole && whole->kind == FB_NODE;
    FB_AUTO_FREE char *key =
        in_node ? fb_format("%d%s/%s", kind, whole->name, name) : fb_format("%d%s", kind, name);
    fb_entry *entry = fb_map_at(&all->by_name, key);
    if (entry->pointer)
        return entry->pointer;
    fb_subject *subject = entry->pointer = fb_alloc(1, sizeof *subject);
    *subject = (fb_subject){.kind = kind,
                            .name = entry->key + 1,
                            .own_name = entry->key + strlen(key) - strlen(name),
                            .address = "",
                            .index = entry->index,
                            .node = in_node ? whole->node : FB_NO_NODE,
                            .whole = whole};
    if (whole)
        FB_PUSH(whole->parts, whole->part_count, subject);
    return subject;
}

fb_subject *fb_path_between(fb_subjects *all, fb_subject *a, fb_subject *b)
{
    if (strverscmp(a->name, b->name) > 0)
        return fb_path_between(all, b, a);
    FB_AUTO_FREE char *name = fb_format("%s %s", a->name, b->name);
    fb_subject *path = fb_subject_at(all, FB_PATH, NULL, name);
    path->ends[0] = a;
    path->ends[1] = b;
    path->node = a->node == b->node ? a->node : FB_NO_NODE;
    return path;
}

void fb_subjects_free(fb_subjects *all)
{
    for (size_t i = 0; i < all->by_name.count; i++)
        free(((fb_subject *)all->by_name.entries[i]->pointer)->parts);
    fb_free_groups(&all->by_name);
}
