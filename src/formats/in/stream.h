/* Input from a pipe or a device, or compressed. It is copied to a file, to be read twice. */
#ifndef GT_FORMATS_IN_STREAM_H
#define GT_FORMATS_IN_STREAM_H

#include <stdbool.h>

/* "-" is one too, as is a compressed file. */
bool gt_is_stream(const char *path);
/*
 * Copies it to the new file `copy`, up to a limit. Early on, `look` is shown the part that is there
 * so far. It gives 1 if that is of a known kind, 0 if it may yet be, and -1 to refuse it.
 * Gives 0, or 1 if compressed data was cut off, or -1.
 */
int gt_stream_copy(const char *path, const char *copy,
		   int (*look)(const char *path, const char *copy));

#endif
