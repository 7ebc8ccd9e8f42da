/* What a report shows of a row: values and times, each with its state. */
#ifndef GT_ANALYSIS_VALUE_H
#define GT_ANALYSIS_VALUE_H

#include <stdbool.h>

#include "base/shared/vocabulary.h"
#include "base/units.h"

/* Numbers are NAN where there is none. Texts last as long as the summary. */
struct gt_value {
	enum gt_state state;
	const char *why; /* NULL for a measured value */
	const char *unit;
	gt_number value, min, max, counted_sum;
	gt_number raw;    /* the reading of a suspect value */
	gt_number error;  /* the relative bound of an estimate */
	gt_number margin; /* the same in the value's unit, which a value of 0 has too */
	int64_t counted;
	unsigned qualifiers; /* of its counters; see metrics/qualifiers.h */
	bool varies;         /* its launches disagree enough to say so */
};

struct gt_times {
	enum gt_state state;
	const char *why;
	gt_number sum, mean, median, min, max;
	int64_t timed;   /* the launches behind all but the sum */
	bool serialised; /* those launches ran alone */
};

#endif
