#include "results/evidence/facts.h"

const fb_attribute_row fb_attributes[FB_ATTRIBUTE_COUNT] = {
#define ATTRIBUTE(id, ...) [id] = {__VA_ARGS__},
#include "results/evidence/attributes.def"
};

void fb_add_fact(fb_facts *facts, fb_fact like, fb_attribute attribute, double value,
                 const char *text)
{
    fb_fact reading = like;
    reading.attribute = attribute;
    reading.kind = fb_intern(&facts->store, like.kind ? like.kind : "");
    reading.text = fb_intern(&facts->store, text);
    reading.value = reading.best = fb_attributes[attribute].test == FB_NO_TEXT ? !*text : value;
    FB_AUTO_FREE char *any = fb_format("%zu %d", like.subject->index, attribute),
                      *key = fb_format("%s %s", any, reading.kind);
    fb_entry *entry = fb_map_at(&facts->index, key);
    if (!entry->number) {
        FB_PUSH(facts->items, facts->count, reading);
        entry->number = facts->count;
        if (fb_map_add(&facts->index, any))
            fb_map_at(&facts->index, any)->number = facts->count;
    }
    fb_fact *known = &facts->items[entry->number - 1];
    reading.best = known->best = fmax(known->best, reading.value);
    if (fb_attributes[attribute].keeps_best ? reading.value > known->value
                                            : reading.value <= known->value)
        *known = reading;
}

const fb_fact *fb_find_fact(const fb_facts *facts, const fb_subject *subject,
                            fb_attribute attribute)
{
    FB_AUTO_FREE char *key = fb_format("%zu %d", subject->index, attribute);
    const fb_entry *entry = fb_map_find(&facts->index, key);
    return entry ? &facts->items[entry->number - 1] : NULL;
}

void fb_expect_port(fb_facts *facts, fb_subject *node, const char *device)
{
    fb_fact port = {fb_subject_at(&facts->subjects, FB_PORT, node, device), .kind = device};
    if (!fb_find_fact(facts, port.subject, FB_PORT_RATE) &&
        !fb_find_fact(facts, port.subject, FB_FOR_MANAGEMENT))
        fb_add_fact(facts, port, FB_PORT_RATE, FB_PORT_MISSING, "missing");
}

void fb_facts_free(fb_facts *facts)
{
    fb_subjects_free(&facts->subjects);
    free(facts->items);
    fb_map_free(&facts->index);
    fb_store_free(&facts->store);
}
