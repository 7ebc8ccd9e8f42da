/* Readings of single launches that the judge does not believe. They are never stored. */
#ifndef GT_RUN_DOUBTS_H
#define GT_RUN_DOUBTS_H

#include <stddef.h>

/* One of a launch's, and the next. */
struct gt_doubted {
	size_t counter;
	const char *why;
	struct gt_doubted *next;
};

/* NULL if the counter is not among them. */
static inline const char *gt_why_doubted(const struct gt_doubted *doubted, size_t counter)
{
	while (doubted && doubted->counter != counter)
		doubted = doubted->next;
	return doubted ? doubted->why : NULL;
}

#endif
