/* Run files: one SQLite file for each run. data/schema/run.sql has the tables. */
#ifndef GT_STORE_RUNFILE_H
#define GT_STORE_RUNFILE_H

#include <stdio.h>

#include "core/run.h"

#define GT_RUNFILE_SUFFIX ".gtally"
#define GT_RUNFILE_APPLICATION 0x47544c59 /* "GTLY" */
#define GT_RUNFILE_VERSION 1

struct gt_runfile_writer;

/* `path` must be new. */
struct gt_runfile_writer *gt_runfile_create(const char *path);
/*
 * The same, but each launch's readings are kept in one blob, which is several times faster. They
 * must come in order of pass, and launches flagged GT_LAUNCH_REPEAT are left as they are. `large`
 * suits a file of many megabytes.
 */
struct gt_runfile_writer *gt_runfile_create_packed(const char *path, bool large);
/* Goes on with the file of a writer that was killed, and loads its model into `run`. */
struct gt_runfile_writer *gt_runfile_reopen(const char *path, struct gt_run *run);
/* Marks are numbers committed with the launches, for such a successor. An unset one is 0. */
int gt_runfile_set_mark(struct gt_runfile_writer *writer, const char *name, int64_t value);
int64_t gt_runfile_mark(struct gt_runfile_writer *writer, const char *name);
/* Those of the first attempt, without graphs. */
int64_t gt_runfile_count_launches(struct gt_runfile_writer *writer);
int gt_runfile_add_launch(struct gt_runfile_writer *writer, const struct gt_launch *launch);
/* Commits the launches so far with the model, so that the file is whole if we are killed. */
int gt_runfile_checkpoint(struct gt_runfile_writer *writer, const struct gt_run *run);
/*
 * Times each graph by its kernels, joins the launches flagged GT_LAUNCH_REPEAT to those of the
 * first attempt, which can add notices to `run`, and commits.
 */
int gt_runfile_finish(struct gt_runfile_writer *writer, struct gt_run *run);
/* For a part of the store that has tables of its own. A transaction is open. */
struct sqlite3 *gt_runfile_writer_database(struct gt_runfile_writer *writer);
/* Call it before changing launches through that database. */
int gt_runfile_let_change(struct gt_runfile_writer *writer);
/* What was not committed is dropped. Accepts NULL. */
void gt_runfile_close_writer(struct gt_runfile_writer *writer);

struct gt_runfile {
	char *path;
	int descriptor; /* keeps the content at hand when the path is removed */
	struct gt_run run;
	struct gt_runfile_cursor *cursor;
};

enum gt_launch_order {
	GT_AS_STORED,
	GT_AS_SUBMITTED,
	GT_DIGESTED /* as stored, but with no sequence, queue or start, and perhaps with `copies` */
};

/* Loads the model and checks it. NULL when the file is no run, is damaged or is too new. */
struct gt_runfile *gt_runfile_open(const char *path);
/* Starts, or starts again, to go through the launches. */
int gt_runfile_rewind(struct gt_runfile *file, enum gt_launch_order order);
/* 1 for a launch, whose readings are in order of pass and hold until the next; 0; or -1. */
int gt_runfile_next(struct gt_runfile *file, struct gt_launch *launch);
struct sqlite3 *gt_runfile_database(const struct gt_runfile *file);
/* Writes the file's bytes. The caller checks `out` for write errors. */
int gt_runfile_copy(const struct gt_runfile *file, FILE *out);
/* Accepts NULL. */
void gt_runfile_close(struct gt_runfile *file);

#endif
