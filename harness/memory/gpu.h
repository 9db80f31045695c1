/* One GPU, without CUDA's types. Once it is open, any CUDA error ends the job at once, since most
 * are sticky and clean-up would only repeat them. */
#pragma once

#include "catalog/settings.h"
#include "harness/memory/pattern.h"

enum { FB_PAGE = 4096, FB_VIEW_BYTES = 1 << 20 };

typedef struct fb_gpu fb_gpu;

typedef struct fb_buffer {
    char *base;
    size_t bytes;
    fb_memory_kind kind;
    fb_gpu *gpu;   /* for CUDA kinds */
    bool borrowed; /* someone else frees it */
} fb_buffer;

/* Loads the driver. FB_UNAVAILABLE says which of toolkit, driver and device is missing. */
fb_status fb_gpu_count(int *count, fb_error *error);
typedef enum fb_gpu_driver_state {
    FB_DRIVER_STARTS,
    FB_NO_DRIVER,
    FB_DRIVER_FINDS_NO_GPU,
    FB_DRIVER_FAILS
} fb_gpu_driver_state;
fb_gpu_driver_state fb_try_gpu_driver(void);
/* Retains the device's primary context and makes it current on this thread. */
fb_status fb_gpu_open(int ordinal, fb_gpu **gpu, fb_error *error);
void fb_gpu_close(fb_gpu *gpu);
void fb_gpu_make_current(const fb_gpu *gpu);

typedef struct fb_gpu_identity {
    char name[96], uuid[48], pci[32], driver[16];
    int ordinal, numa_node; /* -1 if unknown */
    bool simulated;
} fb_gpu_identity;
const fb_gpu_identity *fb_gpu_identify(const fb_gpu *gpu);
/* The same without a context, which would take memory from a job. */
fb_status fb_gpu_look_at(int ordinal, fb_gpu_identity *identity, fb_error *error);
/* Whether it refuses a context because it is full, or kept for another process. */
bool fb_gpu_is_taken(int ordinal);

fb_status fb_gpu_allocate(fb_buffer *buffer, fb_error *error);
void fb_gpu_release(fb_buffer *buffer);
/* FB_VIEW_BYTES of pinned host memory. */
void *fb_gpu_staging(fb_gpu *gpu);
/* Returns once the bytes have arrived. */
void fb_gpu_copy(fb_gpu *gpu, void *to, const void *from, size_t bytes);

/* With a kernel, on 64-bit words that are aligned. A pattern's rows are in the staging memory. */
void fb_gpu_write_pattern(fb_gpu *gpu, char *at, size_t words, fb_pattern pattern);
/* The index of a word that differs, which need not be the first, or `words`. */
size_t fb_gpu_find_wrong_word(fb_gpu *gpu, const char *at, size_t words, fb_pattern pattern);
