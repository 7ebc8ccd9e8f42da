/* The one place where a file's bytes become text. */
#ifndef GT_BASE_DECODE_H
#define GT_BASE_DECODE_H

#include <stdbool.h>
#include <stddef.h>

#define GT_LARGEST_TYPED_FILE ((size_t)8 << 20)

/* By its byte order mark. Anything else is taken for UTF-8. */
bool gt_is_utf16(const char *start);
/* The whole file as UTF-8, which the caller frees, or NULL. */
char *gt_decoded_read(const char *path, size_t limit, size_t *length);
/*
 * A small file that people type, with \n line ends, no byte order mark and plain blanks for
 * no-break ones. The caller frees it. Fails on a file that is too large or is not text.
 */
char *gt_typed_read(const char *path);

#endif
