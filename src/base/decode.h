/* Small files that people type, whichever editor saved them. */
#ifndef GT_BASE_DECODE_H
#define GT_BASE_DECODE_H

#include <stddef.h>

#define GT_LARGEST_TYPED_FILE ((size_t)8 << 20)

/*
 * The file as UTF-8 with \n line ends, no byte order mark and plain blanks for no-break ones. The
 * caller frees it. Fails on a file that is too large or is not text.
 */
char *gt_typed_read(const char *path);

#endif
