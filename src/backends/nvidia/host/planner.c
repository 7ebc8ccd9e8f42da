/* Passes for an NVIDIA chip. Only CUPTI knows what fits, so the packing runs in the helper. */
#include "backends/machine.h"
#include "backends/nvidia/config.h"
#include "backends/nvidia/host/host.h"
#include "base/helper.h"

struct job {
	struct gt_plan *plan;
	const char *cupti, *chip;
	enum gt_passes how;
};

static int runs_needed(void *context, const struct gt_strings *counters)
{
	const struct job *job = context;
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

static int pack(void *context, FILE *answer)
{
	struct job *job = context;

	if (gt_nvidia_load_for_host(job->cupti) ||
	    gt_plan_pack(job->plan, &(struct gt_limits){runs_needed, job}, job->how))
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
	GT_AUTO_FREE char *cupti = gt_nvidia_choose_cupti(machine), *rows = NULL;
	struct job job = {plan, cupti, catalog->chip, how};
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
