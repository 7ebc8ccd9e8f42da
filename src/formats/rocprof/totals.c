#include "formats/rocprof/totals.h"

#include <string.h>

#include "base/map.h"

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

void gt_totals_add(struct gt_totals *totals, const char *name, int64_t duration_ns)
{
	ptrdiff_t known = gt_map_claim(&totals->positions, name, strlen(name), totals->items.count);
	struct gt_total *total = known < 0 ? GT_PUSH(totals->items) : &totals->items.items[known];
	gt_number duration = (gt_number)duration_ns;

	if (known < 0)
		*total = (struct gt_total){gt_strdup(name), 0, duration_ns, duration_ns, 0, 0};

	gt_number from_old_mean =
		total->calls ? duration - total->sum / (gt_number)total->calls : 0;

	total->calls++;
	total->sum += duration;
	total->squares += from_old_mean * (duration - total->sum / (gt_number)total->calls);
	total->min = duration_ns < total->min ? duration_ns : total->min;
	total->max = duration_ns > total->max ? duration_ns : total->max;
	totals->sum += duration;
}

int gt_totals_add_kernels(struct gt_totals *totals, const struct gt_rocprof_rows *sheet,
			  bool filtered, const char *as_name)
{
	struct gt_rocprof_rows times = *sheet;
	struct gt_dispatch dispatch;

	times.job = NULL;

	struct gt_dispatches *dispatches = gt_dispatches_open(&times, filtered);
	int result = dispatches ? 1 : -1;

	while (result > 0 && (result = gt_dispatches_next(dispatches, &dispatch)) > 0)
		if (dispatch.end_ns != GT_UNKNOWN)
			gt_totals_add(totals, as_name ? as_name : dispatch.name,
				      dispatch.end_ns - dispatch.start_ns);
	gt_dispatches_close(dispatches);
	return result;
}

static int longest_first(const void *first, const void *second)
{
	const struct gt_total *a = first, *b = second;

	return a->sum == b->sum ? strcmp(a->name, b->name) : a->sum < b->sum ? 1 : -1;
}

void gt_totals_sort(struct gt_totals *totals)
{
	if (totals->items.count)
		qsort(totals->items.items, totals->items.count, sizeof(struct gt_total),
		      longest_first);
}

void gt_totals_free(struct gt_totals *totals)
{
	GT_EACH(total, totals->items)
		free(total->name);
	free(totals->items.items);
	gt_map_free(&totals->positions, NULL);
	*totals = (struct gt_totals){0};
}
