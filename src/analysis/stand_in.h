/* How launches that were counted stand in for launches of the same kernel that were not. */
#ifndef GT_ANALYSIS_STAND_IN_H
#define GT_ANALYSIS_STAND_IN_H

#include <stdbool.h>
#include <stddef.h>

/* Counted launches of about one length: their mean time, and their mean value. */
struct gt_point {
	double ns, value;
	bool cold;
	bool rough; /* an estimate with a wide bound */
};

struct gt_stand_in {
	double factor; /* for the point's value */
	double doubt;  /* the truth is within this many times the point's value of that */
	bool alike;    /* they took about as long, and the value holds as it is */
	bool far;      /* they took much longer than any that was counted, so this is a guess */
};

/* The point that best stands for launches of this length. There must be one. */
size_t gt_nearest_point(const struct gt_point *points, size_t count, double ns);
/* From that point to such launches. A time may be NAN, and is then like any other. */
struct gt_stand_in gt_stand_in(const struct gt_point *points, size_t count, size_t position,
			       double ns);

#endif
