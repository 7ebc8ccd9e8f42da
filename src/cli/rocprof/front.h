/* What the front ends `rocprof` and `rocprofv3` share: the run, and the writing of files. */
#ifndef GT_CLI_ROCPROF_FRONT_H
#define GT_CLI_ROCPROF_FRONT_H

#include "cli/command.h"
#include "cli/output.h"
#include "formats/rocprof/counter_file.h"
#include "metrics/custom.h"
#include "record/request.h"
#include "run/runfile.h"

/* --backend, --arch and --sysfs, for a struct gt_request. */
extern const struct gt_option gt_front_options[];

/* A flag of the original tool that we do not honour. A list of them ends with a NULL flag. */
struct gt_refusal {
	const char *flag; /* a shell pattern */
	const char *why;
};

/* Fails, naming the flag, if it is one of these. Anything after '=' is left out. */
int gt_front_check_flag(const struct gt_refusal *refusals, const char *word);
/* gt_command_parse(), with the reason for a refused flag and the answer to --version. */
int gt_front_parse(const struct gt_command *command, const struct gt_refusal *refusals, int count,
		   char **arguments, void *settings, struct gt_strings *words);

/*
 * Counts the file's counters in every launch, running the program once a pass. Gives the status to
 * exit with, or -1. `*file` stays NULL if the program never started.
 */
int gt_front_run(struct gt_request *request, const struct gt_counter_file *counters,
		 struct gt_runfile **file);
/* Makes a folder for the user's results, and its parents. */
int gt_front_make_folder(const char *path);
/* A file to write, in a folder that is made if need be. Takes `path`. */
FILE *gt_front_create(struct gt_output *output, char *path);
/* Closes it. `rows` is the writer's answer; with none the file is removed, unless `keep_empty`. */
int gt_front_finish(struct gt_output *output, int64_t rows, bool keep_empty);

enum gt_front_listing {
	GT_LIST_BASIC = 1,
	GT_LIST_DERIVED = 2,
	GT_LIST_AS_V3 = 4,
};

/* Prints the counters of the request's chip, or of this machine's. */
int gt_front_list(const struct gt_request *request, unsigned listing);
/* AMD's names that have a meaning on other chips, as definitions. */
int gt_front_translations(struct gt_definitions *translations);

#endif
