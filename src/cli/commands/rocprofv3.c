#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/shared/clock.h"
#include "base/shared/ranks.h"
#include "cli/metric_options.h"
#include "cli/profile.h"
#include "cli/request_options.h"
#include "cli/rocprof/v3_flags.h"
#include "cli/rocprof/v3_job.h"

#define FIELD(name) offsetof(struct settings, name)
#define NOT_EXECUTABLE 126
#define NOT_FOUND 127

struct settings {
	struct gt_request request;
	struct gt_v3_job common;
	struct gt_counter_file counters;
	struct gt_strings sets; /* of --pmc */
	const char *input, *streamed;
	bool list, echo;
	struct gt_strings lacked; /* flags that we cannot honour */
	GT_ARRAY(struct gt_v3_job) jobs;
	struct gt_strings words; /* the command line, tidied */
	char *only_count;
};

static const struct gt_option rocprofv3_options[] = {
	{"pmc", 0, "NAME...", gt_read_texts, FIELD(sets),
	 "counters, as many as you like; if it is repeated, each set gets a folder"},
	{"input", 'i', "FILE", gt_read_text, FIELD(input), "jobs, as .txt, .yaml or .json"},
	{"spm", 0, "NAME...", gt_read_text, FIELD(streamed), "counted as with --pmc"},
	{"list-avail", 'L', NULL, gt_read_flag, FIELD(list), "list the counters"},
	{"list-metrics", 0, NULL, gt_read_flag, FIELD(list), "the same"},
	{"echo", 0, NULL, gt_read_flag, FIELD(echo),
	 "print the program's command, and do not run it"},
	{0},
};

static const struct gt_option_set options[] = {
	{"rocprofv3's options", rocprofv3_options, 0},
	{NULL, gt_v3_job_options, FIELD(common)},
	{"gputally's", gt_front_options, FIELD(request)},
	{NULL, gt_supervision_options, FIELD(request)},
	{0},
};

/* A replay takes all the sets in one run of the program, and so into one set of files. */
static int add_sets(struct settings *settings)
{
	struct gt_counter_file *file = &settings->counters;
	const char *mode = settings->common.replay_mode;
	bool has_room = file->jobs.count && !file->counter_count;

	GT_EACH(set, settings->sets) {
		if (!has_room)
			GT_PUSH(file->jobs)->line = 1;
		has_room = mode && strcasecmp(mode, "application") != 0;
		if (gt_counter_file_add(file, *set, "--pmc", 1))
			return -1;
	}
	return 0;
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
	if (settings->streamed) {
		gt_say("warning: the counters of --spm are counted as with --pmc, for each launch; "
		       "`gputally stat --mode sample` reads them over time");
		gt_strings_add(&settings->sets, settings->streamed);
	}
	if (add_sets(settings))
		return -1;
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

static int read_definitions(struct settings *settings, const char *path)
{
	return path && gt_read_definitions(&settings->request.counting.definitions, path)
		       ? gt_fail("--extra-counters: %s", gt_error())
		       : 0;
}

static int make_jobs(struct settings *settings)
{
	const struct gt_counter_file *file = &settings->counters;
	bool has_folders = file->jobs.count > 1 || (settings->input && file->counter_count);
	bool collects = file->counter_count, wants_totals = false;

	GT_EACH(from, file->jobs) {
		struct gt_v3_job *job = GT_PUSH(settings->jobs);

		*job = settings->common;
		if (has_folders)
			job->subfolder = gt_format(
				"%s_%zu/", settings->input && !file->structured ? "pmc" : "pass",
				settings->jobs.count);
		if (gt_v3_job_take(job, from, settings->input, &settings->lacked) ||
		    gt_v3_job_settle(job, from) ||
		    (!settings->common.definitions && read_definitions(settings, job->definitions)))
			return -1;
		settings->request.tracing.on |= job->collected.starts_paused;
		wants_totals |= job->stats == GT_V3_YES || gt_v3_job_sums_up(job);
		for (enum gt_domain domain = 0; domain < GT_DOMAIN_COUNT; domain++) {
			settings->request.tracing.on |=
				job->traces[domain] && domain != GT_DOMAIN_KERNEL;
			collects |= job->traces[domain];
		}
	}
	narrow_counting(settings);
	gt_v3_tell_lacked(&settings->lacked);
	if (collects || settings->lacked.count)
		return 0;
	if (wants_totals)
		return gt_fail("statistics need something to be traced; add --kernel-trace");
	gt_say("warning: nothing is asked for; add --pmc NAME or --kernel-trace");
	return 0;
}

static void set_environment(const struct gt_v3_job *job)
{
	GT_AUTO_STRINGS struct gt_strings libraries = {0};

	if (job->rocm_root)
		setenv("ROCM_PATH", job->rocm_root, 1);
	if (!job->preload)
		return;
	gt_strings_split(&libraries, job->preload, ",");
	gt_strings_split(&libraries, gt_or(getenv("LD_PRELOAD"), ""), ":");

	GT_AUTO_FREE char *list = gt_strings_join(&libraries, ":");

	setenv("LD_PRELOAD", list, 1);
}

/* Returns only if the program cannot be started. */
static int become_program(struct gt_strings *command)
{
	*GT_PUSH(*command) = NULL;
	execvp(command->items[0], command->items);

	int cause = errno;

	gt_say("cannot start %s: %s", command->items[0], strerror(cause));
	return cause == ENOENT ? NOT_FOUND : NOT_EXECUTABLE;
}

static int prepare_jobs(const struct settings *settings)
{
	GT_EACH(job, settings->jobs) {
		const char *level = gt_or(job->log_level, "");

		if (!strcasecmp(level, "info") || !strcasecmp(level, "trace") ||
		    !strcasecmp(level, "config"))
			gt_v3_job_put_config(stderr, job);
		if (job->folder && !strpbrk(job->folder, "%{") && gt_front_make_folder(job->folder))
			return -1;
	}
	set_environment(settings->jobs.items);
	return 0;
}

static int run_jobs(struct settings *settings)
{
	struct gt_runfile *file = NULL;
	int status = prepare_jobs(settings)
			     ? -1
			     : gt_front_run(&settings->request, &settings->counters, &file);
	int64_t boot_ns = gt_boot_ns();

	GT_EACH(job, settings->jobs) {
		if (!file || status < 0)
			break;
		job->source.origin_ns = boot_ns;
		job->collected.start_ns = file->program_start_ns;
		if (gt_v3_job_write(job, file))
			status = -1;
	}
	gt_runfile_close(file);
	return status;
}

static int profile(struct settings *settings)
{
	struct gt_strings *command = &settings->request.command;

	if (read_definitions(settings, settings->common.definitions) ||
	    (settings->list &&
	     gt_front_list(&settings->request, GT_LIST_BASIC | GT_LIST_DERIVED | GT_LIST_AS_V3)))
		return -1;
	if (!command->count)
		return settings->list ? 0
				      : gt_fail("there is no program to run; put it after --, as "
						"in `gputally rocprofv3 "
						"--pmc SQ_WAVES -- ./app`");
	if (read_counters(settings) || make_jobs(settings))
		return -1;
	fflush(stdout);

	const struct gt_v3_job *first = settings->jobs.items;
	GT_AUTO_FREE char *line = gt_shell_line(command);

	if (settings->echo)
		return printf("command: %s\n", line) < 0 ? -1 : 0;
	if (first->ranks && gt_v3_rank(first) != GT_UNKNOWN &&
	    !gt_ranks_hold(first->ranks, gt_v3_rank(first)))
		return become_program(command);
	return run_jobs(settings);
}

static int run(const struct gt_command *command, int count, char **arguments)
{
	struct settings settings = {.request = gt_request_default()};

	int status = gt_v3_tidy(command, count, arguments, &settings, &settings.words,
				&settings.lacked) ||
				     gt_front_parse(command, gt_v3_refusals,
						    (int)settings.words.count, settings.words.items,
						    &settings, &settings.request.command)
			     ? -1
			     : profile(&settings);

	GT_EACH(job, settings.jobs)
		gt_v3_job_free(job);
	free(settings.jobs.items);
	free(settings.only_count);
	gt_counter_file_free(&settings.counters);
	gt_strings_free(&settings.sets);
	gt_strings_free(&settings.lacked);
	gt_strings_free(&settings.words);
	gt_request_free(&settings.request);
	return status;
}

const struct gt_command gt_command_rocprofv3 = {
	.name = "rocprofv3",
	.order = 92,
	.summary = "take rocprofv3's flags and write its files",
	.usage = "[options] -- PROGRAM [ARGUMENT...]",
	.description = "Stands in for rocprofv3, on any back end, with the files of ROCm 7. A flag "
		       "that only adds a trace which gputally lacks gives a warning. Every "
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
