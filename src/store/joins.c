/* What launches say of each other: the times of graphs, and the passes of other runs. */
#include <inttypes.h>

#include "core/names.h"
#include "store/model.h"

#define MOST_MISMATCHES_NAMED 3

_Static_assert(GT_LAUNCH_IN_GRAPH == 2 && GT_LAUNCH_REPEAT == 4, "the statements spell these out");

/* With no types, the key would not serve a comparison with an integer. */
static const char make_spans[] =
	"CREATE TEMP TABLE IF NOT EXISTS spans (process INTEGER, sequence INTEGER, graph INTEGER,"
	"  kernels INTEGER DEFAULT 0, timed INTEGER DEFAULT 0, first_ns INTEGER, last_ns INTEGER,"
	"  PRIMARY KEY (process, sequence)) WITHOUT ROWID";

/* Each takes the first new launch. A graph's launch and its kernels may come in any order. */
static const char *const span_steps[] = {
	"INSERT INTO spans (process, sequence, graph) SELECT process, sequence, id FROM launches"
	"  WHERE id >= ? AND (duration_ns IS NULL OR NOT counted)"
	"  AND kernel IN (SELECT id FROM kernels WHERE kind = 'graph')"
	"  ON CONFLICT (process, sequence) DO UPDATE SET graph = excluded.graph",

	"INSERT INTO spans SELECT process, sequence, NULL, count(*), count(duration_ns),"
	"  min(start_ns), max(start_ns + duration_ns)"
	"  FROM launches WHERE id >= ? AND flags & 2 GROUP BY process, sequence"
	"  ON CONFLICT (process, sequence) DO UPDATE"
	"  SET kernels = kernels + excluded.kernels, timed = timed + excluded.timed,"
	"  first_ns = coalesce(min(first_ns, excluded.first_ns), first_ns, excluded.first_ns),"
	"  last_ns = coalesce(max(last_ns, excluded.last_ns), last_ns, excluded.last_ns)",

	"UPDATE launches SET (start_ns, duration_ns) ="
	"  (SELECT first_ns, CASE WHEN timed = kernels THEN last_ns - first_ns END FROM spans"
	"    WHERE process = launches.process AND sequence = launches.sequence)"
	"  WHERE id IN (SELECT graph FROM launches CROSS JOIN spans USING (process, sequence)"
	"    WHERE id >= ? AND (flags & 2 OR duration_ns IS NULL) AND kernels)",
};

int gt_time_graphs(sqlite3 *database, int64_t first)
{
	int failed = gt_sql_script(database, make_spans);

	for (size_t i = 0; i < GT_COUNT(span_steps) && !failed; i++)
		failed = gt_sql_run(database, span_steps[i], "i", first);
	return failed;
}

int gt_drop_empty_graphs(sqlite3 *database)
{
	return gt_sql_script(database,
			     "DELETE FROM launches WHERE NOT counted AND duration_ns IS NULL"
			     "  AND id IN (SELECT graph FROM spans WHERE NOT kernels)");
}

/* Launches match when they are the n-th of as many, for one kernel, shape and rank. */
static const char match_launches[] =
	"CREATE TEMP TABLE numbered AS SELECT launches.id, kernel, attempt, counted,"
	"  ifnull(rank, -1) AS rank,"
	"  row_number() OVER (alike ORDER BY process, sequence, launches.id) AS place,"
	"  count(*) OVER alike AS total"
	"  FROM launches JOIN processes ON processes.id = process"
	"  WINDOW alike AS (PARTITION BY attempt, rank, kernel);"
	"CREATE INDEX temp.by_place ON numbered (kernel, rank, place, attempt);"
	"CREATE TEMP TABLE matches (later INTEGER PRIMARY KEY, first INTEGER);"
	"INSERT INTO matches SELECT later.id, first.id FROM numbered AS later"
	"  JOIN numbered AS first USING (kernel, rank, place, total)"
	"  WHERE later.attempt > 0 AND later.counted AND first.attempt = 0";

/* Each pass keeps its own duration, since a rate must use the launch that was counted. */
static const char move_readings[] =
	"INSERT OR IGNORE INTO readings SELECT DISTINCT launch, pass, counters.id, duration_ns, "
	"NULL"
	"  FROM matches JOIN readings ON launch = later JOIN launches ON launches.id = later"
	"  JOIN kernels ON kernels.id = kernel"
	"  JOIN counters ON counters.source = kernels.source AND name = '" GT_TIME_COUNTER "';"
	"UPDATE OR IGNORE readings SET launch = first FROM matches WHERE launch = later;"
	"DELETE FROM readings WHERE launch IN (SELECT later FROM matches);"
	"UPDATE launches SET counted = 1 WHERE id IN (SELECT first FROM matches);"
	"DELETE FROM launches WHERE flags & 4 AND (NOT counted OR id IN (SELECT later FROM "
	"matches));"
	"DROP TABLE numbered; DROP TABLE matches";

static int report_mismatches(sqlite3 *database, struct gt_run *run)
{
	sqlite3_stmt *row = gt_sql_prepare(
		database,
		"SELECT kernel, CASE WHEN count(*) < attempts THEN 0 ELSE min(total) END AS fewest,"
		"  max(total) AS most"
		"  FROM numbered, (SELECT count(DISTINCT attempt) AS attempts FROM numbered)"
		"  WHERE place = 1 GROUP BY kernel, rank HAVING fewest != most");
	struct gt_text named = {0};
	int64_t count = 0;
	int result;

	while ((result = gt_sql_step(row)) > 0) {
		if (count++ >= MOST_MISMATCHES_NAMED)
			continue;

		char *name = gt_name_demangle(run->kernels.items[gt_sql_integer(row, 0)].symbol);
		char *brief = gt_name_shorten(name, 40);

		gt_text_add(&named, "%s%s %" PRId64 " to %" PRId64 " times",
			    named.length ? ", " : "", brief, gt_sql_integer(row, 1),
			    gt_sql_integer(row, 2));
		free(brief);
		free(name);
	}
	if (count)
		gt_run_notice(
			run, GT_WARNING, "passes-differ",
			"the runs of the program did not launch the same work (%s%s). Those "
			"launches are not matched between passes; launch counts and times are "
			"the first run's",
			named.data, count > MOST_MISMATCHES_NAMED ? ", and more" : "");
	free(named.data);
	sqlite3_finalize(row);
	return result;
}

int gt_join_attempts(sqlite3 *database, struct gt_run *run)
{
	for (size_t source = 0; source < run->sources.count; source++)
		gt_run_counter(run, &(struct gt_counter){.name = (char *)GT_TIME_COUNTER,
							 .unit = (char *)"ns",
							 .source = source});
	if (gt_model_save(database, run, run->kernels.count) ||
	    gt_sql_script(database, match_launches) || report_mismatches(database, run))
		return -1;
	return gt_sql_script(database, move_readings);
}
