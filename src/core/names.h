/* Kernel names as people read them. The caller frees each result. */
#ifndef GT_CORE_NAMES_H
#define GT_CORE_NAMES_H

#include <stddef.h>

/* Demangled, and without the suffix that AMD's tools give a kernel descriptor. */
char *gt_name_demangle(const char *symbol);
/* A demangled name in at most `columns` columns, keeping what tells kernels apart. */
char *gt_name_shorten(const char *name, size_t columns);

#endif
