/* Finds the smallest recipe with which a program fails, by changing one thing at a time. */
#ifndef GT_DOCTOR_BISECT_H
#define GT_DOCTOR_BISECT_H

#include "base/memory.h"
#include "record/request.h"

struct gt_step {
	char *recipe; /* options of `stat`, or NULL for a run with no profiler */
	char *outcome;
	bool failed, of_known_kernel;
};

/* Start with the first two fields, which may be NULL. */
struct gt_bisection {
	void (*show)(void *context, const struct gt_step *step); /* as each is done */
	void *context;

	GT_ARRAY(struct gt_step) steps;
	const char *code; /* "no-failure", "fails-unprofiled" or "smallest-recipe" */
	char *smallest;   /* the recipe, for the last of those */
	char *conclusion;
};

/* Runs the program many times. Release the bisection also after a failure. */
int gt_bisect(struct gt_bisection *bisection, const struct gt_request *request);
void gt_bisection_free(struct gt_bisection *bisection);

#endif
