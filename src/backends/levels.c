#include "backends/levels.h"

#include <math.h>

#include "base/shared/clock.h"

static const struct {
	const char *name, *unit;
} kinds[GT_LEVEL_KIND_COUNT] = {
	[GT_LEVEL_BUSY] = {"busy", "percent"},
	[GT_LEVEL_MEMORY_BUSY] = {"memory_busy", "percent"},
	[GT_LEVEL_MEMORY_USED] = {"memory_used", "bytes"},
	[GT_LEVEL_POWER] = {"power", "watts"},
	[GT_LEVEL_TEMPERATURE] = {"temperature", "celsius"},
	[GT_LEVEL_CLOCK] = {"clock", "hertz"},
};

/* One pass of ratios, in the order of the kinds. */
int gt_levels_plan(struct gt_sampling_plan *plan, struct gt_catalog *catalog,
		   const struct gt_strings *metrics, const struct gt_machine *machine)
{
	struct gt_pass *pass = GT_PUSH(plan->plan.passes);

	(void)metrics;
	(void)machine;
	pass->replays = 1;
	for (size_t i = 0; i < GT_LEVEL_KIND_COUNT; i++) {
		struct gt_metric *metric =
			gt_catalog_define(catalog, kinds[i].name, GT_METRIC_COUNTER);

		metric->ratio = true;
		gt_set_text(&metric->unit, kinds[i].unit);
		gt_strings_add(&pass->counters, kinds[i].name);
	}
	return 0;
}

static void blank(double *levels)
{
	for (size_t i = 0; i < GT_LEVEL_KIND_COUNT; i++)
		levels[i] = NAN;
}

int gt_levels_start(void *state, size_t pass, int64_t interval_ns)
{
	struct gt_level_reader *reader = state;
	double levels[GT_LEVEL_KIND_COUNT];

	blank(levels);
	(void)pass;
	(void)interval_ns;
	reader->last_ns = gt_real_now_ns();
	reader->read(reader, levels, 0);
	return 0;
}

int gt_levels_read(void *state, const struct gt_sample_sink *sink)
{
	struct gt_level_reader *reader = state;
	double levels[GT_LEVEL_KIND_COUNT];
	int64_t now = gt_real_now_ns();

	blank(levels);
	reader->read(reader, levels, now - reader->last_ns);
	sink->take(sink->context, reader->last_ns, now, levels);
	reader->last_ns = now;
	return 0;
}
