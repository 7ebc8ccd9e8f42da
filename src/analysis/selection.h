/* The launches that `report --range` and `--skip` leave. For this room alone. */
#ifndef GT_ANALYSIS_SELECTION_H
#define GT_ANALYSIS_SELECTION_H

#include "run/runfile.h"

struct gt_selection {
	struct gt_runfile *file;
	bool *ranges; /* which are taken; NULL for all launches */
	int64_t skip;
	/* During a pass. */
	enum gt_launch_order order;
	size_t process;
	int64_t skipped, sequence;
};

/* As in a collector: the pattern names the range or one around it, with any of its parents. */
bool gt_range_is_inside(const char *path, const char *pattern);

/* `range` may be NULL. */
int gt_selection_open(struct gt_selection *selection, struct gt_runfile *file, const char *range,
		      int64_t skip);
/* `order` is GT_DIGESTED, which gives every launch in some order, or GT_AS_SUBMITTED. */
int gt_selection_rewind(struct gt_selection *selection, enum gt_launch_order order);
/* As gt_runfile_next(). */
int gt_selection_next(struct gt_selection *selection, struct gt_launch *launch);
/* Ask once for each launch that the other filters take. 1 or 0, or -1 if it cannot be told. */
int gt_selection_takes(struct gt_selection *selection, const struct gt_launch *launch);
void gt_selection_close(struct gt_selection *selection);

#endif
