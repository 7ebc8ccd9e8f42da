/* One metric on one source of a run: its formula, bound to what that run recorded. */
#ifndef GT_ANALYSIS_BOUND_METRIC_H
#define GT_ANALYSIS_BOUND_METRIC_H

#include "metrics/formula.h"
#include "run/model.h"

enum gt_binding_kind {
	GT_BIND_COUNTER,
	GT_BIND_ABSENT, /* a counter or constant that the run does not have */
	GT_BIND_CONSTANT,
	GT_BIND_TIME,
	GT_BIND_WORK_ITEMS,
	GT_BIND_GROUP_SIZE,
};

/* Where one input of the formula comes from. */
struct gt_binding {
	enum gt_binding_kind kind;
	size_t counter;
	gt_number constant;
};

struct gt_bound_metric {
	const char *name, *unit;
	size_t source;
	struct gt_formula formula;
	struct gt_binding *bindings; /* one for each input */
	struct gt_vector *inputs;    /* the same; room for whoever evaluates it */
	size_t counter_count;        /* of the inputs that must be counted, recorded or not */
	size_t time_counter;         /* of GT_TIME_COUNTER, or SIZE_MAX */
	char *why_absent;            /* an input was never recorded; else NULL */
};

/* The catalog of a source: what data/ says of its chip, and the counters that the run has. */
struct gt_catalog *gt_source_catalog(const struct gt_run *run, size_t source);

/* `name` and `catalog` must outlive the metric. Release it also after a failure. */
int gt_bind_metric(struct gt_bound_metric *metric, const struct gt_run *run, size_t source,
		   struct gt_catalog *catalog, const char *name);
void gt_bound_metric_free(struct gt_bound_metric *metric);

/* An input that is no counter, for work that took `ns`. `kernel` may be NULL. NAN if not known. */
gt_number gt_binding_value(const struct gt_binding *binding, const struct gt_kernel *kernel,
			   gt_number ns);

/* Of all that bear on it in this kernel, which may be GT_UNKNOWN. NULL if there is none. */
const struct gt_caveat *gt_gravest_caveat(const struct gt_run *run,
					  const struct gt_bound_metric *metric, int64_t kernel,
					  bool on_missing);

/* gt_run_counter(), with the unit and kind that the catalog gives it. */
size_t gt_add_counter(struct gt_run *run, struct gt_catalog *catalog, struct gt_counter counter);

#endif
