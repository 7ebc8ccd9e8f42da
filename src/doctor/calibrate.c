#include "doctor/calibrate.h"

#include <inttypes.h>
#include <math.h>

#include "doctor/fault.h"
#include "metrics/catalog.h"
#include "metrics/definitions.h"

#define DEFAULT_LIMIT_NS (120 * GT_NS_PER_S)
#define MOST_REPEATS 64

const char *const gt_verdict_names[GT_VERDICT_COUNT] = {"pass", "fail", "blind", "unsupported"};

/* The name under which the data has answers for `name`. */
static const char *meaning_of(const struct gt_suite *suite, struct gt_catalog *catalog,
			      const char *name, gt_number *scale)
{
	const char *portable = gt_same_as(&suite->facts, name, scale);

	GT_EACH(metric, catalog->metrics)
		if (!portable && (*metric)->kind == GT_METRIC_PORTABLE &&
		    gt_same((*metric)->formula, name))
			portable = (*metric)->name;
	return portable ? portable : name;
}

static void add_checks(struct gt_calibrator *calibrator, struct gt_catalog *catalog,
		       const char *name)
{
	struct gt_suite *suite = &calibrator->suite;
	struct gt_check check = {
		.metric = name, .expected = NAN, .least = NAN, .most = NAN, .got = NAN};
	const char *meaning = meaning_of(suite, catalog, name, &check.scale);
	size_t before = calibrator->checks.count;

	GT_EACH(kernel, suite->kernels) {
		const struct gt_yaml *answers = gt_yaml_child(kernel->data, "checks");
		const struct gt_yaml *own = gt_yaml_child(answers, name);

		check.data = own ? own : gt_yaml_child(answers, meaning);
		if (!check.data)
			continue;
		check.kernel = kernel;
		kernel->chosen |=
			gt_known_can_see(suite, kernel, kernel->data) &&
			gt_known_can_see(suite, kernel, check.data) &&
			(gt_same(meaning, "work_items") || gt_fact(&suite->facts, "may_count") > 0);
		*GT_PUSH(calibrator->checks) = check;
	}
	if (calibrator->checks.count == before)
		*GT_PUSH(calibrator->checks) = check;
}

static int choose_kernels(struct gt_calibrator *calibrator)
{
	GT_AUTO_CATALOG struct gt_catalog *catalog = gt_catalog_open(calibrator->source.chip);
	struct gt_suite *suite = &calibrator->suite;
	bool any = false;

	if (!catalog)
		return -1;
	GT_EACH(name, calibrator->metrics)
		add_checks(calibrator, catalog, *name);
	GT_EACH(kernel, suite->kernels) {
		kernel->chosen |= calibrator->wants_peaks && gt_yaml_child(kernel->data, "peaks");
		any |= kernel->chosen;
	}
	/* The session still has to say which names exist, and which the device lacks. */
	suite->kernels.items[0].chosen |= !any;
	return 0;
}

static int start_trial(struct gt_calibrator *calibrator, struct gt_request request)
{
	int64_t repeats = gt_clamp(request.counting.per_kernel, 1, MOST_REPEATS);

	request.command = request.where.devices = (struct gt_strings){0};
	request.counting.metrics = calibrator->metrics;
	request.counting.mode = calibrator->suite.facts.mode;
	request.where.backend = calibrator->source.backend;
	request.limits.timeout_ns =
		request.limits.timeout_ns ? request.limits.timeout_ns : DEFAULT_LIMIT_NS;
	gt_strings_add(&request.where.devices, gt_exact(calibrator->device.index).text);

	int failed = gt_suite_command(&calibrator->suite, repeats, &request.command) ||
		     gt_trial_start(&calibrator->trial, &request);

	gt_strings_free(&request.command);
	gt_strings_free(&request.where.devices);
	return failed ? -1 : 0;
}

int gt_calibrator_start(struct gt_calibrator *calibrator, const struct gt_device *device,
			const struct gt_source *source, const struct gt_request *request)
{
	const struct gt_strings everything = {(char *[]){(char *)"full"}, 1, 1};

	*calibrator = (struct gt_calibrator){
		.device = {.index = device->index, .key = gt_strdup(device->key)},
		.source = {.backend = gt_strdup(source->backend), .chip = gt_strdup(source->chip)},
		.entry = GT_UNKNOWN,
	};
	gt_device_merge(&calibrator->device, device);
	if (gt_suite_init(&calibrator->suite, &calibrator->device, &calibrator->source) ||
	    gt_groups_expand(request->counting.metrics.count ? &request->counting.metrics
							     : &everything,
			     &calibrator->metrics))
		return -1;
	calibrator->suite.facts.mode = request->counting.mode;
	if (!request->counting.mode && gt_fact(&calibrator->suite.facts, "samples_unasked") > 0)
		calibrator->suite.facts.mode = GT_MODE_SAMPLE;
	calibrator->wants_peaks = gt_fact(&calibrator->suite.facts, "measures_peaks") > 0 &&
				  (!request->counting.metrics.count ||
				   gt_strings_find(&request->counting.metrics, "roofline") >= 0);
	return choose_kernels(calibrator) ? -1 : start_trial(calibrator, *request);
}

int gt_calibrator_finish(struct gt_calibrator *calibrator)
{
	if (gt_trial_finish(&calibrator->trial))
		return -1;
	if (gt_run_exit_status(&calibrator->trial.file->run))
		calibrator->failure = gt_trial_ending(&calibrator->trial);
	return gt_calibrator_judge(calibrator, calibrator->trial.file);
}

static void count_verdicts(const struct gt_calibrator *calibrator, int64_t *counts)
{
	GT_EACH(name, calibrator->metrics) {
		const struct gt_calibrated *finding =
			gt_calibration_get(&calibrator->findings, *name);
		int verdict = finding ? gt_word_index(gt_verdict_names, GT_VERDICT_COUNT,
						      finding->verdict)
				      : GT_BLIND;

		counts[verdict < 0 ? GT_BLIND : verdict]++;
	}
}

bool gt_calibrator_is_negative(const struct gt_calibrator *calibrator)
{
	GT_EACH(check, calibrator->checks)
		if (check->verdict == GT_FAIL || check->lost)
			return true;
	return calibrator->failure != NULL;
}

char *gt_calibrator_outcome(const struct gt_calibrator *calibrator)
{
	static const char *const words[GT_VERDICT_COUNT] = {"passed", "failed", "not judged",
							    "unsupported"};
	int64_t counts[GT_VERDICT_COUNT] = {0};
	struct gt_text text = {0};

	count_verdicts(calibrator, counts);
	gt_text_add(&text, "of %zu metric%s,", calibrator->metrics.count,
		    calibrator->metrics.count == 1 ? "" : "s");
	for (size_t i = 0, shown = 0; i < GT_VERDICT_COUNT; i++)
		if (counts[i])
			gt_text_add(&text, "%s %" PRId64 " %s", shown++ ? "," : "", counts[i],
				    words[i]);
	if (calibrator->failure)
		gt_text_add(&text, "; the known kernels' program %s", calibrator->failure);
	return text.data;
}

int gt_calibrator_record(struct gt_calibrator *calibrator, struct gt_ledger *ledger)
{
	const struct gt_device *device = &calibrator->device;
	const char *mode = gt_mode_names[calibrator->trial.file->run.mode];
	GT_AUTO_FREE char *text =
		gt_format("calibrate %s (%s, %s)", device->name ? device->name : device->key,
			  calibrator->source.backend, mode);
	GT_AUTO_FREE char *outcome = gt_calibrator_outcome(calibrator);

	calibrator->entry = gt_ledger_add_calibration(
		ledger, device,
		&(struct gt_calibration_entry){.fingerprint = calibrator->fingerprint,
					       .mode = mode,
					       .text = text,
					       .outcome = outcome,
					       .negative = gt_calibrator_is_negative(calibrator)},
		&calibrator->findings);
	return calibrator->entry < 0 ? -1 : 0;
}

void gt_calibrator_free(struct gt_calibrator *calibrator)
{
	gt_trial_free(&calibrator->trial);
	GT_EACH(check, calibrator->checks) {
		free(check->unit);
		free(check->why);
	}
	free(calibrator->checks.items);
	gt_calibration_free(&calibrator->findings);
	gt_suite_free(&calibrator->suite);
	gt_strings_free(&calibrator->metrics);
	gt_device_free(&calibrator->device);
	free(calibrator->source.backend);
	free(calibrator->source.chip);
	free(calibrator->fingerprint);
	free(calibrator->failure);
}
