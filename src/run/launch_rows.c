#include "run/launch_rows.h"

#include "run/sql.h"

#define BATCH 64
#define NUMBERS 9

struct row {
	int64_t numbers[NUMBERS], caller;
	struct gt_packed packed;
};

struct gt_launch_rows {
	sqlite3_stmt *insert_one, *insert_batch;
	int failed;
	size_t count;
	struct row waiting[BATCH];
};

bool gt_launch_from_row(struct gt_launch *launch, sqlite3_stmt *row, bool with_times,
			const struct gt_run *run, struct gt_packed *packed)
{
	int64_t stored_ns = gt_sql_integer(row, 6);
	const void *blob = sqlite3_column_blob(row, 9);

	*launch = (struct gt_launch){.kernel = (size_t)gt_sql_integer(row, 1),
				     .process = (size_t)gt_sql_integer(row, 2),
				     .sequence = with_times ? gt_sql_integer(row, 3) : GT_UNKNOWN,
				     .queue = with_times ? gt_sql_integer(row, 4) : GT_UNKNOWN,
				     .start_ns = with_times ? gt_sql_integer(row, 5) : GT_UNKNOWN,
				     .range = gt_sql_integer(row, 7),
				     .flags = (uint32_t)sqlite3_column_int64(row, 8)};
	gt_launch_restore_ns(launch, stored_ns);
	if (launch->kernel >= run->kernels.count || launch->process >= run->processes.count ||
	    stored_ns < GT_UNKNOWN || launch->range < GT_UNKNOWN ||
	    launch->range >= (int64_t)run->ranges.count ||
	    !gt_caller_restore(&launch->caller, gt_sql_integer(row, 10), run))
		return false;
	if (!blob)
		return true;

	bool sound = gt_unpack(packed, blob, (size_t)sqlite3_column_bytes(row, 9), run,
			       run->kernels.items[launch->kernel].key.source);

	launch->readings = packed->readings.items;
	launch->reading_count = packed->readings.count;
	return sound;
}

static sqlite3_stmt *prepare(sqlite3 *database, size_t count)
{
	GT_AUTO_TEXT struct gt_text text = {0};

	/* To undo a whole statement that fails, SQLite would keep a second journal. */
	gt_text_add(&text, "INSERT OR FAIL INTO launches (" GT_LAUNCH_COLUMNS ") VALUES ");
	for (size_t i = 0; i < count; i++)
		gt_text_add(&text, "%s(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", i ? ", " : "");

	return gt_sql_prepare(database, text.data);
}

struct gt_launch_rows *gt_launch_rows_open(sqlite3 *database)
{
	struct gt_launch_rows *rows = gt_alloc(1, sizeof(*rows));

	rows->insert_one = prepare(database, 1);
	if (rows->insert_one)
		return rows;
	gt_launch_rows_close(rows);
	return NULL;
}

static void bind_number(sqlite3_stmt *statement, int column, int64_t number)
{
	if (number == GT_UNKNOWN)
		sqlite3_bind_null(statement, column);
	else
		sqlite3_bind_int64(statement, column, number);
}

static int insert(sqlite3_stmt *statement, const struct row *first, size_t count)
{
	int column = 0;

	for (const struct row *row = first; row < first + count; row++) {
		for (size_t i = 0; i < NUMBERS; i++)
			bind_number(statement, ++column, row->numbers[i]);
		sqlite3_bind_blob64(statement, ++column,
				    row->packed.length ? row->packed.bytes : NULL,
				    row->packed.length, SQLITE_STATIC);
		bind_number(statement, ++column, row->caller);
	}
	return gt_sql_rerun(statement, "");
}

int gt_launch_rows_add(struct gt_launch_rows *rows, int64_t id, const struct gt_launch *launch)
{
	struct row *row = &rows->waiting[rows->count++];

	*row = (struct row){{id, (int64_t)launch->kernel, (int64_t)launch->process,
			     launch->sequence, launch->queue, launch->start_ns,
			     gt_launch_stored_ns(launch), launch->range, launch->flags},
			    gt_caller_stored(launch->caller),
			    row->packed};
	row->packed.length = 0;
	if (launch->reading_count)
		gt_pack(&row->packed, launch->readings, launch->reading_count);
	if (rows->count < BATCH)
		return 0;
	rows->count = 0;
	/* It takes a while to prepare, and a short run never needs it. */
	if (!rows->insert_batch)
		rows->insert_batch = prepare(sqlite3_db_handle(rows->insert_one), BATCH);
	if (!rows->insert_batch)
		rows->failed = -1;
	if (!rows->failed)
		rows->failed = insert(rows->insert_batch, rows->waiting, BATCH);
	return rows->failed;
}

int gt_launch_rows_flush(struct gt_launch_rows *rows)
{
	for (size_t i = 0; i < rows->count && !rows->failed; i++)
		rows->failed = insert(rows->insert_one, &rows->waiting[i], 1);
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
