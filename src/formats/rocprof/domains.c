#include "formats/rocprof/domains.h"

#include <string.h>

enum gt_domain gt_span_domain(const struct gt_span *span)
{
	if (gt_span_is_call(span))
		return gt_starts_with(span->name, "hsa_") ? GT_DOMAIN_HSA : GT_DOMAIN_HIP;
	if (span->kind == GT_SPAN_COPY)
		return gt_copy_direction(span) ? GT_DOMAIN_COPY : GT_DOMAIN_COUNT;
	return span->kind < GT_SPAN_KIND_COUNT ? GT_DOMAIN_MARKER : GT_DOMAIN_COUNT;
}

const char *gt_copy_direction(const struct gt_span *span)
{
	static const char *const directions[][2] = {{"host to device", "HOST_TO_DEVICE"},
						    {"device to host", "DEVICE_TO_HOST"},
						    {"on host", "HOST_TO_HOST"}};

	for (size_t i = 0; i < GT_COUNT(directions); i++)
		if (strstr(span->name, directions[i][0]))
			return directions[i][1];
	return strstr(span->name, "fill") ? NULL : "DEVICE_TO_DEVICE";
}

int gt_totals_add_kernels(struct gt_totals *totals, const struct gt_rocprof_rows *source,
			  bool filtered, const char *as_name)
{
	struct gt_rocprof_rows times = *source;
	struct gt_dispatch dispatch;

	times.job = NULL;

	struct gt_dispatches *dispatches = gt_dispatches_open(&times, filtered);
	int result = dispatches ? 1 : -1;

	while (result > 0 && (result = gt_dispatches_next(dispatches, &dispatch)) > 0)
		if (dispatch.end_ns != GT_UNKNOWN)
			gt_totals_add_time(totals, as_name ? as_name : dispatch.name,
					   dispatch.end_ns - dispatch.start_ns);
	gt_dispatches_close(dispatches);
	return result;
}
