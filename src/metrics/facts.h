/*
 * Numbers about a device: its own properties, and what data/known/devices.yaml says of its kind. A
 * formula over them is worked out by interval arithmetic, so that a conclusion can be drawn where
 * it holds whatever the missing inputs are, and nowhere else. No value is below 0.
 */
#ifndef GT_METRICS_FACTS_H
#define GT_METRICS_FACTS_H

#include <stdbool.h>

#include "base/device.h"
#include "base/pairs.h"
#include "base/shared/vocabulary.h"
#include "base/units.h"
#include "base/yaml.h"

struct gt_facts {
	const struct gt_yaml *data;
	const struct gt_device *device;
	const char *backend, *chip;
	/* These may be set later. */
	enum gt_mode mode;
	const struct gt_pairs *own; /* formulas that come before all others */
	const struct gt_yaml
		*more; /* another file, whose sections serve where those have no value */
};

/* The device and source must outlive their use. */
struct gt_facts gt_facts_of(const struct gt_device *device, const struct gt_source *source);

/* The value of a name or a formula. NAN when it is NULL, or needs something that is not known. */
gt_number gt_fact(const struct gt_facts *facts, const char *formula);
/* The portable metric that a vendor's name stands for, and its units in one of those; or NULL. */
const char *gt_same_as(const struct gt_facts *facts, const char *name, gt_number *scale);

struct gt_bounds {
	gt_number low, high; /* equal when the value is known */
	const char *unit;
	enum gt_state state; /* the gravest of the inputs that were there */
	uint64_t wanted;     /* bits for the inputs that another run could bring */
};

/* One that is NAN or negative is unknown. */
struct gt_bounds gt_exactly(gt_number value, const char *unit);

enum gt_truth {
	GT_FALSE,
	GT_UNDECIDED,
	GT_TRUE
};

/* Start with `facts`, and the next two if names have another source that comes first. */
struct gt_evaluator {
	const struct gt_facts *facts;
	bool (*find)(const void *context, const char *name, struct gt_bounds *found);
	const void *context;
	struct gt_map *trees, *known;
};

struct gt_bounds gt_evaluate(struct gt_evaluator *evaluator, const char *formula);
/* "A < B" or "A > B". Adds the state and the wants of both sides to `inputs`. */
enum gt_truth gt_evaluate_condition(struct gt_evaluator *evaluator, const char *condition,
				    struct gt_bounds *inputs);
/* Call it when what names stand for has changed. */
void gt_evaluator_forget(struct gt_evaluator *evaluator);
void gt_evaluator_free(struct gt_evaluator *evaluator);

#endif
