/* How far a device's samples can be believed: coverage, losses, and who else was there. */
#include <math.h>

#include "record/sampling/attribution.h"
#include "record/sampling/sampled_device.h"

/* Shares of the kernels' time, below which something is not worth a warning. */
#define LEAST_LOSS 0.02
#define LEAST_OTHER_WORK 0.15
/* Starting an API keeps the device busy for about this long. */
#define START_UP_NS 30e6
/* In cycles for each ns before the program started. An idle device has a hundredth of this. */
#define LEAST_ACTIVITY_BEFORE 0.2
/* No device at work is slower, in cycles for each ns. */
#define LEAST_PEAK 0.5
/* Of all time outside the launches, for work that was there before to count as still there. */
#define LEAST_ACTIVITY_SINCE 0.1
#define LEAST_GRAVE_LOSS 0.2

static struct gt_label percent(double part, double whole)
{
	return gt_scaled(whole > 0 ? 100 * part / whole : 0, "percent");
}

/* With `sum` as the time for which the device was busy. */
static struct gt_outside busy_outside(const struct gt_sampled_device *sampled)
{
	const struct gt_sampling_plan *plan = &sampled->sampler.plan;
	struct gt_outside all = {0};

	for (size_t pass = 0; plan->activity && pass < plan->plan.passes.count; pass++) {
		ptrdiff_t counter =
			gt_strings_find(&plan->plan.passes.items[pass].counters, plan->activity);

		if (counter < 0)
			continue;

		struct gt_outside one =
			gt_attribution_outside(sampled->attribution, pass, (size_t)counter);

		all.sum += one.sum;
		all.ns += one.ns;
		all.peak = fmax(all.peak, one.peak);
	}
	all.sum /= fmax(all.peak, LEAST_PEAK);
	return all;
}

bool gt_sampled_device_was_busy(const struct gt_sampled_device *sampled)
{
	return sampled->activity_before > LEAST_ACTIVITY_BEFORE * sampled->ns_before;
}

static bool was_busy_before(const struct gt_sampled_device *sampled)
{
	struct gt_outside outside = busy_outside(sampled);

	return gt_sampled_device_was_busy(sampled) &&
	       outside.sum > LEAST_ACTIVITY_SINCE * outside.ns;
}

double gt_sampled_device_other_work(const struct gt_sampled_device *sampled)
{
	struct gt_coverage coverage = gt_attribution_coverage(sampled->attribution);
	struct gt_outside outside = busy_outside(sampled);
	double unexplained = outside.sum - coverage.late_ns - START_UP_NS;
	/* Where there are fine windows, only they can tell what lay between launches. */
	double compared = coverage.fine_windows ? coverage.fine_ns : coverage.sampled_ns;

	if (was_busy_before(sampled) ||
	    (!sampled->filtered && unexplained > LEAST_OTHER_WORK * compared))
		return outside.ns ? outside.sum / outside.ns : 0;
	return 0;
}

/* A sampler that takes a sample at each read may not keep up with the one that was asked for. */
static int64_t interval_achieved(const struct gt_device_sampler *sampler)
{
	const struct gt_sampler_process *process = &sampler->process;

	if (sampler->method->capacity || !process->samples_taken)
		return sampler->interval_ns;
	return process->sampled_ns / (int64_t)process->samples_taken;
}

static void explain_coverage(const struct gt_sampled_device *sampled, struct gt_run *run,
			     const char *name)
{
	struct gt_coverage coverage = gt_attribution_coverage(sampled->attribution);
	size_t passes = sampled->sampler.plan.plan.passes.count;
	GT_AUTO_TEXT struct gt_text text = {0};

	gt_text_add(&text, "samples of %s cover %s of the kernel time", name,
		    percent(coverage.sampled_ns, coverage.kernels_ns).text);
	if (coverage.fine_windows)
		gt_text_add(&text, ", and %s fine windows cover %s",
			    gt_grouped((uint64_t)coverage.fine_windows).text,
			    percent(coverage.fine_ns, coverage.kernels_ns).text);
	gt_text_add(&text, " at an interval of %s",
		    gt_scaled(interval_achieved(&sampled->sampler), "ns").text);
	if (passes > 1)
		gt_text_add(&text, "; %zu sets of counters took turns", passes);
	gt_run_notice(run, GT_INFO, "sample-coverage", "%s", text.data);
}

static void explain_losses(const struct gt_sampled_device *sampled, struct gt_run *run,
			   const char *name)
{
	struct gt_coverage coverage = gt_attribution_coverage(sampled->attribution);
	const struct gt_sampler_process *process = &sampled->sampler.process;
	double missed = coverage.kernels_ns - coverage.sampled_ns - coverage.late_ns;

	if (process->overruns)
		gt_run_notice(
			run, missed > LEAST_GRAVE_LOSS * coverage.kernels_ns ? GT_WARNING : GT_INFO,
			"samples-lost",
			"%s made more samples than were read in time, %s time%s, and lost some. "
			"The bounds allow for it; a longer --interval or a less busy CPU avoids it",
			name, gt_grouped((uint64_t)process->overruns).text,
			process->overruns == 1 ? "" : "s");
	if (coverage.late_ns > LEAST_LOSS * coverage.kernels_ns)
		gt_run_notice(run, GT_WARNING, "launches-late",
			      "%s of the kernel time on %s was reported too late to get its "
			      "samples. The bounds allow for it",
			      percent(coverage.late_ns, coverage.kernels_ns).text, name);
	if (missed > LEAST_LOSS * coverage.kernels_ns && coverage.windows_ns)
		gt_run_notice(
			run, missed > coverage.sampled_ns ? GT_WARNING : GT_INFO,
			"time-not-sampled",
			"%s of the kernel time on %s lies outside every sample, and is taken to be "
			"like the rest%s",
			percent(missed, coverage.kernels_ns).text, name,
			sampled->sampler.plan.plan.passes.count > 1
				? ". Fewer metrics would spare the changes between sets of counters"
				: "");
}

static void explain_other_work(const struct gt_sampled_device *sampled, struct gt_run *run,
			       const char *name)
{
	double share = gt_sampled_device_other_work(sampled);

	if (share)
		gt_run_notice(run, GT_WARNING, "other-work",
			      "%s was busy for %s of the time between the program's launches, %s. "
			      "Samples see the whole device, so the bounds are widened; run alone "
			      "for tighter ones",
			      name, percent(share, 1).text,
			      was_busy_before(sampled)
				      ? "and before it started, so another process is using it"
			      : sampled->sampler.method->sees_copies && sampled->may_decline
				      ? "with work that no API reported to us"
				      : "with another process or with the program's own copies");
}

static void explain_source(const struct gt_sampled_device *sampled, struct gt_run *run,
			   size_t source)
{
	const struct gt_device_sampler *sampler = &sampled->sampler;
	bool failed = sampler->process.failure && !sampled->histories.count;

	GT_EACH(metric, sampler->plan.plan.unsupported)
		gt_run_caveat(run, source, GT_UNKNOWN, metric->key, GT_UNSUPPORTED, metric->value);
	GT_EACH(remark, sampler->plan.remarks)
		gt_run_caveat(run, source, GT_UNKNOWN, remark->key, GT_ESTIMATED, remark->value);
	/* A collector may have said that its API has no counters. */
	gt_run_withdraw_caveats(run, source);
	if (failed)
		gt_run_caveat(run, source, GT_UNKNOWN, NULL, GT_NOT_COLLECTED,
			      sampler->process.failure);
}

void gt_sampled_device_explain_miss(const struct gt_sampled_device *sampled, struct gt_run *run,
				    size_t kernel, struct gt_population all)
{
	const struct gt_device_sampler *sampler = &sampled->sampler;

	int64_t steady_ns = sampler->method->coarse_ns;
	GT_AUTO_TEXT struct gt_text why = {0};

	gt_text_add(&why, "no sample shows it apart from other work; ");
	if (sampler->process.failure)
		gt_text_add(&why, "the sampler failed");
	else if (sampler->plan.plan.passes.count > 1)
		gt_text_add(&why, "its set of counters may have had no turn, so ask for fewer "
				  "metrics at once");
	else if (!sampled->may_decline && sampler->interval_ns != steady_ns &&
		 all.ns > 2 * (double)steady_ns * all.launches)
		gt_text_add(&why, "use --interval %.0fus, which leaves no pauses",
			    (double)steady_ns / 1000);
	else
		gt_text_add(&why,
			    "launch it more often, or use --mode exact where its API has counters");
	gt_run_caveat(run, run->kernels.items[kernel].key.source, (int64_t)kernel, NULL,
		      GT_NOT_COLLECTED, why.data);
}

static void note_settings(const struct gt_sampled_device *sampled, struct gt_run *run)
{
	struct gt_coverage coverage = gt_attribution_coverage(sampled->attribution);

	gt_pairs_set(&run->settings, "interval_ns",
		     gt_exact(interval_achieved(&sampled->sampler)).text);
	gt_pairs_set(&run->settings, "sampled_share",
		     gt_exact(roundl(1e4 * coverage.sampled_ns / coverage.kernels_ns) / 1e4).text);
	gt_pairs_set(&run->settings, "fine_share",
		     gt_exact(roundl(1e4 * coverage.fine_ns / coverage.kernels_ns) / 1e4).text);
	if (coverage.aligned_windows)
		gt_pairs_set(&run->settings, "clock_shift_ns", gt_exact(coverage.shift_ns).text);
}

void gt_sampled_device_explain(const struct gt_sampled_device *sampled, struct gt_run *run,
			       size_t device)
{
	const struct gt_sampler_process *process = &sampled->sampler.process;
	GT_AUTO_FREE char *name = gt_format("device %d", (int)sampled->sampler.source.device);

	for (size_t source = 0; source < run->sources.count; source++)
		if (run->sources.items[source].device == device)
			explain_source(sampled, run, source);
	if (process->failure)
		gt_run_notice(run, GT_WARNING, "sampler-failed", "%s %s: %s", name,
			      sampled->histories.count ? "was sampled for a part of the run"
						       : "is timed but not sampled",
			      process->failure);
	if (sampled->histories.count && gt_attribution_coverage(sampled->attribution).kernels_ns) {
		note_settings(sampled, run);
		explain_coverage(sampled, run, name);
		explain_losses(sampled, run, name);
		explain_other_work(sampled, run, name);
	}
}
