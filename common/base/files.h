/* Whole files and folders. */
#pragma once

#include "base/text.h"

#include <sys/types.h>

/* For a descriptor, or -1, that is closed when it goes out of scope. */
#define FB_AUTO_CLOSE __attribute__((cleanup(fb_close_variable)))
void fb_close_variable(const int *fd);

/* Keeps a file from taking the number of a standard stream that is closed. Writing to it still
 * fails. */
void fb_hold_standard_descriptors(void);

/* Makes the folder and any missing above it. */
fb_status fb_make_folder(const char *path, fb_error *error);
/* Replaces a regular file only once the new one is whole, so that a failure loses nothing. */
fb_status fb_write_file(const char *path, const char *bytes, size_t length, fb_error *error);
/* The same, with the contents of another file of any size. */
fb_status fb_copy_file(const char *from, const char *to, fb_error *error);
/* Appends the file's bytes as they are. */
fb_status fb_read_bytes(const char *path, fb_text *bytes, fb_error *error);
/* FOLDER/`name` in the first of `folders` where access(2) grants `mode`, or NULL. The caller frees
 * it. */
char *fb_find_file(const fb_strings *folders, const char *name, int mode);
/* Removes it with all that it holds. */
void fb_remove_folder(const char *path);

/* A new, empty, private folder, which is removed when it is freed or this process is killed. */
typedef struct fb_scratch {
    char *path;
    pid_t executor;
} fb_scratch;
fb_status fb_scratch_open(fb_scratch *scratch, fb_error *error);
void fb_scratch_free(fb_scratch *scratch);

/* PREFIX/`relative`, where this program is in PREFIX/bin. The caller frees it. */
char *fb_installed_path(const char *relative);
