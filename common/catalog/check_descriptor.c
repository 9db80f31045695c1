#include "catalog/check_descriptor.h"

#include "catalog/cases.h"
#include "catalog/parameter.h"

#include <string.h>

static const char *fault_of(const fb_option *own, const fb_benchmark *benchmark,
                            const fb_option *shared)
{
    fb_option_reader *const readers[] = {fb_read_switch,  fb_read_count,   fb_read_size,
                                         fb_read_seconds, fb_read_percent, fb_read_string,
                                         fb_read_choice,  fb_read_cases};
    bool fits = false;
    for (size_t i = 0; i < FB_COUNT(readers); i++)
        fits |= own->read == readers[i];
    if (!fits || own->offset - offsetof(fb_settings, own) >= FB_OWN_OPTIONS * sizeof(fb_own_value))
        return "must be one value in FB_OWN(0) to FB_OWN(7), filled by a reader of base/options.h";
    for (; shared->name; shared++)
        if (!strcmp(own->name, shared->name) || (own->letter && own->letter == shared->letter &&
                                                 fb_option_applies(shared, benchmark->options)))
            return "has the name or the letter of a shared option";
    return fb_is_parameter(NULL, own->name) ? "has the name of a recorded parameter" : NULL;
}

fb_status fb_check_descriptor(const fb_benchmark *benchmark, const fb_option *shared_options,
                              fb_error *error)
{
    int lists = 0;
    for (const fb_option *own = benchmark->own_options; own && own->name; own++) {
        const char *fault = fault_of(own, benchmark, shared_options);
        if (own->read == fb_read_cases && (!own->initial || ++lists > FB_CASE_OPTIONS))
            fault = "lists cases, so it needs initial ones, and only two options may";
        if (fault)
            return fb_fail(error, FB_ERROR, "in the descriptor of %s, --%s %s", benchmark->name,
                           own->name, fault);
    }
    for (const fb_metric *const *own = benchmark->metrics; *own; own++) {
        const fb_metric *first = fb_find_metric(NULL, (*own)->name, NULL);
        if (strcmp(first->unit, (*own)->unit) != 0 ||
            first->higher_is_better != (*own)->higher_is_better)
            return fb_fail(error, FB_ERROR,
                           "in the descriptor of %s, the metric %s has the name of a different one",
                           benchmark->name, first->name);
    }
    return FB_OK;
}
