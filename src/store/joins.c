/* Joins the passes that later runs of the program counted to the launches of the first. */
#include <inttypes.h>

#include "core/names.h"
#include "store/model.h"

#define MOST_MISMATCHES_NAMED 3

_Static_assert(GT_LAUNCH_REPEAT == 4, "the statements spell it out");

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
