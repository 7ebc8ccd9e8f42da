#include "run/passes.h"

#include <inttypes.h>

#include "base/map.h"
#include "base/names.h"
#include "run/launch_rows.h"
#include "run/sql.h"

#define MOST_NAMED 3

struct join {
	struct gt_writer *writer;
	struct gt_run *run;
	struct gt_packed packed;
	/* The launch that is being put together, and its last piece with readings. */
	struct gt_launch launch;
	GT_ARRAY(struct gt_reading) readings;
	int64_t id, attempt, start_ns, pass_shift, passes;
};

/* A shape goes by the first of its kernels. */
static int list_shapes(sqlite3 *database, const struct gt_run *run, bool foreign)
{
	GT_AUTO(gt_interner_free) struct gt_interner names = {0};
	struct gt_map *firsts = NULL;
	int failed = gt_sql_script(
		database, "CREATE TEMP TABLE shapes (kernel INTEGER PRIMARY KEY, shape, source)");

	for (size_t i = 0; i < run->kernels.count && !failed; i++) {
		struct gt_key key = run->kernels.items[i].key;

		if (foreign) {
			GT_AUTO_FREE char *name = gt_name_demangle(run->kernels.items[i].symbol);

			key = gt_key_only(&key, GT_KEY_WORK_VOLUME | GT_KEY_GROUP_VOLUME);
			key.name = (uint32_t)gt_intern(&names, name);
		}
		failed = gt_sql_run(
			database, "INSERT INTO shapes VALUES (?, ?, ?)", "iii", (int64_t)i,
			(int64_t)gt_map_number(&firsts, &key, sizeof(key), i), (int64_t)key.source);
	}
	gt_map_free(&firsts, NULL);
	return failed;
}

/* SQLite does the sorting, on disk, so that memory does not grow with the launches. */
static const char number_pieces[] =
	"CREATE TEMP TABLE numbered AS SELECT launches.id, source, shape, ifnull(rank, -1) AS rank,"
	"  attempt, dense_rank() OVER (PARTITION BY shape, rank, attempt"
	"    ORDER BY process, sequence, CASE WHEN NOT ? THEN launches.id END) AS place"
	"  FROM launches JOIN processes ON processes.id = process JOIN shapes USING (kernel)";

/* A joined launch goes by the id of its first piece, and so keeps its place among the others. */
static const char match_pieces[] =
	"CREATE TEMP TABLE totals (shape INTEGER, rank INTEGER, attempt INTEGER, source, total,"
	"  first_total, PRIMARY KEY (shape, rank, attempt)) WITHOUT ROWID;"
	"INSERT INTO totals SELECT shape, rank, attempt, source, max(place),"
	"  first_value(max(place)) OVER (PARTITION BY shape, rank ORDER BY attempt)"
	"  FROM numbered GROUP BY 1, 2, 3;"
	"CREATE TEMP TABLE pieces AS SELECT " GT_LAUNCH_COLUMNS ", attempt, unmatched, whole FROM"
	"  (SELECT id, attempt, total != first_total AS unmatched, first_value(id)"
	"    OVER (PARTITION BY shape, rank, total, place ORDER BY attempt, id) AS whole"
	"    FROM numbered CROSS JOIN totals USING (shape, rank, attempt))"
	"  CROSS JOIN launches USING (id) ORDER BY whole, attempt, start_ns, id;"
	"DELETE FROM launches";

enum {
	ATTEMPT = GT_LAUNCH_COLUMN_COUNT,
	UNMATCHED,
	WHOLE
};

static const char mismatches[] =
	"SELECT shape, CASE WHEN count(*) < attempts THEN 0 ELSE min(total) END AS fewest,"
	"  max(total) AS most FROM totals"
	"  JOIN (SELECT source, count(DISTINCT attempt) AS attempts FROM totals GROUP BY source)"
	"  USING (source) GROUP BY shape, rank HAVING fewest != most";

static int report_mismatches(sqlite3 *database, struct gt_run *run)
{
	GT_AUTO_SQL sqlite3_stmt *row = gt_sql_prepare(database, mismatches);
	GT_AUTO_TEXT struct gt_text named = {0};
	int64_t count = 0;
	int result;

	while ((result = gt_sql_step(row)) > 0 && count++ < MOST_NAMED) {
		GT_AUTO_FREE char *name =
			gt_symbol_shorten(run->kernels.items[gt_sql_integer(row, 0)].symbol, 40);

		gt_text_add(&named, "%s%s %" PRId64 " to %" PRId64 " times",
			    named.length ? ", " : "", name, gt_sql_integer(row, 1),
			    gt_sql_integer(row, 2));
	}
	if (count)
		gt_run_notice(run, GT_WARNING, "passes-differ",
			      "the passes did not launch the same work (%s%s). Those launches are "
			      "not matched between passes; launch counts and times are those of "
			      "the first pass",
			      named.data, count > MOST_NAMED ? ", and more" : "");
	return result < 0 ? -1 : 0;
}

static void end_launch(struct join *join)
{
	struct gt_launch *launch = &join->launch;

	launch->readings = join->readings.items;
	launch->reading_count = join->readings.count;
	if (launch->reading_count || !(launch->flags & GT_LAUNCH_REPEAT))
		gt_write_launch(join->writer, launch);
	GT_EACH(reading, join->readings)
		free((void *)reading->instances);
	join->readings.count = 0;
	if (join->passes > join->run->pass_count)
		join->run->pass_count = join->passes;
}

/* Each pass keeps its own duration, since a rate must use the launch that was counted. */
static void start_pass(struct join *join, const struct gt_launch *piece)
{
	const struct gt_counter time = {.name = (char *)GT_TIME_COUNTER,
					.unit = (char *)"ns",
					.source =
						join->run->kernels.items[piece->kernel].key.source};
	int64_t own = piece->readings[0].pass, pass = own > join->passes ? own : join->passes;

	/* Other tools number the passes of each file from 0. */
	join->pass_shift = pass - own;
	join->start_ns = piece->start_ns;
	if (piece->duration_ns != GT_UNKNOWN && piece->duration_ns != join->launch.duration_ns)
		*GT_PUSH(join->readings) =
			(struct gt_reading){gt_run_counter(join->run, &time), pass,
					    (gt_number)piece->duration_ns, 1, NULL};
}

static void add_readings(struct join *join, const struct gt_launch *piece, int64_t attempt)
{
	if (!join->passes || attempt != join->attempt || piece->start_ns != join->start_ns)
		start_pass(join, piece);
	join->attempt = attempt;
	for (size_t i = 0; i < piece->reading_count; i++) {
		struct gt_reading copy = piece->readings[i];
		size_t size = copy.instance_count * sizeof(double);

		copy.pass += join->pass_shift;
		if (copy.instances)
			copy.instances = memcpy(gt_alloc(size, 1), copy.instances, size);
		if (copy.pass >= join->passes)
			join->passes = copy.pass + 1;
		*GT_PUSH(join->readings) = copy;
	}
}

static bool is_flat(const struct gt_run *run, size_t kernel)
{
	const struct gt_key *key = &run->kernels.items[kernel].key;

	return gt_volume(key->work_items) == key->work_items[0] &&
	       gt_volume(key->group_size) == key->group_size[0];
}

static void add_piece(struct join *join, sqlite3_stmt *row, const struct gt_launch *piece)
{
	struct gt_launch *launch = &join->launch;

	if (gt_sql_integer(row, WHOLE) != join->id) {
		end_launch(join);
		join->id = gt_sql_integer(row, WHOLE);
		join->passes = 0;
		*launch = *piece;
		if (gt_sql_integer(row, UNMATCHED))
			launch->flags |= GT_LAUNCH_REPEAT;
	}
	if (launch->duration_ns == GT_UNKNOWN && !(piece->flags & GT_LAUNCH_REPEAT)) {
		launch->start_ns = piece->start_ns;
		launch->duration_ns = piece->duration_ns;
	}
	if (piece->process == launch->process)
		launch->flags |= piece->flags;
	if (is_flat(join->run, launch->kernel) && !is_flat(join->run, piece->kernel))
		launch->kernel = piece->kernel;
	if (piece->reading_count)
		add_readings(join, piece, gt_sql_integer(row, ATTEMPT));
}

static int put_together(struct gt_writer *writer)
{
	/* Before the first piece, the launch is one that is not written. */
	struct join join = {.writer = writer,
			    .run = writer->run,
			    .launch.flags = GT_LAUNCH_REPEAT,
			    .id = GT_UNKNOWN};
	sqlite3_stmt *row =
		gt_sql_prepare(writer->database, "SELECT " GT_LAUNCH_COLUMNS
						 ", attempt, unmatched, whole FROM pieces");
	struct gt_launch piece;
	int result;

	while ((result = gt_sql_step(row)) > 0 &&
	       gt_launch_from_row(&piece, row, true, join.run, &join.packed))
		add_piece(&join, row, &piece);
	end_launch(&join);
	sqlite3_finalize(row);
	gt_packed_free(&join.packed);
	free(join.readings.items);
	return result > 0 ? gt_model_damaged(writer->database, "launches") : result;
}

int gt_join_passes(struct gt_writer *writer, bool foreign)
{
	sqlite3 *database = writer->database;

	gt_writer_let_change(writer);
	writer->next_id = 0;
	if (list_shapes(database, writer->run, foreign) ||
	    gt_sql_run(database, number_pieces, "i", (int64_t)foreign) ||
	    gt_sql_script(database, match_pieces) || report_mismatches(database, writer->run))
		return -1;
	return put_together(writer);
}
