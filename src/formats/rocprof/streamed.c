#include "formats/rocprof/streamed.h"

#include <math.h>
#include <string.h>

#include "base/map.h"

#define MOST_SUMS 1000000

struct sum {
	struct gt_quantity *counter;
	gt_number value;
};

struct gt_streamed_launch {
	struct gt_imported_launch launch;
	GT_ARRAY(struct sum) sums;
};

int gt_streamed_add(struct gt_streamed *streamed, struct gt_sink *sink,
		    const struct gt_imported_launch *imported, const char *counter, gt_number value)
{
	const int64_t key[] = {imported->pid, imported->device, imported->id};
	size_t position =
		gt_map_number(&streamed->positions, key, sizeof(key), streamed->launches.count);
	GT_AUTO_FREE char *name = gt_strndup(counter, strcspn(counter, "["));
	struct gt_quantity *quantity = gt_sink_quantity(sink, gt_trim(name), "");

	if (position == streamed->launches.count) {
		struct gt_imported_launch *own = &GT_PUSH(streamed->launches)->launch;

		*own = *imported;
		own->name = gt_interned(&streamed->names, imported->name);
	}
	if (!quantity)
		return -1;

	struct gt_streamed_launch *launch = &streamed->launches.items[position];

	GT_EACH(sum, launch->sums)
		if (sum->counter == quantity) {
			sum->value += value;
			return 0;
		}
	if (++streamed->sum_count > MOST_SUMS)
		return gt_lines_fail(
			&sink->file.lines,
			"the limit is %d launches times streamed counters; import a part",
			MOST_SUMS);
	*GT_PUSH(launch->sums) = (struct sum){quantity, value};
	return 0;
}

int gt_streamed_finish(struct gt_streamed *streamed, struct gt_sink *sink, bool failed)
{
	GT_EACH(launch, streamed->launches) {
		failed = failed || gt_sink_launch(sink, &launch->launch);
		GT_EACH(sum, launch->sums)
			if (isnan(sum->value))
				gt_run_notice(&sink->recorder.run, GT_WARNING, "rows-left-out",
					      "%s lacks a sample of %s, so that launch has no "
					      "value for it",
					      sink->file.lines.name, sum->counter->name);
			else if (!failed)
				gt_sink_value(sink, sum->counter, sum->value);
		free(launch->sums.items);
	}
	free(streamed->launches.items);
	gt_map_free(&streamed->positions, NULL);
	gt_interner_free(&streamed->names);
	return failed ? -1 : gt_sink_flush(sink);
}
