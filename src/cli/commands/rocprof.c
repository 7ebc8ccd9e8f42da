#include <string.h>
#include <unistd.h>

#include "base/shared/clock.h"
#include "cli/metric_options.h"
#include "cli/request_options.h"
#include "cli/rocprof/front.h"
#include "formats/rocprof/v1.h"
#include "run/kernel_names.h"

#define FIELD(name) offsetof(struct settings, name)

struct settings {
	struct gt_request request;
	struct gt_counter_file counters;
	const char *input, *output, *data_folder;
	bool list_basic, list_derived, timestamps, basenames, stats, ignored;
	bool hip, hsa, system, markers, renames;
	bool wanted[GT_DOMAIN_COUNT];
	char *stem; /* of the files' names */
	char *pattern;
};

static const struct gt_refusal refusals[] = {
	{"--ctx-wait", "results are always waited for"},
	{"--ctx-limit", "there is no limit on the launches in flight"},
	{"--heartbeat", "progress is shown without it; --stall TIME ends a launch that hangs"},
	{"--obj-tracking", "kernels' names are always known"},
	{"--cmd-qts", "the program's arguments are always passed on as they are"},
	{"--trace-start", "tracing starts with the program; `gputally trace --range` takes a part"},
	{"--trace-period",
	 "tracing starts with the program; `gputally trace --range` takes a part"},
	{"--flush-rate", "records are written as they come"},
	{"--tool-version", "this writes version 1's files, and `gputally rocprofv3` version 3's"},
	{"--parallel-kernels",
	 "counted launches run alone; `gputally stat --mode sample` lets them overlap"},
	{"--merge-traces", "all processes are in one trace already"},
	{0},
};

static int read_switch(void *field, const char *text)
{
	static const char *const states[] = {"off", "on"};
	int state = gt_choose_word(states, GT_COUNT(states), text);

	*(bool *)field = state == 1;
	return state < 0 ? -1 : 0;
}

static const struct gt_option rocprof_options[] = {
	{"list-basic", 0, NULL, gt_read_flag, FIELD(list_basic), "list the hardware's counters"},
	{"list-derived", 0, NULL, gt_read_flag, FIELD(list_derived), "list the derived metrics"},
	{"input", 'i', "FILE", gt_read_text, FIELD(input), "counters and filters, as .txt or .xml"},
	{"output", 'o', "FILE.csv", gt_read_text, FIELD(output),
	 "default: the input's name with .csv in this folder, or results.csv"},
	{"data-directory", 'd', "DIR", gt_read_text, FIELD(data_folder),
	 "keep the raw data, a run file, in DIR/rpl_data_TIME_PID"},
	{"temporary-directory", 't', "DIR", gt_read_text, FIELD(request.keeping.scratch),
	 "instead of /tmp"},
	{"metrics-file", 'm', "FILE", gt_read_definitions, FIELD(request.counting.definitions),
	 "more definitions"},
	{"timestamp", 0, "on|off", read_switch, FIELD(timestamps), "add the four time columns"},
	{"basenames", 0, "on|off", read_switch, FIELD(basenames), "bare names of functions"},
	{"stats", 0, NULL, gt_read_flag, FIELD(stats),
	 "write the statistics of kernels, and a trace"},
	{"hip-trace", 0, NULL, gt_read_flag, FIELD(hip), "trace API calls and copies"},
	{"hsa-trace", 0, NULL, gt_read_flag, FIELD(hsa), "trace HSA calls and copies"},
	{"sys-trace", 0, NULL, gt_read_flag, FIELD(system), "both of those"},
	{"roctx-trace", 0, NULL, gt_read_flag, FIELD(markers), "trace markers and ranges"},
	{"roctx-rename", 0, NULL, gt_read_flag, FIELD(renames),
	 "name kernels after the ranges that they were launched in"},
	{"verbose", 0, NULL, gt_read_flag, FIELD(ignored),
	 "name each file that is written, as always"},
	{0},
};

static const struct gt_option_set options[] = {
	{"rocprof's options", rocprof_options, 0},
	{"gputally's", gt_front_options, FIELD(request)},
	{NULL, gt_supervision_options, FIELD(request)},
	{0},
};

/* rocprof's TA_TA_BUSY[3] is that instance of every shader engine, added up. */
static int widen_instance(struct gt_listed_counter *counter, struct gt_definitions *definitions)
{
	const char *name = counter->name, *bracket = strchr(name, '[');

	if (!bracket || !(gt_starts_with(name, "TA_") || gt_starts_with(name, "TD_") ||
			  gt_starts_with(name, "TCP_")))
		return 0;

	int length = (int)(bracket - name);
	GT_AUTO_FREE char *formula =
		gt_format("sum(select(%.*s,[DIMENSION_INSTANCE=%s]))", length, name, bracket);

	free(counter->metric);
	counter->metric =
		gt_format("%.*s.instance%ld", length, name, strtol(bracket + 1, NULL, 10));
	return gt_definitions_add(definitions, &(struct gt_definition){.name = counter->metric,
								       .formula = formula,
								       .origin = counter->name});
}

/* All pmc lines become one list of columns, in the first job. */
static int join_jobs(struct settings *settings)
{
	struct gt_counter_file *file = &settings->counters;
	struct gt_counter_file joined = {.filters = file->filters};
	struct gt_job *columns = GT_PUSH(joined.jobs);
	GT_AUTO_STRINGS struct gt_strings seen = {0};
	int failed = 0;

	GT_EACH(job, file->jobs) {
		GT_EACH(counter, job->counters) {
			failed = failed ||
				 widen_instance(counter, &settings->request.counting.definitions);
			if (gt_strings_intern(&seen, counter->metric) == columns->counters.count)
				*GT_PUSH(columns->counters) = (struct gt_listed_counter){
					gt_strdup(counter->name), gt_strdup(counter->metric),
					GT_UNKNOWN, 0};
		}
		gt_request_job(&settings->request, job);
	}
	file->filters = (struct gt_pairs){0};
	gt_counter_file_free(file);
	*file = joined;
	return failed ? -1 : 0;
}

static int read_input(struct settings *settings)
{
	static const char *const refused[] = {"hip", "hsa", "trace"};
	struct gt_counter_file *file = &settings->counters;
	struct gt_request *request = &settings->request;

	if (settings->input && gt_counter_file_read(file, settings->input))
		return -1;
	if (file->structured)
		return gt_fail("%s is an input of rocprofv3; use `gputally rocprofv3 -i`",
			       settings->input);
	for (size_t i = 0; i < GT_COUNT(refused); i++)
		if (gt_pairs_get(&file->filters, refused[i]))
			return gt_fail("%s: `%s` is not supported: %s", settings->input, refused[i],
				       i < 2 ? "every API call is traced; leave the line out"
					     : "there is no thread trace; leave the element out");
	if (gt_pairs_get(&file->filters, "kernel"))
		request->counting.only_count = settings->pattern =
			gt_counter_file_pattern(gt_pairs_get(&file->filters, "kernel"));
	if (gt_pairs_get(&file->filters, "range"))
		gt_counter_file_range(gt_pairs_get(&file->filters, "range"), &request->filter.skip,
				      &request->filter.count);
	return join_jobs(settings);
}

/* Folders are made first, so that a mistake costs no run. */
static int prepare(struct settings *settings)
{
	const char *name = gt_or(settings->output, basename(gt_or(settings->input, "results")));
	const char *dot = strrchr(name, '.'), *slash = strrchr(name, '/');
	GT_AUTO_FREE char *folder = gt_strndup(name, slash ? (size_t)(slash - name) + 1 : 0);
	const char *folders[] = {folder, settings->data_folder, settings->request.keeping.scratch};
	int failed = read_input(settings);

	settings->stem = gt_strndup(name, dot ? (size_t)(dot - name) : strlen(name));
	if (!failed && settings->output && !gt_ends_with(name, ".csv"))
		failed = gt_fail("-o %s must end in .csv", name);
	for (size_t i = 0; i < GT_COUNT(folders) && !failed; i++)
		failed = folders[i] ? gt_front_make_folder(folders[i]) : 0;
	settings->wanted[GT_DOMAIN_HIP] = settings->hip || settings->system;
	settings->wanted[GT_DOMAIN_HSA] = settings->hsa || settings->system;
	settings->wanted[GT_DOMAIN_COPY] = settings->hip || settings->hsa || settings->system;
	settings->wanted[GT_DOMAIN_MARKER] = settings->markers;
	settings->request.tracing.on = settings->wanted[GT_DOMAIN_COPY] || settings->markers;
	settings->wanted[GT_DOMAIN_KERNEL] = settings->stats || settings->request.tracing.on;

	GT_AUTO_FREE char *results = gt_format("%s.csv", settings->stem),
			  *trace = gt_format("%s.json", settings->stem);

	return failed || gt_output_check(results) ||
	       (settings->wanted[GT_DOMAIN_KERNEL] && gt_output_check(trace));
}

static int keep_data(const struct settings *settings, const struct gt_runfile *file)
{
	struct gt_output output;
	time_t now = time(NULL);
	char stamp[32];

	strftime(stamp, sizeof(stamp), "%y%m%d_%H%M%S", localtime(&now));

	FILE *out =
		gt_front_create(&output, gt_format("%s/rpl_data_%s_%d/run" GT_RUNFILE_SUFFIX,
						   settings->data_folder, stamp, (int)getpid()));

	return gt_front_finish(&output, out ? gt_runfile_copy(file, out) : -1, true);
}

static int write_stats(const struct settings *settings, const struct gt_rocprof_rows *source)
{
	static const char *const prefixes[GT_DOMAIN_MARKER] = {"", "hip_", "hsa_", "copy_"};
	struct gt_output output;
	FILE *out;
	int failed = 0;

	for (enum gt_domain domain = 0; domain < GT_COUNT(prefixes) && !failed; domain++) {
		if (!settings->wanted[domain])
			continue;
		out = gt_front_create(
			&output, gt_format("%s.%sstats.csv", settings->stem, prefixes[domain]));
		failed = gt_front_finish(&output, out ? gt_v1_write_stats(out, source, domain) : -1,
					 true);
	}
	if (failed)
		return -1;
	out = gt_front_create(&output, gt_format("%s.json", settings->stem));
	if (gt_front_finish(&output, out ? gt_v1_write_trace(out, source, settings->wanted) : -1,
			    true))
		return -1;
	out = gt_front_create(&output, gt_format("%s.sysinfo.txt", settings->stem));
	return gt_front_finish(&output, out ? gt_v1_write_machine(out, source) : -1, true);
}

static void explain_no_rows(const struct settings *settings, const struct gt_run *run)
{
	GT_AUTO_FREE char *names = gt_run_kernel_names(run);
	GT_AUTO_TEXT struct gt_text gpus = {0};

	GT_EACH(device, run->devices)
		gt_text_add(&gpus, "%s%s", gpus.length ? ", " : "",
			    gt_exact((gt_number)device->index).text);
	gt_say("warning: no launch passed the filters of %s; the kernels are %s, and the GPUs %s",
	       gt_or(settings->input, "the run"), names, gt_or(gpus.data, "unknown"));
}

static int write_files(const struct settings *settings, struct gt_runfile *file)
{
	const char *gpus = gt_pairs_get(&settings->counters.filters, "gpu");
	bool stats = settings->wanted[GT_DOMAIN_KERNEL];
	struct gt_rocprof_rows source = {.file = file,
					 .job = settings->counters.jobs.items,
					 .include = settings->pattern,
					 .naming = settings->basenames ? GT_NAMES_BARE
								       : GT_NAMES_WITH_DESCRIPTOR,
					 .renames = settings->renames,
					 .first_index = settings->request.filter.skip,
					 .origin_ns = gt_boot_ns()};
	enum gt_v1_times times = GT_V1_NO_TIMES;

	if (stats)
		times = GT_V1_DURATIONS;
	else if (settings->timestamps)
		times = GT_V1_TIMESTAMPS;

	struct gt_output output;
	FILE *out = gt_front_create(&output, gt_format("%s.csv", settings->stem));

	gt_strings_split(&source.devices, gt_or(gpus, ""), " ");

	int64_t rows = out ? gt_v1_write_results(out, &source, times) : -1;
	int failed = gt_front_finish(&output, rows, true) ||
		     (stats && write_stats(settings, &source)) ||
		     (settings->data_folder && keep_data(settings, file));

	if (!rows && file->run.kernels.count)
		explain_no_rows(settings, &file->run);
	gt_strings_free(&source.devices);
	return failed ? -1 : 0;
}

static int profile(struct settings *settings)
{
	unsigned listing = (settings->list_basic ? GT_LIST_BASIC : 0) |
			   (settings->list_derived ? GT_LIST_DERIVED : 0);
	struct gt_runfile *file = NULL;

	if (listing)
		return gt_front_list(&settings->request, listing);
	if (!settings->request.command.count)
		return gt_fail("there is no program to run; try `gputally rocprof --stats ./app`");

	int status = prepare(settings)
			     ? -1
			     : gt_front_run(&settings->request, &settings->counters, &file);

	if (file && write_files(settings, file))
		status = -1;
	gt_runfile_close(file);
	return status;
}

static int run(const struct gt_command *command, int count, char **arguments)
{
	struct settings settings = {.request = gt_request_default()};
	int status = gt_front_parse(command, refusals, count, arguments, &settings,
				    &settings.request.command)
			     ? -1
			     : profile(&settings);

	gt_counter_file_free(&settings.counters);
	gt_request_free(&settings.request);
	free(settings.pattern);
	free(settings.stem);
	return status;
}

const struct gt_command gt_command_rocprof = {
	.name = "rocprof",
	.order = 90,
	.summary = "take rocprof's flags and write its files",
	.usage = "[options] PROGRAM [ARGUMENT...]",
	.description =
		"Stands in for rocprof, version 1, on any back end. Every launch is counted, and "
		"the program runs once for each pass that gputally plans. A value that is "
		"missing or not believed is an empty cell.",
	.examples = "  gputally rocprof --list-derived\n"
		    "  gputally rocprof -i metrics.txt -o out/tcc.csv ./app\n"
		    "  gputally rocprof --stats --hip-trace ./app\n",
	.options = options,
	.runs_program = true,
	.is_alias = true,
	.run = run,
};
