/*
 * Temporary folders and files. A signal that ends us removes them first. A folder is also locked
 * while it is in use, so that one which SIGKILL has left can be told from those of live commands.
 */
#ifndef GT_BASE_TEMPORARY_H
#define GT_BASE_TEMPORARY_H

#include "base/text.h"

/* A new private folder in the first with room of $TMPDIR, /tmp, /var/tmp and /dev/shm, or NULL. */
char *gt_folder_temporary(void);
/* The same, trying `first` before those, unless it is NULL. */
char *gt_folder_temporary_in(const char *first);
/* Removes any folder and all in it, without following links. */
void gt_folder_remove(const char *path);
/* Those places in that order, as absolute paths. `first` may be NULL. */
struct gt_strings gt_temporary_places(const char *first);

/* Gives a descriptor that keeps a folder in use for as long as it is open, or -1. */
int gt_folder_share(const char *path);
/* Gives one that keeps all others out, or -1 if the folder is in use or is not this user's own. */
int gt_folder_seize(const char *path);
/* The temporary folders that commands on this host have made, whether in use or not. */
struct gt_strings gt_folders_temporary(void);

/* Has a signal that ends us remove this file, until gt_temporary_keep(). */
void gt_temporary_add(const char *path);
/* A file or folder is no longer ours to remove. */
void gt_temporary_keep(const char *path);

#endif
