/* What a report shows of a row: values and times, each with its state. */
#ifndef GT_ANALYSIS_VALUE_H
#define GT_ANALYSIS_VALUE_H

#include <math.h>
#include <stdbool.h>

#include "base/shared/vocabulary.h"
#include "base/units.h"

/* Numbers are NAN where there is none. Texts last as long as the summary. */
struct gt_value {
	enum gt_state state;
	const char *why; /* NULL for a measured value */
	const char *unit;
	gt_number value, min, max, counted_sum;
	gt_number total;  /* over all of the row's launches; a ratio has none */
	gt_number raw;    /* the reading of a suspect value */
	gt_number error;  /* the relative bound of an estimate */
	gt_number margin; /* the same in the value's unit, which a value of 0 has too */
	int64_t counted;
	unsigned qualifiers; /* of its counters; see metrics/qualifiers.h */
	bool needs_counters;
	bool varies; /* its launches disagree enough to say so */
};

static inline struct gt_value gt_no_value(const char *unit)
{
	return (struct gt_value){.unit = unit,
				 .value = NAN,
				 .min = NAN,
				 .max = NAN,
				 .counted_sum = NAN,
				 .total = NAN,
				 .raw = NAN,
				 .error = NAN,
				 .margin = NAN};
}

struct gt_times {
	enum gt_state state;
	const char *why;
	gt_number sum, mean, median, min, max;
	int64_t timed;   /* the launches behind all but the sum */
	bool serialised; /* those launches ran alone */
};

#endif
