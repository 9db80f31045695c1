/* The yardsticks on a GPU for `make bench`.
 *
 * bare_cuda d2d|h2d|d2h BYTES  MB/s of a loop of nothing but copies
 * bare_cuda messages|sums BYTES  the time to fill device memory, and to check it, over that of a
 * copy
 */
#include "base/clock.h"
#include "harness/memory/cuda_driver.h"
#include "harness/memory/memory.h"
#include "stats/summary.h"

#include <stdlib.h>
#include <string.h>

enum { PASSES = 7, COPIES = 64 };

static fb_buffer allocate(fb_gpu *gpu, bool on_host, size_t bytes)
{
    fb_buffer buffer = {
        .bytes = bytes, .kind = on_host ? FB_CUDA_PINNED : FB_CUDA_MALLOC, .gpu = gpu};
    fb_error error;
    if (fb_buffer_allocate(&buffer, &error))
        fb_die(error.status, "%s", error.text);
    fb_buffer_fill(&buffer, buffer.base, bytes, &(fb_payload){.content = fb_message_from(0, 0)});
    return buffer;
}

static double seconds_per_copy(const fb_buffer *to, const fb_buffer *from)
{
    double start = fb_now();
    for (int i = 0; i < COPIES; i++)
        FB_CUDA(to->gpu, cuMemcpyAsync, fb_device_pointer(to->base), fb_device_pointer(from->base),
                to->bytes, to->gpu->stream);
    FB_CUDA(to->gpu, cuStreamSynchronize, to->gpu->stream);
    return (fb_now() - start) / COPIES;
}

static void time_validation(const fb_buffer *to, const fb_buffer *from, fb_content content)
{
    for (uint64_t pass = 0; pass <= PASSES; pass++) {
        fb_payload payload = {content, pass, .ranks = 8, .element = FB_FLOAT};
        double copy = seconds_per_copy(to, from), start = fb_now();
        fb_buffer_fill(to, to->base, to->bytes, &payload);
        double filled = fb_now();
        if (fb_buffer_compare(to, to->base, 0, to->bytes, &payload) != to->bytes)
            fb_die(FB_CORRUPT, "what was filled does not check");
        if (pass)
            printf("%.4f %.4f\n", (filled - start) / copy, (fb_now() - filled) / copy);
    }
}

int main(int argc, char **argv)
{
    fb_gpu *gpu;
    fb_error error;
    if (argc != 3)
        return FB_USAGE;
    if (fb_gpu_open(0, &gpu, &error))
        fb_die(error.status, "%s", error.text);
    size_t bytes = strtoul(argv[2], NULL, 10);
    fb_buffer from = allocate(gpu, !strcmp(argv[1], "h2d"), bytes),
              to = allocate(gpu, !strcmp(argv[1], "d2h"), bytes);
    if (argv[1][1] != '2') {
        time_validation(&to, &from, strcmp(argv[1], "sums") ? fb_message_from(0, 0) : FB_THE_SUM);
        return 0;
    }
    double times[PASSES];
    for (int pass = 0; pass < PASSES; pass++)
        times[pass] = seconds_per_copy(&to, &from);
    printf("%.0f\n", (double)bytes / fb_median(times, PASSES) / 1e6);
    return 0;
}
