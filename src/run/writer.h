/*
 * Writes a run file. The first failure is kept, and nothing is written after it, so the file stays
 * as it was at its last checkpoint.
 */
#ifndef GT_RUN_WRITER_H
#define GT_RUN_WRITER_H

#include <sqlite3.h>

#include "base/interner.h"
#include "run/digest.h"
#include "run/model_tables.h"
#include "run/thinning.h"

struct gt_statement {
	const char *text;
	struct sqlite3_stmt *prepared;
};

/* Zeroed memory is one with no file, which takes nothing. */
struct gt_writer {
	struct gt_run *run;
	char *failure;
	/* The rest is for this room. */
	struct sqlite3 *database;
	struct gt_saved saved;
	struct gt_launch_rows *rows;
	struct gt_digest digest;
	struct gt_thinning thinning;
	int64_t next_id, graphs_timed_to;
	GT_ARRAY(struct gt_statement) statements;
	bool has_final_launches; /* they come from finished runs */
	bool has_samples, has_timeline;
	struct gt_interner span_names;
	struct gt_map *frames;
	size_t frame_count;
};

/* `path` must be new. `bulk` suits many megabytes of counted launches. */
int gt_writer_create(struct gt_writer *writer, struct gt_run *run, const char *path, bool bulk);
/* Goes on with the file of a writer that was killed, and loads its model into `run`. */
int gt_writer_reopen(struct gt_writer *writer, struct gt_run *run, const char *path);
/* What was not committed is dropped. The failure is kept, and is then the caller's to free. */
void gt_writer_close(struct gt_writer *writer);

/* One with no place in time, as from a histogram, goes there with its copies. */
void gt_write_binned(struct gt_writer *writer, const struct gt_launch *launch);
void gt_write_launch(struct gt_writer *writer, const struct gt_launch *launch);
/* For a kernel that may have been saved before it was changed. */
void gt_writer_touch_kernel(struct gt_writer *writer, size_t kernel);
/* Marks are numbers committed with the launches, for a recovery. An unset one is 0. */
void gt_write_mark(struct gt_writer *writer, const char *name, int64_t value);
int64_t gt_writer_mark(struct gt_writer *writer, const char *name);
/* Commits all so far with the model, so that the file is whole if we are killed. */
void gt_writer_checkpoint(struct gt_writer *writer);

/* For this room. */

/* Keeps gt_error() as the failure if `failed`. Says whether the writer still takes rows. */
bool gt_writer_goes_on(struct gt_writer *writer, bool failed);
/* As gt_sql_run(). `text` must be a constant, since it is prepared once. */
void gt_write_row(struct gt_writer *writer, const char *text, const char *types, ...);
/* Before launches are changed through the database. */
void gt_writer_let_change(struct gt_writer *writer);

/* Lets the judge reach the few counted launches of a long run. */
#define GT_INDEX_COUNTED                                                                           \
	"CREATE INDEX IF NOT EXISTS counted ON launches (process) WHERE readings NOT NULL"

#endif
