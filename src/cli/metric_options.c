#include "cli/metric_options.h"

#include <string.h>
#include <unistd.h>

#include "analysis/bound_metric.h"
#include "backends/catalog_set.h"
#include "formats/rocprof/counter_file.h"
#include "record/request.h"

#define DEFINE_HELP                                                                                \
	"your own metrics: a YAML file of them, or one as NAME=FORMULA; without -e they are "      \
	"shown too"

int gt_read_definitions(void *field, const char *path)
{
	struct gt_definitions *list = field;
	size_t before = list->count;

	if (gt_definitions_read(list, path))
		return -1;
	if (list->count == before)
		return gt_fail("%s defines no metric; write lines such as `NAME: A / B`", path);
	return 0;
}

static int read_define(void *field, const char *text)
{
	const char *sign = strchr(text, '=');

	if (!sign || access(text, F_OK) == 0)
		return gt_read_definitions(field, text);

	size_t length = (size_t)(sign - text);

	while (length && text[length - 1] == ' ')
		length--;

	GT_AUTO_FREE char *name = gt_strndup(text, length);

	return gt_definitions_add(field, &(struct gt_definition){.name = name,
								 .formula = (char *)sign + 1,
								 .origin = "the command line"});
}

static int read_passes_for(void *field, const char *text)
{
	static const char *const aims[] = {"ratios", "fewest"};
	int position = gt_choose_word(aims, GT_COUNT(aims), text);

	*(bool *)field = position == 1;
	return position < 0 ? -1 : 0;
}

static void keep_pattern(struct gt_request *request, const char *pattern)
{
	if (request->filter.kernel || !pattern)
		return;
	gt_strings_add(&request->kept, pattern);
	request->filter.kernel = request->kept.items[request->kept.count - 1];
}

/* Options of the command line come before the file's filters. */
static int take_filters(struct gt_request *request, const struct gt_counter_file *file)
{
	const char *range = gt_pairs_get(&file->filters, "range");
	const char *kernel = gt_pairs_get(&file->filters, "kernel");
	const char *gpu = gt_pairs_get(&file->filters, "gpu");
	GT_AUTO_FREE char *pattern = kernel ? gt_counter_file_pattern(kernel) : NULL;

	keep_pattern(request, pattern);
	if (gpu)
		gt_strings_split(&request->where.file_devices, gpu, " ");
	if (!range || request->filter.skip || request->filter.count != GT_EVERY_LAUNCH)
		return 0;
	if (kernel)
		gt_say("note: `range` counts the launches that match `kernel` here, and all "
		       "launches in rocprof");
	return gt_counter_file_range(range, &request->filter.skip, &request->filter.count);
}

void gt_request_job(struct gt_request *request, const struct gt_job *job)
{
	struct gt_text set = {0};

	GT_EACH(counter, job->counters) {
		gt_strings_intern(&request->counting.metrics, counter->metric);
		gt_text_add(&set, "%s\n", counter->metric);
	}
	*GT_PUSH(request->counting.sets) = gt_text_take(&set);
}

/* All passes see the same launches, so a job's filter holds only if every job has it. */
static void take_jobs(struct gt_request *request, const struct gt_counter_file *file,
		      const char *path)
{
	const char *included = gt_pairs_get(&file->jobs.items[0].options, "kernel_include_regex");
	GT_AUTO_STRINGS struct gt_strings unused = {0};

	GT_EACH(job, file->jobs)
		if (!gt_same(gt_pairs_get(&job->options, "kernel_include_regex"), included))
			included = NULL;
	keep_pattern(request, included);
	GT_EACH(job, file->jobs) {
		GT_EACH(option, job->options)
			if (gt_ends_with(option->key, "_range") ||
			    (gt_ends_with(option->key, "_regex") &&
			     !gt_same(option->value, included)))
				gt_strings_intern(&unused, option->key);
		GT_EACH(counter, job->counters)
			if (counter->device != GT_UNKNOWN)
				gt_strings_intern(&unused, ":device=N");
		gt_request_job(request, job);
	}

	GT_AUTO_FREE char *names = gt_strings_join(&unused, ", ");

	if (unused.count)
		gt_say("note: %s: only `gputally rocprofv3 -i` applies %s", path, names);
}

static int read_input(void *field, const char *path)
{
	struct gt_request *request = field;
	struct gt_counter_file file;
	int failed = gt_counter_file_read(&file, path) || take_filters(request, &file);

	if (!failed && file.jobs.count)
		take_jobs(request, &file, path);
	if (!failed && !file.counter_count)
		gt_strings_intern(&request->counting.metrics, GT_TIME_COUNTER);
	gt_counter_file_free(&file);
	return failed ? -1 : 0;
}

const struct gt_option gt_metric_options[] = {
	{"input", 'i', "FILE", read_input, 0,
	 "the counters and filters of a rocprof counter file (txt, xml, yaml, json), or a list of "
	 "names"},
	{"define", 0, "FILE|N=F", read_define, offsetof(struct gt_request, counting.definitions),
	 DEFINE_HELP},
	{"passes-for", 0, "AIM", read_passes_for,
	 offsetof(struct gt_request, counting.fewest_passes),
	 "ratios: keep each metric's counters in one pass (the default); fewest: part them if that "
	 "saves a pass"},
	{0},
};

const struct gt_option gt_define_options[] = {
	{"define", 0, "FILE|N=F", read_define, 0, DEFINE_HELP},
	{0},
};

int gt_define_in_run(struct gt_run *run, const struct gt_definitions *definitions)
{
	const struct gt_machine nowhere = {0};
	struct gt_catalog_set catalogs = {.machine = &nowhere, .definitions = definitions};

	if (!definitions->count)
		return 0;
	gt_definitions_name(definitions, &run->request);
	gt_definitions_name(definitions, &run->metrics);
	for (size_t source = 0; source < run->sources.count; source++) {
		struct gt_catalog *catalog = gt_source_catalog(run, source);

		if (!catalog)
			continue;
		gt_definitions_apply(definitions, catalog);
		GT_PUSH(catalogs.chips)->catalog = catalog;
	}

	int failed = gt_catalog_set_check_definitions(&catalogs);

	GT_EACH(definition, *definitions)
		gt_definition_store(definition, &run->settings);
	gt_catalog_set_free(&catalogs);
	return failed;
}
