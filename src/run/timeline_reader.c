/* A run file may come from anywhere, so every number in it is checked before it is used. */
#include "base/map.h"
#include "base/names.h"
#include "run/launch_rows.h"
#include "run/sql.h"
#include "run/timeline.h"

/* No sum of a start and a duration can overflow. */
#define LATEST_NS (INT64_MAX / 2)

_Static_assert(GT_SPAN_COPY == 2 && GT_SPAN_LAUNCH == 7 && GT_SPAN_STACK == 8 &&
		       GT_LAUNCH_REPEAT == 4,
	       "the statements spell these out");

/* NAME is a kernel for a launch, and a frame for a stack. OWNER is a process, or a stack's pid.
 * THREAD is a launch's caller. */
enum column {
	KIND,
	START,
	DURATION,
	NAME,
	OWNER,
	THREAD,
	SOURCE,
	QUEUE,
	BYTES,
	LINK,
	RANGE,
	FLAGS,
	CALL_NAME,
	CALL_THREAD,
	CALL_START,
	CALL_DURATION
};

#define NO_CALL "NULL, NULL, NULL, NULL"
#define CALL "call.name, call.thread, call.start_ns, call.duration_ns"
/* Where nested calls share a number, the outermost was stored last. */
#define JOIN_CALL(process, link)                                                                   \
	" LEFT JOIN trace_spans AS call ON call.rowid = (SELECT max(rowid) FROM trace_spans"       \
	" WHERE process = " process " AND link = " link " AND kind < 2)"
#define LAUNCHES(link, call, joins)                                                                \
	"SELECT 7, l.start_ns, l.duration_ns, l.kernel, l.process, l.caller, NULL, l.queue, NULL," \
	" " link ", l.range, l.flags, " call " FROM launches AS l" joins                           \
	" WHERE l.start_ns NOT NULL AND l.duration_ns NOT NULL AND NOT " GT_SQL_REPEAT             \
	" AND l.kernel NOT IN (SELECT id FROM kernels WHERE kind = 'graph')"
#define SPANS(call, joins)                                                                         \
	" UNION ALL SELECT s.kind, s.start_ns, s.duration_ns, s.name, s.process, s.thread,"        \
	" s.source, s.queue, s.bytes, s.link, NULL, NULL, " call " FROM trace_spans AS s" joins
#define STACKS                                                                                     \
	" UNION ALL SELECT 8, start_ns, duration_ns, frame, pid, thread, NULL, NULL, NULL, NULL,"  \
	" NULL, asleep, " NO_CALL " FROM trace_stacks"
#define JOIN_LINK " LEFT JOIN trace_links AS k USING (process, sequence, kernel)"
#define SORTED " ORDER BY 2, 3 DESC"

_Static_assert(CALL_DURATION + 1 == GT_TIMELINE_COLUMNS, "the digest has them all");

const char gt_timeline_by_start[] =
	LAUNCHES("k.link", CALL, JOIN_LINK JOIN_CALL("l.process", "k.link"))
		SPANS(CALL, JOIN_CALL("s.process", "CASE s.kind WHEN 2 THEN s.link END"))
			STACKS SORTED;

bool gt_run_is_traced(const struct gt_runfile *file)
{
	return gt_sql_has_table(file->database, "trace_spans");
}

static int damaged(const struct gt_timeline *timeline)
{
	return gt_fail("the timeline in %s is damaged; record the run again", timeline->file->path);
}

static const char *name_at(const struct gt_timeline *timeline, int64_t id)
{
	return (uint64_t)id < timeline->names.count ? timeline->names.items[id] : NULL;
}

static bool take_name(struct gt_timeline *timeline, sqlite3_stmt *row)
{
	if (gt_sql_integer(row, 0) != (int64_t)timeline->names.count || !gt_sql_text(row, 1))
		return false;
	gt_strings_add(&timeline->names, gt_sql_text(row, 1));
	return true;
}

static bool take_thread(struct gt_timeline *timeline, sqlite3_stmt *row)
{
	const int64_t key[] = {gt_sql_integer(row, 0), gt_sql_integer(row, 1)};
	void **name = gt_map_slot(&timeline->thread_names, key, sizeof(key));

	if (!*name)
		*name = gt_strdup(gt_sql_text(row, 2));
	return true;
}

static bool take_frame(struct gt_timeline *timeline, sqlite3_stmt *row)
{
	struct gt_frame frame = {gt_sql_integer(row, 1), name_at(timeline, gt_sql_integer(row, 2)),
				 name_at(timeline, gt_sql_integer(row, 3))};
	int64_t id = (int64_t)timeline->frames.count, path[GT_DEEPEST_STACK];

	if (gt_sql_integer(row, 0) != id || frame.caller < GT_UNKNOWN || frame.caller >= id ||
	    !frame.function || !frame.module ||
	    gt_timeline_unfold(timeline, frame.caller, path) == GT_DEEPEST_STACK)
		return false;
	*GT_PUSH(timeline->frames) = frame;
	return true;
}

static int load(struct gt_timeline *timeline, const char *query,
		bool (*take)(struct gt_timeline *, sqlite3_stmt *))
{
	sqlite3_stmt *row = gt_sql_prepare(timeline->file->database, query);
	int result;

	while ((result = gt_sql_step(row)) > 0 && take(timeline, row))
		;
	sqlite3_finalize(row);
	return result > 0 ? damaged(timeline) : result;
}

struct gt_timeline *gt_timeline_open(struct gt_runfile *file)
{
	struct gt_timeline *timeline = gt_alloc(1, sizeof(*timeline));

	timeline->file = file;
	timeline->run = &file->run;
	timeline->kernel_names = gt_alloc(file->run.kernels.count, sizeof(char *));
	if (gt_run_is_traced(file) &&
	    (load(timeline, "SELECT id, text FROM trace_names ORDER BY id", take_name) ||
	     load(timeline, "SELECT pid, thread, name FROM trace_threads", take_thread) ||
	     load(timeline, "SELECT id, caller, function, module FROM trace_frames ORDER BY id",
		  take_frame))) {
		gt_timeline_close(timeline);
		return NULL;
	}
	return timeline;
}

int gt_timeline_rewind(struct gt_timeline *timeline, enum gt_span_order order)
{
	static const char *const untraced[] = {
		[GT_ANY_ORDER] = LAUNCHES("NULL", NO_CALL, ""),
		[GT_BY_START] = LAUNCHES("NULL", NO_CALL, "") SORTED,
	};
	static const char *const traced[] = {
		[GT_ANY_ORDER] = LAUNCHES("k.link", NO_CALL, JOIN_LINK) SPANS(NO_CALL, "") STACKS,
		[GT_BY_START] = gt_timeline_by_start,
	};

	sqlite3_finalize(timeline->rows);
	sqlite3_finalize(timeline->digest.blocks);
	timeline->rows = NULL;
	timeline->digest = (struct gt_timeline_digest){0};
	if (order == GT_AS_WRITTEN)
		order = GT_ANY_ORDER;
	else
		timeline->digest.blocks = gt_timeline_digest_query(timeline->file->database);
	if (timeline->digest.blocks)
		return 0;
	timeline->rows =
		gt_sql_prepare(timeline->file->database,
			       (gt_run_is_traced(timeline->file) ? traced : untraced)[order]);
	return timeline->rows ? 0 : -1;
}

/* Of the current row. */
static int64_t cell(const struct gt_timeline *timeline, enum column column)
{
	return timeline->rows ? gt_sql_integer(timeline->rows, (int)column)
			      : timeline->digest.row[column];
}

static bool is_interval(int64_t start_ns, int64_t duration_ns)
{
	return (uint64_t)start_ns < LATEST_NS && (uint64_t)duration_ns < LATEST_NS;
}

static bool read_launch(struct gt_timeline *timeline, struct gt_span *span)
{
	const struct gt_run *run = timeline->run;

	span->kernel = cell(timeline, NAME);
	if ((uint64_t)span->kernel >= run->kernels.count || span->range < GT_UNKNOWN ||
	    span->range >= (int64_t)run->ranges.count ||
	    !gt_caller_restore(&span->caller, span->thread, run))
		return false;
	span->thread = GT_UNKNOWN;

	char **name = &timeline->kernel_names[span->kernel];

	if (!*name)
		*name = gt_name_demangle(run->kernels.items[span->kernel].symbol);
	span->name = *name;
	span->source = (int64_t)run->kernels.items[span->kernel].key.source;
	return true;
}

static bool read_stack(const struct gt_timeline *timeline, struct gt_span *span)
{
	span->frame = cell(timeline, NAME);
	if ((uint64_t)span->frame >= timeline->frames.count)
		return false;
	span->name = timeline->frames.items[span->frame].function;
	span->pid = span->process;
	span->asleep = span->flags > 0;
	span->process = span->flags = GT_UNKNOWN;
	return true;
}

static bool read_call(const struct gt_timeline *timeline, struct gt_span *span)
{
	span->call.name = name_at(timeline, cell(timeline, CALL_NAME));
	if (!span->call.name)
		return true;
	span->call.thread = cell(timeline, CALL_THREAD);
	span->call.start_ns = cell(timeline, CALL_START);
	span->call.duration_ns = cell(timeline, CALL_DURATION);
	return is_interval(span->call.start_ns, span->call.duration_ns);
}

static bool read_rest(struct gt_timeline *timeline, struct gt_span *span)
{
	const struct gt_run *run = timeline->run;

	if (span->kind == GT_SPAN_STACK)
		return read_stack(timeline, span);
	if ((uint64_t)span->process >= run->processes.count)
		return false;
	span->pid = run->processes.items[span->process].pid;
	if (span->kind == GT_SPAN_LAUNCH)
		return read_launch(timeline, span) && read_call(timeline, span);
	span->name = name_at(timeline, cell(timeline, NAME));
	return span->name &&
	       (span->kind != GT_SPAN_COPY ||
		((uint64_t)span->source < run->sources.count && read_call(timeline, span)));
}

int gt_timeline_next(struct gt_timeline *timeline, struct gt_span *span)
{
	int result = timeline->digest.blocks ? gt_timeline_digest_next(&timeline->digest)
					     : gt_sql_step(timeline->rows);

	if (result <= 0)
		return result;

	uint64_t kind = (uint64_t)cell(timeline, KIND);

	if (kind > GT_SPAN_STACK || kind == GT_SPAN_KIND_COUNT)
		return damaged(timeline);
	*span = (struct gt_span){.kind = (enum gt_span_kind)kind,
				 .start_ns = cell(timeline, START),
				 .duration_ns = cell(timeline, DURATION),
				 .process = cell(timeline, OWNER),
				 .thread = cell(timeline, THREAD),
				 .source = cell(timeline, SOURCE),
				 .queue = cell(timeline, QUEUE),
				 .bytes = cell(timeline, BYTES),
				 .link = cell(timeline, LINK),
				 .range = cell(timeline, RANGE),
				 .flags = cell(timeline, FLAGS),
				 .kernel = GT_UNKNOWN,
				 .frame = GT_UNKNOWN};
	return is_interval(span->start_ns, span->duration_ns) && read_rest(timeline, span)
		       ? 1
		       : damaged(timeline);
}

const char *gt_timeline_thread_name(const struct gt_timeline *timeline, int64_t pid, int64_t thread)
{
	const int64_t key[] = {pid, thread};

	return gt_map_get(timeline->thread_names, key, sizeof(key));
}

size_t gt_timeline_unfold(const struct gt_timeline *timeline, int64_t frame,
			  int64_t path[GT_DEEPEST_STACK])
{
	size_t depth = 0;

	for (int64_t at = frame; at != GT_UNKNOWN; at = timeline->frames.items[at].caller)
		depth++;
	for (size_t i = depth; i-- > 0; frame = timeline->frames.items[frame].caller)
		path[i] = frame;
	return depth;
}

void gt_timeline_close(struct gt_timeline *timeline)
{
	if (!timeline)
		return;
	sqlite3_finalize(timeline->rows);
	sqlite3_finalize(timeline->digest.blocks);
	for (size_t i = 0; i < timeline->run->kernels.count; i++)
		free(timeline->kernel_names[i]);
	free(timeline->kernel_names);
	gt_strings_free(&timeline->names);
	gt_map_free(&timeline->thread_names, free);
	free(timeline->frames.items);
	free(timeline);
}
