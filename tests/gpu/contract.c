/* What the driver double assumes, checked against whichever libcuda.so.1 is loaded. Run on a real
 * GPU, it shows whether the double is right. It prints a line for each assumption that fails. */
#include "gpu/copier.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BYTES = 1 << 20 };

static int failures;
#define ASSUME(condition) (void)((condition) || (failures++, printf("false: %s\n", #condition)))
/* Calls that fabricbench itself never makes, but UCX does. */
#define DRIVER(name, version) \
    ((PFN_##name##_v##version)dlsym(dlopen("libcuda.so.1", RTLD_NOW), \
                                    (version) == 3020 ? #name "_v2" : #name))

static fb_buffer allocate(fb_gpu *gpu, fb_memory_kind kind, size_t bytes)
{
    fb_buffer buffer = {.bytes = bytes, .kind = kind, .gpu = gpu};
    fb_error error;
    if (fb_buffer_allocate(&buffer, &error))
        fb_die(error.status, "%s", error.text);
    return buffer;
}

static bool host_can_touch(const fb_buffer *buffer)
{
    int ends[2];
    bool readable = pipe(ends) == 0 && write(ends[1], buffer->base, 1) == 1;
    close(ends[0]);
    close(ends[1]);
    return readable;
}

static unsigned long long attribute(const fb_buffer *buffer, CUpointer_attribute which)
{
    unsigned long long value = 0;
    void *into = &value;
    ASSUME(DRIVER(cuPointerGetAttributes, 7000)(1, &which, &into,
                                                fb_device_pointer(buffer->base)) == CUDA_SUCCESS);
    return value;
}

static void check_kind(fb_gpu *gpu, fb_memory_kind kind)
{
    fb_buffer buffer = allocate(gpu, kind, BYTES);
    fb_payload payload = {.content = fb_message_from(1, (int)kind)};
    CUipcMemHandle handle;
    printf("# allocator %d\n", (int)kind);
    fb_buffer_fill(&buffer, buffer.base, BYTES, &payload);
    ASSUME(fb_payload_compare(&payload, 0, fb_buffer_view(&buffer, buffer.base, BYTES), BYTES) ==
           BYTES);
    ASSUME(kind == FB_CUDA_MANAGED || host_can_touch(&buffer) == !fb_on_device(kind));
    ASSUME(attribute(&buffer, CU_POINTER_ATTRIBUTE_MEMORY_TYPE) == (kind == FB_HOST ? 0
                                                                    : fb_on_device(kind)
                                                                        ? CU_MEMORYTYPE_DEVICE
                                                                        : CU_MEMORYTYPE_HOST));
    ASSUME(attribute(&buffer, CU_POINTER_ATTRIBUTE_IS_MANAGED) == (kind == FB_CUDA_MANAGED));
    ASSUME((attribute(&buffer, CU_POINTER_ATTRIBUTE_CONTEXT) == 0) ==
           (kind == FB_HOST || kind == FB_CUDA_ASYNC || kind == FB_CUDA_VMM));
    ASSUME((FB_CUDA_TRY(gpu, cuIpcGetMemHandle, &handle, fb_device_pointer(buffer.base)) ==
            CUDA_SUCCESS) == (kind == FB_CUDA_MALLOC));
    unsigned long long id = attribute(&buffer, CU_POINTER_ATTRIBUTE_BUFFER_ID);
    fb_buffer_release(&buffer);
    buffer = allocate(gpu, kind, BYTES);
    ASSUME(kind != FB_CUDA_MALLOC || attribute(&buffer, CU_POINTER_ATTRIBUTE_BUFFER_ID) != id);
    fb_buffer_release(&buffer);
}

/* At every alignment and length that takes another path through it. */
static void check_kernel(fb_gpu *gpu)
{
    static const size_t lengths[] = {1, 15, 16, 17, 4099, BYTES - 32};
    fb_buffer from = allocate(gpu, FB_CUDA_MALLOC, BYTES),
              to = allocate(gpu, FB_CUDA_MALLOC, BYTES);
    fb_copier copier;
    fb_copier_open(&copier, gpu, true);
    for (size_t i = 0; i < 2 * sizeof lengths / sizeof *lengths; i++) {
        fb_payload payload = {.content = fb_message_from(0, (int)i)}, poison = payload;
        size_t length = lengths[i / 2], shift = i % 2 * 3;
        poison.inverted = true;
        fb_buffer_fill(&from, from.base, length + 1, &payload);
        fb_buffer_fill(&to, to.base + shift, length + 1, &poison);
        fb_launch_copy(&copier, to.base + shift, from.base, length);
        ASSUME(fb_payload_compare(&payload, 0, fb_buffer_view(&to, to.base + shift, length + 1),
                                  length + 1) == length);
    }
    fb_copier_close(&copier);
    fb_buffer_release(&from);
    fb_buffer_release(&to);
}

static void flip_bit(const fb_buffer *buffer, char *at)
{
    unsigned char *staging = fb_gpu_staging(buffer->gpu);
    *staging = *fb_buffer_view(buffer, at, 1) ^ 0x10;
    fb_gpu_copy(buffer->gpu, at, staging, 1);
}

static void check_pattern(const fb_buffer *buffer, char *at, size_t bytes,
                          const fb_payload *payload)
{
    fb_buffer_fill(buffer, at, bytes, payload);
    ASSUME(fb_buffer_compare_on_host(buffer, at, 0, bytes, payload) == bytes);
    ASSUME(fb_buffer_compare(buffer, at, 0, bytes, payload) == bytes);
    ASSUME(fb_buffer_compare(buffer, at, 4104, bytes, payload) == bytes);
    /* From the end, so that each is the first of several. */
    const size_t places[] = {bytes - 1, bytes / 8 * 8 - 9, bytes / 2 + 3, 32768, 7, 0};
    for (size_t i = 0; i < FB_COUNT(places); i++) {
        flip_bit(buffer, at + places[i]);
        ASSUME(fb_buffer_compare(buffer, at, 0, bytes, payload) == places[i]);
    }
}

/* The GPU must write what the host would, and find the first wrong byte as the host would. The
 * longest vector has a second run of rows. */
static void check_patterns(fb_gpu *gpu)
{
    static const fb_element elements[] = {FB_CHAR, FB_HALF, FB_FLOAT, FB_DOUBLE};
    fb_buffer buffer = allocate(gpu, FB_CUDA_MALLOC, 10 * (size_t)BYTES);
    for (size_t i = 0; i < 2 * FB_COUNT(elements); i++) {
        fb_payload message = {fb_message_from(1, (int)i), .round = i, .inverted = i % 2};
        fb_payload sum = {FB_THE_SUM, i, 20, elements[i / 2], .inverted = i % 2};
        size_t width = fb_element_size(sum.element);
        check_pattern(&buffer, buffer.base + 4 * i, BYTES + i, &message);
        sum.content.offset = i % 2 * 1000 * width;
        check_pattern(&buffer, buffer.base + 8, (BYTES + 3) * width, &sum);
        sum.content.offset = width;
        check_pattern(&buffer, buffer.base, BYTES, &sum);
    }
    fb_buffer_release(&buffer);
}

/* It must hold back what is queued behind it, until the flag is set and no longer. */
static void check_gate(fb_gpu *gpu)
{
    fb_buffer from = allocate(gpu, FB_CUDA_PINNED, FB_PAGE),
              to = allocate(gpu, FB_CUDA_PINNED, FB_PAGE);
    fb_copier copier;
    fb_copier_open(&copier, gpu, true);
    *from.base = 1;
    *to.base = 0;
    fb_hold_stream(&copier, gpu->gate);
    fb_launch_copy(&copier, to.base, from.base, 1);
    fb_sleep(0.05);
    ASSUME(!copier.gate || *(volatile char *)to.base == 0);
    *from.base = 2;
    *gpu->gate = 1;
    FB_CUDA(gpu, cuStreamSynchronize, gpu->stream);
    ASSUME(!copier.gate || *to.base == 2);
    fb_copier_close(&copier);
    fb_buffer_release(&from);
    fb_buffer_release(&to);
}

/* Node 0 leads to 2, that to 1, and that out of the chain, which stands for its last node. */
static void check_chase(fb_gpu *gpu)
{
    enum { WORDS = 32 };
    static const uint32_t expected[] = {2, 1, 99, 1};
    fb_buffer buffer = allocate(gpu, FB_CUDA_PINNED, FB_PAGE);
    uint32_t *chain = (uint32_t *)buffer.base, *cursor = &chain[(size_t)3 * WORDS], last = 2;
    CUfunction kernel = fb_load_kernel(gpu, "fb_chase");
    chain[0] = 2;
    chain[WORDS] = 99;
    chain[(size_t)2 * WORDS] = 1;
    for (uint64_t loads = 1; loads <= FB_COUNT(expected); loads++) {
        *cursor = 0;
        FB_CUDA(gpu, cuLaunchKernel, kernel, 1, 1, 1, 1, 1, 1, 0, gpu->stream,
                ((void *[]){&chain, &cursor, &last, &loads}), NULL);
        FB_CUDA(gpu, cuStreamSynchronize, gpu->stream);
        ASSUME(*cursor == expected[loads - 1]);
    }
    fb_buffer_release(&buffer);
}

static void check_ipc_and_stickiness(fb_gpu *gpu)
{
    fb_buffer buffer = allocate(gpu, FB_CUDA_MALLOC, BYTES);
    CUipcMemHandle handle;
    CUdeviceptr opened;
    fb_copier copier;
    char *nowhere = (char *)16;
    size_t bytes = 16;
    FB_CUDA(gpu, cuIpcGetMemHandle, &handle, fb_device_pointer(buffer.base));
    ASSUME(
        FB_CUDA_TRY(gpu, cuIpcOpenMemHandle, &opened, handle, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS) !=
        CUDA_SUCCESS); /* not in its own process */
    fb_copier_open(&copier, gpu, true);
    (void)FB_CUDA_TRY(gpu, cuLaunchKernel, copier.kernel, 1, 1, 1, 1, 1, 1, 0, gpu->stream,
                      ((void *[]){&nowhere, &nowhere, &bytes}), NULL);
    ASSUME(FB_CUDA_TRY(gpu, cuStreamSynchronize, gpu->stream) == CUDA_ERROR_ILLEGAL_ADDRESS);
    ASSUME(FB_CUDA_TRY(gpu, cuMemFree, fb_device_pointer(buffer.base)) ==
           CUDA_ERROR_ILLEGAL_ADDRESS);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    fb_gpu *gpu;
    fb_error error;
    if (fb_gpu_open(0, &gpu, &error))
        fb_die(error.status, "%s", error.text);
    check_kernel(gpu);
    check_chase(gpu);
    check_patterns(gpu);
    if (!strcmp(mode, "kernel"))
        return failures != 0;
    check_gate(gpu); /* not under a sanitizer, whose launches block */
    for (fb_memory_kind kind = 0; kind <= FB_HOST; kind++)
        check_kind(gpu, kind);
    check_ipc_and_stickiness(gpu);
    return failures != 0;
}
