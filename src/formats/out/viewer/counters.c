/* Sampled metrics as counter tracks. */
#include "analysis/tracks.h"
#include "formats/out/viewer/layout.h"

struct counter {
	const struct gt_viewer_track *values, *holes;
	int64_t until_ns;
};

struct counters {
	struct gt_layout *layout;
	int64_t from_ns;
	GT_ARRAY(struct counter) all;
};

/* A viewer draws the last value on to the next, and a 0 in between would be a false number. */
static void mark_hole(struct gt_layout *layout, struct counter *counter, size_t device,
		      int64_t end_ns)
{
	if (!counter->holes)
		counter->holes = gt_layout_on_device(
			layout, device, GT_TRACK_OTHER,
			gt_format("%s: not sampled", counter->values->name), NULL);
	layout->viewer->slice(layout->viewer->context, counter->holes,
			      &(struct gt_slice){.name = "not sampled",
						 .category = "unsampled",
						 .start_ns = counter->until_ns,
						 .duration_ns = end_ns - counter->until_ns});
}

static void take_point(void *context, const struct gt_track *track, size_t number, int64_t start_ns,
		       int64_t end_ns, gt_number value)
{
	struct counters *counters = context;
	struct gt_layout *layout = counters->layout;

	if (end_ns <= counters->from_ns)
		return;
	while (counters->all.count <= number)
		(void)GT_PUSH(counters->all);

	struct counter *counter = &counters->all.items[number];

	start_ns = start_ns < counters->from_ns ? counters->from_ns : start_ns;
	if (!counter->values)
		counter->values = gt_layout_on_device(layout, track->device, GT_TRACK_COUNTER,
						      gt_strdup(track->metric.name), track->unit);
	else if (start_ns - counter->until_ns > end_ns - start_ns)
		mark_hole(layout, counter, track->device, start_ns);
	layout->viewer->count(layout->viewer->context, counter->values, start_ns, (double)value);
	counter->until_ns = end_ns;
}

int gt_layout_add_counters(struct gt_layout *layout, int64_t from_ns)
{
	struct counters counters = {.layout = layout, .from_ns = from_ns};
	int result = gt_tracks_read(layout->timeline->file, take_point, &counters);

	free(counters.all.items);
	return result;
}
