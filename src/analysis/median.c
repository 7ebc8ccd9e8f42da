/* Each pass over the values narrows the range that holds a series' median to one of its buckets. */
#include "analysis/median.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "base/error.h"

#define ITEMS_IN_MEMORY ((size_t)1 << 20)
#define BUCKETS 16

struct gt_median_series {
	uint64_t count;
	/* The lower middle value lies in [low, high], and `below` values lie under that range. */
	int64_t low, high;
	uint64_t below;
	uint64_t *buckets;
	/* For the upper middle value: how many are at most `low`, and the least of the others. */
	uint64_t at_most;
	int64_t next;
};

typedef void visitor(struct gt_median_series *series, int64_t value, uint32_t times);

static void spill(struct gt_medians *medians)
{
	if (!medians->spill)
		medians->spill = tmpfile();
	/* With no room on disk the values stay in memory. */
	if (!medians->spill)
		medians->cannot_spill = true;
	else if (fwrite(medians->items.items, sizeof(*medians->items.items), medians->items.count,
			medians->spill))
		medians->items.count = 0;
}

void gt_medians_add(struct gt_medians *medians, size_t series, int64_t value, int64_t times)
{
	while (medians->series.count <= series)
		*GT_PUSH(medians->series) =
			(struct gt_median_series){.low = INT64_MAX, .next = INT64_MAX};

	struct gt_median_series *to = &medians->series.items[series];

	to->count += (uint64_t)times;
	to->low = value < to->low ? value : to->low;
	to->high = value > to->high ? value : to->high;
	for (uint32_t part; times; times -= part) {
		part = times < UINT32_MAX ? (uint32_t)times : UINT32_MAX;
		if (medians->items.count == ITEMS_IN_MEMORY && !medians->cannot_spill)
			spill(medians);
		*GT_PUSH(medians->items) = (struct gt_median_item){(uint32_t)series, part, value};
	}
}

static int visit_all(struct gt_medians *medians, visitor *visit)
{
	struct gt_median_item block[4096];
	size_t got;

	GT_EACH(item, medians->items)
		visit(&medians->series.items[item->series], item->value, item->times);
	if (!medians->spill)
		return 0;
	if (ferror(medians->spill) || fseek(medians->spill, 0, SEEK_SET))
		return gt_fail("cannot keep launch times in /tmp: %s", strerror(errno));
	while ((got = fread(block, sizeof(*block), GT_COUNT(block), medians->spill)))
		for (size_t i = 0; i < got; i++)
			visit(&medians->series.items[block[i].series], block[i].value,
			      block[i].times);
	return 0;
}

/* A bucket is 2 to the power of this wide. */
static int bucket_shift(const struct gt_median_series *series)
{
	int bits = 64 - __builtin_clzll((uint64_t)(series->high - series->low));

	return bits > __builtin_ctz(BUCKETS) ? bits - __builtin_ctz(BUCKETS) : 0;
}

static void count_in_bucket(struct gt_median_series *series, int64_t value, uint32_t times)
{
	if (series->buckets && value >= series->low && value <= series->high)
		series->buckets[(value - series->low) >> bucket_shift(series)] += times;
}

static void narrow(struct gt_median_series *series)
{
	int shift = bucket_shift(series);
	int64_t bucket = 0, last_offset = (INT64_C(1) << shift) - 1;

	while (bucket + 1 < BUCKETS &&
	       series->below + series->buckets[bucket] <= (series->count - 1) / 2)
		series->below += series->buckets[bucket++];
	series->low += bucket << shift;
	if (series->high - series->low > last_offset)
		series->high = series->low + last_offset;
}

static void look_above(struct gt_median_series *series, int64_t value, uint32_t times)
{
	if (value <= series->low)
		series->at_most += times;
	else if (value < series->next)
		series->next = value;
}

int gt_medians_solve(struct gt_medians *medians)
{
	for (;;) {
		bool open = false;

		GT_EACH(series, medians->series) {
			if (series->low < series->high) {
				series->buckets = gt_alloc(BUCKETS, sizeof(*series->buckets));
				open = true;
			}
		}
		if (!open)
			return visit_all(medians, look_above);

		int failed = visit_all(medians, count_in_bucket);

		GT_EACH(series, medians->series) {
			if (series->buckets && !failed)
				narrow(series);
			free(series->buckets);
			series->buckets = NULL;
		}
		if (failed)
			return -1;
	}
}

gt_number gt_medians_get(const struct gt_medians *medians, size_t position)
{
	if (position >= medians->series.count || !medians->series.items[position].count)
		return NAN;

	const struct gt_median_series *series = &medians->series.items[position];
	int64_t upper = series->at_most > series->count / 2 ? series->low : series->next;

	return ((gt_number)series->low + (gt_number)upper) / 2;
}

void gt_medians_free(struct gt_medians *medians)
{
	if (medians->spill)
		fclose(medians->spill);
	free(medians->series.items);
	free(medians->items.items);
	*medians = (struct gt_medians){0};
}
