#include "run/migration.h"

#include "base/data.h"
#include "run/packed.h"
#include "run/sql.h"

static gt_number value_of(sqlite3_value *value)
{
	switch (sqlite3_value_type(value)) {
	case SQLITE_INTEGER:
		return (gt_number)sqlite3_value_int64(value);
	case SQLITE_TEXT: /* a count above 2^63 */
		return strtold((const char *)sqlite3_value_text(value), NULL);
	default:
		return sqlite3_value_double(value);
	}
}

static void pack_step(sqlite3_context *context, int count, sqlite3_value **columns)
{
	struct gt_packed *packed = sqlite3_aggregate_context(context, sizeof(*packed));
	const struct gt_reading reading = {
		.counter = (size_t)sqlite3_value_int64(columns[0]),
		.pass = sqlite3_value_int64(columns[1]),
		.value = value_of(columns[2]),
		.instances = sqlite3_value_blob(columns[3]),
		.instance_count = (size_t)sqlite3_value_bytes(columns[3]) / sizeof(double)};

	(void)count;
	if (packed)
		gt_pack(packed, &reading, 1);
}

static void pack_end(sqlite3_context *context)
{
	struct gt_packed *packed = sqlite3_aggregate_context(context, 0);

	if (packed)
		sqlite3_result_blob64(context, packed->bytes, packed->length, free);
}

static int from_format_1(sqlite3 *database)
{
	bool has_packed = gt_sql_has_column(database, "launches", "packed");

	sqlite3_create_function(database, "pack_readings", 4, SQLITE_UTF8 | SQLITE_INNOCUOUS, NULL,
				NULL, pack_step, pack_end);
	if (gt_sql_script(database,
			  has_packed ? "CREATE TEMP VIEW packed AS SELECT * FROM main.launches"
				     : "CREATE TEMP VIEW packed AS SELECT *, NULL AS packed FROM "
				       "main.launches"))
		return -1;
	if (!gt_sql_has_table(database, "marks") &&
	    gt_sql_script(database, "CREATE TEMP TABLE marks (name, value)"))
		return -1;
	if (gt_sql_has_table(database, "estimates") &&
	    gt_sql_script(database, "CREATE TEMP VIEW estimates AS"
				    " SELECT *, NULL AS class, NULL AS exact FROM main.estimates"))
		return -1;
	return gt_sql_script(database, gt_data_find("schema/from-format-1.sql")->text);
}

int gt_migrate(sqlite3 *database, int64_t version)
{
	if (version == 1)
		return from_format_1(database);
	return gt_sql_script(database, "CREATE TEMP VIEW counted_launches AS"
				       " SELECT * FROM launches WHERE readings NOT NULL");
}
