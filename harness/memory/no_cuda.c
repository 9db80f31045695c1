/* Stands in for the cuda_*.c files in a build without the CUDA Toolkit: no GPU can be opened. */
#include "harness/memory/gpu.h"

static fb_status unavailable(fb_error *error)
{
    return fb_fail(
        error, FB_UNAVAILABLE,
        "this build has no CUDA support; run make again with CUDA_HOME set to a CUDA Toolkit");
}

_Noreturn static void unreachable(void)
{
    fb_die(FB_ERROR, "a GPU was used without being opened");
}

fb_status fb_gpu_count(FB_UNUSED int *count, fb_error *error)
{
    return unavailable(error);
}

fb_gpu_driver_state fb_try_gpu_driver(void)
{
    return FB_NO_DRIVER;
}

fb_status fb_gpu_look_at(FB_UNUSED int ordinal, FB_UNUSED fb_gpu_identity *identity,
                         fb_error *error)
{
    return unavailable(error);
}

bool fb_gpu_is_taken(FB_UNUSED int ordinal)
{
    return false;
}

fb_status fb_gpu_open(FB_UNUSED int ordinal, FB_UNUSED fb_gpu **gpu, fb_error *error)
{
    return unavailable(error);
}

fb_status fb_gpu_allocate(FB_UNUSED fb_buffer *buffer, fb_error *error)
{
    return unavailable(error);
}

void fb_gpu_close(FB_UNUSED fb_gpu *gpu)
{
    unreachable();
}

void fb_gpu_make_current(FB_UNUSED const fb_gpu *gpu)
{
    unreachable();
}

const fb_gpu_identity *fb_gpu_identify(FB_UNUSED const fb_gpu *gpu)
{
    unreachable();
}

void fb_gpu_release(FB_UNUSED fb_buffer *buffer)
{
    unreachable();
}

void *fb_gpu_staging(FB_UNUSED fb_gpu *gpu)
{
    unreachable();
}

void fb_gpu_copy(FB_UNUSED fb_gpu *gpu, FB_UNUSED void *to, FB_UNUSED const void *from,
                 FB_UNUSED size_t bytes)
{
    unreachable();
}

void fb_gpu_write_pattern(FB_UNUSED fb_gpu *gpu, FB_UNUSED char *at, FB_UNUSED size_t words,
                          FB_UNUSED fb_pattern pattern)
{
    unreachable();
}

size_t fb_gpu_find_wrong_word(FB_UNUSED fb_gpu *gpu, FB_UNUSED const char *at,
                              FB_UNUSED size_t words, FB_UNUSED fb_pattern pattern)
{
    unreachable();
}
