#include "run/graphs.h"

#include "run/sql.h"

/*
 * With no types, the key would not serve a comparison with an integer. `kernel` is set for a launch
 * that came with neither a time nor readings.
 */
static const char make_spans[] =
	"CREATE TEMP TABLE IF NOT EXISTS spans (process INTEGER, sequence INTEGER, graph INTEGER,"
	"  kernels INTEGER DEFAULT 0, timed INTEGER DEFAULT 0, first_ns INTEGER, last_ns INTEGER,"
	"  kernel INTEGER, range INTEGER, graph_flags INTEGER, caller INTEGER,"
	"  PRIMARY KEY (process, sequence)) WITHOUT ROWID";

#define ADD_TO_SPAN                                                                                \
	"  ON CONFLICT (process, sequence) DO UPDATE"                                              \
	"  SET kernels = kernels + excluded.kernels, timed = timed + excluded.timed,"              \
	"  first_ns = coalesce(min(first_ns, excluded.first_ns), first_ns, excluded.first_ns),"    \
	"  last_ns = coalesce(max(last_ns, excluded.last_ns), last_ns, excluded.last_ns)"

#define TAKE_TIME_FROM_SPAN                                                                        \
	"UPDATE launches SET (start_ns, duration_ns) ="                                            \
	"  (SELECT first_ns, CASE WHEN timed = kernels THEN last_ns - first_ns END FROM spans"     \
	"    WHERE process = launches.process AND sequence = launches.sequence)"

/* Each takes the first new launch. A graph's launch and its kernels may come in any order. */
static const char *const span_steps[] = {
	"INSERT INTO spans (process, sequence, graph, kernel, range, graph_flags, caller)"
	"  SELECT process, sequence, id,"
	"  CASE WHEN duration_ns IS NULL AND readings IS NULL THEN kernel END, range, flags, caller"
	"  FROM launches WHERE id >= ? AND (duration_ns IS NULL OR readings IS NULL)"
	"  AND kernel IN (SELECT id FROM kernels WHERE kind = 'graph')"
	"  ON CONFLICT (process, sequence) DO UPDATE SET graph = excluded.graph,"
	"  kernel = excluded.kernel, range = excluded.range, graph_flags = excluded.graph_flags,"
	"  caller = excluded.caller",

	"INSERT INTO spans (process, sequence, kernels, timed, first_ns, last_ns)"
	"  SELECT process, sequence, count(*), count(duration_ns),"
	"  min(start_ns), max(start_ns + duration_ns)"
	"  FROM launches WHERE id >= ? AND " GT_SQL_IN_GRAPH
	" GROUP BY process, sequence" ADD_TO_SPAN,

	TAKE_TIME_FROM_SPAN
	"  WHERE id IN (SELECT graph FROM launches CROSS JOIN spans USING (process, sequence)"
	"    WHERE id >= ? AND (" GT_SQL_IN_GRAPH " OR duration_ns IS NULL) AND kernels)",
};

int gt_time_graphs(sqlite3 *database, int64_t first)
{
	int failed = gt_sql_script(database, make_spans);

	for (size_t i = 0; i < GT_COUNT(span_steps) && !failed; i++)
		failed = gt_sql_run(database, span_steps[i], "i", first);
	return failed;
}

/* Those of one launch mostly come in a row. */
void gt_graph_pieces_add(struct gt_graph_pieces *pieces, const struct gt_launch *kernel)
{
	struct gt_graph_piece *piece = pieces->count ? &pieces->items[pieces->count - 1] : NULL;

	if (!piece || piece->process != (int64_t)kernel->process ||
	    piece->sequence != kernel->sequence) {
		piece = GT_PUSH(*pieces);
		*piece = (struct gt_graph_piece){(int64_t)kernel->process, kernel->sequence,
						 .first_ns = GT_UNKNOWN, .last_ns = GT_UNKNOWN};
	}
	piece->kernels++;
	piece->timed += gt_launch_stored_ns(kernel) != GT_UNKNOWN;
	if (kernel->start_ns < 0 || kernel->duration_ns < 0 ||
	    kernel->duration_ns > INT64_MAX - kernel->start_ns)
		return;
	if (piece->first_ns == GT_UNKNOWN || kernel->start_ns < piece->first_ns)
		piece->first_ns = kernel->start_ns;
	if (kernel->start_ns + kernel->duration_ns > piece->last_ns)
		piece->last_ns = kernel->start_ns + kernel->duration_ns;
}

int gt_graph_pieces_save(struct gt_graph_pieces *pieces, sqlite3 *database)
{
	if (!pieces->count)
		return 0;
	if (gt_sql_script(database, make_spans))
		return -1;

	GT_AUTO_SQL sqlite3_stmt *add = gt_sql_prepare(
		database, "INSERT INTO spans (process, sequence, kernels, timed, first_ns, last_ns)"
			  "  VALUES (?, ?, ?, ?, ?, ?)" ADD_TO_SPAN);
	GT_AUTO_SQL sqlite3_stmt *retime = gt_sql_prepare(
		database, TAKE_TIME_FROM_SPAN
		"  WHERE id = (SELECT graph FROM spans WHERE process = ? AND sequence = ?)");

	GT_EACH(piece, *pieces)
		if (gt_sql_rerun(add, "iiiinn", piece->process, piece->sequence, piece->kernels,
				 piece->timed, piece->first_ns, piece->last_ns) ||
		    gt_sql_rerun(retime, "ii", piece->process, piece->sequence))
			return -1;
	pieces->count = 0;
	return 0;
}

int gt_recall_graph_times(sqlite3 *database)
{
	return gt_sql_script(database, make_spans) ||
	       gt_sql_script(
		       database,
		       "INSERT OR IGNORE INTO spans (process, sequence, graph, kernels, timed, "
		       "first_ns, last_ns)"
		       "  SELECT process, sequence, id, 1, 1, start_ns, start_ns + duration_ns "
		       "FROM launches"
		       "  WHERE start_ns NOT NULL AND duration_ns NOT NULL AND readings IS NULL"
		       "  AND kernel IN (SELECT id FROM kernels WHERE kind = 'graph')");
}

int gt_drop_empty_graphs(sqlite3 *database)
{
	return gt_sql_script(database,
			     "DELETE FROM launches WHERE readings IS NULL AND duration_ns IS NULL"
			     "  AND id IN (SELECT graph FROM spans WHERE NOT kernels)");
}

int64_t gt_visit_bare_graphs(sqlite3 *database, gt_graph_visitor *visit, void *context)
{
	GT_AUTO_SQL sqlite3_stmt *row = gt_sql_prepare(
		database, "SELECT kernels, graph, kernel, process, range, graph_flags,"
			  "  CASE WHEN timed = kernels THEN last_ns - first_ns END, caller"
			  "  FROM spans WHERE kernel NOT NULL");
	int64_t count = 0;
	int result;

	for (; (result = gt_sql_step(row)) > 0; count++) {
		const struct gt_launch launch = {.kernel = (size_t)gt_sql_integer(row, 2),
						 .process = (size_t)gt_sql_integer(row, 3),
						 .range = gt_sql_integer(row, 4),
						 .caller = (uint32_t)gt_sql_integer(row, 7) + 1,
						 .flags = (uint32_t)gt_sql_integer(row, 5),
						 .duration_ns = gt_sql_integer(row, 6)};

		if (gt_sql_integer(row, 0) && visit(context, gt_sql_integer(row, 1), &launch))
			break;
	}
	return result ? -1 : count;
}
