#include "analysis/totals.h"

#include <math.h>
#include <string.h>

#include "base/map.h"

struct gt_total *gt_totals_add(struct gt_totals *totals, const char *name, const char *module,
			       const struct gt_span *span)
{
	const uintptr_t key[] = {(uintptr_t)name, (uintptr_t)module, span->asleep};
	size_t position = gt_map_number(&totals->positions, key, sizeof(key), totals->count);
	int64_t duration = span->duration_ns;

	if (position == totals->count)
		*GT_PUSH(*totals) =
			(struct gt_total){name, module, span->asleep, .shortest_ns = duration};

	struct gt_total *total = &totals->items[position];
	gt_number from_old_mean = total->count ? duration - total->ns / total->count : 0;

	total->count++;
	total->ns += duration;
	total->squares += from_old_mean * (duration - total->ns / total->count);
	total->shortest_ns = duration < total->shortest_ns ? duration : total->shortest_ns;
	total->longest_ns = duration > total->longest_ns ? duration : total->longest_ns;
	total->bytes += span->bytes < 0 ? NAN : (gt_number)span->bytes;
	totals->ns += duration;
	return total;
}

void gt_totals_add_time(struct gt_totals *totals, const char *name, int64_t duration_ns)
{
	gt_totals_add(totals, gt_interned(&totals->names, name), NULL,
		      &(struct gt_span){.duration_ns = duration_ns});
}

static int longest_first(const void *left, const void *right)
{
	const struct gt_total *a = left, *b = right;

	if (a->idle_ns != b->idle_ns)
		return a->idle_ns < b->idle_ns ? 1 : -1;
	return a->ns != b->ns ? (a->ns < b->ns ? 1 : -1) : strcmp(a->name, b->name);
}

void gt_totals_sort(struct gt_totals *totals)
{
	GT_SORT(*totals, longest_first);
}

void gt_totals_free(struct gt_totals *totals)
{
	gt_map_free(&totals->positions, NULL);
	gt_interner_free(&totals->names);
	free(totals->items);
}
