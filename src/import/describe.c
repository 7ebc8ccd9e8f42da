#include "import/describe.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/gauge.h"
#include "analysis/imported.h"

/* A table shows up to this many metrics in full. Of more, it shows what fits across. */
#define MOST_SHOWN 10
#define MOST_NAMED 8

static void describe_devices(struct gt_sink *sink)
{
	struct gt_run *run = &sink->run;
	const char *arch = sink->options->arch;

	for (size_t i = 0; !sink->launch_count && i < sink->described.count; i++) {
		struct gt_device *device = &sink->described.items[i];

		device->index = device->index < 0 ? 0 : device->index;
		device->key = gt_format("%s:%" PRId64, device->vendor, device->index);
		gt_run_device(run, device);
	}
	GT_EACH(source, run->sources) {
		struct gt_device *device = &run->devices.items[source->device];

		if (arch)
			gt_metric_set(&device->arch, arch);
		source->chip = gt_strdup(device->arch ? device->arch : gt_any_chip(device->vendor));
		if (!device->arch && gt_same(device->vendor, "amd") && sink->quantities.count)
			gt_run_notice(run, GT_INFO, "chip-unknown",
				      "the file does not name its chip, which some formulas need; "
				      "`gputally import --arch` gives it");
	}
}

static void describe_times(struct gt_sink *sink)
{
	struct gt_run *run = &sink->run;

	if (sink->why_false)
		gt_run_notice(run, GT_WARNING, "false-times",
			      "%s timestamps are not shown as times: %s",
			      sink->timed ? "some" : "the file's", sink->why_false);
	for (size_t source = 0; source < run->sources.count && sink->timed && sink->has_mean_times;
	     source++)
		gt_run_caveat(run, source, GT_UNKNOWN, GT_TIME_COUNTER, GT_ESTIMATED,
			      "the file's timestamps are means over its passes");
	for (size_t source = 0; source < run->sources.count && !sink->timed; source++)
		gt_run_caveat(run, source, GT_UNKNOWN, GT_TIME_COUNTER, GT_NOT_COLLECTED,
			      sink->why_false ? "the file's timestamps are false"
					      : "the file has no times");
}

/* Only a catalog with a table of events knows all of its chip's counters. */
static void note_unknown_counters(struct gt_run *run, size_t source)
{
	const struct gt_source *of = &run->sources.items[source];
	const char *arch = run->devices.items[of->device].arch;
	struct gt_catalog *catalog = gt_catalog_open(of->chip);
	struct gt_strings names = {0};
	bool has_table = false;

	for (size_t i = 0; catalog && i < catalog->metrics.count; i++)
		has_table |= catalog->metrics.items[i]->block != NULL;
	GT_EACH(counter, run->counters) {
		char *name = gt_strndup(counter->name, strcspn(counter->name, "["));

		if (has_table && counter->source == source && names.count <= MOST_NAMED &&
		    !gt_catalog_find(catalog, name))
			gt_strings_intern(&names, name);
		free(name);
	}
	if (names.count > MOST_NAMED)
		gt_metric_set(&names.items[MOST_NAMED], "and more");

	char *list = gt_strings_join(&names, ", ");

	if (names.count)
		gt_run_notice(run, GT_INFO, "counters-unknown",
			      "these are not known as counters of %s, so they are kept as they are "
			      "and no portable metric uses them: %s",
			      arch ? arch : "any of the vendor's chips", list);
	free(list);
	gt_strings_free(&names);
	gt_catalog_close(catalog);
}

/* Counters of launches that do not match must not meet in one formula. */
static void doubt_unmatched(struct gt_run *run, const struct gt_gauge *gauge, const bool *unmatched,
			    const struct gt_sink *sink)
{
	int64_t attempt = GT_UNKNOWN;
	bool spans_passes = false;

	GT_EACH(input, gauge->formula.inputs) {
		const struct gt_quantity *quantity =
			gt_map_get(sink->quantity_names, input->name, strlen(input->name));

		if (!quantity || quantity->part == SIZE_MAX)
			continue;
		spans_passes |= attempt != GT_UNKNOWN &&
				attempt != sink->parts.items[quantity->part].attempt;
		attempt = sink->parts.items[quantity->part].attempt;
	}
	for (size_t i = 0; spans_passes && i < run->kernels.count; i++)
		if (unmatched[i] && run->kernels.items[i].source == gauge->source)
			gt_run_caveat(run, gauge->source, (int64_t)i, gauge->name, GT_SUSPECT,
				      "its counters come from passes that launched this kernel a "
				      "different number of times");
}

static int judge_metric(struct gt_sink *sink, size_t source, struct gt_catalog *catalog,
			const char *name, const bool *unmatched)
{
	struct gt_run *run = &sink->run;
	struct gt_gauge gauge;
	int failed = gt_gauge_init(&gauge, run, source, catalog, name);
	bool lacks_time = false;

	for (size_t i = 0; !failed && i < gauge.formula.inputs.count; i++)
		lacks_time |= gauge.feeds[i].kind == GT_FEED_TIME && !sink->timed;
	if (!failed && (gauge.why_absent || gauge.formula.unsupported))
		gt_run_caveat(run, source, GT_UNKNOWN, name, GT_NOT_COLLECTED,
			      "the imported file does not hold what this needs");
	else if (!failed && !lacks_time && gauge.counter_count)
		gt_strings_intern(&run->metrics, name);
	if (!failed && unmatched)
		doubt_unmatched(run, &gauge, unmatched, sink);
	gt_gauge_free(&gauge);
	return failed;
}

/* The portable metrics that the counters allow, and then the file's own. */
static int choose_metrics(struct gt_sink *sink, const bool *unmatched)
{
	struct gt_run *run = &sink->run;
	struct gt_strings groups = {0}, portable = {0};

	gt_strings_split(&groups, "default full", " ");

	int failed = gt_groups_expand(&groups, &portable);

	for (size_t source = 0; source < run->sources.count && !failed; source++) {
		struct gt_catalog *catalog = gt_source_catalog(run, source);

		failed = !catalog;
		GT_EACH(name, portable)
			failed = failed || judge_metric(sink, source, catalog, *name, unmatched);
		gt_catalog_close(catalog);
	}

	size_t derived = run->metrics.count;

	GT_EACH(quantity, sink->quantities)
		if (!(*quantity)->hidden && (*quantity)->counters.count &&
		    (gt_strings_find(&portable, (*quantity)->name) < 0))
			gt_strings_add(&run->metrics, (*quantity)->name);
	if (run->metrics.count > MOST_SHOWN) {
		gt_strings_add(&run->request, "default");
		gt_run_notice(run, GT_INFO, "more-metrics",
			      "the run has %zu portable metrics and %s of the file's own. A table "
			      "shows a few: choose with -e, or see all with -f csv",
			      derived, gt_grouped(run->metrics.count - derived).text);
	}
	for (size_t i = 0; run->metrics.count <= MOST_SHOWN && i < run->metrics.count; i++)
		gt_strings_add(&run->request, run->metrics.items[i]);
	gt_strings_free(&groups);
	gt_strings_free(&portable);
	return failed ? -1 : 0;
}

int gt_describe_run(struct gt_sink *sink, const bool *unmatched)
{
	describe_devices(sink);
	describe_times(sink);
	for (size_t source = 0; source < sink->run.sources.count; source++)
		note_unknown_counters(&sink->run, source);
	if (!sink->launch_count)
		gt_run_notice(&sink->run, GT_WARNING, "no-launches",
			      "this describes devices and holds no launches; import it together "
			      "with the file that has them");
	return choose_metrics(sink, unmatched);
}
