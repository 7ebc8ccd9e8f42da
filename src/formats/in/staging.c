#include "formats/in/staging.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/map.h"
#include "run/sql.h"

/* Of the different names of spans, and again of the paths of ranges. */
#define MOST_TEXT_BYTES (16 << 20)
#define DEEPEST_RANGE 64
#define LONGEST_PATH 4096
/* No sum of a start and a duration can overflow. */
#define LATEST_NS (INT64_MAX / 4)

enum statement {
	ADD_LAUNCH,
	ADD_SPAN,
	ADD_CALL,
	ADD_SCOPE,
	ADD_FORWARD,
	STATEMENTS
};

struct open_range {
	int64_t end_ns;
	const char *name;
	int64_t range; /* in the run, once a call has needed it */
};

struct gt_staging {
	struct gt_sink *sink;
	char *path;
	sqlite3 *database;
	sqlite3_stmt *statements[STATEMENTS];
	struct gt_interner names; /* the rows hold their addresses */
	size_t name_bytes, path_bytes;
	GT_ARRAY(struct open_range) open; /* on the thread at hand, outermost first */
	struct gt_scopes scopes;
	int64_t scopes_thread;
	sqlite3_stmt *next_scope; /* NULL after the last */
};

/* What a row holds of a launch. */
struct waiting_launch {
	struct gt_imported_launch launch;
	bool in_groups;
};

/* The kernels of one launch of a graph, so far. */
struct graph {
	struct gt_imported_launch launch;
	int64_t kernels, end_ns;
};

static const char tables[] =
	"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA page_size = 65536; BEGIN;"
	"CREATE TABLE launches (pid INTEGER, link INTEGER, start_ns, launch);"
	"CREATE TABLE spans (pid, thread, start_ns, duration_ns, kind, name, device, queue, bytes, "
	"link);"
	"CREATE TABLE calls (pid INTEGER, link INTEGER, start_ns, name, range, caller, sequence,"
	"  PRIMARY KEY (pid, link)) WITHOUT ROWID;"
	"CREATE TABLE scopes (thread, start_ns, end_ns, name, is_python, sequence);"
	"CREATE TABLE forwards (sequence INTEGER PRIMARY KEY, thread, caller)";

/* The last operator with a number used it up. Each thread counts by itself, so two may share one.
 */
static const char add_forward[] =
	"INSERT INTO forwards VALUES (?, ?, ?) ON CONFLICT (sequence) DO UPDATE"
	"  SET caller = CASE WHEN thread = excluded.thread THEN excluded.caller END";

struct gt_staging *gt_staging_open(struct gt_sink *sink)
{
	static const char *const texts[STATEMENTS] = {
		"INSERT INTO launches VALUES (?, ?, ?, ?)",
		"INSERT INTO spans VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		"INSERT OR IGNORE INTO calls VALUES (?, ?, ?, ?, ?, ?, ?)",
		"INSERT INTO scopes VALUES (?, ?, ?, ?, ?, ?)", add_forward};
	struct gt_staging *staging = gt_alloc(1, sizeof(*staging));

	staging->sink = sink;
	staging->scopes.run = &sink->recorder.run;
	staging->path = gt_format("%s/staging.db", sink->recorder.folder);
	staging->database = gt_sql_open(staging->path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);

	bool failed = !staging->database || gt_sql_script(staging->database, tables);

	for (size_t i = 0; i < STATEMENTS && !failed; i++)
		failed = !(staging->statements[i] = gt_sql_prepare(staging->database, texts[i]));
	if (!failed)
		return staging;
	gt_staging_close(staging, true);
	return NULL;
}

int gt_stage_launch(struct gt_staging *staging, const struct gt_imported_launch *imported,
		    bool in_groups)
{
	struct waiting_launch waiting;
	struct gt_imported_launch *launch = &waiting.launch;

	memset(&waiting, 0, sizeof(waiting));
	waiting.in_groups = in_groups;
	*launch = *imported;
	launch->name = gt_interned(&staging->names, imported->name);
	launch->process_name = gt_interned(&staging->names, imported->process_name);
	launch->host = gt_interned(&staging->names, imported->host);
	if (launch->start_ns > LATEST_NS || launch->duration_ns > LATEST_NS)
		gt_sink_false_time(staging->sink, launch, "they are beyond any clock");
	sqlite3_bind_blob(staging->statements[ADD_LAUNCH], 4, &waiting, sizeof(waiting),
			  SQLITE_STATIC);
	return gt_sql_rerun(staging->statements[ADD_LAUNCH], "ini", launch->pid, launch->link,
			    launch->start_ns);
}

static void warn_of_names(const struct gt_staging *staging)
{
	gt_run_notice(
		&staging->sink->recorder.run, GT_WARNING, "too-many-ranges",
		"the names of the ranges in %s pass the limit of %d MiB, so later ones count as "
		"the range around them",
		staging->sink->file.lines.name, MOST_TEXT_BYTES >> 20);
}

/* -1 for a new one that may be left out, once the limit is passed. */
static int64_t number_name(struct gt_staging *staging, const char *name, bool is_optional)
{
	size_t length = strlen(name), known = staging->names.count;

	if (staging->name_bytes > MOST_TEXT_BYTES && is_optional &&
	    gt_map_position(staging->names.positions, name, length + 1) < 0) {
		warn_of_names(staging);
		return -1;
	}

	size_t position = gt_intern(&staging->names, name);

	staging->name_bytes += position == known ? length + sizeof(struct open_range) : 0;
	return (int64_t)position;
}

int gt_stage_span(struct gt_staging *staging, const struct gt_imported_span *span)
{
	if (!span->name || (uint64_t)span->start_ns > LATEST_NS ||
	    (uint64_t)span->duration_ns > LATEST_NS)
		return 0;

	int64_t name = number_name(staging, span->name, span->kind >= GT_SPAN_RANGE);
	bool waits = span->kind == GT_SPAN_CALL && strstr(span->name, "Synchronize");

	if (name < 0)
		return 0;
	return gt_sql_rerun(staging->statements[ADD_SPAN], "iiiiiiiiii", span->pid, span->thread,
			    span->start_ns, span->duration_ns,
			    (int64_t)(waits ? GT_SPAN_WAIT : span->kind), name, span->device,
			    span->queue, span->bytes, span->link);
}

int gt_stage_scope(struct gt_staging *staging, int64_t thread, const struct gt_scope_event *scope)
{
	int64_t name = number_name(staging, scope->name, true);

	if (name < 0)
		return 0;
	return gt_sql_rerun(staging->statements[ADD_SCOPE], "iiiiii", thread, scope->start_ns,
			    scope->end_ns, name, (int64_t)scope->is_python, scope->sequence);
}

static int step_scopes(struct gt_staging *staging)
{
	int result = gt_sql_step(staging->next_scope);

	if (result <= 0) {
		sqlite3_finalize(staging->next_scope);
		staging->next_scope = NULL;
	}
	return result < 0 ? -1 : 0;
}

static void move_to(struct gt_staging *staging, int64_t thread, int64_t now_ns)
{
	gt_scopes_advance(&staging->scopes, thread == staging->scopes_thread ? now_ns : INT64_MAX);
	staging->scopes_thread = thread;
}

/* Enters all that come before this time of this thread, or at it. Scopes are of one process. */
static int follow_scopes(struct gt_staging *staging, int64_t last_thread, int64_t now_ns)
{
	for (sqlite3_stmt *row; (row = staging->next_scope);) {
		int64_t thread = sqlite3_column_int64(row, 0),
			start_ns = sqlite3_column_int64(row, 1);

		if (thread > last_thread || (thread == last_thread && start_ns > now_ns))
			break;

		const struct gt_scope_event scope = {
			staging->names.items[sqlite3_column_int64(row, 3)],
			sqlite3_column_int(row, 4), start_ns, sqlite3_column_int64(row, 2),
			sqlite3_column_int64(row, 5)};

		move_to(staging, thread, start_ns);
		gt_scopes_enter(&staging->scopes, &scope);

		int64_t forward = gt_scopes_forward(&staging->scopes);

		if ((forward && gt_sql_rerun(staging->statements[ADD_FORWARD], "iii",
					     scope.sequence, thread, forward)) ||
		    step_scopes(staging))
			return -1;
	}
	move_to(staging, last_thread, now_ns);
	return 0;
}

static bool is_in_optimizer(const struct gt_staging *staging)
{
	GT_EACH(range, staging->open)
		if (gt_starts_with(range->name, "Optimizer.step#"))
			return true;
	return false;
}

/* The run's number for the path of the open ranges down to `depth`, or GT_UNKNOWN. */
static int64_t range_at(struct gt_staging *staging, size_t depth)
{
	struct gt_interner *ranges = &staging->sink->recorder.run.ranges;
	struct open_range *open = staging->open.items;
	GT_AUTO_TEXT struct gt_text path = {0};

	while (depth && open[depth - 1].range == GT_UNKNOWN &&
	       staging->path_bytes > MOST_TEXT_BYTES) {
		warn_of_names(staging);
		depth--;
	}
	if (!depth || open[depth - 1].range != GT_UNKNOWN)
		return depth ? open[depth - 1].range : GT_UNKNOWN;
	for (size_t i = 0; i < depth; i++)
		gt_text_add(&path, "%s%.*s", i ? "/" : "", LONGEST_PATH, open[i].name);

	size_t known = ranges->count, range = gt_intern(ranges, path.data);

	staging->path_bytes += range == known ? path.length + sizeof(*open) : 0;
	return open[depth - 1].range = (int64_t)range;
}

static int place_span(struct gt_staging *staging, const struct gt_imported_span *span, int64_t name)
{
	while (staging->open.count &&
	       staging->open.items[staging->open.count - 1].end_ns <= span->start_ns)
		staging->open.count--;
	if (span->kind == GT_SPAN_RANGE && staging->open.count < DEEPEST_RANGE)
		*GT_PUSH(staging->open) = (struct open_range){span->start_ns + span->duration_ns,
							      span->name, GT_UNKNOWN};
	/* Kernels come from launches, and on some devices from copies and fills. */
	if (span->kind != GT_SPAN_CALL || span->link == GT_UNKNOWN ||
	    !(strstr(span->name, "Launch") || strstr(span->name, "Mem")))
		return 0;
	/* Its middle, since times may be rounded and the clocks of calls and scopes differ a
	 * little. */
	if (follow_scopes(staging, span->thread, span->start_ns + span->duration_ns / 2))
		return -1;

	int64_t sequence;
	int64_t caller = gt_scopes_caller(&staging->scopes, is_in_optimizer(staging), &sequence);

	return gt_sql_rerun(staging->statements[ADD_CALL], "iiiiiin", span->pid, span->link,
			    span->start_ns, name, range_at(staging, staging->open.count), caller,
			    sequence);
}

/* Of two that start together, the longer holds the other, and a range holds a call. */
static int hand_over_spans(struct gt_staging *staging)
{
	GT_AUTO_SQL sqlite3_stmt *row = gt_sql_prepare(
		staging->database,
		"SELECT * FROM spans ORDER BY pid, thread, start_ns, duration_ns DESC, kind DESC");
	struct gt_imported_span last = {0};
	int result;

	staging->next_scope = gt_sql_prepare(
		staging->database, "SELECT * FROM scopes ORDER BY thread, start_ns, end_ns DESC");
	if (step_scopes(staging))
		return -1;
	while ((result = gt_sql_step(row)) > 0) {
		int64_t name = sqlite3_column_int64(row, 5);
		const struct gt_imported_span span = {
			.pid = sqlite3_column_int64(row, 0),
			.thread = sqlite3_column_int64(row, 1),
			.start_ns = sqlite3_column_int64(row, 2),
			.duration_ns = sqlite3_column_int64(row, 3),
			.kind = (enum gt_span_kind)sqlite3_column_int(row, 4),
			.name = staging->names.items[name],
			.device = sqlite3_column_int64(row, 6),
			.queue = sqlite3_column_int64(row, 7),
			.bytes = sqlite3_column_int64(row, 8),
			.link = sqlite3_column_int64(row, 9)};

		if (span.pid != last.pid || span.thread != last.thread)
			staging->open.count = 0;
		last = span;
		if (gt_sink_span(staging->sink, &span) || place_span(staging, &span, name))
			return -1;
	}
	return result < 0 ? -1 : follow_scopes(staging, INT64_MAX, INT64_MAX);
}

/* These two calls take the grid in work items, and traces pass it on as if it were in groups. */
static bool counts_work_items(const char *call, const struct gt_imported_launch *launch)
{
	return (gt_same(call, "hipExtModuleLaunchKernel") ||
		gt_same(call, "hipHccModuleLaunchKernel")) &&
	       launch->work_items[0] >= launch->group_size[0];
}

static int end_graph(struct gt_sink *sink, struct graph *graph)
{
	struct gt_imported_launch whole = gt_unknown_launch;
	int64_t kernels = graph->kernels;

	if (!kernels)
		return 0;

	GT_AUTO_FREE char *name =
		gt_format("graph of %" PRId64 " kernel%s", kernels, kernels == 1 ? "" : "s");

	graph->kernels = 0;
	whole.name = name;
	whole.kind = GT_GRAPH;
	whole.device = graph->launch.device;
	whole.pid = graph->launch.pid;
	whole.id = graph->launch.id;
	whole.queue = graph->launch.queue;
	whole.range = graph->launch.range;
	whole.caller = graph->launch.caller;
	whole.start_ns = graph->launch.start_ns;
	whole.duration_ns =
		whole.start_ns == GT_UNKNOWN ? GT_UNKNOWN : graph->end_ns - whole.start_ns;
	return gt_sink_launch(sink, &whole);
}

static void add_to_graph(struct graph *graph, struct gt_imported_launch *launch)
{
	if (!graph->kernels++) {
		graph->launch = *launch;
		graph->end_ns = launch->start_ns;
	}
	launch->id = graph->launch.id;
	launch->in_graph = true;
	if (launch->start_ns + launch->duration_ns > graph->end_ns)
		graph->end_ns = launch->start_ns + launch->duration_ns;
}

static int hand_over_launches(struct gt_staging *staging)
{
	GT_AUTO_SQL sqlite3_stmt *row = gt_sql_prepare(
		staging->database,
		"SELECT launch, name, range, c.caller, f.caller FROM launches AS l"
		"  LEFT JOIN calls AS c USING (pid, link) LEFT JOIN forwards AS f USING (sequence)"
		"  ORDER BY pid, ifnull(c.start_ns, l.start_ns), link, l.start_ns, l.rowid");
	struct graph graph = {0};
	int64_t next_id = 0, pid = GT_UNKNOWN;
	int result;

	while ((result = gt_sql_step(row)) > 0) {
		struct waiting_launch waiting;
		struct gt_imported_launch *launch = &waiting.launch;
		int64_t name = gt_sql_integer(row, 1);
		const char *call = name < 0 ? "" : staging->names.items[name];

		memcpy(&waiting, sqlite3_column_blob(row, 0), sizeof(waiting));
		if ((launch->link != graph.launch.link || launch->pid != graph.launch.pid) &&
		    end_graph(staging->sink, &graph))
			return -1;
		next_id = launch->pid == pid ? next_id : 0;
		pid = launch->pid;
		launch->id = graph.kernels ? GT_UNKNOWN : next_id++;
		launch->range = gt_sql_integer(row, 2);
		launch->caller =
			gt_scopes_join(&staging->scopes, (uint32_t)sqlite3_column_int64(row, 3),
				       (uint32_t)sqlite3_column_int64(row, 4));
		waiting.in_groups = waiting.in_groups && !counts_work_items(call, launch);
		for (int axis = 0; axis < 3 && waiting.in_groups; axis++)
			launch->work_items[axis] *= launch->group_size[axis];
		/* A trace may have a graph as one launch, with no kernels. */
		if (strstr(call, "GraphLaunch") && !launch->is_whole_graph)
			add_to_graph(&graph, launch);
		if (gt_sink_launch(staging->sink, launch))
			return -1;
	}
	return result < 0 || end_graph(staging->sink, &graph) ? -1 : gt_sink_flush(staging->sink);
}

int gt_staging_close(struct gt_staging *staging, bool failed)
{
	if (!staging)
		return -1;
	failed = failed || hand_over_spans(staging) || hand_over_launches(staging);
	for (size_t i = 0; i < STATEMENTS; i++)
		sqlite3_finalize(staging->statements[i]);
	sqlite3_finalize(staging->next_scope);
	/* With no journal, SQLite cannot undo what is open. */
	sqlite3_exec(staging->database, "COMMIT", NULL, NULL, NULL);
	sqlite3_close(staging->database);
	unlink(staging->path);
	gt_interner_free(&staging->names);
	free(staging->open.items);
	free(staging->scopes.open.items);
	free(staging->path);
	free(staging);
	return failed ? -1 : 0;
}

const char *gt_copy_name(const char *theirs)
{
	static const struct {
		const char *words[4], *ours;
	} kinds[] = {
		{{"memset", "fill"}, GT_COPY_FILL},
		{{"HtoD", "HtoA", "Host-to-Device", "HOST_TO_DEVICE"}, GT_COPY_TO_DEVICE},
		{{"DtoH", "AtoH", "Device-to-Host", "DEVICE_TO_HOST"}, GT_COPY_TO_HOST},
		{{"HtoH", "Host-to-Host", "HOST_TO_HOST"}, GT_COPY_ON_HOST},
		{{"PtoP", "Peer-to-Peer"}, GT_COPY_TO_PEER},
		{{"DtoD", "Device-to-Device", "DEVICE_TO_DEVICE"}, GT_COPY_ON_DEVICE},
	};

	for (size_t i = 0; i < GT_COUNT(kinds); i++)
		for (size_t word = 0; word < GT_COUNT(kinds[i].words) && kinds[i].words[word];
		     word++)
			if (strcasestr(gt_or(theirs, ""), kinds[i].words[word]))
				return kinds[i].ours;
	return "copy";
}
