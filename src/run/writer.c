/* Large pages save system calls, but each table takes at least one. */
#include "run/writer.h"

#include <sys/stat.h>

#include "base/data.h"
#include "base/map.h"
#include "base/secrets.h"
#include "run/graphs.h"
#include "run/launch_rows.h"
#include "run/runfile.h"
#include "run/sql.h"

#define SMALL_PAGE 4096
#define LARGE_PAGE 65536

bool gt_writer_goes_on(struct gt_writer *writer, bool failed)
{
	if (failed && !writer->failure)
		writer->failure = gt_strdup(gt_error());
	return writer->rows && !writer->failure;
}

int gt_writer_create(struct gt_writer *writer, struct gt_run *run, const char *path, bool bulk)
{
	/* The journal guards against our own death. That of the machine is not worth an fsync. */
	GT_AUTO_FREE char *script = gt_format(
		"PRAGMA synchronous = OFF; PRAGMA page_size = %d; BEGIN;"
		"PRAGMA application_id = %d; PRAGMA user_version = %d; %s; %s; COMMIT; BEGIN",
		bulk ? LARGE_PAGE : SMALL_PAGE, GT_RUNFILE_APPLICATION, GT_RUNFILE_VERSION,
		gt_data_find("schema/run.sql")->text, bulk ? "" : GT_INDEX_COUNTED);

	*writer = (struct gt_writer){.run = run};
	writer->database = gt_sql_open(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
	if (writer->database && gt_sql_script(writer->database, script) == 0)
		writer->rows = gt_launch_rows_open(writer->database);
	chmod(path, 0600);
	gt_thinning_start(&writer->thinning, run, NULL);
	return writer->rows ? 0 : -1;
}

static int load_span_names(struct gt_writer *writer)
{
	GT_AUTO_SQL sqlite3_stmt *row =
		gt_sql_prepare(writer->database, "SELECT text FROM trace_names ORDER BY id");
	int result;

	while ((result = gt_sql_step(row)) > 0 && gt_sql_text(row, 0))
		gt_intern(&writer->span_names, gt_sql_text(row, 0));
	return result;
}

int gt_writer_reopen(struct gt_writer *writer, struct gt_run *run, const char *path)
{
	sqlite3 *database = gt_sql_open(path, SQLITE_OPEN_READWRITE);

	*writer = (struct gt_writer){.run = run, .database = database};
	if (!database || gt_sql_script(database, "PRAGMA synchronous = OFF; BEGIN") ||
	    gt_model_load(database, run) || gt_thinning_start(&writer->thinning, run, database) ||
	    gt_sql_number(database, "SELECT ifnull(max(id) + 1, 0) FROM launches",
			  &writer->next_id))
		return -1;
	writer->saved = gt_saved_all(run);
	writer->has_timeline = gt_sql_has_table(database, "trace_names");
	if (writer->has_timeline && load_span_names(writer))
		return -1;
	writer->rows = gt_launch_rows_open(database);
	gt_writer_let_change(writer);
	return writer->rows ? 0 : -1;
}

void gt_writer_close(struct gt_writer *writer)
{
	gt_launch_rows_close(writer->rows);
	GT_EACH(statement, writer->statements)
		sqlite3_finalize(statement->prepared);
	sqlite3_close(writer->database);
	gt_digest_free(&writer->digest);
	gt_thinning_free(&writer->thinning);
	gt_interner_free(&writer->span_names);
	gt_map_free(&writer->frames, NULL);
	free(writer->statements.items);
	*writer = (struct gt_writer){.failure = writer->failure};
}

static sqlite3_stmt *prepared(struct gt_writer *writer, const char *text)
{
	GT_EACH(statement, writer->statements)
		if (statement->text == text)
			return statement->prepared;

	struct gt_statement made = {text, gt_sql_prepare(writer->database, text)};

	*GT_PUSH(writer->statements) = made;
	return made.prepared;
}

void gt_write_row(struct gt_writer *writer, const char *text, const char *types, ...)
{
	if (!gt_writer_goes_on(writer, false))
		return;

	sqlite3_stmt *statement = prepared(writer, text);
	va_list values;

	va_start(values, types);
	gt_sql_bind(statement, types, values);
	va_end(values);
	gt_writer_goes_on(writer, gt_sql_rerun(statement, ""));
}

void gt_write_binned(struct gt_writer *writer, const struct gt_launch *launch)
{
	gt_histogram_add(&writer->thinning.histogram, launch);
}

void gt_write_launch(struct gt_writer *writer, const struct gt_launch *launch)
{
	int64_t id = writer->next_id++;
	struct gt_launch kept = *launch;

	if (gt_writer_goes_on(writer, false) &&
	    !gt_thinning_takes(&writer->thinning, writer->run, id, &kept))
		gt_writer_goes_on(writer, gt_launch_rows_add(writer->rows, id, &kept) ||
						  gt_digest_add(&writer->digest, writer->database,
								id, &kept));
}

void gt_writer_touch_kernel(struct gt_writer *writer, size_t kernel)
{
	if (kernel < writer->saved.kernels)
		writer->saved.kernels = kernel;
}

void gt_write_mark(struct gt_writer *writer, const char *name, int64_t value)
{
	gt_write_row(writer, "REPLACE INTO marks (name, value) VALUES (?, ?)", "ti", name, value);
}

int64_t gt_writer_mark(struct gt_writer *writer, const char *name)
{
	GT_AUTO_SQL sqlite3_stmt *row =
		gt_sql_query(writer->database, "SELECT value FROM marks WHERE name = ?", "t", name);

	return gt_sql_step(row) > 0 ? gt_sql_integer(row, 0) : 0;
}

void gt_writer_let_change(struct gt_writer *writer)
{
	if (gt_writer_goes_on(writer, false))
		gt_writer_goes_on(writer,
				  gt_launch_rows_flush(writer->rows) ||
					  gt_digest_abandon(&writer->digest, writer->database));
}

/* Puts the waiting launches and the model into their tables, and commits nothing. */
static void writer_save(struct gt_writer *writer)
{
	if (!gt_writer_goes_on(writer, false))
		return;
	if (writer->saved.command < writer->run->command.count)
		gt_redact_words(&writer->run->command);
	gt_redact_pairs(&writer->run->tags);
	gt_writer_goes_on(writer,
			  gt_launch_rows_flush(writer->rows) ||
				  gt_model_save(writer->database, writer->run, &writer->saved));
}

static bool has_graphs(const struct gt_run *run)
{
	GT_EACH(kernel, run->kernels)
		if (kernel->key.kind == GT_GRAPH)
			return true;
	return false;
}

/* Done bit by bit, so that little is left when the program ends. */
static int time_graphs(struct gt_writer *writer)
{
	int64_t first = writer->graphs_timed_to;

	if (writer->has_final_launches || first == writer->next_id || !has_graphs(writer->run))
		return 0;
	writer->graphs_timed_to = writer->next_id;
	return gt_time_graphs(writer->database, first);
}

void gt_writer_checkpoint(struct gt_writer *writer)
{
	writer_save(writer);
	if (gt_writer_goes_on(writer, false))
		gt_writer_goes_on(
			writer, gt_thinning_checkpoint(&writer->thinning, writer->database,
						       writer->has_final_launches) ||
					time_graphs(writer) ||
					gt_digest_checkpoint(
						&writer->digest, writer->database,
						writer->has_final_launches ? NULL : writer->run) ||
					gt_sql_script(writer->database, "COMMIT; BEGIN"));
}
