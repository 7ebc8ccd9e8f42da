#include "analysis/overview.h"

#include <math.h>
#include <string.h>

/* A sample of a sleeping thread, taken in a gap. It counts if that thread ends the gap. */
struct sleeper {
	size_t function;
	int64_t pid, thread, start_ns, duration_ns;
};

struct sleepers {
	struct sleeper *items;
	size_t count, capacity;
};

static bool is_filtered(const struct gt_run *run)
{
	static const char *const filters[] = {"kernel", "range", "skip", "count"};

	for (size_t i = 0; i < GT_COUNT(filters); i++)
		if (gt_pairs_get(&run->settings, filters[i]))
			return true;
	return false;
}

/* Filters leave copies in, so with one the launches alone set the bounds. */
static int find_bounds(struct gt_overview *overview)
{
	const struct gt_run *run = overview->timeline->run;
	int result = gt_timeline_rewind(overview->timeline, GT_ANY_ORDER);
	struct gt_span span;

	for (size_t i = 0; i < run->devices.count; i++)
		overview->idle.devices[i].first_ns = overview->idle.devices[i].last_ns = GT_UNKNOWN;
	while (result >= 0 && (result = gt_timeline_next(overview->timeline, &span)) > 0) {
		if (overview->origin_ns == GT_UNKNOWN || span.start_ns < overview->origin_ns)
			overview->origin_ns = span.start_ns;
		if (!gt_span_is_work(&span) || (overview->filtered && span.kind == GT_SPAN_COPY))
			continue;

		struct gt_device_use *use = &overview->idle.devices[gt_span_device(run, &span)];

		if (use->first_ns == GT_UNKNOWN || span.start_ns < use->first_ns)
			use->first_ns = span.start_ns;
		if (gt_span_end(&span) > use->last_ns)
			use->last_ns = gt_span_end(&span);
	}
	return result;
}

/* A sample goes to its innermost function that has a name, within the file that it is in. */
static void add_sample(struct gt_overview *overview, struct sleepers *sleepers,
		       const struct gt_span *span, bool idle)
{
	const struct gt_frame *frames = overview->timeline->frames.items,
			      *named = &frames[span->frame];

	while (*named->function == '[' && named->caller != GT_UNKNOWN &&
	       frames[named->caller].module == named->module)
		named = &frames[named->caller];

	struct gt_total *total =
		gt_totals_add(&overview->functions, named->function, named->module, span);

	if (idle && span->asleep)
		*GT_PUSH(*sleepers) =
			(struct sleeper){(size_t)(total - overview->functions.items), span->pid,
					 span->thread, span->start_ns, span->duration_ns};
	else if (idle)
		total->idle_ns += span->duration_ns;
	overview->samples++;
}

static void blame_sleep(struct gt_overview *overview, struct sleepers *sleepers,
			const struct gt_span *work, int64_t gap_start_ns)
{
	for (size_t i = sleepers->count; i-- > 0 && sleepers->items[i].start_ns >= gap_start_ns;) {
		struct sleeper *sleeper = &sleepers->items[i];

		if (sleeper->pid != work->pid ||
		    (work->call.name && sleeper->thread != work->call.thread))
			continue;
		overview->functions.items[sleeper->function].idle_ns += sleeper->duration_ns;
		/* Another device's gap may hold it too. */
		sleeper->duration_ns = 0;
	}
}

static int gather(struct gt_overview *overview)
{
	struct gt_gap_finder *finder = gt_gap_finder_open(overview->timeline->run, &overview->idle);
	int result = gt_timeline_rewind(overview->timeline, GT_BY_START);
	struct sleepers sleepers = {0};
	struct gt_span span;

	while (result >= 0 && (result = gt_timeline_next(overview->timeline, &span)) > 0) {
		int64_t gap_ns = gt_gap_finder_add(finder, &span);

		if (gap_ns)
			blame_sleep(overview, &sleepers, &span, span.start_ns - gap_ns);
		if (span.kind == GT_SPAN_LAUNCH) {
			overview->launches++;
			overview->linked_launches += span.call.name != NULL;
		} else if (span.kind == GT_SPAN_STACK) {
			add_sample(overview, &sleepers, &span,
				   gt_gap_finder_is_idle(finder, span.start_ns));
		} else if (gt_span_is_call(&span)) {
			gt_totals_add(&overview->calls, span.name, NULL, &span);
		} else if (span.kind == GT_SPAN_COPY) {
			gt_totals_add(&overview->copies, span.name, NULL, &span);
		} else {
			gt_totals_add(&overview->ranges, span.name, NULL, &span);
		}
	}
	gt_gap_finder_close(finder);
	free(sleepers.items);
	return result;
}

struct gt_overview *gt_overview_open(struct gt_runfile *file)
{
	struct gt_overview *overview = gt_alloc(1, sizeof(*overview));

	overview->timeline = gt_timeline_open(file);
	overview->origin_ns = GT_UNKNOWN;
	overview->idle.devices = gt_alloc(file->run.devices.count, sizeof(*overview->idle.devices));
	overview->filtered = is_filtered(&file->run);
	if (!overview->timeline || find_bounds(overview) || gather(overview) ||
	    gt_gaps_explain(overview->timeline, &overview->idle)) {
		gt_overview_close(overview);
		return NULL;
	}
	gt_totals_sort(&overview->calls);
	gt_totals_sort(&overview->copies);
	gt_totals_sort(&overview->ranges);
	gt_totals_sort(&overview->functions);
	return overview;
}

void gt_overview_close(struct gt_overview *overview)
{
	if (!overview)
		return;
	gt_totals_free(&overview->calls);
	gt_totals_free(&overview->copies);
	gt_totals_free(&overview->ranges);
	gt_totals_free(&overview->functions);
	gt_timeline_close(overview->timeline);
	free(overview->idle.gaps.items);
	free(overview->idle.devices);
	free(overview);
}
