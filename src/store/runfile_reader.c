#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "store/model.h"
#include "store/packed.h"
#include "store/runfile.h"

/* In the order of the schema. One more column may follow: packed readings, or copies. */
#define LAUNCH_COLUMNS "SELECT * FROM launches"
#define TIMELESS_COLUMNS "SELECT id, kernel, process, 0, 0, 0, duration_ns, range, flags, counted"
#define EXTRA_COLUMN 10
#define MOST_COPIES ((int64_t)1 << 40)

struct gt_runfile_cursor {
	sqlite3 *database;
	sqlite3_stmt *launches, *readings_of_launch;
	GT_ARRAY(struct gt_reading) readings;
	struct gt_packed packed;
	bool timeless, digested, packs;
};

static int check_format(const struct gt_runfile *file)
{
	sqlite3 *database = file->cursor->database;
	int64_t application, version;

	if (gt_sql_number(database, "PRAGMA application_id", &application) &&
	    sqlite3_errcode(database) != SQLITE_NOTADB)
		return gt_fail("%s; use another copy of the run", gt_error());
	if (application != GT_RUNFILE_APPLICATION)
		return gt_fail("%s is not a run file; `gputally stat -o NAME" GT_RUNFILE_SUFFIX
			       "` writes one",
			       file->path);
	if (gt_sql_number(database, "PRAGMA user_version", &version))
		return -1;
	if (version > GT_RUNFILE_VERSION)
		return gt_fail("%s has format %" PRId64 ", and this gputally reads up to %d; "
			       "install a newer one",
			       file->path, version, GT_RUNFILE_VERSION);
	/* A view in place of a table could run without end. */
	sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
	return 0;
}

struct gt_runfile *gt_runfile_open(const char *path)
{
	struct gt_runfile *file = gt_alloc(1, sizeof(*file));

	gt_run_init(&file->run);
	file->path = gt_strdup(path);
	file->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	file->cursor = gt_alloc(1, sizeof(*file->cursor));
	file->cursor->database = gt_sql_open(path, SQLITE_OPEN_READONLY);
	if (!file->cursor->database || check_format(file) ||
	    gt_model_load(file->cursor->database, &file->run)) {
		gt_runfile_close(file);
		return NULL;
	}
	return file;
}

static const char *query_for(const struct gt_runfile_cursor *cursor, enum gt_launch_order order)
{
	if (order != GT_DIGESTED)
		return order == GT_AS_STORED ? LAUNCH_COLUMNS
					     : LAUNCH_COLUMNS " ORDER BY process, sequence, id";
	if (cursor->digested)
		return TIMELESS_COLUMNS
			", copies FROM digest CROSS JOIN launches ON id = launch ORDER BY launch";
	return cursor->packs ? TIMELESS_COLUMNS ", packed FROM launches"
			     : TIMELESS_COLUMNS " FROM launches";
}

int gt_runfile_rewind(struct gt_runfile *file, enum gt_launch_order order)
{
	struct gt_runfile_cursor *cursor = file->cursor;

	sqlite3_finalize(cursor->launches);
	cursor->launches = gt_sql_prepare(cursor->database, LAUNCH_COLUMNS);
	cursor->packs = sqlite3_column_count(cursor->launches) > EXTRA_COLUMN;
	cursor->timeless = order == GT_DIGESTED;
	cursor->digested =
		cursor->timeless && !cursor->packs && gt_sql_has_table(cursor->database, "digest");
	sqlite3_finalize(cursor->launches);
	cursor->launches = gt_sql_prepare(cursor->database, query_for(cursor, order));
	if (!cursor->readings_of_launch)
		cursor->readings_of_launch = gt_sql_prepare(
			cursor->database, "SELECT pass, counter, value, instances FROM readings "
					  "WHERE launch = ? ORDER BY pass");
	return cursor->launches && cursor->readings_of_launch ? 0 : -1;
}

static void clear_readings(struct gt_runfile_cursor *cursor)
{
	GT_EACH(reading, cursor->readings)
		free((void *)reading->instances);
	cursor->readings.count = 0;
}

static gt_number value_of(sqlite3_stmt *row, int column)
{
	switch (sqlite3_column_type(row, column)) {
	case SQLITE_INTEGER:
		return (gt_number)sqlite3_column_int64(row, column);
	case SQLITE_TEXT:
		return strtold(gt_sql_text(row, column), NULL);
	default:
		return sqlite3_column_double(row, column);
	}
}

static int load_readings(struct gt_runfile *file, int64_t id, size_t source)
{
	struct gt_runfile_cursor *cursor = file->cursor;
	sqlite3_stmt *row = cursor->readings_of_launch;
	int result;

	sqlite3_reset(row);
	sqlite3_bind_int64(row, 1, id);
	while ((result = gt_sql_step(row)) > 0) {
		struct gt_reading reading = {.pass = gt_sql_integer(row, 0),
					     .counter = (size_t)gt_sql_integer(row, 1),
					     .value = value_of(row, 2),
					     .instance_count = 1};
		const void *blob = sqlite3_column_blob(row, 3);
		size_t count = (size_t)sqlite3_column_bytes(row, 3) / sizeof(double);

		if (reading.counter >= file->run.counters.count ||
		    file->run.counters.items[reading.counter].source != source)
			return gt_model_damaged(cursor->database, "readings");
		if (count > 1) {
			reading.instance_count = count;
			reading.instances = memcpy(gt_alloc(count, sizeof(double)), blob,
						   count * sizeof(double));
		}
		*GT_PUSH(cursor->readings) = reading;
	}
	return result;
}

static int unpack_readings(struct gt_runfile *file, struct gt_launch *launch)
{
	struct gt_runfile_cursor *cursor = file->cursor;
	const void *blob = sqlite3_column_blob(cursor->launches, EXTRA_COLUMN);

	if (!blob)
		return 1;
	if (!gt_unpack(&cursor->packed, blob,
		       (size_t)sqlite3_column_bytes(cursor->launches, EXTRA_COLUMN), &file->run,
		       file->run.kernels.items[launch->kernel].source))
		return gt_model_damaged(cursor->database, "readings");
	launch->readings = cursor->packed.readings.items;
	launch->reading_count = cursor->packed.readings.count;
	return 1;
}

int gt_runfile_next(struct gt_runfile *file, struct gt_launch *launch)
{
	struct gt_runfile_cursor *cursor = file->cursor;
	const struct gt_run *run = &file->run;
	sqlite3_stmt *row = cursor->launches;
	int result = gt_sql_step(row);

	clear_readings(cursor);
	if (result <= 0)
		return result;
	*launch = (struct gt_launch){
		.kernel = (size_t)sqlite3_column_int64(row, 1),
		.process = (size_t)sqlite3_column_int64(row, 2),
		.sequence = cursor->timeless ? GT_UNKNOWN : gt_sql_integer(row, 3),
		.queue = cursor->timeless ? GT_UNKNOWN : gt_sql_integer(row, 4),
		.start_ns = cursor->timeless ? GT_UNKNOWN : gt_sql_integer(row, 5),
		.duration_ns = gt_sql_integer(row, 6),
		.range = gt_sql_integer(row, 7),
		.flags = (uint32_t)sqlite3_column_int64(row, 8),
		.copies = cursor->digested ? sqlite3_column_int64(row, EXTRA_COLUMN) : 0};
	if (launch->kernel >= run->kernels.count || launch->process >= run->processes.count ||
	    launch->duration_ns < GT_UNKNOWN || launch->range < GT_UNKNOWN ||
	    launch->range >= (int64_t)run->ranges.count || launch->copies < 0 ||
	    launch->copies > MOST_COPIES)
		return gt_model_damaged(cursor->database, "launches");
	gt_launch_restore_ns(launch, launch->duration_ns);
	if (cursor->packs)
		return unpack_readings(file, launch);
	if (sqlite3_column_int64(row, 9) &&
	    load_readings(file, sqlite3_column_int64(row, 0),
			  run->kernels.items[launch->kernel].source))
		return -1;
	launch->readings = cursor->readings.items;
	launch->reading_count = cursor->readings.count;
	return 1;
}

int gt_runfile_copy(const struct gt_runfile *file, FILE *out)
{
	char block[65536];
	ssize_t got;

	for (off_t offset = 0; (got = pread(file->descriptor, block, sizeof(block), offset)) > 0;
	     offset += got)
		fwrite(block, 1, (size_t)got, out);
	return got < 0 ? gt_fail("cannot read %s: %s", file->path, strerror(errno)) : 0;
}

void gt_runfile_close(struct gt_runfile *file)
{
	if (!file)
		return;
	clear_readings(file->cursor);
	free(file->cursor->readings.items);
	gt_packed_free(&file->cursor->packed);
	sqlite3_finalize(file->cursor->launches);
	sqlite3_finalize(file->cursor->readings_of_launch);
	sqlite3_close(file->cursor->database);
	if (file->descriptor >= 0)
		close(file->descriptor);
	gt_run_free(&file->run);
	free(file->cursor);
	free(file->path);
	free(file);
}

sqlite3 *gt_runfile_database(const struct gt_runfile *file)
{
	return file->cursor->database;
}
