#include "harness/stack/libraries.h"

#include "base/alloc.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

static void add_build_id(fb_text *id, const char *notes, size_t bytes, size_t alignment)
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= bytes;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t value = fb_round_up(at + sizeof *note + note->n_namesz, alignment);
        for (size_t i = 0; note->n_type == NT_GNU_BUILD_ID && i < note->n_descsz; i++)
            fb_text_add(id, "%02x", (unsigned char)notes[value + i]);
        at = fb_round_up(value + note->n_descsz, alignment);
    }
}

/* The linker's build id; where there is none, as in conda's builds, a hash of the read-only head of
 * the file. */
static char *build_id(const struct dl_phdr_info *object)
{
    fb_text id = {0};
    for (int type = 0; type < 2 && !id.length; type++) {
        for (int i = 0; i < object->dlpi_phnum && !id.length; i++) {
            const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
            const char *start = (const char *)(object->dlpi_addr + segment->p_vaddr);
            if (type == 0 && segment->p_type == PT_NOTE)
                add_build_id(&id, start, segment->p_memsz, FB_MAX(segment->p_align, 4));
            else if (type == 1 && segment->p_type == PT_LOAD &&
                     (segment->p_flags & (PF_R | PF_W)) == PF_R)
                fb_text_add(&id, "hash:%016llx",
                            (unsigned long long)fb_hash(start, FB_MIN(segment->p_filesz, 1 << 14)));
        }
    }
    return fb_text_take(&id);
}

typedef struct search {
    fb_libraries *libraries;
    const char *home; /* of UCP: its own library, or an MPI's that has it linked in */
} search;

static int add_object(struct dl_phdr_info *object, FB_UNUSED size_t size, void *data)
{
    fb_libraries *libraries = ((search *)data)->libraries;
    char layer[2] = "p", mark[2] = ".";
    if (strcmp(object->dlpi_name, ((search *)data)->home) != 0 &&
        sscanf(basename(object->dlpi_name), "libuc%1[ptsm]%1[._]", layer, mark) != 2)
        return 0;
    FB_AUTO_FREE char *path = realpath(object->dlpi_name, NULL), *id = build_id(object);
    json_object_set_new_nocheck(libraries->files, path ? path : object->dlpi_name, json_string(id));
    if (*mark == '.')
        libraries->fingerprint ^= fb_hash(id, strlen(id));
    if (path && *mark == '.' && *layer == 'p')
        snprintf(libraries->folder, sizeof libraries->folder, "%.*s",
                 (int)(basename(path) - path - 1), path);
    return 0;
}

void *fb_ucp_symbol(const char *name)
{
    void *library = dlopen("libucp.so.0", RTLD_LAZY | RTLD_NOLOAD),
         *symbol = dlsym(RTLD_DEFAULT, name);
    if (!symbol && library)
        symbol = dlsym(library, name);
    if (library)
        dlclose(library);
    return symbol;
}

void fb_find_libraries(fb_libraries *libraries)
{
    const char *(*version)(void) = fb_ucp_symbol("ucp_get_version_string");
    Dl_info home;
    *libraries = (fb_libraries){.files = json_object()};
    if (!version || !dladdr(version, &home))
        return;
    FB_SET_TEXT(libraries->version, version());
    dl_iterate_phdr(add_object, &(search){libraries, home.dli_fname});
}

static bool is_under(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return !strncmp(path, folder, length) && (path[length] == '/' || !path[length]);
}

/* PREFIX/lib, PREFIX/lib64 or PREFIX/lib/TRIPLET: /usr does not hold what is in /usr/local. */
static bool is_library_folder(const char *folder, const char *prefix)
{
    FB_AUTO_FREE char *real = realpath(prefix, NULL);
    const char *rest = real && is_under(folder, real) ? folder + strlen(real) : "?";
    return !*rest || fb_starts_with(rest, "/lib");
}

fb_status fb_check_libraries(const fb_libraries *libraries, const char *prefix, fb_error *error)
{
    const char *path;
    json_t *id;
    if (prefix && !*libraries->version)
        return fb_fail(error, FB_UNAVAILABLE,
                       "UCX from %s was asked for, but no UCX is loaded; choose a --transport",
                       prefix);
    if (prefix && !is_library_folder(libraries->folder, prefix))
        return fb_fail(error, FB_UNAVAILABLE,
                       "UCX from %s was asked for, but %s from %s is loaded; check that the prefix "
                       "exists on this node",
                       prefix, libraries->version, libraries->folder);
    json_object_foreach (libraries->files, path, id)
        if (!is_under(path, libraries->folder))
            return fb_fail(error, FB_UNAVAILABLE,
                           "two UCX installations are mixed: libucp is from %s, but %s is loaded "
                           "too; take the other one out of LD_LIBRARY_PATH",
                           libraries->folder, path);
    return FB_OK;
}
