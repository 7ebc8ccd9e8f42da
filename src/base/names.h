/* Kernel names as people read them. The caller frees each result. */
#ifndef GT_BASE_NAMES_H
#define GT_BASE_NAMES_H

#include <regex.h>
#include <stdbool.h>
#include <stddef.h>

/* Demangled, and without the suffix of a kernel descriptor. */
char *gt_name_demangle(const char *symbol);
/* A demangled name in at most `columns` columns, keeping what tells kernels apart. */
char *gt_name_shorten(const char *name, size_t columns);

/* Both at once. */
char *gt_symbol_shorten(const char *symbol, size_t columns);

/* A user's pattern for kernel names. Release it with regfree(). */
int gt_pattern_compile(regex_t *pattern, const char *text);

#endif
