#include "base/files.h"

#include "base/clock.h"
#include "base/executor.h"
#include "base/safe_line.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

void fb_close_variable(const int *fd)
{
    if (*fd >= 0)
        close(*fd);
}

void fb_hold_standard_descriptors(void)
{
    int fd;
    do
        fd = open("/dev/null", O_RDONLY);
    while (fd >= 0 && fd <= STDERR_FILENO);
    fb_close_variable(&fd);
}

fb_status fb_make_folder(const char *path, fb_error *error)
{
    FB_AUTO_FREE char *partial = fb_format("%s/", path);
    struct stat found;
    int cause = ENOTDIR;
    for (char *slash = partial; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(partial, 0777) != 0 && errno != EEXIST)
            cause = errno;
    }
    if (stat(path, &found) != 0 || !S_ISDIR(found.st_mode))
        return fb_fail(error, FB_ERROR, "cannot make the folder %s: %s; choose another path", path,
                       strerror(cause));
    return FB_OK;
}

fb_status fb_write_file(const char *path, const char *bytes, size_t length, fb_error *error)
{
    struct stat found;
    bool in_place = lstat(path, &found) == 0 && !S_ISREG(found.st_mode);
    FB_AUTO_FREE char *draft =
        in_place ? fb_copy(path) : fb_format("%s.%d.part", path, (int)getpid());
    int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    bool written = fd >= 0 && fb_write_all(fd, bytes, length);
    written = (fd >= 0 && close(fd) == 0) && written && (in_place || rename(draft, path) == 0);
    if (!written)
        fb_error_set(error, FB_ERROR, "cannot write %s: %s", path, strerror(errno));
    if (!written && !in_place)
        unlink(draft);
    return written ? FB_OK : FB_ERROR;
}

fb_status fb_copy_file(const char *from, const char *to, fb_error *error)
{
    struct stat file;
    FB_AUTO_CLOSE int fd = open(from, O_RDONLY | O_CLOEXEC);
    void *bytes = fd < 0 || fstat(fd, &file) != 0
                      ? MAP_FAILED
                      : mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (bytes == MAP_FAILED)
        return fb_fail(error, FB_USAGE, "cannot copy %s: %s; give a regular file", from,
                       strerror(errno));
    fb_status status = fb_write_file(to, bytes, (size_t)file.st_size, error);
    munmap(bytes, (size_t)file.st_size);
    return status;
}

fb_status fb_read_bytes(const char *path, fb_text *bytes, fb_error *error)
{
    FILE *file = fopen(path, "rbe");
    char chunk[1 << 16];
    if (!file)
        return fb_fail(error, FB_ERROR, "cannot read %s: %s", path, strerror(errno));
    for (size_t length; (length = fread(chunk, 1, sizeof chunk, file));)
        fb_text_add_bytes(bytes, chunk, length);
    fb_status status = FB_OK;
    if (ferror(file))
        status = fb_fail(error, FB_ERROR, "cannot read %s: %s", path, strerror(errno));
    fclose(file);
    return status;
}

char *fb_find_file(const fb_strings *folders, const char *name, int mode)
{
    for (size_t i = 0; i < folders->count; i++) {
        char *path = fb_format("%s/%s", folders->items[i], name);
        if (access(path, mode) == 0)
            return path;
        free(path);
    }
    return NULL;
}

static int remove_entry(const char *path, FB_UNUSED const struct stat *file, FB_UNUSED int kind,
                        FB_UNUSED struct FTW *place)
{
    return remove(path);
}

void fb_remove_folder(const char *path)
{
    nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

/* A child that is being ended may still write there for a moment. */
static void remove_left_scratch(const void *path)
{
    for (int tries = 0; tries < 100 && access(path, F_OK) == 0; tries++, fb_sleep(0.05))
        fb_remove_folder(path);
}

fb_status fb_scratch_open(fb_scratch *scratch, fb_error *error)
{
    const char *base = getenv("TMPDIR");
    FB_AUTO_FREE char *name = fb_format("%s/fabricbench-XXXXXX", base && *base ? base : "/tmp");
    if (!mkdtemp(name))
        return fb_fail(error, FB_ERROR, "cannot make %s: %s; set TMPDIR", name, strerror(errno));
    *scratch = (fb_scratch){fb_copy(name), fb_appoint_executor(remove_left_scratch, name)};
    return FB_OK;
}

void fb_scratch_free(fb_scratch *scratch)
{
    if (scratch->path)
        fb_remove_folder(scratch->path);
    fb_dismiss_executor(scratch->executor);
    free(scratch->path);
}

char *fb_installed_path(const char *relative)
{
    FB_AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
    return fb_format("%s/%s", self ? dirname(dirname(self)) : ".", relative);
}
