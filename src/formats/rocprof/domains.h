/* How rocprof's files divide a trace. */
#ifndef GT_FORMATS_ROCPROF_DOMAINS_H
#define GT_FORMATS_ROCPROF_DOMAINS_H

#include "analysis/totals.h"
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

/* GT_DOMAIN_COUNT for a span that is in none. */
enum gt_domain gt_span_domain(const struct gt_span *span);
/* "HOST_TO_DEVICE" and the like, or NULL for a fill. */
const char *gt_copy_direction(const struct gt_span *span);

/* Adds the launches that have a time. */
int gt_totals_add_kernels(struct gt_totals *totals, const struct gt_rocprof_rows *source,
			  bool filtered, const char *as_name);

#endif
