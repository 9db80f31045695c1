/* The numbers that ranks put into a reduction, and their sum. */
#pragma once

#include "harness/memory/content.h"
#include "harness/memory/pattern.h"

/* `offset` counts from the start of the whole vector, and is a whole number of elements. */
void fb_fill_reduce_inputs(const fb_payload *payload, size_t offset, void *to, size_t bytes);
bool fb_reduce_inputs_match(const fb_payload *payload, size_t offset, const void *from,
                            size_t bytes);
bool fb_reduce_inputs_pattern(const fb_payload *payload, size_t offset, size_t bytes,
                              fb_vector_rows *rows, size_t room, fb_pattern *pattern);
