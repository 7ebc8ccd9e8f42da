#include "run/timeline_digest.h"

#include "run/model_tables.h"
#include "run/sql.h"

#define FEWEST_SPANS 20000
#define BLOCK_SIZE 60000
#define LONGEST_ROW (10 * GT_TIMELINE_COLUMNS)

static unsigned char *put_difference(unsigned char *out, int64_t from, int64_t to)
{
	uint64_t difference = (uint64_t)to - (uint64_t)from;
	uint64_t number = difference << 1 ^ -(difference >> 63);

	for (; number >= 0x80; number >>= 7)
		*out++ = (unsigned char)(number | 0x80);
	*out++ = (unsigned char)number;
	return out;
}

static int add_block(sqlite3_stmt *insert, const unsigned char *block, const unsigned char *end)
{
	sqlite3_bind_blob(insert, 1, block, (int)(end - block), SQLITE_STATIC);
	return gt_sql_rerun(insert, "");
}

static int pack(sqlite3 *database)
{
	GT_AUTO_SQL sqlite3_stmt *row = gt_sql_prepare(database, gt_timeline_by_start);
	GT_AUTO_SQL sqlite3_stmt *insert =
		gt_sql_prepare(database, "INSERT INTO trace_digest (spans) VALUES (?)");
	GT_AUTO_FREE unsigned char *block = gt_alloc(BLOCK_SIZE + LONGEST_ROW, 1);
	unsigned char *out = block;
	int64_t before[GT_TIMELINE_COLUMNS] = {0};
	int result;

	while ((result = insert ? gt_sql_step(row) : -1) > 0) {
		for (int column = 0; column < GT_TIMELINE_COLUMNS; column++) {
			int64_t value = gt_sql_integer(row, column);

			out = put_difference(out, before[column], value);
			before[column] = value;
		}
		if (out - block < BLOCK_SIZE)
			continue;
		if (add_block(insert, block, out))
			return -1;
		out = block;
	}
	return result ? -1 : add_block(insert, block, out);
}

int gt_timeline_digest_write(sqlite3 *database)
{
	int64_t spans;

	if (gt_sql_number(database,
			  "SELECT ifnull((SELECT max(rowid) FROM trace_spans), 0) + ifnull((SELECT "
			  "max(id) FROM launches), 0)",
			  &spans))
		return -1;
	if (spans < FEWEST_SPANS)
		return 0;
	return gt_sql_script(database, "DELETE FROM trace_digest") ? -1 : pack(database);
}

sqlite3_stmt *gt_timeline_digest_query(sqlite3 *database)
{
	int64_t blocks = 0;

	if (!gt_sql_has_table(database, "trace_digest") ||
	    gt_sql_number(database, "SELECT EXISTS (SELECT 1 FROM trace_digest)", &blocks) ||
	    !blocks)
		return NULL;
	return gt_sql_prepare(database, "SELECT spans FROM trace_digest ORDER BY id");
}

int gt_timeline_digest_next(struct gt_timeline_digest *digest)
{
	while (digest->at == digest->end) {
		int result = gt_sql_step(digest->blocks);

		if (result <= 0)
			return result;
		digest->end = digest->at = sqlite3_column_blob(digest->blocks, 0);
		if (digest->at)
			digest->end += sqlite3_column_bytes(digest->blocks, 0);
	}
	for (int column = 0; column < GT_TIMELINE_COLUMNS; column++) {
		uint64_t number = 0;

		for (int shift = 0;; shift += 7) {
			if (digest->at == digest->end || shift > 63)
				return gt_model_damaged(sqlite3_db_handle(digest->blocks),
							"trace_digest");
			number |= (uint64_t)(*digest->at & 0x7f) << shift;
			if (*digest->at++ < 0x80)
				break;
		}
		digest->row[column] =
			(int64_t)((uint64_t)digest->row[column] + (number >> 1 ^ -(number & 1)));
	}
	return 1;
}
