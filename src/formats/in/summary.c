#include "formats/in/summary.h"

#include <inttypes.h>
#include <math.h>

#include "analysis/imported.h"

#define MOST_SUMMARISED 100000000
#define WHY_ESTIMATED                                                                              \
	"the file is a summary, so single launches are filled in to match its totals and extremes"

static bool has_extremes(const struct gt_aggregate *aggregate)
{
	return aggregate->min <= aggregate->max;
}

/* The first two take the extremes. Whole numbers stay whole, and still add up. */
static gt_number fill_in(const struct gt_aggregate *aggregate, int64_t launch, int64_t launches)
{
	gt_number total = aggregate->mean * (gt_number)launches;

	if (has_extremes(aggregate) && launches > 1) {
		if (launch < 2)
			return launch ? aggregate->max : aggregate->min;
		total -= aggregate->min + aggregate->max;
		launch -= 2;
		launches -= 2;
		/* A mean that was cut to a whole number may be less than its extremes allow. */
		total = fmaxl(total, aggregate->min * (gt_number)launches);
	}
	if (aggregate->quantity && (aggregate->quantity->ratio || total != floorl(total)))
		return total / (gt_number)launches;
	return roundl(total * (gt_number)(launch + 1) / (gt_number)launches) -
	       roundl(total * (gt_number)launch / (gt_number)launches);
}

static void mark_estimates(struct gt_sink *sink, const struct gt_aggregates *aggregates)
{
	struct gt_run *run = &sink->recorder.run;

	GT_EACH(aggregate, aggregates->list) {
		const struct gt_quantity *quantity = aggregate->quantity;

		if (aggregate->min == aggregate->max)
			continue;
		gt_run_caveat(run, sink->current.source,
			      quantity ? (int64_t)sink->current.kernel : GT_UNKNOWN,
			      quantity ? quantity->name : GT_TIME_COUNTER, GT_ESTIMATED,
			      WHY_ESTIMATED);
		if (quantity && quantity->alias)
			gt_run_caveat(run, sink->current.source, (int64_t)sink->current.kernel,
				      quantity->alias->name, GT_ESTIMATED, WHY_ESTIMATED);
		if (!quantity && !has_extremes(aggregate))
			gt_pairs_set(&run->settings, GT_SETTING_SUMMARY, "means");
	}
	if (!gt_pairs_get(&run->settings, GT_SETTING_SUMMARY))
		gt_pairs_set(&run->settings, GT_SETTING_SUMMARY, "extremes");
}

int gt_add_summarised(struct gt_sink *sink, const struct gt_imported_launch *imported,
		      int64_t launches, struct gt_aggregates *aggregates)
{
	int64_t most = sink->options->most_summarised;
	int64_t values = (int64_t)aggregates->list.count / 8 + 1;

	most = most ? most : MOST_SUMMARISED;
	if (gt_sink_flush(sink))
		return -1;
	if (launches < 0)
		return gt_lines_fail(&sink->file.lines,
				     "the number of calls is not a whole number");
	if (launches > (most - sink->times.summarised) / values)
		return gt_lines_fail(
			&sink->file.lines,
			"a summary may stand for %s launches, or fewer with many metrics",
			gt_grouped((uint64_t)most).text);
	sink->times.summarised += launches * values;
	for (int64_t launch = 0; launch < launches; launch++) {
		if (gt_sink_launch(sink, imported))
			return -1;
		GT_EACH(aggregate, aggregates->list) {
			gt_number value = fill_in(aggregate, launch, launches);

			if (aggregate->quantity)
				gt_sink_value(sink, aggregate->quantity, value);
			else
				sink->current.launch.duration_ns = gt_whole_or_unknown(value);
		}
	}
	if (launches > 1)
		mark_estimates(sink, aggregates);
	aggregates->list.count = 0;
	return 0;
}
