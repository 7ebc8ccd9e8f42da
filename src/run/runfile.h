/* Reading run files: one SQLite file for each run. schema/run.sql has the tables. */
#ifndef GT_RUN_RUNFILE_H
#define GT_RUN_RUNFILE_H

#include <sqlite3.h>
#include <stdio.h>

#include "run/model.h"

#define GT_RUNFILE_SUFFIX ".gtally"
#define GT_RUNFILE_APPLICATION 0x47544c59 /* "GTLY" */
#define GT_RUNFILE_VERSION 2

struct gt_runfile {
	char *path;
	int descriptor; /* keeps the content at hand when the path is removed */
	struct sqlite3 *database;
	struct gt_run run;
	bool judged;             /* the judge has added its caveats and notices to `run` */
	bool has_secrets;        /* which `run` is without; release 0.1 stored them */
	int64_t binned_launches; /* of a thinned run; see thinning.h */
	size_t stored_notices;
	int64_t program_start_ns; /* by the real clock; only in a run that has just been made */
	struct gt_runfile_cursor *cursor;
};

/* The judge, which the rooms above hand in. */
typedef int gt_run_judge(struct gt_runfile *file);

enum gt_launch_order {
	GT_AS_STORED,
	GT_AS_SUBMITTED,
	GT_COUNTED_BY_PROCESS, /* only those with readings */
	/* These two have no sequence, queue or start, and may have `copies`. */
	GT_DIGESTED, /* all; the orders above lack those of a thinned run's histogram */
	GT_BINNED    /* those alone */
};

/* Loads the model and checks it. NULL when the file is no run, is damaged or is too new. */
struct gt_runfile *gt_runfile_open(const char *path);
/* Starts, or starts again, to go through the launches. */
int gt_runfile_rewind(struct gt_runfile *file, enum gt_launch_order order);
/* The launches of one rank, digested. */
int gt_runfile_rewind_rank(struct gt_runfile *file, int64_t rank);
/* 1 for a launch, whose readings are in order of pass and hold until the next; 0; or -1. */
int gt_runfile_next(struct gt_runfile *file, struct gt_launch *launch);
/* Has that launch's reading marked from now on. False, with nothing done, past a limit. */
bool gt_runfile_doubt(struct gt_runfile *file, size_t counter, const char *why);
/* Those of the program's first run, without graphs. */
int64_t gt_runfile_count_launches(const struct gt_runfile *file);
/* Writes the file's bytes, less any secrets. The caller checks `out` for write errors. */
int gt_runfile_copy(const struct gt_runfile *file, FILE *out);
/* Accepts NULL. */
void gt_runfile_close(struct gt_runfile *file);
GT_CLOSED_BY_SCOPE(runfile)
#define GT_AUTO_RUNFILE GT_AUTO(gt_runfile_close_at)

#endif
