/* What to sample. PM sampling has fewer counters than exact mode, and other limits on a pass. */
#include <math.h>
#include <string.h>

#include "backends/nvidia/host/host.h"
#include "backends/nvidia/host/sampling.h"
#include "base/data.h"
#include "base/helper.h"
#include "base/yaml.h"
#include "metrics/formula.h"

#define WARP_SIZE 32

struct job {
	struct gt_catalog *catalog;
	const struct gt_strings *metrics;
	const char *cupti, *activity;
};

static const struct gt_yaml *rule(const char *key)
{
	static struct gt_yaml root;
	const struct gt_data_file *file = gt_data_find("sampling/nvidia.yaml");

	if (!root.children.count)
		gt_yaml_parse(&root, file->text, (size_t)(file->end - file->text), file->path);
	return gt_yaml_child(&root, key);
}

static bool can_sample(const char *chip, const char *name)
{
	struct gt_nvidia_config config;
	bool can =
		!gt_nvidia_config_make(&config, chip, CUPTI_PROFILER_TYPE_PM_SAMPLING, &name, 1) &&
		config.pass_count <= 1;

	gt_nvidia_config_free(&config);
	return can;
}

static const char *first_that_samples(const char *chip, const struct gt_yaml *names)
{
	for (size_t i = 0; names && i < names->children.count; i++)
		if (can_sample(chip, names->children.items[i].text))
			return names->children.items[i].text;
	return NULL;
}

/* How an older CUPTI gives this counter, or NULL if it goes by its own name. */
static const struct gt_yaml *substitute_for(const char *chip, const char *counter)
{
	const struct gt_yaml *substitute = gt_yaml_child(rule("before_12_9"), counter);
	const struct gt_yaml *chips = gt_yaml_child(substitute, "chips");
	uint32_t version;

	if (!substitute || gt_nv.cuptiGetVersion(&version) || version >= GT_CUPTI_12_9)
		return NULL;
	return !chips || gt_matches_any(chips, chip) ? substitute : NULL;
}

/* False for a stand-in that this chip cannot sample. */
static bool add_own_pass(struct gt_nvidia_sample_set *set, struct gt_strings *names,
			 const char *chip, const char *counter)
{
	const struct gt_yaml *stand_in = gt_yaml_child(rule("stand_ins"), counter);
	const struct gt_yaml *counts = gt_yaml_child(stand_in, "count");
	const struct gt_yaml *substitute =
		substitute_for(chip, counts ? counts->children.items[0].text : counter);
	const char *rest = gt_yaml_text(stand_in, "rest"), *peak = gt_yaml_text(substitute, "peak");
	const char *share = rest ? rest : gt_yaml_text(stand_in, "share");

	if (substitute)
		counts = gt_yaml_child(substitute, "count");

	const char *count = counts ? first_that_samples(chip, counts) : counter;
	const char *ratio = share ? first_that_samples(chip, rule(share)) : NULL;
	const char *percent = first_that_samples(chip, gt_yaml_child(substitute, "percent"));
	const char *channel = gt_yaml_text(substitute, "channel");

	if (!count || (share && !ratio) || ((peak || channel) && !percent))
		return false;

	struct gt_nvidia_sampling_pass *own_pass = GT_PUSH(set->passes);

	own_pass->count = gt_strings_intern(names, count);
	own_pass->ratio = ratio ? (ptrdiff_t)gt_strings_intern(names, ratio) : -1;
	own_pass->rest = rest != NULL;
	own_pass->percent = percent ? (ptrdiff_t)gt_strings_intern(names, percent) : -1;
	own_pass->peak = peak ? strtod(peak, NULL) : 0;
	own_pass->channel = channel ? (ptrdiff_t)gt_strings_intern(names, channel) : -1;
	return true;
}

double gt_nvidia_sampled_count(const struct gt_nvidia_sample_set *set,
			       const struct gt_nvidia_sampling_pass *pass, const double *metrics)
{
	double count = metrics[pass->count], peak = pass->peak;

	if (pass->percent < 0 || !(count > 0))
		return count;
	/*
	 * A channel makes two transfers a cycle, and its width is a power of two. CUDA may leave
	 * some of the bus out: it gives an H200 6016 bits, for 48 channels of 128.
	 */
	if (pass->channel >= 0)
		peak = exp2(round(
			log2(2.0 * set->memory_bus_bits / 8 * metrics[pass->channel] / count)));
	return peak > 0 ? count * peak * metrics[pass->percent] / 100 : NAN;
}

CUptiResult gt_nvidia_sample_set_make(struct gt_nvidia_sample_set *set, const char *chip,
				      const struct gt_strings *counters)
{
	GT_AUTO_STRINGS struct gt_strings names = {0};
	CUptiResult result = CUPTI_SUCCESS;

	*set = (struct gt_nvidia_sample_set){0};
	GT_EACH(counter, *counters)
		if (!add_own_pass(set, &names, chip, *counter))
			result = CUPTI_ERROR_INVALID_METRIC_NAME;
	if (!result)
		result = gt_nvidia_config_make(&set->config, chip, CUPTI_PROFILER_TYPE_PM_SAMPLING,
					       (const char *const *)names.items, names.count);
	return result;
}

static void nvidia_sample_set_free(struct gt_nvidia_sample_set *set)
{
	gt_nvidia_config_free(&set->config);
	free(set->passes.items);
}

/* A set that CUPTI refuses is one that does not fit. */
static int runs_needed(void *context, const struct gt_strings *counters)
{
	const struct job *job = context;
	struct gt_nvidia_sample_set set;
	GT_AUTO_STRINGS struct gt_strings all = {0};

	GT_EACH(counter, *counters)
		gt_strings_add(&all, *counter);
	if (job->activity)
		gt_strings_intern(&all, job->activity);

	bool fits = !gt_nvidia_sample_set_make(&set, job->catalog->chip, &all) &&
		    set.config.pass_count <= 1;

	nvidia_sample_set_free(&set);
	return fits ? 1 : 2;
}

/* A rate over all time can be averaged over samples by their lengths. No other ratio can. */
static bool is_rate(const char *name)
{
	return gt_ends_with(name, "_elapsed") || gt_ends_with(name, ".per_second");
}

/* The caller frees it. NULL when the metric can be sampled. */
static char *why_not_sampled(struct job *job, const struct gt_need *need)
{
	GT_EACH(counter, need->counters) {
		const struct gt_metric *metric = gt_catalog_find(job->catalog, *counter);

		if (runs_needed(job, &(struct gt_strings){counter, 1, 1}) > 1)
			return gt_format("%s cannot sample %s; for CUDA, --mode exact counts it",
					 job->catalog->chip, *counter);
		if (metric && metric->ratio && !is_rate(*counter))
			return gt_format("%s is a ratio, which cannot be added up over samples; "
					 "ask for the counters behind it",
					 *counter);
	}
	return NULL;
}

static void adopt_stand_ins(struct job *job)
{
	GT_EACH(stand_in, rule("stand_ins")->children) {
		char *name = stand_in->key;

		if (runs_needed(job, &(struct gt_strings){&name, 1, 1}) == 1)
			gt_catalog_record(job->catalog, &(struct gt_counter){.name = name});
	}
}

static int pack(void *context, FILE *answer)
{
	struct job *job = context;
	struct gt_plan plan = {0};
	size_t kept = 0;

	if (gt_nvidia_load_for_host(job->cupti))
		return -1;
	job->activity = first_that_samples(job->catalog->chip, rule("activity"));
	adopt_stand_ins(job);
	job->catalog->of_run = false;
	if (gt_plan_resolve(&plan, job->catalog, job->metrics))
		return -1;
	GT_EACH(need, plan.needs) {
		GT_AUTO_FREE char *why = why_not_sampled(job, need);

		if (why)
			gt_pairs_set(&plan.unsupported, need->metric, why);
		else
			plan.needs.items[kept++] = *need;
	}
	plan.needs.count = kept;
	if (gt_plan_pack(&plan, &(struct gt_limits){runs_needed, job}, GT_ROTATE))
		return -1;
	GT_EACH(metric, plan.unsupported)
		GT_HELPER_ROW(answer, "unsupported", metric->key, metric->value);
	GT_EACH(pass, plan.passes) {
		if (job->activity)
			gt_strings_intern(&pass->counters, job->activity);
		GT_HELPER_ROW(answer, "pass", job->activity);
		GT_EACH(counter, pass->counters)
			GT_HELPER_ROW(answer, "counter", *counter);
	}
	return 0;
}

static void take_counter(struct gt_sampling_plan *plan, const char *name)
{
	const struct gt_yaml *stand_in = gt_yaml_child(rule("stand_ins"), name);
	const char *remark = gt_yaml_text(stand_in, "remark");

	gt_strings_add(&plan->plan.passes.items[plan->plan.passes.count - 1].counters, name);
	if (remark)
		gt_pairs_set(&plan->remarks, name, rule(remark)->text);
	if (gt_yaml_child(stand_in, "compute_only"))
		gt_strings_intern(&plan->compute_only, name);
}

/* NVIDIA's notes on 12.8 say so. */
static bool may_sample_wrong_gpu(const struct gt_machine *machine)
{
	size_t gpus = 0;

	GT_EACH(device, machine->devices) {
		const char *version = gt_pairs_get(&device->properties, "cupti");

		gpus += version && strtol(version, NULL, 10) < GT_CUPTI_12_8;
	}
	return gpus > 1;
}

int gt_nvidia_plan_sampling(struct gt_sampling_plan *plan, struct gt_catalog *catalog,
			    const struct gt_strings *metrics, const struct gt_machine *machine,
			    const struct gt_device *device)
{
	if (device->name && strstr(device->name, " MIG "))
		return gt_fail(
			"a MIG instance cannot be sampled, since it is only a part of its GPU; "
			"without --mode sample, CUDA's launches on it are counted exactly");
	if (may_sample_wrong_gpu(machine))
		return gt_fail("with several GPUs, CUPTI before 12.8 can sample the wrong one; set "
			       "GPUTALLY_CUPTI to a later one, or use --mode exact");

	GT_AUTO_FREE char *cupti = gt_nvidia_choose_cupti(machine), *rows = NULL;
	struct job job = {catalog, metrics, cupti, NULL};
	int failed = cupti ? gt_helper_run("CUPTI's planning", pack, &job,
					   GT_NVIDIA_HELPER_LIMIT_NS, &rows)
			   : -1;
	const char *row[GT_ROW_FIELDS];

	for (char *cursor = rows; !failed && gt_helper_next_row(&cursor, row);) {
		if (gt_same(row[0], "unsupported")) {
			gt_pairs_set(&plan->plan.unsupported, row[1], row[2]);
		} else if (gt_same(row[0], "pass")) {
			GT_PUSH(plan->plan.passes)->replays = 1;
			if (*row[1] && !plan->activity)
				plan->activity = gt_strdup(row[1]);
		} else if (plan->plan.passes.count) {
			take_counter(plan, row[1]);
		}
	}
	return failed;
}

static double warps_of(const struct gt_key *kernel)
{
	uint64_t threads = gt_volume(kernel->group_size),
		 warps = (threads + WARP_SIZE - 1) / WARP_SIZE;

	return threads ? (double)gt_volume(kernel->work_items) / (double)threads * (double)warps
		       : 0;
}

double gt_nvidia_count_of_shape(const char *counter, const struct gt_key *kernel)
{
	return gt_same(counter, "waves") ? warps_of(kernel) : 0;
}

double gt_nvidia_tracing_cost(const char *counter, const struct gt_key *kernel)
{
	const struct gt_yaml *tracing = rule("tracing");

	GT_EACH(name, gt_yaml_child(tracing, "counters")->children)
		if (gt_same(name->text, counter))
			return warps_of(kernel) * strtod(gt_yaml_text(tracing, "each_warp"), NULL) +
			       strtod(gt_yaml_text(tracing, "each_launch"), NULL);
	return 0;
}
