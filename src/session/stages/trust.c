/* Whether to believe the run: what calibrations found, and the trust checks. */
#include "analysis/trust.h"

#include <inttypes.h>

#include "calibrate/suite.h"
#include "session/stage.h"
#include "store/ledger.h"

#define MOST_NAMED 4

struct standing {
	struct gt_strings passed, failed, unjudged;
	int64_t entry; /* the newest calibration behind them */
};

/* A reason that the run has already is nearer to the cause, and is left to speak. */
static void doubt(struct gt_run *run, size_t source, struct gt_catalog *catalog,
		  const struct gt_calibrated *finding)
{
	char *why = gt_format("it failed calibration %" PRId64
			      ", of which `gputally log --kind calibration` tells more",
			      finding->entry);
	struct gt_gauge gauge;

	if (gt_gauge_init(&gauge, run, source, catalog, finding->name) ||
	    !gt_has_suspect_input(run, &gauge, GT_UNKNOWN))
		gt_run_suspect(run, source, GT_UNKNOWN, finding->name, why);
	gt_gauge_free(&gauge);
	free(why);
}

static void apply_findings(struct gt_run *run, size_t source, struct gt_catalog *catalog,
			   const struct gt_calibration *findings)
{
	struct gt_device *device = &run->devices.items[run->sources.items[source].device];

	GT_EACH(finding, *findings) {
		if (!finding->verdict && !gt_pairs_get(&device->properties, finding->name)) {
			gt_pairs_set(&device->properties, finding->name, finding->text);
			gt_pairs_set(&device->properties, "calibration",
				     gt_exact(finding->entry).text);
		} else if (catalog && gt_same(finding->verdict, "fail")) {
			doubt(run, source, catalog, finding);
		}
	}
}

/* The finding that decides: a failure of the metric or of an input, else its own. Or NULL. */
static const struct gt_calibrated *finding_on(const struct gt_gauge *gauge,
					      const struct gt_calibration *findings)
{
	GT_EACH(input, gauge->formula.inputs) {
		const struct gt_calibrated *part = gt_calibration_get(findings, input->name);

		if (part && gt_same(part->verdict, "fail"))
			return part;
	}
	return gt_calibration_get(findings, gauge->name);
}

/* Only metrics that were counted are in question. */
static void sort_metrics(struct standing *standing, const struct gt_run *run, size_t source,
			 struct gt_catalog *catalog, const struct gt_calibration *findings)
{
	for (size_t i = 0; catalog && i < run->metrics.count; i++) {
		struct gt_gauge gauge;

		if (gt_gauge_init(&gauge, run, source, catalog, run->metrics.items[i]) == 0 &&
		    gauge.counter_count && !gauge.why_absent && !gauge.formula.unsupported) {
			const struct gt_calibrated *finding = finding_on(&gauge, findings);
			const char *verdict = finding ? finding->verdict : NULL;

			gt_strings_add(gt_same(verdict, "pass")   ? &standing->passed
				       : gt_same(verdict, "fail") ? &standing->failed
								  : &standing->unjudged,
				       gauge.name);
			if (finding && finding->entry > standing->entry)
				standing->entry = finding->entry;
		}
		gt_gauge_free(&gauge);
	}
}

static void add_names(struct gt_text *text, const struct gt_strings *names, const char *state)
{
	for (size_t i = 0; i < names->count && i < MOST_NAMED; i++)
		gt_text_add(text, "%s%s", i ? ", " : text->length ? "; " : "", names->items[i]);
	if (names->count > MOST_NAMED)
		gt_text_add(text, " and %zu more", names->count - MOST_NAMED);
	if (names->count)
		gt_text_add(text, " %s", state);
}

static void tell_standing(struct gt_run *run, const struct standing *standing, const char *where)
{
	struct gt_text text = {0};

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
	free(text.data);
}

static void consult(struct gt_ledger *ledger, struct gt_run *run, size_t position)
{
	const struct gt_source *source = &run->sources.items[position];
	const struct gt_device *device = &run->devices.items[source->device];
	const struct gt_backend *backend = gt_backend_find(source->backend);
	struct gt_catalog *catalog = source->chip ? gt_source_catalog(run, position) : NULL;
	struct gt_calibration findings = {0};
	struct standing standing = {0};
	struct gt_facts facts;
	char *fingerprint = gt_facts_init(&facts, device, source) ? NULL : gt_fingerprint(&facts);
	char *where = run->devices.count > 1 ? gt_format("device %" PRId64, device->index)
					     : gt_strdup("this device");

	if (ledger && fingerprint)
		gt_ledger_calibration(ledger, fingerprint, run->mode, &findings);
	apply_findings(run, position, catalog, &findings);
	sort_metrics(&standing, run, position, catalog, &findings);
	/* A model needs no calibration, so its lack is no news. */
	if (standing.passed.count || standing.failed.count ||
	    (standing.unjudged.count && backend && !backend->only_when_named))
		tell_standing(run, &standing, where);
	gt_strings_free(&standing.passed);
	gt_strings_free(&standing.failed);
	gt_strings_free(&standing.unjudged);
	gt_calibration_free(&findings);
	gt_catalog_close(catalog);
	gt_facts_free(&facts);
	free(fingerprint);
	free(where);
}

static void consult_calibrations(struct gt_session *session)
{
	struct gt_ledger *own = session->ledger ? NULL : gt_ledger_open(false);

	for (size_t i = 0; i < session->run.sources.count; i++)
		consult(own ? own : session->ledger, &session->run, i);
	gt_ledger_close(own);
}

static int check(struct gt_session *session, void **state)
{
	struct gt_run *run = &session->run;

	(void)state;
	/* A calibration judges for itself, and must not be swayed by the last. */
	if (session->request->trial || !run->sources.count)
		return 0;
	consult_calibrations(session);
	if (session->write_failure || !run->counters.count)
		return 0;

	struct gt_runfile *file = gt_runfile_open(session->file);

	if (!file || gt_trust_check(file, run))
		gt_run_notice(run, GT_WARNING, "not-checked",
			      "the trust checks could not be made: %s", gt_error());
	gt_runfile_close(file);
	return 0;
}

const struct gt_stage gt_stage_trust = {.order = 92, .at = {[GT_AFTER_RECORDING] = check}};
