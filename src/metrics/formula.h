/* A metric spelt out down to its inputs, and its value for given readings. */
#ifndef GT_METRICS_FORMULA_H
#define GT_METRICS_FORMULA_H

#include "base/device.h"
#include "metrics/catalog.h"
#include "metrics/expression.h"

struct gt_input {
	char *name;
	const struct gt_metric *metric; /* NULL when the catalog does not have the name */
};

struct gt_formula {
	struct gt_node *root;
	GT_ARRAY(struct gt_input) inputs;
	GT_ARRAY(const struct gt_metric *) parts; /* whose formulas went in, outermost first */
	GT_ARRAY(const char *) texts; /* for each of those: its formula, or the fallback taken */
	/* Its value over several launches comes from the summed inputs, and has no sum. */
	bool ratio;
	bool averaged;       /* it is a ratio for each instance, and their sum would mean nothing */
	unsigned qualifiers; /* of all its counters */
	bool unsupported;
	char *why_unsupported; /* from the catalog, which may give no reason */
	/* A fallback or only some instances were used, and the value is this at best. The reason is
	 * the catalog's. */
	enum gt_state state;
	const char *why_state;
	const char *lacks_instances; /* an input whose instances it needs, and the run has summed */
};

/* The values of a counter's instances. A count of 0 means that there is no value. */
struct gt_vector {
	size_t count;
	gt_number single; /* when count is 1 */
	gt_number *items; /* when it is more */
};

/* Fails on a faulty or circular formula. Release with gt_formula_free(), also after a failure. */
int gt_formula_compile(struct gt_formula *formula, struct gt_catalog *catalog, const char *name);
void gt_formula_free(struct gt_formula *formula);
/* Notes that a run has this counter. What was recorded under a name stands in for its formula. */
void gt_catalog_record(struct gt_catalog *catalog, const struct gt_counter *counter);
/* Whether the input has to be counted, as opposed to being known from the launch or the device. */
bool gt_input_is_counter(const struct gt_input *input);

/*
 * `inputs` has a vector for each input. Instances that are left at the end are summed, unless
 * `averaged`. NAN means undefined: a division by zero, or vectors of unequal length.
 */
gt_number gt_formula_evaluate(const struct gt_formula *formula, const struct gt_vector *inputs);

/* A zeroed vector. */
static inline struct gt_vector gt_vector_make(size_t count)
{
	return (struct gt_vector){count, 0, count > 1 ? gt_alloc(count, sizeof(gt_number)) : NULL};
}

static inline void gt_vector_free(struct gt_vector *vector)
{
	if (vector->items)
		free(vector->items);
	*vector = (struct gt_vector){0};
}

static inline gt_number *gt_vector_items(struct gt_vector *vector)
{
	return vector->count > 1 ? vector->items : &vector->single;
}

/* A vector of one is repeated. */
static inline gt_number gt_vector_at(const struct gt_vector *vector, size_t index)
{
	return vector->count > 1 ? vector->items[index] : vector->single;
}

#endif
