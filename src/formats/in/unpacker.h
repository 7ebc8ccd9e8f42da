/* The content of a file that may be compressed with gzip or zstd, which its first bytes tell. */
#ifndef GT_FORMATS_IN_UNPACKER_H
#define GT_FORMATS_IN_UNPACKER_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct gt_unpacker;

bool gt_is_compressed(const char *path);
/* The length of a file's name without .gz or .zst. */
size_t gt_unpacked_length(const char *name);
/* Whether it ends so once it is unpacked. */
bool gt_unpacked_ends_with(const char *name, const char *ending);

/* "-" is standard input. NULL on a failure. */
struct gt_unpacker *gt_unpacker_open(const char *path);
/* The number of bytes, 0 at the end, or -1. */
ssize_t gt_unpacker_read(struct gt_unpacker *unpacker, char *into, size_t room);
/* After the end: whether that came in the middle of compressed data. */
bool gt_unpacker_was_cut(const struct gt_unpacker *unpacker);
/* Accepts NULL. */
void gt_unpacker_close(struct gt_unpacker *unpacker);

#endif
