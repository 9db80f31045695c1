/* Generates and checks the contents of a buffer. Any part can be done without the rest. */
#pragma once

#include "harness/memory/content.h"
#include "harness/memory/pattern.h"

/* `offset` counts from the start of the block, and is a multiple of 8. */
void fb_payload_write(const fb_payload *payload, size_t offset, void *to, size_t bytes);
/* The index of the first wrong byte, or `bytes`. */
size_t fb_payload_compare(const fb_payload *payload, size_t offset, const void *from, size_t bytes);
/* Those bytes as a pattern, whose rows may take `room` bytes. False if they cannot be put so. */
bool fb_payload_pattern(const fb_payload *payload, size_t offset, size_t bytes,
                        fb_vector_rows *rows, size_t room, fb_pattern *pattern);
