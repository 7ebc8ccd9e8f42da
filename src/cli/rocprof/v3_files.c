/* Where a job of rocprofv3 puts its files, and which. */
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/terminal.h"
#include "cli/rocprof/v3_job.h"
#include "formats/out/format.h"
#include "formats/rocprof/v3.h"

/* The value of a key such as %pid%, which the caller frees, or NULL for no key. */
static char *value_of(const char *key, const struct gt_run *run, const struct gt_process *process)
{
	char text[PATH_MAX] = "";

	if (gt_same(key, "pid") || (gt_same(key, "rank") && process->rank == GT_UNKNOWN))
		return gt_strdup(gt_exact((gt_number)process->pid).text);
	if (gt_same(key, "rank"))
		return gt_strdup(gt_exact((gt_number)process->rank).text);
	if (gt_same(key, "ppid"))
		return gt_strdup(gt_exact(getppid()).text);
	if (gt_same(key, "hostname"))
		return gt_strdup(gethostname(text, sizeof(text) - 1) ? "localhost" : text);
	if (gt_same(key, "cwd"))
		return gt_strdup(getcwd(text, sizeof(text)) ? text : ".");
	if (gt_same(key, "job"))
		return gt_strdup(getenv("SLURM_JOB_ID") ? getenv("SLURM_JOB_ID") : "0");
	if (gt_same(key, "tag"))
		return gt_strdup(basename(run->command.items[0]));
	if (!gt_starts_with(key, "env{") || !gt_ends_with(key, "}"))
		return NULL;

	GT_AUTO_FREE char *variable =
		gt_strndup(key + strlen("env{"), strlen(key) - strlen("env{}"));

	return gt_strdup(getenv(variable) ? getenv(variable) : "");
}

static void expand(struct gt_text *path, const char *pattern, const struct gt_run *run,
		   const struct gt_process *process)
{
	for (const char *at = pattern; *at; at++) {
		const char *end = *at == '%' ? strchr(at + 1, '%') : NULL;
		GT_AUTO_FREE char *key = end ? gt_strndup(at + 1, (size_t)(end - at) - 1) : NULL;
		GT_AUTO_FREE char *value = key ? value_of(key, run, process) : NULL;

		if (value) {
			gt_text_add(path, "%s", value);
			at = end;
		} else {
			gt_text_append(path, at, 1);
		}
	}
}

static char *stem_of(const struct gt_v3_job *job, const struct gt_run *run,
		     const struct gt_process *process)
{
	struct gt_text stem = {0};

	if (!job->prefix || *job->prefix != '/' || job->subfolder) {
		expand(&stem, job->folder && *job->folder ? job->folder : ".", run, process);
		gt_text_add(&stem, "/%s", gt_or(job->subfolder, ""));
	}
	expand(&stem, gt_or(job->prefix, "%hostname%/%pid%"), run, process);
	return gt_text_take(&stem);
}

static int write_counters(const struct gt_v3_job *job, const char *stem)
{
	struct gt_output output;
	FILE *out = gt_front_create(&output, gt_format("%s_counter_collection.csv", stem));
	int64_t rows = out ? gt_v3_write_counters(out, &job->source) : -1;

	if (!rows)
		gt_say("warning: no launch passed the filters, so there is no %s", output.path);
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
	if (!job->stats)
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
	if (!job->stats)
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
		if (job->traces[domain] && !job->as_csv && !job->as_perfetto)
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

		GT_AUTO_FREE char *stem = stem_of(job, run, process);
		const char *before = gt_pairs_get(pids_by_stem, stem);
		GT_AUTO_FREE char *pids = gt_format("%s %s", gt_or(before, ""),
						    gt_exact((gt_number)process->pid).text);

		gt_pairs_set(pids_by_stem, stem, pids);
	}
}

int gt_v3_job_write(struct gt_v3_job *job, struct gt_runfile *file)
{
	GT_AUTO_PAIRS struct gt_pairs pids_by_stem = {0};
	int failed = 0;

	job->source.file = file;
	group_processes(job, &file->run, &pids_by_stem);
	GT_EACH(group, pids_by_stem) {
		gt_strings_split(&job->source.pids, group->value, " ");
		failed = failed || (job->as_csv && write_csv(job, group->key)) ||
			 (job->as_json && write_json(job, group->key)) ||
			 (job->as_perfetto && write_perfetto(job, group->key));
		gt_strings_free(&job->source.pids);
	}
	return failed || (job->summary && gt_v3_put_summary(stderr, &job->source, job->traces)) ? -1
												: 0;
}
