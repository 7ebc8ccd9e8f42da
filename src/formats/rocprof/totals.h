/* Durations added up by name, for the statistics files. */
#ifndef GT_FORMATS_ROCPROF_TOTALS_H
#define GT_FORMATS_ROCPROF_TOTALS_H

#include "formats/rocprof/rows.h"

/* The parts of a trace that have files of their own. */
enum gt_domain {
	GT_DOMAIN_KERNEL,
	GT_DOMAIN_HIP, /* and the calls of any other API but HSA */
	GT_DOMAIN_HSA,
	GT_DOMAIN_COPY,
	GT_DOMAIN_MARKER,
	GT_DOMAIN_COUNT
};

struct gt_total {
	char *name;
	int64_t calls, min, max;
	gt_number sum, squares; /* of the distances from the mean */
};

/* Zeroed memory is empty. */
struct gt_totals {
	GT_ARRAY(struct gt_total) items;
	struct gt_map *positions;
	gt_number sum;
};

/* GT_DOMAIN_COUNT for a span that is in none. */
enum gt_domain gt_span_domain(const struct gt_span *span);
/* "HOST_TO_DEVICE" and the like, or NULL for a fill. */
const char *gt_copy_direction(const struct gt_span *span);

void gt_totals_add(struct gt_totals *totals, const char *name, int64_t duration_ns);
/* Adds the launches that have a time. */
int gt_totals_add_kernels(struct gt_totals *totals, const struct gt_rocprof_rows *sheet,
			  bool filtered, const char *as_name);
/* Longest total first. Nothing can be added after it. */
void gt_totals_sort(struct gt_totals *totals);
void gt_totals_free(struct gt_totals *totals);

#endif
