/* rocprofv3's SQLite database. schema/ has its tables and views. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/data.h"
#include "base/map.h"
#include "base/temporary.h"
#include "formats/rocprof/v3.h"
#include "metrics/catalog.h"
#include "metrics/definitions.h"
#include "run/sql.h"

#define HOST_AGENT 0
#define GUID_BYTES 16

struct database {
	const struct gt_rocprof_rows *source;
	const bool *wanted;
	sqlite3 *handle;
	char guid[2 * GUID_BYTES + 5];
	struct gt_map *statements, *strings, *known;
	int64_t string_count, known_count, event_count, rows;
	int failed;
};

/* What is written once, when it is first met. */
enum known {
	PROCESS,
	THREAD,
	QUEUE,
	TRACK,
	SYMBOL,
	COUNTER,
};

/* As gt_sql_run(), for a constant text. After a failure it does nothing. */
static void insert(struct database *database, const char *text, const char *types, ...)
{
	void **statement = gt_map_slot(&database->statements, (const void *)&text, sizeof(text));
	va_list values;

	if (database->failed)
		return;
	if (!*statement)
		*statement = gt_sql_prepare(database->handle, text);
	va_start(values, types);
	gt_sql_bind(*statement, types, values);
	va_end(values);
	database->failed = gt_sql_rerun(*statement, "");
}

static int64_t string_id(struct database *database, const char *text)
{
	int64_t id = (int64_t)gt_map_number(&database->strings, text, strlen(text) + 1,
					    (size_t)database->string_count + 1);

	if (id > database->string_count)
		insert(database, "INSERT INTO rocpd_string (id, string) VALUES (?, ?)", "it",
		       database->string_count = id, text);
	return id;
}

/* Gives it an id, and says whether it had none. */
static bool is_new(struct database *database, enum known kind, int64_t owner, int64_t number,
		   int64_t *id)
{
	const int64_t key[] = {kind, owner, number};

	*id = (int64_t)gt_map_number(&database->known, key, sizeof(key),
				     (size_t)database->known_count + 1);
	if (*id <= database->known_count)
		return false;
	database->known_count++;
	return true;
}

static void know_thread(struct database *database, int64_t pid, int64_t thread)
{
	int64_t id;

	if (is_new(database, PROCESS, 0, pid, &id)) {
		GT_AUTO_FREE char *command =
			gt_strings_join(&database->source->file->run.command, " ");

		insert(database,
		       "INSERT INTO rocpd_info_process (id, ppid, pid, command) VALUES (?1, 0, ?1, "
		       "?2)",
		       "it", pid, command);
	}
	if (is_new(database, THREAD, 0, thread, &id))
		insert(database,
		       "INSERT INTO rocpd_info_thread (id, ppid, pid, tid) VALUES (?2, 0, ?1, ?2)",
		       "ii", pid, thread);
}

/* A queue is its own stream. */
static int64_t queue_id(struct database *database, int64_t pid, int64_t queue)
{
	int64_t id;

	if (is_new(database, QUEUE, pid, queue, &id)) {
		insert(database,
		       "INSERT INTO rocpd_info_queue (id, pid, name) VALUES (?, ?, 'Queue ' || ?)",
		       "iii", id, pid, queue);
		insert(database,
		       "INSERT INTO rocpd_info_stream (id, pid, name) VALUES (?, ?, 'Stream ' || "
		       "?)",
		       "iii", id, pid, queue);
	}
	return id;
}

/* An imported run may have a GPU numbered 0, as the host is. */
static int64_t agent_id(const struct database *database, const struct gt_device *device)
{
	const struct gt_rocprof_rows by_node = {.file = database->source->file};
	int64_t node = gt_rocprof_agent(&by_node, device);

	return node == HOST_AGENT ? INT32_MAX : node;
}

static int64_t add_event(struct database *database, const char *category, int64_t correlation,
			 const char *message)
{
	int64_t id = ++database->event_count, category_id = string_id(database, category);

	insert(database,
	       "INSERT INTO rocpd_event (id, category_id, stack_id, parent_stack_id, extdata) "
	       "VALUES"
	       " (?, ?, ?, 0, iif(?4 NOTNULL, json_object('message', ?4), '{}'))",
	       "iiit", id, category_id, correlation < 0 ? 0 : correlation, message);
	database->rows++;
	return id;
}

static void know_symbol(struct database *database, const struct gt_dispatch *dispatch)
{
	const struct gt_register_kinds *registers = &dispatch->registers;
	int64_t id, agent = agent_id(database, dispatch->row.device);

	if (!is_new(database, SYMBOL, 0, dispatch->kernel_id, &id))
		return;

	GT_AUTO_FREE char *bare = gt_rocprof_bare_name(dispatch->row.name);

	insert(database,
	       "INSERT OR IGNORE INTO rocpd_info_code_object (id, pid, agent_id, uri, load_base,"
	       " load_size, load_delta) VALUES (?1, ?2, ?1, '', 0, 0, 0)",
	       "ii", agent, dispatch->row.pid);
	insert(database,
	       "INSERT INTO rocpd_info_kernel_symbol (id, pid, code_object_id, kernel_name,"
	       " display_name, kernel_object, kernarg_segment_size, kernarg_segment_alignment,"
	       " group_segment_size, private_segment_size, sgpr_count, arch_vgpr_count,"
	       " accum_vgpr_count, extdata) VALUES (?, ?, ?, ?, ?, 0, 0, 0, ?, ?, ?, ?, ?,"
	       " json_object('kernel_id', ?1, 'formatted_kernel_name', ?5,"
	       " 'demangled_kernel_name', ?11, 'truncated_kernel_name', ?12))",
	       "iiittiiiiitt", dispatch->kernel_id, dispatch->row.pid, agent, dispatch->row.symbol,
	       dispatch->kernel_name, dispatch->shared_bytes, dispatch->scratch_bytes,
	       (int64_t)registers->scalar, (int64_t)registers->vector,
	       (int64_t)registers->accumulator, dispatch->row.name, bare);
}

static int64_t counter_id(struct database *database, const struct gt_dispatch *dispatch,
			  size_t column, struct gt_catalog *catalog)
{
	const char *name = database->source->job->counters.items[column].name;
	int64_t id, agent = agent_id(database, dispatch->row.device);

	if (!is_new(database, COUNTER, agent, (int64_t)column, &id))
		return id;

	const struct gt_metric *metric = catalog ? gt_catalog_find(catalog, name) : NULL;

	insert(database,
	       "INSERT INTO rocpd_info_pmc (id, pid, agent_id, name, symbol, description, block,"
	       " expression, is_derived) VALUES (?1, ?2, ?3, ?4, ?4, ifnull(?5, ''), ifnull(?6, "
	       "''), '', ?7)",
	       "iiittti", id, dispatch->row.pid, agent, name, metric ? metric->description : NULL,
	       metric ? metric->block : NULL,
	       (int64_t)(metric && metric->kind != GT_METRIC_COUNTER));
	return id;
}

static int64_t add_launch(struct database *database, const struct gt_dispatch *dispatch)
{
	const uint64_t *group = dispatch->row.group_size, *grid = dispatch->row.work_items;
	int64_t pid = dispatch->row.pid, queue = queue_id(database, pid, dispatch->queue);
	int64_t id = add_event(database, "KERNEL_DISPATCH", dispatch->correlation, NULL);
	int64_t region = string_id(database, gt_or(dispatch->region, ""));
	bool timed = dispatch->end_ns != GT_UNKNOWN;

	know_thread(database, pid, dispatch->thread);
	know_symbol(database, dispatch);
	/* AMD's views add up the launches that share a number, whichever their process. */
	insert(database,
	       "INSERT INTO rocpd_kernel_dispatch (id, event_id, pid, tid, agent_id, kernel_id,"
	       " dispatch_id, queue_id, stream_id, start, end, private_segment_size,"
	       " group_segment_size, workgroup_size_x, workgroup_size_y, workgroup_size_z,"
	       " grid_size_x, grid_size_y, grid_size_z, region_name_id)"
	       " VALUES (?1, ?1, ?, ?, ?, ?, ?, ?7, ?7, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
	       "iiiiiiiiiiiiiiiiii", id, pid, dispatch->thread,
	       agent_id(database, dispatch->row.device), dispatch->kernel_id,
	       database->source->pids.count == 1 || database->source->file->run.processes.count == 1
		       ? dispatch->index + 1
		       : id,
	       queue, timed ? dispatch->start_ns : 0, timed ? dispatch->end_ns : 0,
	       dispatch->scratch_bytes, dispatch->shared_bytes, (int64_t)group[0],
	       (int64_t)group[1], (int64_t)group[2], (int64_t)grid[0], (int64_t)grid[1],
	       (int64_t)grid[2], region);
	return id;
}

static int add_launches(struct database *database)
{
	const struct gt_job *job = database->source->job;
	struct gt_dispatches *dispatches = gt_dispatches_open(database->source, !job);
	GT_AUTO_CATALOG struct gt_catalog *catalog = gt_catalog_open("gfx");
	struct gt_dispatch dispatch;
	int result = dispatches ? 1 : -1;

	while (result > 0 && (result = gt_dispatches_next(dispatches, &dispatch)) > 0) {
		size_t count = job && dispatch.chosen ? job->counters.count : 0;
		int64_t event = count || database->wanted[GT_DOMAIN_KERNEL]
					? add_launch(database, &dispatch)
					: 0;

		for (size_t i = 0; i < count; i++) {
			if (!gt_counter_is_for(&job->counters.items[i], &dispatch))
				continue;

			int64_t counter = counter_id(database, &dispatch, i, catalog);

			/* SQLite stores NAN as NULL. */
			insert(database,
			       "INSERT INTO rocpd_pmc_event (event_id, pmc_id, value) VALUES (?, "
			       "?, ?)",
			       "iid", event, counter, (double)gt_dispatches_value(dispatches, i));
		}
	}
	gt_dispatches_close(dispatches);
	return result;
}

static void add_copy(struct database *database, const struct gt_span *span, int64_t thread)
{
	const char *direction = gt_copy_direction(span);
	const struct gt_run *run = &database->source->file->run;
	int64_t agent = span->source < 0
				? HOST_AGENT
				: agent_id(database, gt_source_device(run, (size_t)span->source));
	GT_AUTO_FREE char *name = gt_format("MEMORY_COPY_%s", direction);
	int64_t name_id = string_id(database, name);
	int64_t queue = queue_id(database, span->pid, span->queue < 0 ? 0 : span->queue);
	int64_t event = add_event(database, "MEMORY_COPY", span->link, NULL);

	insert(database,
	       "INSERT INTO rocpd_memory_copy (pid, tid, start, end, name_id, dst_agent_id,"
	       " dst_address, src_agent_id, src_address, size, stream_id, event_id)"
	       " VALUES (?, ?, ?, ?, ?, ?, 0, ?, 0, ?, ?, ?)",
	       "iiiiiiiiii", span->pid, thread, span->start_ns, gt_span_end(span), name_id,
	       gt_ends_with(direction, "HOST") ? HOST_AGENT : agent,
	       *direction == 'H' ? HOST_AGENT : agent, span->bytes < 0 ? 0 : span->bytes, queue,
	       event);
}

static void add_mark(struct database *database, const struct gt_span *span, int64_t thread,
		     const char *category)
{
	int64_t track, name = string_id(database, category);
	int64_t event = add_event(database, category, span->link, span->name);

	if (is_new(database, TRACK, span->pid, thread, &track))
		insert(database,
		       "INSERT INTO rocpd_track (id, pid, tid, name_id) VALUES (?, ?, ?, ?)",
		       "iiii", track, span->pid, thread, name);
	insert(database,
	       "INSERT INTO rocpd_sample (track_id, timestamp, event_id) VALUES (?, ?, ?)", "iii",
	       track, span->start_ns, event);
}

/* A range is named after the function that opened it, and its event has the message. */
static void add_region(struct database *database, const struct gt_span *span, int64_t thread,
		       const char *category)
{
	bool is_call = gt_span_is_call(span);
	const char *opener =
		span->kind == GT_SPAN_TASK ? "roctxProcessRangeA" : "roctxThreadRangeA";
	int64_t name = string_id(database, is_call ? span->name : opener);
	int64_t event = add_event(database, category, span->link, is_call ? NULL : span->name);

	insert(database,
	       "INSERT INTO rocpd_region (pid, tid, start, end, name_id, event_id) VALUES (?, ?, "
	       "?, ?, ?, ?)",
	       "iiiiii", span->pid, thread, span->start_ns, gt_span_end(span), name, event);
}

static void add_span(void *context, const struct gt_span *given)
{
	struct database *database = context;
	struct gt_span span = *given;
	enum gt_domain domain = gt_span_domain(&span);

	if (domain == GT_DOMAIN_COUNT || !database->wanted[domain])
		return;
	span.pid = span.pid < 0 ? 0 : span.pid;

	int64_t thread = span.call.name ? span.call.thread : span.thread;
	const char *category = domain == GT_DOMAIN_MARKER ? "MARKER_CORE_RANGE_API"
							  : gt_v3_call_domain(domain, span.name);

	thread = thread < 0 ? span.pid : thread;
	know_thread(database, span.pid, thread);
	if (domain == GT_DOMAIN_COPY)
		add_copy(database, &span, thread);
	else if (span.kind == GT_SPAN_MARK)
		add_mark(database, &span, thread, category);
	else
		add_region(database, &span, thread, category);
}

static void add_agent(struct database *database, const struct gt_device *device, int64_t id)
{
	const struct gt_rocprof_rows by_node = {.file = database->source->file};
	bool is_host = id == HOST_AGENT;
	struct gt_text properties = {0};
	struct gt_json json = {.out = open_memstream(&properties.data, &properties.length)};

	gt_v3_put_agent(&json, &by_node, is_host ? NULL : device);
	fclose(json.out);
	insert(database,
	       "INSERT INTO rocpd_info_agent (id, pid, type, absolute_index, logical_index,"
	       " type_index, uuid, name, model_name, vendor_name, product_name, user_name, extdata)"
	       " VALUES (?1, ifnull((SELECT min(id) FROM rocpd_info_process), 0), ?2, ?3, ?3, ?4, "
	       "0,"
	       " ?5, '', ?6, ?7, ?7, ?8)",
	       "itiitttt", id, is_host ? "CPU" : "GPU",
	       is_host ? 0 : gt_rocprof_agent(&by_node, device), device->index,
	       gt_or(device->arch, ""), gt_v3_vendor(device), gt_or(device->name, ""),
	       properties.data);
	free(properties.data);
}

static void add_machine(struct database *database)
{
	struct utsname system = {0};

	uname(&system);
	insert(database,
	       "INSERT INTO rocpd_info_node VALUES (1, ?1, 1, ?2, ?3, ?2, ?4, ?5, ?6, '')",
	       "tttttt", database->guid, system.nodename, system.sysname, system.release,
	       system.version, system.machine);
	add_agent(database, &(struct gt_device){.vendor = "CPU"}, HOST_AGENT);
	GT_EACH(device, database->source->file->run.devices)
		add_agent(database, device, agent_id(database, device));
	insert(database,
	       "WITH span AS (SELECT min(start) AS first, max(end) AS last FROM"
	       " (SELECT start, end FROM rocpd_kernel_dispatch WHERE end UNION ALL SELECT start, "
	       "end"
	       " FROM rocpd_memory_copy UNION ALL SELECT start, end FROM rocpd_region))"
	       " UPDATE rocpd_info_process SET (init, start, fini, end) ="
	       " (SELECT ifnull(first, 0), ifnull(first, 0), ifnull(last, 0), ifnull(last, 0) FROM "
	       "span)",
	       "");
}

static int make_tables(struct database *database)
{
	static const char key[] = "$KEY";
	GT_AUTO_TEXT struct gt_text script = {0};
	unsigned char random[GUID_BYTES];
	char *end = database->guid;

	sqlite3_randomness(sizeof(random), random);
	for (size_t i = 0; i < sizeof(random); i++)
		end += snprintf(end, 4, i >= 4 && i <= 10 && i % 2 == 0 ? "-%02x" : "%02x",
				random[i]);
	gt_text_add(&script, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;");

	const char *text = gt_data_find("rocpd/tables.sql")->text;

	for (const char *at; (at = strstr(text, key)); text = at + strlen(key))
		gt_text_add(&script, "%.*sid INTEGER PRIMARY KEY, guid TEXT DEFAULT '%s'",
			    (int)(at - text), text, database->guid);
	gt_text_add(&script, "%s", text);
	return gt_sql_script(database->handle, script.data);
}

/* Each table's name ends in the file's UUID, so that files can be joined. A view has the plain one.
 */
static int name_tables(struct database *database)
{
	GT_AUTO_FREE char *ending = gt_format("_%s", database->guid);
	GT_AUTO_TEXT struct gt_text script = {0};
	sqlite3_stmt *row = gt_sql_prepare(database->handle,
					   "SELECT name FROM sqlite_master WHERE type = 'table'");
	int result;

	for (char *dash = ending; (dash = strchr(dash, '-'));)
		*dash = '_';
	while ((result = gt_sql_step(row)) > 0) {
		const char *name = gt_sql_text(row, 0);

		gt_text_add(&script,
			    "ALTER TABLE %s RENAME TO %s%s; CREATE VIEW %s AS SELECT * FROM %s%s;",
			    name, name, ending, name, name, ending);
	}
	sqlite3_finalize(row);
	insert(database,
	       "INSERT INTO rocpd_metadata (tag, value) VALUES ('schema_version', '3.0.0'),"
	       " ('schema_version_major', '3'), ('schema_version_minor', '0'),"
	       " ('schema_version_patch', '0'), ('uuid', ?), ('guid', ?)",
	       "tt", ending, database->guid);
	gt_text_add(&script, "%s; COMMIT", gt_data_find("rocpd/views.sql")->text);
	return result < 0 || database->failed ? -1 : gt_sql_script(database->handle, script.data);
}

static void finalize(void *statement)
{
	sqlite3_finalize(statement);
}

static int fill(struct database *database, const char *path)
{
	database->handle = gt_sql_open(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);

	int failed = !database->handle || make_tables(database) || add_launches(database) ||
		     gt_rocprof_spans(database->source, add_span, database);

	if (!failed)
		add_machine(database);
	failed = failed || database->failed || name_tables(database);
	gt_map_free(&database->statements, finalize);
	gt_map_free(&database->strings, NULL);
	gt_map_free(&database->known, NULL);
	sqlite3_close(database->handle);
	return failed ? -1 : 0;
}

static int copy_out(const char *path, FILE *out)
{
	FILE *in = fopen(path, "re");
	char block[65536];

	if (!in)
		return gt_fail("cannot read %s: %s", path, strerror(errno));
	while (!feof(in) && !ferror(in)) {
		size_t size = fread(block, 1, sizeof(block), in);

		fwrite(block, 1, size, out);
	}

	int failed = ferror(in) ? gt_fail("cannot read %s: %s", path, strerror(errno)) : 0;

	fclose(in);
	return failed;
}

int64_t gt_v3_write_rocpd(FILE *out, const struct gt_rocprof_rows *source, const bool *wanted)
{
	struct database database = {.source = source, .wanted = wanted};
	GT_AUTO_FREE char *folder = gt_folder_temporary();

	if (!folder)
		return -1;

	GT_AUTO_FREE char *path = gt_format("%s/results.db", folder);
	int failed = fill(&database, path) || copy_out(path, out);

	gt_folder_remove(folder);
	return failed ? -1 : database.rows;
}
