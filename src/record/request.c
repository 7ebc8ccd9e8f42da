#include "record/request.h"

#include "analysis/judge/judge.h"
#include "base/shared/clock.h"
#include "metrics/custom.h"
#include "run/ledger/ledger.h"
#include "run/thinning.h"

#define DEFAULT_LINGER_NS (3 * GT_NS_PER_S)

struct gt_request gt_request_default(void)
{
	return (struct gt_request){
		.counting = {.per_kernel = GT_SPREAD_LAUNCHES, .overhead_ppm = GT_UNKNOWN},
		.filter.count = GT_EVERY_LAUNCH,
		.limits = {.grace_ns = GT_UNKNOWN, .linger_ns = DEFAULT_LINGER_NS}};
}

void gt_request_free(struct gt_request *request)
{
	gt_strings_free(&request->command);
	gt_strings_free(&request->counting.metrics);
	gt_strings_free(&request->counting.sets);
	gt_definitions_free(&request->counting.definitions);
	gt_strings_free(&request->where.devices);
	gt_strings_free(&request->where.file_devices);
	gt_pairs_free(&request->keeping.tags);
	gt_strings_free(&request->kept);
}

/* Whoever asks for a number of launches, or for every pass of each, has chosen the cost. */
int64_t gt_overhead_ppm(const struct gt_counting *counting)
{
	if (counting->overhead_ppm == GT_UNKNOWN && counting->per_kernel == GT_SPREAD_LAUNCHES &&
	    counting->passes == GT_ROTATE)
		return GT_DEFAULT_OVERHEAD_PPM;
	return counting->overhead_ppm;
}

bool gt_filter_is_set(const struct gt_filter *filter)
{
	return filter->kernel || filter->range || filter->skip || filter->count != GT_EVERY_LAUNCH;
}

static void add_option(struct gt_strings *words, const char *name, const char *value)
{
	if (!value)
		return;
	gt_strings_add(words, name);
	gt_strings_add(words, value);
}

static struct gt_label count_or_all(int64_t count)
{
	static const struct gt_label all = {"all"};

	return count == GT_EVERY_LAUNCH ? all : gt_exact(count);
}

static void add_metrics(struct gt_strings *words, const struct gt_counting *counting)
{
	GT_AUTO_FREE char *metrics = gt_strings_join(&counting->metrics, ",");

	if (counting->per_kernel || counting->mode == GT_MODE_SAMPLE)
		add_option(words, "-e", *metrics ? metrics : "default");
	GT_EACH(definition, counting->definitions) {
		if (!definition->formula || definition->chips)
			continue;
		gt_strings_add(words, "--define");
		*GT_PUSH(*words) = gt_format("%s=%s", definition->name, definition->formula);
	}
}

char *gt_recipe_of(const struct gt_request *request)
{
	const struct gt_counting *counting = &request->counting;
	GT_AUTO_STRINGS struct gt_strings words = {0};

	add_metrics(&words, counting);
	if (counting->overhead_ppm != GT_UNKNOWN)
		add_option(&words, "--overhead", gt_exact(counting->overhead_ppm / 1e4L).text);
	if (counting->per_kernel != GT_SPREAD_LAUNCHES)
		add_option(&words, "--per-kernel", count_or_all(counting->per_kernel).text);
	if (counting->passes != GT_ROTATE)
		add_option(&words, "--passes", gt_passes_names[counting->passes]);
	if (counting->fewest_passes)
		add_option(&words, "--passes-for", "fewest");
	add_option(&words, "--mode", gt_mode_names[counting->mode]);
	if (counting->interval_ns)
		add_option(&words, "--interval", gt_duration_text(counting->interval_ns).text);
	if (counting->clocks != GT_CLOCKS_AUTO)
		add_option(&words, "--clocks", gt_clock_policy_names[counting->clocks]);
	add_option(&words, "--ranks", counting->ranks);
	add_option(&words, "--never-count", counting->never_count);
	add_option(&words, "--backend", request->where.backend);
	add_option(&words, "--arch", request->where.arch);
	if (request->where.cold_caches)
		gt_strings_add(&words, "--cold-caches");
	GT_EACH(device, request->where.devices)
		add_option(&words, "-d", *device);
	return gt_shell_line(&words);
}

static void note(struct gt_run *run, const char *key, const char *value)
{
	if (value)
		gt_pairs_set(&run->settings, key, value);
}

void gt_request_describe(const struct gt_request *request, struct gt_run *run)
{
	const struct gt_counting *counting = &request->counting;
	const struct gt_filter *filter = &request->filter;
	GT_AUTO_FREE char *recipe = gt_recipe_of(request);

	run->source = gt_strdup("gputally");
	run->mode = GT_MODE_EXACT;
	run->command = gt_strings_copy(&request->command);
	gt_strings_extend(&run->request, &counting->metrics);
	/* A trace counts nothing unless it is asked to. */
	if (!run->request.count && !request->tracing.on)
		gt_strings_add(&run->request, "default");
	gt_pairs_merge(&run->tags, &request->keeping.tags, false);
	note(run, "passes", gt_passes_names[counting->passes]);
	if (counting->per_kernel != GT_SPREAD_LAUNCHES)
		note(run, "per_kernel", count_or_all(counting->per_kernel).text);
	note(run, "kernel", filter->kernel);
	if (filter->skip)
		note(run, "skip", gt_exact(filter->skip).text);
	if (filter->count != GT_EVERY_LAUNCH)
		note(run, "count", gt_exact(filter->count).text);
	note(run, "ranks", counting->ranks);
	note(run, "backend", request->where.backend);
	note(run, "range", filter->range);
	/* The passes of a rerun are matched launch by launch. */
	if (request->keeping.launches > 0 && counting->passes != GT_RERUN)
		note(run, GT_SETTING_KEEP_LAUNCHES, gt_exact(request->keeping.launches).text);
	note(run, GT_SETTING_RECIPE, recipe);
	note(run, GT_SETTING_TRIAL, request->is_trial ? "yes" : NULL);
}
