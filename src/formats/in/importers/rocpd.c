/*
 * rocprofv3's SQLite database. Its tables' names end in a UUID, so it is read through its views.
 * The table of processes holds their environments, and only its numbers are read.
 */
#include <string.h>

#include "formats/in/database.h"
#include "formats/in/importer.h"
#include "formats/in/staging.h"
#include "formats/rocprof/amd.h"
#include "formats/rocprof/streamed.h"

#define MOST_INSTANCES 4096

/* Each query begins with the fields of a struct gt_amd_row, in their order. These follow. */
enum column {
	COUNTER = GT_AMD_OTHER,
	VALUE,
	SAMPLE,
	LINK = COUNTER,
};

static const char launches[] = "SELECT dispatch_id, name, agent_log_index, queue_id, pid, grid_x, "
			       "grid_y, grid_z, workgroup_x,"
			       "  workgroup_y, workgroup_z, lds_size, scratch_size, %s, %s, %s, "
			       "NULL, start, end, NULL, %s FROM kernels";
/* A row for each instance, in each pass of a replay, or for each sample of a stream. */
static const char readings[] =
	"SELECT dispatch_id, display_name, logical_index, queue_id, p.pid, grid_size_x, "
	"grid_size_y,"
	"  grid_size_z, workgroup_size_x, workgroup_size_y, workgroup_size_z, d.group_segment_size,"
	"  d.private_segment_size, arch_vgpr_count, accum_vgpr_count, sgpr_count, NULL, d.start, "
	"d.end,"
	"  NULL, c.name, value, %s FROM rocpd_pmc_event AS v"
	"  JOIN rocpd_kernel_dispatch AS d ON d.event_id = v.event_id AND d.guid = v.guid"
	"  JOIN rocpd_info_pmc AS c ON c.id = pmc_id AND c.guid = v.guid"
	"  JOIN rocpd_info_kernel_symbol AS k ON k.id = kernel_id AND k.guid = v.guid"
	"  JOIN rocpd_info_agent AS a ON a.id = d.agent_id AND a.guid = v.guid"
	"  JOIN rocpd_info_process AS p ON p.id = d.pid AND p.guid = v.guid"
	"  ORDER BY v.guid, v.event_id, v.id";
/* The same added up, for a file whose tables are not those that we know. */
static const char sums[] =
	"SELECT dispatch_id, kernel_name, agent_log_index, queue_id, pid, grid_size_x, grid_size_y,"
	"  grid_size_z, workgroup_size_x, workgroup_size_y, workgroup_size_z, lds_block_size,"
	"  scratch_size, vgpr_count, NULL, NULL, NULL, start, end, NULL, counter_name, value, NULL"
	"  FROM counters_collection";

struct reader {
	struct gt_sink *sink;
	struct gt_staging *staging; /* for a file with no counters */
	struct gt_streamed streamed;
	/* The counter at hand, and the launch that it is of. */
	struct gt_quantity *counter;
	GT_ARRAY(double) instances;
	int64_t id, pid, start_ns;
};

static bool has_tables(sqlite3 *database)
{
	return gt_database_has(database, "rocpd_kernel_dispatch", NULL);
}

static int take_agent(void *context, sqlite3_stmt *row)
{
	struct gt_device *device =
		gt_sink_describe(((struct reader *)context)->sink, gt_sql_integer(row, 0));
	const char *properties = gt_sql_text(row, 1);
	json_object *agent = properties ? json_tokener_parse(properties) : NULL;

	for (int column = 2; column < 4; column++)
		if (gt_sql_text(row, column))
			gt_amd_property(device, sqlite3_column_name(row, column),
					gt_sql_text(row, column));
	gt_amd_describe_agent(device, agent);
	json_object_put(agent);
	return 0;
}

static int read_launch(struct gt_sink *sink, sqlite3_stmt *row, struct gt_imported_launch *imported)
{
	struct gt_amd_row fields = {.in_pieces = true};

	for (int field = 0; field < GT_AMD_OTHER; field++)
		fields.fields[field] = gt_sql_text(row, field);
	if (!fields.fields[GT_AMD_NAME])
		return gt_lines_fail(&sink->file.lines, "a launch has no kernel name");
	return gt_amd_read_launch(sink, &fields, imported);
}

static int take_launch(void *context, sqlite3_stmt *row)
{
	struct reader *reader = context;
	struct gt_imported_launch imported;

	if (read_launch(reader->sink, row, &imported))
		return -1;
	if (!reader->staging)
		return gt_sink_launch(reader->sink, &imported);
	imported.in_pieces = false;
	imported.link = gt_sql_integer(row, LINK);
	return gt_stage_launch(reader->staging, &imported, false);
}

static void end_counter(struct reader *reader)
{
	if (reader->instances.count)
		gt_sink_instances(reader->sink, reader->counter, reader->instances.items,
				  reader->instances.count);
	reader->instances.count = 0;
	reader->counter = NULL;
}

/* Such a counter has one value, so a second row of it is of another pass. */
static bool is_reduced(const struct gt_quantity *counter)
{
	static const char *const endings[] = {"_sum", "_avr", "_min", "_max", "]", "_SIZE"};

	for (size_t i = 0; i < GT_COUNT(endings); i++)
		if (gt_ends_with(counter->name, endings[i]))
			return true;
	return counter->ratio;
}

/*
 * A replay's passes follow each other with nothing to mark them. Within one, a counter's instances
 * stand together, so a counter that comes again starts a pass. Its first values stand.
 */
static int add_reading(struct reader *reader, struct gt_quantity *counter, double value)
{
	struct gt_sink *sink = reader->sink;

	if (counter != reader->counter || is_reduced(counter)) {
		end_counter(reader);
		if (counter->launch == sink->launch_count && counter->pass == sink->current.pass)
			sink->current.pass++;
		counter->pass = sink->current.pass;
		reader->counter = counter;
	}
	if (reader->instances.count == MOST_INSTANCES)
		return gt_lines_fail(&sink->file.lines, "the limit is %d instances of a counter",
				     MOST_INSTANCES);
	*GT_PUSH(reader->instances) = value;
	return 0;
}

static int take_reading(void *context, sqlite3_stmt *row)
{
	struct reader *reader = context;
	struct gt_sink *sink = reader->sink;
	const char *name = gt_sql_text(row, COUNTER);
	double value = sqlite3_column_double(row, VALUE);
	struct gt_imported_launch imported;

	if (!name || !*name || sqlite3_column_type(row, VALUE) == SQLITE_NULL)
		return 0;
	if (sqlite3_column_type(row, SAMPLE) != SQLITE_NULL)
		return read_launch(sink, row, &imported)
			       ? -1
			       : gt_streamed_add(&reader->streamed, sink, &imported, name, value);
	if (!sink->current.open || reader->id != gt_sql_integer(row, GT_AMD_ID) ||
	    reader->pid != gt_sql_integer(row, GT_AMD_PID) ||
	    reader->start_ns != gt_sql_integer(row, GT_AMD_START)) {
		end_counter(reader);
		reader->id = gt_sql_integer(row, GT_AMD_ID);
		reader->pid = gt_sql_integer(row, GT_AMD_PID);
		reader->start_ns = gt_sql_integer(row, GT_AMD_START);
		if (read_launch(sink, row, &imported) || gt_sink_launch(sink, &imported))
			return -1;
	}

	struct gt_quantity *counter = gt_sink_quantity(sink, name, "");

	return counter ? add_reading(reader, counter, value) : -1;
}

/* The view adds up passes as it does instances, and here nothing tells which they are. */
static int doubt_sums(struct gt_sink *sink, sqlite3 *database)
{
	int64_t added_up = 0;

	if (gt_database_has(database, "rocpd_pmc_event", NULL) &&
	    gt_sql_number(database,
			  "SELECT (SELECT count(*) FROM rocpd_pmc_event) > (SELECT count(*) FROM "
			  "counters_collection)",
			  &added_up))
		return -1;
	for (size_t source = 0; added_up && source < sink->recorder.run.sources.count; source++)
		gt_run_caveat(&sink->recorder.run, source, GT_UNKNOWN, NULL, GT_SUSPECT,
			      "the database adds up several values for one launch, and does not "
			      "say whether those are instances or the passes of a replay");
	return 0;
}

static int read_counters(struct reader *reader, sqlite3 *database)
{
	bool has_readings = gt_database_has(database, "rocpd_pmc_event", "event_id, pmc_id");
	char *query = has_readings
			      ? gt_format(readings, gt_column_or_null(database, "rocpd_pmc_event",
								      "sample_id"))
			      : gt_strdup(sums);
	int failed = gt_each_row(database, query, take_reading, reader);

	end_counter(reader);
	free(reader->instances.items);
	if (gt_streamed_finish(&reader->streamed, reader->sink, failed))
		return -1;
	return has_readings ? 0 : doubt_sums(reader->sink, database);
}

static int take_span(void *context, sqlite3_stmt *row)
{
	struct gt_imported_span span = {.kind = (enum gt_span_kind)sqlite3_column_int(row, 0),
					.name = gt_sql_text(row, 1),
					.start_ns = gt_sql_integer(row, 2),
					.duration_ns = gt_sql_integer(row, 3),
					.pid = gt_sql_integer(row, 4),
					.link = gt_sql_integer(row, 5),
					.thread = gt_sql_integer(row, 6),
					.device = gt_sql_integer(row, 7),
					.queue = gt_sql_integer(row, 8),
					.bytes = gt_sql_integer(row, 9)};

	span.name = span.kind == GT_SPAN_COPY ? gt_copy_name(span.name) : span.name;
	return gt_stage_span(((struct reader *)context)->staging, &span);
}

static int read_spans(struct reader *reader, sqlite3 *database)
{
	static const char regions[] =
		"SELECT CASE WHEN category NOT LIKE 'MARKER%%' THEN %d WHEN start = end THEN %d"
		"    WHEN name LIKE '%%Process%%' OR name LIKE '%%Start%%' THEN %d ELSE %d END,"
		"  iif(category LIKE 'MARKER%%', json_extract(iif(json_valid(extdata), extdata, "
		"'{}'), '$.message'), name),"
		"  start, end - start, pid, stack_id, tid, NULL, NULL, NULL"
		"  FROM regions_and_samples WHERE category LIKE '%%API%%'";
	static const char copies[] =
		"SELECT %d, name, start, end - start, pid, stack_id, NULL,"
		"  iif(dst_agent_type = 'GPU', dst_agent_log_index, src_agent_log_index), "
		"stream_id, size"
		"  FROM memory_copies WHERE 'GPU' IN (dst_agent_type, src_agent_type)";

	if (gt_database_has(database, "regions_and_samples", NULL) &&
	    gt_each_row(database,
			gt_format(regions, GT_SPAN_CALL, GT_SPAN_MARK, GT_SPAN_TASK, GT_SPAN_RANGE),
			take_span, reader))
		return -1;
	return gt_database_has(database, "memory_copies", NULL)
		       ? gt_each_row(database, gt_format(copies, GT_SPAN_COPY), take_span, reader)
		       : 0;
}

static int read_launches(struct reader *reader, sqlite3 *database)
{
	return gt_each_row(database,
			   gt_format(launches, gt_column_or_null(database, "kernels", "vgpr_count"),
				     gt_column_or_null(database, "kernels", "accum_vgpr_count"),
				     gt_column_or_null(database, "kernels", "sgpr_count"),
				     gt_column_or_null(database, "kernels", "stack_id")),
			   take_launch, reader);
}

/* Counted launches ran alone, so the timeline around them is not the program's, and is left out. */
static int read_database(struct gt_sink *sink, sqlite3 *database, void *context)
{
	struct reader reader = {.sink = sink};
	int64_t before = sink->launch_count;

	(void)context;
	if (gt_each_row(database,
			gt_strdup("SELECT logical_index, extdata, name, product_name FROM "
				  "rocpd_info_agent WHERE type = 'GPU'"),
			take_agent, &reader) ||
	    read_counters(&reader, database))
		return -1;
	if (sink->launch_count > before)
		return read_launches(&reader, database);
	reader.staging = gt_staging_open(sink);
	return gt_staging_close(reader.staging, !reader.staging ||
							read_launches(&reader, database) ||
							read_spans(&reader, database));
}

static int read_file(struct gt_sink *sink)
{
	return gt_read_database(sink, read_database, NULL);
}

const struct gt_importer gt_importer_rocpd = {
	.tool = "rocprofv3",
	.vendor = "amd",
	.content = GT_HOLDS_ALL,
	.if_empty = "profile with --kernel-trace or --pmc",
	.has_tables = has_tables,
	.read = read_file,
};
