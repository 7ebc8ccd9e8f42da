/* A caller as reports show it, and which callers share a row. */
#ifndef GT_ANALYSIS_ORIGINS_H
#define GT_ANALYSIS_ORIGINS_H

#include "run/model.h"

/* What is unknown, or not shared by a row's launches, is NULL, GT_UNKNOWN or 0. */
struct gt_origin {
	const char *op, *model, *module, *phase;
	const char *file, *function; /* of the user's own code */
	int64_t line;
	uint32_t stack; /* a caller with this stack, the same for all that have it */
};

#define GT_NO_ORIGIN ((struct gt_origin){.line = GT_UNKNOWN})

/* "train.py:42 step", or "" with no place. The caller frees it. */
char *gt_place_label(const char *file, int64_t line, const char *function);

struct gt_origins;

/* `groupings` is a set of them. With `as_tree`, classes are the nodes of the tree of modules. */
struct gt_origins *gt_origins_open(const struct gt_run *run, unsigned groupings, bool as_tree);
const struct gt_origin *gt_origin_of(struct gt_origins *origins, uint32_t caller);
/* Callers of one class, from 1, share a row. */
uint32_t gt_origin_class(struct gt_origins *origins, uint32_t caller);
/* In a tree: the class above this one or 0, and a class's own module, model and phase. */
uint32_t gt_origin_class_above(const struct gt_origins *origins, uint32_t class);
struct gt_origin gt_origin_of_class(const struct gt_origins *origins, uint32_t class);

/* Notes launches of a row, by the row's number. */
void gt_origins_add(struct gt_origins *origins, size_t number, uint32_t caller, double ns);
struct gt_origin gt_origins_shared(const struct gt_origins *origins, size_t number);
/* One whose line made most of the row's time, or NULL. */
const struct gt_origin *gt_origins_main(struct gt_origins *origins, size_t number);
/* Accepts NULL. */
void gt_origins_close(struct gt_origins *origins);

#endif
