/* Files and folders, and where ours are. Every path returned is the caller's to free. */
#ifndef GT_BASE_FILES_H
#define GT_BASE_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "base/text.h"

/* The whole file with a NUL after it, or NULL. `length` may be NULL. */
char *gt_file_read(const char *path, size_t limit, size_t *length);
/* The first line of a small file such as one in sysfs, or NULL. */
char *gt_file_line(const char *folder, const char *name);
/* Readers see the old content or the new, never a part. The file is private to the user. */
int gt_file_replace(const char *path, const void *data, size_t length);
/* Writes all of `data`, through short writes and signals. Sets errno alone. */
int gt_write_all(int descriptor, const void *data, size_t length);
/* Writes all of a file to a descriptor. */
int gt_file_append(const char *path, int descriptor);
int gt_file_copy(const char *from, const char *to);
/* Renames, or copies between file systems. On failure `from` is still there and `to` is not. */
int gt_file_move(const char *from, const char *to);

/* Makes the folder and its parents. */
int gt_folder_make(const char *path, mode_t mode);
/* Adds the paths that match a shell pattern, in order. */
void gt_glob(struct gt_strings *paths, const char *pattern);
/* The same below a folder whose own name is no pattern. */
void gt_glob_under(struct gt_strings *paths, const char *folder, const char *pattern);

/* Where the shell would find `program`, or NULL. */
char *gt_program_path(const char *program);
/* A file installed with the command, such as a collector, or NULL. */
char *gt_installed_file(const char *name);
/* $`variable`/gputally, else $HOME/`under_home`/gputally, else NULL. */
char *gt_user_folder(const char *variable, const char *under_home);

#endif
