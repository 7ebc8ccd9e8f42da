#include "analysis/judge/judge.h"

#include "analysis/judge/internal.h"
#include "base/names.h"

static const struct {
	const char *code, *remedy;
} doubts[GT_DOUBT_COUNT] = {
	{"block-at-zero", "Its clock is probably gated; `gputally doctor` looks for the cause, and "
			  "`gputally calibrate` tests it"},
	{"counter-wrapped", "Count a shorter launch"},
	{"waves-misfit", "Other work on the device may have been counted, or a part of the chip "
			 "missed; `gputally calibrate` tests the counter"},
	{"hits-above-requests", "`gputally calibrate` tests the counters"},
	{"part-above-whole", "`gputally calibrate` tests the counters"},
	{"above-peak", "`gputally calibrate` tests the counters"},
	{"passes-unlike",
	 "Ask for fewer metrics, so that they fit one pass, or use --passes replay"},
	{"impossible-value", "`gputally calibrate` tests the counters"},
};

enum gt_doubt gt_doubt_of(const char *code)
{
	enum gt_doubt doubt = 0;

	while (doubt < GT_IMPOSSIBLE && !gt_same(doubts[doubt].code, code))
		doubt++;
	return doubt;
}

void gt_judge_doubt(struct gt_judge *judge, enum gt_doubt doubt, int64_t kernel, const char *why)
{
	if (judge->doubts[doubt].first) {
		judge->doubts[doubt].count +=
			kernel == GT_UNKNOWN || kernel != judge->doubts[doubt].last_kernel;
		judge->doubts[doubt].last_kernel = kernel;
		return;
	}

	GT_AUTO_FREE char *name =
		gt_symbol_shorten(kernel < 0 ? "" : judge->run->kernels.items[kernel].symbol, 40);

	judge->doubts[doubt].first =
		kernel < 0 ? gt_strdup(why) : gt_format("in %s, %s", name, why);
	judge->doubts[doubt].count = 1;
	judge->doubts[doubt].last_kernel = kernel;
}

static void give_notices(struct gt_judge *judge)
{
	for (size_t i = 0; i < GT_DOUBT_COUNT; i++) {
		const char *first = judge->doubts[i].first;

		if (first)
			gt_run_notice(judge->run, GT_WARNING, doubts[i].code,
				      "%s%s, so those values are suspect. %s", first,
				      judge->doubts[i].count > 1 ? ", and the like elsewhere" : "",
				      doubts[i].remedy);
	}
}

static int open_sources(struct gt_judge *judge)
{
	const struct gt_run *run = judge->run;

	for (size_t i = 0; i < run->sources.count; i++) {
		struct gt_source_evidence *evidence = &judge->sources[i];

		evidence->facts = gt_facts_of(gt_source_device(run, i), &run->sources.items[i]);
		evidence->catalog = gt_source_catalog(run, i);
		if (!evidence->catalog)
			return -1;
	}
	return 0;
}

static void end_process(struct gt_judge *judge)
{
	gt_judge_counters(judge, &judge->process);
	gt_judge_kernels(judge, &judge->process);
	for (size_t i = 0; i < judge->run->counters.count; i++) {
		judge->all.counters[i] |= judge->process.counters[i];
		judge->process.counters[i] = 0;
	}
}

/* Finds the values that cannot be true. */
static int check_readings(struct gt_judge *judge)
{
	struct gt_launch launch;
	int result = gt_runfile_rewind(judge->file, GT_COUNTED_BY_PROCESS);
	struct gt_invariants *invariants = gt_invariants_open(judge);

	gt_judge_learn_counters(judge);
	for (size_t i = 0; i < judge->run->sources.count; i++)
		gt_judge_choose_metrics(judge, i);
	for (size_t process = 0;
	     result >= 0 && (result = gt_runfile_next(judge->file, &launch)) > 0;
	     process = launch.process) {
		if (launch.process != process)
			end_process(judge);
		gt_judge_read(judge, &launch);
		gt_judge_tally(judge, &launch);
		gt_judge_launch(judge, invariants, &launch);
	}
	end_process(judge);
	if (judge->run->processes.count > 1) {
		gt_judge_counters(judge, &judge->all);
		gt_judge_kernels(judge, &judge->all);
	}
	gt_invariants_close(judge, invariants);
	return result;
}

static struct gt_scope make_scope(const struct gt_run *run)
{
	return (struct gt_scope){
		.counters = gt_alloc(run->counters.count, 1),
		.kernels = gt_alloc(run->kernels.count, sizeof(struct gt_kernel_evidence))};
}

static void free_scope(struct gt_scope *scope)
{
	free(scope->counters);
	free(scope->kernels);
	free(scope->seen.items);
}

static void release(struct gt_judge *judge)
{
	for (size_t i = 0; i < judge->run->sources.count; i++) {
		GT_EACH(watched, judge->sources[i].watched)
			gt_bound_metric_free(&watched->bound);
		free(judge->sources[i].watched.items);
		gt_catalog_close(judge->sources[i].catalog);
	}
	for (size_t i = 0; i < GT_DOUBT_COUNT; i++)
		free(judge->doubts[i].first);
	free_scope(&judge->process);
	free_scope(&judge->all);
	free(judge->sources);
	free(judge->counters);
}

/* A cause comes before its effects, since of two reasons for doubt the first is shown. */
static int judge_counters(struct gt_runfile *file)
{
	struct gt_run *run = &file->run;
	struct gt_judge judge = {.file = file,
				 .run = run,
				 .sources = gt_alloc(run->sources.count, sizeof(*judge.sources)),
				 .counters = gt_alloc(run->counters.count, sizeof(*judge.counters)),
				 .process = make_scope(run),
				 .all = make_scope(run)};
	/* Samples are known to be rough, and a watched device may be idle. */
	bool is_exact = run->mode != GT_MODE_SAMPLE && run->mode != GT_MODE_WATCH;
	bool failed = open_sources(&judge) || (is_exact && gt_judge_sharing(file)) ||
		      gt_judge_conditions(&judge) || gt_judge_estimates(&judge) ||
		      (is_exact && !gt_pairs_get(&run->settings, GT_SETTING_TRIAL) &&
		       check_readings(&judge));

	if (!failed) {
		give_notices(&judge);
		gt_judge_unknown_chips(&judge);
	}
	release(&judge);
	return failed ? -1 : 0;
}

int gt_judge_run(struct gt_runfile *file)
{
	if (file->judged)
		return 0;
	gt_judge_faults(&file->run);
	if ((file->run.counters.count && judge_counters(file)) || gt_judge_imbalance(file))
		return -1;
	file->judged = true;
	return 0;
}
