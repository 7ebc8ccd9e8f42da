/*
 * The formulas of data/advice.yaml, worked out for a row. A value is a range, so that a conclusion
 * can be drawn where it holds whatever the missing inputs are, and nowhere else.
 */
#ifndef GT_ANALYSIS_RECKON_H
#define GT_ANALYSIS_RECKON_H

#include "analysis/summary.h"
#include "core/yaml.h"

struct gt_bounds {
	gt_number low, high; /* equal when the value is known */
	const char *unit;
	enum gt_state state; /* the gravest of the inputs that were there */
	uint64_t wanted;     /* bits for the inputs that another run could bring */
};

enum gt_truth {
	GT_FALSE,
	GT_UNDECIDED,
	GT_TRUE
};

struct gt_reckoner {
	const struct gt_run *run;
	const struct gt_yaml *metrics, *sections;
	const struct gt_row *row;
	const struct gt_value *values; /* of `metrics`, or NULL */
	struct gt_map *trees, *known;
};

/* `data` is the parsed file, which must outlive the reckoner. */
void gt_reckoner_init(struct gt_reckoner *reckoner, const struct gt_run *run,
		      const struct gt_yaml *data);
void gt_reckoner_set_row(struct gt_reckoner *reckoner, const struct gt_row *row,
			 const struct gt_value *values);
void gt_reckoner_free(struct gt_reckoner *reckoner);

struct gt_bounds gt_reckon(struct gt_reckoner *reckoner, const char *formula);
/* "A < B" or "A > B". Adds the state and the wants of both sides to `inputs`. */
enum gt_truth gt_reckon_condition(struct gt_reckoner *reckoner, const char *condition,
				  struct gt_bounds *inputs);

#endif
