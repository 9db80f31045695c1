#include "catalog/sizes.h"

#include "base/alloc.h"
#include "base/units.h"
#include "catalog/api.h"
#include "catalog/cases.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define USUAL_LIST_BYTES (256 * FB_MIB) /* in flight, where the default sizes end */

static fb_status parse_bound(const char *text, int64_t *bound, fb_error *error)
{
    uint64_t bytes;
    if (!*text)
        return FB_OK;
    FB_TRY(fb_parse_size(text, &bytes, error));
    *bound = (int64_t)bytes;
    return FB_OK;
}

fb_status fb_parse_size_list(const char *text, fb_size_request *request, fb_error *error)
{
    FB_AUTO(fb_strings) pieces = fb_split(text, ",");
    fb_status status = FB_OK;
    request->list.count = 0;
    if (!pieces.count || pieces.count > FB_MAX_SIZES)
        status = fb_fail(error, FB_USAGE, "list 1 to %d sizes, such as 8,4K,25MB", FB_MAX_SIZES);
    for (size_t i = 0; !status && i < pieces.count; i++)
        status = parse_bound(pieces.items[i], &request->list.values[request->list.count++], error);
    request->exact = true;
    return status;
}

static fb_status parse_linear_range(const char *text, const char *step_text,
                                    fb_size_request *request, fb_error *error)
{
    int64_t step = 0;
    FB_TRY(parse_bound(step_text, &step, error));
    if (!step || request->min == FB_UNSET || request->max < request->min)
        return fb_fail(error, FB_USAGE,
                       "'%s' is not MIN:MAX:+STEP, with MIN up to MAX and a STEP of 1 or more",
                       text);
    if ((request->max - request->min) / step >= FB_MAX_SIZES)
        return fb_fail(error, FB_USAGE, "'%s' is more than %d sizes; raise the step", text,
                       FB_MAX_SIZES);
    for (int64_t size = request->min; size <= request->max; size += step)
        request->list.values[request->list.count++] = size;
    return FB_OK;
}

fb_status fb_parse_size_range(const char *text, fb_size_request *request, fb_error *error)
{
    char copy[128], *rest = copy;
    *request = (fb_size_request){.min = FB_UNSET, .max = FB_UNSET, .factor = FB_UNSET};
    if (strchr(text, ','))
        return fb_parse_size_list(text, request, error);
    FB_SET_TEXT(copy, text);
    const char *first = strsep(&rest, ":"), *second = strsep(&rest, ":");
    FB_TRY(parse_bound(first, second ? &request->min : &request->max, error));
    if (second)
        FB_TRY(parse_bound(second, &request->max, error));
    if (rest && *rest == '+')
        return parse_linear_range(text, rest + 1, request, error);
    if (rest)
        FB_TRY(fb_parse_count(rest, 2, 1 << 20, &request->factor, error));
    if (request->min == FB_UNSET && request->max == FB_UNSET)
        return fb_fail(error, FB_USAGE, "give a size: MAX, MIN:, MIN:MAX or a list");
    if (request->max != FB_UNSET && request->min > request->max)
        return fb_fail(error, FB_USAGE, "in '%s' the first size is above the second; write MIN:MAX",
                       text);
    return FB_OK;
}

static fb_sizes requested_sizes(const fb_settings *settings)
{
    const fb_size_request *request = &settings->sizes;
    fb_sizes sizes = request->list;
    int64_t min = settings->benchmark->sizes.min, max = settings->benchmark->sizes.max;
    int64_t factor = request->factor == FB_UNSET ? FB_MAX(settings->benchmark->sizes.factor, 2)
                                                 : request->factor;
    if (sizes.count)
        return sizes;
    if (fb_sends_lists(settings))
        max = FB_MIN(max, (int64_t)USUAL_LIST_BYTES / (settings->blocks * settings->window));
    if (request->max != FB_UNSET) {
        min = min == max ? request->max : FB_MIN(min, request->max);
        max = request->max;
    }
    if (request->min != FB_UNSET)
        min = request->min;
    for (int64_t size = min; size <= FB_MAX(min, max); size = size ? size * factor : 1)
        sizes.values[sizes.count++] = size;
    return sizes;
}

uint64_t fb_transmit_size(const fb_settings *settings, fb_element element, uint64_t size)
{
    double memory;
    if (settings->benchmark->sizes.fit)
        return settings->benchmark->sizes.fit(settings, size, &memory);
    return fb_shape_count(&settings->shape, size / fb_element_size(element)) *
           fb_element_size(element) * fb_list_length(settings);
}

/* Why `size` cannot be measured, or NULL. */
static const char *obstacle(const fb_settings *settings, fb_element element, uint64_t size)
{
    if (!size)
        return settings->benchmark->sizes.never_empty || settings->never_empty
                   ? "it needs at least one byte"
                   : NULL;
    if (size < fb_element_size(element))
        return "each is smaller than one element of the datatype";
    if (!fb_transmit_size(settings, element, size))
        return "the derived datatype does not fit in any of them";
    if (settings->partitions > 0 &&
        size / fb_element_size(element) % (uint64_t)settings->partitions)
        return "none divides into the partitions of -q";
    return NULL;
}

/* Other large messages are sent as one derived element, which these calls do not allow. */
static fb_status check_count(const fb_settings *settings, fb_element element, uint64_t size,
                             int ranks, fb_error *error)
{
    const fb_benchmark *benchmark = settings->benchmark;
    bool counted = (benchmark->reduces && !fb_uses_nccl(settings)) || settings->partitions > 0 ||
                   settings->shape.kind != FB_PLAIN;
    if (counted && size / fb_element_size(element) > INT_MAX)
        return fb_fail(error, FB_USAGE,
                       "%s is more elements than this MPI call can count; use a wider type, such "
                       "as -T mpi_double",
                       fb_size_word(size).text);
    return benchmark->sizes.check ? benchmark->sizes.check(size, ranks, error) : FB_OK;
}

/* One rank's block, but for a reduction the whole vector. */
static uint64_t size_for_all_blocks(const fb_settings *settings, uint64_t whole, int ranks)
{
    uint64_t block = whole / (uint64_t)ranks / FB_BLOCK_UNIT * FB_BLOCK_UNIT;
    return settings->benchmark->reduces ? block * (uint64_t)ranks : block;
}

fb_status fb_plan_sizes(const fb_settings *settings, fb_element element, int ranks, fb_sizes *sizes,
                        fb_strings *warnings, fb_error *error)
{
    const fb_size_rule *rule = &settings->benchmark->sizes;
    if (rule->kind != FB_SIZE_RANGE) {
        *sizes = (fb_sizes){
            {rule->kind == FB_ONE_ELEMENT ? (int64_t)fb_element_size(element) : FB_NO_SIZE}, 1};
        return FB_OK;
    }
    fb_sizes requested = requested_sizes(settings);
    FB_AUTO_FREE char *flags = fb_case_flags(settings);
    const char *reason = "";
    bool capped = false;
    sizes->count = 0;
    for (size_t i = 0; i < requested.count; i++) {
        uint64_t size = (uint64_t)requested.values[i];
        bool divided = settings->sizes.of_all_blocks;
        size = divided ? size_for_all_blocks(settings, size, ranks) : size;
        double memory = (double)size * (double)fb_block_count(settings, ranks);
        bool too_small = (divided && !size) || (rule->fit && !rule->fit(settings, size, &memory));
        bool too_large =
            memory > (double)(settings->memory_limit ? settings->memory_limit : UINT64_MAX);
        const char *why = too_large   ? "they are above the memory limit, which -M raises"
                          : too_small ? "they are too small for it"
                                      : obstacle(settings, element, size);
        if (too_large && settings->sizes.exact)
            return fb_fail(error, FB_USAGE,
                           "%s%s needs more than the memory limit of %s per rank at size %s; raise "
                           "-M, or leave that size out",
                           settings->benchmark->name, flags,
                           fb_size_word(settings->memory_limit).text, fb_size_word(size).text);
        if (why && settings->sizes.all_required)
            return fb_fail(error, FB_USAGE,
                           "%s%s cannot measure sizes such as %s: %s; leave them out",
                           settings->benchmark->name, flags, fb_size_word(size).text, why);
        capped |= too_large;
        size -= size % fb_element_size(element);
        if (why) {
            reason = why;
        } else if (!sizes->count || sizes->values[sizes->count - 1] != (int64_t)size) {
            FB_TRY(check_count(settings, element, size, ranks, error));
            sizes->values[sizes->count++] = (int64_t)size;
        }
    }
    if (!sizes->count)
        return fb_fail(error, FB_USAGE, "%s%s cannot measure any of these sizes: %s",
                       settings->benchmark->name, flags, reason);
    if (capped && warnings)
        fb_strings_add(warnings, FB_LEFT_OUT " of %s per rank are left out%s%s; -M raises it",
                       fb_size_word(settings->memory_limit).text, *flags ? " of" : "", flags);
    return FB_OK;
}
