#include <math.h>
#include <sys/stat.h>

#include "core/data.h"
#include "store/digest.h"
#include "store/graphs.h"
#include "store/launch_rows.h"
#include "store/model.h"
#include "store/runfile.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "instances are stored as they lie");

#define JOIN_DUE "repeats"
/* Large pages save system calls, but each table takes at least one. */
#define SMALL_PAGE 4096
#define LARGE_PAGE 65536

struct gt_runfile_writer {
	sqlite3 *database;
	struct gt_launch_rows *rows;
	sqlite3_stmt *insert_reading;
	int64_t launch_count, spanned_launches;
	size_t saved_kernels;
	bool has_repeats, packs;
	struct gt_digest digest;
};

static int prepare_inserts(struct gt_runfile_writer *writer)
{
	writer->rows = gt_launch_rows_open(writer->database, writer->packs);
	writer->insert_reading =
		gt_sql_prepare(writer->database, "REPLACE INTO readings VALUES (?, ?, ?, ?, ?)");
	return writer->rows && writer->insert_reading ? 0 : -1;
}

static int set_up(struct gt_runfile_writer *writer, int page_size)
{
	/* The journal guards against our own death. That of the machine is not worth an fsync. */
	char *script = gt_format(
		"PRAGMA synchronous = OFF; PRAGMA page_size = %d; BEGIN;"
		"PRAGMA application_id = %d; PRAGMA user_version = %d; %s; %s COMMIT; BEGIN",
		page_size, GT_RUNFILE_APPLICATION, GT_RUNFILE_VERSION,
		gt_data_find("schema/run.sql")->text,
		writer->packs ? "ALTER TABLE launches ADD COLUMN packed BLOB;" : "");
	int failed = gt_sql_script(writer->database, script);

	free(script);
	return failed ? -1 : prepare_inserts(writer);
}

static struct gt_runfile_writer *create(const char *path, bool packs, int page_size)
{
	struct gt_runfile_writer *writer = gt_alloc(1, sizeof(*writer));

	writer->packs = writer->digest.abandoned = packs;
	writer->database = gt_sql_open(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
	if (!writer->database || set_up(writer, page_size)) {
		gt_runfile_close_writer(writer);
		return NULL;
	}
	chmod(path, 0600);
	return writer;
}

struct gt_runfile_writer *gt_runfile_create(const char *path)
{
	return create(path, false, SMALL_PAGE);
}

struct gt_runfile_writer *gt_runfile_create_packed(const char *path, bool large)
{
	return create(path, true, large ? LARGE_PAGE : SMALL_PAGE);
}

struct gt_runfile_writer *gt_runfile_reopen(const char *path, struct gt_run *run)
{
	struct gt_runfile_writer *writer = gt_alloc(1, sizeof(*writer));
	sqlite3 *database = writer->database = gt_sql_open(path, SQLITE_OPEN_READWRITE);

	if (!database || gt_sql_script(database, "PRAGMA synchronous = OFF; BEGIN") ||
	    gt_model_load(database, run) || prepare_inserts(writer) ||
	    gt_digest_abandon(&writer->digest, database) ||
	    gt_sql_number(database, "SELECT ifnull(max(id) + 1, 0) FROM launches",
			  &writer->launch_count)) {
		gt_runfile_close_writer(writer);
		return NULL;
	}
	writer->has_repeats = gt_runfile_mark(writer, JOIN_DUE);
	return writer;
}

int gt_runfile_set_mark(struct gt_runfile_writer *writer, const char *name, int64_t value)
{
	return gt_sql_run(writer->database, "REPLACE INTO marks VALUES (?, ?)", "ti", name, value);
}

int64_t gt_runfile_mark(struct gt_runfile_writer *writer, const char *name)
{
	sqlite3_stmt *row =
		gt_sql_query(writer->database, "SELECT value FROM marks WHERE name = ?", "t", name);
	int64_t value = gt_sql_step(row) > 0 ? gt_sql_integer(row, 0) : 0;

	sqlite3_finalize(row);
	return value;
}

int64_t gt_runfile_count_launches(struct gt_runfile_writer *writer)
{
	int64_t count;

	gt_sql_number(gt_runfile_writer_database(writer),
		      "SELECT count(*) FROM launches WHERE NOT flags & 4 AND kernel NOT IN "
		      "(SELECT id FROM kernels WHERE kind = 'graph')",
		      &count);
	return count;
}

static int add_reading(struct gt_runfile_writer *writer, int64_t launch,
		       const struct gt_reading *reading)
{
	sqlite3_stmt *insert = writer->insert_reading;
	gt_number value = reading->value;
	bool whole = value == floorl(value);

	if (whole && fabsl(value) <= (gt_number)INT64_MAX)
		sqlite3_bind_int64(insert, 4, (int64_t)value);
	else if (whole && value > 0 && value <= (gt_number)UINT64_MAX)
		sqlite3_bind_text(insert, 4, gt_exact(value).text, -1, SQLITE_TRANSIENT);
	else
		sqlite3_bind_double(insert, 4, (double)value);
	if (reading->instance_count > 1)
		sqlite3_bind_blob64(insert, 5, reading->instances,
				    reading->instance_count * sizeof(double), SQLITE_STATIC);
	else
		sqlite3_bind_null(insert, 5);
	return gt_sql_rerun(insert, "iii", launch, reading->pass, (int64_t)reading->counter);
}

int gt_runfile_add_launch(struct gt_runfile_writer *writer, const struct gt_launch *launch)
{
	int64_t id = writer->launch_count++;

	if (!writer->packs && (launch->flags & GT_LAUNCH_REPEAT) && !writer->has_repeats) {
		writer->has_repeats = true;
		if (gt_runfile_set_mark(writer, JOIN_DUE, 1) || gt_runfile_let_change(writer))
			return -1;
	}
	if (gt_launch_rows_add(writer->rows, id, launch) ||
	    gt_digest_add(&writer->digest, writer->database, id, launch))
		return -1;
	for (size_t i = 0; i < launch->reading_count && !writer->packs; i++)
		if (isfinite(launch->readings[i].value) &&
		    add_reading(writer, id, &launch->readings[i]))
			return -1;
	return 0;
}

int gt_runfile_let_change(struct gt_runfile_writer *writer)
{
	return gt_digest_abandon(&writer->digest, writer->database);
}

static bool has_graphs(const struct gt_run *run)
{
	GT_EACH(kernel, run->kernels)
		if (kernel->kind == GT_GRAPH)
			return true;
	return false;
}

/* Done bit by bit, so that little is left when the program ends. */
static int time_graphs(struct gt_runfile_writer *writer, const struct gt_run *run)
{
	int64_t first = writer->spanned_launches;

	if (first == writer->launch_count || !has_graphs(run))
		return 0;
	writer->spanned_launches = writer->launch_count;
	return gt_time_graphs(writer->database, first);
}

int gt_runfile_checkpoint(struct gt_runfile_writer *writer, const struct gt_run *run)
{
	if (gt_launch_rows_flush(writer->rows) ||
	    gt_model_save(writer->database, run, writer->saved_kernels) ||
	    (!writer->packs && time_graphs(writer, run)) ||
	    gt_digest_checkpoint(&writer->digest, writer->database, run) ||
	    gt_sql_script(writer->database, "COMMIT; BEGIN"))
		return -1;
	writer->saved_kernels = run->kernels.count;
	return 0;
}

int gt_runfile_finish(struct gt_runfile_writer *writer, struct gt_run *run)
{
	/* A kernel's resources may have come after it was saved. */
	writer->saved_kernels = 0;
	if (gt_runfile_checkpoint(writer, run) || time_graphs(writer, run) ||
	    (writer->spanned_launches && gt_drop_empty_graphs(writer->database)) ||
	    gt_digest_finish(&writer->digest, writer->database) ||
	    (writer->has_repeats && gt_join_attempts(writer->database, run)) ||
	    gt_sql_script(writer->database, "DELETE FROM marks"))
		return -1;
	return gt_runfile_checkpoint(writer, run);
}

void gt_runfile_close_writer(struct gt_runfile_writer *writer)
{
	if (!writer)
		return;
	gt_launch_rows_close(writer->rows);
	sqlite3_finalize(writer->insert_reading);
	sqlite3_close(writer->database);
	gt_digest_free(&writer->digest);
	free(writer);
}

sqlite3 *gt_runfile_writer_database(struct gt_runfile_writer *writer)
{
	gt_launch_rows_flush(writer->rows);
	return writer->database;
}
