/* Symbols: those of kernels, and those of a library that is opened at run time. */
#ifndef GT_BASE_SHARED_SYMBOLS_H
#define GT_BASE_SHARED_SYMBOLS_H

#include <regex.h>
#include <stdbool.h>

/* The demangled name, which the caller frees. NULL when memory has run out. */
char *gt_demangle(const char *symbol, bool with_parameters);
/* Whether a pattern fits the symbol, or its name with or without parameters. */
bool gt_name_matches(const regex_t *pattern, const char *symbol);

struct gt_symbol {
	const char *name; /* NULL ends a list */
	void *place;      /* of a pointer to a function */
};

/* A row of such a list, for a field of `table` that is named as its function is. */
#define GT_SYMBOL(table, function)                                                                 \
	{                                                                                          \
#function, (void *)&(table).function                                               \
	}

/* Finds each in a library from dlopen(). Gives the name of one that is missing, or NULL. */
const char *gt_load_symbols(void *library, const struct gt_symbol *symbols);

#endif
