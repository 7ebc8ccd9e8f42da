#include "cli/rocprof/v3_job.h"

#include <string.h>

#include "base/names.h"

#define FIELD(name) offsetof(struct gt_v3_job, name)

const struct gt_refusal gt_v3_refusals[] = {
	{"--scratch-memory-trace", "allocations of scratch memory are not traced"},
	{"--memory-allocation-trace", "allocations appear only as calls, with --hip-trace"},
	{"--rccl-trace", "RCCL's calls are not traced; its kernels are, with --kernel-trace"},
	{"--kokkos-trace", "Kokkos is not traced; its kernels are, with --kernel-trace"},
	{"--roc*-trace", "that library is not traced"},
	{"--hip-compiler-trace", "the calls that the compiler adds are not traced"},
	{"--hsa-[if]*-trace", "of HSA, only the core and AMD's extension are traced"},
	{"--advanced-thread-trace", "there is no thread trace"},
	{"--att*", "there is no thread trace"},
	{"--pc-sampling*", "there is no sampling of program counters"},
	{"--collection-period*",
	 "the whole program is traced; `gputally trace --range` takes a part"},
	{"-P", "the whole program is traced; `gputally trace --range` takes a part"},
	{"--kernel-rename", "`gputally report --by range` groups kernels by their ranges"},
	{"--summary-*", "there is only --summary"},
	{"-[Du]", "there is only --summary"},
	{"--perfetto-*", "the Perfetto file is written after the run, and needs no tuning"},
	{"--pid", "gputally starts the program; `gputally watch` shows a GPU that is in use"},
	{"--attach*", "gputally starts the program; `gputally watch` shows a GPU that is in use"},
	{"--preload", "set LD_PRELOAD for the program instead"},
	{0},
};

/* Those at odd places mean yes. */
static int truth_of(const char *text)
{
	static const char *const words[] = {"no", "yes", "false", "true", "off", "on",
					    "0",  "1",   "n",     "y",    "f",   "t"};

	for (size_t i = 0; i < GT_COUNT(words); i++)
		if (!strcasecmp(text, words[i]))
			return (int)(i % 2);
	return -1;
}

bool gt_v3_is_truth(const char *text)
{
	return truth_of(text) >= 0;
}

bool gt_v3_is_yes(const char *text)
{
	return truth_of(text) == 1;
}

static int read_switch(void *field, const char *text)
{
	*(bool *)field = !text || truth_of(text) == 1;
	return text && truth_of(text) < 0 ? gt_fail("'%s' is neither yes nor no", text) : 0;
}

const struct gt_option gt_v3_job_options[] = {
	{"output-directory", 'd', "DIR", gt_read_text, FIELD(folder), "default: this folder"},
	{"output-file", 'o', "PREFIX", gt_read_text, FIELD(prefix), "default: %hostname%/%pid%"},
	{"output-format", 'f', "FORMAT...", gt_read_text, FIELD(formats),
	 "csv (the default), json or pftrace"},
	{"kernel-trace", 0, NULL, read_switch, FIELD(traces[GT_DOMAIN_KERNEL]),
	 "list every launch"},
	{"memory-copy-trace", 0, NULL, read_switch, FIELD(traces[GT_DOMAIN_COPY]),
	 "and every copy"},
	{"marker-trace", 0, NULL, read_switch, FIELD(traces[GT_DOMAIN_MARKER]),
	 "and markers and ranges"},
	{"hip-trace", 0, NULL, read_switch, FIELD(traces[GT_DOMAIN_HIP]),
	 "and calls of HIP, or of CUDA, OpenCL or Vulkan"},
	{"hip-runtime-trace", 0, NULL, read_switch, FIELD(traces[GT_DOMAIN_HIP]), "the same"},
	{"hsa-trace", 0, NULL, read_switch, FIELD(traces[GT_DOMAIN_HSA]), "and calls of HSA"},
	{"hsa-core-trace", 0, NULL, read_switch, FIELD(hsa_core), "only those of its core"},
	{"hsa-amd-trace", 0, NULL, read_switch, FIELD(hsa_amd), "only those of AMD's extension"},
	{"sys-trace", 's', NULL, read_switch, FIELD(system), "all of those"},
	{"runtime-trace", 'r', NULL, read_switch, FIELD(runtime), "all but HSA"},
	{"stats", 0, NULL, read_switch, FIELD(stats), "statistics of what is traced"},
	{"summary", 'S', NULL, read_switch, FIELD(summary), "the same on standard error"},
	{"kernel-include-regex", 0, "REGEX", gt_read_text, FIELD(include),
	 "count only these kernels"},
	{"kernel-exclude-regex", 0, "REGEX", gt_read_text, FIELD(exclude), "do not count these"},
	{"kernel-iteration-range", 0, "LIST", gt_read_text, FIELD(iterations),
	 "only these launches of each kernel, from 1, as in [1,5,[8-12]]"},
	{"mangled-kernels", 'M', NULL, read_switch, FIELD(mangled), "names as in the binary"},
	{"truncate-kernels", 'T', NULL, read_switch, FIELD(truncated), "bare names of functions"},
	{"agent-index", 'A', "HOW", gt_read_text, FIELD(agent_index),
	 "absolute, relative or type-relative"},
	{0},
};

static int take_key(struct gt_v3_job *job, const char *flag, const char *value)
{
	/* It paces pmc_groups, and here every group is counted in every launch. */
	if (gt_same(flag, "--pmc-group-interval"))
		return 0;
	for (const struct gt_option *option = gt_v3_job_options; option->name; option++) {
		void *field = (char *)job + option->offset;

		if (!gt_same(option->name, flag + 2))
			continue;
		if (option->argument
			    ? *(const char **)field && !gt_same(*(const char **)field, value)
			    : *(bool *)field && !truth_of(value))
			return gt_fail("the command line sets %s otherwise", flag);
		return option->read(field, value);
	}
	if (!truth_of(value))
		return 0;
	return gt_front_check_flag(gt_v3_refusals, flag) ? -1 : gt_fail("there is no such key");
}

int gt_v3_job_take(struct gt_v3_job *job, const struct gt_job *from, const char *path)
{
	GT_EACH(option, from->options) {
		GT_AUTO_FREE char *flag = gt_format("--%s", option->key);

		for (char *at = flag; (at = strchr(at, '_'));)
			*at = '-';

		int failed = take_key(job, flag, option->value);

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
	static const char *const known[] = {"csv", "json", "pftrace"};
	bool *chosen[] = {&job->as_csv, &job->as_json, &job->as_perfetto};
	GT_AUTO_STRINGS struct gt_strings formats = {0};
	int failed = 0;

	gt_strings_split(&formats, gt_or(job->formats, "csv"), ", ");
	GT_EACH(format, formats) {
		gt_lowercase(*format);

		int position = gt_word_index(known, GT_COUNT(known), *format);

		if (position >= 0)
			*chosen[position] = true;
		else
			failed = gt_fail(
				"--output-format %s is not supported; there are csv, json and "
				"pftrace",
				*format);
	}
	return failed;
}

int gt_v3_job_settle(struct gt_v3_job *job, const struct gt_job *counters)
{
	static const char *const indexes[] = {"absolute", "relative", "type-relative"};
	bool traces = false, all_hsa = job->traces[GT_DOMAIN_HSA] || job->system;

	job->traces[GT_DOMAIN_HSA] |= job->hsa_core || job->hsa_amd;
	for (size_t domain = 0; domain < GT_DOMAIN_COUNT; domain++) {
		job->traces[domain] |= job->system || (job->runtime && domain != GT_DOMAIN_HSA);
		traces |= job->traces[domain];
	}
	if (job->agent_index && gt_choose_word(indexes, GT_COUNT(indexes), job->agent_index) < 0)
		return gt_fail("--agent-index: %s", gt_error());
	if (choose_formats(job) || convert_pattern(&job->include_pattern, job->include) ||
	    convert_pattern(&job->exclude_pattern, job->exclude))
		return -1;
	if ((job->stats || job->summary) && !traces)
		return gt_fail("--%s needs something to be traced; add --kernel-trace",
			       job->stats ? "stats" : "summary");
	job->source = (struct gt_rocprof_rows){.job = counters,
					       .include = job->include_pattern,
					       .exclude = job->exclude_pattern,
					       .naming = job->truncated ? GT_NAMES_BARE
							 : job->mangled ? GT_NAMES_MANGLED
									: GT_NAMES_DEMANGLED,
					       .without_hsa_core = !all_hsa && !job->hsa_core,
					       .without_hsa_amd = !all_hsa && !job->hsa_amd,
					       .agents_by_type =
						       gt_same(job->agent_index, "type-relative")};
	return job->iterations ? gt_iterations_parse(&job->source.iterations, job->iterations) : 0;
}

void gt_v3_job_free(struct gt_v3_job *job)
{
	free(job->source.iterations.spans.items);
	free(job->subfolder);
	free(job->include_pattern);
	free(job->exclude_pattern);
}
