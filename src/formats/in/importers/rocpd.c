/*
 * rocprofv3's SQLite database. Its tables' names end in a UUID, so it is read through its views.
 * The table of processes holds their environments, and is never read.
 */
#include <string.h>
#include <sys/stat.h>

#include "formats/in/importer.h"

#include "formats/rocprof/amd.h"
#include "run/sql.h"

/* A view can run without end. A real one needs far fewer of SQLite's steps than this. */
#define STEPS_PER_BYTE 30
#define STEPS_PER_CALL 10000

/* Both begin with the fields of a struct gt_amd_row, in their order. */
static const char launches[] =
	"SELECT dispatch_id, name, agent_log_index, queue_id, pid, grid_x, grid_y, grid_z,"
	"  workgroup_x, workgroup_y, workgroup_z, lds_size, scratch_size, NULL, NULL, NULL, NULL, start, end, NULL"
	"  FROM kernels";
static const char counters[] =
	"SELECT dispatch_id, kernel_name, agent_log_index, queue_id, pid, grid_size_x, grid_size_y,"
	"  grid_size_z, workgroup_size_x, workgroup_size_y, workgroup_size_z, lds_block_size,"
	"  scratch_size, vgpr_count, NULL, NULL, NULL, start, end, NULL, counter_name, value FROM "
	"counters_collection";

static bool has_magic(const char *start, size_t length)
{
	return length >= 16 && !memcmp(start, "SQLite format 3", 16);
}

static int spend_steps(void *calls_left)
{
	return --*(int64_t *)calls_left < 0;
}

static int read_agents(struct gt_sink *sink, sqlite3 *database)
{
	GT_AUTO_SQL sqlite3_stmt *row =
		gt_sql_prepare(database, "SELECT logical_index, extdata, name,"
					 "  product_name FROM rocpd_info_agent"
					 "  WHERE type = 'GPU'");
	int result;

	while ((result = gt_sql_step(row)) > 0) {
		struct gt_device *device = gt_sink_describe(sink, gt_sql_integer(row, 0));
		const char *properties = gt_sql_text(row, 1);
		json_object *agent = properties ? json_tokener_parse(properties) : NULL;

		for (int column = 2; column < 4; column++)
			if (gt_sql_text(row, column))
				gt_amd_property(device, sqlite3_column_name(row, column),
						gt_sql_text(row, column));
		gt_amd_describe_agent(device, agent);
		json_object_put(agent);
	}
	return result;
}

static int start_launch(struct gt_sink *sink, sqlite3_stmt *row)
{
	struct gt_amd_row fields = {.in_pieces = true};

	for (int field = 0; field < GT_AMD_OTHER; field++)
		fields.fields[field] = gt_sql_text(row, field);
	if (!fields.fields[GT_AMD_NAME])
		return gt_lines_fail(&sink->file.lines, "a launch has no kernel name");
	return gt_amd_launch(sink, &fields);
}

static int add_value(struct gt_sink *sink, sqlite3_stmt *row)
{
	const char *name = gt_sql_text(row, GT_AMD_OTHER);

	if (!name || !*name || sqlite3_column_type(row, GT_AMD_OTHER + 1) == SQLITE_NULL)
		return 0;

	struct gt_quantity *counter = gt_sink_quantity(sink, name, "");

	if (counter)
		gt_amd_value(sink, counter, sqlite3_column_double(row, GT_AMD_OTHER + 1));
	return counter ? 0 : -1;
}

static int read_view(struct gt_sink *sink, sqlite3 *database, const char *query)
{
	sqlite3_stmt *row = gt_sql_prepare(database, query);
	int result = 0;

	while (result >= 0 && (result = gt_sql_step(row)) > 0) {
		bool goes_on = query == counters && sink->current.open &&
			       sink->current.launch.id == gt_sql_integer(row, GT_AMD_ID) &&
			       sink->current.launch.pid == gt_sql_integer(row, GT_AMD_PID);

		if ((!goes_on && start_launch(sink, row)) ||
		    (query == counters && add_value(sink, row)))
			result = -1;
	}
	sqlite3_finalize(row);
	return result < 0 ? -1 : gt_sink_flush(sink);
}

static int read_database(struct gt_sink *sink, sqlite3 *database)
{
	int64_t views, application;

	if (gt_sql_number(database, "PRAGMA application_id", &application) ||
	    gt_sql_number(database,
			  "SELECT count(*) FROM sqlite_master WHERE name = 'rocpd_kernel_dispatch'",
			  &views))
		return gt_fail("%s; use another copy of the file", gt_error());
	if (application == GT_RUNFILE_APPLICATION)
		return gt_fail("%s is a run already; `gputally report` shows it",
			       sink->file.lines.name);
	if (!views)
		return gt_fail("%s is not a run file, nor a database of rocprofv3; of rocprof and "
			       "nvprof, import the CSV files",
			       sink->file.lines.name);
	if (read_agents(sink, database) || read_view(sink, database, counters) ||
	    read_view(sink, database, launches))
		return sqlite3_errcode(database) == SQLITE_INTERRUPT
			       ? gt_fail("%s: its views do not come to an end",
					 sink->file.lines.name)
			       : -1;
	return 0;
}

static int read_file(struct gt_sink *sink)
{
	sqlite3 *database = gt_sql_open(sink->file.path, SQLITE_OPEN_READONLY);
	struct stat status = {0};

	if (!database)
		return -1;
	stat(sink->file.path, &status);

	int64_t calls_left = status.st_size * STEPS_PER_BYTE / STEPS_PER_CALL + 100;

	sqlite3_limit(database, SQLITE_LIMIT_LENGTH, GT_LONGEST_LINE);
	sqlite3_progress_handler(database, STEPS_PER_CALL, spend_steps, &calls_left);

	int failed = read_database(sink, database);

	sqlite3_close(database);
	return failed;
}

const struct gt_importer gt_importer_rocpd = {
	.tool = "rocprofv3",
	.vendor = "amd",
	.content = GT_HOLDS_ALL,
	.has_magic = has_magic,
	.read = read_file,
};
