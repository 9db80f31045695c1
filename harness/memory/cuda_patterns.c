/* Writes and checks device memory where it lies, at the speed of that memory. */
#include "base/alloc.h"
#include "harness/memory/cuda_driver.h"

enum { THREADS = 256, WORDS_PER_THREAD = 16 };

FB_EMBED_PTX(fb_patterns_ptx, "harness/memory/patterns.ptx");

static void launch(fb_gpu *gpu, const char *at, size_t words, fb_pattern pattern,
                   volatile uint64_t *wrong)
{
    CUfunction kernel = fb_cuda_kernel(gpu, &gpu->pattern_kernels, fb_patterns_ptx, "fb_pattern");
    CUdeviceptr rows = 0;
    if (pattern.rows_bytes) {
        if (!gpu->rows)
            FB_CUDA(gpu, cuMemAlloc, &gpu->rows, FB_VIEW_BYTES);
        rows = gpu->rows;
        FB_CUDA(gpu, cuMemcpyAsync, rows, fb_device_pointer(gpu->staging), pattern.rows_bytes,
                gpu->stream);
    }
    void *arguments[] = {
        &at,   &words, &pattern.series.start, &pattern.series.step, &rows, &pattern.element_shift,
        &wrong};
    FB_CUDA(gpu, cuLaunchKernel, kernel, (unsigned)(words / THREADS / WORDS_PER_THREAD + 1), 1, 1,
            THREADS, 1, 1, 0, gpu->stream, arguments, NULL);
    FB_CUDA(gpu, cuStreamSynchronize, gpu->stream);
}

void fb_gpu_write_pattern(fb_gpu *gpu, char *at, size_t words, fb_pattern pattern)
{
    launch(gpu, at, words, pattern, NULL);
}

size_t fb_gpu_find_wrong_word(fb_gpu *gpu, const char *at, size_t words, fb_pattern pattern)
{
    *gpu->wrong_word = words;
    launch(gpu, at, words, pattern, gpu->wrong_word);
    return *gpu->wrong_word;
}
