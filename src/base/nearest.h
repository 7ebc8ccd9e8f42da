/* "Did you mean": the few names closest to a misspelt one. */
#ifndef GT_BASE_NEAREST_H
#define GT_BASE_NEAREST_H

#include <stddef.h>

#define GT_NEAREST_KEPT 3

/* Start with {.wanted = name}. */
struct gt_nearest {
	const char *wanted;
	char *names[GT_NEAREST_KEPT];
	size_t distances[GT_NEAREST_KEPT];
};

void gt_nearest_offer(struct gt_nearest *nearest, const char *name);
/* The same for one that comes first, however it is spelt. */
void gt_nearest_prefer(struct gt_nearest *nearest, const char *name);
/* "a, b or c", or NULL when no name was close. Releases `nearest`; the caller frees the text. */
char *gt_nearest_take(struct gt_nearest *nearest);

#endif
