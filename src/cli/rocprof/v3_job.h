/* One job of rocprofv3: its settings, from the command line and an input file, and its files. */
#ifndef GT_CLI_ROCPROF_V3_JOB_H
#define GT_CLI_ROCPROF_V3_JOB_H

#include "cli/rocprof/front.h"
#include "formats/rocprof/domains.h"

/* Zeroed memory is the defaults. Texts are borrowed. */
struct gt_v3_job {
	const char *folder, *prefix, *formats, *include, *exclude, *iterations, *agent_index;
	bool traces[GT_DOMAIN_COUNT];
	bool hsa_core, hsa_amd, system, runtime, stats, summary, mangled, truncated;

	/* Filled by gt_v3_job_settle(). */
	struct gt_rocprof_rows source;
	char *subfolder, *include_pattern, *exclude_pattern;
	bool as_csv, as_json, as_perfetto;
};

/* The options that a job of an input file may set too. */
extern const struct gt_option gt_v3_job_options[];
extern const struct gt_refusal gt_v3_refusals[];

/* Takes the keys of a job of an input file. One that the command line set otherwise is an error. */
int gt_v3_job_take(struct gt_v3_job *job, const struct gt_job *from, const char *path);
/* Checks the settings. */
int gt_v3_job_settle(struct gt_v3_job *job, const struct gt_job *counters);
int gt_v3_job_write(struct gt_v3_job *job, struct gt_runfile *file);
void gt_v3_job_free(struct gt_v3_job *job);

/* Whether the text is a yes or a no, as rocprofv3's switches take them. */
bool gt_v3_is_truth(const char *text);
bool gt_v3_is_yes(const char *text);

#endif
