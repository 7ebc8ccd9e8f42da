#include <string.h>

#include "base/shared/clock.h"
#include "cli/metric_options.h"
#include "cli/request_options.h"
#include "cli/rocprof/v3_job.h"

#define FIELD(name) offsetof(struct settings, name)

struct settings {
	struct gt_request request;
	struct gt_v3_job common;
	struct gt_counter_file counters;
	struct gt_strings sets; /* of --pmc */
	const char *input;
	bool list;
	GT_ARRAY(struct gt_v3_job) jobs;
	struct gt_strings words; /* the command line, tidied */
	char *only_count;
};

static const struct gt_option rocprofv3_options[] = {
	{"pmc", 0, "NAME...", gt_read_texts, FIELD(sets),
	 "counters, as many as you like; if it is repeated, each set gets a folder"},
	{"input", 'i', "FILE", gt_read_text, FIELD(input), "jobs, as .txt, .yaml or .json"},
	{"extra-counters", 'E', "FILE", gt_read_definitions, FIELD(request.counting.definitions),
	 "more definitions"},
	{"list-avail", 'L', NULL, gt_read_flag, FIELD(list), "list the counters"},
	{"list-metrics", 0, NULL, gt_read_flag, FIELD(list), "the same"},
	{0},
};

static const struct gt_option_set options[] = {
	{"rocprofv3's options", rocprofv3_options, 0},
	{NULL, gt_v3_job_options, FIELD(common)},
	{"gputally's", gt_front_options, FIELD(request)},
	{NULL, gt_supervision_options, FIELD(request)},
	{0},
};

static bool takes_several(const char *word)
{
	static const char *const flags[] = {"--pmc", "--output-format", "-f",
					    "--kernel-iteration-range"};

	return gt_word_index(flags, GT_COUNT(flags), word) >= 0;
}

static bool is_switch(const char *word)
{
	for (const struct gt_option *option = gt_v3_job_options; option->name; option++)
		if (!option->argument && gt_starts_with(word, "--") &&
		    gt_same(word + 2, option->name))
			return true;
	return false;
}

/* Joins a flag's several values with commas, and turns `--stats no` into nothing. */
static void tidy(struct gt_strings *words, int count, char **arguments)
{
	int at = 0;

	while (at < count && !gt_same(arguments[at], "--")) {
		const char *word = arguments[at++], *value = strchr(word, '=');
		GT_AUTO_FREE char *flag = gt_strndup(word, strcspn(word, "="));
		struct gt_text values = {0};

		if (value)
			value++;
		else if (is_switch(flag) && at < count && gt_v3_is_truth(arguments[at]))
			value = arguments[at++];
		if (!is_switch(flag) || !value || !gt_v3_is_truth(value))
			gt_strings_add(words, word);
		else if (gt_v3_is_yes(value))
			gt_strings_add(words, flag);
		while (takes_several(word) && at < count && *arguments[at] != '-')
			gt_text_add(&values, "%s%s", values.length ? "," : "", arguments[at++]);
		if (values.length)
			*GT_PUSH(*words) = values.data;
	}
	while (at < count)
		gt_strings_add(words, arguments[at++]);
}

static int read_counters(struct settings *settings)
{
	struct gt_counter_file *file = &settings->counters;

	if (settings->input && gt_counter_file_read(file, settings->input))
		return -1;
	GT_EACH(filter, file->filters)
		if (filter->value)
			gt_say("note: %s: `%s` is rocprof's, and rocprofv3 does not apply it",
			       settings->input, filter->key);
	if (settings->sets.count && file->counter_count)
		return gt_fail("counters are given both by --pmc and in %s; choose one",
			       settings->input);
	GT_EACH(set, settings->sets) {
		if (set != settings->sets.items || !file->jobs.count)
			GT_PUSH(file->jobs)->line = 1;
		if (gt_counter_file_add(file, *set, "--pmc", 1))
			return -1;
	}
	if (!file->jobs.count)
		GT_PUSH(file->jobs)->line = 1;
	return 0;
}

/* Launches that no job wants are timed and not counted. */
static void narrow_counting(struct settings *settings)
{
	struct gt_text wanted = {0};
	const char *excluded = settings->jobs.items[0].exclude_pattern;
	bool all_include = true;

	GT_EACH(job, settings->jobs) {
		all_include = all_include && job->include_pattern;
		excluded = gt_same(job->exclude_pattern, excluded) ? excluded : NULL;
		if (job->include_pattern)
			gt_text_add(&wanted, "%s(%s)", wanted.length ? "|" : "",
				    job->include_pattern);
	}
	settings->only_count = wanted.data;
	settings->request.counting.only_count = all_include ? wanted.data : NULL;
	settings->request.counting.leave_uncounted = excluded;
}

static int make_jobs(struct settings *settings)
{
	const struct gt_counter_file *file = &settings->counters;
	bool has_folders = file->jobs.count > 1 || (settings->input && file->counter_count);
	bool collects = file->counter_count;

	GT_EACH(from, file->jobs) {
		struct gt_v3_job *job = GT_PUSH(settings->jobs);

		*job = settings->common;
		if (has_folders)
			job->subfolder = gt_format(
				"%s_%zu/", settings->input && !file->structured ? "pmc" : "pass",
				settings->jobs.count);
		if (gt_v3_job_take(job, from, settings->input) || gt_v3_job_settle(job, from) ||
		    (job->folder && !strchr(job->folder, '%') && gt_front_make_folder(job->folder)))
			return -1;
		for (enum gt_domain domain = 0; domain < GT_DOMAIN_COUNT; domain++) {
			settings->request.tracing.on |=
				job->traces[domain] && domain != GT_DOMAIN_KERNEL;
			collects |= job->traces[domain];
		}
	}
	narrow_counting(settings);
	if (!collects)
		gt_say("warning: nothing is asked for; add --pmc NAME or --kernel-trace");
	return 0;
}

static int profile(struct settings *settings)
{
	struct gt_runfile *file = NULL;

	if (settings->list)
		return gt_front_list(&settings->request,
				     GT_LIST_BASIC | GT_LIST_DERIVED | GT_LIST_AS_V3);
	if (!settings->request.command.count)
		return gt_fail(
			"there is no program to run; put it after --, as in `gputally rocprofv3 "
			"--pmc SQ_WAVES -- ./app`");

	int status = read_counters(settings) || make_jobs(settings)
			     ? -1
			     : gt_front_run(&settings->request, &settings->counters, &file);
	int64_t boot_ns = gt_boot_ns();

	GT_EACH(job, settings->jobs) {
		job->source.origin_ns = boot_ns;
		if (file && status >= 0 && gt_v3_job_write(job, file))
			status = -1;
	}
	gt_runfile_close(file);
	return status;
}

static int run(const struct gt_command *command, int count, char **arguments)
{
	struct settings settings = {.request = gt_request_default()};

	tidy(&settings.words, count, arguments);

	int status = gt_front_parse(command, gt_v3_refusals, (int)settings.words.count,
				    settings.words.items, &settings, &settings.request.command)
			     ? -1
			     : profile(&settings);

	GT_EACH(job, settings.jobs)
		gt_v3_job_free(job);
	free(settings.jobs.items);
	free(settings.only_count);
	gt_counter_file_free(&settings.counters);
	gt_strings_free(&settings.sets);
	gt_strings_free(&settings.words);
	gt_request_free(&settings.request);
	return status;
}

const struct gt_command gt_command_rocprofv3 = {
	.name = "rocprofv3",
	.order = 92,
	.summary = "take rocprofv3's flags and write its files",
	.usage = "[options] -- PROGRAM [ARGUMENT...]",
	.description =
		"Stands in for rocprofv3, on any back end, with the CSV layout of ROCm 7.0. Every "
		"launch is counted, and the program runs once for each pass that gputally "
		"plans. A value that is missing or not believed is an empty cell.",
	.examples = "  gputally rocprofv3 --pmc SQ_WAVES FETCH_SIZE WRITE_SIZE -- ./app\n"
		    "  gputally rocprofv3 --kernel-trace --stats -d out -- ./app\n"
		    "  gputally rocprofv3 -i jobs.yaml -- ./app\n",
	.options = options,
	.runs_program = true,
	.is_alias = true,
	.run = run,
};
