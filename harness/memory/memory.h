/* Host and CUDA buffers behind one interface. Nothing else may touch a buffer's bytes directly. */
#pragma once

#include "harness/memory/gpu.h"
#include "harness/memory/payload.h"

/* Allocates `bytes` of `kind`, aligned to a page. */
fb_status fb_buffer_allocate(fb_buffer *buffer, fb_error *error);
void fb_buffer_release(fb_buffer *buffer);
/* Swaps in host memory of the same size that a library provides. */
void fb_buffer_borrow(fb_buffer *buffer, void *base);

/* Whether the host faults if it touches memory of this kind. */
static inline bool fb_only_on_device(fb_memory_kind kind)
{
    return fb_on_device(kind) && kind != FB_CUDA_MANAGED;
}
/* Whether the address is in a live buffer of such a kind. It is safe in a signal handler. */
bool fb_in_device_buffer(const void *address);

void fb_buffer_fill(const fb_buffer *buffer, char *at, size_t bytes, const fb_payload *payload);
/* The offset of the first wrong byte in [start, end) of a block, or `end`. `start` is a multiple of
 * 8. The second form reads device memory back, and so tests that path too. */
size_t fb_buffer_compare(const fb_buffer *buffer, const char *block, size_t start, size_t end,
                         const fb_payload *payload);
size_t fb_buffer_compare_on_host(const fb_buffer *buffer, const char *block, size_t start,
                                 size_t end, const fb_payload *payload);
/* Up to FB_VIEW_BYTES of it, readable by the host until the next call. */
const unsigned char *fb_buffer_view(const fb_buffer *buffer, const char *at, size_t bytes);
