#include "backends/levels.h"

#include <math.h>

#include "base/shared/clock.h"

static const struct {
	const char *name, *unit, *description;
} kinds[GT_LEVEL_KIND_COUNT] = {
	[GT_LEVEL_BUSY] = {"busy", "percent", "The share of the time in which the GPU had work."},
	[GT_LEVEL_MEMORY_BUSY] = {"memory_busy", "percent",
				  "The share of the time in which its memory was read or written."},
	[GT_LEVEL_MEMORY_USED] = {"memory_used", "bytes", "Device memory that is allocated."},
	[GT_LEVEL_POWER] = {"power", "watts", "The power that the GPU draws."},
	[GT_LEVEL_TEMPERATURE] = {"temperature", "celsius", "The temperature of the chip."},
	[GT_LEVEL_CLOCK] = {"clock", "hertz", "The clock of the shaders."},
};

const char *gt_level_description(const char *name)
{
	for (size_t i = 0; i < GT_LEVEL_KIND_COUNT; i++)
		if (gt_same(kinds[i].name, name))
			return kinds[i].description;
	return NULL;
}

/* One pass of ratios, in the order of the kinds. */
int gt_levels_plan(struct gt_sampling_plan *plan, struct gt_catalog *catalog,
		   const struct gt_strings *metrics, const struct gt_machine *machine,
		   const struct gt_device *device)
{
	struct gt_pass *pass = GT_PUSH(plan->plan.passes);

	(void)metrics;
	(void)device;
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
