#include "harness/memory/memory.h"

#include "base/alloc.h"
#include "base/units.h"
#include "harness/memory/gpu.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

/* Far more than any benchmark hands to a library at once. */
enum { MOST_LISTED = 64 };
enum { WORD = sizeof(uint64_t), WORTH_A_KERNEL = 256 << 10 };

/* Atomic, for a signal handler and for threads. A free place starts at 0. */
static struct {
    atomic_uintptr_t start;
    atomic_size_t bytes;
} device_buffers[MOST_LISTED];

static void replace_listed(const char *old, const char *new, size_t bytes)
{
    for (size_t i = 0; i < MOST_LISTED; i++) {
        uintptr_t expected = (uintptr_t)old;
        if (atomic_compare_exchange_strong(&device_buffers[i].start, &expected, (uintptr_t) new)) {
            if (new)
                device_buffers[i].bytes = bytes;
            return;
        }
    }
}

bool fb_in_device_buffer(const void *address)
{
    for (size_t i = 0; i < MOST_LISTED; i++) {
        uintptr_t start = device_buffers[i].start;
        if (start && (uintptr_t)address - start < device_buffers[i].bytes)
            return true;
    }
    return false;
}

fb_status fb_buffer_allocate(fb_buffer *buffer, fb_error *error)
{
    buffer->borrowed = false;
    if (buffer->kind != FB_HOST) {
        FB_TRY(fb_gpu_allocate(buffer, error));
        if (fb_only_on_device(buffer->kind))
            replace_listed(NULL, buffer->base, buffer->bytes);
        return FB_OK;
    }
    void *base =
        mmap(NULL, buffer->bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (base == MAP_FAILED)
        return fb_fail(error, FB_ERROR,
                       "cannot allocate a buffer of %zu bytes: %s; lower -m, or raise ulimit -v",
                       buffer->bytes, strerror(errno));
    buffer->base = base;
    return FB_OK;
}

void fb_buffer_release(fb_buffer *buffer)
{
    if (buffer->base && !buffer->borrowed) {
        if (fb_only_on_device(buffer->kind))
            replace_listed(buffer->base, NULL, 0);
        if (buffer->kind == FB_HOST)
            munmap(buffer->base, buffer->bytes);
        else
            fb_gpu_release(buffer);
    }
    buffer->base = NULL;
}

void fb_buffer_borrow(fb_buffer *buffer, void *base)
{
    fb_buffer_release(buffer);
    buffer->base = base;
    buffer->borrowed = true;
}

/* How many leading words of the range its GPU can write or check. The host does the rest. Managed
 * memory is left to the host, since a kernel would move its pages. */
static size_t words_for_gpu(const fb_buffer *buffer, const char *at, size_t offset, size_t bytes,
                            const fb_payload *payload, fb_pattern *pattern)
{
    bool suits = fb_only_on_device(buffer->kind) && bytes >= WORTH_A_KERNEL &&
                 (uintptr_t)at % WORD == 0 &&
                 fb_payload_pattern(payload, offset, bytes, fb_gpu_staging(buffer->gpu),
                                    FB_VIEW_BYTES, pattern);
    return suits ? bytes / WORD : 0;
}

void fb_buffer_fill(const fb_buffer *buffer, char *at, size_t bytes, const fb_payload *payload)
{
    if (!fb_on_device(buffer->kind)) {
        fb_payload_write(payload, 0, at, bytes);
        return;
    }
    fb_pattern pattern;
    size_t words = words_for_gpu(buffer, at, 0, bytes, payload, &pattern);
    if (words)
        fb_gpu_write_pattern(buffer->gpu, at, words, pattern);
    for (size_t done = words * WORD; done < bytes; done += FB_VIEW_BYTES) {
        size_t length = FB_MIN(bytes - done, FB_VIEW_BYTES);
        void *staging = fb_gpu_staging(buffer->gpu);
        fb_payload_write(payload, done, staging, length);
        fb_gpu_copy(buffer->gpu, at + done, staging, length);
    }
}

size_t fb_buffer_compare_on_host(const fb_buffer *buffer, const char *block, size_t start,
                                 size_t end, const fb_payload *payload)
{
    for (size_t offset = start; offset < end; offset += FB_VIEW_BYTES) {
        size_t length = FB_MIN(end - offset, FB_VIEW_BYTES);
        size_t same = fb_payload_compare(payload, offset,
                                         fb_buffer_view(buffer, block + offset, length), length);
        if (same < length)
            return offset + same;
    }
    return end;
}

size_t fb_buffer_compare(const fb_buffer *buffer, const char *block, size_t start, size_t end,
                         const fb_payload *payload)
{
    fb_pattern pattern;
    size_t words = words_for_gpu(buffer, block + start, start, end - start, payload, &pattern);
    size_t wrong = words ? fb_gpu_find_wrong_word(buffer->gpu, block + start, words, pattern) : 0;
    if (wrong == words)
        return fb_buffer_compare_on_host(buffer, block, start + words * WORD, end, payload);
    /* The host finds the first byte. If it finds none, the word was still read wrong once. */
    size_t last = start + wrong * WORD + WORD - 1;
    return fb_buffer_compare_on_host(buffer, block, start, last, payload);
}

const unsigned char *fb_buffer_view(const fb_buffer *buffer, const char *at, size_t bytes)
{
    if (!fb_on_device(buffer->kind))
        return (const unsigned char *)at;
    fb_gpu_copy(buffer->gpu, fb_gpu_staging(buffer->gpu), at, bytes);
    return fb_gpu_staging(buffer->gpu);
}
