/* Passes for an NVIDIA chip. Only CUPTI knows what fits, so the packing runs in the helper. */
#include "backends/machine.h"
#include "backends/nvidia/config.h"
#include "backends/nvidia/host/host.h"
#include "base/helper.h"

struct job {
	struct gt_plan *plan;
	const char *cupti, *chip;
	enum gt_passes how;
	bool must_part;
};

static int ask(const struct job *job, const struct gt_strings *counters)
{
	struct gt_nvidia_config config;
	CUptiResult result =
		gt_nvidia_config_make(&config, job->chip, CUPTI_PROFILER_TYPE_RANGE_PROFILER,
				      (const char *const *)counters->items, counters->count);
	int runs = config.pass_count ? (int)config.pass_count : 1;

	gt_nvidia_config_free(&config);
	if (!result)
		return runs;

	GT_AUTO_FREE char *names = gt_strings_join(counters, ", ");

	gt_error_set("CUPTI refuses to count %s (%s)", names, gt_cupti_result_name(result));
	return -1;
}

/* Counters of the whole device, as for PCIe and NVLink, are refused beside those of a context. */
static int runs_needed(void *context, const struct gt_strings *counters)
{
	struct job *job = context;
	int runs = ask(job, counters);

	if (runs >= 0)
		return runs;
	GT_EACH(counter, *counters)
		if (ask(job, &(struct gt_strings){counter, 1, 1}) < 0)
			return -1;
	job->must_part = true;
	return 2;
}

/* What cannot share a configuration cannot be replayed together either. */
static int make_passes(struct job *job)
{
	struct gt_plan *plan = job->plan;
	const struct gt_limits limits = {runs_needed, job};

	if (gt_plan_pack(plan, &limits, job->how))
		return -1;
	if (!job->must_part)
		return 0;
	if (job->how == GT_REPLAY) {
		gt_strings_free(&plan->passes.items[--plan->passes.count].counters);
		if (gt_plan_pack(plan, &limits, GT_ROTATE))
			return -1;
	}
	GT_EACH(pass, plan->passes)
		if (ask(job, &pass->counters) < 0)
			return -1;
	return 0;
}

static int pack(void *context, FILE *answer)
{
	struct job *job = context;

	if (gt_nvidia_load_for_host(job->cupti) || make_passes(job))
		return -1;
	GT_HELPER_ROW(answer, "bound", gt_exact(job->plan->lower_bound).text);
	GT_EACH(pass, job->plan->passes) {
		GT_HELPER_ROW(answer, "pass", gt_exact(pass->replays).text);
		GT_EACH(counter, pass->counters)
			GT_HELPER_ROW(answer, "counter", *counter);
	}
	return 0;
}

int gt_nvidia_plan(struct gt_plan *plan, struct gt_catalog *catalog,
		   const struct gt_machine *machine, enum gt_passes how)
{
	if (gt_starts_with(catalog->chip, "gv"))
		return gt_fail("CUPTI counts from Turing on, so kernels on %s are only timed",
			       catalog->chip);

	GT_AUTO_FREE char *cupti = gt_nvidia_choose_cupti(machine), *rows = NULL;
	struct job job = {plan, cupti, catalog->chip, how, false};
	int failed = cupti ? gt_helper_run("CUPTI's planning", pack, &job,
					   GT_NVIDIA_HELPER_LIMIT_NS, &rows)
			   : -1;
	const char *row[GT_ROW_FIELDS];
	struct gt_pass *pass = NULL;

	for (char *cursor = rows; !failed && gt_helper_next_row(&cursor, row);) {
		if (gt_same(row[0], "bound")) {
			plan->lower_bound = strtoul(row[1], NULL, 10);
		} else if (gt_same(row[0], "pass")) {
			pass = GT_PUSH(plan->passes);
			pass->replays = (int)strtol(row[1], NULL, 10);
		} else if (pass) {
			gt_strings_add(&pass->counters, row[1]);
		}
	}
	plan->unproven = plan->lower_bound < gt_plan_runs(plan);
	/* A pass that is replayed stands for several of the hardware's. */
	if (gt_plan_runs(plan) > plan->passes.count)
		plan->lower_bound = 1;
	return failed;
}
