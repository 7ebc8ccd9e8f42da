/* One counter or formula, as a file gives it. */
#ifndef GT_METRICS_DEFINITION_H
#define GT_METRICS_DEFINITION_H

#include <stddef.h>

/* It has a formula, or a block and an event. The other texts may be NULL. */
struct gt_definition {
	char *name, *formula, *block, *event, *unit, *description;
	char *chips;  /* shell patterns, parted by blanks; "!gfx*" is all others; NULL is all */
	char *origin; /* "file:line" */
};

/* Of two for one name and chip, the later holds. Zeroed memory is an empty list. */
struct gt_definitions {
	struct gt_definition *items;
	size_t count, capacity;
};

#endif
