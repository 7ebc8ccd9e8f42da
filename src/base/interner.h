/* Texts, each kept once and numbered from 0. A text stays where it is until the end. */
#ifndef GT_BASE_INTERNER_H
#define GT_BASE_INTERNER_H

#include <stddef.h>

/* Zeroed memory is an empty one. */
struct gt_interner {
	char **items;
	size_t count, capacity;
	struct gt_map *positions;
};

size_t gt_intern(struct gt_interner *interner, const char *text);
/* The interner's own copy. NULL gives NULL. */
const char *gt_interned(struct gt_interner *interner, const char *text);
void gt_interner_free(struct gt_interner *interner);

#endif
