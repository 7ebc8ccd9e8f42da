#include "analysis/overview.h"

#include <math.h>
#include <string.h>

#include "analysis/gaps.h"
#include "base/map.h"

const char *const gt_idle_cause_names[GT_IDLE_CAUSE_COUNT] = {"host",   "calls",  "waits",
							      "launch", "queued", "unknown"};

/* A sample of a sleeping thread, taken in a gap. It counts if that thread ends the gap. */
struct sleeper {
	size_t function;
	int64_t pid, thread, start_ns, duration_ns;
};

struct sleepers {
	struct sleeper *items;
	size_t count, capacity;
};

enum gt_idle_cause gt_main_cause(const int64_t causes[GT_IDLE_CAUSE_COUNT])
{
	int largest = 0;

	for (int i = 1; i < GT_IDLE_CAUSE_COUNT; i++)
		if (causes[i] > causes[largest])
			largest = i;
	return (enum gt_idle_cause)largest;
}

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
		overview->devices[i].first_ns = overview->devices[i].last_ns = GT_UNKNOWN;
	while (result >= 0 && (result = gt_timeline_next(overview->timeline, &span)) > 0) {
		if (overview->origin_ns == GT_UNKNOWN || span.start_ns < overview->origin_ns)
			overview->origin_ns = span.start_ns;
		if (!gt_span_is_work(&span) || (overview->filtered && span.kind == GT_SPAN_COPY))
			continue;

		struct gt_device_use *use = &overview->devices[gt_span_device(run, &span)];

		if (use->first_ns == GT_UNKNOWN || span.start_ns < use->first_ns)
			use->first_ns = span.start_ns;
		if (gt_span_end(&span) > use->last_ns)
			use->last_ns = gt_span_end(&span);
	}
	return result;
}

/* The timeline holds each name once, so its address is a key. */
static struct gt_total *add_to(struct gt_totals *totals, const char *name, const char *module,
			       const struct gt_span *span)
{
	const uintptr_t key[] = {(uintptr_t)name, (uintptr_t)module, span->asleep};
	ptrdiff_t known = gt_map_claim(&totals->positions, key, sizeof(key), totals->count);
	struct gt_total *total = known < 0 ? GT_PUSH(*totals) : &totals->items[known];

	total->name = name;
	total->module = module;
	total->asleep = span->asleep;
	total->count++;
	total->ns += span->duration_ns;
	total->longest_ns = fmaxl(total->longest_ns, span->duration_ns);
	total->bytes += span->bytes < 0 ? NAN : (gt_number)span->bytes;
	return total;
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

	struct gt_total *total = add_to(&overview->functions, named->function, named->module, span);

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
	struct gt_gap_finder *finder = gt_gap_finder_open(overview);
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
		} else {
			add_to(gt_span_is_call(&span)      ? &overview->calls
			       : span.kind == GT_SPAN_COPY ? &overview->copies
							   : &overview->ranges,
			       span.name, NULL, &span);
		}
	}
	gt_gap_finder_close(finder);
	free(sleepers.items);
	return result;
}

static int longest_first(const void *left, const void *right)
{
	const struct gt_total *a = left, *b = right;

	if (a->idle_ns != b->idle_ns)
		return a->idle_ns < b->idle_ns ? 1 : -1;
	return a->ns != b->ns ? (a->ns < b->ns ? 1 : -1) : strcmp(a->name, b->name);
}

static void sort(struct gt_totals *totals)
{
	if (totals->count)
		qsort(totals->items, totals->count, sizeof(*totals->items), longest_first);
}

struct gt_overview *gt_overview_open(struct gt_runfile *file)
{
	struct gt_overview *overview = gt_alloc(1, sizeof(*overview));

	overview->timeline = gt_timeline_open(file);
	overview->origin_ns = GT_UNKNOWN;
	overview->devices = gt_alloc(file->run.devices.count, sizeof(*overview->devices));
	overview->filtered = is_filtered(&file->run);
	if (!overview->timeline || find_bounds(overview) || gather(overview) ||
	    gt_gaps_explain(overview)) {
		gt_overview_close(overview);
		return NULL;
	}
	sort(&overview->calls);
	sort(&overview->copies);
	sort(&overview->ranges);
	sort(&overview->functions);
	return overview;
}

static void free_totals(struct gt_totals *totals)
{
	gt_map_free(&totals->positions, NULL);
	free(totals->items);
}

void gt_overview_close(struct gt_overview *overview)
{
	if (!overview)
		return;
	free_totals(&overview->calls);
	free_totals(&overview->copies);
	free_totals(&overview->ranges);
	free_totals(&overview->functions);
	gt_timeline_close(overview->timeline);
	free(overview->gaps.items);
	free(overview->devices);
	free(overview);
}
