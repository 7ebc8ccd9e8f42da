/*
 * What `nsys export --type sqlite` writes. It leaves out tables that would be empty, and each
 * release adds columns. Its tables of settings hold the environment, and are never read.
 */
#include <inttypes.h>

#include "formats/in/database.h"
#include "formats/in/importer.h"
#include "formats/in/ncu.h"
#include "formats/in/staging.h"

#define KERNELS "CUPTI_ACTIVITY_KIND_KERNEL"
#define COPIES "CUPTI_ACTIVITY_KIND_MEMCPY"
#define FILLS "CUPTI_ACTIVITY_KIND_MEMSET"
#define CALLS "CUPTI_ACTIVITY_KIND_RUNTIME"
#define GRAPHS "CUPTI_ACTIVITY_KIND_GRAPH_TRACE"
#define RANGES "NVTX_EVENTS"
#define GPUS "TARGET_INFO_GPU"
#define VISIBLE_GPUS "TARGET_INFO_CUDA_DEVICE"

/* An id has 24 bits for the thread, and above them 24 for the process. */
#define PID(id) "(" id " >> 24 & 0xffffff)"
#define THREAD(id) "(" id " & 0xffffff)"
#define STRING(id) "(SELECT value FROM StringIds WHERE id = " id ")"

/* Every query for launches and spans starts with these. */
enum column {
	NAME,
	START,
	DURATION,
	PROCESS,
	LINK,
	DEVICE,
	QUEUE,
	/* A launch goes on so. */
	GRID,
	BLOCK = GRID + 3,
	REGISTERS = BLOCK + 3,
	SHARED,
	SCRATCH,
	/* And a span so. */
	KIND = GRID,
	BYTES,
	THREAD_ID
};

struct reader {
	struct gt_sink *sink;
	sqlite3 *database;
	struct gt_staging *staging;
	const char *device; /* the expression for a row's GPU */
	int64_t whole_graphs;
	size_t first_process;
};

static bool has_tables(sqlite3 *database)
{
	return gt_database_has(database, "StringIds", "value");
}

static int take_gpu(void *context, sqlite3_stmt *row)
{
	struct gt_sink *sink = ((struct reader *)context)->sink;
	struct gt_device *device = gt_sink_describe(sink, gt_sql_integer(row, 0));

	if (!device->name)
		device->name = gt_strdup(gt_sql_text(row, 1));
	if (gt_sql_text(row, 2))
		gt_nvidia_capability(sink, device, gt_sql_text(row, 2));
	for (int column = 3; column < sqlite3_column_count(row); column++)
		if (gt_sql_integer(row, column) > 0)
			gt_pairs_set_number(&device->properties, sqlite3_column_name(row, column),
					    (gt_number)gt_sql_integer(row, column));
	return 0;
}

static int read_gpus(struct reader *reader)
{
	sqlite3 *database = reader->database;
	struct gt_text query = {0};

	if (!gt_database_has(database, GPUS, "id, name"))
		return 0;
	gt_text_add(&query, "SELECT id, name, %s",
		    gt_column_or_null(database, GPUS, "computeMajor || '.' || computeMinor"));
	GT_EACH(known, gt_yaml_child(reader->sink->facts, "nsys_properties")->children)
		gt_text_add(&query, ", %s AS %s", gt_column_or_null(database, GPUS, known->key),
			    known->text);
	gt_text_add(&query, " FROM " GPUS);
	return gt_each_row(database, gt_text_take(&query), take_gpu, reader);
}

static int64_t whole(sqlite3_stmt *row, int column)
{
	int64_t number = gt_sql_integer(row, column);

	return number < 0 ? GT_UNKNOWN : number;
}

static int take_launch(void *context, sqlite3_stmt *row)
{
	struct reader *reader = context;
	struct gt_imported_launch imported = gt_unknown_launch;

	imported.name = gt_or(gt_sql_text(row, NAME), "(no name)");
	imported.start_ns = whole(row, START);
	imported.duration_ns = whole(row, DURATION);
	imported.pid = whole(row, PROCESS);
	imported.link = whole(row, LINK);
	imported.device = whole(row, DEVICE);
	imported.queue = whole(row, QUEUE);
	imported.is_whole_graph = sqlite3_column_count(row) == GRID;
	reader->whole_graphs += imported.is_whole_graph;
	if (imported.duration_ns == GT_UNKNOWN)
		gt_sink_false_time(reader->sink, &imported, "they are out of order");
	if (imported.is_whole_graph)
		return gt_stage_launch(reader->staging, &imported, false);

	bool has_shape = true;

	for (int column = GRID; column < REGISTERS; column++)
		has_shape = has_shape && whole(row, column) > 0 && whole(row, column) <= INT32_MAX;
	for (int axis = 0; axis < 3 && has_shape; axis++) {
		imported.work_items[axis] = (uint64_t)whole(row, GRID + axis);
		imported.group_size[axis] = (uint64_t)whole(row, BLOCK + axis);
	}
	imported.registers = whole(row, REGISTERS);
	imported.shared_bytes = whole(row, SHARED);
	imported.scratch_bytes = whole(row, SCRATCH);
	return gt_stage_launch(reader->staging, &imported, true);
}

static int take_span(void *context, sqlite3_stmt *row)
{
	struct gt_imported_span span = {.kind = (enum gt_span_kind)sqlite3_column_int(row, KIND),
					.name = gt_sql_text(row, NAME),
					.start_ns = whole(row, START),
					.duration_ns = whole(row, DURATION),
					.pid = whole(row, PROCESS),
					.link = whole(row, LINK),
					.device = whole(row, DEVICE),
					.queue = whole(row, QUEUE),
					.bytes = whole(row, BYTES),
					.thread = whole(row, THREAD_ID)};
	/* A call's name ends in the version that brought it, as in _v7000. */
	const char *version =
		span.kind == GT_SPAN_CALL && span.name ? strrchr(span.name, '_') : NULL;
	bool has_version = version && version[1] == 'v' && gt_read_whole(version + 2) >= 1000;
	GT_AUTO_FREE char *bare =
		has_version ? gt_strndup(span.name, (size_t)(version - span.name)) : NULL;

	span.name = span.kind == GT_SPAN_COPY ? gt_copy_name(span.name) : gt_or(bare, span.name);
	return gt_stage_span(((struct reader *)context)->staging, &span);
}

/* `name` and `more` are the first column and those after the queue. */
static int read_work(struct reader *reader, const char *table, const char *name, const char *more,
		     int (*take)(void *context, sqlite3_stmt *row))
{
	if (!gt_database_has(reader->database, table, NULL))
		return 0;
	return gt_each_row(reader->database,
			   gt_format("SELECT %s, start, end - start, " PID(
					     "globalPid") ", %s, %s, streamId%s FROM %s",
				     name,
				     gt_column_or_null(reader->database, table, "correlationId"),
				     reader->device, more, table),
			   take, reader);
}

/* The mangled name is the one that a live run has, so `diff` can pair them. */
static int read_kernels(struct reader *reader)
{
	sqlite3 *database = reader->database;
	GT_AUTO_FREE char *name =
		gt_format("coalesce(" STRING("%s") ", " STRING("demangledName") ")",
			  gt_column_or_null(database, KERNELS, "mangledName"));
	GT_AUTO_FREE char *more = gt_format(
		", gridX, gridY, gridZ, blockX, blockY, blockZ, registersPerThread, %s, %s",
		gt_column_or_null(database, KERNELS, "staticSharedMemory + dynamicSharedMemory"),
		gt_column_or_null(database, KERNELS, "localMemoryPerThread"));

	return read_work(reader, KERNELS, name, more, take_launch) ||
	       read_work(reader, GRAPHS, "'CUDA graph ' || graphId", "", take_launch);
}

static int read_copies(struct reader *reader)
{
	/* CUPTI's kinds of copy, with those of arrays and of unified memory. */
	static const char direction[] = "CASE WHEN copyKind IN (1, 3, 11) THEN 'HtoD' WHEN "
					"copyKind IN (2, 4, 12) THEN 'DtoH'"
					"  WHEN copyKind = 9 THEN 'HtoH' WHEN copyKind = 10 THEN "
					"'PtoP' WHEN copyKind THEN 'DtoD' END";
	GT_AUTO_FREE char *more = gt_format(", %d, bytes, NULL", GT_SPAN_COPY);

	return read_work(reader, COPIES, direction, more, take_span) ||
	       read_work(reader, FILLS, "'memset'", more, take_span);
}

static int read_thread_spans(struct reader *reader)
{
	static const char query[] = "SELECT %s, start, %s, " PID(
		"globalTid") ", %s, NULL, NULL, %s, NULL, " THREAD("globalTid") " FROM %s";
	sqlite3 *database = reader->database;
	GT_AUTO_FREE char *text = gt_format("coalesce(text, " STRING("%s") ")",
					    gt_column_or_null(database, RANGES, "textId"));
	/* NVTX's types of event: 34 a mark, 59 a nested range and 60 a free one. */
	GT_AUTO_FREE char *kind =
		gt_format("CASE eventType WHEN 34 THEN %d WHEN 59 THEN %d ELSE %d END",
			  GT_SPAN_MARK, GT_SPAN_RANGE, GT_SPAN_TASK);

	if (gt_database_has(database, CALLS, NULL) &&
	    gt_each_row(database,
			gt_format(query, STRING("nameId"), "end - start", "correlationId",
				  gt_exact(GT_SPAN_CALL).text, CALLS),
			take_span, reader))
		return -1;
	return gt_database_has(database, RANGES, NULL)
		       ? gt_each_row(database,
				     gt_format(query, text, "iif(eventType = 34, 0, end - start)",
					       "NULL", kind,
					       RANGES " WHERE eventType IN (34, 59, 60)"),
				     take_span, reader)
		       : 0;
}

static int take_process(void *context, sqlite3_stmt *row)
{
	const struct reader *reader = context;
	struct gt_run *run = &reader->sink->recorder.run;

	for (size_t i = reader->first_process; i < run->processes.count; i++)
		if (run->processes.items[i].pid == gt_sql_integer(row, 0))
			gt_set_text(&run->processes.items[i].name, gt_sql_text(row, 1));
	return 0;
}

static int read_database(struct gt_sink *sink, sqlite3 *database, void *context)
{
	/* A process numbers only the GPUs that it may see. */
	static const char visible[] =
		"coalesce((SELECT gpuId FROM " VISIBLE_GPUS
		" WHERE cudaId = deviceId AND pid = " PID("globalPid") "), deviceId)";
	struct reader reader = {
		.sink = sink,
		.database = database,
		.staging = gt_staging_open(sink),
		.device = gt_database_has(database, VISIBLE_GPUS, "gpuId, cudaId, pid")
				  ? visible
				  : "deviceId",
		.first_process = sink->recorder.run.processes.count};
	int failed = !reader.staging || read_gpus(&reader) || read_kernels(&reader) ||
		     read_copies(&reader) || read_thread_spans(&reader);

	(void)context;
	if (gt_staging_close(reader.staging, failed))
		return -1;
	if (reader.whole_graphs)
		gt_run_notice(
			&sink->recorder.run, GT_WARNING, "graphs-unopened",
			"%s has %" PRId64
			" launches of CUDA graphs without their kernels, so each graph is one row; "
			"`nsys profile --cuda-graph-trace=node` records the kernels",
			sink->file.lines.name, reader.whole_graphs);
	return gt_database_has(database, "PROCESSES", "pid, name")
		       ? gt_each_row(database, gt_strdup("SELECT pid, name FROM PROCESSES"),
				     take_process, &reader)
		       : 0;
}

static int read_file(struct gt_sink *sink)
{
	return gt_read_database(sink, read_database, NULL);
}

const struct gt_importer gt_importer_nsys_sqlite = {
	.tool = "nsys",
	.vendor = "nvidia",
	.content = GT_HOLDS_LAUNCHES,
	.if_empty = "profile with `nsys profile --trace cuda`",
	.has_tables = has_tables,
	.read = read_file,
};
