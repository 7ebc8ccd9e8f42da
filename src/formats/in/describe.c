#include "formats/in/describe.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/bound_metric.h"
#include "formats/rocprof/rows.h"
#include "metrics/chips.h"
#include "metrics/definitions.h"

/* A table shows up to this many metrics in full. Of more, it shows what fits across. */
#define MOST_SHOWN 10
#define MOST_NAMED 8

static void describe_devices(struct gt_sink *sink)
{
	struct gt_run *run = &sink->recorder.run;
	const char *arch = sink->options->arch;

	for (size_t i = 0; !sink->launch_count && i < sink->described.count; i++) {
		struct gt_device *device = &sink->described.items[i];

		device->index = device->index < 0 ? 0 : device->index;
		device->key = gt_format("%s:%" PRId64, device->vendor, device->index);
		gt_run_device(run, device);
	}
	GT_EACH(source, run->sources) {
		struct gt_device *device = &run->devices.items[source->device];

		/* A trace may describe its devices after its launches. */
		GT_EACH(described, sink->described)
			if (gt_same(described->vendor, device->vendor) &&
			    (described->index == device->index || described->index == GT_UNKNOWN))
				gt_device_merge(device, described);
		if (arch)
			gt_set_text(&device->arch, arch);
		if (!device->arch && device->name)
			device->arch = gt_chip_lookup(device->name);
		source->chip = gt_strdup(device->arch ? device->arch : gt_any_chip(device->vendor));
		if (!device->arch && gt_same(device->vendor, "amd") && sink->names.quantities.count)
			gt_run_notice(run, GT_INFO, "chip-unknown",
				      "the file does not name its chip, which some formulas need; "
				      "--arch gives it");
	}
}

/* Our own front ends mark what no hardware counted. */
static void describe_states(struct gt_run *run)
{
	for (size_t source = 0; source < run->sources.count; source++) {
		const char *word =
			gt_pairs_get(&gt_source_device(run, source)->properties, GT_STATE_COLUMN);
		int state = word ? gt_word_index(gt_state_names, GT_STATE_COUNT, word) : -1;

		if (state == GT_ESTIMATED || state == GT_SIMULATED)
			gt_run_caveat(run, source, GT_UNKNOWN, NULL, (enum gt_state)state,
				      "the run that the file was written from says so");
	}
}

static void describe_times(struct gt_sink *sink)
{
	struct gt_run *run = &sink->recorder.run;

	if (sink->times.why_false)
		gt_run_notice(run, GT_WARNING, "false-times",
			      "%s timestamps are not shown as times: %s",
			      sink->times.timed ? "some" : "the file's", sink->times.why_false);
	for (size_t source = 0;
	     source < run->sources.count && sink->times.timed && sink->times.are_means; source++)
		gt_run_caveat(run, source, GT_UNKNOWN, GT_TIME_COUNTER, GT_ESTIMATED,
			      "the file's timestamps are means over its passes");
	for (size_t source = 0; source < run->sources.count && !sink->times.timed; source++)
		gt_run_caveat(run, source, GT_UNKNOWN, GT_TIME_COUNTER, GT_NOT_COLLECTED,
			      sink->times.why_false ? "the file's timestamps are false"
						    : "the file has no times");
}

/* Only a catalog with a table of events knows all of its chip's counters. */
static void note_unknown_counters(struct gt_run *run, size_t source)
{
	const struct gt_source *of = &run->sources.items[source];
	const char *arch = run->devices.items[of->device].arch;
	GT_AUTO_CATALOG struct gt_catalog *catalog = gt_catalog_open(of->chip);
	GT_AUTO_STRINGS struct gt_strings names = {0};
	bool has_table = false;

	for (size_t i = 0; catalog && i < catalog->metrics.count; i++)
		has_table |= catalog->metrics.items[i]->block != NULL;
	GT_EACH(counter, run->counters) {
		GT_AUTO_FREE char *name = gt_strndup(counter->name, strcspn(counter->name, "["));

		if (has_table && counter->source == source && names.count <= MOST_NAMED &&
		    !gt_catalog_find(catalog, name))
			gt_strings_intern(&names, name);
	}
	if (names.count > MOST_NAMED)
		gt_set_text(&names.items[MOST_NAMED], "and more");

	GT_AUTO_FREE char *list = gt_strings_join(&names, ", ");

	if (names.count)
		gt_run_notice(run, GT_INFO, "counters-unknown",
			      "these are not known as counters of %s, so they are kept as they are "
			      "and no portable metric uses them: %s",
			      arch ? arch : "any of the vendor's chips", list);
}

static char *why_missing(const struct gt_run *run, const struct gt_bound_metric *bound)
{
	if (!gt_source_device(run, bound->source)->arch && bound->formula.unsupported)
		return gt_strdup("its formula depends on the chip, which the file does not name; "
				 "give --arch");
	return gt_strdup(bound->formula.unsupported || !bound->why_absent
				 ? "the imported file does not hold what this needs"
				 : bound->why_absent);
}

static int consider_metric(struct gt_sink *sink, size_t source, struct gt_catalog *catalog,
			   const char *name)
{
	struct gt_run *run = &sink->recorder.run;
	struct gt_bound_metric bound;
	int failed = gt_bind_metric(&bound, run, source, catalog, name);
	bool lacks_time = false;

	for (size_t i = 0; !failed && i < bound.formula.inputs.count; i++)
		lacks_time |= bound.bindings[i].kind == GT_BIND_TIME && !sink->times.timed;

	GT_AUTO_FREE char *why = failed ? NULL : why_missing(run, &bound);

	if (!failed && (bound.why_absent || bound.formula.unsupported))
		gt_run_caveat(run, source, GT_UNKNOWN, name, GT_NOT_COLLECTED, why);
	else if (!failed && !lacks_time && bound.counter_count)
		gt_strings_intern(&run->metrics, name);
	gt_bound_metric_free(&bound);
	return failed;
}

/* The portable metrics that the counters allow, and then the file's own. */
static int choose_metrics(struct gt_sink *sink)
{
	struct gt_run *run = &sink->recorder.run;
	GT_AUTO_STRINGS struct gt_strings groups = {0}, portable = {0};

	gt_strings_split(&groups, "default full", " ");

	int failed = gt_groups_expand(&groups, &portable);

	for (size_t source = 0; source < run->sources.count && !failed; source++) {
		GT_AUTO_CATALOG struct gt_catalog *catalog = gt_source_catalog(run, source);

		failed = !catalog;
		GT_EACH(name, portable)
			failed = failed || consider_metric(sink, source, catalog, *name);
	}

	size_t derived = run->metrics.count;

	GT_EACH(quantity, sink->names.quantities)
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
	return failed ? -1 : 0;
}

int gt_describe_run(struct gt_sink *sink)
{
	describe_devices(sink);
	describe_states(&sink->recorder.run);
	describe_times(sink);
	for (size_t source = 0; source < sink->recorder.run.sources.count; source++)
		note_unknown_counters(&sink->recorder.run, source);
	if (!sink->launch_count)
		gt_run_notice(&sink->recorder.run, GT_WARNING, "no-launches",
			      "this describes devices and holds no launches; import it together "
			      "with the file that has them");
	return choose_metrics(sink);
}
