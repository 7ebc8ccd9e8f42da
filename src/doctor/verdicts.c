/* From the run of the known kernels to verdicts: on each check, each metric, and each counter. */
#include <math.h>
#include <string.h>

#include "analysis/bound_metric.h"
#include "analysis/summary.h"
#include "backends/backend.h"
#include "doctor/calibrate.h"

/* An estimate with a wider bound than this could hide a wrong counter. */
#define WIDEST_USEFUL_ERROR 0.3L
/* A counter of a metric that passed. That lifts an old failure, and is no pass of its own. */
#define CLEARED "cleared"
/* A formula with no value. */
#define UNKNOWN "0 / 0"

static gt_number number(const struct gt_calibrator *calibrator, const struct gt_check *check,
			const char *key, gt_number otherwise)
{
	const char *formula = gt_yaml_text(check->data, key);

	return formula ? gt_known_number(&calibrator->suite, check->kernel, formula) : otherwise;
}

static void work_out_answer(const struct gt_calibrator *calibrator, struct gt_check *check)
{
	gt_number time_ns =
		check->timed ? check->counted_ns / (gt_number)check->timed : check->slowest_ns;

	gt_pairs_set(&check->kernel->sizes, "time_ns",
		     time_ns > 0 ? gt_exact(time_ns).text : UNKNOWN);

	gt_number expected = number(calibrator, check, "expect", NAN);

	gt_pairs_set(&check->kernel->sizes, "expected",
		     isnan(expected) ? UNKNOWN : gt_exact(expected).text);

	gt_number factor = number(calibrator, check, "factor", 1);
	gt_number share = number(calibrator, check, "within", 0) / 100;
	gt_number slack = number(calibrator, check, "slack", 0);
	gt_number least =
		number(calibrator, check, "least", expected / factor * (1 - share) - slack);

	check->expected = expected / check->scale;
	check->least = (least < 0 ? 0 : least) / check->scale;
	check->most = number(calibrator, check, "most", expected * factor * (1 + share) + slack) /
		      check->scale;
}

static void decide(struct gt_check *check, enum gt_verdict verdict, char *why)
{
	free(check->why);
	check->verdict = verdict;
	check->why = why;
}

static void declare_blind(struct gt_check *check, const struct gt_yaml *subject)
{
	const char *why = gt_yaml_text(subject, "blind");

	decide(check, GT_BLIND,
	       gt_strdup(gt_or(why, "its answer needs a time or size that is not known")));
}

static void compare(struct gt_check *check, const struct gt_value *value)
{
	gt_number error = isnan(value->error) ? 0 : value->error;
	bool fits =
		check->got >= check->least * (1 - error) && check->got <= check->most * (1 + error);
	/* Near zero an estimate has a large relative error, and may still be sure to fit. */
	bool is_sure = check->got + value->margin <= check->most &&
		       fmaxl(check->got - value->margin, 0) >= check->least;
	const char *unit = check->unit;

	if (value->state == GT_UNDEFINED || isnan(check->got))
		decide(check, GT_FAIL, gt_format("it has no value: %s", value->why));
	else if (error > WIDEST_USEFUL_ERROR && !is_sure)
		decide(check, GT_BLIND,
		       gt_strdup("the kernel is too short for its samples to judge"));
	else if (!fits)
		decide(check, GT_FAIL,
		       gt_format("it read %s where %s to %s is right%s%s",
				 gt_scaled(check->got, unit).text,
				 gt_scaled(check->least, unit).text,
				 gt_scaled(check->most, unit).text,
				 value->state == GT_SUSPECT ? "; " : "",
				 value->state == GT_SUSPECT ? value->why : ""));
	else if (value->state == GT_SUSPECT)
		decide(check, GT_BLIND, gt_strdup(value->why));
	else
		decide(check, GT_PASS, NULL);
}

static void judge(const struct gt_calibrator *calibrator, struct gt_check *check,
		  const struct gt_value *value)
{
	work_out_answer(calibrator, check);
	check->got = value->state == GT_SUSPECT ? value->raw : value->value;
	check->lost = value->state == GT_NOT_COLLECTED;
	if (check->lost)
		decide(check, GT_BLIND, gt_strdup(value->why));
	else if (isnan(check->least + check->most))
		declare_blind(check, check->data);
	else
		compare(check, value);
}

static bool is_row_of(const struct gt_row *row, const struct gt_known *kernel)
{
	const char *name = row->name ? strstr(row->name, GT_KNOWN_PREFIX) : NULL;

	if (!name || !gt_starts_with(name + strlen(GT_KNOWN_PREFIX), kernel->data->key))
		return false;
	return strchr(" (.", name[strlen(GT_KNOWN_PREFIX) + strlen(kernel->data->key)]) != NULL;
}

static const struct gt_value *value_in(const struct gt_summary *summary, const struct gt_row *row,
				       const char *metric)
{
	for (size_t i = 0; i < summary->columns.count; i++)
		if (gt_same(summary->columns.items[i].name, metric))
			return &row->values[i];
	return NULL;
}

/* Sets what holds for a check before any kernel is looked at, and says whether it is still open. */
static bool open_check(const struct gt_calibrator *calibrator, struct gt_check *check)
{
	const struct gt_suite *suite = &calibrator->suite;

	if (!check->kernel)
		decide(check, GT_BLIND, gt_strdup("no known kernel can judge it"));
	else if (!gt_known_can_see(suite, check->kernel, check->kernel->data))
		declare_blind(check, check->kernel->data);
	else if (!gt_known_can_see(suite, check->kernel, check->data))
		declare_blind(check, check->data);
	else
		return true;
	return false;
}

static void measure_peaks(struct gt_calibrator *calibrator, const struct gt_known *kernel,
			  const struct gt_row *row)
{
	const struct gt_yaml *peaks = gt_yaml_child(kernel->data, "peaks");

	if (!peaks || !calibrator->wants_peaks || !(row->time.min > 0) ||
	    !gt_known_can_see(&calibrator->suite, kernel, kernel->data))
		return;
	GT_EACH(peak, peaks->children) {
		gt_number work = gt_known_number(&calibrator->suite, kernel, peak->text);

		gt_calibration_set(&calibrator->findings, peak->key, NULL,
				   gt_exact(roundl(work * 1e9L / row->time.min)).text);
	}
}

/* A rate is judged by the time of the launches that counted it, which may be slower than others. */
static void read_launch(struct gt_calibrator *calibrator, const struct gt_summary *summary,
			const struct gt_row *row)
{
	GT_EACH(check, calibrator->checks) {
		const struct gt_value *value = value_in(summary, row, check->metric);

		if (!check->kernel || !is_row_of(row, check->kernel) || !value ||
		    !(row->time.sum > 0))
			continue;
		/* A metric whose counters are in several passes has a value in no one launch. */
		check->slowest_ns = fmaxl(check->slowest_ns, row->time.sum);
		if (value->counted > 0) {
			check->counted_ns += row->time.sum;
			check->timed++;
		}
	}
}

static void read_row(struct gt_calibrator *calibrator, const struct gt_summary *summary,
		     const struct gt_row *row)
{
	struct gt_known *found = NULL;

	GT_EACH(kernel, calibrator->suite.kernels)
		found = is_row_of(row, kernel) ? kernel : found;
	if (!found)
		return;
	measure_peaks(calibrator, found, row);
	GT_EACH(check, calibrator->checks) {
		const struct gt_value *value = value_in(summary, row, check->metric);

		if (!value)
			continue;
		if (!check->unit)
			check->unit = gt_strdup(value->unit);
		if (value->state == GT_UNSUPPORTED) {
			check->lost = false;
			decide(check, GT_CANNOT, gt_strdup(value->why));
		} else if (check->kernel == found && open_check(calibrator, check)) {
			judge(calibrator, check, value);
		}
	}
}

/* One failure fails a metric. It passes only where a dead counter would be wrong. */
static void judge_metric(struct gt_calibrator *calibrator, const char *name)
{
	const struct gt_check *decisive = NULL;
	enum gt_verdict verdict = GT_VERDICT_COUNT;
	static const int weights[] = {[GT_FAIL] = 4,
				      [GT_PASS] = 3,
				      [GT_CANNOT] = 2,
				      [GT_BLIND] = 1,
				      [GT_VERDICT_COUNT] = 0};

	GT_EACH(check, calibrator->checks) {
		enum gt_verdict own = check->verdict == GT_PASS && !(check->least > 0)
					      ? GT_BLIND
					      : check->verdict;

		if (gt_same(check->metric, name) && weights[own] > weights[verdict]) {
			verdict = own;
			decisive = check;
		}
	}
	/* A run that could not look leaves the last verdict standing. */
	if (!decisive || (verdict == GT_BLIND && decisive->kernel))
		return;

	GT_AUTO_FREE char *why = verdict == GT_FAIL
					 ? gt_format("on the kernel %s, %s",
						     decisive->kernel->data->key, decisive->why)
					 : gt_strdup(decisive->why);

	gt_calibration_set(&calibrator->findings, name, gt_verdict_names[verdict], why);
}

/* Gives the counters of each metric that has this verdict a verdict of their own. */
static void judge_counters(struct gt_calibrator *calibrator, const struct gt_run *run,
			   size_t source, enum gt_verdict verdict)
{
	GT_AUTO_CATALOG struct gt_catalog *catalog = gt_source_catalog(run, source);

	GT_EACH(name, calibrator->metrics) {
		const struct gt_calibrated *finding =
			gt_calibration_get(&calibrator->findings, *name);
		struct gt_bound_metric bound;

		if (!catalog || !finding || !gt_same(finding->verdict, gt_verdict_names[verdict]))
			continue;
		if (gt_bind_metric(&bound, run, source, catalog, *name) == 0)
			GT_EACH(input, bound.formula.inputs)
				if (gt_input_is_counter(input))
					gt_calibration_set(&calibrator->findings, input->name,
							   verdict == GT_FAIL
								   ? gt_verdict_names[GT_FAIL]
								   : CLEARED,
							   NULL);
		gt_bound_metric_free(&bound);
	}
}

/* The run knows what the probe did not, such as the clock state, and the chip of a sampler. */
static ptrdiff_t adopt_device(struct gt_calibrator *calibrator, const struct gt_run *run)
{
	GT_EACH(source, run->sources) {
		const struct gt_device *device = &run->devices.items[source->device];

		if (!gt_same(source->backend, calibrator->source.backend) ||
		    device->index != calibrator->device.index)
			continue;
		gt_pairs_merge(&calibrator->device.properties, &device->properties, false);
		if (device->name)
			gt_set_text(&calibrator->device.name, device->name);
		if (source->chip && !calibrator->source.chip)
			calibrator->suite.facts.chip = calibrator->source.chip =
				gt_strdup(source->chip);
		return source - run->sources.items;
	}
	return -1;
}

static int read_rows(struct gt_calibrator *calibrator, struct gt_runfile *file, ptrdiff_t source,
		     enum gt_grouping by)
{
	const struct gt_view view = {.by = by};
	struct gt_summary *summary = gt_summary_open(file, &view);
	struct gt_row row;
	int result = summary ? 0 : -1;

	while (result >= 0 && (result = gt_summary_next(summary, &row)) > 0)
		if ((ptrdiff_t)row.source == source)
			(by == GT_BY_LAUNCH ? read_launch : read_row)(calibrator, summary, &row);
	gt_summary_close(summary);
	return result;
}

int gt_calibrator_judge(struct gt_calibrator *calibrator, struct gt_runfile *file)
{
	ptrdiff_t source = adopt_device(calibrator, &file->run);

	/* `stat` will know no more of the device than this run does. */
	calibrator->fingerprint = gt_fingerprint(
		source < 0 ? &calibrator->device : gt_source_device(&file->run, (size_t)source),
		&calibrator->source);
	GT_EACH(check, calibrator->checks) {
		check->lost = open_check(calibrator, check);
		if (check->lost)
			decide(check, GT_BLIND, gt_strdup("its kernel was not seen to run"));
	}
	if (read_rows(calibrator, file, source, GT_BY_LAUNCH) ||
	    read_rows(calibrator, file, source, GT_BY_SHAPE))
		return -1;
	GT_EACH(name, calibrator->metrics)
		judge_metric(calibrator, *name);
	/* The first verdict on a counter stands, so one that a good metric uses is not blamed. */
	if (source >= 0) {
		judge_counters(calibrator, &file->run, (size_t)source, GT_PASS);
		judge_counters(calibrator, &file->run, (size_t)source, GT_FAIL);
	}
	return 0;
}
