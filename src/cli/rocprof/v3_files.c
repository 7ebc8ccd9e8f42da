/* Which files a job of rocprofv3 writes. */
#include <string.h>

#include "base/names.h"
#include "base/terminal.h"
#include "cli/rocprof/v3_job.h"
#include "formats/out/format.h"
#include "run/kernel_names.h"

/* About what one of rocprofv3's own records takes, for --minimum-output-data. */
#define RECORD_BYTES 200

static int write_counters(const struct gt_v3_job *job, const char *stem)
{
	struct gt_output output;
	FILE *out = gt_front_create(&output, gt_format("%s_counter_collection.csv", stem));
	int64_t rows = out ? gt_v3_write_counters(out, &job->source) : -1;

	if (!rows) {
		GT_AUTO_FREE char *names = gt_run_kernel_names(&job->source.file->run);

		gt_say("warning: no launch passed the filters, so there is no %s; the kernels are "
		       "%s",
		       output.path, names);
	}
	return gt_front_finish(&output, rows, false);
}

static int write_domain(const struct gt_v3_job *job, const char *stem, enum gt_domain domain)
{
	const char *name = gt_v3_domain_names[domain];
	struct gt_output output;
	FILE *out = gt_front_create(&output, gt_format("%s_%s_trace.csv", stem, name));

	if (gt_front_finish(&output, out ? gt_v3_write_trace(out, &job->source, domain) : -1,
			    false))
		return -1;
	if (job->stats != GT_V3_YES)
		return 0;
	out = gt_front_create(&output, gt_format("%s_%s_stats.csv", stem, name));
	return gt_front_finish(&output, out ? gt_v3_write_stats(out, &job->source, domain) : -1,
			       false);
}

static int write_csv(const struct gt_v3_job *job, const char *stem)
{
	struct gt_output output;
	FILE *out = gt_front_create(&output, gt_format("%s_agent_info.csv", stem));

	if (gt_front_finish(&output, out ? gt_v3_write_agents(out, &job->source) : -1, true) ||
	    (job->source.job->counters.count && write_counters(job, stem)))
		return -1;
	for (enum gt_domain domain = 0; domain < GT_DOMAIN_COUNT; domain++)
		if (job->traces[domain] && write_domain(job, stem, domain))
			return -1;
	if (job->stats != GT_V3_YES)
		return 0;
	out = gt_front_create(&output, gt_format("%s_domain_stats.csv", stem));
	return gt_front_finish(&output,
			       out ? gt_v3_write_domain_stats(out, &job->source, job->traces) : -1,
			       false);
}

static int write_json(const struct gt_v3_job *job, const char *stem)
{
	struct gt_output output;
	FILE *out = gt_front_create(&output, gt_format("%s_results.json", stem));

	for (enum gt_domain domain = GT_DOMAIN_HIP; domain < GT_DOMAIN_COUNT; domain++)
		if (job->traces[domain] && !job->as_csv && !job->as_perfetto && !job->as_rocpd)
			gt_say("warning: the %s trace is not in JSON; add csv to --output-format",
			       gt_v3_domain_names[domain]);
	return gt_front_finish(
		&output,
		out ? gt_v3_write_json(out, &job->source, job->traces[GT_DOMAIN_KERNEL]) : -1,
		true);
}

static int write_perfetto(const struct gt_v3_job *job, const char *stem)
{
	const struct gt_view view = {0};
	const struct gt_format *format = gt_format_choose("perfetto", NULL);
	struct gt_summary *summary = format ? gt_summary_open(job->source.file, &view) : NULL;
	struct gt_output output;

	if (!summary)
		return -1;

	FILE *out = gt_front_create(&output, gt_format("%s_results.pftrace", stem));
	int failed = out ? format->write(out, summary, &(struct gt_style){0}) : -1;

	gt_summary_close(summary);
	return gt_front_finish(&output, failed, true);
}

static int write_rocpd(const struct gt_v3_job *job, const char *stem)
{
	struct gt_output output;
	FILE *out = gt_front_create(&output, gt_format("%s_results.db", stem));

	return gt_front_finish(&output,
			       out ? gt_v3_write_rocpd(out, &job->source, job->traces) : -1, true);
}

static int write_config(const struct gt_v3_job *job, const char *stem)
{
	struct gt_output output;
	FILE *out = gt_front_create(&output, gt_format("%s_config.json", stem));

	if (out)
		gt_v3_job_put_config(out, job);
	return gt_front_finish(&output, out ? 1 : -1, true);
}

/* Of the traced domains whose titles match. */
static int put_summary(FILE *out, const struct gt_v3_job *job, const char *pattern)
{
	GT_AUTO_TEXT struct gt_text title = {0};
	bool wanted[GT_DOMAIN_COUNT];
	regex_t compiled;

	if (gt_pattern_compile(&compiled, gt_or(pattern, ".")))
		return -1;
	for (size_t domain = 0; domain < GT_DOMAIN_COUNT; domain++) {
		wanted[domain] = job->traces[domain] &&
				 !regexec(&compiled, gt_v3_domain_titles[domain], 0, NULL, 0);
		if (wanted[domain])
			gt_text_add(&title, "%s%s ", title.length ? "+ " : "",
				    gt_v3_domain_titles[domain]);
	}
	regfree(&compiled);
	if (!title.length)
		return 0;
	fprintf(out, "\nROCPROFV3 %sSUMMARY:\n\n", pattern ? title.data : "");
	return gt_v3_put_summary(out, &job->source, wanted, job->unit);
}

static int put_summaries(FILE *out, const struct gt_v3_job *job)
{
	GT_AUTO_STRINGS struct gt_strings patterns = {0};

	for (size_t domain = 0; job->summary_per_domain == GT_V3_YES && domain < GT_DOMAIN_COUNT;
	     domain++)
		gt_strings_add(&patterns, gt_v3_domain_titles[domain]);
	gt_strings_split(&patterns, gt_or(job->summary_groups, ""), ",");
	GT_EACH(pattern, patterns)
		if (put_summary(out, job, *pattern))
			return -1;
	return job->summary == GT_V3_YES ? put_summary(out, job, NULL) : 0;
}

static int write_summaries(const struct gt_v3_job *job, const char *stem)
{
	const char *name = gt_or(job->summary_file, "stderr");

	if (!strcasecmp(name, "stderr") || !strcasecmp(name, "stdout"))
		return put_summaries(strcasecmp(name, "stderr") ? stdout : stderr, job);

	struct gt_output output;
	FILE *out = gt_front_create(&output, gt_format("%s_%s.txt", stem, name));

	return gt_front_finish(&output, out ? put_summaries(out, job) : -1, true);
}

struct counting {
	const struct gt_v3_job *job;
	int64_t records;
};

static void count_span(void *context, const struct gt_span *span)
{
	struct counting *counting = context;
	enum gt_domain domain = gt_span_domain(span);

	if (span->kind == GT_SPAN_LAUNCH)
		counting->records += counting->job->traces[GT_DOMAIN_KERNEL] +
				     (counting->job->source.job->counters.count > 0);
	else if (domain != GT_DOMAIN_COUNT)
		counting->records += counting->job->traces[domain];
}

static int write_files(const struct gt_v3_job *job, const char *stem)
{
	struct counting counting = {.job = job};

	if (job->least_bytes && gt_rocprof_spans(&job->source, count_span, &counting))
		return -1;
	if (counting.records * RECORD_BYTES < job->least_bytes) {
		gt_say("note: %s has less data than --minimum-output-data, so no files", stem);
		return 0;
	}
	return (job->as_csv && write_csv(job, stem)) || (job->as_json && write_json(job, stem)) ||
	       (job->as_rocpd && write_rocpd(job, stem)) ||
	       (job->as_perfetto && write_perfetto(job, stem)) ||
	       (job->config == GT_V3_YES && write_config(job, stem)) ||
	       (gt_v3_job_sums_up(job) && write_summaries(job, stem));
}

/* Processes whose files would have one name share them, where the original loses all but one. */
static void group_processes(const struct gt_v3_job *job, const struct gt_run *run,
			    struct gt_pairs *pids_by_stem)
{
	GT_AUTO_FREE bool *launched = gt_alloc(run->processes.count, sizeof(*launched));
	struct gt_launch launch;

	if (gt_runfile_rewind(job->source.file, GT_AS_STORED) == 0)
		while (gt_runfile_next(job->source.file, &launch) > 0)
			launched[launch.process] = true;
	for (size_t i = 0; i < run->processes.count; i++) {
		const struct gt_process *process = &run->processes.items[i];

		if (process->attempt || (!launched[i] && !gt_run_is_traced(job->source.file)))
			continue;

		GT_AUTO_FREE char *stem = gt_v3_stem(job, run, process);
		const char *before = gt_pairs_get(pids_by_stem, stem);
		GT_AUTO_FREE char *pids = gt_format("%s %s", gt_or(before, ""),
						    gt_exact((gt_number)process->pid).text);

		gt_pairs_set(pids_by_stem, stem, pids);
	}
}

int gt_v3_job_write(struct gt_v3_job *job, struct gt_runfile *file)
{
	GT_AUTO_PAIRS struct gt_pairs pids_by_stem = {0};
	int failed = gt_periods_find_pauses(&job->collected, file);

	if (job->collected.starts_paused && !job->collected.turns.count)
		gt_say("warning: the program never called " GT_RESUME_MARK
		       ", so --selected-regions leaves out everything");
	if (job->as_perfetto && (job->collected.turns.count || job->collected.list.count))
		gt_say("note: the Perfetto file has the whole run, whatever is paused or outside "
		       "the periods");
	job->source.file = file;
	job->source.periods = &job->collected;
	group_processes(job, &file->run, &pids_by_stem);
	GT_EACH(group, pids_by_stem) {
		gt_strings_split(&job->source.pids, group->value, " ");
		failed = failed || write_files(job, group->key);
		gt_strings_free(&job->source.pids);
	}
	return failed ? -1 : 0;
}
