/* Which message sizes a run measures. */
#pragma once

#include "catalog/settings.h"

/* MAX, MIN:, :MAX, MIN:MAX, MIN:MAX:FACTOR, or a list with commas. */
fb_status fb_parse_size_range(const char *text, fb_size_request *request, fb_error *error);
fb_status fb_parse_size_list(const char *text, fb_size_request *request, fb_error *error);

/* Fails rather than leave no size. Sizes dropped for the memory limit are noted in `warnings`, if
 * given. */
fb_status fb_plan_sizes(const fb_settings *settings, fb_element element, int ranks, fb_sizes *sizes,
                        fb_strings *warnings, fb_error *error);
/* The bytes of a `size`-byte buffer that are really sent. */
uint64_t fb_transmit_size(const fb_settings *settings, fb_element element, uint64_t size);

/* The most blocks of the message size that a rank's buffer holds for each message of the window. */
static inline uint64_t fb_block_count(const fb_settings *settings, int ranks)
{
    return settings->benchmark->sizes.blocks == FB_BLOCK_PER_RANK ? (uint64_t)ranks
                                                                  : fb_list_length(settings);
}

/* How the warning of that starts. */
#define FB_LEFT_OUT "sizes over the memory limit"
