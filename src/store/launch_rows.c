#include "store/launch_rows.h"

#include "store/packed.h"

#define BATCH 64
#define NUMBERS 10

struct row {
	int64_t numbers[NUMBERS];
	struct gt_packed packed;
};

struct gt_launch_rows {
	sqlite3_stmt *insert_one, *insert_batch;
	bool packs;
	int failed;
	size_t count;
	struct row waiting[BATCH];
};

static sqlite3_stmt *prepare(sqlite3 *database, bool packs, size_t count)
{
	struct gt_text text = {0};

	/* To undo a whole statement that fails, SQLite would keep a second journal. */
	gt_text_add(&text, "INSERT OR FAIL INTO launches VALUES ");
	for (size_t i = 0; i < count; i++)
		gt_text_add(&text, "%s(?, ?, ?, ?, ?, ?, ?, ?, ?, ?%s)", i ? ", " : "",
			    packs ? ", ?" : "");

	sqlite3_stmt *statement = gt_sql_prepare(database, text.data);

	free(text.data);
	return statement;
}

struct gt_launch_rows *gt_launch_rows_open(sqlite3 *database, bool packs)
{
	struct gt_launch_rows *rows = gt_alloc(1, sizeof(*rows));

	rows->packs = packs;
	rows->insert_one = prepare(database, packs, 1);
	rows->insert_batch = prepare(database, packs, BATCH);
	if (rows->insert_one && rows->insert_batch)
		return rows;
	gt_launch_rows_close(rows);
	return NULL;
}

static int insert(sqlite3_stmt *statement, const struct row *first, size_t count, bool packs)
{
	int column = 0;

	for (const struct row *row = first; row < first + count; row++) {
		for (size_t i = 0; i < NUMBERS; i++) {
			if (row->numbers[i] == GT_UNKNOWN)
				sqlite3_bind_null(statement, ++column);
			else
				sqlite3_bind_int64(statement, ++column, row->numbers[i]);
		}
		if (packs)
			sqlite3_bind_blob64(statement, ++column, row->packed.bytes,
					    row->packed.length, SQLITE_STATIC);
	}
	return gt_sql_rerun(statement, "");
}

int gt_launch_rows_add(struct gt_launch_rows *rows, int64_t id, const struct gt_launch *launch)
{
	struct row *row = &rows->waiting[rows->count++];

	*row = (struct row){{id, (int64_t)launch->kernel, (int64_t)launch->process,
			     launch->sequence, launch->queue, launch->start_ns,
			     gt_launch_stored_ns(launch), launch->range, launch->flags,
			     launch->reading_count > 0},
			    row->packed};
	if (rows->packs)
		gt_pack(&row->packed, launch);
	if (rows->count < BATCH)
		return 0;
	rows->count = 0;
	if (!rows->failed)
		rows->failed = insert(rows->insert_batch, rows->waiting, BATCH, rows->packs);
	return rows->failed;
}

int gt_launch_rows_flush(struct gt_launch_rows *rows)
{
	for (size_t i = 0; i < rows->count && !rows->failed; i++)
		rows->failed = insert(rows->insert_one, &rows->waiting[i], 1, rows->packs);
	rows->count = 0;
	return rows->failed;
}

void gt_launch_rows_close(struct gt_launch_rows *rows)
{
	if (!rows)
		return;
	sqlite3_finalize(rows->insert_one);
	sqlite3_finalize(rows->insert_batch);
	for (size_t i = 0; i < BATCH; i++)
		gt_packed_free(&rows->waiting[i].packed);
	free(rows);
}
