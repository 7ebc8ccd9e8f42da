#include "cli/rocprof/v3_job.h"

#include <string.h>

#include "base/names.h"
#include "base/shared/ranks.h"
#include "cli/rocprof/v3_flags.h"

#define FIELD(name) offsetof(struct gt_v3_job, name)

static const struct gt_v3_unit units[] = {{"nsec", 1},  {"usec", 1e3}, {"msec", 1e6},
					  {"sec", 1e9}, {"min", 6e10}, {"hour", 3.6e12}};

static int read_switch(void *field, const char *text)
{
	int truth = text ? gt_v3_truth(text) : 1;

	*(enum gt_v3_switch *)field = truth ? GT_V3_YES : GT_V3_NO;
	return truth < 0 ? gt_fail("'%s' is neither yes nor no", text) : 0;
}

const struct gt_option gt_v3_job_options[] = {
	{"output-directory", 'd', "DIR", gt_read_text, FIELD(folder), "default: this folder"},
	{"output-file", 'o', "PREFIX", gt_read_text, FIELD(prefix), "default: %hostname%/%pid%"},
	{"output-format", 'f', "FORMAT...", gt_read_text, FIELD(formats),
	 "rocpd, csv, json or pftrace (default: rocpd and csv)"},
	{"output-config", 0, NULL, read_switch, FIELD(config), "write the settings too"},
	{"minimum-output-data", 0, "KB", gt_read_text, FIELD(least_kib),
	 "write no files for a process with less data"},
	{"log-level", 0, "LEVEL", gt_read_text, FIELD(log_level),
	 "info, trace and config print the settings"},
	{"extra-counters", 'E', "FILE", gt_read_text, FIELD(definitions), "more definitions"},
	{"replay-mode", 0, "MODE", gt_read_text, FIELD(replay_mode),
	 "with kernel or range, all sets of --pmc share their files"},
	{"kernel-trace", 0, NULL, read_switch, FIELD(kernels), "list every launch"},
	{"memory-copy-trace", 0, NULL, read_switch, FIELD(copies), "and every copy"},
	{"marker-trace", 0, NULL, read_switch, FIELD(markers), "and markers and ranges"},
	{"hip-trace", 0, NULL, read_switch, FIELD(hip),
	 "and calls of HIP, or of CUDA, OpenCL or Vulkan"},
	{"hip-runtime-trace", 0, NULL, read_switch, FIELD(hip_runtime), "the same"},
	{"hsa-trace", 0, NULL, read_switch, FIELD(hsa), "and calls of HSA"},
	{"hsa-core-trace", 0, NULL, read_switch, FIELD(hsa_core), "only those of its core"},
	{"hsa-amd-trace", 0, NULL, read_switch, FIELD(hsa_amd), "only those of AMD's extension"},
	{"sys-trace", 's', NULL, read_switch, FIELD(system), "all of those"},
	{"runtime-trace", 'r', NULL, read_switch, FIELD(runtime), "all but HSA"},
	{"stats", 0, NULL, read_switch, FIELD(stats), "statistics of what is traced"},
	{"summary", 'S', NULL, read_switch, FIELD(summary), "the same as a table"},
	{"summary-per-domain", 'D', NULL, read_switch, FIELD(summary_per_domain),
	 "a table for each domain"},
	{"summary-groups", 0, "REGEX...", gt_read_text, FIELD(summary_groups),
	 "a table for the domains that match each"},
	{"summary-output-file", 0, "NAME", gt_read_text, FIELD(summary_file),
	 "stderr (the default), stdout, or the end of a file's name"},
	{"summary-units", 'u', "UNIT", gt_read_text, FIELD(summary_unit),
	 "sec, msec, usec or nsec"},
	{"kernel-include-regex", 0, "REGEX", gt_read_text, FIELD(include),
	 "count only these kernels"},
	{"kernel-exclude-regex", 0, "REGEX", gt_read_text, FIELD(exclude), "do not count these"},
	{"kernel-iteration-range", 0, "LIST...", gt_read_text, FIELD(iterations),
	 "only these launches of each kernel, from 1, as in [1,5,[8-12]]"},
	{"collection-period", 'P', "DELAY:TIME:N...", gt_read_text, FIELD(periods),
	 "only these parts of the run, each N times, or with 0 to its end"},
	{"collection-period-unit", 0, "UNIT", gt_read_text, FIELD(period_unit),
	 "hour, min, sec (the default), msec, usec or nsec"},
	{"selected-regions", 0, NULL, read_switch, FIELD(regions),
	 "only from roctxProfilerResume to roctxProfilerPause"},
	{"selected-regions-ref-count", 0, NULL, read_switch, FIELD(regions_nest),
	 "of nested pairs of those, only the outermost counts"},
	{"profile-mpi-ranks", 0, "LIST", gt_read_text, FIELD(ranks),
	 "other ranks than these, such as 0-3,8, run alone"},
	{"mpi-world-rank-variable", 0, "NAME", gt_read_text, FIELD(rank_variable),
	 "the variable that holds the rank"},
	{"mpi-world-size-variable", 0, "NAME", gt_read_text, FIELD(size_variable),
	 "and the number of ranks"},
	{"mangled-kernels", 'M', NULL, read_switch, FIELD(mangled), "names as in the binary"},
	{"truncate-kernels", 'T', NULL, read_switch, FIELD(truncated), "bare names of functions"},
	{"kernel-rename", 0, NULL, read_switch, FIELD(renames),
	 "names of the ranges that they were launched in"},
	{"agent-index", 'A', "HOW", gt_read_text, FIELD(agent_index),
	 "absolute, relative or type-relative"},
	{"preload", 0, "LIBRARY...", gt_read_text, FIELD(preload), "put these first in LD_PRELOAD"},
	{"rocm-root", 0, "DIR", gt_read_text, FIELD(rocm_root), "the ROCm to use"},
	{0},
};

static int take_key(struct gt_v3_job *job, const char *flag, const char *value,
		    struct gt_strings *lacked)
{
	for (const struct gt_option *option = gt_v3_job_options; option->name; option++) {
		void *field = (char *)job + option->offset;

		if (!gt_same(option->name, flag + 2))
			continue;
		if (option->argument
			    ? *(const char **)field && !gt_same(*(const char **)field, value)
			    : *(enum gt_v3_switch *)field ==
				      (gt_v3_truth(value) ? GT_V3_NO : GT_V3_YES))
			return gt_fail("the command line sets %s otherwise", flag);
		return option->read(field, value);
	}
	if (!gt_v3_truth(value) || gt_v3_pass_over(flag, lacked))
		return 0;
	return gt_front_check_flag(gt_v3_refusals, flag) ? -1 : gt_fail("there is no such key");
}

int gt_v3_job_take(struct gt_v3_job *job, const struct gt_job *from, const char *path,
		   struct gt_strings *lacked)
{
	GT_EACH(option, from->options) {
		GT_AUTO_FREE char *flag = gt_format("--%s", option->key);

		for (char *at = flag; (at = strchr(at, '_'));)
			*at = '-';

		int failed = take_key(job, flag, option->value, lacked);

		if (failed)
			return gt_fail("%s:%zu: %s: %s", path, from->line, option->key, gt_error());
	}
	return 0;
}

/* From ECMAScript's syntax to POSIX's, which lacks \d and (?:. */
static int convert_pattern(char **pattern, const char *text)
{
	struct gt_text made = {0};
	bool in_set = false;
	regex_t compiled;

	if (!text || !*text)
		return 0;
	for (const char *at = text; *at; at++) {
		size_t length = *at == '\\' && at[1] ? 2 : 1;

		if (gt_starts_with(at, "\\d") || (in_set && gt_starts_with(at, "\\w")))
			gt_text_add(&made, "%s",
				    !in_set        ? "[0-9]"
				    : at[1] == 'd' ? "0-9"
						   : "[:alnum:]_");
		else
			gt_text_append(&made, at, length);
		in_set = in_set ? *at != ']' : *at == '[';
		at += !in_set && gt_starts_with(at, "(?:") ? 2 : length - 1;
	}
	*pattern = gt_text_take(&made);
	if (strstr(text, "(?=") || strstr(text, "(?!"))
		return gt_fail(
			"'%s' looks ahead, which is not supported; use --kernel-exclude-regex",
			text);
	if (gt_pattern_compile(&compiled, *pattern))
		return -1;
	regfree(&compiled);
	return 0;
}

static int choose_formats(struct gt_v3_job *job)
{
	static const char *const known[] = {"csv", "json", "pftrace", "rocpd", "otf2"};
	bool *chosen[] = {&job->as_csv, &job->as_json, &job->as_perfetto, &job->as_rocpd,
			  &job->as_rocpd};
	GT_AUTO_STRINGS struct gt_strings formats = {0};

	gt_strings_split(&formats, gt_or(job->formats, "rocpd csv"), ", ");
	GT_EACH(format, formats) {
		gt_lowercase(*format);

		int position = gt_choose_word(known, GT_COUNT(known), *format);

		if (position < 0)
			return gt_fail("--output-format: %s", gt_error());
		if (gt_same(*format, "otf2"))
			gt_say("warning: rocpd is written in place of otf2, and AMD's `rocpd "
			       "convert -f otf2` makes that of it");
		*chosen[position] = true;
	}
	return 0;
}

static const struct gt_v3_unit *choose_unit(const char *flag, const char *name)
{
	const char *names[GT_COUNT(units)];

	for (size_t i = 0; i < GT_COUNT(units); i++)
		names[i] = units[i].name;

	int position = gt_choose_word(names, GT_COUNT(names), name);

	if (position < 0)
		gt_error_set("%s: %s", flag, gt_error());
	return position < 0 ? NULL : &units[position];
}

static int check_word(const char *flag, const char *word, const char *choices)
{
	GT_AUTO_STRINGS struct gt_strings words = {0};
	GT_AUTO_FREE char *lower = gt_strdup(word);

	if (!word)
		return 0;
	gt_lowercase(lower);
	gt_strings_split(&words, choices, " ");
	return gt_choose_word((const char *const *)words.items, words.count, lower) < 0
		       ? gt_fail("%s: %s", flag, gt_error())
		       : 0;
}

static int check_values(struct gt_v3_job *job)
{
	const struct gt_v3_unit *period_unit =
		choose_unit("--collection-period-unit", gt_or(job->period_unit, "sec"));
	GT_AUTO_STRINGS struct gt_strings groups = {0};

	if (!period_unit ||
	    !(job->unit = choose_unit("--summary-units", gt_or(job->summary_unit, "nsec"))) ||
	    check_word("--agent-index", job->agent_index, "absolute relative type-relative") ||
	    check_word("--replay-mode", job->replay_mode, "application kernel range") ||
	    check_word("--log-level", job->log_level, "fatal error warning info trace env config"))
		return -1;
	if (job->periods && gt_periods_parse(&job->collected, job->periods, period_unit->ns))
		return gt_fail("--collection-period: %s", gt_error());
	if (job->least_kib && gt_parse_count(job->least_kib, &job->least_bytes))
		return gt_fail("--minimum-output-data: %s", gt_error());
	job->least_bytes =
		job->least_bytes < INT64_MAX / 1024 ? job->least_bytes * 1024 : INT64_MAX;
	if (job->ranks && gt_ranks_hold(job->ranks, 0) < 0)
		return gt_fail("--profile-mpi-ranks: '%s' is not a list of ranks such as 0-3,8",
			       job->ranks);
	gt_strings_split(&groups, gt_or(job->summary_groups, ""), ",");
	GT_EACH(group, groups) {
		GT_AUTO_FREE char *pattern = NULL;

		if (convert_pattern(&pattern, *group))
			return gt_fail("--summary-groups: %s", gt_error());
	}
	return 0;
}

/* A switch that is not set follows the one that stands for several. */
static bool is_on(enum gt_v3_switch own, bool by_default)
{
	return own == GT_V3_UNSET ? by_default : own == GT_V3_YES;
}

static void choose_traces(struct gt_v3_job *job)
{
	bool system = is_on(job->system, false), runtime = system || is_on(job->runtime, false);
	bool hsa = is_on(job->hsa, system);

	job->traces[GT_DOMAIN_KERNEL] = is_on(job->kernels, runtime);
	job->traces[GT_DOMAIN_COPY] = is_on(job->copies, runtime);
	job->traces[GT_DOMAIN_MARKER] = is_on(job->markers, runtime);
	job->traces[GT_DOMAIN_HIP] =
		is_on(job->hip_runtime, is_on(job->runtime, false) || is_on(job->hip, system));
	job->source.without_hsa_core = !is_on(job->hsa_core, hsa);
	job->source.without_hsa_amd = !is_on(job->hsa_amd, hsa);
	job->traces[GT_DOMAIN_HSA] = !job->source.without_hsa_core || !job->source.without_hsa_amd;
}

bool gt_v3_job_sums_up(const struct gt_v3_job *job)
{
	return job->summary == GT_V3_YES || job->summary_per_domain == GT_V3_YES ||
	       job->summary_groups;
}

static void take_default(const char **field, const char *variable)
{
	if (!*field && getenv(variable) && *getenv(variable))
		*field = getenv(variable);
}

int gt_v3_job_settle(struct gt_v3_job *job, const struct gt_job *counters)
{
	take_default(&job->prefix, "ROCPROF_OUTPUT_FILE_NAME");
	take_default(&job->folder, "ROCPROF_OUTPUT_PATH");
	take_default(&job->preload, "ROCPROF_PRELOAD");
	take_default(&job->ranks, "ROCPROF_MPI_RANKS");
	if (check_values(job) || choose_formats(job) ||
	    convert_pattern(&job->include_pattern, job->include) ||
	    convert_pattern(&job->exclude_pattern, job->exclude))
		return -1;
	job->collected.starts_paused = job->regions == GT_V3_YES;
	job->collected.nests = job->regions_nest == GT_V3_YES;
	job->source = (struct gt_rocprof_rows){.job = counters,
					       .include = job->include_pattern,
					       .exclude = job->exclude_pattern,
					       .renames = job->renames == GT_V3_YES,
					       .agents_by_type =
						       gt_same(job->agent_index, "type-relative")};
	if (job->truncated == GT_V3_YES)
		job->source.naming = GT_NAMES_BARE;
	else if (job->mangled == GT_V3_YES)
		job->source.naming = GT_NAMES_MANGLED;
	choose_traces(job);
	return job->iterations ? gt_iterations_parse(&job->source.iterations, job->iterations) : 0;
}

void gt_v3_job_put_config(FILE *out, const struct gt_v3_job *job)
{
	struct gt_json json = {.out = out, .spread = 5};

	gt_json_open(&json, NULL, '{');
	gt_json_open(&json, "rocprofiler-sdk-tool", '[');
	gt_json_open(&json, NULL, '{');
	gt_json_open(&json, "metadata", '{');
	gt_json_open(&json, "config", '{');
	gt_json_open(&json, "counters", '[');
	GT_EACH(counter, job->source.job->counters)
		gt_json_text(&json, NULL, counter->name);
	gt_json_close(&json, ']');
	for (const struct gt_option *option = gt_v3_job_options; option->name; option++) {
		const void *field = (const char *)job + option->offset;
		GT_AUTO_FREE char *key = gt_strdup(option->name);

		for (char *at = key; (at = strchr(at, '-'));)
			*at = '_';
		if (option->argument && *(const char *const *)field)
			gt_json_text(&json, key, *(const char *const *)field);
		else if (!option->argument && *(const enum gt_v3_switch *)field)
			gt_json_boolean(&json, key, *(const enum gt_v3_switch *)field == GT_V3_YES);
	}
	for (const char *bracket = "}}}]}"; *bracket; bracket++)
		gt_json_close(&json, *bracket);
}

void gt_v3_job_free(struct gt_v3_job *job)
{
	free(job->source.iterations.spans.items);
	gt_periods_free(&job->collected);
	free(job->subfolder);
	free(job->include_pattern);
	free(job->exclude_pattern);
}
