/* Preloaded: adds up what the program itself and Jansson ask the heap for, apart from what the MPI
 * and UCX do, and prints that at exit. */
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *glibc_malloc(size_t size) __asm__("__libc_malloc");
void *glibc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *glibc_realloc(void *old, size_t size) __asm__("__libc_realloc");

enum { MOST_RANGES = 8 };
static struct {
    uintptr_t start, length;
} counted_code[MOST_RANGES];
static size_t ranges;
static atomic_size_t bytes;

/* The program is the object with no name. */
static int note_code(struct dl_phdr_info *object, size_t size, void *state)
{
    (void)size;
    (void)state;
    if (*object->dlpi_name && !strstr(object->dlpi_name, "libjansson"))
        return 0;
    for (int i = 0; i < object->dlpi_phnum && ranges < MOST_RANGES; i++) {
        if (object->dlpi_phdr[i].p_type == PT_LOAD && object->dlpi_phdr[i].p_flags & PF_X) {
            counted_code[ranges].start = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;
            counted_code[ranges++].length = object->dlpi_phdr[i].p_memsz;
        }
    }
    return 0;
}

__attribute__((constructor)) static void begin(void)
{
    dl_iterate_phdr(note_code, NULL);
}

__attribute__((destructor)) static void end(void)
{
    const char *rank = getenv("OMPI_COMM_WORLD_RANK");
    fprintf(stderr, "\nheap of rank %s: %zu\n", rank ? rank : "?", (size_t)bytes);
}

static void add(const void *caller, size_t size)
{
    for (size_t i = 0; i < ranges; i++)
        if ((uintptr_t)caller - counted_code[i].start < counted_code[i].length)
            bytes += size;
}

void *malloc(size_t size)
{
    add(__builtin_return_address(0), size);
    return glibc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    add(__builtin_return_address(0), nmemb * size);
    return glibc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    add(__builtin_return_address(0), size);
    return glibc_realloc(ptr, size);
}
