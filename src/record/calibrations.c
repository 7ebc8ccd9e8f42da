/* What calibrations found on the devices of a run. */
#include <inttypes.h>

#include "analysis/bound_metric.h"
#include "record/conclusion.h"
#include "run/ledger/ledger.h"

#define MOST_NAMED 4

struct standing {
	struct gt_strings passed, failed, unjudged;
	int64_t entry; /* the newest calibration behind them */
};

static void apply_findings(struct gt_run *run, size_t source, const struct gt_calibration *findings)
{
	struct gt_device *device = &run->devices.items[run->sources.items[source].device];

	GT_EACH(finding, *findings) {
		if (!finding->verdict && !gt_pairs_get(&device->properties, finding->name)) {
			gt_pairs_set(&device->properties, finding->name, finding->text);
			gt_pairs_set(&device->properties, "calibration",
				     gt_exact(finding->entry).text);
		} else if (gt_same(finding->verdict, "fail")) {
			GT_AUTO_FREE char *key = gt_format(GT_SOURCE_FAILED "%s", finding->name);

			gt_pairs_set_number(&run->sources.items[source].facts, key, finding->entry);
		}
	}
}

/* The finding that decides: a failure of the metric or of an input, else its own. Or NULL. */
static const struct gt_calibrated *finding_on(const struct gt_bound_metric *bound,
					      const struct gt_calibration *findings)
{
	GT_EACH(input, bound->formula.inputs) {
		const struct gt_calibrated *part = gt_calibration_get(findings, input->name);

		if (part && gt_same(part->verdict, "fail"))
			return part;
	}
	return gt_calibration_get(findings, bound->name);
}

/* Only metrics that were counted are in question. */
static void sort_metrics(struct standing *standing, const struct gt_run *run, size_t source,
			 struct gt_catalog *catalog, const struct gt_calibration *findings)
{
	for (size_t i = 0; catalog && i < run->metrics.count; i++) {
		struct gt_bound_metric bound;

		if (gt_bind_metric(&bound, run, source, catalog, run->metrics.items[i]) == 0 &&
		    bound.counter_count && !bound.why_absent && !bound.formula.unsupported) {
			const struct gt_calibrated *finding = finding_on(&bound, findings);
			const char *verdict = finding ? finding->verdict : NULL;
			struct gt_strings *list = &standing->unjudged;

			if (gt_same(verdict, "pass"))
				list = &standing->passed;
			if (gt_same(verdict, "fail"))
				list = &standing->failed;
			gt_strings_add(list, bound.name);
			if (finding && finding->entry > standing->entry)
				standing->entry = finding->entry;
		}
		gt_bound_metric_free(&bound);
	}
}

static void add_names(struct gt_text *text, const struct gt_strings *names, const char *state)
{
	if (names->count && text->length)
		gt_text_add(text, "; ");
	for (size_t i = 0; i < names->count && i < MOST_NAMED; i++)
		gt_text_add(text, "%s%s", i ? ", " : "", names->items[i]);
	if (names->count > MOST_NAMED)
		gt_text_add(text, " and %zu more", names->count - MOST_NAMED);
	if (names->count)
		gt_text_add(text, " %s", state);
}

static void tell_standing(struct gt_run *run, const struct standing *standing, const char *where)
{
	GT_AUTO_TEXT struct gt_text text = {0};

	add_names(&text, &standing->failed, "failed");
	add_names(&text, &standing->unjudged, "not judged");
	if (!standing->passed.count && !standing->failed.count && standing->entry <= 0)
		gt_run_notice(run, GT_INFO, "not-calibrated",
			      "these metrics are not calibrated for %s, driver and clocks; run "
			      "`gputally calibrate`",
			      where);
	else if (!text.length)
		gt_run_notice(run, GT_INFO, "calibrated",
			      "these metrics are calibrated for %s, driver and clocks (calibration "
			      "%" PRId64 ")",
			      where, standing->entry);
	else
		gt_run_notice(run, standing->failed.count ? GT_WARNING : GT_INFO,
			      standing->failed.count ? "calibration-failed" : "partly-calibrated",
			      "in calibration %" PRId64 " of %s: %s%s", standing->entry, where,
			      text.data, standing->passed.count ? "; the others passed" : "");
}

static void consult(struct gt_ledger *ledger, struct gt_run *run, size_t position)
{
	const struct gt_source *source = &run->sources.items[position];
	const struct gt_device *device = &run->devices.items[source->device];
	const struct gt_backend *backend = gt_backend_find(source->backend);
	GT_AUTO_CATALOG struct gt_catalog *catalog =
		source->chip ? gt_source_catalog(run, position) : NULL;
	GT_AUTO(gt_calibration_free) struct gt_calibration findings = {0};
	struct standing standing = {0};
	GT_AUTO_FREE char *fingerprint = gt_fingerprint(device, source);
	GT_AUTO_FREE char *where = run->devices.count > 1
					   ? gt_format("device %" PRId64, device->index)
					   : gt_strdup("this device");

	if (ledger)
		gt_ledger_calibration(ledger, fingerprint, gt_mode_names[run->mode], &findings);
	apply_findings(run, position, &findings);
	sort_metrics(&standing, run, position, catalog, &findings);
	/* A model needs no calibration, so its lack is no news. */
	if (standing.passed.count || standing.failed.count ||
	    (standing.unjudged.count && backend && !backend->only_when_named))
		tell_standing(run, &standing, where);
	gt_strings_free(&standing.passed);
	gt_strings_free(&standing.failed);
	gt_strings_free(&standing.unjudged);
}

void gt_add_calibrations(struct gt_recorder *recorder)
{
	GT_AUTO_LEDGER struct gt_ledger *own = recorder->ledger ? NULL : gt_ledger_open(false);

	for (size_t i = 0; i < recorder->run.sources.count; i++)
		consult(own ? own : recorder->ledger, &recorder->run, i);
}
