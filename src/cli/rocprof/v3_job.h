/* One job of rocprofv3: its settings, from the command line and an input file, and its files. */
#ifndef GT_CLI_ROCPROF_V3_JOB_H
#define GT_CLI_ROCPROF_V3_JOB_H

#include "cli/rocprof/front.h"
#include "formats/rocprof/v3.h"

enum gt_v3_switch {
	GT_V3_UNSET,
	GT_V3_NO,
	GT_V3_YES
};

/* Zeroed memory is the defaults. Texts are borrowed. */
struct gt_v3_job {
	const char *folder, *prefix, *formats, *include, *exclude, *iterations, *agent_index;
	const char *periods, *period_unit, *least_kib, *definitions, *log_level, *replay_mode;
	const char *summary_groups, *summary_file, *summary_unit;
	enum gt_v3_switch kernels, copies, markers, hip, hip_runtime, hsa, hsa_core, hsa_amd;
	enum gt_v3_switch system, runtime, stats, summary, summary_per_domain;
	enum gt_v3_switch mangled, truncated, renames, regions, regions_nest, config;
	/* These are about the program, so the first job's hold for all. */
	const char *preload, *rocm_root, *ranks, *rank_variable, *size_variable;

	/* Filled by gt_v3_job_settle(). */
	bool traces[GT_DOMAIN_COUNT];
	struct gt_rocprof_rows source;
	struct gt_periods collected;
	const struct gt_v3_unit *unit;
	int64_t least_bytes;
	char *subfolder, *include_pattern, *exclude_pattern;
	bool as_csv, as_json, as_perfetto, as_rocpd;
};

/* The options that a job of an input file may set too. */
extern const struct gt_option gt_v3_job_options[];

/* Takes the keys of a job of an input file. One that the command line set otherwise is an error. */
int gt_v3_job_take(struct gt_v3_job *job, const struct gt_job *from, const char *path,
		   struct gt_strings *lacked);
/* Checks the settings. */
int gt_v3_job_settle(struct gt_v3_job *job, const struct gt_job *counters);
/* Whether it asks for a table of statistics. */
bool gt_v3_job_sums_up(const struct gt_v3_job *job);
/* The settings, as JSON. */
void gt_v3_job_put_config(FILE *out, const struct gt_v3_job *job);
int gt_v3_job_write(struct gt_v3_job *job, struct gt_runfile *file);
void gt_v3_job_free(struct gt_v3_job *job);

/* v3_paths.c: the start of the paths of a process's files. The caller frees it. */
char *gt_v3_stem(const struct gt_v3_job *job, const struct gt_run *run,
		 const struct gt_process *process);
/* The rank that a launcher gave to this process, or GT_UNKNOWN. */
int64_t gt_v3_rank(const struct gt_v3_job *job);

#endif
